"""The left side of the window: a tab for the lesson or notes, and a tab for tools and data."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QFrame, QStackedWidget, QTabBar, QWidget

from annsim.gui.panels.lesson_panel import has_text
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import column, row
from annsim.i18n import _
from annsim.project.suitability import is_on_bench

LESSON, TOOLS = range(2)
WIDTH, WIDTH_WITH_TEXT = 17.5, 21.0  # in units of the font size; the text may need more


class LeftSide(QFrame):
    """The lesson page and the tools page. Tabs appear only if there is a lesson or notes."""

    width_changed = Signal()

    def __init__(self, document: Document, lesson: QWidget, tools: QWidget) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._document, self._had_text = document, False
        self.tabs, self._pages = QTabBar(expanding=False, usesScrollButtons=False), QStackedWidget()
        self.tabs.setAccessibleName(_("Lesson or tools"))
        for title, page in ((_("Lesson"), lesson), (_("Tools and data"), tools)):
            self.tabs.addTab(title)
            self._pages.addWidget(page)
        self.setLayout(column(row(6, self.tabs, None, spacing=0), self._pages, spacing=0))
        self.tabs.currentChanged.connect(self._pages.setCurrentIndex)
        document.changed.connect(self._follow)
        document.model_replaced.connect(self._choose_page)
        self._choose_page()
        self._follow()

    def _follow(self) -> None:
        title = _("Bench") if is_on_bench(self._document.project) else _("Tools and data")
        if title != self.tabs.tabText(TOOLS):
            self.tabs.setTabText(TOOLS, title)
        if has_text(self._document.project) != self._had_text:
            self._choose_page()

    def _choose_page(self) -> None:
        """Turn to the lesson page if the project has text, and otherwise to the tools."""
        self._had_text = has_text(self._document.project)
        self.tabs.setVisible(self._had_text)
        self.tabs.setCurrentIndex(LESSON if self._had_text else TOOLS)
        self.updateGeometry()
        self.width_changed.emit()

    def minimumSizeHint(self) -> QSize:
        # Both pages have one width, so that changing the page does not move the canvas.
        width = WIDTH_WITH_TEXT if self._had_text else WIDTH
        return super().minimumSizeHint().expandedTo(QSize(int(width * theme.current().normal), 0))
