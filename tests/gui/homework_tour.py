"""A walk through everything that a homework shows, for the tests that read every screen."""

from annsim.gui.dialogs.homework.marking import MarkingDialog
from annsim.gui.dialogs.homework.setting import SettingDialog
from annsim.homework import edits
from annsim.project.lessons.catalogue import open_lesson
from tests.homework.classroom import LAB, answered, begun


def parts_of_homework(user, folder, text="1", rename=lambda project: project):
    """Each widget in turn, while it is on show. `text` is every name and answer that is typed."""
    given = rename(open_lesson(LAB))
    given = given.but(lesson=edits.homework_draft(given))
    work = answered(edits.with_student(given, "1", text), [text] * 6)
    work.save(folder / "1.annsim")
    work.save(folder / "2.annsim")
    begun("").save(folder / "3.annsim")
    user.document.open(work)
    user.settle()
    yield user.window.lesson_panel

    user.document.open(given)
    user.window.commands["set_homework"].trigger()
    setting = user.dialog(SettingDialog)
    for place in (0, 4, 5):  # a question of each kind
        setting.listed.setCurrentRow(place)
        user.settle()
        yield setting
    setting.done(0)

    user.window.commands["mark_homework"].trigger()
    marking = user.dialog(MarkingDialog)
    marking.choose("work", folder)
    user.wait_until(lambda: marking.marked)
    for shown in marking.chosen.values():
        shown.setText("")  # the paths are not the program's words
    for tab in range(marking.tabs.count()):
        marking.tabs.setCurrentIndex(tab)
        user.settle()
        yield marking
    marking.done(0)
