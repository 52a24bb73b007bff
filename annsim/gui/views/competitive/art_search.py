"""A drawing of ART's two layers: the categories above, the input and the comparison below."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from annsim.analysis.families.art import CategorySearch
from annsim.gui.system import theme
from annsim.gui.views.competitive.art_moments import (
    OUTCOME,
    TEST,
    TOP_DOWN,
    InputSearch,
    SearchMoment,
    amount,
    match_text,
)
from annsim.gui.widgets.painted_arrow import draw_arrow
from annsim.gui.widgets.painted_text import write
from annsim.gui.widgets.painting import translucent
from annsim.gui.widgets.pattern_pad import as_picture, draw_pattern
from annsim.i18n import _
from annsim.notation import symbol

INPUT, TEMPLATE, SHARED, GAUGE = range(4)  # the places along the lower layer
UPPER_SHARE, LOWER_SHARE = 0.3, 0.42  # of the height that is not text, for the images
NARROWEST_WITH_WORDS = 36  # in units of the font size
FEWEST_PLACES = 5  # in the upper layer, so that its first cards are not huge


def _line_height() -> float:
    return 1.35 * theme.current().small


def _write(painter: QPainter, place: QRectF, text: str, colour: str, bold: bool = False) -> None:
    write(painter, place, text, colour, theme.current().small, bold)


def _line_of(box: QRectF, number: int) -> QRectF:
    """A line of text in a box, counted from 0 at its top or from −1 at its bottom."""
    top = (box.top() if number >= 0 else box.bottom()) + number * _line_height()
    return QRectF(box.left(), top, box.width(), _line_height())


def _top(box: QRectF) -> QPointF:
    return QPointF(box.center().x(), box.top() - 3)


def _bottom(box: QRectF) -> QPointF:
    return QPointF(box.center().x(), box.bottom() + 3)


class SearchBoard(QWidget):
    """A widget that draws one moment of ART's search.

    Categories keep their order. Where there is no room for all, those that are tried are kept.
    """

    def __init__(self) -> None:
        super().__init__()
        self.presented: InputSearch | None = None
        self.moment = SearchMoment(OUTCOME)
        self.setAccessibleName(_("Categories"))
        self.setMinimumHeight(round(7 * _line_height()))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_moment(self, presented: InputSearch, moment: SearchMoment) -> None:
        self.presented, self.moment = presented, moment
        self.update()

    @property
    def _room_for_images(self) -> float:
        return self.height() - 4 * _line_height() - 6

    @property
    def _is_narrow(self) -> bool:
        """Whether the lower layer has room for its numbers only, and not for words."""
        return self.width() < NARROWEST_WITH_WORDS * theme.current().small

    def _cards(self, search: CategorySearch, has_new: bool) -> tuple[dict[int, QRectF], QRectF]:
        """The cards that fit, by index in `search.units`, and the place after the last of them."""
        width_of = QFontMetricsF(theme.font(theme.current().small)).horizontalAdvance
        narrowest = max(map(width_of, ["0.000", "+000", _("reset"), _("new")])) + theme.scaled(8)
        side, n_places = UPPER_SHARE * self._room_for_images, max(int(self.width() // narrowest), 2)
        has_last = has_new or search.units.size > n_places
        on_trial = search.tried[self.moment.turn :][:1]
        ranked = dict.fromkeys([*on_trial, *search.tried, *range(search.units.size)])
        shown = sorted(list(ranked)[: n_places - has_last])
        count = len(shown) + has_last
        pitch = min(self.width() / max(count, FEWEST_PLACES), side + 2 * _line_height())
        pitch = max(pitch, narrowest)
        left, height = (
            (self.width() - count * pitch) / 2,
            min(side, pitch - 10) + 2 * _line_height(),
        )
        places = [QRectF(left + i * pitch + 2, 3, pitch - 4, height) for i in range(len(shown) + 1)]
        return dict(zip(shown, places, strict=False)), places[-1]

    def _lower(self, place: int) -> QRectF:
        """The box of one part of the lower layer: an image above two lines of text."""
        pitch = self.width() / 4
        height = min(LOWER_SHARE * self._room_for_images, 0.7 * pitch) + 2 * _line_height()
        return QRectF(place * pitch, self.height() - height, pitch, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (presented := self.presented) is None:
            return
        search, colours, p = presented.search, theme.current(), symbol("p")
        cards, last = self._cards(search, presented.starts_category)
        is_over = self.moment.turn == len(search.tried)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            title = " ".join([_("input"), presented.name]).strip()
            self._paint_lower(painter, INPUT, title, p, search.features)
            for index, card in cards.items():
                self._paint_category(painter, search, index, card)
            if is_over and presented.starts_category:
                self._paint_card(painter, last, "+", search.features, _("new"), colours.accent)
                draw_arrow(
                    painter, QLineF(_top(self._lower(INPUT)), _bottom(last)), colours.accent, 2.5
                )
            elif hidden := search.units.size - len(cards):
                _write(painter, last, f"+{hidden}", colours.muted)
            if not is_over:
                self._paint_try(painter, search, cards)

    def _paint_category(
        self, painter: QPainter, search: CategorySearch, index: int, card: QRectF
    ) -> None:
        colours, moment = theme.current(), self.moment
        decided = search.tried[: moment.turn + (moment.phase == OUTCOME)]
        foot, colour = f"{search.choice_values[index]:.2f}", ""
        if index in decided and index in search.resets:
            foot, colour = _("reset"), colours.negative
        elif index in search.tried[moment.turn :][:1]:
            colour = colours.validation if index in decided else colours.accent
        title = f"{search.units[index] + 1}"
        self._paint_card(painter, card, title, search.templates[index], foot, colour)

    def _paint_try(
        self, painter: QPainter, search: CategorySearch, cards: dict[int, QRectF]
    ) -> None:
        """Paint the signals of one category's try, as far as the moment's phase."""
        colours, p, phase = theme.current(), symbol("p"), self.moment.phase
        index, start = search.tried[self.moment.turn], _top(self._lower(INPUT))
        is_reset, foot, aside = (
            index in search.resets,
            _bottom(cards[index]),
            cards[index].width() / 4,
        )
        ink = colours.accent
        if phase == OUTCOME:
            ink = colours.faint if is_reset else colours.validation
        if phase < TOP_DOWN:
            for other in cards.keys() - search.tried[: self.moment.turn + 1]:
                draw_arrow(painter, QLineF(start, _bottom(cards[other])), colours.faint)
        draw_arrow(painter, QLineF(start, foot - QPointF(aside, 0)), ink, 2.5)
        if phase < TOP_DOWN:
            return
        template = search.templates[index]
        draw_arrow(painter, QLineF(foot, _top(self._lower(TEMPLATE))), ink, 2.5)
        self._paint_lower(painter, TEMPLATE, _("expectation"), "w", template, "∧")
        shared = np.minimum(search.features, template)
        self._paint_lower(painter, SHARED, _("shared"), f"{p}∧w", shared, "=")
        if phase >= TEST:
            bar = self._paint_gauge(painter, search, index)
            if phase == OUTCOME and is_reset:
                start = QPointF(bar.center().x(), self._lower(GAUGE).top())
                draw_arrow(painter, QLineF(start, foot + QPointF(aside, 0)), colours.negative, 2.5)

    def _paint_gauge(self, painter: QPainter, search: CategorySearch, index: int) -> QRectF:
        """Paint the match as a bar with a tick at the vigilance, and return the bar's rectangle."""
        colours, box, is_reset = theme.current(), self._lower(GAUGE), index in search.resets
        ink, rho = colours.negative if is_reset else colours.validation, search.vigilances[index]
        middle, thick = box.center().y() - _line_height() / 2, theme.scaled(10)
        bar = QRectF(box.left() + 0.08 * box.width(), middle - thick / 2, 0.84 * box.width(), thick)
        painter.fillRect(bar, QColor(colours.border))
        painter.fillRect(
            bar.adjusted(0, 0, (search.matches[index] - 1) * bar.width(), 0), QColor(ink)
        )
        mark = bar.left() + rho * bar.width()
        painter.setPen(QPen(QColor(colours.text), theme.scaled(1.5)))
        painter.drawLine(QLineF(mark, bar.top() - thick / 3, mark, bar.bottom() + thick / 3))
        over_mark = QRectF(
            mark - thick, bar.top() - thick / 2 - _line_height(), 2 * thick, _line_height()
        )
        _write(painter, over_mark, "ρ", colours.text)
        match, test = match_text(search, index), f"{'<' if is_reset else '≥'} {rho:g}"
        lines = (match, test) if self._is_narrow else (_("match"), f"{match} {test}")
        _write(painter, _line_of(box, -2), lines[0], colours.muted)
        _write(painter, _line_of(box, -1), lines[1], ink, bold=True)
        return bar

    def _paint_lower(
        self, painter: QPainter, place: int, title: str, letters: str, w: np.ndarray, sign: str = ""
    ) -> None:
        """Paint an image of the lower layer, with its size, and any sign that stands before it."""
        colours, box = theme.current(), self._lower(place)
        area = box.adjusted(0, 0, 0, -2 * _line_height())
        for_sign = 0.6 * colours.large
        self._paint_image(painter, area.adjusted(for_sign, 0, -for_sign, 0), w)
        size = f"= {amount(w.sum())}"
        lines = (f"|{letters}|", size) if self._is_narrow else (title, f"|{letters}| {size}")
        _write(painter, _line_of(box, -2), lines[0], colours.muted)
        _write(painter, _line_of(box, -1), lines[1], colours.text)
        write(painter, area.translated(-box.width() / 2, 0), sign, colours.text, colours.large)

    def _paint_card(
        self, painter: QPainter, card: QRectF, title: str, w: np.ndarray, foot: str, colour: str
    ) -> None:
        """Paint a category. `colour` is that of its state in the search, if it has one."""
        colours = theme.current()
        painter.setPen(QPen(QColor(colour or colours.border), theme.scaled(1.8 if colour else 1)))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(card, 6, 6)
        _write(painter, _line_of(card, 0), title, colours.text)
        _write(painter, _line_of(card, -1), foot, colour or colours.muted)
        painter.setOpacity(0.4 if colour == colours.negative else 1)
        self._paint_image(painter, card.adjusted(3, _line_height(), -3, -_line_height()), w)
        painter.setOpacity(1)

    def _paint_image(self, painter: QPainter, room: QRectF, w: np.ndarray) -> None:
        """Paint an input or a template, as large as fits in the middle of `room`."""
        presented = self.presented
        assert presented is not None
        picture = as_picture(2 * w - 1, presented.shape)
        rows, columns = (1, 1) if presented.is_fuzzy else picture.shape
        cell = min(room.height() / rows, min(room.width(), 1.5 * room.height()) / columns)
        cell = math.floor(cell) or cell
        area = QRectF(0, 0, cell * columns, cell * rows)
        area.moveCenter(room.center())
        if presented.is_fuzzy:
            _paint_box(painter, area, w, presented.search.features)
        else:
            draw_pattern(painter, QRectF(area.toRect()), picture)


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
    painter.setPen(QPen(QColor(colours.positive), 1))
    painter.setBrush(translucent(colours.positive, 0.35))
    painter.drawRects([box.normalized() for box in boxes])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.text))
    radius = min(theme.scaled(2.2), max(area.width() / x.size / 3, 0.7))
    for dot in dots:
        painter.drawEllipse(dot, radius, radius)
