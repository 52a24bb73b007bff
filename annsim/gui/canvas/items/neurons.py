"""The neurons of a card. Each shows its response, or its value for a probe, and has its bias."""

from itertools import compress

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetricsF, QImage, QPainter, QPen, QTransform, qGray
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from annsim.gui.canvas.items.detail import DrawingStyle, brief, strengths
from annsim.gui.system import theme
from annsim.gui.widgets.painting import centred, translucent
from annsim.network.model import Layer

LARGEST_PITCH = 62.0
SMALLEST_TILE = 5.0  # below this, neurons merge into one strip
SMALLEST_WRITTEN_TILE = 24.0  # pixels on the screen
STRIP_WIDTH, BIAS_STRIP_WIDTH = 24.0, 5.0
LARGEST_CELL, WIDEST_PICTURE = 28.0, 160.0  # for a layer with a grid
SMALLEST_RULED_CELL = 8.0  # pixels on the screen
ROUNDING = 0.18
VISIBLE_CHANGE = 0.03
FIGURE_TILE_PIXELS = 256


class NeuronsItem(QGraphicsItem):
    """The neurons of a card: a column of tiles, or a strip if they are many, or a grid."""

    def __init__(
        self, layer: Layer, look: DrawingStyle, width: float, n_drawn: int, card: QGraphicsItem
    ) -> None:
        super().__init__(card)
        self.layer, self.look, self.n_drawn = layer, look, n_drawn
        self.pitch = min(LARGEST_PITCH, look.column / n_drawn)
        self.tile = 0.8 * self.pitch
        self.is_strip = self.tile < SMALLEST_TILE
        across, down = STRIP_WIDTH if self.is_strip else self.tile, self.pitch * n_drawn
        self._rows, self._columns = layer.grid.shape if layer.grid else (n_drawn, 1)
        if layer.grid:  # a picture, which like a strip has no room for names or numbers
            self.tile = min(LARGEST_CELL, look.column / self._rows, WIDEST_PICTURE / self._columns)
            across, down = self.tile * self._columns, self.tile * self._rows
            self.pitch, self.is_strip = 0.0, True
        self.column = centred(QPointF(), QSizeF(across, down))
        rows = np.arange(layer.size).clip(max=n_drawn - 1) // self._columns
        self.heights = (rows + 0.5) * down / self._rows + self.column.top()
        self._bounds = centred(QPointF(), QSizeF(max(width, across) + 120, down + 24))
        self._bias_radius = min(max(0.13 * self.tile, 2.5), 5.5)
        self.responses: np.ndarray | None = None  # from −1 to 1: a number, curve or map for each
        self.values: np.ndarray | None = None  # the outputs for a probe
        self._biases: np.ndarray | None = None
        self._seen_of_biases: np.ndarray | None = None  # when they were last drawn
        self.is_placed = np.ones(layer.size, bool)  # a growing layer's other units are vacant
        self.lit: list[int] = []  # the units that a dragged weight could reach
        look.cache(self)

    def show_responses(self, responses: np.ndarray | None, values: np.ndarray | None) -> None:
        """Take new responses and values, and repaint only if the change is visible."""
        if responses is None or len(responses) != self.layer.size:
            responses = values = None
        is_probed = values is not None or self.values is not None
        if is_probed or _differ(responses, self.responses, VISIBLE_CHANGE):
            self.responses, self.values = responses, values
            self.update()

    def show_biases(self, biases: np.ndarray) -> None:
        self._biases = biases
        # A dot's colour shows far less than a number does.
        seen, visible = (biases, 0.0) if self._has_bias_numbers else (strengths(biases), 0.1)
        if _differ(seen, self._seen_of_biases, visible):
            self._seen_of_biases = seen
            self.update()

    def light(self, units: list[int]) -> None:
        """Highlight the units that a dragged weight may be dropped on."""
        self.lit = units
        self.update()

    def tile_of(self, unit: int) -> QRectF:
        size = QSizeF(self.column.width() / self._columns, max(self.tile, 2))
        across = self.column.left() + (unit % self._columns + 0.5) * size.width()
        return centred(QPointF(across, self.heights[unit]), size)

    def bias_of(self, unit: int) -> QRectF:
        """The rectangle of a neuron's bias: a dot on the corner of its tile."""
        tile = self.tile_of(unit)
        if self.is_strip:
            return QRectF(tile.left() - BIAS_STRIP_WIDTH - 2, tile.top(), BIAS_STRIP_WIDTH, 2)
        middle = tile.bottomLeft() + QPointF(-1, -0.35 * self._bias_radius)
        return centred(middle, QSizeF(2, 2) * self._bias_radius)

    def unit_at(self, point: QPointF) -> int | None:
        inside = point - self.column.topLeft()
        row = int(inside.y() * self._rows // self.column.height())
        column = int(inside.x() * self._columns // self.column.width())
        unit = row * self._columns + min(max(column, 0), self._columns - 1)
        is_inside = 0 <= row < self._rows
        return unit if is_inside and abs(point.x()) <= max(self.column.right(), 8) + 1 else None

    def bias_at(self, point: QPointF) -> int | None:
        if self._biases is None or self.is_strip:
            return None
        below_tile = self.bias_of(0).center().y() - self.heights[0]
        unit = int(np.abs(self.heights + below_tile - point.y()).argmin())
        place = self.bias_of(unit).adjusted(-4, -2, 1, 2)
        return unit if (place | self.bias_tags().get(unit, place)).contains(point) else None

    def bias_tags(self) -> dict[int, QRectF]:
        """The rectangle of each bias's label: left of its dot, so that it hides no neuron."""
        if self.is_strip or not (self.layer.has_bias and self._has_bias_numbers):
            return {}
        size = self.look.tag_size("b −0.00")
        to_middle = QPointF(-self._bias_radius - 1 - size.width() / 2, 0)
        return {
            unit: centred(self.bias_of(unit).center() + to_middle, size)
            for unit in range(self.n_drawn)
        }

    @property
    def _has_bias_numbers(self) -> bool:
        return (
            self.look.shows_numbers and self.pitch * self.look.zoom >= 40 * self.look.legible_zoom
        )

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        responses = np.zeros(self.layer.size) if self.responses is None else self.responses
        responses = responses[: self.n_drawn]
        if self.is_strip:
            self._paint_strip(painter, responses)
            return
        for unit, response in enumerate(responses):
            self._paint_tile(painter, unit, np.asarray(response))
        if self._biases is not None:
            self._paint_biases(painter, self._biases)
        if self.values is not None and self.pitch >= self.look.tag_size("0").height() - 2:
            for unit, value in compress(enumerate(self.values[: self.n_drawn]), self.is_placed):
                self._paint_value(painter, unit, value, float(np.mean(responses[unit])))

    def _paint_value(self, painter: QPainter, unit: int, value: float, shade: float) -> None:
        """Write a neuron's output: on its tile if legible, so that it is not taken for a weight."""
        tile, text = self.tile_of(unit), brief(value).removesuffix(".00")
        is_cramped = self.look.is_presented and self.tile < self.look.tag_size(text).width()
        if (
            is_cramped
            or self.tile * self.look.zoom < SMALLEST_WRITTEN_TILE * self.look.legible_zoom
        ):
            beside = tile.right() + 2 + self.look.tag_size(text).width() / 2
            self.look.tag(painter, QPointF(beside, tile.center().y()), text)
            return
        is_dark = qGray(theme.signed_colour(shade).rgb()) < 128
        size = min(self.look.font_size(self.look.small), int(self.tile / 2))
        width = QFontMetricsF(theme.font(size)).horizontalAdvance(text)
        painter.setFont(theme.font(max(min(size, int(size * (self.tile - 2) / width)), 1)))
        painter.setPen(Qt.GlobalColor.white if is_dark else Qt.GlobalColor.black)
        painter.drawText(tile, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)

    def _paint_strip(self, painter: QPainter, responses: np.ndarray) -> None:
        colours, column = theme.current(), self.column
        means = responses.reshape(self.n_drawn, -1).mean(axis=1, keepdims=True)
        shades = (means * self.is_placed[: self.n_drawn, None]).reshape(self._rows, self._columns)
        painter.save()
        if self.layer.grid:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        painter.drawImage(column, theme.signed_image(shades))
        painter.restore()
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if self.layer.grid and self.tile * self.look.zoom >= SMALLEST_RULED_CELL:
            painter.setPen(QPen(translucent(colours.faint, 0.5), 0))
            painter.drawRects([self.tile_of(unit) for unit in range(self.n_drawn)])
        painter.setPen(QPen(QColor(colours.validation if self.lit else colours.muted), 1))
        painter.drawRect(column)
        for unit in self.layer.off:
            painter.fillRect(self.tile_of(unit), QColor(colours.muted))
        if self._biases is not None and not self.layer.grid:
            beside = QRectF(self.bias_of(0).left(), column.top(), BIAS_STRIP_WIDTH, column.height())
            shades = strengths(self._biases[: self.n_drawn])
            painter.drawImage(beside, theme.signed_image(shades[:, None]))

    def _paint_tile(self, painter: QPainter, unit: int, response: np.ndarray) -> None:
        colours, tile, radius = theme.current(), self.tile_of(unit), ROUNDING * self.tile
        if not self.is_placed[unit]:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(QColor(colours.faint), 1, Qt.PenStyle.DotLine))
            painter.drawRoundedRect(tile, radius, radius)
            return
        is_off = unit in self.layer.off
        if is_off or response.ndim == 1:
            painter.setBrush(QColor(colours.well))
        elif response.ndim == 0:
            painter.setBrush(theme.signed_colour(float(response)))
        elif self.look.is_figure:  # a vector file keeps an image, but not an image used as a brush
            painter.drawImage(tile, _rounded_map(response))
            painter.setBrush(Qt.BrushStyle.NoBrush)
        else:
            painter.setBrush(_map_brush(response, tile))
        is_lit = unit in self.lit
        edge = colours.validation if is_lit else colours.faint if is_off else colours.muted
        painter.setPen(QPen(QColor(edge), 3 if is_lit else 1))
        painter.drawRoundedRect(tile, radius, radius)
        if is_off:
            cross = centred(tile.center(), tile.size() * 0.4)
            painter.setPen(QPen(QColor(colours.muted), 1.6, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(cross.topLeft(), cross.bottomRight())
            painter.drawLine(cross.topRight(), cross.bottomLeft())
        elif response.ndim == 1:
            across = np.linspace(tile.left() + 2, tile.right() - 2, response.size)
            curve = pyqtgraph.arrayToQPath(across, tile.center().y() - 0.36 * self.tile * response)
            painter.strokePath(curve, QPen(QColor(colours.accent), 1.6))

    def _paint_biases(self, painter: QPainter, biases: np.ndarray) -> None:
        colours = theme.current()
        for unit, strength in enumerate(strengths(biases)[: self.n_drawn]):
            dot, is_frozen = self.bias_of(unit), unit in self.layer.frozen_biases
            painter.setPen(QPen(QColor(colours.muted), 1))
            painter.setBrush(QColor(colours.faint) if is_frozen else theme.signed_colour(strength))
            painter.drawEllipse(dot)
        for unit, place in self.bias_tags().items():
            half = self.look.tag_size(text := f"b {brief(biases[unit])}").width() / 2
            self.look.tag(painter, QPointF(place.right() - half, place.center().y()), text)


def _differ(new: np.ndarray | None, old: np.ndarray | None, by: float) -> bool:
    if new is None or old is None:
        return new is not old
    return new.shape != old.shape or bool(np.abs(new - old).max() > by)


def _map_brush(response: np.ndarray, tile: QRectF) -> QBrush:
    brush = QBrush(theme.signed_image(response[::-1]))  # the second input rises up the tile
    # A brush repeats, so the map overhangs the tile, or its far edge would bleed in.
    scale = tile.width() / (len(response) - 1)
    left, top = tile.left() - scale / 2, tile.top() - scale / 2
    brush.setTransform(QTransform(scale, 0, 0, scale, left, top))
    return brush


def _rounded_map(response: np.ndarray) -> QImage:
    image = QImage(FIGURE_TILE_PIXELS, FIGURE_TILE_PIXELS, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    tile, radius = QRectF(image.rect()), ROUNDING * FIGURE_TILE_PIXELS
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_map_brush(response, tile))
        painter.drawRoundedRect(tile, radius, radius)
    return image
