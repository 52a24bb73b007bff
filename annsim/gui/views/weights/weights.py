"""The weights of one link, as a matrix, a Hinton diagram, paths or a histogram."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from annsim.data.cells import Cell
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.base import View
from annsim.gui.views.weights.hinton import HintonPage
from annsim.gui.views.weights.matrix import MatrixPage
from annsim.gui.views.weights.page import WeightPage, letter_of
from annsim.gui.views.weights.plots import HistogramPage, PathsPage
from annsim.gui.widgets.basic import column, row
from annsim.gui.widgets.controls import SmallChoice, Switch
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import N_, _
from annsim.network.model import Link, Network
from annsim.project.edits.graph_table import GraphTable, graph_table, is_graph
from annsim.project.edits.neurons import Bias
from annsim.project.edits.weight_table import WeightTable, end_titles, main_link, weight_table
from annsim.project.edits.wiring import Ends
from annsim.project.project import Project

PAGES = {"matrix": MatrixPage, "hinton": HintonPage, "paths": PathsPage, "histogram": HistogramPage}
MOST_SIDE_BY_SIDE = 8  # neurons
NARROWEST_PAIR = 66  # the least width for two matrices side by side, in digits


@dataclass(frozen=True)
class WeightsPicture:
    """The picture of the Weights tab: a link's table, and what its page has computed."""

    project: Project
    table: WeightTable
    page: WeightPage
    picture: Any
    partner: WeightTable | None  # V beside W, or W beside V


def _partner_of(network: Network, link: Link, is_gathered: bool) -> Link | None:
    """The link into the same layer with the other delay, if both are small enough to share.

    Where the links of a graph are gathered into W and V, it may lead into any layer.
    """
    candidates = network.links if is_gathered else network.links_into(link.target)
    others = (each for each in candidates if each.delay != link.delay)
    other = next(others, None)
    if other is None or max(*network.shape_of(link), *network.shape_of(other)) > MOST_SIDE_BY_SIDE:
        return None
    return other


class Weights(View):
    """The Weights tab, which shows the link that is selected on the canvas."""

    name = "weights"
    title = N_("Weights")
    help = N_(
        "The weights of one link: as a matrix that can be typed in and pasted into, as a Hinton "
        "diagram, as paths over the epochs, or as a histogram. Blue is positive and orange "
        "negative."
    )
    order = 300

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.pages: dict[str, WeightPage] = {}  # each is made when it is first chosen
        self.switch = Switch({name: _(page.title) for name, page in PAGES.items()})
        self.links = SmallChoice(_("Link"), 20)
        self._ends: Ends = ("", "")
        self._offered: list[Ends] = []
        self._latest: tuple[Project, WeightTable, WeightTable | None] | None = None
        self.partner = MatrixPage(document)
        self._stack = QStackedWidget()
        layout = column(row(self.switch, None, self.links, spacing=4), spacing=3)
        layout.addLayout(pair := row(spacing=16), 1)
        for page in (self._stack, self.partner):
            page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            pair.addWidget(page, 1)
        self.partner.hide()
        self.setLayout(layout)
        self.switch.switched.connect(self._turn_page)
        self.links.activated.connect(lambda index: self._show_link(self._offered[index]))
        document.setup_changed.connect(self._list_links)
        document.selection_changed.connect(self._follow_selection)
        document.hover.neuron_changed.connect(self._follow_hover)
        self._turn_page()
        self._list_links()
        self._follow_selection()

    @classmethod
    def applies(cls, project: Project) -> bool:
        return bool(project.network.links)

    def compute(self, project: Project) -> WeightsPicture:
        network, page = project.network, self._page
        link = network.link(*self._ends) or network.links[0]
        is_gathered = isinstance(page, MatrixPage) and is_graph(network)
        old, table, partner = self._latest or (project, None, None)
        is_same = old.network is network and old.data is project.data
        if not (is_same and table and table.link is link) or is_gathered != isinstance(
            table, GraphTable
        ):
            make, other = (
                graph_table if is_gathered else weight_table,
                _partner_of(network, link, is_gathered),
            )
            table, partner = make(project, link), None if other is None else make(project, other)
        assert table is not None
        self._latest = project, table, partner
        partner = partner if isinstance(page, MatrixPage) else None
        return WeightsPicture(project, table, page, page.compute(project, table), partner)

    def draw(self, picture: WeightsPicture) -> None:
        self._stack.setCurrentWidget(picture.page)
        picture.page.draw(picture.project, picture.table, picture.picture)
        has_room = self.width() >= digits_width(NARROWEST_PAIR, theme.current().small)
        self.partner.setVisible(has_room and picture.partner is not None)
        if has_room and picture.partner is not None:
            values = self.partner.compute(picture.project, picture.partner)
            self.partner.draw(picture.project, picture.partner, values)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.drawn is not None:
            self.draw(self.drawn)

    def rows(self, picture: WeightsPicture) -> Iterable[Sequence[Cell]]:
        return picture.page.rows(picture.table, picture.picture)

    def prepare_for_presenting(self) -> None:
        self.switch.hide()
        for page in self.findChildren(MatrixPage):
            page.prepare_for_presenting()

    def _turn_page(self) -> None:
        name = self.switch.chosen
        if name not in self.pages:
            self.pages[name] = PAGES[name](self.document)
            self._stack.addWidget(self.pages[name])
        self._page = self.pages[name]
        self.updater.refresh()

    def _list_links(self) -> None:
        network = self.document.project.network
        links = network.links
        self._offered = [link.ends for link in links]
        self.links.clear()
        for link in links:
            text = _("{source} → {target}, delayed") if link.delay else "{source} → {target}"
            letter = letter_of(network, link)
            source, target = end_titles(self.document.project, link)
            self.links.addItem(letter + text.format(source=source, target=target))
        if links:
            self._show_link(self._ends if self._ends in self._offered else self._offered[0])

    def _show_link(self, ends: Ends) -> None:
        self.links.setCurrentIndex(self._offered.index(ends))
        if ends != self._ends:
            self._ends = ends
            self.updater.refresh()

    def _follow_selection(self) -> None:
        """Show a selected link, or else a link into a selected layer, or else out of it."""
        selection = self.document.selection
        links = [self._ends, *self._offered]  # the link on show is preferred
        wanted = [ends for ends in links if ends in selection.links]
        wanted += [ends for side in (1, 0) for ends in links if ends[side] in selection.layers]
        if isinstance(selection.part, Bias):
            main = main_link(self.document.project.network, selection.part.neuron.layer)
            wanted = [main.ends] if main else []
        if wanted and wanted[0] in self._offered and not self._is_in_partner(wanted[0]):
            self._show_link(wanted[0])

    def _is_in_partner(self, ends: Ends) -> bool:
        """Whether the second matrix shows a link. Turning to it would swap the two matrices."""
        table = None if self.drawn is None or self.partner.isHidden() else self.drawn.partner
        link = self.document.project.network.link(*ends)
        if table is None or link is None:
            return False
        is_gathered = isinstance(table, GraphTable)
        return link.delay == table.link.delay if is_gathered else ends == table.link.ends

    def _follow_hover(self) -> None:
        if self.switch.chosen == "paths":  # the highlighted paths may not have been computed
            self.updater.refresh()
