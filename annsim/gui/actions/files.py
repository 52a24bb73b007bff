"""Commands that open and save projects."""

from annsim.gui.actions.base import FILE, Action, Group, has_model
from annsim.gui.state.document import Document
from annsim.i18n import N_


def _has_work(document: Document) -> bool:
    return not document.is_blank


GROUPS = (
    Group(
        FILE,
        10,
        [
            Action("new", N_("New"), lambda w: w.files.new(), "Ctrl+N"),
            Action("open", N_("Open…"), lambda w: w.files.choose_and_open(), "Ctrl+O"),
            Action("start_page", N_("Start page"), lambda w: w.show_start_page()),
        ],
        at_start=True,
    ),
    Group(
        FILE,
        20,
        [
            Action("save", N_("Save"), lambda w: w.files.save(), "Ctrl+S", _has_work),
            Action(
                "save_as", N_("Save as…"), lambda w: w.files.save_as(), "Ctrl+Shift+S", _has_work
            ),
            Action(
                "save_model", N_("Save model only…"), lambda w: w.files.save_model(), "", has_model
            ),
        ],
        at_start=True,
    ),
    Group(FILE, 90, [Action("quit", N_("Quit"), lambda w: w.close(), "Ctrl+Q")], at_start=True),
)
