"""A drawing of one input beside ART's categories, each marked with its result in the search."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from annsim.analysis.families.art import CategorySearch
from annsim.gui.system import theme
from annsim.gui.widgets.painted_text import write
from annsim.gui.widgets.pattern_pad import as_picture, pattern_image
from annsim.i18n import _

SMALLEST_SIDE, LARGEST_SIDE = 26.0, 96.0  # of a template's image
GAP, BAR = 5.0, 5.0


@dataclass(frozen=True)
class InputSearch:
    """ART's search for one input, and what is needed to draw its templates."""

    search: CategorySearch
    name: str  # of the input
    is_fuzzy: bool  # so a template is drawn as a box, and not as an image
    shape: tuple[int, int] | None
    starts_category: bool


class SearchBoard(QWidget):
    """A widget with a card for the input and for each of ART's categories.

    Categories keep their order. Where there is no room for all, those that were tried are kept.
    """

    def __init__(self) -> None:
        super().__init__()
        self.presented: InputSearch | None = None
        self.setAccessibleName(_("Categories"))
        self.setMinimumHeight(80)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_search(self, presented: InputSearch) -> None:
        self.presented = presented
        self.update()

    def _card_size(self, side: float) -> tuple[float, float]:
        small = theme.current().small
        metrics = QFontMetrics(theme.font(small - 1))
        outcomes = _("resonates"), _("{turn}. reset").format(turn=10)
        width = max(side, *map(metrics.horizontalAdvance, outcomes)) + 8
        return width + GAP, side + 2 * (small + 3) + BAR + 6 + GAP

    def _arrangement(self, count: int) -> tuple[float, int, int]:
        """The largest image size at which `count` cards fit, and their columns and rows."""
        for side in np.arange(LARGEST_SIDE, SMALLEST_SIDE - 1, -2).tolist():
            width, height = self._card_size(side)
            columns, rows = int((self.width() - 2 * GAP) // width) - 1, int(self.height() // height)
            if columns > 0 and columns * rows >= max(count, 4):
                break
        return side, max(columns, 1), max(rows, 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (presented := self.presented) is None:
            return
        search, colours = presented.search, theme.current()
        side, columns, rows = self._arrangement(search.units.size + 1)
        width, height = self._card_size(side)

        def card(place: int) -> QRectF:
            down, across = divmod(place, columns)
            return QRectF(
                2 * GAP + (across + 1) * width, 2 + down * height, width - GAP, height - GAP
            )

        shown = _categories_to_draw(search, columns * rows - presented.starts_category)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            own = card(0).translated(-width - 2 * GAP + 1, 0)
            self._paint_card(painter, own, side, _("input"), search.features, colours.text)
            self._write_outcome(painter, own, presented.name, colours.muted)
            for place, index in enumerate(shown):
                self._paint_category(painter, card(place), side, search, index)
            last = card(len(shown))
            if presented.starts_category:
                self._paint_card(painter, last, side, "+", search.features, colours.accent)
                self._write_outcome(painter, last, _("new"), colours.accent)
            if hidden := search.units.size - len(shown):
                below = QRectF(own.left(), own.bottom() + 2, own.width(), colours.small + 4)
                more = _("{count:,} more").format(count=hidden)
                write(painter, below, more, colours.muted, colours.small)

    def _paint_category(
        self, painter: QPainter, card: QRectF, side: float, search: CategorySearch, index: int
    ) -> None:
        colours, match = theme.current(), search.matches[index]
        edge, outcome = colours.border, ""
        if index in search.resets:
            edge = colours.negative
            outcome = _("{turn}. reset").format(turn=search.tried.index(index) + 1)
        elif index in search.tried:
            edge, outcome = colours.validation, _("resonates")
        title = f"{search.units[index] + 1}"
        self._paint_card(painter, card, side, title, search.templates[index], edge)
        if not outcome:
            return
        self._write_outcome(painter, card, outcome, edge)
        bar = QRectF(card.left() + 5, card.top() + colours.small + side + 7, card.width() - 10, BAR)
        painter.fillRect(bar, QColor(colours.border))
        painter.fillRect(bar.adjusted(0, 0, (min(match, 1) - 1) * bar.width(), 0), QColor(edge))
        mark = bar.left() + search.vigilances[index] * bar.width()
        painter.setPen(QPen(QColor(colours.text), 1.5))
        painter.drawLine(QLineF(mark, bar.top() - 1.5, mark, bar.bottom() + 1.5))

    def _write_outcome(self, painter: QPainter, card: QRectF, text: str, colour: str) -> None:
        small = theme.current().small
        line = QRectF(card.left() + 1, card.bottom() - small - 5, card.width() - 2, small + 4)
        write(painter, line, text, colour, small - 1)

    def _paint_card(
        self, painter: QPainter, card: QRectF, side: float, title: str, w: np.ndarray, edge: str
    ) -> None:
        presented, colours = self.presented, theme.current()
        assert presented is not None
        painter.setPen(QPen(QColor(edge), 2 if edge in (colours.validation, colours.accent) else 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(card, 6, 6)
        top = QRectF(card.left(), card.top(), card.width(), colours.small + 4)
        write(painter, top, title, colours.text, colours.small - 1)
        area = QRectF(card.center().x() - side / 2, top.bottom(), side, side)
        if presented.is_fuzzy:
            _paint_box(painter, area, w, presented.search.features)
            return
        picture = as_picture(2 * w - 1, presented.shape)
        cell = side / max(picture.shape)
        cell = math.floor(cell) or cell
        fitted = QRectF(0, 0, cell * picture.shape[1], cell * picture.shape[0])
        fitted.moveCenter(area.center())
        painter.drawImage(fitted.toRect(), pattern_image(picture))


def _categories_to_draw(search: CategorySearch, room: int) -> list[int]:
    """The indices in `search.units` of at most `room` categories to draw.

    The last one tried has priority, then the others that were tried, and then the rest.
    """
    ranked = dict.fromkeys([*search.tried[-1:], *search.tried, *range(search.units.size)])
    return sorted(list(ranked)[:room])


def _paint_box(painter: QPainter, area: QRectF, w: np.ndarray, features: np.ndarray) -> None:
    """Paint the range of values that a fuzzy ART category has learned, and a sample as dots.

    With two features the range is a rectangle. Otherwise there is a vertical bar for each feature.
    """
    colours, (low, flipped), x = theme.current(), np.split(w, 2), np.split(features, 2)[0]
    high = 1 - flipped
    painter.fillRect(area, QColor(colours.well))
    inner = area.adjusted(2, 2, -2, -2)

    def at(across: float, up: float) -> QPointF:
        return inner.bottomLeft() + QPointF(across * inner.width(), -up * inner.height())

    if x.size == 2:
        boxes, dots = [QRectF(at(*low), at(*high))], [at(*x)]
    else:
        middles, half = (np.arange(x.size) + 0.5) / x.size, 0.3 / x.size
        ends = zip(middles, low, high, strict=True)
        boxes = [QRectF(at(m - half, bottom), at(m + half, top)) for m, bottom, top in ends]
        dots = list(map(at, middles, x))
    wash = QColor(colours.positive)
    painter.setPen(QPen(wash, 1))
    wash.setAlphaF(0.35)
    painter.setBrush(wash)
    painter.drawRects([box.normalized() for box in boxes])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.text))
    radius = min(2.2, max(area.width() / x.size / 3, 0.7))
    for dot in dots:
        painter.drawEllipse(dot, radius, radius)
