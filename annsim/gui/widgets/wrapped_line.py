"""A field for one long line of text, such as an equation, which it wraps to its width."""

import math

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

MOST_LINES = 4  # after which it scrolls
FRAME = 10  # pixels of border and padding, above and below together


class WrappedLine(QPlainTextEdit):
    """A field that is used as a `QLineEdit` is: Enter, or leaving it, finishes the editing."""

    editingFinished = Signal()

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.document().setDocumentMargin(1)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.textChanged.connect(self._fit_height)
        self._fit_height()
        self.setModified(False)  # which setting the margin has made it

    def _fit_height(self) -> None:
        text = self.document()
        blocks = (text.findBlockByNumber(number) for number in range(text.blockCount()))
        height = sum(text.documentLayout().blockBoundingRect(block).height() for block in blocks)
        most = MOST_LINES * (self.fontMetrics().lineSpacing() + 1)
        self.setFixedHeight(math.ceil(min(height, most)) + FRAME)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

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

    def event(self, event: QEvent) -> bool:
        """Leave Undo and Redo to the window, once what was typed has been entered."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            keys = QKeySequence.StandardKey
            if not self.isModified() and (event.matches(keys.Undo) or event.matches(keys.Redo)):
                return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.editingFinished.emit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.editingFinished.emit()
