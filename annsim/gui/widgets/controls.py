"""Compact controls for the views."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QButtonGroup, QPushButton, QWidget

from annsim.gui.system import theme
from annsim.gui.widgets.basic import ComboBox, literal, row, tip


def small_button(text: str, purpose: str = "", checkable: bool = False) -> QPushButton:
    """A compact button. `purpose` is its tooltip and its name for screen readers."""
    colours = theme.current()
    made = QPushButton(literal(text))
    made.setCheckable(checkable)
    made.setAccessibleName(purpose or text)
    made.setToolTip(tip(purpose))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.setStyleSheet(
        f"QPushButton {{ font-size: {colours.small}px; padding: 1px 4px; border-radius: 6px;"
        f" border-color: transparent; color: {colours.accent} }}"
        f"Switch QPushButton:!checked {{ color: {colours.muted} }}"
        f"QPushButton:checked {{ background: {colours.well}; color: {colours.accent};"
        f" border-color: {colours.border} }}"
        f"QPushButton:focus {{ border-color: {colours.accent} }}"
    )
    return made


def stack(layout: QBoxLayout, is_stacked: bool) -> None:
    """Put a layout's parts one above the other, or else side by side."""
    direction = QBoxLayout.Direction
    layout.setDirection(direction.TopToBottom if is_stacked else direction.LeftToRight)


def page_titles(count: int, at_once: int) -> list[str]:
    """The ranges that divide `count` items into pages, such as 1–8, 9–16 and 17–20."""
    return [f"{first + 1}–{min(first + at_once, count)}" for first in range(0, count, at_once)]


class Switch(QWidget):
    """A row of buttons, of which exactly one is on."""

    switched = Signal()

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.chosen = ""  # the name of the button that is on; safe to read from a job
        self.buttons: dict[str, QPushButton] = {}
        self._group, self._row = QButtonGroup(self), row(spacing=0)
        self._group.buttonToggled.connect(self._take_choice)
        self.setLayout(self._row)
        self.offer(titles)

    def offer(self, titles: Mapping[str, str]) -> None:
        """Show a button for each title, by name.

        The button that was on stays on if it is still offered. Otherwise the first is on.
        """
        if list(titles) == list(self.buttons):
            return
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        self.buttons = {name: small_button(text, checkable=True) for name, text in titles.items()}
        for new in self.buttons.values():
            self._group.addButton(new)
            self._row.addWidget(new)
        if titles:
            self.buttons[self.chosen if self.chosen in titles else next(iter(titles))].toggle()

    def _take_choice(self) -> None:
        chosen = next((name for name, each in self.buttons.items() if each.isChecked()), "")
        if chosen not in ("", self.chosen):
            self.chosen = chosen
            self.switched.emit()


class SmallChoice(ComboBox):
    """A compact drop-down list, which asks for the width of `characters` letters."""

    def __init__(self, name: str, characters: int = 8) -> None:
        super().__init__(name)
        self.setToolTip(tip(name))
        self.setMinimumContentsLength(characters)
        self.setStyleSheet(
            f"QComboBox {{ font-size: {theme.current().small}px; padding: 1px 6px }}"
        )
        self.setMinimumWidth(self.width_for("0000"))

    def offer(self, texts: Sequence[str]) -> None:
        """Replace the items with `texts`, keeping the selected index as nearly as possible."""
        if list(texts) != [self.itemText(place) for place in range(self.count())]:
            place = max(self.currentIndex(), 0)
            self.clear()
            for text in texts:
                self.addItem(text, text)
            self.setCurrentIndex(min(place, self.count() - 1))
