"""The control bench in the window, worked as a person works it."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QMessageBox

from annsim.analysis.families.control import fixed_pids
from annsim.analysis.scores.control import trace_of
from annsim.bench.presets import preset_bench
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.gui.actions.base import all_groups
from annsim.gui.dialogs.studies.controller_race import offer_controller_race
from annsim.gui.panels.control.bench_text import field_text, field_value
from annsim.gui.plots.error_plot import thinned
from annsim.gui.state.training_thread import FULL_SPEED
from annsim.gui.system.language import set_window_language
from annsim.gui.views.base import all_views
from annsim.gui.views.control.loop import LoopView
from annsim.project import file
from annsim.project.edits.control import control_project, with_change
from annsim.project.project import Project
from annsim.project.runs.preparing import is_prepared
from annsim.project.templates.control import CONTROLLERS
from annsim.project.templates.registry import TEMPLATES
from annsim.project.values.study_specs import Race
from tests.gui.clipping import clipped_text
from tests.gui.presenting.lettering import lettering_of
from tests.support import wavy_project

BENCH = preset_bench("gain_rises").but(steps=300, gain=[(100, 3)], reference=(1, -1, 0.5))


@pytest.fixture
def at_bench(start_annsim):
    def start(controller="neuron_pid", bench=BENCH):
        user = start_annsim(control_project(bench, controller))
        user.document.training.worker.speed = FULL_SPEED
        user.settle()
        return user

    return start


def run(user):
    user.click(user.window.toolbar.train)
    user.settle()


def trial_view(user):
    return user.window.view_area.views["trial"]


def panel(user):
    return user.window.bench_slot.content


def click_on_plot(user, step, text):
    chart = trial_view(user).chart
    user.click(chart, QPoint(round(chart.x_of(step)), 40))
    user.pick(chart.menu, text)


def test_a_bench_is_tuned_on_opening_and_that_is_no_edit(start_annsim):
    user = start_annsim()
    user.window.show_start_page()
    user.click(user.window.start_page.control)
    user.settle()
    assert is_prepared(user.project) and user.window.canvas_cover.view.name == "loop"
    assert not (user.document.is_modified or user.document.history.past)
    own, tuned, hindsight = trial_view(user).scores.texts
    assert (own[1], tuned[1], hindsight[1]) == ("–", "oscillating", "stable")


def test_run_that_is_pressed_during_the_tuning_waits_for_it_and_gives_the_same_trial(start_annsim):
    project = control_project(BENCH, "bp_pid")
    user = start_annsim(project)
    user.document.training.worker.speed = FULL_SPEED
    assert not is_prepared(user.project)
    run(user)
    assert (trace_of(user.project).u == trace_of(project.train()).u).all()
    user.press("Ctrl+Z")
    assert is_prepared(user.project) and not user.document.is_modified


def test_the_time_axis_rewinds_exactly_and_all_three_are_scored_up_to_there(at_bench):
    user = at_bench()
    run(user)
    whole, view = trace_of(user.project), trial_view(user)
    slider = view.chart.slider
    user.click(slider, QPoint(round(view.chart.x_of(150)) - slider.x(), 8))
    user.settle()
    assert user.project.position == (0, 150) and user.window.toolbar.time.value.text() == "150 s"
    assert (trace_of(user.project).u == whole.u[:150]).all()
    tuned = fixed_pids(user.project).pid.trace
    iae = np.abs(tuned.r - tuned.y)[:150].sum()
    assert float(view.scores.texts[1][3]) == pytest.approx(iae, rel=1e-3)
    user.press("F9")
    user.settle()
    assert user.project.position == (0, 149)
    user.window.view_area.show_tab("control_arithmetic")
    user.settle()
    table = user.window.view_area.views["control_arithmetic"].drawn.table
    lines = {table.name_of(i): value for i, value in enumerate(table.columns["value"])}
    assert 5 * lines["u(k) = clip(u(k−1) + K·x, −1, 1)"] == pytest.approx(whole.u[149])
    user.click(user.window.toolbar.step)
    user.settle()
    assert user.project.position == (0, 150)


def test_rewinding_in_a_later_trial_stays_in_that_trial(at_bench):
    user = at_bench()
    assert user.window.timeline.isHidden()
    run(user)
    run(user)
    assert user.project.position == (2, 0) and user.window.timeline.isVisible()
    for step, position in ((40, (1, 40)), (0, (1, 1)), (300, (2, 0))):
        trial_view(user).chart.slider.setValue(step)
        user.settle()
        assert user.project.position == position


def test_changes_are_added_and_removed_by_clicking_on_the_plot(at_bench):
    user = at_bench()
    click_on_plot(user, 200, "Add a load at 200 s…")
    dialog = user.dialog()
    user.type_into(dialog.form.editors["time"], "900")
    assert dialog.isVisible() and "from 0 to 299 s" in dialog.problem.text()
    user.type_into(dialog.form.editors["time"], "210")
    user.settle()
    assert user.project.bench.load == ((210, 0.5),) and is_prepared(user.project)
    click_on_plot(user, 100, "Remove “gain × 3”")
    user.settle()
    assert user.project.bench.gain == () and trial_view(user).scores.texts[1][1] == "stable"
    user.press("Ctrl+Z")
    user.settle()
    assert [step for step, _text in trial_view(user).chart.marks] == [100, 210]


def test_bad_text_stays_with_its_reason_until_another_field_makes_it_good(at_bench):
    user = at_bench()
    run(user)
    before, editors = user.project, panel(user).editors
    user.type_into(editors["numerator"], "1 2 3")
    assert "not strictly proper" in panel(user).plant_problem.text()
    assert user.project is before and editors["numerator"].text() == "1 2 3"
    user.type_into(editors["denominator"], "[50 40 14 1]")
    bench = user.project.bench
    assert (bench.numerator, bench.denominator) == ((1, 2, 3), (50, 40, 14, 1))
    assert panel(user).plant_problem.isHidden()


def test_an_equation_that_is_typed_but_not_entered_counts_when_run_is_pressed(at_bench):
    user = at_bench()
    assert panel(user).editors["reference"].text() == "1, -1, 0.5"
    user.choose(panel(user).kind, "equation")
    user.window.activateWindow()
    editor = panel(user).editors["equation"]
    user.wait_until(lambda: editor.setFocus() or editor.hasFocus())
    editor.selectAll()
    QTest.keyClicks(editor, "y(k) = 0.5*y(k-1) + u(k-2)")
    run(user)
    assert user.project.bench.delay == 2 and user.project.epoch == 1
    user.choose(panel(user).kind, "transfer")
    assert user.project.bench == BENCH


def test_a_plant_that_no_pid_holds_says_so_and_can_be_undone(at_bench):
    user = at_bench(bench=preset_bench("bp_textbook"))
    user.type_into(panel(user).editors["equation"], "y(k) = 3*y(k-1) + 0.001*u(k-9) + 1")
    user.settle()
    (fault,) = user.document.faults
    assert "diverge" in fault.sentence and trial_view(user).detail.text() == fault.sentence
    assert not user.window.toolbar.train.isEnabled()
    user.press("Ctrl+Z")
    run(user)
    assert user.project.epoch == 1


def test_the_controller_its_size_and_its_start_gains_are_edited(at_bench):
    user = at_bench()
    gains = user.window.gains_slot.content
    assert gains.hidden.isHidden()
    user.choose_rule("bp_pid")
    user.type_into(gains.hidden.editors["hidden"], "2")
    user.type_into(gains.starts["kp"], "0.5")
    user.type_into(user.window.rule_panel.form.editors["lr"], "0")
    run(user)
    assert user.window.canvas_cover.view.drawn.main.sizes == (3, 2, 3)
    assert trace_of(user.project).gains[:, 0] == pytest.approx(0.5) and gains.now[0].text() == "0.5"
    user.type_into(gains.starts["ki"], "-1")
    assert "share one sign" in user.window.status.sentence.text() and user.project.epoch == 1
    gains.starts["kp"].selectAll()
    for key in (Qt.Key.Key_Backspace, Qt.Key.Key_Return):
        QTest.keyClick(gains.starts["kp"], key)
    assert user.project.bench.start_gains == (None, None, None)


def test_an_edit_during_a_trial_starts_it_again_on_the_new_bench(at_bench):
    user = at_bench()
    user.document.training.worker.speed = 0.1
    user.click(user.window.toolbar.train)
    user.wait_until(lambda: any(user.project.position))
    user.document.edit("", lambda project: with_change(project, "load", 50, 1))
    user.document.training.worker.speed = FULL_SPEED
    user.settle()
    expected = control_project(BENCH.but(load=[(50, 1)])).train()
    assert (trace_of(user.project).y == trace_of(expected).y).all()


def test_a_saved_bench_opens_as_it_was_and_survives_a_change_of_language(at_bench, tmp_path):
    user = at_bench("rbf_pid")
    run(user)
    shown = trial_view(user).scores.texts
    user.press("Ctrl+S")
    user.give_file(tmp_path / "loop.annsim")
    user.settle()
    user.document.open(wavy_project())
    assert user.window.layer_palette.isVisible() and not panel(user).isVisible()
    user.document.open(file.load(tmp_path / "loop.annsim"))
    try:
        user.window.use_language("zh_CN")
        user.settle()
        assert [row[2:] for row in trial_view(user).scores.texts] == [row[2:] for row in shown]
        assert panel(user).isVisible() and not user.document.is_modified
    finally:
        set_window_language("en")


def test_the_results_page_has_every_score_and_each_jump(at_bench):
    user = at_bench()
    run(user)
    user.click(user.window.top_bar.switch["results"])
    user.settle()
    page = user.window.pages.current
    assert page.headline.text() == trial_view(user).headline.text() != ""
    assert [card.table.cells.n_rows for card in page.jumps] == [3, 3, 3]
    assert not user.window.top_bar.switch["data"].isEnabled()


@pytest.mark.parametrize("controller", CONTROLLERS)
def test_every_view_draws_every_controller_before_and_after_its_trial(at_bench, controller):
    user = at_bench(controller, preset_bench("bp_textbook").but(steps=120))
    area = user.window.view_area
    names = [view.name for view in all_views() if view.applies(user.project)]
    assert {"trial", "loop", "control_arithmetic"} <= set(names)
    for _round in range(2):
        for name in names:
            area.show_tab(name)
            user.settle()
            view = area.views.get(name, user.window.canvas_cover.view)
            assert view.name == name and not view.grab().isNull()
            assert view.drawn is not None and list(view.rows(view.drawn))
        run(user)


def test_a_loop_that_diverges_keeps_its_trace(at_bench):
    unstable = BENCH.but(denominator=(10, -1), dead_time=0, gain=[(100, 0.01)])
    user = at_bench(bench=unstable)
    run(user)
    view = trial_view(user)
    assert "diverged" in view.headline.text() and view.scores.texts[0][1] == "diverged"
    assert 100 < view.chart.strips[0].curves[-1].values.size == view.chart.slider.value() < 300


def test_no_command_harms_a_bench_without_asking(at_bench):
    user = at_bench("drnn_pid")
    run(user)
    window, project = user.window, user.project
    leaving = ("quit", "light", "dark", "projector", "undo", "redo")
    for name in (action.name for group in all_groups() for action in group.actions):
        if name not in leaving:
            window.commands[name].trigger()
            user.settle()
            for dialog in filter(QDialog.isVisible, window.findChildren(QDialog)):
                dialog.reject()
            window.leave_start_page()
            assert user.project.bench is project.bench and user.project.data is None, name
            assert user.project.network == project.network and not user.document.faults, name


def test_data_that_is_opened_begins_a_new_project(at_bench, tmp_path):
    user = at_bench()
    run(user)
    (tmp_path / "rows.csv").write_text("x,y\n" + "".join(f"{i},{i * i}\n" for i in range(20)))
    user.drop_file(tmp_path / "rows.csv")
    user.click_button(user.dialog(QMessageBox), "Don't save")
    user.wait_until(lambda: user.project.data)
    assert user.project.bench is None and user.window.page_name == "data"


@pytest.mark.parametrize("language", ["en", "zh_CN"])
@pytest.mark.parametrize("look", ["projector", "light"])
def test_the_text_fits_a_small_screen(at_bench, language, look):
    user = at_bench("drnn_pid")
    window = user.window
    run(user)
    try:
        window.use_language(language)
        window.use_theme(look)
        window.resize(1366, 705)
        for page in ("network", "results"):
            window.show_page(page)
            user.settle()
            assert window.width() == 1366 and clipped_text(window) == []
    finally:
        set_window_language("en")
        window.use_theme("light")


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("denominator", "[40 14 1]", (40, 14, 1)),
        ("denominator", "４０，１４，１", (40, 14, 1)),
        ("denominator", "0,5; 1", (0.5, 1)),
        ("limits", "−5 to 5", (-5, 5)),
        ("sample_time", "0.08 s", 0.08),
        ("reference", "sin(t/20)", "sin(t/20)"),
        ("reference", "2", (2,)),
    ],
)
def test_a_field_is_read_as_people_type_it_and_shown_so_that_it_reads_back(name, text, value):
    assert field_value(name, text) == value
    assert field_value(name, field_text(BENCH.but(**{name: value}), name)) == value


@pytest.mark.parametrize(("name", "text"), [("numerator", "s + 1"), ("limits", "5"), ("noise", "")])
def test_text_that_is_no_number_is_refused(name, text):
    with pytest.raises(InputError, match="number"):
        field_value(name, text)


def test_a_thinned_curve_keeps_its_ends_and_every_spike():
    values = np.zeros(100_000)
    values[5::1000], values[505::1000] = 1, -1
    places, kept = thinned(np.arange(values.size), values, 700)
    assert places.size < 750 and (np.diff(places) >= 0).all() and places[-1] == values.size - 1
    assert set(np.flatnonzero(values)) <= set(places) and (kept == values[places]).all()


def test_a_model_with_two_inputs_is_refused_as_a_plant_with_the_reason(start_annsim):
    u, v, y = np.random.default_rng(0).random((3, 80))
    columns = Column(name="u", values=u), Column(name="v", values=v)
    target = Column(name="y", role="target", values=y)
    table = Table(columns=(*columns, target), lags={"u": (1,), "v": (1,), "y": (1,)})
    model = TEMPLATES["bp"].apply(Project(data=Dataset.prepare(table))).train(epochs=1)
    user = start_annsim(model)
    user.window.commands["close_loop"].trigger()
    assert "this model has 2 and 1" in user.dialog(QMessageBox).text() and user.project is model


def test_an_equation_without_spaces_is_whole_in_the_diagram(at_bench):
    equation = "y(k)=0.6*y(k-1)+0.2*sin(y(k-2))+0.5*u(k-1)+0.1*u(k-2)"
    user = at_bench(bench=preset_bench("cubic").but(equation=equation, steps=100))
    found = lettering_of(user.window.findChild(LoopView))
    assert equation in "".join(each.text for each in found)
    assert all(each.in_sight.adjusted(-1, -1, 1, 1).contains(each.ink) for each in found)


@pytest.mark.parametrize(
    ("preset", "reason"), [("servo", "unstable zero"), ("cubic", "set Trials to 100")]
)
def test_the_race_says_why_the_selected_controller_did_badly(at_bench, preset, reason):
    user = at_bench(bench=preset_bench(preset))
    offer_controller_race(user.window, user.document, Race(rules=("neuron_pid", "drnn_control")))
    race = user.dialog()
    user.settle()
    for row, texts in enumerate(race.table.texts):
        race.table.selectRow(row)
        is_told = race.handicaps.isVisible() and reason in race.handicaps.text()
        assert is_told == (texts[0] == "DRNN controller")
    race.reject()
