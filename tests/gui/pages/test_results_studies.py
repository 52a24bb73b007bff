"""The studies on the Results page."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

import annsim
from annsim.gui.dialogs.studies.race import RaceDialog
from annsim.gui.pages.results.study_section import StudySection
from annsim.gui.plots.chart import figure_of_chart
from annsim.gui.plots.figure import FigureFormat, render_figure
from annsim.project.compared_models import model_in_use
from annsim.project.edits import setup
from annsim.project.values.study_specs import Race, Sweep
from tests.gui.pages.results_tour import fitted, turn_to
from tests.support import wavy_project


def on_show(user):
    user.settle()
    (section,) = filter(StudySection.isVisible, user.window.findChildren(StudySection))
    return section


def opened(user, command):
    user.window.commands[command].trigger()
    return on_show(user)


def test_a_study_that_meets_a_bug_can_be_run_again(start_annsim, monkeypatch):
    monkeypatch.setattr("annsim.gui.state.studying.run_study", lambda *_, **__: 1 / 0)
    user = start_annsim(wavy_project())
    section = opened(user, "sweep")
    with user.qtbot.captureExceptions() as reported:
        user.click(section.starter)
        user.settle()
    assert reported[0][0] is ZeroDivisionError and section.starter.text() == "Run"


def test_a_sweep_is_run_copied_saved_and_adopted(start_annsim, tmp_path):
    user = start_annsim(wavy_project(epochs=15))
    section = opened(user, "sweep")
    user.choose(section.form.form.editors["judge"], "validation")
    user.type_into(section.form.form.editors["values"], "1, 5")
    user.click(section.starter)
    user.settle()
    (study,) = user.project.studies
    expected = annsim.study(wavy_project(epochs=15), "sweep", values="1, 5", judge="validation")
    assert study.results == expected.results

    user.click_button(section, "Copy table")
    headings, _first, second = QApplication.clipboard().text().splitlines()
    assert headings.startswith("Hidden neurons\tRMSE\t") and "±" in second
    user.click(section.results.more)
    user.pick(section.results.menu, "Save data as CSV…")
    user.give_file(tmp_path / "sweep.csv")
    user.settle()
    saved = annsim.read_table(tmp_path / "sweep.csv").column("RMSE").values
    assert saved.tolist() == [record["rmse"] for record in study.results.records()]

    user.click_button(section, "Use 5 neurons")
    assert user.project.network.sizes == "2-5-1"
    assert opened(user, "sweep").news.text() == "The results are kept in the project."


def test_a_sweep_adds_rows_to_the_table_and_one_of_them_becomes_the_model(start_annsim):
    user = start_annsim(fitted())
    models = turn_to(user, "summary").content.models
    user.click(models.adder)
    user.pick(models.menu, "A sweep of hidden sizes…")
    section = on_show(user)
    user.type_into(section.form.form.editors["values"], "1, 3")
    user.click(section.starter)
    user.settle()
    turn_to(user, "summary")
    *_others, last = radios = models.list.radios
    assert len(radios) == len(fitted().model_table.models) + 2
    user.click(radios[last])
    user.settle()
    assert model_in_use(user.project).key == last and user.project.network.order[1].size == 3
    user.window.resize(1366, 600)
    user.settle()
    assert not models.list.radios[last].visibleRegion().isEmpty()
    section = opened(user, "sweep")
    assert "has changed" not in section.news.text()
    user.document.undo()
    user.click(on_show(user).adopter)
    user.settle()
    assert model_in_use(user.project).key == f"hidden:{user.project.studies[0].results.best}"


def test_a_kept_study_is_shown_again_and_called_out_of_date(start_annsim):
    project = wavy_project(epochs=5)
    study = annsim.study(project, "crossval", folds=3)
    user = start_annsim(setup.with_settings(annsim.with_study(project, study), {"epochs": 6}))
    section = opened(user, "crossval")
    assert section.results.table.cells.rowCount() == len(study.results.rows)
    assert section.form.spec.folds == 3 and "has changed" in section.news.text()


def test_a_stopped_study_keeps_its_finished_runs_and_can_be_resumed(start_annsim):
    user = start_annsim(wavy_project("traingd", min_grad=0, max_fail=0))
    spec = Sweep(setting="epochs", values="5, 1000000000", repeats=1, judge="validation")
    user.window.open_study(spec)
    user.wait_until(lambda: (so_far := user.window.studying.so_far) and so_far.finished)
    user.window.use_theme("light")  # which builds the page again
    user.window.commands["sweep"].trigger()
    user.wait_until(user.window.results_page.isVisible)
    user.click_button(user.window.results_page, "Stop")
    assert on_show(user).starter.text() == "Resume"
    assert [(study.finished, study.planned) for study in user.project.studies] == [(1, 2)]


def test_the_response_follows_its_choices_and_is_kept_only_on_request(start_annsim):
    user = start_annsim(before := wavy_project(epochs=5).train())
    section = opened(user, "response")
    assert section.results.charts.count() == 3
    user.choose(section.form.form.editors["across"], "x1")
    user.settle()
    user.choose(section.form.form.editors["up"], "x2")
    user.settle()
    assert section.results.picture.chart.kind == "map" and user.project is before
    user.click(section.starter)
    user.settle()
    assert user.project.studies[0].spec.up == "x2" and not section.starter.isEnabled()


def test_the_parts_of_a_mixture_are_ticked_and_the_best_inputs_add_up(start_annsim):
    user = start_annsim(wavy_project(epochs=5).train())
    section = opened(user, "optimise")
    user.click(section.form.mixer)
    dialog = user.dialog()
    for place in range(2):
        dialog.parts.item(place).setCheckState(Qt.CheckState.Checked)
    assert float(dialog.total.text()) == pytest.approx(
        sum(c.mean for c in section.form.free[:2]), rel=1e-3
    )
    user.type_into(dialog.total, "0.5")
    user.click(section.starter)
    user.settle()
    best = {cells[0]: cells[1] for cells in section.study.results.cells()}
    assert best["x1"] + best["x2"] == pytest.approx(0.5)


def test_a_total_that_holds_in_the_data_is_shown_as_kept(start_annsim):
    a = np.linspace(10, 60, 30)
    user = start_annsim(annsim.fit({"a": a, "b": 80 - a, "y": np.sin(a)}, "y", rule="newlind"))
    assert opened(user, "optimise").form.form.editors["sum"].placeholderText() == "a+b=80"


def test_best_inputs_that_a_command_saved_are_shown_and_then_replaced(start_annsim):
    project = wavy_project(epochs=5).train()
    user = start_annsim(annsim.with_study(project, annsim.study(project, "optimise")))
    section = opened(user, "optimise")
    user.settle()
    assert section.study is not None and section.study.spec.target == ""
    user.click(section.starter)
    user.settle()
    assert [each.spec.target for each in user.window.document.project.studies] == ["y1"]


def test_a_refusal_names_its_cause(start_annsim):
    user = start_annsim(wavy_project(epochs=5).train())
    section = opened(user, "optimise")
    section.form.table.cells.setData(section.form.table.cells.index(0, 1), "99")
    user.click(section.starter)
    user.settle()
    assert section.news.text() == "The lowest x1 is above the highest."


def test_a_given_race_runs_with_all_that_it_asks_for(start_annsim):
    user = start_annsim(wavy_project(epochs=5))
    spec = Race(rules=("adam",), vary={"lr": "0.01, 0.1"}, settings={"epochs": 7, "beta1": 0.5})
    user.window.open_study(spec)
    user.dialog(RaceDialog)
    user.settle()
    runs = [(p.stage.rule.lr, p.stage.rule.beta1, p.run.epoch) for p in user.project.past_runs]
    assert runs == [(0.01, 0.5, 7), (0.1, 0.5, 7)]
    assert len(user.project.studies[0].results.rows) == 2


def test_every_kind_of_chart_makes_a_figure_in_vectors(application):
    project = wavy_project(epochs=5).train()
    wanted = {"crossval": {"folds": 2}, "importance": {"networks": 2}, "optimise": {}}
    wanted |= {"response": {"across": "x1", "up": "x2"}}
    for kind, options in wanted.items():
        chart = annsim.study(project, kind, **options).results.charts[0]
        svg = render_figure(figure_of_chart(chart), FigureFormat(kind="svg"))().decode()
        assert (chart.x_title or chart.y_title) in svg
        assert ("<image" in svg) == (chart.kind == "map")
