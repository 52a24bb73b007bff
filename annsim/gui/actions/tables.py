"""Commands that open a table to type into."""

from typing import TYPE_CHECKING

from annsim.gui.actions.base import DATA, Action, Group
from annsim.gui.data_editor import DataEditor
from annsim.gui.draft_dialog import NewTableDialog
from annsim.i18n import N_

if TYPE_CHECKING:
    from annsim.gui.window import MainWindow


def _new_table(window: "MainWindow") -> None:
    NewTableDialog(window, window.files.learn_from).open()


def _edit_table(window: "MainWindow") -> None:
    shown = [editor for editor in window.findChildren(DataEditor) if editor.isVisible()]
    editor = shown[0] if shown else DataEditor(window, window.document)
    editor.show()
    editor.activateWindow()


GROUPS = (
    Group(
        DATA,
        15,
        [
            Action("new_table", N_("Type a new table…"), _new_table),
            Action(
                "edit_table", N_("Edit the table…"), _edit_table, "Ctrl+T", lambda d: d.project.data
            ),
        ],
    ),
)
