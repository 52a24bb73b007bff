from annsim.gui.worker import FULL_SPEED
from annsim.project.warm_up import compile_job
from tests.support import timeless, wavy_project


def test_the_window_pauses_every_so_many_epochs_and_train_goes_on(start_annsim):
    compile_job("traingd")
    project = wavy_project("traingd", order="trainr", lr=0.01, epochs=25)
    user = start_annsim(project)
    document, form = user.window.document, user.window.stop_panel.form
    document.worker.speed = FULL_SPEED
    user.click(form.more)
    user.type_into(form.editors["pause_every"], "10")
    for expected in [(10, "paused"), (20, "paused"), (25, "epochs")]:
        user.click(user.window.transport.train)
        user.wait_until(lambda: not document.is_training)
        assert (user.project.epoch, user.project.run.stopped_by) == expected
    assert timeless(user.project).run == timeless(project.train()).run
