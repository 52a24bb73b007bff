from PySide6.QtTest import QTest

from annsim.gui.state.training_thread import FULL_SPEED
from annsim.project.project import Project
from annsim.project.runs.precompile import compile_job
from annsim.project.templates.registry import TEMPLATES, example_for
from tests.support import timeless, wavy_project


def test_the_window_pauses_every_so_many_epochs_and_train_goes_on(start_annsim):
    compile_job("traingd")
    project = wavy_project("traingd", order="trainr", lr=0.01, epochs=25)
    user = start_annsim(project)
    document, form = user.window.document, user.window.stop_panel.form
    document.training.worker.speed = FULL_SPEED
    user.click(form.more)
    user.type_into(form.editors["pause_every"], "10")
    for expected in [(10, "paused"), (20, "paused"), (25, "epochs")]:
        user.click(user.window.toolbar.train)
        user.wait_until(lambda: not document.training.is_running)
        assert (user.project.epoch, user.project.run.stopped_by) == expected
    assert timeless(user.project).run == timeless(project.train()).run


def test_an_automatic_rate_says_what_the_run_chose(start_annsim):
    user = start_annsim(example_for("learnwh").train(epochs=1))
    chosen, rate = user.window.rule_panel.chosen, user.project.run.memory.numbers["lr"]
    assert chosen.text() == f"This run chose lr = {rate:.3g}."
    user.type_into(user.window.rule_panel.form.editors["lr"], "0.01")
    assert chosen.isHidden()


def test_a_number_that_was_not_entered_goes_to_the_stage_it_was_typed_for(start_annsim):
    user = start_annsim(TEMPLATES["ga-bp"].apply(Project()))
    line, tabs = user.window.stop_panel.form.editors["epochs"], user.window.rule_panel.stages.tabs
    user.click(line)
    line.selectAll()
    QTest.keyClicks(line, "7")
    user.click(tabs, tabs.tabRect(1).center())
    assert user.project.recipe[0].stop.epochs == 7 and tabs.currentIndex() == 1
