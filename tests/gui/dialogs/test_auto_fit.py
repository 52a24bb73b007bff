"""Fit my data, and the views that show its results."""

import numpy as np
import pytest
from annsim.gui.dialogs.studies.auto_fit import FitDialog
from PySide6.QtWidgets import QApplication, QLabel

import annsim
from annsim.analysis.auto_fit_summary import auto_fit_sentences
from annsim.data.split import Subset
from annsim.gui.state.training_thread import FULL_SPEED
from annsim.project.project import Project
from annsim.studies.fitting.fit import build
from tests.analysis.diagnosis.test_checks import tank

X = np.random.default_rng(0).uniform(-2, 2, (80, 3))
HEIGHT = X[:, 0] * X[:, 1]
KIND = np.array(["=1+1", "<b>", "c"])[np.digitize(X[:, 0] + X[:, 2] ** 2, [0.5, 2])]

pytestmark = pytest.mark.usefixtures("quick_fit")


def shown(user, name, page=None):
    user.window.view_area.show_tab(name)
    view = user.window.view_area.views[name]
    if page:
        user.settle()
        user.click(view.switch.buttons[page])
    user.settle()
    return view


def test_one_button_fits_says_what_it_chose_and_train_repeats_it(start_annsim):
    user = start_annsim(Project(data=build(X, HEIGHT).data))
    user.click(user.window.data_panel.fit)
    dialog = user.dialog(FitDialog)
    user.qtbot.waitUntil(dialog.bar.isHidden, timeout=60_000)
    fitted = user.project
    assert "chose the average of" in dialog.account.text()
    assert dialog.table.cells.rowCount() == len(fitted.choice.trials)
    assert np.array_equal(fitted.weights, annsim.fit(X, HEIGHT).weights)
    user.click(dialog.closer)

    user.document.training.worker.speed = FULL_SPEED
    user.click(user.window.toolbar.reset)
    user.click(user.window.toolbar.train)
    user.qtbot.waitUntil(lambda: not user.document.training.is_running, timeout=60_000)
    assert user.project is not fitted and np.array_equal(user.project.weights, fitted.weights)


def test_another_model_of_the_table_can_be_used_instead(start_annsim):
    user = start_annsim(Project(data=build(X, HEIGHT).data))
    user.click(user.window.data_panel.fit)
    dialog = user.dialog(FitDialog)
    user.qtbot.waitUntil(dialog.bar.isHidden, timeout=60_000)
    assert not dialog.adopter.isEnabled()
    cells = dialog.table.cells
    trainers = [cells.index(row, 1).data() for row in range(cells.rowCount())]
    dialog.table.selectRow(trainers.index("least squares"))
    user.click(dialog.adopter)
    user.qtbot.waitUntil(lambda: user.project.stage.rule.name == "newlind")
    assert user.project.trained and auto_fit_sentences(user.project) == []
    assert "yourself" in dialog.account.text() and not dialog.adopter.isEnabled()


@pytest.mark.parametrize("answer", ["with_lags", "without_lags"])
def test_a_logged_plant_is_fitted_with_past_values_if_the_user_agrees(start_annsim, answer):
    user = start_annsim(build(tank(), "level", ignore="time"))
    user.click(user.window.data_panel.fit)
    dialog = user.dialog(FitDialog)
    assert "steps in time" in dialog.account.text()
    user.click(getattr(dialog, answer))
    user.qtbot.waitUntil(lambda: user.project.choice is not None, timeout=60_000)
    assert user.project.network.n_inputs == (7 if answer == "with_lags" else 1)


def test_cancelling_leaves_the_project_as_it_was(start_annsim):
    user = start_annsim(before := build(X, HEIGHT))
    user.click(user.window.data_panel.fit)
    user.click(user.window.findChild(FitDialog).closer)
    user.settle()
    assert user.project is before


def test_a_role_that_was_changed_just_before_is_the_one_that_is_fitted(start_annsim):
    user = start_annsim(Project(data=build(X, HEIGHT).data))
    user.window.data.editor.change("", lambda table: table.with_roles(ignore=["x3"]), is_slow=True)
    user.click(user.window.top_bar.buttons["fit_data"])
    user.wait_until(user.dialog(FitDialog).bar.isHidden)
    assert user.project.choice and user.project.data.table.named(["x3"])[0].role == "ignored"


def test_data_that_cannot_be_fitted_gets_a_sentence(start_annsim):
    user = start_annsim(Project(data=build(X, ["same"] * 80).data))
    user.click(user.window.data_panel.fit)
    dialog = user.dialog(FitDialog)
    user.settle()
    assert "only one class" in dialog.account.text()


def test_data_can_follow_a_project_that_has_none(start_annsim):
    user = start_annsim(build(X, HEIGHT))
    user.document.open(Project())
    user.settle()
    assert not user.window.data_panel.fit.isVisible()
    user.document.open(build(X, HEIGHT))
    assert any("80 samples" in each.text() for each in user.window.data_panel.findChildren(QLabel))


def test_scores_residuals_and_panels_agree_with_the_predictions(start_annsim):
    project = annsim.fit(X, HEIGHT, hidden=3, epochs=5)
    user = start_annsim(project)
    user.click(shown(user, "scores").table.copier)
    headings, *lines = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    rmse = dict(zip(headings, next(line for line in lines if line[0] == "RMSE"), strict=True))
    linear = annsim.baseline_metrics(project)["y"]["test"]["rmse"]
    assert float(rmse["linear, test"]) == pytest.approx(linear, rel=1e-3)

    for page in ("rows", "residuals"):
        view = shown(user, "residuals", page)
        residuals = [row[3] for row in view.rows(view.drawn)][1:]
        assert np.sqrt(np.mean(np.square(residuals)[project.data.rows(Subset.test)])) == (
            pytest.approx(float(rmse["test"]), rel=1e-3)
        )
    assert shown(user, "residuals", "histogram").bars[0].opts["height"].sum() == 56

    view = shown(user, "regression")
    user.click(view.in_panels)
    user.settle()
    assert (
        all(panel.plot.isVisible() for panel in view.panels.values()) and not view.plot.isVisible()
    )


def test_classes_have_a_table_and_roc_curves_and_their_names_stay_text(start_annsim):
    project = annsim.fit(X, KIND, hidden=3, epochs=30)
    user = start_annsim(project)
    user.click(shown(user, "confusion", "classes").table.copier)
    assert "\n=1+1" not in QApplication.clipboard().text()
    assert "=1+1" in QApplication.clipboard().text()
    areas = [curve.area for curve in shown(user, "confusion", "roc").drawn.curves.values()]
    assert np.mean(areas) == pytest.approx(annsim.metrics(project)["y"]["test"]["auc"])
