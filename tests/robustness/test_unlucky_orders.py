"""Orders of events that once broke the window, and that random actions meet only now and then."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from annsim.gui.dialogs.studies.race import RaceDialog
from annsim.project.lessons.catalogue import open_lesson
from annsim.project.templates.registry import example_for
from tests.gui.conftest import application, start_annsim
from tests.homework.classroom import begun
from tests.support import wavy_project

__all__ = ["application", "start_annsim"]


def test_a_race_with_no_entrants_has_no_picture_to_copy(start_annsim):
    user = start_annsim(wavy_project())
    dialog = RaceDialog(user.window, user.document, {"traingd": False})
    assert not dialog.comparison.copier.isEnabled()


def test_a_figure_whose_view_has_closed_behind_the_menu_is_refused(start_annsim):
    user, refusals = start_annsim(begun("0042")), []
    user.document.refused.connect(refusals.append)
    user.settle()
    user.window.commands["record_figure"].trigger()
    menu = QApplication.activePopupWidget()
    user.document.open(example_for("hopfield"))
    user.window.use_theme("light")
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    menu.actions()[0].trigger()
    menu.close()
    assert refusals == ["That view has closed, so it gives no picture."]


def test_a_command_that_ends_a_presentation_finds_its_page_ready(start_annsim):
    user = start_annsim(wavy_project())
    user.window.commands["present"].trigger()
    user.window.commands["scatter"].trigger()
    assert user.window.data_page.scatter.isVisible()


def test_a_lesson_whose_start_is_damaged_is_not_edited_or_saved(start_annsim):
    project = open_lesson("bp-by-hand")
    start = project.lesson.start.but(data=None)
    user = start_annsim(project.but(lesson=project.lesson.but(start=start)))
    for command in ("edit_lesson", "save_lesson"):
        user.window.commands[command].trigger()
        box = user.dialog(QMessageBox)
        assert "another network" in box.text()
        box.close()
