"""A dark tooltip, and where to put such a box so that it covers little."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from annsim.gui.system import theme

GAP, PADDING = 8, 10
WRAPPED = int(Qt.TextFlag.TextWordWrap)


def kept_inside(place: QRect, view: QRect) -> QRect:
    """`place`, moved as little as will put it inside `view`."""
    view = view.adjusted(GAP, GAP, -GAP, -GAP)
    left = max(view.left(), min(place.left(), view.right() - place.width()))
    top = max(view.top(), min(place.top(), view.bottom() - place.height()))
    return QRect(QPoint(left, top), place.size())


def place_beside(size: QSize, subject: QRect, view: QRect) -> QRect:
    """The place for a box to the right of `subject`, or to its left if `view` ends too soon."""
    place = QRect(QPoint(), size)
    place.moveCenter(subject.center())
    place.moveLeft(subject.right() + GAP)
    if place.right() > view.right() - GAP:
        place.moveRight(subject.left() - GAP)
    return kept_inside(place, view)


def clearest_place(
    size: QSize, subject: QRect, others: Sequence[QRect], view: QRect, corners: bool = False
) -> QRect:
    """The place for a box next to `subject` that covers least of it, and then least of `others`.

    With `corners`, the corners and edges of the view are considered too.
    """
    width, height = size.width(), size.height()
    lefts = [subject.center().x() - width // 2, subject.right() + GAP, subject.left() - GAP - width]
    tops = [subject.bottom() + GAP, subject.top() - GAP - height]
    tops.append(subject.center().y() - height // 2)
    if corners:
        lefts, tops = [*lefts, view.right(), view.left()], [*tops, view.bottom(), view.top()]
    places = [kept_inside(QRect(QPoint(x, y), size), view) for x in lefts for y in tops]

    def covered(place: QRect, rects: Sequence[QRect]) -> int:
        shared = [place.intersected(rect) for rect in rects]
        return sum(part.width() * part.height() for part in shared)

    return min(places, key=lambda place: (covered(place, [subject]), covered(place, others)))


class Hint(QWidget):
    """A dark tooltip with a title in bold, any details, and under them what the user can do."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.title = self.details = self.advice = ""
        self._is_refusal = False
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def say(
        self, title: str, advice: str = "", is_refusal: bool = False, details: str = ""
    ) -> None:
        self.title, self.details, self.advice = title, details, advice
        self._is_refusal = is_refusal
        parts = [(title, True, 1.0), (details, False, 1.0), (advice, False, 0.75)]
        parts = [(text, is_bold, opacity) for text, is_bold, opacity in parts if text or is_bold]
        self.setAccessibleName(" ".join(text for text, *_look in parts))
        room = QRect(PADDING, PADDING - 3, 32 * theme.current().small, 1000)
        self._lines = []
        for text, is_bold, opacity in parts:
            font = theme.font(theme.current().small, is_bold)
            place = QFontMetrics(font).boundingRect(room, WRAPPED, text).adjusted(0, 0, 2, 0)
            self._lines.append((text, font, opacity, place))
            room.setTop(place.bottom() + 3)
        width = max(place.width() for *_look, place in self._lines)
        self.resize(width + 2 * PADDING, room.top() + PADDING - 4)
        self.raise_()
        self.show()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.alarm if self._is_refusal else colours.text))
            painter.drawRoundedRect(QRectF(self.rect()), 7, 7)
            painter.setPen(QColor(colours.surface))
            for text, font, opacity, place in self._lines:
                painter.setFont(font)
                painter.setOpacity(opacity)
                painter.drawText(place, WRAPPED, text)
