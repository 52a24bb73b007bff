"""A file's cells as a spreadsheet shows them, in which the user picks the range to read."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen

from annsim.data.cells import Cell, cell_text
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.cell_range import CellRange, column_letters
from annsim.data.readers.sheet import Sheet
from annsim.gui.system import theme
from annsim.gui.widgets.tables.model import CellStyle
from annsim.gui.widgets.tables.spreadsheet import CopyableTable
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _

FEWEST_LINES, FEWEST_COLUMNS = 30, 16  # a small sheet is padded, so that it fills the view
MOST_COLUMNS = 16_384  # as many as Excel has
LONGEST_TEXT = 200


def _shown(cell: Cell) -> str:
    return f"{cell:.6g}" if isinstance(cell, float) and cell % 1 else cell_text(cell)[:LONGEST_TEXT]


class SheetView(CopyableTable):
    """The cells of a sheet, with its blocks outlined and the range that is read highlighted."""

    picked = Signal(str)  # a block that was clicked or a range that was dragged, such as B4:G129
    widest = 22

    def __init__(self) -> None:
        super().__init__(_("The cells of the file"))
        self.setShowGrid(True)
        self.setTabKeyNavigation(False)
        self.horizontalHeader().setDefaultSectionSize(digits_width(self.narrowest))
        self.verticalHeader().setDefaultSectionSize(theme.current().normal + 10)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        self.blocks: Sequence[CellRange] = ()
        self.highlighted: CellRange | None = None
        self._sheet: Sheet | None = None

    def show_sheet(
        self,
        sheet: Sheet,
        blocks: Sequence[CellRange],
        chosen: CellRange | None,
        names: CellRange | None,
    ) -> None:
        """Show a sheet. `chosen` is the range that is read, and `names` the cells of its names."""
        self._sheet, self.blocks, self.highlighted = sheet, blocks, chosen
        whole, colours = sheet.whole, theme.current()

        def text(line: int, column: int) -> str:
            return _shown(sheet.cell(line, column)) if whole.holds(line, column) else ""

        def look(line: int, column: int) -> CellStyle | None:
            if chosen is None or not chosen.holds(line, column):
                return CellStyle(ink=colours.muted)
            is_name = names is not None and names.holds(line, column)
            return CellStyle(colours.accent, strength=0.2 if is_name else 0.07)

        width = min(max(whole.right + 1, FEWEST_COLUMNS), MOST_COLUMNS)
        lines = range(1, max(whole.bottom + 1, FEWEST_LINES) + 1)
        self.cells.show_cells(list(map(column_letters, range(width))), lines, text, look)
        self.fit_columns()
        if chosen and not self._outline(chosen).intersects(self.viewport().rect()):
            corner = self.cells.index(max(chosen.top - 1, 0), chosen.left)
            self.scrollTo(corner, self.ScrollHint.PositionAtTop)

    def show_columns(self, body: UnparsedTable | None) -> None:
        """Show the columns of a file that has no sheet, such as MATLAB's, or else nothing."""
        self._sheet, self.blocks, self.highlighted = None, (), None
        names, columns = (body.names, body.columns) if body else ([], [])
        rows = range(1, len(body.row_numbers) + 1) if body else ()
        self.cells.show_cells(
            names, rows, lambda row, place: _shown(columns[place][row]), lambda row, place: None
        )
        self.fit_columns()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        is_selected = self.selectionModel().hasSelection()
        if self._sheet is None or event.button() != Qt.MouseButton.LeftButton or not is_selected:
            return
        lines, columns = self.chosen()
        picked: CellRange | None = CellRange(lines.start, columns.start, lines.stop, columns.stop)
        if len(lines) == len(columns) == 1:
            picked = next((b for b in self.blocks if b.holds(lines.start, columns.start)), None)
        self.clearSelection()
        if picked is not None and picked != self.highlighted:
            self.picked.emit(str(picked))

    def _outline(self, area: CellRange) -> QRect:
        last_line = min(area.bottom, self.cells.rowCount()) - 1
        last_column = min(area.right, self.cells.columnCount()) - 1
        first = self.visualRect(self.cells.index(area.top, area.left))
        outline = first.united(self.visualRect(self.cells.index(last_line, last_column)))
        # A dashed line of millions of pixels would be slow to draw.
        return outline.intersected(self.viewport().rect().adjusted(-9, -9, 9, 9))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        painter, colours = QPainter(self.viewport()), theme.current()
        painter.setPen(QPen(QColor(colours.muted), 1, Qt.PenStyle.DashLine))
        for block in self.blocks:
            if block != self.highlighted and (outline := self._outline(block)).isValid():
                painter.drawRect(outline)
        if self.highlighted and (outline := self._outline(self.highlighted)).isValid():
            painter.setPen(QPen(QColor(colours.accent), 2))
            painter.drawRect(outline.adjusted(1, 1, -1, -1))
        painter.end()
