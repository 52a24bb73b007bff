"""A layer on the canvas: a card that holds its neurons, with a port to drag links from."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetricsF, QPainter, QPainterPath, QPen, QTransform
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from annsim.gui import theme
from annsim.network.model import Layer

WIDTH, HEADER, FOOTER = 108.0, 50.0, 14.0
LARGEST_PITCH, TALLEST_COLUMN = 62.0, 330.0
SMALLEST_TILE = 5.0  # below this, neurons merge into one strip
SMALLEST_NAMED_PITCH, NAME_WIDTH = 13.0, 130.0
PORT_RADIUS, PORT_REACH = 6.0, 13.0


class LayerItem(QGraphicsItem):
    """Its position is the middle of its column of neurons."""

    def __init__(self, layer: Layer, unit_names: list[str], is_faulty: bool) -> None:
        super().__init__()
        self.layer = layer
        self.unit_names = unit_names
        self.is_faulty = is_faulty
        self.highlight: str | None = None  # a colour, while a link is dragged that it could take
        self.responses: np.ndarray | None = None
        self.pitch = min(LARGEST_PITCH, TALLEST_COLUMN / layer.size)
        self.tile = 0.8 * self.pitch
        half = self.pitch * layer.size / 2
        self.neurons_rect = QRectF(-self.tile / 2, -half, self.tile, 2 * half)
        if self.tile < SMALLEST_TILE:
            self.neurons_rect = QRectF(-12, -half, 24, 2 * half)
        self.card = QRectF(-WIDTH / 2, -half - HEADER, WIDTH, 2 * half + HEADER + FOOTER)
        self.port = QPointF(self.card.right(), self.card.top() + 25)
        beside = max(self._name_room() + 10, PORT_REACH)
        left, right = (beside, PORT_REACH) if layer.is_input else (3, beside)
        self._bounds = self.card.adjusted(-left, -3, right, 3)
        self.setPos(*layer.position)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsSelectable)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsMovable)
        # The card changes far less often than the links that pass over it.
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.neurons = NeuronsItem(self)

    def unit_heights(self) -> np.ndarray:
        return (np.arange(self.layer.size) + 0.5) * self.pitch + self.neurons_rect.top()

    def is_on_port(self, scene_point: QPointF) -> bool:
        offset = self.mapFromScene(scene_point) - self.port
        return QPointF.dotProduct(offset, offset) <= PORT_REACH**2

    def _name_room(self) -> float:
        if not self.unit_names or self.pitch < SMALLEST_NAMED_PITCH:
            return 0.0
        metrics = QFontMetricsF(theme.font(theme.current().small))
        return min(NAME_WIDTH, max(map(metrics.horizontalAdvance, self.unit_names)) + 2)

    def boundingRect(self) -> QRectF:
        return self._bounds

    def shape(self) -> QPainterPath:
        path = QPainterPath()
        path.addRect(self.card)
        return path

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        colours = theme.current()
        marked = self.highlight or (colours.accent if self.isSelected() else None)
        marked = marked or (colours.alarm if self.is_faulty else None)
        painter.setPen(QPen(QColor(marked or colours.border), 2 if marked else 1))
        painter.setBrush(QColor(colours.surface))
        painter.drawRoundedRect(self.card, 10, 10)

        layer = self.layer
        detail = f"{layer.size:,}" if layer.is_input else f"{layer.size:,} × {layer.activation}"
        top = self.card.adjusted(7, 7, -7, 0)
        top.setHeight(20)
        _write(painter, top, layer.name, colours.text, colours.normal, bold=True)
        _write(painter, top.translated(0, 18), detail, colours.muted, colours.small)
        self._paint_unit_names(painter)

        painter.setPen(QPen(QColor(colours.accent), 2))
        painter.setBrush(QColor(colours.surface))
        painter.drawEllipse(self.port, PORT_RADIUS, PORT_RADIUS)

    def _paint_unit_names(self, painter: QPainter) -> None:
        colours, room = theme.current(), self._name_room()
        if not room:
            return
        left = self.card.left() - 8 - room if self.layer.is_input else self.card.right() + 8
        side = Qt.AlignmentFlag.AlignRight if self.layer.is_input else Qt.AlignmentFlag.AlignLeft
        for name, height in zip(self.unit_names, self.unit_heights(), strict=False):
            place = QRectF(left, height - 10, room, 20)
            _write(painter, place, name, colours.text, colours.small, align=side)


def _write(
    painter: QPainter,
    place: QRectF,
    text: str,
    colour: str,
    size: int,
    bold: bool = False,
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignHCenter,
) -> None:
    font = theme.font(size, bold)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    shown = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, place.width())
    painter.drawText(place, align | Qt.AlignmentFlag.AlignVCenter, shown)


class NeuronsItem(QGraphicsItem):
    """The neurons of a card, each showing its response."""

    def __init__(self, card: LayerItem) -> None:
        super().__init__(card)
        self._card = card
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)

    def boundingRect(self) -> QRectF:
        return self._card.neurons_rect.adjusted(-1, -1, 1, 1)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        card, colours = self._card, theme.current()
        responses = card.responses
        if responses is None or len(responses) != card.layer.size:
            responses = np.zeros(card.layer.size)
        outline = QPen(QColor(colours.muted), 1)
        if card.tile < SMALLEST_TILE:
            painter.drawImage(card.neurons_rect, theme.signed_image(responses[:, None]))
            painter.setPen(outline)
            painter.drawRect(card.neurons_rect)
            return
        for response, height in zip(responses, card.unit_heights(), strict=True):
            tile = QRectF(-card.tile / 2, height - card.tile / 2, card.tile, card.tile)
            painter.setPen(outline)
            painter.setBrush(_filling(np.asarray(response), tile))
            painter.drawRoundedRect(tile, 0.18 * card.tile, 0.18 * card.tile)
            if response.ndim == 1:
                across = np.linspace(tile.left() + 2, tile.right() - 2, response.size)
                painter.setPen(QPen(QColor(colours.accent), 1.6))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                curve = pyqtgraph.arrayToQPath(across, height - 0.36 * card.tile * response)
                painter.drawPath(curve)


def _filling(response: np.ndarray, tile: QRectF) -> QBrush:
    if response.ndim == 0:
        return QBrush(theme.signed_colour(float(response)))
    if response.ndim == 1:
        return QBrush(QColor(theme.current().well))
    brush = QBrush(theme.signed_image(response[::-1]))  # the second input rises up the tile
    scale = (tile.width() + 2) / len(response)
    brush.setTransform(QTransform(scale, 0, 0, scale, tile.left() - 1, tile.top() - 1))
    return brush
