"""The top bar: the switch of pages, undo and redo, the page's commands, and the data's name."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QFontMetrics
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from annsim.gui.actions.pages import PAGE_TITLES
from annsim.gui.pages.base import Page
from annsim.gui.panels.toolbar import Toolbar
from annsim.gui.system import theme
from annsim.gui.widgets.action_button import ActionButton, icon_button
from annsim.gui.widgets.basic import ShortLabel, boxed, column, row
from annsim.i18n import _

UNDO_OUTLINE = "M7.5 3.5L3.5 7.5L7.5 11.5M3.5 7.5H12a4.5 4.5 0 0 1 0 9H9"
REDO_OUTLINE = "M12.5 3.5L16.5 7.5L12.5 11.5M16.5 7.5H8a4.5 4.5 0 0 0 0 9H11"
SPACING = 6  # pixels
SEGMENT_WIDTH, MAIN_BUTTON_WIDTH = 5.8, 9.8  # at least, in units of the font size
TITLE_WIDTH = 14  # the most that the data's name and size insist on, in the same units


class PageButton(ActionButton):
    """A segment of the switch of pages, which is raised while its page is on show."""

    def __init__(self, action: QAction) -> None:
        super().__init__(action, "segment")
        size = theme.current().normal
        bold = QFontMetrics(theme.font(size, bold=True)).horizontalAdvance(self.text())
        self.setFixedWidth(max(round(SEGMENT_WIDTH * size), bold + 2 * size))

    def follow_action(self) -> None:
        super().follow_action()
        self.setCheckable(True)
        self.setChecked(self.action.isChecked())

    def nextCheckState(self) -> None:
        """Leave it to the action, so that a click on the present page keeps it raised."""


class TopBar(QFrame):
    """The bar above every page. `toolbar` has the commands of the Network page."""

    def __init__(self, actions: Mapping[str, QAction], toolbar: Toolbar) -> None:
        super().__init__()
        self.setObjectName("bar")
        self._actions, self._toolbar = actions, toolbar
        self.switch = {name: PageButton(actions[f"{name}_page"]) for name in PAGE_TITLES}
        self.undo = icon_button(actions["undo"], UNDO_OUTLINE)
        self.redo = icon_button(actions["redo"], REDO_OUTLINE)
        self.buttons: dict[str, ActionButton] = {}  # of the other pages, by command
        self._button_row = row(spacing=SPACING + 2)
        self.name, self.summary = ShortLabel(look="strong"), ShortLabel(look="caption")
        for line in (self.name, self.summary):
            line.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._title = boxed(column(self.name, self.summary, spacing=0))
        switch = boxed(row(*self.switch.values(), spacing=0, margin=3), "switch")
        switch.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        history = row(self.undo, self.redo, spacing=0)
        layout = row(switch, history, toolbar, self._button_row, None, self._title, spacing=SPACING)
        layout.setContentsMargins(12, 6, 14, 6)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(self.sizeHint().height())  # the same on every page

    def show_commands(self, page: Page) -> None:
        """Show a page's buttons, or the toolbar if it has none."""
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        self.buttons = {}
        for name, text in page.buttons.items():
            made = ActionButton(self._actions[name], "" if self.buttons else "primary", _(text))
            self._button_row.addWidget(made)
            if not self.buttons:
                made.setObjectName("main")
                least = round(MAIN_BUTTON_WIDTH * theme.current().normal)
                made.setMinimumWidth(max(least, made.sizeHint().width()))
            self.buttons[name] = made
        self._toolbar.setVisible(not self.buttons)

    def show_title(self, name: str, summary: str) -> None:
        """Show the data's name and size at the right."""
        self.name.setText(name)
        self.summary.setText(summary)
        most = TITLE_WIDTH * theme.current().normal
        self._title.setMinimumWidth(min(self._title.sizeHint().width(), most))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._fit_width()
        return super().event(event)

    def _fit_width(self) -> None:
        """Hide as many of the optional parts as the bar has no room for, the least useful first."""

        def width_of(part: QWidget) -> int:
            return (part.minimumWidth() or part.sizeHint().width()) + SPACING

        optional = [*(() if self._toolbar.isHidden() else self._toolbar.optional), self._title]
        hidden = sum(width_of(part) for part in optional if part.isHidden())
        excess = self.minimumSizeHint().width() + hidden - self.width()
        for part in optional:
            # A part returns only with room to spare, so that it cannot flicker at the limit.
            is_crowded = excess > (-20 if part.isHidden() else 0)
            part.setHidden(is_crowded)
            if is_crowded:
                excess -= width_of(part)
