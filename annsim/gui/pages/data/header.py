"""The table's header, with each column's name, unit, role, histogram and range."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView

from annsim.gui.pages.data import paint
from annsim.gui.system import theme
from annsim.gui.widgets.painting import translucent
from annsim.i18n import _

if TYPE_CHECKING:
    from annsim.gui.pages.data.grid import DataGrid

# The top and the height of each line of the header, in units of the font size.
NAME, CAPTION, CHIP, BARS, RANGE = (0.7, 1.5), (2.2, 1.3), (3.85, 1.7), (6.7, 2.0), (8.95, 1.2)
HEIGHT = 10.6
EDGE = 4  # pixels each side of a column's border, where a drag resizes it
MOST_MARKS = 1000  # checked cells of a column that colour its bars


def line_of(area: QRectF, line: tuple[float, float]) -> QRectF:
    """The part of a section of the header that one of its lines takes, inside the margins."""
    size, margin = theme.current().normal, paint.cell_margin()
    top, height = (round(size * each) for each in line)
    return QRectF(area.left() + margin, top, area.width() - 2 * margin - 1, height)


class ColumnHeader(QHeaderView):
    """A click selects a column, a drag selects several, and the role's chip opens their menu."""

    menu_wanted = Signal(int, QPoint)  # a column's place, and a position on the screen
    name_clicked = Signal(int)  # twice
    column_wanted = Signal(int)  # a new one, at this place

    def __init__(self, grid: "DataGrid") -> None:
        super().__init__(Qt.Orientation.Horizontal, grid)
        self._grid, self._is_selecting = grid, False
        colours = theme.current()
        self._name_font = theme.font(colours.normal + 1, bold=True)
        self._small_font = theme.font(colours.small)
        self._range_font = theme.font(colours.small - 1)
        self.setAccessibleName(_("The columns and their roles"))
        self.setMinimumSectionSize(4 * colours.normal)

    def sizeHint(self) -> QSize:
        return QSize(0, round(HEIGHT * theme.current().normal))

    def area_of(self, place: int) -> QRectF:
        return QRectF(
            self.sectionViewportPosition(place), 0, self.sectionSize(place), self.height()
        )

    def chip_of(self, place: int) -> QRectF:
        """Where a column's role is shown, as a button."""
        line, role = line_of(self.area_of(place), CHIP), self._grid.shown.columns[place].role
        font = theme.font(theme.current().small, bold=role == "target")
        width = (
            QFontMetrics(font).horizontalAdvance(self._grid.shown.role_title(place))
            + 1.5 * line.height()
        )
        return QRectF(line.right() + 1 - width, line.top(), width, line.height())

    def adder(self) -> QRectF:
        """Where a typed table offers one more column, after its last."""
        area = self.area_of(self.count() - 1)
        return line_of(QRectF(area.right(), 0, 12 * theme.current().normal, 0), NAME)

    def width_for(self, place: int) -> int:
        """The width at which a column's name and caption show whole, with room for a badge."""
        shown, names = self._grid.shown, QFontMetrics(self._name_font)
        name = names.horizontalAdvance(shown.columns[place].name) + paint.badge_size()
        caption = QFontMetrics(self._small_font).horizontalAdvance(shown.caption(place))
        return max(name, caption, round(self.chip_of(place).width())) + 2 * paint.cell_margin() + 2

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.rect(), QColor(colours.surface))
            for place in self._grid.places_in_sight():
                self._paint_column(painter, place)
            if self._grid.shown.is_typed:
                painter.setFont(self._small_font)
                _write(
                    painter,
                    self.adder(),
                    f"+ {_('Add a column')}",
                    QColor(colours.accent),
                    paint.LEFT,
                )
            painter.fillRect(0, self.height() - 1, self.width(), 1, QColor(colours.faint))

    def _paint_column(self, painter: QPainter, place: int) -> None:
        colours, shown, area = theme.current(), self._grid.shown, self.area_of(place)
        column = shown.columns[place]
        if self._grid.is_column_selected(place):
            painter.fillRect(area, paint.mixed(colours.accent, 0.13))
        elif column.role == "target":
            painter.fillRect(area, paint.mixed(colours.accent, 0.05))
        painter.fillRect(QRectF(area.right() - 1, 0, 1, area.height()), QColor(colours.border))
        painter.save()
        painter.setClipRect(area)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_name(painter, place)
        painter.setFont(self._small_font)
        _write(painter, line_of(area, CAPTION), shown.caption(place), QColor(colours.muted))
        self._paint_chip(painter, place)
        self._paint_histogram(painter, place)
        painter.restore()

    def _paint_name(self, painter: QPainter, place: int) -> None:
        colours, shown, order = theme.current(), self._grid.shown, self._grid.order
        column, line = shown.columns[place], line_of(self.area_of(place), NAME)
        number = shown.findings.columns.get(column.name, 0)
        badge = paint.badge_size() + 6 if number else 0
        ink = QColor(colours.muted if column.role == "ignored" else colours.text)
        painter.setFont(self._name_font)
        width = _write(painter, line.adjusted(max(badge - 8, 0), 0, 0, 0), column.name, ink)
        if number:
            centre = QPointF(line.right() - width - badge / 2 - 3, line.center().y())
            paint.draw_badge(painter, centre, number)
        if order.sorted_by == column.name:
            centre = QPointF(line.right() + paint.cell_margin() / 2 + 1, line.center().y() + 1)
            paint.draw_triangle(painter, centre, QColor(colours.accent), not order.is_descending)

    def _paint_chip(self, painter: QPainter, place: int) -> None:
        colours, chip = theme.current(), self.chip_of(place)
        role, radius = self._grid.shown.columns[place].role, chip.height() / 2
        colour, is_target = paint.role_colour(role), role == "target"
        ink = paint.as_ink(colour) if role in ("group", "split") else QColor(colour)
        ink = QColor(colours.on_accent) if is_target else ink
        painter.setPen(Qt.PenStyle.NoPen)
        filling = translucent(colour, 1 if is_target else 0.13)
        painter.setBrush(filling)
        painter.drawRoundedRect(chip, radius, radius)
        paint.draw_triangle(painter, QPointF(chip.right() - radius - 1, chip.center().y()), ink)
        painter.setFont(theme.font(colours.small, bold=is_target))
        painter.setPen(ink)
        painter.drawText(
            chip.adjusted(radius - 1, 0, 0, 0), paint.LEFT, self._grid.shown.role_title(place)
        )

    def _paint_histogram(self, painter: QPainter, place: int) -> None:
        colours, shown, area = theme.current(), self._grid.shown, self.area_of(place)
        column, profile, line = shown.columns[place], shown.profile(place), line_of(area, BARS)
        painter.fillRect(
            QRectF(line.left(), line.bottom(), line.width(), 1), QColor(colours.border)
        )
        if profile.ends is None:
            return
        rows = list(shown.findings.cells.get(column.name, ()))[:MOST_MARKS]
        checked = column.values[rows][~shown.excluded[rows]]
        checked = checked[~np.isnan(checked)]
        counts = profile.counts
        n_checked = np.bincount(profile.bars_of(checked), minlength=counts.size)
        strength = {"target": 0.72, "ignored": 0.27, "input": 0.36}.get(column.role, 0.5)
        plain = paint.mixed(paint.role_colour(column.role), strength)
        width = (line.width() + 1) / counts.size
        for bar in np.flatnonzero(counts):
            height = max(round(line.height() * counts[bar] / counts.max()), 3)
            left, right = (round(line.left() + edge * width) for edge in (bar, bar + 1))
            box = QRectF(left, line.bottom() - height, right - left - 1, height)
            is_checked = 2 * n_checked[bar] >= counts[bar]
            painter.fillRect(box, QColor(colours.negative) if is_checked else plain)
        if column.is_text and counts.size > 2 and not column.holds_numbers:
            return  # names have no range
        painter.setFont(self._range_font)
        line = line_of(area, RANGE)
        texts = [profile.text_of(end) for end in profile.ends]
        if (
            not column.is_text
            and painter.fontMetrics().size(0, "  ".join(texts)).width() > line.width()
        ):
            texts = [f"{end:.3g}".replace("-", "−") for end in profile.ends]
        first = min(painter.fontMetrics().horizontalAdvance(texts[0]) + 2, 0.6 * line.width())
        boxes = line.adjusted(0, 0, first - line.width(), 0), line.adjusted(first + 2, 0, 0, 0)
        for end, text, box, side in zip(
            profile.ends, texts, boxes, (paint.LEFT, paint.RIGHT), strict=True
        ):
            ink = paint.as_ink(colours.negative) if end in checked else QColor(colours.muted)
            _write(painter, box, text, ink, side)

    # The mouse. Qt's own selecting would ask the model about every cell of a column.

    def _is_on_edge(self, x: int) -> bool:
        return x > EDGE and self.logicalIndexAt(x - EDGE) != self.logicalIndexAt(x + EDGE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        place, is_right = (
            self.logicalIndexAt(int(at.x())),
            event.button() == Qt.MouseButton.RightButton,
        )
        if self._grid.shown.is_typed and self.adder().contains(at):
            self.column_wanted.emit(self.count())
        elif place < 0 or self._is_on_edge(int(at.x())):
            super().mousePressEvent(event)
        elif is_right or (self.chip_of(place).contains(at) and not event.modifiers()):
            if not self._grid.is_column_selected(place):
                self._grid.select_line(place, True, Qt.KeyboardModifier.NoModifier)
            corner = at if is_right else self.chip_of(place).bottomLeft() + QPointF(0, 3)
            self.menu_wanted.emit(place, self.viewport().mapToGlobal(corner.toPoint()))
        else:
            self._is_selecting = True
            self._grid.select_line(place, True, event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        place = self.logicalIndexAt(int(at.x()))
        if self._is_selecting and event.buttons():
            if place >= 0:
                self._grid.select_line(place, True, Qt.KeyboardModifier.ShiftModifier)
            return
        super().mouseMoveEvent(event)
        if place >= 0 and self.chip_of(place).contains(at):
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.viewport().unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._is_selecting = False
        super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        place = self.logicalIndexAt(int(at.x()))
        if self._is_on_edge(int(at.x())):
            self._grid.fit_columns()
        elif place >= 0 and at.y() < self.chip_of(place).top():
            self.name_clicked.emit(place)


def _write(
    painter: QPainter, area: QRectF, text: str, ink: QColor, side: Qt.AlignmentFlag = paint.RIGHT
) -> int:
    """Draw one line, ending in … if it is too long, and return its width."""
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()) + 1)
    painter.setPen(ink)
    painter.drawText(area, side | Qt.TextFlag.TextDontClip | Qt.TextFlag.TextSingleLine, text)
    return metrics.horizontalAdvance(text)
