"""A surface in three dimensions, painted as quadrilaterals from the back to the front."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QApplication, QWidget

from annsim.formatting import short_number
from annsim.gui.system import theme
from annsim.gui.widgets.gestures import ARROWS
from annsim.i18n import _

QUADS = 20  # along each side
HEIGHT = 1.3  # of the highest point, over a floor from −1 to 1
RADIANS_PER_PIXEL = 0.012
REACH = 14  # pixels from the surface, within which a click is on it


@dataclass(frozen=True)
class SurfaceMesh:
    """The data of a 3-D surface, and a path across it.

    Heights run from 0 to 1, and the path lies in the square from −1 to 1.
    """

    heights: np.ndarray  # [up, across]; NaN leaves a hole
    colours: np.ndarray  # red, green and blue at each height
    path: np.ndarray  # rows of across, up and height; NaN where it is off the square
    axes: np.ndarray  # the values along the floor's two sides
    names: tuple[str, str]


class Surface3D(QWidget):
    """A widget that draws a surface in 3-D. Dragging or the arrow keys turn it."""

    picked = Signal(float, float)  # the values on the floor's two axes, at a click

    def __init__(self) -> None:
        super().__init__()
        self.turn, self.tilt = -0.6, 0.55
        self._mesh: SurfaceMesh | None = None
        self._quads: list[tuple[QPolygonF, QColor]] = []
        self._quads_are_for: tuple[object, ...] = ()
        self._pressed_at = self._mouse = QPointF()
        self._is_turning = False
        self.setAccessibleName(_("Error surface in 3-D; the arrow keys turn it"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setMinimumSize(150, 110)

    def show_mesh(self, mesh: SurfaceMesh) -> None:
        if self._mesh is None or mesh.heights is not self._mesh.heights:
            self._quads_are_for = ()
        self._mesh = mesh
        self.update()

    def seen(
        self, x: np.ndarray, y: np.ndarray, height: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Project points to pixels. Also returns each one's depth along the floor."""
        right = x * math.cos(self.turn) - y * math.sin(self.turn)
        away = x * math.sin(self.turn) + y * math.cos(self.turn)
        rise = away * math.sin(self.tilt) + (height - 0.5) * HEIGHT * math.cos(self.tilt)
        # Scaled for the floor's diagonal, so that it keeps its size as it turns.
        tall = 2.83 * math.sin(self.tilt) + HEIGHT * math.cos(self.tilt)
        below = 2 * theme.current().small
        up_scale = (self.height() - below - 6) / tall
        scale = min((self.width() - 3 * below) / 2.83, 1.6 * up_scale)
        pixels = self.width() / 2 + scale * right, (self.height() - below) / 2 - up_scale * rise
        return np.stack(pixels, axis=-1), away

    def _projected(self, mesh: SurfaceMesh, stride: int = 1) -> tuple[np.ndarray, np.ndarray]:
        heights = mesh.heights[::stride, ::stride]
        side = np.linspace(-1, 1, len(heights))
        return self.seen(side, side[:, None], heights)

    def _lay_quads(self, mesh: SurfaceMesh) -> None:
        """Project the mesh to shaded quadrilaterals, sorted from the back to the front."""
        stride = max((len(mesh.heights) - 1) // QUADS, 1)
        pixels, away = self._projected(mesh, stride)
        corners = np.stack([pixels[:-1, :-1], pixels[:-1, 1:], pixels[1:, 1:], pixels[1:, :-1]], 2)
        heights, colours = mesh.heights[::stride, ::stride], mesh.colours[::stride, ::stride]
        # Lit from one side, so that slopes read as slopes.
        slope = np.tanh(8 * np.nan_to_num(heights[:-1, 1:] - heights[1:, :-1]))[..., None]
        colours = ((colours[:-1, :-1] + colours[1:, 1:]) / 2 * (0.94 + 0.06 * slope)).astype(int)
        order = np.argsort(-away[:-1, :-1].ravel())
        order = order[np.isfinite(corners).all(axis=(2, 3)).ravel()[order]]
        faces = corners.reshape(-1, 4, 2)[order].tolist(), colours.reshape(-1, 3)[order].tolist()
        self._quads = [
            (QPolygonF([QPointF(*corner) for corner in quad]), QColor(*colour))
            for quad, colour in zip(*faces, strict=True)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        mesh, colours = self._mesh, theme.current()
        if mesh is None:
            return
        if self._quads_are_for != (viewpoint := (self.turn, self.tilt, self.size())):
            self._quads_are_for = viewpoint
            self._lay_quads(mesh)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_floor(painter, mesh)
            painter.setPen(Qt.PenStyle.NoPen)  # the floor shows through the seams as a fine mesh
            for quad, colour in self._quads:
                painter.setBrush(colour)
                painter.drawConvexPolygon(quad)
            points = self.seen(*mesh.path.T)[0]
            steps = np.hstack([points[:-1], points[1:]])
            painter.setPen(QPen(QColor(colours.negative), theme.scaled(2)))
            for x1, y1, x2, y2 in steps[np.isfinite(steps).all(axis=1)].tolist():
                painter.drawLine(QPointF(x1, y1), QPointF(x2, y2))
            ends = (
                (colours.surface, colours.negative, theme.scaled(3)),
                (colours.negative, colours.surface, theme.scaled(4.5)),
            )
            for point, (filling, outline, radius) in zip(points[[0, -1]], ends, strict=True):
                if np.isfinite(point).all():
                    painter.setPen(QPen(QColor(outline), theme.scaled(1.2)))
                    painter.setBrush(QColor(filling))
                    painter.drawEllipse(QPointF(*point), radius, radius)

    def _paint_floor(self, painter: QPainter, mesh: SurfaceMesh) -> None:
        """Paint the floor, with each axis's name and range along the nearer of its two edges."""
        colours = theme.current()
        x, y = np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]])
        floor, away = self.seen(x, y, np.zeros(4))
        tops = self.seen(x, y, np.nan_to_num(mesh.heights[[0, 0, -1, -1], [0, -1, -1, 0]]))[0]
        painter.setPen(QColor(colours.faint))
        painter.setBrush(QColor(colours.well))
        painter.drawPolygon([QPointF(*corner) for corner in floor])
        for foot, top in zip(floor, tops, strict=True):
            painter.drawLine(QPointF(*foot), QPointF(*top))
        painter.setFont(theme.font(colours.small))
        painter.setPen(QColor(colours.muted))
        edges = (([0, 1], [3, 2]), ([0, 3], [1, 2]))
        for name, values, pair in zip(mesh.names, mesh.axes, edges, strict=True):
            start, end = floor[min(pair, key=lambda edge: away[edge].sum())]
            self._paint_edge(
                painter, start, end, [short_number(values[0]), name, short_number(values[-1])]
            )

    def _paint_edge(
        self, painter: QPainter, start: np.ndarray, end: np.ndarray, texts: list[str]
    ) -> None:
        """Write an axis's first value, name and last value along an edge of the floor.

        A name that has no room between the two numbers goes into the nearer corner of the widget.
        """
        if start[0] > end[0]:  # so that the text is never upside down
            start, end, texts = end, start, texts[::-1]
        metrics, align = painter.fontMetrics(), Qt.AlignmentFlag
        first, name, last = texts
        place = QRectF(6, 1, math.dist(start, end) - 12, metrics.height())
        room = place.width() - 2 * max(map(metrics.horizontalAdvance, (first, last))) - 10
        if room < metrics.horizontalAdvance(name):
            side = align.AlignLeft if start[0] + end[0] < self.width() else align.AlignRight
            short = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, self.width() // 2 - 8)
            painter.drawText(self.rect().adjusted(2, 0, -4, 0), side | align.AlignBottom, short)
            name = ""
        if room > 0:
            painter.save()
            painter.translate(*start)
            painter.rotate(math.degrees(math.atan2(*(end - start)[::-1])))
            painter.drawText(place, align.AlignLeft, first)
            painter.drawText(place, align.AlignHCenter, name)
            painter.drawText(place, align.AlignRight, last)
            painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._mouse = event.position()
        self._is_turning = False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved = (event.position() - self._pressed_at).manhattanLength()
        self._is_turning |= moved >= QApplication.startDragDistance() / 2
        if self._is_turning:
            step, self._mouse = event.position() - self._mouse, event.position()
            self._turn_by(step.x(), step.y())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_turning or self._mesh is None or event.button() != Qt.MouseButton.LeftButton:
            return
        pixels, away = self._projected(self._mesh)
        misses = np.linalg.norm(pixels - (event.position().x(), event.position().y()), axis=-1)
        if misses.min() <= REACH:
            # Where the surface folds over itself, the click is on the part in front.
            is_under = misses <= max(misses.min(), self.width() / len(misses) / 2)
            is_in_front = is_under & (away <= away[is_under].min() + 0.3)
            row, column = np.unravel_index(
                np.where(is_in_front, misses, np.inf).argmin(), misses.shape
            )
            self.picked.emit(self._mesh.axes[0, column], self._mesh.axes[1, row])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            self._turn_by(*(3 * step for step in ARROWS[event.key()]))
        else:
            super().keyPressEvent(event)

    def _turn_by(self, right: float, down: float) -> None:
        self.turn += RADIANS_PER_PIXEL * right
        self.tilt = min(max(self.tilt + RADIANS_PER_PIXEL * down, 0.15), 1.45)
        self.update()
