"""Paints the cells that are in sight. Qt's own painting would ask the model seven things a cell."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from annsim.gui.pages.data import paint
from annsim.gui.system import theme
from annsim.gui.widgets.painting import translucent
from annsim.i18n import _

if TYPE_CHECKING:
    from annsim.gui.pages.data.grid import DataGrid

LONGEST_TEXT = 200  # characters of a cell that are worth measuring


class GridPainter:
    """One painting of a grid's viewport. A line is a row as it stands in the sorted grid."""

    def __init__(self, painter: QPainter, grid: "DataGrid") -> None:
        self._painter, self._grid, self._shown = painter, grid, grid.shown
        self._colours = colours = theme.current()
        self._plain, self._bold = theme.font(colours.normal), theme.font(colours.normal, True)
        self._struck, self._slanted = theme.font(colours.normal), theme.font(colours.normal)
        self._struck.setStrikeOut(True)
        self._slanted.setItalic(True)
        self._ink, self._pale = QColor(colours.text), paint.mixed(colours.muted, 0.72)
        self._margin = paint.cell_margin()
        self._lines = {
            i: (grid.rowViewportPosition(i), grid.rowHeight(i)) for i in grid.lines_in_sight()
        }
        self._places = {
            i: (grid.columnViewportPosition(i), grid.columnWidth(i)) for i in grid.places_in_sight()
        }

    def paint(self) -> None:
        self._painter.fillRect(self._grid.viewport().rect(), QColor(self._colours.surface))
        if not (self._lines and self._places):
            return
        self._paint_background()
        for line, (top, height) in self._lines.items():
            if (row := self._grid.row_at(line)) < self._shown.table.n_rows:
                for place, (left, width) in self._places.items():
                    self._paint_cell(QRect(left, top, width - 1, height), row, place)
                if self._shown.excluded[row]:
                    self._paint_exclusion(row, top, height)
        self._paint_cursor()

    def _paint_background(self) -> None:
        """Tint the targets, excluded rows and selection, and rule off the columns and groups."""
        painter, colours, shown, grid = self._painter, self._colours, self._shown, self._grid
        bottom, right = sum(self._lines[max(self._lines)]), sum(self._places[max(self._places)])
        for place, (left, width) in self._places.items():
            if shown.columns[place].role == "target":
                painter.fillRect(left, 0, width, bottom, paint.mixed(colours.accent, 0.05))
            painter.fillRect(left + width - 1, 0, 1, bottom, paint.mixed(colours.border, 0.7))
        for line, (top, height) in self._lines.items():
            if (row := grid.row_at(line)) < shown.table.n_rows and shown.excluded[row]:
                painter.fillRect(0, top, right, height, paint.mixed(colours.faint, 0.24))
            if grid.has_rule_under(line):
                painter.fillRect(0, top + height - 1, right, 1, QColor(colours.border))
        tint = translucent(colours.accent, 0.13)
        for lines, places in grid.blocks:
            first = grid.visualRect(grid.cells.index(lines[0], places[0]))
            last = grid.visualRect(grid.cells.index(lines[-1], places[-1]))
            painter.fillRect(first.united(last).intersected(grid.viewport().rect()), tint)

    def _paint_cell(self, area: QRect, row: int, place: int) -> None:
        painter, shown, column = self._painter, self._shown, self._shown.columns[place]
        text, font, ink = shown.text(row, place), self._plain, self._ink
        room = area.adjusted(self._margin, 0, -self._margin, 0)
        if shown.excluded[row]:
            font, ink = self._struck, self._pale
        elif number := shown.findings.number_at(row, column.name):
            self._paint_check(area, number)
            font, ink = self._bold, paint.as_ink(self._colours.negative)
            room.setLeft(area.left() + paint.badge_size() + 10)
        elif column.role == "ignored":
            ink = self._pale
        elif not text and column.is_modelled:
            text, font, ink = _("missing"), self._slanted, self._pale
        elif column.name in shown.table.derivations:
            font = self._slanted
        if shown.former_text(row, place) is not None:
            self._paint_correction(area)
            ink = QColor(self._colours.accent) if ink is self._ink else ink
        painter.setFont(font)
        painter.setPen(ink)
        text = painter.fontMetrics().elidedText(
            text[:LONGEST_TEXT], Qt.TextElideMode.ElideRight, room.width() + self._margin - 3
        )
        painter.drawText(
            room, paint.RIGHT | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip, text
        )

    def _paint_check(self, area: QRect, number: int) -> None:
        painter, orange = self._painter, self._colours.negative
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(orange), 1))
        painter.setBrush(paint.mixed(orange, 0.15))
        box = QRectF(area).adjusted(1.5, 1.5, -1.5, -1.5)
        painter.drawRoundedRect(box, 4, 4)
        centre = QPointF(box.left() + paint.badge_size() / 2 + 5, box.center().y())
        paint.draw_badge(painter, centre, number)
        painter.restore()

    def _paint_correction(self, area: QRect) -> None:
        """Fold the cell's corner, as a spreadsheet does for a cell that has a note."""
        corner = QPointF(area.right() + 1, area.top())
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(QColor(self._colours.accent))
        self._painter.drawPolygon([corner, corner - QPointF(7, 0), corner + QPointF(0, 7)])

    def _paint_exclusion(self, row: int, top: int, height: int) -> None:
        """Write "excluded" in the first cell, if its value leaves room."""
        painter, word = self._painter, _("excluded")
        if 0 in self._places:
            left, width = self._places[0]
            painter.setFont(theme.font(self._colours.small))
            needed = painter.fontMetrics().horizontalAdvance(f"{word}   {self._shown.text(row, 0)}")
            if needed < width - 2 * self._margin:
                painter.setPen(QColor(self._colours.muted))
                painter.drawText(QRect(left + self._margin, top, width, height), paint.LEFT, word)

    def _paint_cursor(self) -> None:
        grid, painter = self._grid, self._painter
        if grid.currentIndex().isValid() and grid.blocks:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            colour = self._colours.accent if grid.hasFocus() else self._colours.faint
            painter.setPen(QPen(QColor(colour), 1.6))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(
                QRectF(grid.visualRect(grid.currentIndex())).adjusted(1, 1, -2, -1), 3, 3
            )
