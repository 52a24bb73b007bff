"""A view of the canvas that can be zoomed and panned, and otherwise keeps the network in sight."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QFrame, QGraphicsView

from annsim.gui.canvas.items.detail import LEGEND_SIZE, DrawingStyle, paint_legend
from annsim.gui.canvas.scene import NetworkScene
from annsim.gui.system import theme

GRID = 25
SMALLEST_ZOOM, LARGEST_ZOOM, LARGEST_FIT = 0.1, 6.0, 1.25
LARGEST_PRESENTED_FIT = 2.6
MARGIN = 12  # pixels around a fitted network


class Viewport(QGraphicsView):
    """A graphics view of the network's scene, with zooming, panning and a grid."""

    moved = Signal()  # the drawing is somewhere else on the screen

    def __init__(self) -> None:
        super().__init__()
        self.drawing = NetworkScene(DrawingStyle(), self)
        self.setScene(self.drawing)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.BoundingRectViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheBackground)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._laid_out_for = QSize()
        self._stays_fitted = True  # until the user zooms or pans

    @property
    def in_sight(self) -> QRectF:
        """The visible part of the scene."""
        return self.mapToScene(self.viewport().rect()).boundingRect()

    def on_screen(self, place: QRectF) -> QRect:
        """A rectangle of the scene, in the viewport's pixels."""
        return self.mapFromScene(place).boundingRect()

    def fit(self) -> None:
        """Show the whole network."""
        self._stays_fitted = True
        wanted = self.drawing.extent()
        largest = LARGEST_PRESENTED_FIT if self.drawing.look.is_presented else LARGEST_FIT
        self._set_zoom(1.0 if wanted.isEmpty() else min(self._zoom_to_show(wanted), largest))
        self.centerOn(wanted.center())
        self._tell_moved()

    def _zoom_to_show(self, wanted: QRectF) -> float:
        room = self.viewport().rect().adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
        return min(room.width() / wanted.width(), room.height() / wanted.height())

    def _tell_moved(self) -> None:
        self.viewport().update()  # the colour legend stays put while the rest scrolls
        self.moved.emit()

    def keep_in_sight(self, *, gently: bool = False) -> None:
        """Keep the whole network visible after an edit, unless the user has zoomed or panned.

        `gently` moves the view as little as will do, so that layers stay about where they were put.
        """
        if self.drawing.look.is_presented:
            self.fit()
        extent = self.drawing.extent()
        if not self._stays_fitted or extent.isEmpty() or self.in_sight.contains(extent):
            return
        if gently:
            self._set_zoom(min(self._zoom_to_show(extent), self.drawing.look.zoom))
            self.ensureVisible(extent, MARGIN // 2, MARGIN // 2)
            self._tell_moved()
        else:
            self.fit()

    def bring_into_sight(self, place: QRectF) -> None:
        """Pan to a rectangle of the scene, if its middle is not visible."""
        if not self.in_sight.contains(place.center()):
            self.pan_by(self.mapFromScene(place.center()) - self.viewport().rect().center())

    def zoom_by(self, factor: float, about: QPoint | None = None) -> None:
        about = self.viewport().rect().center() if about is None else about
        anchor = self.mapToScene(about)
        self._set_zoom(self.drawing.look.zoom * factor)
        self.pan_by(self.mapFromScene(anchor) - about)

    def _set_zoom(self, zoom: float) -> None:
        zoom = self.drawing.look.zoom = min(max(zoom, SMALLEST_ZOOM), LARGEST_ZOOM)
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.resetCachedContent()

    def pan_by(self, pixels: QPoint) -> None:
        self._stays_fitted = False
        self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() + pixels.x())
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() + pixels.y())
        self._tell_moved()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turned = event.angleDelta()
        if (
            abs(turned.x()) > abs(turned.y())
            or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        ):
            self.pan_by(QPoint(-(turned.x() or turned.y()) // 2, 0))
        else:
            self.zoom_by(1.0015 ** turned.y(), event.position().toPoint())

    def lay_out(self) -> None:
        """Adapt the drawing to a new size of the widget."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        # This also comes when a strip appears at the foot, or goes. The drawing then stays put,
        # so that the next port is still where the pointer left it.
        is_resized, self._laid_out_for = self.size() != self._laid_out_for, self.size()
        if is_resized:
            self.lay_out()
        anchors = QGraphicsView.ViewportAnchor
        self.setResizeAnchor(anchors.AnchorViewCenter if is_resized else anchors.NoAnchor)
        super().resizeEvent(event)
        if is_resized and self._stays_fitted:
            self.fit()
        self.moved.emit()

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        colours, zoom = theme.current(), self.drawing.look.zoom
        painter.fillRect(rect, QColor(colours.well))
        if self.drawing.look.is_presented:
            return
        step = GRID * (1 if zoom > 0.5 else 4 if zoom > 0.2 else 10)
        across = np.arange(rect.left() // step, rect.right() // step + 2) * step
        down = np.arange(rect.top() // step, rect.bottom() // step + 2) * step
        # Faint in every theme, or a dot beside a number would pass for a decimal point.
        pen = QPen(
            QColor(theme.mixed(colours.faint, colours.well, 0.3)), 2, c=Qt.PenCapStyle.RoundCap
        )
        pen.setCosmetic(True)
        painter.setPen(pen)
        painter.drawPoints(QPolygonF([QPointF(x, y) for x in across for y in down]))

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        """Draw the colour legend, unless it would cover part of the network."""
        if self.drawing.look.is_presented:
            return
        legend = QRectF(QPointF(), LEGEND_SIZE)
        legend.moveTopRight(QPointF(self.viewport().width() - 16, 14))
        corner = self.mapToScene(legend.toRect()).boundingRect()
        if self.drawing.links and corner.intersects(rect) and not self.drawing.inside(corner):
            painter.save()
            painter.resetTransform()
            paint_legend(painter, legend.topRight())
            painter.restore()
