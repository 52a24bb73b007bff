"""The base of a dialog for typing cells that are not part of the project. It has its own undo."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QWidget

from annsim.data import typed_cells
from annsim.data.cells import cell_text
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.errors import InputError
from annsim.gui.widgets import dialogs
from annsim.gui.widgets.tables.spreadsheet import Spreadsheet
from annsim.i18n import _

MOST_UNDO_CELLS = 30_000_000


class DraftDialog(dialogs.Dialog):
    """A dialog around a spreadsheet of unparsed cells, which asks before discarding them."""

    def __init__(self, parent: QWidget, title: str, accept_text: str, body: UnparsedTable) -> None:
        super().__init__(parent, title, accept_text)
        self.body = body
        self._original = body  # closing with these cells unchanged loses nothing
        self._past: list[UnparsedTable] = []
        self._future: list[UnparsedTable] = []
        self.sheet = Spreadsheet(title)
        self.sheet.written.connect(self._write)
        self.sheet.rows_deleted.connect(
            lambda rows: self.change(partial(typed_cells.body_without, rows=rows))
        )
        self.sheet.undone.connect(partial(self._undo_or_redo, self._past, self._future))
        self.sheet.redone.connect(partial(self._undo_or_redo, self._future, self._past))
        self.sheet.refused.connect(self.problem.setText)
        self.tools: QHBoxLayout = self.sheet.tools()

    def change(self, edit: Callable[[UnparsedTable], UnparsedTable]) -> None:
        """Apply an edit as one undo step, or show why it is refused."""
        try:
            body = edit(self.body)
        except InputError as error:
            self.problem.setText(str(error))
            return
        self._past.append(self.body)
        del self._past[: -1 - MOST_UNDO_CELLS // (len(body.row_numbers) * len(body.names) + 1)]
        self._future.clear()
        self.body = body
        self.show_body()

    def _write(self, top: int, block: typed_cells.Block) -> None:
        self.change(partial(typed_cells.body_with, top=top, block=block))

    def _undo_or_redo(self, source: list[UnparsedTable], destination: list[UnparsedTable]) -> None:
        if source:
            destination.append(self.body)
            self.body = source.pop()
            self.show_body()

    def show_body(self) -> None:
        body = self.body
        self.problem.clear()
        self.sheet.names = body.names
        rows = range(1, len(body.row_numbers) + 1)
        if self.sheet.cells.show_cells(
            body.names, rows, lambda r, c: cell_text(body.columns[c][r])
        ):
            self.sheet.fit_columns()
        self.sheet.allow_steps(bool(self._past), bool(self._future))
        self.accept_button.setEnabled(bool(rows))

    def reject(self) -> None:
        if self.body is self._original or not self.body.row_numbers:
            super().reject()
        else:
            dialogs.ask(
                self, _("Discard the cells that you typed?"), {_("Discard"): super().reject}
            )
