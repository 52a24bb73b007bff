"""The view onto the network: dragging layers and links, panning, zooming and showing faults."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QPainter,
    QPen,
    QPolygonF,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QGraphicsPathItem, QGraphicsView

from annsim.analysis.response import neuron_responses
from annsim.errors import InputError
from annsim.gui import theme
from annsim.gui.background import Feed
from annsim.gui.canvas.callout import Callout
from annsim.gui.canvas.layer_item import LayerItem
from annsim.gui.canvas.link_item import s_curve
from annsim.gui.canvas.scene import NetworkScene
from annsim.gui.document import Document, Selection
from annsim.i18n import _
from annsim.network.model import Layer
from annsim.project import wiring
from annsim.project.faults import Cure, Fault, is_runnable
from annsim.project.project import Project
from annsim.project.templates.base import COLUMN_SPACING
from annsim.project.templates.registry import TEMPLATES

GRID = 25
SMALLEST_ZOOM, LARGEST_ZOOM, LARGEST_FIT = 0.1, 6.0, 1.25
MOST_CALLOUTS = 3


class Canvas(QGraphicsView):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.drawing = NetworkScene(document, self)
        self.setScene(self.drawing)
        self.setAccessibleName(_("Network"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.BoundingRectViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheBackground)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setResizeAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)
        self.setDragMode(QGraphicsView.DragMode.RubberBandDrag)
        self.setAcceptDrops(False)  # dropped files are for the window
        self.setMouseTracking(True)
        self.callouts: list[Callout] = []
        self._ghost: LayerItem | None = None
        self._wire: tuple[LayerItem, QGraphicsPathItem] | None = None
        self._pan_from: QPoint | None = None
        self._stays_fitted = True  # until the user zooms or pans
        Feed(self, document, _responses, self.drawing.show_responses)
        document.set_up_changed.connect(self._on_set_up_change)
        document.opened.connect(self.fit)
        self._on_set_up_change()

    # What is in view

    def fit(self) -> None:
        """Show the whole network."""
        self._stays_fitted = True
        wanted = self._wanted_area()
        room = self.viewport().size()
        zoom = min(room.width() / wanted.width(), room.height() / wanted.height(), LARGEST_FIT)
        self._set_zoom(zoom if self.drawing.layers else 1.0)
        self.centerOn(wanted.center())
        self._place_callouts()

    def _wanted_area(self) -> QRectF:
        return self.drawing.itemsBoundingRect().adjusted(-24, -18, 24, 18)

    def zoom_by(self, factor: float, about: QPoint | None = None) -> None:
        self._stays_fitted = False
        about = self.viewport().rect().center() if about is None else about
        anchor = self.mapToScene(about)
        self._set_zoom(self.transform().m11() * factor)
        self._scroll_by(self.mapFromScene(anchor) - about)

    def _set_zoom(self, zoom: float) -> None:
        zoom = min(max(zoom, SMALLEST_ZOOM), LARGEST_ZOOM)
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self.resetCachedContent()

    def _scroll_by(self, pixels: QPoint) -> None:
        self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() + pixels.x())
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() + pixels.y())
        self.viewport().update()  # the key to the colours stays put while the rest scrolls
        self._place_callouts()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.0015 ** event.angleDelta().y(), event.position().toPoint())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._stays_fitted:
            self.fit()
        self._place_callouts()

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        colours = theme.current()
        painter.fillRect(rect, QColor(colours.well))
        step = GRID * (1 if self.transform().m11() > 0.5 else 4)
        across = np.arange(rect.left() // step, rect.right() // step + 2) * step
        down = np.arange(rect.top() // step, rect.bottom() // step + 2) * step
        pen = QPen(QColor(colours.border), 2, c=Qt.PenCapStyle.RoundCap)
        pen.setCosmetic(True)
        painter.setPen(pen)
        painter.drawPoints(QPolygonF([QPointF(x, y) for x in across for y in down]))

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        """The key to the colours."""
        if not self.drawing.links:
            return
        colours = theme.current()
        painter.save()
        painter.resetTransform()
        bar = QRectF(
            self.viewport().width() - 10.5 * colours.small - 16, 14, 10.5 * colours.small, 7
        )
        painter.drawImage(bar, theme.signed_image(np.linspace(-1, 1, 64)[None]))
        painter.setFont(theme.font(colours.small))
        painter.setPen(QColor(colours.muted))
        words = bar.adjusted(0, 10, 0, 28)
        painter.drawText(words, Qt.AlignmentFlag.AlignLeft, _("inhibits"))
        painter.drawText(words, Qt.AlignmentFlag.AlignRight, _("excites"))
        painter.restore()

    # Faults

    def _on_set_up_change(self) -> None:
        for callout in self.callouts:
            callout.hide()
            callout.deleteLater()
        faults = (
            self.document.faults if self.drawing.layers else [_invitation(self.document.project)]
        )
        by_place = {fault.layer: fault for fault in reversed(faults[:MOST_CALLOUTS])}
        self.callouts = [Callout(fault, self.document, self) for fault in by_place.values()]
        in_view = self.mapToScene(self.viewport().rect()).boundingRect()
        if self._stays_fitted and not in_view.contains(self.drawing.itemsBoundingRect()):
            self.fit()
        self._place_callouts()

    def _place_callouts(self) -> None:
        """Under the layer at fault, or else above it; never outside the view."""
        view = self.viewport().rect().adjusted(8, 8, -8, -8)
        for callout in self.callouts:
            place = callout.rect()
            if (item := self.drawing.layers.get(callout.fault.layer or "")) is None:
                place.moveCenter(view.center())
                if self.drawing.layers:
                    place.moveBottom(view.bottom())
            else:
                card = self.mapFromScene(item.mapRectToScene(item.card)).boundingRect()
                place.moveCenter(card.center())
                place.moveTop(card.bottom() + 8)
                if place.bottom() > view.bottom() and card.top() - place.height() > view.top():
                    place.moveBottom(card.top() - 8)
            left = max(view.left(), min(place.left(), view.right() - place.width()))
            callout.move(left, max(view.top(), min(place.top(), view.bottom() - place.height())))

    # Layers from the palette

    def _scene_point(self, on_screen: QPoint) -> QPointF | None:
        point = self.viewport().mapFromGlobal(on_screen)
        return self.mapToScene(point) if self.viewport().rect().contains(point) else None

    def hover_layer(self, layer: Layer, on_screen: QPoint) -> None:
        """Show a layer that is being dragged from the palette."""
        point = self._scene_point(on_screen)
        if self._ghost is None:
            self._ghost = LayerItem(layer, [], is_faulty=False)
            self._ghost.setOpacity(0.6)
            self._ghost.setZValue(2)
            self.drawing.addItem(self._ghost)
        self._ghost.setVisible(point is not None)
        self._ghost.setPos(point or QPointF())
        for callout in self.callouts:
            callout.hide()

    def drop_layer(self, layer: Layer, on_screen: QPoint) -> None:
        if self._ghost is not None:
            self.drawing.removeItem(self._ghost)
            self._ghost = None
        for callout in self.callouts:
            callout.show()
        if (point := self._scene_point(on_screen)) is not None:
            self._add_layer(layer.but(position=_snapped(point)))

    def append_layer(self, layer: Layer) -> None:
        """Add a layer to the right of the others."""
        right = max(
            (item.x() for item in self.drawing.layers.values()), default=-2 * COLUMN_SPACING
        )
        self._add_layer(layer.but(position=(right + COLUMN_SPACING, 0.0)))

    def _add_layer(self, layer: Layer) -> None:
        if self.document.edit(_("Add a layer"), partial(wiring.add_layer, layer=layer)):
            self.document.select(Selection(layers=(layer.name,)))

    # The mouse

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        source = self.drawing.port_at(self.mapToScene(point))
        if event.button() == Qt.MouseButton.MiddleButton:
            self._pan_from = point
        elif event.button() == Qt.MouseButton.LeftButton and source is not None:
            self._begin_wire(source)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._pan_from is not None:
            self._stays_fitted = False
            self._scroll_by(self._pan_from - point)
            self._pan_from = point
        elif self._wire is not None:
            source, wire = self._wire
            wire.setPath(s_curve(source.mapToScene(source.port), self.mapToScene(point)))
        else:
            super().mouseMoveEvent(event)
            on_port = self.drawing.port_at(self.mapToScene(point)) is not None
            shape = Qt.CursorShape.CrossCursor if on_port else Qt.CursorShape.ArrowCursor
            self.viewport().setCursor(shape)
            if self._moved_layers():
                for link in self.drawing.links.values():
                    link.follow_layers()
                self._place_callouts()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pan_from is not None:
            self._pan_from = None
        elif self._wire is not None:
            self._end_wire(self.mapToScene(event.position().toPoint()))
        else:
            super().mouseReleaseEvent(event)
            if moved := self._moved_layers():
                positions = {item.layer.name: _snapped(item.pos()) for item in moved}
                for item in moved:  # the edit moves them, unless it snaps them back to here
                    item.setPos(*item.layer.position)
                for link in self.drawing.links.values():
                    link.follow_layers()
                self.document.edit(_("Move"), partial(wiring.move_layers, positions=positions))

    def _moved_layers(self) -> list[LayerItem]:
        items = self.drawing.layers.values()
        return [item for item in items if item.pos() != QPointF(*item.layer.position)]

    def _begin_wire(self, source: LayerItem) -> None:
        wire = QGraphicsPathItem()
        wire.setPen(QPen(QColor(theme.current().accent), 2, Qt.PenStyle.DashLine))
        wire.setZValue(2)
        self.drawing.addItem(wire)
        self._wire = source, wire
        self._highlight(lambda target: self._can_link(source, target))

    def _can_link(self, source: LayerItem, target: LayerItem) -> bool:
        try:
            wiring.linked(self.document.project.network, source.layer.name, target.layer.name)
        except InputError:
            return False
        return target is not source

    def _highlight(self, is_wanted: Callable[[LayerItem], bool]) -> None:
        for item in self.drawing.layers.values():
            item.highlight = theme.current().validation if is_wanted(item) else None
            item.update()

    def _end_wire(self, point: QPointF) -> None:
        assert self._wire is not None
        (source, wire), self._wire = self._wire, None
        self.drawing.removeItem(wire)
        self._highlight(lambda _item: False)
        target = self.drawing.layer_at(point)
        if target is not None and not source.is_on_port(point):  # a click on the port is no link
            link = partial(wiring.connect, source=source.layer.name, target=target.layer.name)
            self.document.edit(_("Link layers"), link)


def _snapped(point: QPointF) -> tuple[float, float]:
    return float(round(point.x() / GRID) * GRID), float(round(point.y() / GRID) * GRID)


def _responses(project: Project) -> dict[str, np.ndarray] | None:
    return neuron_responses(project) if is_runnable(project) else None


def _invitation(project: Project) -> Fault:
    """What an empty canvas says."""
    if project.data is None:
        sentence = _(
            "Drop a spreadsheet on this window, then drag layers here from the palette "
            "and join them from port to layer."
        )
        return Fault(sentence, cure=Cure(_("Show me an example"), TEMPLATES["deep"].apply))
    sentence = _(
        "Drag an input, a hidden and an output layer here, and join them from port to layer."
    )
    return Fault(sentence, cure=Cure(_("Build it for me"), TEMPLATES["bp"].apply))
