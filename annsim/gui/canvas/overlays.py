"""Editors that float over the canvas, and so stay legible at any zoom."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from annsim.gui.system import theme
from annsim.gui.widgets.hint import kept_inside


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
