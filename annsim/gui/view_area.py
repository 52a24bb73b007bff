"""The tabs under the canvas: an overview, and each view that applies to the project."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFrame, QTabBar

from annsim.gui.document import Document
from annsim.gui.views.base import View, all_views
from annsim.gui.widgets import column, row
from annsim.i18n import _

OVERVIEW = "overview"


class ViewArea(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._document = document
        self.views: dict[str, View] = {}  # each is made when it is first shown
        self.tabs = QTabBar(expanding=False)
        self.tabs.setAccessibleName(_("Views"))
        self._shelf = row(spacing=4, margin=6)
        layout = column(row(4, self.tabs, None), spacing=0)
        layout.addLayout(self._shelf, 1)
        self.setLayout(layout)
        self._pages: dict[str, list[type[View]]] = {}
        self.tabs.currentChanged.connect(self._show_page)
        document.set_up_changed.connect(self._follow)
        self._follow()

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentIndex(list(self._pages).index(name))

    def _follow(self) -> None:
        offered = [view for view in all_views() if view.applies(self._document.project)]
        fit = [view for view in offered if view.shows_fit]
        pages = {OVERVIEW: [offered[0], *fit[:1]]} | {view.name: [view] for view in offered[1:]}
        if pages == self._pages:
            return
        current = self.tabs.tabData(self.tabs.currentIndex())
        self._pages = pages
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for name, views in pages.items():
                title = _("Overview") if name == OVERVIEW else _(views[0].title)
                self.tabs.setTabData(self.tabs.addTab(title), name)
            self.show_tab(current if current in pages else OVERVIEW)
        self._show_page()

    def _show_page(self) -> None:
        page = self._pages[self.tabs.tabData(self.tabs.currentIndex())]
        for view in self.views.values():
            self._shelf.removeWidget(view)
            view.hide()
        for kind in page:
            if kind.name not in self.views:
                self.views[kind.name] = kind(self._document)
            self._shelf.addWidget(self.views[kind.name], 2 if kind.shows_fit else 3)
            self.views[kind.name].show()
