"""A model's residuals: row by row, against the predicted value, and as a histogram."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from annsim.analysis.scores.formulas import ActualVsPredicted
from annsim.analysis.scores.metrics import compare, error_histogram
from annsim.data.cells import Cell
from annsim.data.coding import NumberCoding
from annsim.data.split import SUBSET_TITLES, Subset
from annsim.gui.plots.plot import range_of, some_rows
from annsim.gui.plots.row_pointer import RowPointer
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.base import predicts
from annsim.gui.views.plot_view import PlotView
from annsim.gui.views.scores.row_details import comparison_lines
from annsim.gui.views.target_choice import SubsetChoice, TargetChoice, title_of
from annsim.gui.widgets.controls import Switch
from annsim.i18n import N_, _
from annsim.project.project import Project

PAGES = {"rows": N_("By row"), "residuals": N_("By prediction"), "histogram": N_("Histogram")}
MOST_ROWS_JOINED = 150  # beyond which a line from row to row would hide the points


@dataclass(frozen=True)
class ResidualsPicture:
    """The picture of the Residuals tab. `edges` and `counts` are the histogram."""

    page: str
    title: str  # of the axis that names the target
    comparison: ActualVsPredicted
    edges: np.ndarray
    counts: np.ndarray  # a row for each subset


class Residuals(PlotView):
    """The Residuals tab, with a page for each way of plotting them."""

    name = "residuals"
    title = N_("Residuals")
    help = N_(
        "A residual is actual − predicted. By row sets each prediction beside its actual value. "
        "By prediction should be a level band about 0: a curve or a funnel is something that the "
        "model has missed. The histogram shows how large the residuals are, and any wild ones."
    )
    order = 280
    in_report = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        plot, colours = self.plot, theme.current()
        self.switch = Switch({name: _(title) for name, title in PAGES.items()})
        self.switch.switched.connect(self.updater.refresh)
        self._target, self.subset = TargetChoice(self, NumberCoding), SubsetChoice(self)
        self.top_row.insertWidget(0, self.switch)
        self.top_row.addWidget(self._target)
        self.top_row.addWidget(self.subset)
        self.top_row.addSpacing(8)
        self._zero = plot.add_curve(colours.muted, 1, dashed=True)
        self._actual_line = plot.add_curve(colours.faint, 1)
        self._actual = plot.add_points(colours.surface, 6, outline=colours.muted)
        self.points = plot.add_subset_points()
        self.bars = [plot.add_bars(colour) for colour in colours.subsets]
        self.pointer = RowPointer(plot, document, self._details)

    @classmethod
    def applies(cls, project: Project) -> bool:
        return predicts(project, NumberCoding)

    def compute(self, project: Project) -> ResidualsPicture:
        part, _title = self.subset.pick(self._target.pick(compare(project, project.shown_model[0])))
        page = self.switch.chosen
        wordings = {"residuals": _("predicted {name}"), "histogram": _("actual − predicted {name}")}
        title = title_of(project, part, wordings.get(page, "{name}"))
        return ResidualsPicture(page, title, part, *error_histogram(part))

    def draw(self, picture: ResidualsPicture) -> None:
        page, comparison = picture.page, picture.comparison
        for items, is_shown in (
            (self.bars, page == "histogram"),
            (self.points, page != "histogram"),
            ([self._actual, self._actual_line], page == "rows"),
            ([self._zero], page != "rows"),
        ):
            for item in items:
                item.setVisible(is_shown)
        self.plot.left.in_whole_numbers = page == "histogram"
        self.plot.bottom.in_whole_numbers = page == "rows"
        self.show_subsets(np.flatnonzero(picture.counts.any(axis=1)))
        self.caption.setText(_("○ actual   ● predicted") if page == "rows" else "")
        some = comparison.only(
            some_rows(comparison.rows.size, comparison.actual, comparison.residuals)
        )
        if page == "rows":
            self._draw_by_row(some, picture.title)
        elif page == "residuals":
            self._draw_by_prediction(some, picture.title)
        else:
            self._draw_histogram(picture)

    def _details(self, row: int) -> list[str]:
        return comparison_lines(self.document.project, self.drawn.comparison, row)

    def _scatter(self, some: ActualVsPredicted, x: np.ndarray, y: np.ndarray) -> None:
        for subset, points in zip(Subset, self.points, strict=True):
            own = some.subsets == subset
            points.place(x[own], y[own], some.rows[own])

    def _draw_by_row(self, some: ActualVsPredicted, title: str) -> None:
        numbers = some.rows + 1.0
        self._scatter(some, numbers, some.predicted)
        self._actual.place(numbers, some.actual, some.rows)
        joined = slice(None if numbers.size <= MOST_ROWS_JOINED else 0)
        self._actual_line.setData(numbers[joined], some.actual[joined])
        self.plot.name_axes(_("row"), title)
        self.plot.show_range(
            (numbers[0] - 1, numbers[-1] + 1), range_of(some.actual, some.predicted)
        )

    def _draw_by_prediction(self, some: ActualVsPredicted, title: str) -> None:
        self._scatter(some, some.predicted, some.residuals)
        across = range_of(some.predicted)
        self._zero.setData(np.array(across), np.zeros(2))
        self.plot.name_axes(title, _("actual − predicted"))
        self.plot.show_range(across, range_of(some.residuals, -some.residuals))

    def _draw_histogram(self, picture: ResidualsPicture) -> None:
        edges, tops = picture.edges, np.cumsum(picture.counts, axis=0)
        centres, width = (edges[1:] + edges[:-1]) / 2, 0.88 * (edges[1] - edges[0])
        for bars, counts, top in zip(self.bars, picture.counts, tops, strict=True):
            bars.setOpts(x=centres, y0=top - counts, height=counts, width=width)
        up = np.array([0, 1.08 * tops.max()])
        self._zero.setData(np.zeros(2), up)
        self.plot.name_axes(picture.title, _("rows"))
        self.plot.show_range(edges[[0, -1]], up)

    def rows(self, picture: ResidualsPicture) -> Iterable[Sequence[Cell]]:
        titles, edges = [_(title) for title in SUBSET_TITLES.values()], picture.edges.tolist()
        if picture.page == "histogram":
            yield [_("from"), _("to"), *titles]
            yield from zip(edges[:-1], edges[1:], *picture.counts.tolist(), strict=True)
            return
        each = picture.comparison
        actual = _("actual {name}").format(name=each.coding.name)
        yield [_("row"), actual, _("predicted"), _("residual"), _("subset")]
        columns = (each.rows + 1, each.actual, each.predicted, each.residuals)
        subsets = [titles[subset] for subset in each.subsets.tolist()]
        yield from zip(*(column.tolist() for column in columns), subsets, strict=True)
