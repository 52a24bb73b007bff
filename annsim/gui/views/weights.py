"""The weights of one link, which follows the canvas: as numbers, squares, paths or a histogram."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtWidgets import QStackedWidget

from annsim.data.cells import Cell
from annsim.gui.document import Document
from annsim.gui.views.base import View
from annsim.gui.views.controls import SmallChoice, Switch
from annsim.gui.views.hinton import HintonPage
from annsim.gui.views.weight_matrix import MatrixPage
from annsim.gui.views.weight_page import WeightPage
from annsim.gui.views.weight_plots import HistogramPage, PathsPage
from annsim.gui.widgets import column, row
from annsim.i18n import N_, _
from annsim.project.project import Project
from annsim.project.weight_table import WeightTable, weight_table
from annsim.project.wiring import Ends

PAGES = {"matrix": MatrixPage, "hinton": HintonPage, "paths": PathsPage, "histogram": HistogramPage}


@dataclass(frozen=True)
class Shown:
    project: Project
    table: WeightTable
    page: WeightPage
    picture: Any


class Weights(View):
    name = "weights"
    title = N_("Weights")
    help = N_(
        "The weights of one link: as a matrix that can be typed in and pasted into, as a Hinton "
        "diagram, as paths over the epochs, or as a histogram. Blue is positive and orange "
        "negative."
    )
    order = 42

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.pages: dict[str, WeightPage] = {}  # each is made when it is first chosen
        self.switch = Switch({name: _(page.title) for name, page in PAGES.items()})
        self.links = SmallChoice(_("Link"), 20)
        self._ends: Ends = ("", "")
        self._offered: list[Ends] = []
        self._latest: tuple[Project, WeightTable] | None = None
        self._stack = QStackedWidget()
        layout = column(row(self.switch, None, self.links, spacing=4), spacing=3)
        layout.addWidget(self._stack, 1)
        self.setLayout(layout)
        self.switch.switched.connect(self._turn_page)
        self.links.activated.connect(lambda index: self._show_link(self._offered[index]))
        document.set_up_changed.connect(self._list_links)
        document.selection_changed.connect(self._follow_selection)
        document.attention.neuron_changed.connect(self._follow_attention)
        self._turn_page()
        self._list_links()
        self._follow_selection()

    @classmethod
    def applies(cls, project: Project) -> bool:
        return bool(project.network.links)

    def work_out(self, project: Project) -> Shown:
        network, page = project.network, self._page
        link = network.link(*self._ends) or network.links[0]
        old, table = self._latest or (project, None)
        if not (
            table and table.link is link and old.network is network and old.data is project.data
        ):
            table = weight_table(project, link)
        self._latest = project, table
        return Shown(project, table, page, page.work_out(project, table))

    def draw(self, picture: Shown) -> None:
        self._stack.setCurrentWidget(picture.page)
        picture.page.draw(picture.project, picture.table, picture.picture)

    def rows(self, picture: Shown) -> Iterable[Sequence[Cell]]:
        return picture.page.rows(picture.table, picture.picture)

    def _turn_page(self) -> None:
        name = self.switch.chosen
        if name not in self.pages:
            self.pages[name] = PAGES[name](self.document)
            self._stack.addWidget(self.pages[name])
        self._page = self.pages[name]
        self.feed.refresh()

    def _list_links(self) -> None:
        network = self.document.project.network
        links = network.links
        self._offered = [link.ends for link in links]
        self.links.clear()
        for link in links:
            text = _("{source} → {target}, delayed") if link.delay else "{source} → {target}"
            # The textbooks' o(t + 1) = f(W x + V o).
            letter = ("V: " if link.delay else "W: ") if network.is_recurrent else ""
            self.links.addItem(letter + text.format(source=link.source, target=link.target))
        if links:
            self._show_link(self._ends if self._ends in self._offered else self._offered[0])

    def _show_link(self, ends: Ends) -> None:
        self.links.setCurrentIndex(self._offered.index(ends))
        if ends != self._ends:
            self._ends = ends
            self.feed.refresh()

    def _follow_selection(self) -> None:
        """A selected link, or else one into a selected layer, or else one out of it."""
        selection = self.document.selection
        links = [self._ends, *self._offered]  # the one on show stays if it will do
        wanted = [ends for ends in links if ends in selection.links]
        wanted += [ends for side in (1, 0) for ends in links if ends[side] in selection.layers]
        if wanted and wanted[0] in self._offered:
            self._show_link(wanted[0])

    def _follow_attention(self) -> None:
        if self.switch.chosen == "paths":  # whose lit paths may not be among those worked out
            self.feed.refresh()
