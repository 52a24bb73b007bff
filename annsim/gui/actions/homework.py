"""Commands that set, do and mark a homework."""

import base64
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QCursor

from annsim.errors import InputError
from annsim.gui.actions.base import LESSONS, Action, Group
from annsim.gui.actions.figures import network_figure
from annsim.gui.plots.figure import Figure, FigureFormat, render_figure
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import model_kernels
from annsim.gui.views.view_figure import figure_of_view
from annsim.gui.widgets import dialogs
from annsim.gui.widgets.basic import new_menu
from annsim.homework import edits
from annsim.homework.unfinished import unfinished_work
from annsim.i18n import N_, _
from annsim.project.project import Project

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow

RECORDED = FigureFormat(width=140, height=88, dpi=200)


def _is_homework(document: Document) -> bool:
    return edits.assignment_in(document.project) is not None


def _set(window: "MainWindow") -> None:
    from annsim.gui.dialogs.homework.setting import SettingDialog

    window.document.training.pause()
    try:
        draft = edits.homework_draft(window.document.project)
    except InputError as error:
        dialogs.tell(window, str(error))
        return
    SettingDialog(window, window.document, window.files, draft).open()


def _mark(window: "MainWindow") -> None:
    from annsim.gui.dialogs.homework.marking import MarkingDialog

    MarkingDialog(window, window.document, window.files.folder).open()


def _offer_figures(window: "MainWindow") -> None:
    window.document.training.pause()
    docks = [dock for dock in window.view_area.docks.values() if dock.isVisible()]
    figures = [*(figure_of_view(dock.view) for dock in docks), network_figure(window)]
    records = {figure.name: partial(_record, window, figure) for figure in figures}
    new_menu(window, records).popup(QCursor.pos())


def _record(window: "MainWindow", figure: Figure) -> None:
    def with_figure(project: Project) -> Project:
        png = base64.b64encode(render_figure(figure, RECORDED)()).decode()
        return edits.with_record(project, figure.name, png)

    window.document.edit(_("Record a figure"), with_figure)


def _hand_in(window: "MainWindow") -> None:
    document, work = window.document, edits.work_of(window.document.project)
    if not (work.number and work.name):
        dialogs.tell(window, _("Type your number and your name first."))
        return
    document.stop_all()
    project, name = document.full_project, f"{work.number}-{work.name}"
    save = partial(window.files.save_as, partial(_write_report, window), name)

    def warn(sentences: list[str]) -> None:
        if sentences:
            dialogs.ask(window, "\n".join(sentences), {_("Hand in anyway"): save})
        else:
            save()

    document.jobs.start(partial(unfinished_work, project), warn, needs=model_kernels(project))


def _write_report(window: "MainWindow") -> None:
    project, path = window.document.full_project, window.document.path

    def write() -> str:
        from annsim.homework.lab_report import save_lab_report

        assert path is not None
        report = save_lab_report(project, path)
        sentence = _("Hand in both {project} and {report}. You can go on with the report in Word.")
        return sentence.format(project=path.name, report=report.name)

    window.document.jobs.start(
        write, partial(dialogs.tell, window), description=_("Saving…"), needs=model_kernels(project)
    )


GROUPS = (
    Group(
        LESSONS,
        30,
        [Action("set_homework", N_("Set homework…"), _set, enabled=lambda d: d.project.data)],
    ),
    Group(LESSONS, 35, [Action("mark_homework", N_("Mark homework…"), _mark)], at_start=True),
    Group(
        LESSONS,
        40,
        [
            Action("record_figure", N_("Record a figure"), _offer_figures, enabled=_is_homework),
            Action("hand_in", N_("Hand in…"), _hand_in, enabled=_is_homework),
        ],
        shows_network=True,
    ),
)
