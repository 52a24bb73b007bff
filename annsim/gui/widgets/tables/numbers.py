"""A compact table of numbers, with a name for each row and some rows highlighted."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent

from annsim.formatting import signed_number
from annsim.gui.system import theme
from annsim.gui.widgets.tables.model import LEFT, RIGHT, CellStyle
from annsim.gui.widgets.tables.view import TextTable

FEWEST_IN_SIGHT = 4  # rows
LIT_STRENGTH = 0.16


class NumberTable(TextTable):
    """Columns of numbers beside a column of names, as the Arithmetic tab shows them."""

    hovered = Signal(int)  # the row under the mouse, or −1
    chosen = Signal(int)  # by the mouse or the keyboard
    cell_padding = heading_padding = 8

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.lit: Collection[int] = ()  # the highlighted rows
        self.cells.heading_look = lambda column: CellStyle(alignment=RIGHT if column else LEFT)
        self.setProperty("numbers", True)
        self._is_marking = False
        self.show_as_list(theme.current().small + 7)
        self.horizontalHeader().setMinimumSectionSize(theme.current().small)
        self.setMinimumSize(120, 60)
        self.setMouseTracking(True)
        self.entered.connect(lambda index: self.hovered.emit(index.row()))
        self.viewportEntered.connect(lambda: self.hovered.emit(-1))
        self.verticalScrollBar().valueChanged.connect(self.widen_columns)
        self.selectionModel().selectionChanged.connect(self._emit_chosen)

    def show_numbers(
        self, title: str, name_of: Callable[[int], str], columns: Mapping[str, np.ndarray]
    ) -> None:
        """Show `columns` by their headings, after a column of row names that is headed `title`.

        A NaN is left blank. A cell's tooltip has all its digits.
        """
        values = list(columns.values())

        def cell(row: int, column: int, write: Callable[[float], str] = signed_number) -> str:
            if column == 0:
                return name_of(row)
            value = float(values[column - 1][row])
            return "" if math.isnan(value) else write(value)

        @lru_cache(maxsize=1)  # Qt asks for a cell's style several times in a row
        def style(row: int, column: int, is_lit: bool) -> CellStyle:
            tint, tooltip = theme.current().accent if is_lit else "", cell(row, column, repr)
            return CellStyle(tint, "", tooltip, LIT_STRENGTH, alignment=RIGHT if column else LEFT)

        headings, rows = [title, *columns], range(len(values[0]))
        is_reshaped = (headings, rows) != (self.cells.headings, self.cells.row_names)
        if is_reshaped:
            self.selectionModel().reset()  # with no signal, as the user has chosen nothing
        self.cells.show_cells(
            headings, rows, cell, lambda row, column: style(row, column, row in self.lit)
        )
        self.fit_columns(self.viewport().width(), only_widen=not is_reshaped)

    def widen_columns(self) -> None:
        self.fit_columns(self.viewport().width(), only_widen=True)

    @property
    def needed_width(self) -> int:
        """The width that shows every column, with the frame and the scroll bar."""
        edges = 2 * self.frameWidth() + self.verticalScrollBar().sizeHint().width()
        return sum(self.fitted_widths) + edges

    @property
    def needed_height(self) -> int:
        """The height that shows all the rows, or enough rows to scroll through."""
        return self.height_for(FEWEST_IN_SIGHT) + 2 * self.frameWidth()

    def light(self, rows: Collection[int]) -> None:
        """Highlight some rows, and scroll to them unless the mouse is on the table."""
        self.lit = rows
        if rows and not self.underMouse():
            for row in (max(rows), min(rows)):
                self.scrollTo(self.cells.index(row, 0))
        self.viewport().update()

    def mark(self, row: int) -> None:
        """Select a row without emitting `chosen`."""
        if [index.row() for index in self.selectionModel().selectedRows()] != [row]:
            self._is_marking = True
            self.selectRow(row)
            self.scrollTo(self.cells.index(row, 0), self.ScrollHint.PositionAtCenter)
            self._is_marking = False

    def _emit_chosen(self) -> None:
        if not self._is_marking and (rows := self.selectionModel().selectedRows()):
            self.chosen.emit(rows[0].row())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.widen_columns()
        if event.size().height() < event.oldSize().height():
            self.scrollTo(self.currentIndex().siblingAtColumn(0))

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(-1)

    def showEvent(self, event: QShowEvent) -> None:
        self.scrollTo(self.currentIndex().siblingAtColumn(0), self.ScrollHint.PositionAtCenter)

    def hideEvent(self, event: QHideEvent) -> None:
        self.hovered.emit(-1)  # a key may have changed the page, so the mouse never left
