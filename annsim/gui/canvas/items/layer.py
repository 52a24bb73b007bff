"""A layer on the canvas: a card that holds its neurons, with a port to drag links from."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from annsim.gui.canvas.items.detail import TALLEST_COLUMN, DrawingStyle
from annsim.gui.canvas.items.neurons import LARGEST_PITCH, NeuronsItem
from annsim.gui.canvas.wording import card_detail
from annsim.gui.system import theme
from annsim.gui.widgets.painted_text import write
from annsim.gui.widgets.painting import centred
from annsim.network.model import Layer

WIDTH, HEADER, FOOTER, BARE_FOOTER = 108.0, 48.0, 36.0, 12.0
PORT_RADIUS, BUTTON_RADIUS, REACH = 6.0, 9.5, 13.0


def full_height(layer: Layer) -> float:
    """The height of a layer's card on a canvas with room to spare."""
    return min(LARGEST_PITCH * layer.size, TALLEST_COLUMN) + HEADER + FOOTER


class LayerItem(QGraphicsItem):
    """The card of a layer. Its position is the middle of its column of neurons."""

    def __init__(
        self,
        layer: Layer,
        look: DrawingStyle,
        is_faulty: bool = False,
        has_buttons: bool = False,
        n_drawn: int | None = None,
        n_members: int = 1,
    ) -> None:
        """Only `n_drawn` neurons are drawn. `n_members` is the size of a committee, or 1."""
        super().__init__()
        self._n_members = n_members
        self.layer, self.look, self.is_faulty = layer, look, is_faulty
        self._is_chosen = self.is_lit = False
        self.neurons = NeuronsItem(layer, look, WIDTH, n_drawn or layer.size, self)
        column = self.neurons.column
        footer = FOOTER if has_buttons else BARE_FOOTER
        width = max(WIDTH, column.width() + 2 * BARE_FOOTER)
        self.card = QRectF(
            -width / 2, column.top() - HEADER, width, column.height() + HEADER + footer
        )
        self.title = QRectF(self.card.left() + 7, self.card.top() + 6, width - 14, 20)
        self.port = QPointF(self.card.right(), self.card.top() + 25)
        level = column.bottom() + FOOTER - 15
        # The − and + buttons, keyed by the change that each makes to the layer's size.
        self.buttons = {-1: QPointF(-14, level), 1: QPointF(14, level)} if has_buttons else {}
        self.setPos(*layer.position)
        look.cache(self)

    def lift_neurons(self) -> None:
        """Detach the neurons from the card, so that links pass over the card but under them."""
        self.neurons.setParentItem(None)  # type: ignore[arg-type]
        self.neurons.setZValue(1.2)
        self.displace(QPointF())

    def displace(self, by: QPointF) -> None:
        for item in (self, self.neurons):
            item.setPos(QPointF(*self.layer.position) + by)

    @property
    def scene_card(self) -> QRectF:
        return self.mapRectToScene(self.card)

    def unit_points(self, units: np.ndarray, side: int | np.ndarray) -> np.ndarray:
        """The left (−1) or right (1) edge of some neurons in the scene, as x + iy."""
        across = self.x() + side * self.neurons.column.width() / 2
        return across + 1j * (self.y() + self.neurons.heights[units])

    def is_near(self, spot: QPointF, scene_point: QPointF) -> bool:
        return QLineF(self.mapToScene(spot), scene_point).length() <= REACH

    def show_placed(self, is_placed: np.ndarray) -> None:
        if not np.array_equal(is_placed, self.neurons.is_placed):
            self.neurons.is_placed = is_placed
            self.neurons.update()
            self.update()

    def choose(self, is_chosen: bool) -> None:
        if is_chosen != self._is_chosen:
            self._is_chosen = is_chosen
            self.update()

    def light(self, is_lit: bool) -> None:
        """Highlight the card, to show that what is being dragged may be dropped on it."""
        if is_lit != self.is_lit:
            self.is_lit = is_lit
            self.update()

    def boundingRect(self) -> QRectF:
        return self.card.adjusted(-3, -3, PORT_RADIUS + 3, 3)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        colours, layer, look = theme.current(), self.layer, self.look
        marks = [
            (self.is_lit, colours.validation),
            (self._is_chosen, colours.accent),
            (self.is_faulty, colours.alarm),
        ]
        marked = next((colour for holds, colour in marks if holds), None)
        edge = colours.faint if look.is_figure else colours.border
        painter.setPen(QPen(QColor(marked or edge), 2 if marked else 1))
        painter.setBrush(QColor(colours.surface))
        painter.drawRoundedRect(self.card, 10, 10)

        detail = card_detail(layer, int(self.neurons.is_placed.sum()), self._n_members)
        write(painter, self.title, layer.name, colours.text, look.font_size(look.normal), True)
        below = self.title.translated(0, 19)
        write(painter, below, detail, colours.muted, look.font_size(look.small))
        if not look.has_controls:
            return

        painter.setPen(QPen(QColor(colours.accent), 2))
        painter.drawEllipse(self.port, PORT_RADIUS, PORT_RADIUS)
        for step, middle in self.buttons.items():
            painter.setPen(QPen(QColor(colours.border), 1))
            painter.setBrush(QColor(colours.well))
            painter.drawEllipse(centred(middle, QSizeF(2, 2) * BUTTON_RADIUS))
            painter.setPen(QPen(QColor(colours.text if layer.size + step else colours.faint), 1.4))
            painter.drawLine(middle - QPointF(3.5, 0), middle + QPointF(3.5, 0))
            if step > 0:
                painter.drawLine(middle - QPointF(0, 3.5), middle + QPointF(0, 3.5))
