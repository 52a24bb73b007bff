"""The base class of views that are a single plot."""

from collections.abc import Iterable

from annsim.data.split import SUBSET_TITLES
from annsim.gui.plots.items import SUBSET_SHAPES
from annsim.gui.plots.legend import PlotHeader
from annsim.gui.plots.plot import Plot
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.base import View
from annsim.gui.widgets.basic import column
from annsim.i18n import _


class PlotView(View):
    """A view that is one plot, with a caption and a legend above it."""

    def __init__(self, document: Document, grid: bool = True) -> None:
        super().__init__(document)
        self.plot, heading = Plot(grid), PlotHeader()
        self.caption, self.legend, self.top_row = heading.caption, heading.legend, heading.top_row
        self.parts = column(heading, spacing=0)
        self.parts.addWidget(self.plot, 1)
        self.setLayout(self.parts)

    def show_subsets(self, present: Iterable[int]) -> None:
        """Show a legend of those of the training, validation and test subsets that are present."""
        colours, titles = theme.current().subsets, list(SUBSET_TITLES.values())
        subsets = list(present)
        entries = [(colours[subset], _(titles[subset])) for subset in subsets]
        self.legend.show_entries(entries, [SUBSET_SHAPES[subset] for subset in subsets])
