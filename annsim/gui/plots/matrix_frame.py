"""Where the cells of a painted matrix go, and the names along its two sides."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from annsim.gui.system import theme

Names = Sequence[str]
CENTRE = Qt.AlignmentFlag.AlignCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class MatrixFrame:
    """The layout of a painted matrix: its cells, and the names and titles along two sides.

    In each pair of arguments, the rows come first and the columns second.
    """

    def __init__(
        self,
        room: QSize,
        names: tuple[Names, Names],
        titles: tuple[str, str],
        largest_cell: tuple[float, float],
        is_square: bool = False,
    ) -> None:
        small = theme.current().small
        self._names, self._titles, self._line = names, titles, small + 5
        self._metrics = QFontMetrics(theme.font(small))
        self._beside = min(self._widest(names[0]) + 8, room.width() / 4)
        n_rows, n_columns = map(len, names)
        margin = self._beside + self._line
        height = min(max(room.height() - 2 * self._line - 6, 1) / n_rows, largest_cell[0])
        width = min(max(room.width() - margin - 10, 1) / n_columns, largest_cell[1])
        self.height, self.width = (min(height, width),) * 2 if is_square else (height, width)
        self.area = QRectF(0, 0, self.width * n_columns, self.height * n_rows)
        self.area.moveCenter(QPointF(room.width() + margin - 6, room.height() - 2 * self._line) / 2)

    def cell(self, row: int, column: int) -> QRectF:
        corner = self.area.topLeft() + QPointF(column * self.width, row * self.height)
        return QRectF(corner.x(), corner.y(), self.width, self.height)

    def cell_at(self, point: QPointF) -> tuple[int, int] | None:
        offset = point - self.area.topLeft()
        row, column = math.floor(offset.y() / self.height), math.floor(offset.x() / self.width)
        is_inside = 0 <= row < len(self._names[0]) and 0 <= column < len(self._names[1])
        return (row, column) if is_inside else None

    def paint_labels(self, painter: QPainter) -> None:
        """Write the row and column names and the titles.

        Where there is no room for every name, only every nth and the last are written.
        """
        area, line, (row_names, column_names) = self.area, self._line, self._names
        painter.setFont(theme.font(theme.current().small))
        painter.setPen(QColor(theme.current().muted))
        for row in _spaced(len(row_names), (line - 4) / self.height):
            top = self.cell(row, 0).center().y() - line / 2
            place = QRectF(area.left() - self._beside, top, self._beside - 5, line)
            self.write(painter, place, row_names[row], RIGHT)
        needed = self._widest(column_names) + 4.0
        # Names are shortened to fit a cell of some width, and else have several cells each.
        needed = self.width if self.width >= min(needed, 1.6 * line) else min(needed + 8, 6 * line)
        for column in _spaced(len(column_names), needed / self.width):
            place = QRectF(0, 0, self.width * math.ceil(needed / self.width), line)
            place.moveCenter(QPointF(self.cell(0, column).center().x(), area.bottom() + line / 2))
            self.write(painter, place, column_names[column])
        across = QRectF(0, area.bottom() + line, 2 * area.center().x(), line)
        self.write(painter, across, self._titles[1])
        painter.save()
        painter.translate(area.left() - self._beside - line, area.center().y())
        painter.rotate(-90)
        self.write(
            painter, QRectF(-area.center().y(), 0, 2 * area.center().y(), line), self._titles[0]
        )
        painter.restore()

    def write(
        self, painter: QPainter, place: QRectF, text: str, align: Qt.AlignmentFlag = CENTRE
    ) -> None:
        """Write a line of text, shortened with … if it does not fit."""
        shown = self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(place.width()))
        painter.drawText(place, align, shown)

    def _widest(self, names: Names) -> int:
        return max(map(self._metrics.horizontalAdvance, sorted(names, key=len)[-8:]))


def _spaced(count: int, least_step: float) -> list[int]:
    """Indices at least `least_step` apart, always including the last."""
    step = math.ceil(least_step)
    return [*range(0, count - step, step), count - 1]
