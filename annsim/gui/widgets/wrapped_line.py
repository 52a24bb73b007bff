"""A field for one long line of text, such as an equation, which it wraps to its width."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

MOST_LINES = 4  # after which it scrolls
FRAME = 10  # pixels of border and padding, above and below together


class WrappedLine(QPlainTextEdit):
    """A field that is used as a `QLineEdit` is: Enter, or leaving it, finishes the editing."""

    editingFinished = Signal()

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.document().setDocumentMargin(1)
        self.document().documentLayout().documentSizeChanged.connect(self._fit_height)
        self._fit_height()
        self.setModified(False)  # which setting the margin has made it

    def _fit_height(self) -> None:
        lines = min(max(self.document().lineCount(), 1), MOST_LINES)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + FRAME + 2)

    def text(self) -> str:
        return self.toPlainText().replace("\n", " ")

    def setText(self, text: str) -> None:
        if text != self.text():
            self.setPlainText(text)

    def setCursorPosition(self, position: int) -> None:
        if not self.hasFocus():
            cursor = QTextCursor(self.document())
            cursor.setPosition(position)
            self.setTextCursor(cursor)

    def isModified(self) -> bool:
        return self.document().isModified()

    def setModified(self, is_modified: bool) -> None:
        self.document().setModified(is_modified)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.editingFinished.emit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.editingFinished.emit()
