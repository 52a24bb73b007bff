"""What a tab shows in place of results: a few words, and the buttons that lead on."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from annsim.gui.widgets.basic import boxed, button, column, label, row
from annsim.gui.widgets.text_width import digits_width

WIDTH = 84  # in digits


class ResultsNotice(QWidget):
    """A card in the middle, with a title, a sentence or two, and buttons, the main one first."""

    def __init__(self, title: str, text: str, answers: Mapping[str, Callable[[], object]]) -> None:
        super().__init__()
        self.title, self.text = label(title, "verdict", wrap=True), label(text, "muted", wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons = [
            button(words, answer, "" if place else "primary")
            for place, (words, answer) in enumerate(answers.items())
        ]
        parts = column(self.title, self.text, spacing=10, margin=28)
        if self.buttons:
            parts.addLayout(column(8, row(*self.buttons, None, spacing=8)))
            self.setFocusProxy(self.buttons[0])
        card = boxed(parts, "card")
        card.setFixedWidth(digits_width(WIDTH))
        self.setLayout(column(None, row(None, card, None), None, None))
