"""Where the neurons, links and weights go in the diagram of backpropagation."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainterPath

from annsim.gui.system import theme
from annsim.gui.widgets.painting import centred

# Sizes are in units of the font size.
LEAST_GAP, TAG_HEIGHT = 2.0, 1.4
TALL_CARD, LOW_CARD = 3.4, 1.5  # with the name above the value, and beside it
VALUE_SIZE = 1.2  # on a tall card
PILL_PLACES = (0.5, 0.6, 0.4, 0.68, 0.32, 0.76, 0.24, 0.84, 0.16)  # along a link, the best first


class TextWidths(NamedTuple):
    """The room that the longest texts need, in units of the font size."""

    value: float  # on a tall card
    named_value: float  # on a low card
    note: float  # beside an output


class FlowLayout:
    """A column of cards for each layer. A card has its δ above it and its bias below it.

    The font is as large as the room allows. If even the theme's smallest is too large, the diagram
    is laid out for a larger `size`, and drawn at `scale`.
    """

    def __init__(self, columns: Sequence[Sequence[int]], room: QSizeF, widths: TextWidths) -> None:
        colours, most_rows = theme.current(), max(map(len, columns))
        self.heading_height = 1.4 * colours.small
        across = len(columns) * (widths.named_value + LEAST_GAP) - LEAST_GAP + widths.note
        down = most_rows * (LOW_CARD + 2 * TAG_HEIGHT + 0.15)
        height = max(room.height() - self.heading_height, 1)
        roomy = across + (len(columns) - 1) * 2 * LEAST_GAP  # with space for the weights
        fitting = min(room.width() / roomy, height / down)
        self.font_size = font = int(min(max(fitting, colours.small), 1.2 * colours.normal + 2))
        least_height = down * font + self.heading_height
        self.scale = max(min(room.width() / (across * font), room.height() / least_height, 1), 0.01)
        self.size = room / self.scale

        height = self.size.height() - self.heading_height
        self.is_tall = height / most_rows >= (TALL_CARD + 2 * TAG_HEIGHT + 0.4) * font
        card = (
            QSizeF(widths.value, TALL_CARD)
            if self.is_tall
            else QSizeF(widths.named_value, LOW_CARD)
        )
        card *= font
        pitch = (self.size.width() - widths.note * font - card.width() - 2) / (len(columns) - 1)
        self.cards: dict[int, QRectF] = {}
        self.middles = [2 + card.width() / 2 + index * pitch for index in range(len(columns))]
        self._lanes: list[list[float]] = []  # the heights at which a link can pass each column
        self._column_of = {unit: index for index, units in enumerate(columns) for unit in units}
        for middle, units in zip(self.middles, columns, strict=True):
            slot = height / max(len(units), 1)
            for place, unit in enumerate(units):
                centre = QPointF(middle, self.heading_height + (place + 0.5) * slot)
                self.cards[unit] = centred(centre, card)
            inset = 0.8 * font  # so that a weight on an outermost lane is inside the diagram
            lanes = (min(max(i * slot, inset), height - inset) for i in range(len(units) + 1))
            self._lanes.append([self.heading_height + lane for lane in lanes])
        self._half_card, self.pitch = card.width() / 2, pitch

    def above(self, unit: int) -> QRectF:
        card, height = self.cards[unit], TAG_HEIGHT * self.font_size
        return QRectF(card.left(), card.top() - height - 2, card.width(), height)

    def below(self, unit: int) -> QRectF:
        card = self.cards[unit]
        return QRectF(card.left(), card.bottom() + 2, card.width(), TAG_HEIGHT * self.font_size)

    def link(self, source: int, target: int) -> QPainterPath:
        """The curve from one card to another. It passes between the cards of layers it skips."""
        start, end = self.cards[source], self.cards[target]
        path = QPainterPath(QPointF(start.right(), start.center().y()))
        for column in range(self._column_of[source] + 1, self._column_of[target]):
            wanted = (start.center().y() + end.center().y()) / 2
            lane = min(self._lanes[column], key=lambda height: abs(height - wanted))
            _curve_to(path, QPointF(self.middles[column] - self._half_card, lane))
            path.lineTo(self.middles[column] + self._half_card, lane)
        _curve_to(path, QPointF(end.left(), end.center().y()))
        return path


def free_place(
    path: QPainterPath, size: QSizeF, taken: list[QRectF], others: list[QPointF]
) -> QRectF | None:
    """A place on a link for its weight that overlaps nothing `taken`, if there is one.

    `others` are points on the other links. The place is as far from a crossing as it need be.
    """
    places = [centred(point_along(path, share), size) for share in PILL_PLACES]
    free = [it for it in places if not any(map(it.adjusted(-2, -2, 2, 2).intersects, taken))]

    def is_at_crossing(place: QRectF) -> bool:
        return any(map(place.contains, others))

    return min(free, key=is_at_crossing, default=None)


def point_along(path: QPainterPath, share: float) -> QPointF:
    return path.pointAtPercent(path.percentAtLength(share * path.length()))


def _curve_to(path: QPainterPath, end: QPointF) -> None:
    start = path.currentPosition()
    middle = (start.x() + end.x()) / 2
    path.cubicTo(QPointF(middle, start.y()), QPointF(middle, end.y()), end)
