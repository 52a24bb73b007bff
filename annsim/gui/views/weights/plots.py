"""A link's weights over the epochs of the run, and how they are spread."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from annsim.analysis.model.weight_statistics import histograms, paths, round_up
from annsim.analysis.sampling import even_sample
from annsim.data.cells import Cell
from annsim.gui.plots.items import paths_along
from annsim.gui.plots.legend import Legend
from annsim.gui.plots.plot import Plot, epoch_range
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.weights.page import WeightPage, epoch_text
from annsim.i18n import N_, _
from annsim.project.edits.weight_table import WeightTable
from annsim.project.project import Project

MOST_PATHS, MOST_SEGMENTS = 40, 1600
MOST_LIT = 12


@dataclass(frozen=True)
class Paths:
    """The values of some weights over the epochs."""

    cells: np.ndarray  # of the table, counted row by row
    epochs: np.ndarray
    values: np.ndarray  # a row for each epoch, and a column for each cell


def _paths_of(project: Project, table: WeightTable, among: np.ndarray, most: int) -> Paths:
    """The paths of at most `most` weights, evenly sampled from the mask `among`."""
    cells = np.flatnonzero(among & table.exists)
    cells = cells[even_sample(cells.size, most)]
    n_epochs = min(MOST_SEGMENTS // max(cells.size, 1), 200)
    return Paths(cells, *paths(project, table.places.ravel()[cells], n_epochs))


class PathsPage(WeightPage):
    """The page of the Weights tab that plots each weight against the epoch."""

    title = N_("Paths")

    def __init__(self, document: Document) -> None:
        plot, colours = Plot(), theme.current()
        super().__init__(document, plot)
        self.plot = plot
        plot.bottom.in_whole_numbers = True
        plot.name_axes(_("epoch"), _("weight"))
        self._by_sign = [plot.add_segments(colours.negative), plot.add_segments(colours.positive)]
        self.lit = plot.add_segments(colours.text, 2)

    def compute(self, project: Project, table: WeightTable) -> tuple[Paths, Paths]:
        """The paths of a sample of the weights, and those of the neuron under the mouse."""
        lit = table.cells_of(self.document.hover.neuron)
        return (
            _paths_of(project, table, table.exists, MOST_PATHS),
            _paths_of(project, table, lit, MOST_LIT),
        )

    def draw(self, project: Project, table: WeightTable, picture: tuple[Paths, Paths]) -> None:
        some, lit = picture
        for is_positive, lines in enumerate(self._by_sign):
            chosen = some.values[:, (some.values[-1] >= 0) == is_positive]
            lines.trace(paths_along(some.epochs, chosen.T))
            lines.setOpacity(0.35 if lit.cells.size else 1)
        self.lit.trace(paths_along(lit.epochs, lit.values.T))
        reach = max(np.abs(each.values).max(initial=0) for each in picture)
        step = round_up(reach / 8)
        reach = step * (reach // step + 1)
        self.plot.show_range(epoch_range(project.epoch), (-reach, reach), padding=0.01)
        self.plot.show_hint("" if project.run else _("The paths appear once you press Train."))
        text = _("{shown:,} of {count:,} weights. Blue ones end positive.")
        self.caption.setText(text.format(shown=some.cells.size, count=table.exists.sum()))

    def rows(self, table: WeightTable, picture: tuple[Paths, Paths]) -> Iterable[Sequence[Cell]]:
        some = picture[0]
        cells = zip(*np.unravel_index(some.cells, table.places.shape), strict=True)
        yield [_("epoch"), *(f"{table.column_names[c]} → {table.row_names[r]}" for r, c in cells)]
        by_epoch = dict(zip(some.epochs.tolist(), some.values.tolist(), strict=True))
        yield from ([epoch, *values] for epoch, values in by_epoch.items())


class HistogramPage(WeightPage):
    """The page of the Weights tab that shows how the weights are spread, now and at first."""

    title = N_("Histogram")

    def __init__(self, document: Document) -> None:
        plot, colours = Plot(), theme.current()
        super().__init__(document, plot)
        self.plot, self._legend = plot, Legend()
        self.footer.addWidget(self._legend)
        plot.left.in_whole_numbers = True
        plot.name_axes(_("weight"), _("count"))
        self._bars = [plot.add_bars(colours.negative), plot.add_bars(colours.positive)]
        self._start = plot.add_curve(colours.text, 1)

    def compute(self, project: Project, table: WeightTable) -> tuple[np.ndarray, np.ndarray]:
        """The bins' edges, and the counts now and, if there has been a run, at its start."""
        places = table.places[table.weights_area][table.exists[table.weights_area]]
        rows = [project.shown_model[0][places]]
        if project.run is not None and project.run.trail.epochs.size:
            rows.append(project.run.trail.weights[0, places])
        return histograms(np.array(rows))

    def draw(
        self, project: Project, table: WeightTable, picture: tuple[np.ndarray, np.ndarray]
    ) -> None:
        edges, (now, *start) = picture
        centres, width = (edges[1:] + edges[:-1]) / 2, edges[1] - edges[0]
        for bars, x, counts in zip(self._bars, np.split(centres, 2), np.split(now, 2), strict=True):
            bars.setOpts(x=x, height=counts, width=0.86 * width)
        outline = np.pad(np.repeat(start, 2), 1)
        self._start.setData(np.repeat(edges, 2)[: outline.size], outline)
        step = round_up(max(picture[1].max() / 6, 1))
        self.plot.show_range(edges[[0, -1]], (0, step * (picture[1].max() // step + 1)))
        text = _("{epoch}: {count:,} weights, without biases")
        self.caption.setText(text.format(epoch=epoch_text(project), count=now.sum()))
        entries = [(theme.current().text, _("at the start"))] if start else []
        self._legend.show_entries(entries, "line")

    def rows(
        self, table: WeightTable, picture: tuple[np.ndarray, np.ndarray]
    ) -> Iterable[Sequence[Cell]]:
        edges, counts = picture
        yield [_("from"), _("to"), _("count"), _("at the start")][: 2 + len(counts)]
        yield from zip(edges[:-1].tolist(), edges[1:].tolist(), *counts.tolist(), strict=True)
