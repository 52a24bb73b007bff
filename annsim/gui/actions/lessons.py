"""Commands that open lessons and help, and that edit and save a lecturer's own."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize

from annsim.errors import InputError
from annsim.gui.actions.base import HELP, LESSONS, Action, Group
from annsim.gui.actions.figures import network_figure
from annsim.gui.dialogs.help import HelpDialog
from annsim.gui.files.projects import Then
from annsim.gui.plots.figure import as_image
from annsim.gui.system.preferences import lessons_folder
from annsim.gui.views.view_figure import figure_of_view
from annsim.gui.widgets import dialogs, pictures
from annsim.i18n import N_, _
from annsim.project.lessons import editing
from annsim.project.values.lesson import Lesson
from annsim.project.values.words import in_current_language

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow

THUMBNAIL = QSize(480, 249)
LARGEST_THUMBNAIL_PNG = 60_000  # bytes


def _restore(window: "MainWindow") -> None:
    window.show_page("network")
    window.document.experimenting.restore()


def _has_sound_start(window: "MainWindow") -> bool:
    """Whether the lesson's start can be built, as in a damaged file it cannot. If not, say why."""
    try:
        editing.project_at_start(editing.lesson_draft(window.document.project))
    except InputError as error:
        dialogs.tell(window, str(error))
        return False
    return True


def _edit(window: "MainWindow") -> None:
    from annsim.gui.dialogs.lesson.editor import LessonEditor

    window.document.stop_all()
    if not _has_sound_start(window):
        return
    save = partial(_save_to_folder, window)
    LessonEditor(window, window.document, partial(_thumbnail, window), save).open()


def _thumbnail(window: "MainWindow", lesson: Lesson) -> str:
    """A picture of the lesson's subject if that is on show, or else of the last view that is."""
    docks = sorted(window.view_area.docks.values(), key=lambda dock: dock.x())
    shown = {dock.view.name: dock.view for dock in docks if dock.isVisible()}
    view = shown.get(lesson.subject) or next(reversed(shown.values()), None)
    figure = (
        figure_of_view(view) if view and lesson.subject != "network" else network_figure(window)
    )
    return pictures.stored(as_image(figure, THUMBNAIL, THUMBNAIL), LARGEST_THUMBNAIL_PNG)


def _check_and_save(window: "MainWindow") -> None:
    """Save to the folder, but first ask about a start that is not what the window shows."""
    window.document.stop_all()
    if not _has_sound_start(window):
        return
    project = window.document.project
    lesson = editing.lesson_draft(project)
    if not lesson.title:  # it is no lesson yet
        _edit(window)
    elif lesson.assignment or editing.is_set_up_alike(project, editing.project_at_start(lesson)):
        _save_to_folder(window)
    else:
        question = _("The window now has other data, weights or settings than the lesson's start.")
        moved = editing.with_start(lesson, project)
        answers: dict[str, Then] = {
            _("Keep the start"): partial(_save_to_folder, window),
            _("Start from these"): partial(_save_to_folder, window, moved),
        }
        dialogs.ask(window, question, answers)


def _save_to_folder(window: "MainWindow", lesson: Lesson | None = None) -> None:
    document, folder = window.document, lessons_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        sentence = _("The folder {folder} cannot be made; choose another on the start page.")
        dialogs.tell(window, sentence.format(folder=folder))
        return
    lesson = lesson or editing.lesson_draft(document.project)
    is_from_folder = document.path is not None and document.path.parent == folder
    name = document.name if is_from_folder else in_current_language(lesson.title)
    own = lesson.but(chapter="", order=0, thumbnail=_thumbnail(window, lesson))
    window.files.save_as_lesson(folder, name, own)


def _help(window: "MainWindow") -> None:
    stage = window.rule_panel.stages.stage
    HelpDialog(window, window.document, stage, window.files.open_lesson).open()


GROUPS = (
    Group(
        LESSONS,
        10,
        [
            Action("lessons", N_("All lessons…"), lambda w: w.show_start_page(), "Ctrl+L"),
            Action(
                "restore_lesson",
                N_("Restore the lesson"),
                _restore,
                enabled=lambda d: (it := d.project.lesson) and (it.start or it.assignment),
            ),
        ],
        at_start=True,
    ),
    Group(
        LESSONS,
        20,
        [
            Action("edit_lesson", N_("Edit the lesson and notes…"), _edit),
            Action("save_lesson", N_("Save to my lessons…"), _check_and_save),
        ],
        shows_network=True,
    ),
    Group(
        HELP, 10, [Action("help", N_("Context help"), _help, "F1", keeps_focus=True)], at_start=True
    ),
)
