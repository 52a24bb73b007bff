"""Held-out predictions against the actual values, with the band that nine in ten stay within."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QWidget

from annsim.analysis.scores.formulas import ActualVsPredicted
from annsim.analysis.scores.held_out import error_bound
from annsim.analysis.summary import bound_text, rounded_alike
from annsim.analysis.verdict import HeldOutScores
from annsim.data.cells import Cell
from annsim.data.column import Column
from annsim.gui.plots.figure import Figure, figure_of_widget
from annsim.gui.plots.items import Points
from annsim.gui.plots.legend import Legend
from annsim.gui.plots.plot import Plot, range_of, some_rows, top_margin
from annsim.gui.plots.row_pointer import RowPointer, cell_text, value_line
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.target_choice import title_of
from annsim.gui.widgets.basic import column
from annsim.gui.widgets.painting import translucent
from annsim.i18n import _, ngettext
from annsim.project.project import Project

BAND_OPACITY = 0.11
MOST_LARGE_POINTS = 400


@dataclass(frozen=True)
class HeldOutPoints:
    """What the plot shows of one target."""

    target: Column
    found: ActualVsPredicted
    bound: float
    names: tuple[str, str]  # of the axes
    legend: tuple[str, str, str]  # for the band, the rows inside it and those outside
    drawn: ActualVsPredicted  # few enough rows to draw

    @classmethod
    def of(cls, project: Project, scores: HeldOutScores) -> "HeldOutPoints":
        found, bound = scores.found, error_bound(scores.found)
        target = project.dataset.table.column(found.coding.name)
        n_outside = int((np.abs(found.residuals) > bound).sum())
        n_inside = found.rows.size - n_outside
        inside = ngettext("{count:,} row inside", "{count:,} rows inside", n_inside)
        outside = ngettext("{count:,} row outside", "{count:,} rows outside", n_outside)
        band = _("90% interval, {bound}").format(
            bound=f"{bound_text(scores)} {target.unit}".strip()
        )
        across = title_of(project, found, _("actual {name}"))
        up = title_of(project, found, _("predicted {name}"))
        legend = band, inside.format(count=n_inside), outside.format(count=n_outside)
        drawn = found.only(some_rows(found.rows.size, found.actual, found.residuals))
        return cls(target, found, bound, (across, up), legend, drawn)

    def rows(self) -> Iterator[Sequence[Cell]]:
        """The headings, and each row's number, actual value and prediction."""
        found = self.found
        yield [_("row"), *self.names]
        parts = found.rows + 1, found.actual, found.predicted
        yield from zip(*(part.tolist() for part in parts), strict=True)

    def details(self, row: int) -> list[str]:
        """What the tooltip of a row's point says."""
        lines = [value_line(_("Actual"), cell_text(self.target, row))]
        for value in self.found.predicted[self.found.rows == row].tolist():
            score, low, high = rounded_alike(
                [value, value - self.bound, value + self.bound], self.bound
            )
            estimate = _("{score} ({low} to {high})").format(score=score, low=low, high=high)
            lines.append(value_line(_("Predicted"), estimate))
        return lines


class HeldOutPlot(QWidget):
    """The plot. With a `document`, each point names its row and leads to it."""

    def __init__(self, document: Document | None = None) -> None:
        super().__init__()
        colours, self.plot = theme.current(), Plot()
        plot = self.plot
        plot.setAccessibleName(_("Predicted against actual"))
        plot.setAntialiasing(True)  # for the edges of the band
        self.points: HeldOutPoints | None = None
        shade = translucent(colours.accent, BAND_OPACITY)
        self._edges = [pyqtgraph.PlotCurveItem() for _side in range(2)]
        plot.add(pyqtgraph.FillBetweenItem(*self._edges, brush=shade))
        self._diagonal = plot.add_curve(colours.muted, 1, dashed=True)
        self._inside = [plot.add_points(colours.accent, size) for size in (8, 5)]
        self.outside = plot.add(Points(colours.negative, 9, colours.surface, "diamond"))
        self._arrows = [plot.add(Points(colours.alarm, 11, None, way)) for way in ("down", "up")]
        self.legend = Legend()
        self.legend.setParent(plot)
        self.legend.setPalette(QColor(colours.surface))  # so that no grid line runs through it
        self.legend.setAutoFillBackground(True)
        self.setLayout(column(plot))
        if document is not None:
            self.pointer = RowPointer(plot, document, self._details)

    def _details(self, row: int) -> list[str]:
        return self.points.details(row) if self.points else []

    def show_points(self, points: HeldOutPoints) -> None:
        self.points, found, colours = points, points.drawn, theme.current()
        actual, predicted, rows = found.actual, found.predicted, found.rows
        # One wild prediction must not squeeze the rest into a corner, so it becomes an arrow.
        is_near = np.abs(predicted - (actual.min() + actual.max()) / 2) <= np.ptp(actual)
        ends = np.array(range_of(actual, predicted[is_near]))
        is_off = predicted < ends[0], predicted > ends[1]
        is_inside, is_on = np.abs(found.residuals) <= points.bound, ~np.any(is_off, axis=0)
        for is_small, inside in enumerate(self._inside):
            own = is_inside & is_on & (is_small == (rows.size > MOST_LARGE_POINTS))
            inside.place(actual[own], predicted[own], rows[own])
        own = ~is_inside & is_on
        self.outside.place(actual[own], predicted[own], rows[own])
        edges = ends + np.ptp(ends) * np.array([0.02, -0.02])
        for arrows, off, edge in zip(self._arrows, is_off, edges, strict=True):
            arrows.place(actual[off], np.full(off.sum(), edge), rows[off])
        for side, sign in zip(self._edges, (-1, 1), strict=True):
            side.setData(ends, ends + sign * points.bound)
        self._diagonal.setData(ends, ends)
        self.plot.name_axes(*points.names)
        self.plot.show_range(ends, ends)
        shade = theme.mixed(colours.accent, colours.surface, 2 * BAND_OPACITY)
        entries = zip((shade, colours.accent, colours.negative), points.legend, strict=True)
        self.legend.show_entries(entries, ["square", "dot", "diamond"])
        self._place_legend()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_legend()

    def _place_legend(self) -> None:
        """Put the legend in the corner that a good model leaves empty."""
        width = self.legend.width_for(self.height())
        left = int(self.plot.left.maximumWidth()) + 6
        self.legend.setGeometry(left, top_margin(), width, self.legend.heightForWidth(width))

    def figure(self) -> Figure:
        points = self.points
        assert points is not None

        def make() -> QWidget:
            made = HeldOutPlot()
            made.show_points(points)
            made.plot.set_export_mode(True)
            return made

        return figure_of_widget(_("Predicted against actual"), self.size(), make)
