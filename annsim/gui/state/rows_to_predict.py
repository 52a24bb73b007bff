"""`RowsToPredict`: the cells on the Predict tab, which are not part of the project."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from annsim.data import typed_cells
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.source import ReadOptions
from annsim.gui.state.document import Document
from annsim.project.prediction.matching import required_columns
from annsim.project.prediction.new_rows import PredictedRows

MOST_UNDO_CELLS = 30_000_000


class NewCells(NamedTuple):
    """Unparsed cells, how their numbers are written, and the name of any file they came from."""

    body: UnparsedTable
    reading: ReadOptions
    file_stem: str = ""


class RowsToPredict(QObject):
    """Typed, pasted or opened rows, with an undo of their own. They outlast the page's widgets."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.cells = self._blank()
        self._inputs = self.cells.body.names
        self.past: list[NewCells] = []
        self.future: list[NewCells] = []
        document.setup_changed.connect(self._follow_inputs)

    def change(self, edit: Callable[[UnparsedTable], UnparsedTable]) -> None:
        """Apply an edit to the cells, as one undo step. It may raise `InputError`."""
        self._step_to(self.cells._replace(body=edit(self.cells.body)))

    def take_file(self, file_stem: str, predicted: PredictedRows) -> None:
        reading = ReadOptions(decimal=predicted.read.reading.decimal)
        self._step_to(NewCells(predicted.read.body, reading, file_stem))

    def clear(self) -> None:
        self._step_to(self._blank())

    def undo(self) -> None:
        self._move(self.past, self.future)

    def redo(self) -> None:
        self._move(self.future, self.past)

    def _blank(self) -> NewCells:
        data = self._document.project.data
        names = [each.name for each in required_columns(data)] if data else []
        return NewCells(typed_cells.blank_body(names), ReadOptions())

    def _step_to(self, cells: NewCells) -> None:
        if self.cells.body.row_numbers or self.cells.body.names == cells.body.names:
            self.past.append(self.cells)
        n_cells = len(cells.body.row_numbers) * len(cells.body.names)
        del self.past[: -1 - MOST_UNDO_CELLS // (n_cells + 1)]
        self.cells, self.future = cells, []
        self.changed.emit()

    def _move(self, source: list[NewCells], destination: list[NewCells]) -> None:
        if source:
            destination.append(self.cells)
            self.cells = source.pop()
            self.changed.emit()

    def _follow_inputs(self) -> None:
        """Start afresh for a model with other inputs. Undo brings the old cells back."""
        blank = self._blank()
        if blank.body.names != self._inputs:
            self._inputs = blank.body.names
            self._step_to(blank)
