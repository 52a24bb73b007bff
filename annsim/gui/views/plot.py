"""A pyqtgraph plot in the window's style, and the pieces that the views put on one."""

import html
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QImage,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QTransform,
)
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from annsim.analysis.sampling import even_sample
from annsim.data.dataset import SUBSET_TITLES
from annsim.gui import theme
from annsim.gui.document import Document
from annsim.gui.flatten import is_flattening
from annsim.gui.views.base import View
from annsim.gui.widgets import ShortLabel, column, figure, label, row
from annsim.i18n import _

MOST_POINTS = 1500
TOP_MARGIN, RIGHT_MARGIN = 8, 16  # for the labels of the last ticks

pyqtgraph.setConfigOptions(antialias=True, imageAxisOrder="row-major", segmentedLineMode="on")


def some_rows(n_rows: int) -> np.ndarray:
    """An even sample of the rows, few enough to draw at every frame."""
    return even_sample(n_rows, MOST_POINTS)


def round_ticks(low: float, high: float, most: int) -> np.ndarray:
    """At most `most` multiples of 1, 2 or 5 times a power of ten, between two limits."""
    least_step = (high - low) / max(most - 1, 1)
    if not 1e-300 < least_step < 1e300:
        return np.array([low])
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(m * power for m in (1, 2, 5, 10) if m * power >= least_step)
    return np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step


def epoch_range(epoch: int) -> tuple[float, float]:
    """It grows in round steps, so that it holds still for most frames."""
    ticks = round_ticks(0, max(epoch, 10), 7)
    return 0, ticks[-1] if ticks[-1] >= epoch else ticks[-1] + ticks[1]


def segments_along(x: np.ndarray, curves: np.ndarray) -> np.ndarray:
    """Several curves, a row each, as the straight pieces that `Segments` draws."""
    points = np.stack(np.broadcast_arrays(x, curves), axis=-1)
    return np.stack([points[:, :-1], points[:, 1:]], axis=2).reshape(-1, 2, 2)


class Axis(pyqtgraph.AxisItem):
    """One level of round ticks. With `in_decades`, a value v is labelled as 10 to the power v."""

    def __init__(self, side: str) -> None:
        colours = theme.current()
        super().__init__(side, pen=pyqtgraph.mkPen(None), textPen=colours.muted)
        self.in_decades = self.in_whole_numbers = False
        self.is_time = False  # then 1950 is a year, and takes no comma
        self.setTickFont(theme.font(colours.small))
        self.setTickPen(pyqtgraph.mkPen(colours.border))
        self.setStyle(tickLength=0, tickAlpha=255, hideOverlappingLabels=False)
        self.enableAutoSIPrefix(False)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        room = theme.current().small * (
            2.4 if self.orientation == "left" else 2.2 + len(f"{high:.0f}") * 0.75
        )
        most = max(3, int(size / room) + 1)
        ticks = round_ticks(min(low, high), max(low, high), most)
        for more in (1, 2, 3):
            if ticks.size < 2:  # one tick gives no scale
                ticks = round_ticks(min(low, high), max(low, high), most + more)
        if self.in_decades or self.in_whole_numbers:
            ticks = ticks[np.abs(ticks - np.rint(ticks)) < 1e-9]
        return [(1.0, ticks.tolist())]

    def boundingRect(self) -> QRectF:
        # pyqtgraph drops a label that sticks out of this, as those at the two ends would.
        return super().boundingRect().adjusted(-20, -10, 20, 10)

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.in_decades:
            return [f"{10**v:g}" if -4 <= v <= 4 else f"1e{round(v)}" for v in values]
        if self.is_time:
            return [f"{v + 0.0:.12g}" for v in values]
        return [f"{v:,.8g}" if 1e3 <= abs(v) < 1e8 else f"{v + 0.0:.5g}" for v in values]


class Plot(pyqtgraph.PlotWidget):
    """Its range is always set by its view, so the mouse and pyqtgraph's own menu are off."""

    def __init__(self, grid: bool = True) -> None:
        colours = theme.current()
        self.bottom, self.left = Axis("bottom"), Axis("left")
        axes = {"bottom": self.bottom, "left": self.left}
        super().__init__(background=colours.surface, axisItems=axes, enableMenu=False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.disableAutoRange()
        self.setAcceptDrops(False)
        self.setMinimumSize(150, 110)
        self.left.setWidth(4 * colours.small)
        self.left.setGrid(255 if grid else False)
        self.left.setZValue(-1000)
        self.getPlotItem().layout.setContentsMargins(0, TOP_MARGIN, RIGHT_MARGIN, 0)
        self._names: tuple[str, str] | None = None
        self._range: tuple[object, ...] = ()
        self._hint = label(look="muted")
        self._hint.setStyleSheet(f"background: {colours.surface}; padding: 6px")
        self.corners = row(None)  # for a small control each side of the bottom axis's name
        self.setLayout(column(None, row(None, self._hint, None), 24, None, self.corners))
        self._hint.hide()

    def name_axes(self, across: str, up: str = "") -> None:
        if (across, up) == self._names:
            return
        self._names, colours = (across, up), theme.current()
        style = {"color": colours.muted, "font-size": f"{colours.small}px"}
        self.bottom.setLabel(html.escape(across[:60]), **style)
        if up:
            self.left.setLabel(html.escape(up[:40]), **style)
        self.left.showLabel(bool(up))
        self._make_room_for_ticks()

    def show_hint(self, text: str) -> None:
        """Say, in the middle of an empty plot, what would fill it."""
        self._hint.setText(text)
        self._hint.setVisible(bool(text))

    def show_range(self, across: Iterable[float], up: Iterable[float], padding: float = 0) -> None:
        across, up = tuple(across), tuple(up)
        if (across, up, padding) != self._range:
            self._range = across, up, padding
            self.setRange(xRange=across, yRange=up, padding=padding)
            self._make_room_for_ticks()

    def _make_room_for_ticks(self) -> None:
        small = theme.current().small
        low, high = self.viewRange()[1]
        ticks = np.concatenate([round_ticks(low, high, most) for most in (4, 12)])
        ticks = np.rint(ticks) if self.left.in_decades else ticks
        texts = self.left.tickStrings(ticks.tolist(), 1, 1)
        widest = max(map(QFontMetrics(theme.font(small)).horizontalAdvance, texts), default=0)
        # In whole type sizes, so that the plot seldom shifts while its range grows.
        is_named = self._names is not None and bool(self._names[1])
        self.left.setWidth(small * (math.ceil((widest + 8) / small) + 1.4 * is_named))

    def add_curve(self, colour: str, width: float = 2, dashed: bool = False) -> Any:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        curve = pyqtgraph.PlotCurveItem(pen=pyqtgraph.mkPen(colour, width=width, style=style))
        self.addItem(curve)
        return curve

    def add_segments(self, colour: str, width: float = 1) -> "Segments":
        segments = Segments(pen=pyqtgraph.mkPen(colour, width=width))
        self.addItem(segments)
        return segments

    def add_image(self) -> "Picture":
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        picture = Picture()
        self.addItem(picture)
        return picture

    def value_at(self, pixel: QPointF) -> tuple[float, float]:
        """The plotted values under a point of the viewport."""
        point = self._to_pixels().inverted()[0].map(pixel)
        return point.x(), point.y()

    def pixels_of(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Where values, or arrays of them, fall in the viewport."""
        to_pixels = self._to_pixels()
        return to_pixels.m11() * x + to_pixels.dx(), to_pixels.m22() * y + to_pixels.dy()

    def keep_in_proportion(self, width: float, height: float, aspect: float = 1.0) -> None:
        """Take no more of some room than leaves the area between the axes in this shape.

        A wide shape gives way towards a square, sooner than leave a narrow room half empty.
        """
        beside = self.left.maximumWidth() + RIGHT_MARGIN
        below = self.bottom.maximumHeight() + TOP_MARGIN
        aspect = min(aspect, max((width - beside) / max(height - below, 1), 1))
        inner = max(min(height - below, (width - beside) / aspect), 70)
        self.setMaximumSize(int(inner * aspect + beside), int(inner + below))

    def is_inside(self, pixel: QPointF) -> bool:
        """Whether a point of the viewport is between the axes."""
        return bool(self.getViewBox().sceneBoundingRect().contains(pixel))

    def _to_pixels(self) -> QTransform:
        box = self.getViewBox()
        box.updateMatrix()
        return box.childGroup.sceneTransform() * self.viewportTransform()

    def add_points(self, colour: str, size: float = 6, outline: str | None = None) -> "Points":
        points = Points(colour, size, outline)
        self.addItem(points)
        return points


def dot(colour: str, size: float, outline: str | None = None) -> QPixmap:
    """A round marker. Without an outline it is translucent, so that crowds show as darker."""
    ratio = max(screen.devicePixelRatio() for screen in QApplication.screens())
    side = math.ceil(size) + 2
    picture = QPixmap(math.ceil(side * ratio), math.ceil(side * ratio))
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        _draw_dots(painter, [QPointF(side / 2, side / 2)], colour, size, outline)
    return picture


def _draw_dots(
    painter: QPainter, centres: Iterable[QPointF], colour: str, size: float, outline: str | None
) -> None:
    filling = QColor(colour)
    filling.setAlphaF(1.0 if outline else 0.6)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(outline), 1) if outline else Qt.PenStyle.NoPen)
    painter.setBrush(filling)
    for centre in centres:
        painter.drawEllipse(centre, size / 2, size / 2)


class Segments(pyqtgraph.PlotCurveItem):
    """Separate straight lines."""

    def place(self, ends: np.ndarray) -> None:
        """`ends` has the shape (lines, 2 ends, 2 coordinates)."""
        self.setData(ends[..., 0].ravel(), ends[..., 1].ravel(), connect="pairs")


class Picture(pyqtgraph.GraphicsObject):
    """An image with a pixel centred on each point of a grid, and its first row at the bottom."""

    def __init__(self) -> None:
        super().__init__()
        self._image, self._area = QImage(), QRectF()
        self.setZValue(-100)

    def place(self, image: QImage, across: np.ndarray, up: np.ndarray) -> None:
        width, height = across[1] - across[0], up[1] - up[0]
        self.prepareGeometryChange()
        self._image = image
        self._area = QRectF(
            across[0] - width / 2, up[0] - height / 2, width * across.size, height * up.size
        )
        self.update()

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(self, painter: QPainter, *_style: Any) -> None:
        painter.drawImage(self._area, self._image)


def image_of(colours: np.ndarray, chosen: np.ndarray) -> QImage:
    """An image from a matrix of indices into `colours`, which are rows of red, green and blue."""
    packed = (0xFF000000 + colours.astype(np.uint32) @ [1 << 16, 1 << 8, 1]).astype(np.uint32)
    pixels = np.ascontiguousarray(packed[chosen])
    height, width = pixels.shape
    return QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGB32).copy()


class Points(pyqtgraph.GraphicsObject):
    """A scatter of one marker. pyqtgraph's own keeps a style per point, which is slow to move."""

    def __init__(self, colour: str, size: float, outline: str | None) -> None:
        super().__init__()
        self._look = colour, size, outline
        self._marker = dot(*self._look)
        self._x = self._y = np.zeros(0)
        self._fragments = pyqtgraph.Qt.internals.PrimitiveArray(QPainter.PixmapFragment, 10)

    def place(self, x: np.ndarray, y: np.ndarray) -> None:
        self._x, self._y = x, y
        self.update()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_style: Any) -> None:
        to_pixels, marker = painter.transform(), self._marker
        with np.errstate(all="ignore"):
            x = to_pixels.m11() * self._x + to_pixels.dx()
            y = to_pixels.m22() * self._y + to_pixels.dy()
            shown = np.abs(x) + np.abs(y) < 1e5
        painter.resetTransform()
        if is_flattening(painter):
            _draw_dots(painter, map(QPointF, x[shown], y[shown]), *self._look)
            return
        self._fragments.resize(int(shown.sum()))
        shrink = 1 / marker.devicePixelRatio()
        fragments = self._fragments.ndarray()
        fragments[:, 0], fragments[:, 1] = np.rint(x[shown]), np.rint(y[shown])
        fragments[:, 2:] = (0, 0, marker.width(), marker.height(), shrink, shrink, 0, 1)
        painter.drawPixmapFragments(*self._fragments.drawargs(), marker)  # type: ignore[call-arg]


class Key(QLabel):
    """A legend on one line."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("look", "caption")
        self.setTextFormat(Qt.TextFormat.RichText)

    def show_entries(self, entries: Sequence[tuple[str, str]], mark: str = "●") -> None:
        """Each entry is a colour and its meaning."""
        marks = [f'<font color="{c}">{mark}</font>&nbsp;{html.escape(t[:20])}' for c, t in entries]
        # A figure sets each entry a little wider than the screen does, so room is left at the end.
        self.setText("&nbsp;&nbsp; ".join(marks) + "&nbsp;" * len(marks))


class ColourBar(QWidget):
    """An upright key to a scale of colours, with the values at its bottom, middle and top."""

    def __init__(self, scale: QImage) -> None:
        super().__init__()
        self._scale = scale
        self._values: Sequence[float] = ()
        self.setMaximumHeight(150)

    def show_values(self, values: Sequence[float]) -> None:
        self._values = values
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, align = theme.current(), Qt.AlignmentFlag
        places = zip(
            self._values, (align.AlignBottom, align.AlignVCenter, align.AlignTop), strict=False
        )
        with QPainter(self) as painter:
            painter.drawImage(QRectF(0, 2, 10, self.height() - 4), self._scale)
            painter.setFont(theme.font(colours.small))
            painter.setPen(QColor(colours.muted))
            for value, place in places:
                if place != align.AlignVCenter or self.height() > 4 * colours.small:
                    painter.drawText(self.rect().adjusted(16, 0, 0, 0), place, figure(value))


class PlotView(View):
    """A view that is one plot, with a caption and a key above it."""

    def __init__(self, document: Document, grid: bool = True) -> None:
        super().__init__(document)
        self.plot, self.caption, self.key = Plot(grid), ShortLabel(look="caption"), Key()
        self.key.setMinimumWidth(1)
        self.top_row = row(self.caption, None, self.key)
        self.top_row.setContentsMargins(6, 0, 14, 0)
        self.setLayout(column(self.top_row, self.plot, spacing=0))

    def show_subsets(self, present: Iterable[int]) -> None:
        """Make the key that of the training, validation and test rows that there are."""
        colours, titles = theme.current().subsets, list(SUBSET_TITLES.values())
        self.key.show_entries([(colours[subset], _(titles[subset])) for subset in present])
