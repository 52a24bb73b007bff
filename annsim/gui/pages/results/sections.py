"""A tab of the Results page that has several sections, with a row of buttons to switch them."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtGui import QFontMetrics, QShowEvent
from PySide6.QtWidgets import QButtonGroup, QStackedWidget, QWidget

from annsim.gui.pages.results.card import GAP
from annsim.gui.system import theme
from annsim.gui.widgets.basic import boxed, button, column, row

Sections = Mapping[str, tuple[str, Callable[[], QWidget]]]  # by name: a title, and how to make it


class SectionedTab(QWidget):
    """Shows one section at a time. Each is made when it is first shown."""

    def __init__(self, sections: Sections) -> None:
        super().__init__()
        self._sections, self._stack = sections, QStackedWidget()
        self.contents: dict[str, QWidget] = {}
        self.buttons = {
            name: button(title, partial(self.show_section, name), "segment")
            for name, (title, _make) in sections.items()
        }
        group, size = QButtonGroup(self), theme.current().normal
        for each in self.buttons.values():
            each.setCheckable(True)
            bold = QFontMetrics(theme.font(size, bold=True)).horizontalAdvance(each.text())
            each.setFixedWidth(bold + 2 * size)
            group.addButton(each)
        switch = boxed(row(*self.buttons.values(), spacing=0, margin=3), "switch")
        layout = column(row(switch, None), spacing=GAP)
        layout.addWidget(self._stack, 1)
        self.setLayout(layout)

    def show_section(self, name: str) -> QWidget:
        """Turn to a section, and return it."""
        if name not in self.contents:
            self.contents[name] = self._sections[name][1]()
            self._stack.addWidget(self.contents[name])
        self.buttons[name].setChecked(True)
        self._stack.setCurrentWidget(self.contents[name])
        return self.contents[name]

    def showEvent(self, event: QShowEvent) -> None:
        if not self.contents:
            self.show_section(next(iter(self._sections)))
