"""A compact table of named rows of numbers, some of which can be lit up."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QHideEvent, QResizeEvent, QShowEvent

from annsim.formatting import signed_number
from annsim.gui.system import theme
from annsim.gui.widgets.basic import tip
from annsim.gui.widgets.tables.model import Index, TextModel, TextTable

Role = Qt.ItemDataRole
ROWS_MEASURED = 40  # from the first in sight
FEWEST_IN_SIGHT = 4
PADDING = 8  # pixels, of a cell


class _NumberModel(TextModel):
    def __init__(self) -> None:
        super().__init__()
        self.lit: Collection[int] = ()
        self.in_full: Callable[[int, int], str] = lambda row, column: ""

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.BackgroundRole and index.row() in self.lit:
            colour = QColor(theme.current().accent)
            colour.setAlphaF(0.16)
            return colour
        if role == Role.ToolTipRole:
            return tip(self.in_full(index.row(), index.column()))
        if role == Role.TextAlignmentRole:
            return _alignment(index.column())
        return super().data(index, role)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if role == Role.TextAlignmentRole:
            return _alignment(section)
        return super().headerData(section, orientation, role)


def _alignment(column: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


class NumberTable(TextTable):
    hovered = Signal(int)  # the row under the mouse, or −1
    chosen = Signal(int)  # by the mouse or the keyboard

    def __init__(self, name: str) -> None:
        super().__init__()
        self.cells: _NumberModel = _NumberModel()
        self.setModel(self.cells)
        self.setAccessibleName(name)
        self.setProperty("numbers", True)
        self._is_following = False
        self._widths: list[int] = []
        self._text: Callable[[int, int], str] = lambda row, column: ""
        size = theme.current().small
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(size)
        self.verticalHeader().setDefaultSectionSize(size + 7)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.horizontalHeader().setMinimumSectionSize(size)
        self.setTabKeyNavigation(False)
        self.setMinimumSize(120, 60)
        self.setMouseTracking(True)
        self.entered.connect(lambda index: self.hovered.emit(index.row()))
        self.viewportEntered.connect(lambda: self.hovered.emit(-1))
        self.verticalScrollBar().valueChanged.connect(self._fit_rows_in_sight)
        self.selectionModel().selectionChanged.connect(self._tell_choice)

    def show_numbers(
        self, title: str, name_of: Callable[[int], str], columns: Mapping[str, np.ndarray]
    ) -> None:
        """A NaN is left blank. A cell's tip has all its digits."""
        values: Sequence[np.ndarray] = list(columns.values())

        def cell(row: int, column: int, write: Callable[[float], str] = signed_number) -> str:
            if column == 0:
                return name_of(row)
            value = float(values[column - 1][row])
            return "" if math.isnan(value) else write(value)

        self.cells.in_full = lambda row, column: cell(row, column, repr)
        widths, self._widths = self._widths, []  # nothing is measured while the shape changes
        is_reshaped = self.cells.show_cells([title, *columns], range(len(values[0])), cell)
        self._text, self._widths = cell, [0] * (len(values) + 1) if is_reshaped else widths
        self._fit_rows_in_sight()

    def _fit_rows_in_sight(self) -> None:
        """Columns only widen, so that they stand still from one step to the next.

        Qt's own sizeHintForColumn would ask the model seven questions about each cell.
        """
        size, first = theme.current().small, max(self.rowAt(0), 0)
        rows = range(first, min(first + ROWS_MEASURED, self.cells.rowCount()))
        width_of = QFontMetrics(theme.font(size)).horizontalAdvance
        for column, width in enumerate(self._widths):
            heading = self.cells.headerData(column, Qt.Orientation.Horizontal)
            texts = [heading, *(self._text(row, column) for row in rows)]
            self._widths[column] = max(width, max(map(width_of, texts)) + PADDING)
        spare = max(self.viewport().width() - sum(self._widths), 0)
        for column, width in enumerate(self._widths):
            self.setColumnWidth(column, width + spare // len(self._widths))

    @property
    def needed_width(self) -> int:
        """With its frame and its scroll bar."""
        return (
            sum(self._widths) + 2 * self.frameWidth() + self.verticalScrollBar().sizeHint().width()
        )

    @property
    def needed_height(self) -> int:
        """For all its rows, or for enough of them to scroll through."""
        rows, line = min(self.cells.rowCount(), FEWEST_IN_SIGHT), self.rowHeight(0)
        return self.horizontalHeader().sizeHint().height() + rows * line + 2 * self.frameWidth()

    def light(self, rows: Collection[int]) -> None:
        self.cells.lit = rows
        if rows and not self.underMouse():
            for row in (max(rows), min(rows)):
                self.scrollTo(self.cells.index(row, 0))
        self.viewport().update()

    def mark(self, row: int) -> None:
        """Show a row as the chosen one, without telling of it."""
        if [index.row() for index in self.selectionModel().selectedRows()] != [row]:
            self._is_following = True
            self.selectRow(row)
            self.scrollTo(self.cells.index(row, 0), self.ScrollHint.PositionAtCenter)
            self._is_following = False

    def _tell_choice(self) -> None:
        if not self._is_following and (rows := self.selectionModel().selectedRows()):
            self.chosen.emit(rows[0].row())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_rows_in_sight()
        if event.size().height() < event.oldSize().height():
            self.scrollTo(self.currentIndex().siblingAtColumn(0))

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(-1)

    def showEvent(self, event: QShowEvent) -> None:
        self.scrollTo(self.currentIndex().siblingAtColumn(0), self.ScrollHint.PositionAtCenter)

    def hideEvent(self, event: QHideEvent) -> None:
        self.hovered.emit(-1)  # a key may have changed the page, so the mouse never left
