"""A link on the canvas. Colour is a weight's sign; the fewer the weights, the finer the detail."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from annsim.gui import theme
from annsim.gui.canvas.layer_item import LayerItem
from annsim.network.model import Link

MOST_CURVES, MOST_LINES = 120, 600  # past these: thin lines, and then a heat map
STRENGTH_LEVELS = 6
VISIBLE_CHANGE = 0.04
WIDEST_CURVE = 4.0
LARGEST_HEAT_MAP = 160  # cells a side


def s_curve(start: QPointF, end: QPointF) -> QPainterPath:
    """A curve that leaves and arrives level."""
    reach = QPointF(max(abs(end.x() - start.x()) / 2, 30), 0)
    path = QPainterPath(start)
    path.cubicTo(start + reach, end - reach, end)
    return path


def strengths(matrix: np.ndarray) -> np.ndarray:
    """Weights on a scale from −1 to 1, on which a few huge ones do not wash out the rest."""
    sample = np.abs(matrix.ravel()[:: max(1, matrix.size // 2000)])
    return np.tanh(matrix / max(0.5, 1.7 * float(np.sort(sample)[sample.size // 2])))


class LinkItem(QGraphicsItem):
    def __init__(self, link: Link, source: LayerItem, target: LayerItem, is_arc: bool) -> None:
        """An arc stands for a whole link that would otherwise cross layers or run backwards."""
        super().__init__()
        self.link, self.source, self.target, self.is_arc = link, source, target, is_arc
        self.matrix = np.zeros((target.layer.size, source.layer.size))
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsSelectable)
        self.setZValue(1)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self._strengths: np.ndarray | None = None  # as last drawn
        self.follow_layers()

    def show_weights(self, matrix: np.ndarray) -> None:
        """Repaint, unless the eye could not tell: smooth wide curves are slow to draw."""
        self.matrix = matrix
        rows, columns = (-(-side // LARGEST_HEAT_MAP) for side in matrix.shape)
        now = strengths(matrix[::rows, ::columns] if matrix.size > MOST_LINES else matrix)
        if self._strengths is None or np.abs(now - self._strengths).max() > VISIBLE_CHANGE:
            self._strengths = now
            self.update()

    def follow_layers(self) -> None:
        self.prepareGeometryChange()
        leaving = self.source.mapRectToScene(self.source.neurons_rect)
        arriving = self.target.mapRectToScene(self.target.neurons_rect)
        self._outline = self._arc() if self.is_arc else _band(leaving, arriving)
        self._bounds = self._outline.boundingRect().adjusted(-8, -8, 8, 8)
        self._strands: list = []
        if self.is_arc or self.matrix.size > MOST_LINES:
            return
        starts = [QPointF(leaving.right(), self.source.y() + y) for y in self.source.unit_heights()]
        ends = [QPointF(arriving.left(), self.target.y() + y) for y in self.target.unit_heights()]
        strand = s_curve if self.matrix.size <= MOST_CURVES else QLineF
        self._strands = [strand(start, end) for end in ends for start in starts]

    def _arc(self) -> QPainterPath:
        """Under the cards if it runs forwards, and over them if it is delayed."""
        source = self.source.mapRectToScene(self.source.card)
        target = self.target.mapRectToScene(self.target.card)
        spread = 22 if self.source is self.target else 0
        if self.link.delay:
            start = QPointF(source.center().x() + spread, source.top())
            end = QPointF(target.center().x() - spread, target.top())
            level = min(start.y(), end.y()) - 45 - abs(end.x() - start.x()) / 5
        else:
            start = QPointF(source.center().x(), source.bottom())
            end = QPointF(target.center().x(), target.bottom())
            level = max(start.y(), end.y()) + 45 + abs(end.x() - start.x()) / 5
        path = QPainterPath(start)
        path.cubicTo(QPointF(start.x(), level), QPointF(end.x(), level), end)
        return path

    def boundingRect(self) -> QRectF:
        return self._bounds

    def shape(self) -> QPainterPath:
        if self.is_arc:
            return QPainterPathStroker(QPen(Qt.GlobalColor.black, 16)).createStroke(self._outline)
        cards = QPainterPath()
        for item in (self.source, self.target):
            cards.addRect(item.mapRectToScene(item.card))
        return self._outline.subtracted(cards)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        if self.is_arc:
            self._paint_arc(painter)
            return
        if self.isSelected():
            painter.fillPath(self._outline, _translucent(theme.current().accent, 0.13))
        if self._strengths is None:
            return
        if self.matrix.size > MOST_LINES:
            self._paint_ribbon(painter, self._strengths)
            return
        values = self._strengths.ravel()
        exists = np.ones(values.size, bool) if self.link.mask is None else self.link.mask.ravel()
        if self.matrix.size <= MOST_CURVES:
            self._paint_curves(painter, values, exists)
        else:
            self._paint_lines(painter, values, exists)

    def _colour(self, value: float, opacity: float) -> QColor:
        colours = theme.current()
        signed = colours.positive if value > 0 else colours.negative
        return _translucent(colours.muted if self.link.frozen or value == 0 else signed, opacity)

    def _paint_curves(self, painter: QPainter, values: np.ndarray, exists: np.ndarray) -> None:
        widest = WIDEST_CURVE * min(1.0, (24 / values.size) ** 0.45)
        order = np.argsort(np.abs(values))  # the strongest are drawn last, on top
        for index in order[exists[order]].tolist():
            value = float(values[index])
            colour = self._colour(value, 0.18 + 0.7 * abs(value))
            width = widest * abs(value)
            # Width 0 is Qt's hairline, which it draws ten times as fast as any other.
            pen = QPen(colour, width if width > 1.1 else 0, c=Qt.PenCapStyle.FlatCap)
            painter.strokePath(self._strands[index], pen)

    def _paint_lines(self, painter: QPainter, values: np.ndarray, exists: np.ndarray) -> None:
        levels = np.rint(values * STRENGTH_LEVELS).astype(int)
        for level in sorted(set(levels.tolist()), key=abs):
            opacity = 0.06 + 0.5 * (level / STRENGTH_LEVELS) ** 2
            painter.setPen(QPen(self._colour(level, opacity), 0))
            chosen = np.flatnonzero((levels == level) & exists).tolist()
            painter.drawLines([self._strands[index] for index in chosen])

    def _paint_ribbon(self, painter: QPainter, values: np.ndarray) -> None:
        painter.fillPath(self._outline, _translucent(theme.current().faint, 0.25))
        side = min(110.0, max(30.0, self._outline.boundingRect().width() - 110))
        place = QRectF(0, 0, side, side)
        place.moveCenter(self._outline.boundingRect().center())
        painter.drawImage(place, theme.signed_image(values))
        painter.setPen(QPen(QColor(theme.current().muted), 1))
        painter.drawRect(place)

    def _paint_arc(self, painter: QPainter) -> None:
        colours = theme.current()
        colour = QColor(colours.accent if self.isSelected() else colours.muted)
        style = Qt.PenStyle.DashLine if self.link.delay else Qt.PenStyle.SolidLine
        painter.strokePath(self._outline, QPen(colour, 2, style))
        tip, back = self._outline.pointAtPercent(1), -10 if self.link.delay else 10
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon(QPolygonF([tip, tip + QPointF(-5, back), tip + QPointF(5, back)]))


def _band(leaving: QRectF, arriving: QRectF) -> QPainterPath:
    band = s_curve(leaving.topRight(), arriving.topLeft())
    band.connectPath(s_curve(leaving.bottomRight(), arriving.bottomLeft()).toReversed())
    band.closeSubpath()
    return band


def _translucent(colour: str, opacity: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(opacity)
    return made
