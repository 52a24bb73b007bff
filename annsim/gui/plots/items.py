"""The items that are drawn on a plot: markers, line segments and images."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPixmap
from PySide6.QtWidgets import QApplication

from annsim.gui.plots.vector_paint import is_flattening
from annsim.gui.system import theme
from annsim.gui.widgets.painting import translucent

FAR_OFF = 1e5  # pixels, beyond which nothing is drawn
NO_ROWS = np.zeros(0, int)
SUBSET_SHAPES = ("dot", "square", "triangle")  # to tell the subsets apart without colour too
CLASS_SHAPES = ("dot", "square", "triangle", "diamond", "wedge", "plus", "cross")
_ARM = np.array([0.4 - 0.4j, 1.2 - 0.4j, 1.2 + 0.4j])  # which i turns by a right angle
_PLUS = [(z.real, z.imag) for turns in range(4) for z in (_ARM * 1j**turns).tolist()]
_ARROW = [(0, -1), (0.7, 0), (0.15, 0), (0.15, 1), (-0.15, 1), (-0.15, 0), (-0.7, 0)]
OUTLINES: dict[str, Sequence[tuple[float, float]]] = {  # each looks as large as a dot of radius 1
    "square": [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    "diamond": [(0, -1.25), (1.25, 0), (0, 1.25), (-1.25, 0)],
    "triangle": [(0, -1.2), (1.15, 0.85), (-1.15, 0.85)],
    "wedge": [(0, 1.2), (1.15, -0.85), (-1.15, -0.85)],
    "plus": _PLUS,
    "cross": [((x - y) / 2**0.5, (x + y) / 2**0.5) for x, y in _PLUS],
    "line": [(-1.2, -0.3), (1.2, -0.3), (1.2, 0.3), (-1.2, 0.3)],
    "up": _ARROW,
    "down": [(x, -y) for x, y in _ARROW],
}
LONGEST_CORNER = 1.25  # of any outline


def sample_size(n_samples: int) -> float:
    """The size of the markers of a data set's samples, which are large if there are few."""
    return 11 if n_samples <= 40 else 6.5


def class_marker(number: int) -> tuple[str, str]:
    """The colour and the shape of a class's points, so that they differ by more than hue."""
    colours = theme.current().classes
    return colours[number % len(colours)], CLASS_SHAPES[number % len(CLASS_SHAPES)]


def mark_path(shape: str, size: float) -> QPainterPath:
    """The path of a marker about the origin: a dot, a ring, or one of `OUTLINES`."""
    path = QPainterPath()
    if shape in ("dot", "ring"):
        path.addEllipse(QPointF(), size / 2, size / 2)
        if shape == "ring":
            hole = size / 2 - theme.scaled(1.5)
            path.addEllipse(QPointF(), hole, hole)
    else:
        path.addPolygon([QPointF(*corner) * (size / 2) for corner in OUTLINES[shape]])
        path.closeSubpath()
    return path


def dot(colour: str, size: float, outline: str | None = None, shape: str = "dot") -> QPixmap:
    """A marker as a pixmap. With no outline it is translucent, so that overlaps look darker."""
    ratio = max(screen.devicePixelRatio() for screen in QApplication.screens())
    side = math.ceil(size * (1 if shape == "dot" else LONGEST_CORNER) + theme.scaled(2))
    pixmap = QPixmap(math.ceil(side * ratio), math.ceil(side * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        _draw_dots(painter, [QPointF(side / 2, side / 2)], colour, size, outline, shape)
    return pixmap


def _draw_dots(
    painter: QPainter,
    centres: Iterable[QPointF],
    colour: str,
    size: float,
    outline: str | None,
    shape: str,
) -> None:
    filling, path = translucent(colour, 1.0 if outline else 0.6), mark_path(shape, size)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(outline), theme.scaled(1)) if outline else Qt.PenStyle.NoPen)
    painter.setBrush(filling)
    for centre in centres:
        painter.drawPath(path.translated(centre))


class Segments(pyqtgraph.PlotCurveItem):
    """A plot item of separate straight lines."""

    def place(self, ends: np.ndarray) -> None:
        """Draw a line between each pair of `ends`, of shape (lines, 2 ends, 2 coordinates)."""
        self.setData(ends[..., 0].ravel(), ends[..., 1].ravel(), connect="pairs")

    def trace(self, paths: np.ndarray) -> None:
        """Draw a polyline along each of `paths`, of shape (paths, points, 2 coordinates)."""
        self.place(np.stack([paths[:, :-1], paths[:, 1:]], axis=2).reshape(-1, 2, 2))


def paths_along(x: np.ndarray, curves: np.ndarray) -> np.ndarray:
    """Several curves over the same x, a row each, in the shape that `Segments.trace` takes."""
    return np.stack(np.broadcast_arrays(x, curves), axis=-1)


class GridImage(pyqtgraph.GraphicsObject):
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


class PixelItem(pyqtgraph.GraphicsObject):
    """A plot item that is sized in pixels, and so may paint anywhere between the axes."""

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()


class Points(PixelItem):
    """A scatter plot whose points all have the same marker.

    pyqtgraph's own keeps a style for each point, which makes the points slow to move.
    """

    def __init__(self, colour: str, size: float, outline: str | None, shape: str) -> None:
        super().__init__()
        self._look = colour, theme.scaled(size), outline, shape
        self._marker = dot(*self._look)
        self.x_values = self.y_values = np.zeros(0)
        self.rows = NO_ROWS
        self._fragments = pyqtgraph.Qt.internals.PrimitiveArray(QPainter.PixmapFragment, 10)

    def resize(self, size: float) -> None:
        colour, _size, outline, shape = self._look
        self._look = colour, theme.scaled(size), outline, shape
        self._marker = dot(*self._look)

    def place(self, x: np.ndarray, y: np.ndarray, rows: np.ndarray = NO_ROWS) -> None:
        """Move the points. If they stand for rows of the data, `rows` has their indices there."""
        self.x_values, self.y_values, self.rows = x, y, rows
        self.update()

    def paint(self, painter: QPainter, *_style: Any) -> None:
        to_pixels, marker = painter.transform(), self._marker
        with np.errstate(all="ignore"):
            x = to_pixels.m11() * self.x_values + to_pixels.dx()
            y = to_pixels.m22() * self.y_values + to_pixels.dy()
            shown = np.abs(x) + np.abs(y) < FAR_OFF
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
