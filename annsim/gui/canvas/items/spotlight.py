"""What is drawn over the network to single out a neuron, a bias or a weight."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from annsim.gui.system import theme
from annsim.gui.widgets.painting import translucent
from annsim.project.edits.neurons import Bias, Neuron, Part, Weight

if TYPE_CHECKING:
    from annsim.gui.canvas.items.link import LinkItem
    from annsim.gui.canvas.scene import NetworkScene

DIMMED_LINK, DIMMED_NEURON = 0.16, 0.35


class Spotlight(QGraphicsItem):
    """An item over the network that highlights some parts, and dims the rest.

    The items beneath are only made more transparent, which reuses their cached pixels.
    """

    def __init__(self, drawing: "NetworkScene") -> None:
        super().__init__()
        self._drawing = drawing
        self._neuron: Neuron | None = None
        self._marked: list[Part] = []
        self._bounds = QRectF()
        self.setZValue(1.5)

    def aim(self, neuron: Neuron | None, marked: list[Part]) -> None:
        """Dim all that `neuron` does not touch, and outline the parts that are `marked`."""
        drawing = self._drawing
        self.prepareGeometryChange()
        self._neuron = neuron if neuron and neuron.is_in(drawing.network) else None
        self._marked = [part for part in marked if part.is_in(drawing.network)]
        touching = self._touching()
        near = {name for item in touching for name in item.link.ends}
        for link in drawing.links.values():
            stays = self._neuron is None or (link in touching and link.has_heat_map)
            link.setOpacity(1 if stays else DIMMED_LINK)
        for name, layer in drawing.layers.items():
            stays = self._neuron is None or name in near or name == self._neuron.layer
            layer.neurons.setOpacity(1 if stays else DIMMED_NEURON)

        self._bounds = QRectF()
        for part in [*self._marked, *filter(None, [self._neuron])]:
            self._bounds |= drawing.bounds_of(part)
        for link in touching:
            self._bounds |= link.boundingRect()
        self.update()

    def _touching(self) -> list["LinkItem"]:
        name = self._neuron and self._neuron.layer
        return [item for ends, item in self._drawing.links.items() if name in ends]

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        colours, drawing = theme.current(), self._drawing
        if self._neuron is not None:
            self._veil_the_rest_of_its_layer(painter, self._neuron)
            for link in self._touching():
                link.paint_alone(painter, self._neuron)
            self._outline(painter, self._neuron, colours.text)
        for part in self._marked:
            if isinstance(part, Weight):
                drawing.links[part.ends].paint_alone(painter, part, halo=True)
            else:
                self._outline(painter, part, colours.accent)

    def _veil_the_rest_of_its_layer(self, painter: QPainter, neuron: Neuron) -> None:
        item = self._drawing.layers[neuron.layer]
        column = item.mapRectToScene(item.neurons.column).adjusted(-8, 0, 2, 2)
        tile = self._drawing.place_of(neuron)
        above, below = QRectF(column), QRectF(column)
        above.setBottom(tile.top() - 1)
        below.setTop(tile.bottom() + 0.1 * item.neurons.tile)
        for rest in (above, below):
            painter.fillRect(rest, translucent(theme.current().surface, 1 - DIMMED_NEURON))

    def _outline(self, painter: QPainter, part: Neuron | Bias, colour: str) -> None:
        ring = self._drawing.place_of(part).adjusted(-1.5, -1.5, 1.5, 1.5)
        radius = ring.height() * (0.5 if isinstance(part, Bias) else 0.2)
        painter.setPen(QPen(QColor(colour), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(ring, radius, radius)
