"""Widgets that float over the canvas, and so stay legible at any zoom: a hint and two editors."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFocusEvent, QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from annsim.gui.system import theme

GAP, PADDING = 8, 10
WRAPPED = int(Qt.TextFlag.TextWordWrap)


def kept_inside(place: QRect, view: QRect) -> QRect:
    """`place`, moved as little as will put it inside `view`."""
    view = view.adjusted(GAP, GAP, -GAP, -GAP)
    left = max(view.left(), min(place.left(), view.right() - place.width()))
    top = max(view.top(), min(place.top(), view.bottom() - place.height()))
    return QRect(QPoint(left, top), place.size())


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
    """A dark tooltip with a title in bold, and under it what the user can do."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.title = self.advice = ""
        self._is_refusal = False
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def say(self, title: str, advice: str = "", is_refusal: bool = False) -> None:
        self.title, self.advice, self._is_refusal = title, advice, is_refusal
        self.setAccessibleName(f"{title} {advice}")
        room = QRect(PADDING, PADDING - 3, 32 * theme.current().small, 1000)
        self._lines = []
        for text, is_bold in [(title, True), (advice, False)] if advice else [(title, True)]:
            font = theme.font(theme.current().small, is_bold)
            place = QFontMetrics(font).boundingRect(room, WRAPPED, text).adjusted(0, 0, 2, 0)
            self._lines.append((text, font, place))
            room.setTop(place.bottom() + 3)
        width = max(place.width() for _text, _font, place in self._lines)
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
            for text, font, place in self._lines:
                painter.setFont(font)
                painter.setOpacity(1 if font.bold() else 0.8)
                painter.drawText(place, WRAPPED, text)


def _open(editor: QWidget, name: str, place: QRect) -> None:
    canvas = editor.parentWidget()
    assert canvas is not None
    editor.setAccessibleName(name)
    editor.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    editor.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
    editor.setGeometry(kept_inside(place, canvas.rect()))
    editor.show()
    editor.setFocus()


def _leave(editor: QWidget) -> None:
    canvas = editor.parentWidget()
    assert canvas is not None
    canvas.setFocus()


class LineEditor(QLineEdit):
    """A one-line editor over the canvas, for a name or a number.

    Enter or a click elsewhere accepts what was typed, and Escape drops it.
    """

    def __init__(
        self, canvas: QWidget, name: str, text: str, middle: QPoint, accept: Callable[[str], object]
    ) -> None:
        super().__init__(text, canvas)
        self._accept = accept
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.selectAll()
        place = QRect(0, 0, 10 * theme.current().normal, self.sizeHint().height())
        place.moveCenter(middle)
        _open(self, name, place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            _leave(self)
        else:
            super().keyPressEvent(event)
        event.accept()  # or the canvas would act on a key that has no meaning here

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if self.isModified():
            self.setModified(False)
            self._accept(self.text())
        self.close()


class NoteEditor(QPlainTextEdit):
    """An editor over the canvas, for the text of a note.

    Every keystroke reaches the project at once, so no way of leaving the editor can lose text.
    """

    def __init__(
        self, canvas: QWidget, name: str, text: str, place: QRect, change: Callable[[str], object]
    ) -> None:
        super().__init__(text, canvas)
        self.setTabChangesFocus(True)
        self.setPlaceholderText(name)
        self.moveCursor(self.textCursor().MoveOperation.End)
        self.textChanged.connect(lambda: change(self.toPlainText()))
        _open(self, name, place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            _leave(self)
        else:
            super().keyPressEvent(event)
        event.accept()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.close()
