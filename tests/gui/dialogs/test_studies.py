from PySide6.QtWidgets import QApplication

import annsim
from annsim.gui.dialogs.studies.race import RaceDialog
from annsim.gui.dialogs.studies.study import StudyDialog, open_study
from annsim.gui.plots.chart import figure_of_chart
from annsim.gui.plots.figure import FigureFormat, render_figure
from annsim.project.edits import setup
from annsim.project.values.study_specs import Race, Sweep
from tests.support import wavy_project


def opened(user, command):
    user.window.commands[command].trigger()
    return user.dialog(StudyDialog)


def test_a_study_that_meets_a_bug_can_still_be_closed(start_annsim, monkeypatch):
    monkeypatch.setattr("annsim.gui.dialogs.studies.study.run_study", lambda *_, **__: 1 / 0)
    user = start_annsim(wavy_project())
    dialog = opened(user, "sweep")
    with user.qtbot.captureExceptions() as reported:
        user.click(dialog.starter)
        user.settle()
    assert reported[0][0] is ZeroDivisionError and dialog.starter.text() == "Run"


def test_a_sweep_is_run_copied_saved_and_adopted(start_annsim, tmp_path):
    user = start_annsim(wavy_project(epochs=15))
    dialog = opened(user, "sweep")
    user.type_into(dialog.form.form.editors["values"], "1, 5")  # Enter runs it
    user.settle()
    (study,) = user.project.studies
    assert study.results == annsim.study(wavy_project(epochs=15), "sweep", values="1, 5").results

    user.click_button(dialog, "Table ▾")
    user.pick(dialog.panel.menu, "Copy table")
    headings, _first, second = QApplication.clipboard().text().splitlines()
    assert headings.startswith("Hidden neurons\tRMSE\t") and "±" in second
    user.click_button(dialog, "Table ▾")
    user.pick(dialog.panel.menu, "Save data as CSV…")
    user.give_file(tmp_path / "sweep.csv")
    user.settle()
    saved = annsim.read_table(tmp_path / "sweep.csv").column("RMSE").values
    assert saved.tolist() == [record["rmse"] for record in study.results.records()]

    user.click_button(dialog, "Use 5 neurons")
    assert user.project.network.sizes == "2-5-1"
    assert opened(user, "sweep").news.text() == ""


def test_a_kept_study_is_shown_again_and_called_out_of_date(start_annsim):
    project = wavy_project(epochs=5)
    project = annsim.with_study(project, annsim.study(project, "crossval", folds=3))
    user = start_annsim(setup.with_settings(project, {"epochs": 6}))
    dialog = opened(user, "crossval")
    assert dialog.panel.table.cells.rowCount() == 4 and dialog.form.spec.folds == 3
    assert "has changed" in dialog.news.text()


def test_a_table_gives_up_its_gaps_before_it_scrolls(start_annsim):
    project = wavy_project(epochs=5)
    user = start_annsim(annsim.with_study(project, annsim.study(project, "crossval", folds=3)))
    panel = opened(user, "crossval").panel
    table, header = panel.table, panel.table.horizontalHeader()
    places = range(header.count())
    least = sum(max(table.sizeHintForColumn(i), header.sectionSizeHint(i)) for i in places)
    panel.setFixedWidth(least + 14)
    user.settle()
    assert header.length() == least <= table.viewport().width()


def test_closing_a_running_study_keeps_its_finished_runs(start_annsim):
    user = start_annsim(wavy_project("traingd", min_grad=0, max_fail=0))
    open_study(user.window, Sweep(setting="epochs", values="5, 1000000000", repeats=1))
    dialog = user.dialog(StudyDialog)
    user.wait_until(lambda: dialog.study and dialog.study.finished)
    user.click_button(dialog, "Close")
    user.settle()
    assert [(study.finished, study.planned) for study in user.project.studies] == [(1, 2)]


def test_the_response_follows_its_choices_and_a_refusal_names_its_cause(start_annsim):
    user = start_annsim(wavy_project(epochs=5).train())
    dialog = opened(user, "response")
    user.settle()
    assert dialog.panel.charts.count() == 3
    user.choose(dialog.form.form.editors["across"], "x1")
    user.settle()
    user.choose(dialog.form.form.editors["up"], "x2")
    user.settle()
    assert dialog.panel.picture.chart.kind == "map"
    user.click(dialog.tabs, dialog.tabs.tabRect(5).center())
    dialog.form.table.cells.setData(dialog.form.table.cells.index(0, 1), "99")
    user.click_button(dialog, "Run")
    user.settle()
    assert dialog.news.text() == "The lowest x1 is above the highest."


def test_a_given_race_runs_with_all_that_it_asks_for(start_annsim):
    user = start_annsim(wavy_project(epochs=5))
    spec = Race(rules=("adam",), vary={"lr": "0.01, 0.1"}, settings={"epochs": 7, "beta1": 0.5})
    open_study(user.window, spec)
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
