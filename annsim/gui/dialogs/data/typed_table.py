"""Dialogs for typing cells that are not part of the project. Each has its own undo."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from annsim.data import typed_cells
from annsim.data.cells import cell_text
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.read import interpret
from annsim.data.readers.source import DataFile, ReadOptions
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.gui.dialogs.data.roles import ImportDialog
from annsim.gui.widgets import dialogs
from annsim.gui.widgets.basic import button, column, label, new_menu, under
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


class NewTableDialog(DraftDialog):
    """A spreadsheet for typing a new table, whose columns can be added, renamed and deleted."""

    def __init__(self, parent: QWidget, then: Callable[[Table], object]) -> None:
        super().__init__(
            parent, _("New table"), _("Choose roles…"), typed_cells.blank_body(["x1", "x2", "y"])
        )
        self._then = then
        self.sheet.take_whole = self._take_whole
        header = self.sheet.horizontalHeader()
        header.sectionClicked.connect(self._offer_column_menu)
        self.tools.insertWidget(2, button(_("Add a column"), self._add_column, "small"))
        hint = label(
            _("Type or paste a row for each sample. Click a column's name to rename it."), "muted"
        )
        self.setLayout(column(hint, self.tools, self.sheet, self.last_row, margin=18, spacing=10))
        dialogs.fit_to_screen(self, 56, 38)
        self.show_body()
        self.sheet.setFocus()

    def _take_whole(self, text: str) -> bool:
        """Replace the empty table by pasted rows that bring their own columns, if they do."""
        if self.body.row_numbers or not ("\n" in text.strip() or "=" in text):
            return False
        body, _used = DataFile("", text).cells(ReadOptions())
        if not body.has_names and body.roles is None and len(body.names) <= len(self.body.names):
            return False
        self.change(lambda _old: replace(body, has_names=True, notes=[]))
        return True

    def _add_column(self) -> None:
        self._write(0, {len(self.body.names): []})

    def _offer_column_menu(self, place: int) -> None:
        header = self.sheet.horizontalHeader()
        delete = partial(self.change, partial(typed_cells.body_without_column, place=place))
        commands = {_("Rename"): partial(self._rename, place), _("Delete the column"): delete}
        left = QPoint(header.sectionViewportPosition(place), 0)
        new_menu(self, commands).popup(under(header) + left)

    def _rename(self, place: int) -> None:
        header = self.sheet.horizontalHeader()
        line = QLineEdit(self.body.names[place], header)
        left, width = header.sectionViewportPosition(place), header.sectionSize(place)
        line.setGeometry(left, 0, width, header.height())

        def finish() -> None:
            line.blockSignals(True)
            self.change(partial(typed_cells.body_renamed, place=place, name=line.text()))
            self.sheet.setFocus()
            line.deleteLater()

        line.editingFinished.connect(finish)
        line.show()
        line.selectAll()
        line.setFocus()

    def accept(self) -> None:
        """Ask for the roles. This dialog stays open, so that cancelling them loses nothing."""

        def use(table: Table) -> None:
            self.done(self.DialogCode.Accepted)
            self._then(table)

        try:
            with typed_cells.asking_to_retype_numbers():
                read = interpret(_("Typed table"), self.body, ReadOptions())
        except InputError as error:
            self.problem.setText(str(error))
            return
        roles = ImportDialog(self, None, use)
        roles.show_read(read)
        roles.open()
