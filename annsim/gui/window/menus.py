"""The menu bar, which is built from the declared commands and keeps their states up to date."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenuBar

from annsim.gui.actions.base import MENUS, Action, Group, all_groups
from annsim.gui.widgets.basic import TextField, button, literal
from annsim.i18n import LANGUAGES, _, language

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow


def _keys_of(declared: Action, page: str) -> list[QKeySequence]:
    """A command's shortcuts while this page is on show."""
    keys = (declared.network_key if page == "network" else "", declared.shortcut)
    return QKeySequence.listFromString("; ".join(filter(None, keys)))


class Menus(QMenuBar):
    """The menus of a window. `commands` holds the action of each command, by its name."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._window = window
        self.commands: dict[str, QAction] = {}
        self._declared: list[tuple[Group, Action]] = []
        other = next(name for name in LANGUAGES if name != language())
        switch = partial(QTimer.singleShot, 0, window, partial(window.use_language, other))
        self.language_button = button(" / ".join(LANGUAGES.values()), switch, "corner")
        self.setCornerWidget(self.language_button)
        menus = {title: self.addMenu(_(title)) for title in MENUS}
        for group in all_groups():
            menu = menus[group.menu]
            menu.addSeparator()
            if group.submenu:
                menu = menu.addMenu(_(group.submenu))
                self.commands[group.submenu] = menu.menuAction()  # for a button to open it
            for declared in group.actions:
                menu.addAction(self._action_of(group, declared))

    def _action_of(self, group: Group, declared: Action) -> QAction:
        action = self.commands[declared.name] = QAction(_(declared.text), self)
        action.setIconText(_(declared.text).rstrip("…"))
        if declared.is_local:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setCheckable(declared.checked is not None)
        action.triggered.connect(partial(self._run, group, declared))
        self._declared.append((group, declared))
        return action

    def _run(self, group: Group, declared: Action) -> None:
        window = self._window
        # A number that has been typed but not entered must count, as in Train just after typing.
        if isinstance(typing := QApplication.focusWidget(), TextField) and not declared.keeps_focus:
            typing.clearFocus()
        window.presenting.stop()  # under macOS the menus can still be reached
        if group.shows_network:
            window.show_page("network")
        if self._is_left_to_the_page(declared):
            window.pages.current.edit_commands()[declared.name]()
        elif declared.brings_data:
            window.bring_data(partial(declared.run, window))
        else:
            declared.run(window)
        window.follow()

    def _is_left_to_the_page(self, declared: Action) -> bool:
        """Whether a command is the canvas's while another page is on show.

        It then does what that page's `edit_commands` say, or else it is disabled.
        """
        is_elsewhere = self._window.page_name != "network" and self._window.start_page is None
        return is_elsewhere and (declared.is_local or declared.name == "paste")

    def follow(self) -> None:
        """Update each command's state, keys and text from the window and its document."""
        window, document = self._window, self._window.document
        page_edits = window.pages.current.edit_commands()
        for group, declared in self._declared:
            action = self.commands[declared.name]
            if self._is_left_to_the_page(declared):
                action.setEnabled(declared.name in page_edits)
            else:
                is_offered = group.at_start or declared.brings_data or not window.start_page
                is_offered &= window.problem_parts.has_canvas or not declared.is_local
                action.setEnabled(is_offered and bool(declared.enabled(document)))
            action.setChecked(bool(declared.checked and declared.checked(window)))
            action.setShortcuts(_keys_of(declared, window.page_name))
        for name, steps in (("undo", document.history.past), ("redo", document.history.future)):
            action = self.commands[name]
            words = {"command": action.iconText(), "edit": steps[-1].label if steps else ""}
            text = _("{command}: {edit}").format(**words) if words["edit"] else action.iconText()
            action.setText(literal(text))
