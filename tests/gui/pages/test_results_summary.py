"""Fit my data, and what the Results page says of the table of models."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annsim.analysis.scores.metrics import metrics
from annsim.analysis.verdict import folds_sentence, verdicts
from annsim.data.examples.generators import Xor
from annsim.gui.jobs.jobs import Queue
from annsim.gui.pages.results.fit_progress import FitInProgress
from annsim.gui.pages.results.held_out_summary import HeldOutSummary
from annsim.gui.pages.results.own_scores import OwnScores
from annsim.gui.pages.results.page import TABS
from annsim.gui.pages.results.sequences.plant_summary import PlantSummary
from annsim.gui.plots.figure import FigureFormat, render_figure
from annsim.gui.state.training_thread import FULL_SPEED
from annsim.gui.window.page_stack import first_page
from annsim.project.compared_models import model_in_use
from annsim.project.edits.class_weights import threshold_of
from annsim.project.edits.rows import change_row
from annsim.project.project import Project
from annsim.studies.fitting.fit import build
from tests.analysis.diagnosis.test_checks import tank
from tests.gui.pages.results_tour import fitted, turn_to, unfitted
from tests.support import wavy_project


@pytest.fixture
def user(start_annsim):
    return start_annsim(fitted())


def shown(user):
    return user.window.results_page.contents["summary"].content


def press_fit(user):
    user.click(user.window.top_bar.switch["data"])
    user.click(user.window.top_bar.buttons["fit_data"])


def held_up(user):
    """An event, until which no fit can begin."""
    go_on = threading.Event()
    user.document.jobs.start(lambda: go_on.wait(60), queue=Queue.STUDIES)
    return go_on


def clipboard_rows():
    return [line.split("\t") for line in QApplication.clipboard().text().splitlines()]


def test_a_fitted_project_opens_on_its_results():
    assert (first_page(unfitted()), first_page(fitted())) == ("data", "results")


def test_one_button_fits_in_one_undo_step_and_train_repeats_it(start_annsim):
    user, seen = start_annsim(unfitted()), set()
    fitting = user.window.fitting
    fitting.changed.connect(lambda: seen.add(len(fitting.so_far.lines) if fitting.so_far else 0))
    press_fit(user)
    assert isinstance(shown(user), FitInProgress)
    user.settle()
    made = user.project
    assert max(seen) >= 3 and np.array_equal(made.weights, fitted().weights)
    assert user.window.page_name == "results"
    assert shown(user).verdict.text() == verdicts(made)[0].sentence
    assert user.window.status.sentence.text().startswith(folds_sentence(made))
    assert [step.project for step in user.document.history.past] == [unfitted()]

    user.document.training.worker.speed = FULL_SPEED
    user.press("Ctrl+R")
    user.press("F5")
    user.settle()
    assert user.project is not made and np.array_equal(user.project.weights, made.weights)


def test_cancelling_leaves_the_project_as_it_was(start_annsim):
    user = start_annsim(unfitted())
    go_on = held_up(user)
    press_fit(user)
    user.click(shown(user).canceller)
    go_on.set()
    user.settle()
    assert user.project is unfitted()
    assert shown(user).title.text() == "There is no model to score yet"


def test_a_fit_takes_in_new_roles_and_notes_and_outlasts_a_change_of_theme(start_annsim):
    user = start_annsim(unfitted())
    go_on = held_up(user)
    press_fit(user)
    user.window.data.editor.change("", lambda table: table.with_roles(ignore=["x3", "z"]))
    user.document.edit("", lambda project: project.but(notes="kept"))
    user.window.use_theme("light")
    go_on.set()
    user.settle()
    assert (user.project.network.n_inputs, user.project.notes) == (2, "kept")
    assert isinstance(shown(user), HeldOutSummary)


def test_a_fit_reports_on_the_users_target_and_not_on_those_of_a_template(start_annsim):
    inputs = dict(zip("abcd", np.random.default_rng(0).random((4, 24)), strict=True))
    paired = build(inputs | {"kind": np.where(inputs["a"] > 0.5, "p", "q")}, rule="associator_pinv")
    assert len(paired.dataset.table.targets) == 4
    user = start_annsim(paired)
    press_fit(user)
    user.settle()
    assert [each.target for each in verdicts(user.project)] == ["kind"]


def test_a_fit_gives_way_to_training_by_hand(start_annsim):
    user = start_annsim(wavy_project())
    go_on = held_up(user)
    press_fit(user)
    user.document.training.step()
    user.wait_until(lambda: user.project.epoch)
    go_on.set()
    user.settle()
    assert user.project.epoch == 1 and user.project.model_table is None


@pytest.mark.parametrize(("answer", "is_sequence"), [(0, True), (1, False)])
def test_a_logged_plant_is_fitted_with_past_values_if_the_user_agrees(
    start_annsim, answer, is_sequence
):
    user = start_annsim(build(tank(), "level", ignore="time"))
    press_fit(user)
    assert "steps in time" in shown(user).text.text()
    user.click(shown(user).buttons[answer])
    user.settle()
    assert user.project.model_table and user.project.data.is_sequence == is_sequence
    assert isinstance(shown(user), PlantSummary if is_sequence else HeldOutSummary)


def test_data_that_cannot_be_fitted_gets_a_sentence(start_annsim):
    user = start_annsim(Project(data=build(np.eye(30), ["same"] * 30).data))
    press_fit(user)
    user.settle()
    assert "only one class" in shown(user).text.text()


def test_the_cards_and_the_plot_show_the_held_out_scores(user):
    summary, test = turn_to(user, "summary").content, metrics(user.project)["y"]["test"]
    r2, rmse, _bound = (card.value.score for card in summary.scores.cards)
    assert float(r2.value) == pytest.approx(test["r2"], abs=0.005)
    assert (float(rmse.value), rmse.unit) == (pytest.approx(test["rmse"], rel=0.005), "MPa")
    _headings, *rows = summary.plot.points.rows()
    numbers, actual, predicted = np.array(rows).T
    assert np.array_equal(
        actual, user.project.data.table.column("y").values[numbers.astype(int) - 1]
    )
    assert np.sqrt(np.mean((actual - predicted) ** 2)) == pytest.approx(test["rmse"])
    assert [each.name for each in summary.importance.bars.matters.inputs] == ["x1", "x2", "x3"]
    svg = render_figure(summary.plot.figure(), FigureFormat(kind="svg", width=84))().decode()
    assert 'width="84mm"' in svg and "actual y (MPa)" in svg and "<image" not in svg


def test_a_point_outside_the_band_leads_to_its_row(user):
    plot = turn_to(user, "summary").content.plot
    points, asked = plot.outside, []
    user.document.row_requested.connect(asked.append)
    pixel = QPointF(*plot.plot.pixels_of(points.x_values[0], points.y_values[0]))
    user.click(plot.plot.viewport(), pixel.toPoint())
    assert asked == [points.rows[0]] and user.window.page_name == "data"


def test_any_row_becomes_the_model_and_the_table_stays(user):
    summary = turn_to(user, "summary").content
    user.click(summary.models.list.radios["linear"])
    user.settle()
    assert model_in_use(user.project).key == "linear" and user.window.page_name == "results"
    assert user.project.model_table == fitted().model_table
    assert summary.models.list.radios["linear"].isChecked()
    assert "it is linear" in summary.verdict.text()
    user.click(summary.models.more)
    user.pick(summary.models.menu, "Copy table")
    assert [row[:2] for row in clipboard_rows()[:2]] == [
        ["model", "weights"],
        ["Mean", str(len(fitted().dataset.table.targets))],  # one mean for each
    ]
    user.click(user.window.top_bar.undo)
    user.settle()
    assert summary.models.list.radios[model_in_use(fitted()).key].isChecked()


def test_scores_are_never_shown_for_data_that_has_changed(user):
    turn_to(user, "summary")
    user.document.edit("Edit", lambda project: change_row(project, 3, {"y": 50.0}))
    assert not isinstance(shown(user), HeldOutSummary)  # not even until the news is computed
    user.settle()
    assert shown(user).title.text() == "The scores are out of date"
    assert turn_to(user, "models").contents["scores"].shown is None
    user.click(turn_to(user, "summary").content.buttons[0])
    user.settle()
    assert shown(user).plot.points.found.actual.max() == 50


def test_a_network_trained_by_hand_is_scored_on_folds_on_request(start_annsim):
    user = start_annsim(own := wavy_project(epochs=10).train())
    summary = turn_to(user, "summary")
    assert summary.content.findChild(OwnScores)
    user.click_button(summary, "Score on held-out folds")
    user.settle()
    assert np.array_equal(user.project.weights, own.weights)
    assert list(shown(user).models.list.radios) == ["mean", "linear", "own"]


def test_a_rare_class_leads_and_the_threshold_trades_misses_for_false_alarms(user):
    summary = turn_to(user, "summary").content
    user.choose(user.window.results_page.target, "z")
    classes = summary.classes
    assert summary.scores.cards[0].title.text() == "Recall of 1st, held out"
    recall = summary.scores.cards[0].value.score
    low, high = map(float, recall.interval.rstrip("%").split(" to "))
    assert low < float(recall.value.rstrip("%")) < high
    before = classes.results.counts.matrix
    for _step in range(4):
        QTest.keyClick(classes.decision.slider, Qt.Key.Key_PageDown)
    user.settle()
    after = classes.results.counts.matrix
    assert threshold_of(user.project, "z", "1st") == pytest.approx(0.1)
    assert after[0, 0] >= before[0, 0] and after[1, 0] > before[1, 0]
    assert classes.results.sheet.numbers[0][1] == pytest.approx(after[0, 0] / after[0].sum())
    assert len(user.document.history.past) == 1

    user.click(classes.decision.weigher)
    user.pick(classes.decision.menu, "Type the weights…")
    dialog = user.dialog()
    user.type_into(dialog.form.editors["1st"], "-1")
    assert "above 0" in dialog.problem.text() and dialog.isVisible()
    user.type_into(dialog.form.editors["1st"], "0.3")
    user.settle()
    assert classes.decision.slider.value() == 25


def test_the_full_table_has_each_score_for_each_model_and_subset(user):
    section = turn_to(user, "models").contents["scores"]
    user.click_button(section, "Copy table")
    headings, *rows = clipboard_rows()
    assert {"R", "R²", "RMSE", "MAE", "MAPE %", "accuracy"} <= set(headings)
    for row, subset in zip(rows, ("test", "training"), strict=False):
        mae = float(row[headings.index("MAE")])
        assert mae == pytest.approx(metrics(user.project)["y"][subset]["mae"], rel=1e-3)
    assert len(rows) == 2 * 2 * len(user.project.model_table.models)
    assert "y = " in section.equation.text.text()

    place = [row[1] for row in rows].index("Quadratic")
    user.click(
        section.table.viewport(),
        section.table.visualRect(section.table.cells.index(place, 1)).center(),
    )
    user.click(section.adopter)
    user.settle()
    assert model_in_use(user.project).key == "quadratic"


def test_predictions_have_intervals_probabilities_and_scores(user):
    user.click(user.window.top_bar.switch["results"])
    user.click(user.window.top_bar.buttons["predict_typed"])
    tab = user.window.results_page.contents["predict"]
    QApplication.clipboard().setText("0\t1\t0\n1\t1\t40\n")
    user.click_button(tab, "Paste")
    user.settle()
    cells = tab.answers.cells
    assert cells.headings == ["y", "90% interval", "z", "P(1st)", "P(2nd)", "Remarks"]
    low, high = map(float, cells.text(0, 1).replace("−", "-").split(" to "))
    assert low < float(cells.text(0, 0)) < high
    assert (bool(cells.text(0, 5)), bool(cells.text(1, 5)), tab.scores.text()) == (False, True, "")
    user.window.use_theme("light")
    assert turn_to(user, "predict").summary.text() == "2 rows predicted, 1 flagged"


def test_a_file_that_has_the_targets_is_scored(user, tmp_path):
    (tmp_path / "new.csv").write_text("x1,x2,x3,y,z\n0,1,0,2,2nd\n1,1,1,3,2nd\n-1,0,1,-4,2nd\n")
    user.click(turn_to(user, "predict").opener)
    user.give_file(tmp_path / "new.csv")
    user.settle()
    errors = user.project.predict(tmp_path / "new.csv")[:, 0].astype(float) - [2, 3, -4]
    assert f"MAE {np.abs(errors).mean():.2f}"[:-1] in turn_to(user, "predict").scores.text()


def test_a_truth_table_is_fitted_although_it_has_no_folds(start_annsim):
    user = start_annsim(Project(data=Xor().generate()))
    press_fit(user)
    user.settle()
    assert user.project.predict([[0, 0], [0, 1], [1, 0], [1, 1]]).round().tolist() == [0, 1, 1, 0]
    for tab in TABS["table"]:
        turn_to(user, tab)
