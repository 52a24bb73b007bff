"""`StripChart`: signals in strips one above the other, on one time axis.

It paints straight from arrays, since it is redrawn at every frame of a trial.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from annsim.formatting import in_seconds, signed_number
from annsim.gui.plots.error_plot import thinned
from annsim.gui.plots.plot import round_ticks
from annsim.gui.system import theme
from annsim.gui.widgets.painted_text import write

LEFT_MARGIN, RIGHT_MARGIN = 5.4, 2.6  # in units of the font size
STRIP_GAP = 10  # pixels
ZOOM_PER_NOTCH, FEWEST_STEPS = 1.3, 10
Align = Qt.AlignmentFlag


@dataclass(frozen=True)
class StripCurve:
    """A signal with a value for each step from 0. `tag` is written at the right of the strip."""

    values: np.ndarray
    colour: str
    width: float = 1
    is_dashed: bool = False
    tag: str = ""


@dataclass(frozen=True)
class SignalStrip:
    """Curves that share a vertical axis. `share` is the strip's height beside the others'."""

    name: str
    limits: tuple[float, float]
    curves: Sequence[StripCurve]
    share: float = 1
    ticks: Sequence[tuple[float, str]] = ()  # round numbers, unless these are given
    tick_tag: str = ""  # what is written at the right of each of those


def draw_curve(painter: QPainter, x: np.ndarray, y: np.ndarray, pen: QPen) -> None:
    """Join points, given in pixels. Qt draws a thick line far faster in separate pieces."""
    painter.setPen(pen)
    if x.size < 2:
        return
    if pen.widthF() <= 1:
        painter.drawPolyline(pyqtgraph.functions.arrayToQPolygonF(x, y))
        return
    pieces = pyqtgraph.Qt.internals.PrimitiveArray(QLineF, 4)
    pieces.resize(x.size - 1)
    pieces.ndarray()[:] = np.column_stack([x[:-1], y[:-1], x[1:], y[1:]])
    painter.drawLines(*pieces.drawargs())


class StripChart(QWidget):
    """Strips over a time axis, with labelled marks across them. The wheel zooms in time."""

    zoomed = Signal()

    def __init__(self, axis_gap: int = 0) -> None:
        """`axis_gap` leaves room above the times, for a slider that runs along the axis."""
        super().__init__()
        self.strips: Sequence[SignalStrip] = ()
        self.marks: Sequence[tuple[int, str]] = ()  # a step, and its label
        self.now: int | None = None  # the step to draw a cursor at
        self.n_steps, self.sample_time, self.in_sight = 1, 1.0, (0, 1)
        self._axis_gap = axis_gap
        self.setMinimumSize(200, 110)

    def show_strips(
        self,
        strips: Sequence[SignalStrip],
        n_steps: int,
        sample_time: float,
        marks: Sequence[tuple[int, str]] = (),
    ) -> None:
        if n_steps != self.n_steps:
            self.in_sight = 0, n_steps
        self.strips, self.marks = strips, marks
        self.n_steps, self.sample_time = n_steps, sample_time
        self.update()

    @property
    def area(self) -> QRectF:
        """The part of the widget that the strips fill."""
        size = theme.current().small
        below = self._axis_gap + size + 6
        return QRectF(self.rect()).adjusted(
            LEFT_MARGIN * size, size + 4, -RIGHT_MARGIN * size, -below
        )

    def x_of(self, step: float) -> float:
        (first, last), area = self.in_sight, self.area
        return area.left() + area.width() * (step - first) / (last - first)

    def step_at(self, x: float) -> int:
        (first, last), area = self.in_sight, self.area
        step = round(first + (last - first) * (x - area.left()) / area.width())
        return min(max(step, first), last - 1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        (first, last), at = self.in_sight, self.step_at(event.position().x())
        factor = ZOOM_PER_NOTCH ** (-event.angleDelta().y() / 120)
        width = min(max(round(factor * (last - first)), FEWEST_STEPS), self.n_steps)
        first = min(max(round(at - (at - first) * width / (last - first)), 0), self.n_steps - width)
        self.in_sight = first, first + width
        self.update()
        self.zoomed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.area
        room = area.height() - STRIP_GAP * (len(self.strips) - 1)
        top, shares = area.top(), sum(strip.share for strip in self.strips)
        with QPainter(self) as painter:
            for strip in self.strips:
                place = QRectF(area.left(), top, area.width(), max(room, 1) * strip.share / shares)
                self._draw_axis(painter, strip, place)
                self._draw_curves(painter, strip, place)
                top = place.bottom() + STRIP_GAP
            if self.strips:
                self._draw_times(painter)
                self._draw_marks(painter)

    def _draw_axis(self, painter: QPainter, strip: SignalStrip, place: QRectF) -> None:
        colours, size = theme.current(), theme.current().small
        rounded = round_ticks(*strip.limits, min(max(int(place.height() / (1.5 * size)), 4), 6))
        rounded = rounded if rounded.size > 1 else round_ticks(*strip.limits, 6)  # one is no scale
        labelled: list[int] = []
        for value, text in strip.ticks or [(each, signed_number(each)) for each in rounded]:
            y = round(float(_y_of(np.array(value), strip, place)))
            painter.setPen(QColor(colours.border))
            painter.drawLine(QLineF(place.left(), y, place.right(), y))
            # A label at an edge moves inwards, clear of the next strip's.
            y = round(min(max(y, place.top() + size / 4), place.bottom() - size / 4))
            if all(abs(y - other) >= size for other in labelled):
                labelled.append(y)
                left = QRectF(1.4 * size, y - size, place.left() - 1.4 * size - 6, 2 * size)
                write(painter, left, text, colours.muted, size, align=Align.AlignRight)
                self._write_tag(painter, strip.tick_tag, colours.muted, y, is_bold=False)
        painter.save()
        painter.translate(0.7 * size, place.center().y())
        painter.rotate(-90 if len(strip.name) > 1 else 0)
        write(
            painter,
            QRectF(-3 * size, -size, 6 * size, 2 * size),
            strip.name,
            colours.text,
            size + (len(strip.name) == 1) * 3,
        )
        painter.restore()

    def _draw_curves(self, painter: QPainter, strip: SignalStrip, place: QRectF) -> None:
        (first, last), tags = self.in_sight, []
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(place.adjusted(-1, -2, 1, 2))
        for curve in strip.curves:
            values = curve.values[first : last + 1]
            steps, values = thinned(np.arange(values.size), values, int(place.width()))
            y = _y_of(values, strip, place)
            pen = QPen(QColor(curve.colour), theme.scaled(curve.width))
            if curve.is_dashed:
                pen.setDashPattern([4, 3])
            draw_curve(painter, place.left() + steps * place.width() / (last - first), y, pen)
            if curve.tag and y.size:
                tags.append((float(y[-1]), curve))
        painter.restore()
        size = theme.current().small
        highest = place.top() - size
        for index, (y_of_tag, curve) in enumerate(sorted(tags, key=lambda tag: tag[0])):
            lowest = place.bottom() - size * (len(tags) - 1 - index)
            highest = min(max(y_of_tag, highest + size), lowest)
            self._write_tag(painter, curve.tag, curve.colour, highest, is_bold=True)

    def _write_tag(
        self, painter: QPainter, text: str, colour: str, y: float, is_bold: bool
    ) -> None:
        size, left = theme.current().small, self.area.right() + 5
        place = QRectF(left, y - size, self.width() - left, 2 * size)
        write(painter, place, text, colour, size, is_bold, Align.AlignLeft)

    def _draw_times(self, painter: QPainter) -> None:
        size, ends = theme.current().small, np.array(self.in_sight) * self.sample_time
        times = round_ticks(
            ends[0], ends[1] * (1 + 1e-9), max(int(self.area.width() / (6 * size)), 3)
        )
        for time in times:
            text = in_seconds(time) if time == times[-1] else in_seconds(time).removesuffix(" s")
            place = QRectF(0, self.height() - size - 5, 6 * size, size + 4)
            place.moveLeft(self.x_of(time / self.sample_time) - 3 * size)
            write(painter, place, text, theme.current().muted, size)

    def _draw_marks(self, painter: QPainter) -> None:
        colours, area, (first, last) = theme.current(), self.area, self.in_sight
        metrics, free_from = QFontMetricsF(theme.font(colours.small)), 0.0
        for step, text in (mark for mark in self.marks if first <= mark[0] <= last):
            x, width = round(self.x_of(step)), metrics.horizontalAdvance(text) + 2
            painter.setPen(QPen(QColor(colours.text), theme.scaled(1), Qt.PenStyle.DashLine))
            painter.drawLine(QPointF(x, 1), QPointF(x, area.bottom()))
            left = x - width - 4 if x - width - 4 >= free_from else max(x + 5, free_from)
            write(painter, QRectF(left, 0, width, area.top()), text, colours.text, colours.small)
            free_from = max(left + width, x) + 6
        if self.now is not None and first <= self.now <= last:
            painter.setPen(QColor(colours.accent))
            x = round(self.x_of(self.now))
            painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom() + self._axis_gap / 2))


def _y_of(values: np.ndarray, strip: SignalStrip, place: QRectF) -> np.ndarray:
    """The pixel rows of some values. Those far outside the strip are drawn nearer to it."""
    low, high = strip.limits
    shares = np.nan_to_num((values - low) / (high - low)).clip(-1, 2)
    return np.asarray(place.bottom() - shares * place.height())
