"""What stands round the cells: the rows' numbers, the corner, and a scroll bar with marks."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QHeaderView, QScrollBar

from annsim.gui.pages.data import paint
from annsim.gui.pages.data.header import HEIGHT, RANGE, line_of
from annsim.gui.system import theme
from annsim.gui.widgets.basic import tip
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _

if TYPE_CHECKING:
    from annsim.gui.pages.data.grid import DataGrid


class RowNumbers(QHeaderView):
    """Each row's number in the table, with a dot in its subset's colour if it is held out."""

    def __init__(self, grid: "DataGrid") -> None:
        super().__init__(Qt.Orientation.Vertical, grid)
        self._grid = grid
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setDefaultSectionSize(2 * theme.current().normal - 1)

    def sizeHint(self) -> QSize:
        digits = max(len(str(self._grid.shown.table.n_rows)), 3)
        return QSize(digits_width(digits, theme.current().small) + 2 * paint.cell_margin() + 6, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, grid, shown = theme.current(), self._grid, self._grid.shown
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.rect(), QColor(colours.surface))
            for line in grid.lines_in_sight():
                area = QRectF(
                    0, self.sectionViewportPosition(line), self.width(), self.sectionSize(line)
                )
                row = grid.row_at(line)
                is_real = row < shown.table.n_rows
                is_checked, is_excluded = (
                    row in shown.findings.rows,
                    is_real and shown.excluded[row],
                )
                if grid.is_line_selected(line):
                    painter.fillRect(area, paint.mixed(colours.accent, 0.13))
                elif is_excluded:
                    painter.fillRect(area, paint.mixed(colours.faint, 0.24))
                if grid.has_rule_under(line):
                    rule = QRectF(0, area.bottom() - 1, area.width(), 1)
                    painter.fillRect(rule, QColor(colours.border))
                ink = paint.mixed(colours.muted, 0.65 if is_excluded else 1)
                painter.setPen(paint.as_ink(colours.negative) if is_checked else ink)
                painter.setFont(theme.font(colours.small, bold=is_checked))
                text = str(row + 1) if is_real else "+"
                painter.drawText(area.adjusted(0, 0, -paint.cell_margin(), 0), paint.RIGHT, text)
                if is_real and shown.data.usable[row] and (subset := shown.data.subsets[row]):
                    _draw_dot(painter, QPointF(9, area.center().y()), colours.subsets[subset])
            painter.fillRect(self.width() - 1, 0, 1, self.height(), QColor(colours.border))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        line = self.logicalIndexAt(int(event.position().y()))
        is_right = event.button() == Qt.MouseButton.RightButton
        if line >= 0 and not (is_right and self._grid.is_line_selected(line)):
            self._grid.select_line(line, False, event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        line = self.logicalIndexAt(int(event.position().y()))
        if line >= 0 and event.buttons() & Qt.MouseButton.LeftButton:
            self._grid.select_line(line, False, Qt.KeyboardModifier.ShiftModifier)


def _draw_dot(painter: QPainter, centre: QPointF, colour: str) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(paint.mixed(colour, 0.75))
    painter.drawEllipse(centre, 2.5, 2.5)
    painter.restore()


class Corner(QAbstractButton):
    """The corner above the rows' numbers. A click selects the whole table."""

    def __init__(self, grid: "DataGrid") -> None:
        super().__init__(grid)
        self.setAccessibleName(_("Select all"))
        self.setToolTip(tip(_("A green dot marks a validation row, and a purple one a test row.")))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.clicked.connect(grid.selectAll)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.surface))
            painter.fillRect(self.width() - 1, 0, 1, self.height(), QColor(colours.border))
            painter.fillRect(0, self.height() - 1, self.width(), 1, QColor(colours.faint))
            painter.setPen(QColor(colours.muted))
            painter.setFont(theme.font(colours.small - 1))
            line = line_of(QRectF(self.rect()), RANGE).adjusted(-paint.cell_margin(), 0, 1, 0)
            painter.drawText(line, paint.RIGHT, _("no."))


class MarkedScrollBar(QScrollBar):
    """A vertical scroll bar with a mark at the height of each row that has a check."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.shares = np.zeros(0)  # of the way down
        self._top = round(HEIGHT * theme.current().normal)  # it runs beside the cells only
        self.setStyleSheet(
            f"QScrollBar:vertical {{ width: 13px; margin-top: {self._top}px }}"
            "QScrollBar::handle { margin: 2px 4px }"
        )

    def show_marks(self, shares: np.ndarray) -> None:
        self.shares = np.unique(shares.round(3))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            heights = self._top + self.shares * (self.height() - self._top - 3)
            for y in np.unique(heights.astype(int)).tolist():
                painter.fillRect(1, y, self.width() - 2, 3, QColor(theme.current().negative))
        super().paintEvent(event)  # the handle goes on top, or many marks would hide it
