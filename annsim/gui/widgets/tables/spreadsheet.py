"""Tables to copy from, and to type and paste into as in a spreadsheet."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QHBoxLayout, QWidget

from annsim.data.typed_cells import pasted_block
from annsim.data.writer import as_pasteable
from annsim.errors import InputError
from annsim.formatting import without_options
from annsim.gui.widgets.basic import button, new_menu, row
from annsim.gui.widgets.tables.view import TextTable
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _

Keys = QKeySequence.StandardKey


class CopyableTable(TextTable):
    """A read-only table in which a block of cells can be selected and copied."""

    cell_padding = 14
    narrowest, widest = 8, 32
    most_fitted = 40

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setSelectionMode(self.SelectionMode.ContiguousSelection)
        self.horizontalHeader().setDefaultSectionSize(digits_width(12))

    def chosen(self) -> tuple[range, range]:
        """The rows and columns of the selection, or else of the current cell."""
        selection, here = self.selectionModel().selection(), self.currentIndex()
        parts = [selection.at(i) for i in range(selection.count())]
        rows = [end for part in parts for end in (part.top(), part.bottom())]
        columns = [end for part in parts for end in (part.left(), part.right())]
        rows, columns = rows or [max(here.row(), 0)], columns or [max(here.column(), 0)]
        last = min(max(rows) + 1, self.cells.n_rows)
        return range(min(rows), last), range(min(columns), max(columns) + 1)

    def copy(self) -> None:
        rows, columns = self.chosen()
        lines = ([self.cells.text(row, place) for place in columns] for row in rows)
        QApplication.clipboard().setText(as_pasteable(lines))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(Keys.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)


class Spreadsheet(CopyableTable):
    """A table to type and paste into. It only signals each edit, which its owner then makes."""

    written = Signal(int, object)  # the first row, and a Block
    rows_deleted = Signal(object)
    undone = Signal()
    redone = Signal()
    refused = Signal(str)
    narrowest = 10

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.names: Sequence[str] = ()  # of the columns, to recognise a pasted row of headings
        self.cells.has_blank_row, self.cells.can_edit = True, lambda row, column: True
        self.cells.typed.connect(lambda row, place, text: self.written.emit(row, {place: [text]}))
        self.setShowGrid(True)
        self.setStyleSheet("QLineEdit { border-radius: 0; padding: 0 2px; }")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._show_menu)
        self._row_start = 0  # the column in which Tab began, for Enter to come back to
        self._is_tabbing = False

    def tools(self) -> QHBoxLayout:
        """A row of buttons for editing, which the owner places."""
        commands = {
            _("Add a row"): self.add_row,
            _("Delete rows"): self.delete_rows,
            _("Paste"): self.paste,
        }
        buttons = [button(text, command, "small") for text, command in commands.items()]
        # Made only here: a button that is never placed would keep the sheet in memory for good.
        self._undoer = button(_("Undo"), self.undone.emit, "small")
        self._redoer = button(_("Redo"), self.redone.emit, "small")
        return row(*buttons, None, self._undoer, self._redoer)

    def allow_steps(self, back: bool, forward: bool) -> None:
        """Enable or disable Undo and Redo among the `tools`."""
        self._undoer.setEnabled(back)
        self._redoer.setEnabled(forward)

    def add_row(self) -> None:
        place = self.cells.index(self.cells.n_rows, 0)
        self.setFocus()
        self.setCurrentIndex(place)
        self.edit(place)

    def delete_rows(self) -> None:
        if rows := self.chosen()[0]:
            self.rows_deleted.emit(rows)
            self.setCurrentIndex(self.cells.index(min(rows[0], self.cells.n_rows), 0))

    def clear_cells(self) -> None:
        """Empty the selected cells, or delete their rows if every column is selected."""
        rows, columns = self.chosen()
        if len(columns) == self.cells.columnCount() > 1:
            self.delete_rows()
        elif rows:
            self.written.emit(rows[0], {place: [""] * len(rows) for place in columns})

    def paste(self) -> None:
        rows, columns = self.chosen()
        text = QApplication.clipboard().text()
        try:
            self.written.emit(rows.start, pasted_block(text, self.names, columns.start))
        except InputError as error:
            self.refused.emit(without_options(str(error)))

    def _command_for(self, event: QKeyEvent) -> Callable[[], object] | None:
        commands: dict[Keys, Callable[[], object]] = {
            Keys.Copy: self.copy,
            Keys.Cut: lambda: (self.copy(), self.clear_cells()),  # type: ignore[func-returns-value]
            Keys.Paste: self.paste,
            Keys.Undo: self.undone.emit,
            Keys.Redo: self.redone.emit,
            Keys.Delete: self.clear_cells,
        }
        if event.key() == Qt.Key.Key_Y and event.modifiers() == Qt.KeyboardModifier.ControlModifier:
            return self.redone.emit
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            return self._go_down
        if event.key() == Qt.Key.Key_Backspace:
            return self.clear_cells
        return next((command for keys, command in commands.items() if event.matches(keys)), None)

    def event(self, event: QEvent) -> bool:
        is_override = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
        if is_override and self._command_for(event):  # type: ignore[arg-type]
            event.accept()  # so that the main window's Paste does not take it
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        command = self._command_for(event)
        if command is None:
            super().keyPressEvent(event)
        elif self.state() != self.State.EditingState:
            command()

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        place = self.currentIndex().column()
        if hint == QAbstractItemDelegate.EndEditHint.EditNextItem and not self._is_tabbing:
            self._row_start, self._is_tabbing = place, True
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:  # Enter
            self._go_down()

    def _go_down(self) -> None:
        here = self.currentIndex()
        place = min(self._row_start, here.column()) if self._is_tabbing else here.column()
        self._is_tabbing = False
        self.setCurrentIndex(self.cells.index(min(here.row() + 1, self.cells.n_rows), place))

    def _show_menu(self, at: QPoint) -> None:
        menu = new_menu(self, {_("Copy"): self.copy, _("Paste"): self.paste})
        menu.addSeparator()
        menu.addAction(_("Add a row"), self.add_row)
        menu.addAction(_("Delete rows"), self.delete_rows).setEnabled(bool(self.chosen()[0]))
        menu.popup(self.viewport().mapToGlobal(at))
