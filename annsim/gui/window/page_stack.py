"""The window's three pages under their top bar, one on show at a time."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QStackedWidget, QWidget

from annsim.gui.pages.base import Page
from annsim.gui.panels.status import StatusLine
from annsim.gui.state.document import Document
from annsim.gui.widgets.basic import column
from annsim.gui.window.top_bar import TopBar
from annsim.project.compared_models import model_in_use
from annsim.project.project import Project
from annsim.rules.automatic.base import AutomaticRule


def first_page(project: Project) -> str:
    """The page that a project opens on: Results after an automatic fit, Data before any network."""
    is_automatic = isinstance(project.stage.rule, AutomaticRule)
    if is_automatic and model_in_use(project) and not project.lesson:
        return "results"
    needs_network = project.stage.rule.problem.has_network and not project.network.layers
    return "data" if project.data and needs_network and not project.lesson else "network"


class NetworkPage(Page):
    """The canvas with its panels and views, above any advice on the run."""

    def __init__(self, document: Document, advice: QWidget) -> None:
        super().__init__(document)
        self._layout = column(advice, spacing=0)
        self.setLayout(self._layout)

    def hold(self, workspace: QWidget) -> None:
        """Put the workspace in. Do it last: each new ancestor would restyle all of its widgets."""
        self._layout.insertWidget(0, workspace, 1)


class PageStack(QWidget):
    """Holds the pages, and keeps the top bar and the status line in step with the one on show."""

    def __init__(
        self,
        document: Document,
        top_bar: TopBar,
        status: StatusLine,
        network: NetworkPage,
        makers: Mapping[str, Callable[[], Page]],
    ) -> None:
        """`makers` build the other pages by name, each when it is first shown."""
        super().__init__()
        self._document, self._top_bar, self._status = document, top_bar, status
        self._makers = makers
        self.built: dict[str, Page] = {"network": network}
        self.current: Page = network
        self._stack = QStackedWidget()
        self._stack.addWidget(network)
        layout = column(top_bar, spacing=0)
        layout.addWidget(self._stack, 1)
        self.setLayout(layout)
        document.setup_changed.connect(self._describe)
        document.state_changed.connect(self._describe)
        self._describe()

    def turn_to(self, name: str) -> None:
        if name not in self.built:
            page = self.built[name] = self._makers[name]()
            page.described.connect(self._describe)
            self._stack.addWidget(page)
        if self.built[name] is not self.current:
            self.current = self.built[name]
            self._stack.setCurrentWidget(self.current)
            self._top_bar.show_commands(self.current)
            self._describe()

    def _describe(self) -> None:
        if list(self._top_bar.buttons) != list(self.current.buttons):
            self._top_bar.show_commands(self.current)
        data = self._document.project.data
        self._top_bar.show_title(data.table.name if data else "", self.current.summary())
        self._status.rest_on(self.current.sentence())
