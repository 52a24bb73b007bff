"""A pyqtgraph plot in the window's style."""

import html
import math
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
import pyqtgraph
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QFontMetrics,
    QMouseEvent,
    QPainter,
    QPen,
    QResizeEvent,
    QTransform,
)

from annsim.analysis.sampling import even_sample
from annsim.gui.plots.items import SUBSET_SHAPES, GridImage, Points, Segments
from annsim.gui.system import theme
from annsim.gui.widgets.basic import column, label, row

Item = TypeVar("Item")

MOST_POINTS, EXTREMES = 1500, 10

pyqtgraph.setConfigOptions(antialias=True, imageAxisOrder="row-major", segmentedLineMode="on")


def top_margin() -> int:
    """The room above a plot's data area, for the label of the last tick."""
    return round(theme.scaled(8))


def right_margin() -> int:
    """The room to the right of a plot's data area, for the label of the last tick."""
    return round(theme.scaled(16))


def plot_pen(colour: str, width: float = 1, dashed: bool = False) -> QPen:
    """A pen for a plot's item. Its width grows with the theme's type."""
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return pyqtgraph.mkPen(colour, width=theme.scaled(width), style=style)


def some_rows(n_rows: int, *values: np.ndarray, most: int = MOST_POINTS) -> np.ndarray:
    """An even sample of the rows, few enough to draw at every frame.

    It includes the lowest and the highest few of each of `values`, which are what a user looks for.
    """
    chosen = [even_sample(n_rows, most)]
    for each in values if n_rows > most else ():
        chosen += [np.argpartition(sign * each, EXTREMES)[:EXTREMES] for sign in (1, -1)]
    return np.unique(np.concatenate(chosen))


def round_ticks(low: float, high: float, most: int) -> np.ndarray:
    """At most `most` multiples of 1, 2 or 5 times a power of ten, between two limits."""
    least_step = (high - low) / max(most - 1, 1)
    if not 1e-300 < least_step < 1e300:
        return np.array([low])
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(m * power for m in (1, 2, 5, 10) if m * power >= least_step)
    return np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step


def epoch_range(epoch: float, least: float = 10) -> tuple[float, float]:
    """The range of an epoch axis. It grows in round steps, to hold still for most frames."""
    ticks = round_ticks(0, max(epoch, least), 7)
    return 0, ticks[-1] if ticks[-1] >= epoch else ticks[-1] + ticks[1]


def range_of(*parts: np.ndarray, in_decades: bool = False) -> tuple[float, float]:
    """An axis range that holds every finite value, with a margin.

    Set `in_decades` if the values are logarithms to base 10.
    """
    values = np.concatenate(parts)
    values = values[np.isfinite(values)].clip(-1e150, 1e150)
    low, high = (values.min(), values.max()) if values.size else (0.0, 1.0)
    if in_decades:
        return math.floor(low) - 0.05, max(math.ceil(high), math.floor(low) + 1) + 0.05
    margin = 0.06 * (high - low) or 0.1 * abs(high) or 1.0
    return low - margin, high + margin


class Axis(pyqtgraph.AxisItem):
    """An axis with one level of round ticks.

    With `in_decades`, a value v is labelled as 10 to the power v.
    """

    def __init__(self, side: str) -> None:
        colours = theme.current()
        self.name = self._written = ""
        super().__init__(side, pen=pyqtgraph.mkPen(None), textPen=colours.muted)
        self.in_decades = self.in_whole_numbers = self.is_ruled = False
        self._has_ticks = True
        self.is_time = False  # then 1950 is a year, and takes no comma
        self.setTickFont(theme.font(colours.small))
        self.setTickPen(pyqtgraph.mkPen(colours.border))
        self.setStyle(tickLength=0, tickAlpha=255, hideOverlappingLabels=False)
        self.enableAutoSIPrefix(False)

    def set_export_mode(self, is_figure: bool) -> None:
        """Draw the axis with a line and dark text for a figure, or without for the window."""
        colours = theme.current()
        self.is_ruled = is_figure
        self.setTextPen(colours.text if is_figure else colours.muted)  # the name's colour too

    def drawPicture(self, painter: QPainter, line: Any, ticks: Any, texts: Any) -> None:
        super().drawPicture(painter, line, ticks, texts)
        if self.is_ruled:  # pyqtgraph draws either ticks or a grid
            _pen, start, end = line
            painter.setPen(self.textPen())
            painter.drawLine(start, end)
            for _pen, tick, _far_end in ticks:
                if self.orientation == "left":
                    painter.drawLine(QLineF(start.x(), tick.y(), start.x() + 4, tick.y()))
                else:
                    painter.drawLine(QLineF(tick.x(), start.y(), tick.x(), start.y() - 4))

    def show_ticks(self, has_ticks: bool) -> None:
        if has_ticks != self._has_ticks:
            self._has_ticks, self.picture = has_ticks, None  # pyqtgraph's drawing of the axis
            self.update()

    def fit_width_to(self, labels: Iterable[str]) -> None:
        """Make a vertical axis wide enough for these tick labels and its name."""
        small = theme.current().small
        widest = max(map(QFontMetrics(theme.font(small)).horizontalAdvance, labels), default=0)
        # In multiples of the font size, so that the plot seldom shifts while its range grows.
        self.setWidth(small * (math.ceil((widest + 8) / small) + (1.6 if self.name else 0)))

    def show_name(self, name: str) -> None:
        self.name = name
        self.resizeEvent()

    def resizeEvent(self, ev: object = None) -> None:
        """Shorten and shift the axis's name, so that it stays inside the plot.

        pyqtgraph centres the name even where it is then cut off.
        """
        view, colours = self.getViewWidget(), theme.current()
        is_upright = self.orientation == "left"
        if view is None or self.label is None:
            return
        room = view.height() if is_upright else view.width()
        metrics = QFontMetrics(theme.font(colours.small))
        # Elided in the middle, as the unit comes last.
        short = metrics.elidedText(self.name, Qt.TextElideMode.ElideMiddle, room - 8)
        if short != self._written:
            self._written = short
            style = {"color": self.textPen().color().name(), "font-size": f"{colours.small}px"}
            self.setLabel(html.escape(short), **style)
        super().resizeEvent()
        place = self.label.sceneBoundingRect()  # pyqtgraph puts it 1 pixel too far out
        if is_upright:
            self.label.moveBy(2, max(-place.top(), 0))
        else:
            self.label.moveBy(min(room - place.right(), 0), -2)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        if not self._has_ticks:
            return []
        small = theme.current().small
        if self.orientation == "left":
            room = 2.4 * small
        else:  # the widest whole number, with room for a sign, two decimals and a gap
            room = QFontMetrics(theme.font(small)).horizontalAdvance(f"-{high:,.0f}.00 ")
        most = max(3, int(size / room) + 1)
        ticks = round_ticks(min(low, high), max(low, high), most)
        for more in (1, 2, 3):
            if ticks.size < 2:  # one tick gives no scale
                ticks = round_ticks(min(low, high), max(low, high), most + more)
        if self.in_decades and most > 3 * abs(high - low):  # there is room for 2s and 5s
            decades = np.arange(math.floor(low), math.ceil(high) + 1)
            ticks = (decades[:, None] + np.log10([1, 2, 5])).ravel()
            ticks = ticks[(low <= ticks) & (ticks <= high)]
        elif self.in_decades or self.in_whole_numbers:
            ticks = ticks[np.abs(ticks - np.rint(ticks)) < 1e-9]
        return [(1.0, ticks.tolist())]

    def boundingRect(self) -> QRectF:
        # pyqtgraph drops a label that sticks out of this, as those at the two ends would.
        aside, above = theme.scaled(20), theme.scaled(10)
        return super().boundingRect().adjusted(-aside, -above, aside, above)

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.in_decades:
            return [
                f"{10**v:g}" if -4 <= v <= 4 else f"{10 ** (v % 1):.0f}e{math.floor(v)}"
                for v in values
            ]
        if self.is_time:
            return [f"{v + 0.0:.12g}" for v in values]
        # Enough digits to tell neighbouring ticks apart, as on a curve that is nearly flat.
        n_steps = abs(values[0] / (values[1] - values[0])) if len(set(values[:2])) == 2 else 0
        digits = min(max(5, len(f"{n_steps:.0f}") + 1), 15)
        return [
            f"{v:,.{max(digits, 8)}g}" if 1e3 <= abs(v) < 1e8 else f"{v + 0.0:.{digits}g}"
            for v in values
        ]


class Plot(pyqtgraph.PlotWidget):
    """A plot widget in the window's style, with methods that add items to it.

    Its view always sets its range, so the mouse and pyqtgraph's own menu are off. Widths and sizes
    are given for the ordinary theme, and grow with a theme's type.
    """

    def __init__(self, grid: bool = True) -> None:
        colours = theme.current()
        self.bottom, self.left = Axis("bottom"), Axis("left")
        axes = {"bottom": self.bottom, "left": self.left}
        super().__init__(background=colours.surface, axisItems=axes, enableMenu=False)
        # pyqtgraph builds its menu's fifty widgets all the same, and gives them no parent.
        self.destroyed.connect(self.getPlotItem().ctrlMenu.deleteLater)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.disableAutoRange()
        self.setAcceptDrops(False)
        self.setMinimumSize(150, 110)
        self.left.setWidth(4 * colours.small)
        self.bottom.setStyle(tickTextHeight=round(theme.scaled(18)))  # until it has drawn a tick
        self.left.setGrid(255 if grid else False)
        self.left.setZValue(-1000)
        self.getPlotItem().layout.setContentsMargins(0, top_margin(), right_margin(), 0)
        self._range: tuple[object, ...] = ()
        self._wanted_range: tuple[Iterable[float], Iterable[float], float] | None = None
        self._holds_range = False
        self._hint = label(look="muted")
        self._hint.setStyleSheet(f"background: {colours.surface}; padding: 6px")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.corners = row(None)  # for a small control each side of the bottom axis's name
        self.setLayout(column(None, row(None, self._hint, None), 24, None, self.corners))
        self._hint.hide()

    def hide_axes(self) -> None:
        """Give the whole plot to its data, on a tinted ground, as suits a small plot."""
        for side in ("left", "bottom"):
            self.hideAxis(side)
        self.getPlotItem().layout.setContentsMargins(0, 0, 0, 0)
        self.getViewBox().setBackgroundColor(theme.current().well)
        self.setMinimumSize(40, 30)

    def name_axes(self, across: str, up: str = "") -> None:
        if (across, up) != (self.bottom.name, self.left.name):
            self.bottom.show_name(across)
            self.left.show_name(up)
            self._make_room_for_ticks()

    def set_export_mode(self, is_figure: bool) -> None:
        self.bottom.set_export_mode(is_figure)
        self.left.set_export_mode(is_figure)
        self.setCacheMode(self.CacheModeFlag.CacheNone)  # or a figure's background is a bitmap

    def show_hint(self, text: str) -> None:
        """Show a hint in the middle of an empty plot, or hide it if the text is empty."""
        self._hint.setText(text)
        self._hint.setVisible(bool(text))
        self.left.show_ticks(not text)  # ticks mean nothing on an empty plot
        self._wrap_hint()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:  # pyqtgraph calls it with None, also before the plot is built
            self._wrap_hint()

    def _wrap_hint(self) -> None:
        is_long = self._hint.fontMetrics().horizontalAdvance(self._hint.text()) > self.width() - 20
        if is_long != self._hint.wordWrap():
            self._hint.setWordWrap(is_long)

    def show_range(self, across: Iterable[float], up: Iterable[float], padding: float = 0) -> None:
        across, up = tuple(across), tuple(up)
        self._wanted_range = across, up, padding
        if (across, up, padding) != self._range and not self._holds_range:
            self._range = across, up, padding
            self.setRange(xRange=across, yRange=up, padding=padding)
            self._make_room_for_ticks()

    def hold_range(self, is_held: bool) -> None:
        """Put off changes of range during a drag, or the plot would move under the mouse."""
        self._holds_range = is_held
        if self._wanted_range is not None:
            self.show_range(*self._wanted_range)

    def _make_room_for_ticks(self) -> None:
        low, high = self.viewRange()[1]
        ticks = np.concatenate([round_ticks(low, high, most) for most in (4, 12)])
        ticks = np.rint(ticks) if self.left.in_decades else ticks
        self.left.fit_width_to(self.left.tickStrings(ticks.tolist(), 1, 1))

    def add(self, item: Item) -> Item:
        self.addItem(item)
        return item

    def add_curve(self, colour: str, width: float = 2, dashed: bool = False) -> Any:
        return self.add(pyqtgraph.PlotCurveItem(pen=plot_pen(colour, width, dashed)))

    def add_segments(self, colour: str, width: float = 1, dashed: bool = False) -> Segments:
        return self.add(Segments(pen=plot_pen(colour, width, dashed)))

    def add_points(
        self, colour: str, size: float = 6, outline: str | None = None, shape: str = "dot"
    ) -> Points:
        return self.add(Points(colour, size, outline, shape))

    def add_subset_points(self) -> list[Points]:
        """Add a scatter for each of the training, validation and test rows."""
        looks = zip(theme.current().subsets, SUBSET_SHAPES, strict=True)
        return [self.add(Points(colour, 6, None, shape)) for colour, shape in looks]

    def add_rings(self, size: float, filling: str | None = None) -> Any:
        """Add rings that mark selected points, on top of every other item."""
        pen = plot_pen(theme.current().text, 1.5)
        rings = self.add(pyqtgraph.ScatterPlotItem(size=theme.scaled(size), pen=pen, brush=filling))
        rings.setZValue(100)
        return rings

    def add_bars(self, colour: str) -> Any:
        no_pen = pyqtgraph.mkPen(None)  # None itself would mean the default pen
        return self.add(pyqtgraph.BarGraphItem(x=[], height=[], width=1, pen=no_pen, brush=colour))

    def add_image(self) -> GridImage:
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        return self.add(GridImage())

    def value_at(self, pixel: QPointF) -> tuple[float, float]:
        """The plotted values under a point of the viewport."""
        point = self._to_pixels().inverted()[0].map(pixel)
        return point.x(), point.y()

    def pixels_of(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Where values, or arrays of them, fall in the viewport."""
        to_pixels = self._to_pixels()
        return to_pixels.m11() * x + to_pixels.dx(), to_pixels.m22() * y + to_pixels.dy()

    def keep_in_proportion(self, width: float, height: float, aspect: float = 1.0) -> None:
        """Limit the plot's size within `width` and `height`, so that its data area has this aspect.

        A wide aspect is reduced towards a square, rather than leave a narrow space half empty.
        """
        beside = self.left.maximumWidth() + right_margin()
        below = self.bottom.maximumHeight() + top_margin()
        aspect = min(aspect, max((width - beside) / max(height - below, 1), 1))
        inner = max(min(height - below, (width - beside) / aspect), 70)
        self.setMaximumSize(int(inner * aspect + beside), int(inner + below))

    def clicked_value(self, event: QEvent) -> tuple[float, float] | None:
        """The values pointed at, if an event of the viewport is a click between the axes."""
        if not (isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonPress):
            return None
        is_click = event.button() == Qt.MouseButton.LeftButton and self.is_inside(event.position())
        return self.value_at(event.position()) if is_click else None

    def is_inside(self, pixel: QPointF) -> bool:
        """Whether a point of the viewport is between the axes."""
        return bool(self.getViewBox().sceneBoundingRect().contains(pixel))

    def _to_pixels(self) -> QTransform:
        box = self.getViewBox()
        box.updateMatrix()
        return box.childGroup.sceneTransform() * self.viewportTransform()
