"""A box for the notes on a table or on its predictions."""

from collections.abc import Iterable

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea

from annsim.formatting import without_options
from annsim.gui.widgets.basic import label

MOST_NOTES = 200


class Notes(QScrollArea):
    """A box of notes that grows to a third of its dialog's height, and then scrolls."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.text = label(look="caption", wrap=True)
        self.text.setObjectName("panel")
        self.setWidget(self.text)
        self.show_notes([])

    def show_notes(self, notes: Iterable[str]) -> None:
        shown = list(notes)[:MOST_NOTES]
        self.text.setText(without_options("\n".join(shown)))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        self.text.ensurePolished()
        line = self.text.fontMetrics().lineSpacing()
        needed = self.text.heightForWidth(self.width()) if self.text.text() else 0
        self.setFixedHeight(min(needed, max(self.window().height() // 3 // line, 4) * line) + 4)
