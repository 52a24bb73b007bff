"""Plots of the salesman's search: the terms of the energy, and the result of each run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt

from annsim.analysis.families.salesman import search_of
from annsim.data.cells import Cell
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.plot_view import PlotView
from annsim.i18n import N_, _
from annsim.project.project import Project
from annsim.rules.stochastic.salesman import SalesmanRule
from annsim.rules.stochastic.tour_hopfield import HopfieldTour

TERM_TITLES = (N_("by rows"), N_("by columns"), N_("length"), N_("on or off"), N_("total"))


@dataclass(frozen=True)
class EnergyTermsPicture:
    """The terms of the energy at each step of the latest run."""

    run: int
    steps: int  # in a whole run
    ticks: np.ndarray
    values: np.ndarray  # a row for each of TERM_TITLES


class EnergyTerms(PlotView):
    """Plots the terms of the Hopfield–Tank energy during a run."""

    name = "terms"
    title = N_("Energy terms")
    order = 60
    in_report = True
    help = N_(
        "The energy of the latest run, and the terms that add up to it. Rows and columns are the "
        "penalties, weighted by A, for a city or a position that is not used exactly once. Length "
        "is weighted by D, and on or off, weighted by C, is the penalty for undecided outputs. In "
        "a valid tour only the length is left."
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        colours = theme.current()
        self._colours = (
            colours.negative,
            colours.test,
            colours.validation,
            colours.positive,
            colours.text,
        )
        self.curves = [self.plot.add_curve(colour) for colour in self._colours]
        # Rows and columns are often alike, and one would hide the other.
        self.curves[1].opts["pen"].setStyle(Qt.PenStyle.DotLine)
        self.plot.bottom.in_whole_numbers = True
        self.caption.hide()
        self.legend.show_entries(zip(self._colours, map(_, TERM_TITLES), strict=True))

    @classmethod
    def applies(cls, project: Project) -> bool:
        return isinstance(project.stage.rule, HopfieldTour)

    def compute(self, project: Project) -> EnergyTermsPicture:
        rule = project.stage.rule
        assert isinstance(rule, HopfieldTour)
        search = search_of(project)
        memory = search.project.run.memory if search and search.project.run else None
        if search is None or memory is None or memory.table is None:
            return EnergyTermsPicture(1, rule.steps, np.zeros(0), np.zeros((len(TERM_TITLES), 0)))
        ticks, terms = rule.trace(memory.table, int(memory.numbers["tick"]))
        if search.is_over:  # its last moment is that of the best run, which has been put back
            ticks, terms = ticks[:-1], terms[:-1]
        return EnergyTermsPicture(
            search.run, rule.steps, ticks, np.vstack([terms.T, terms.sum(axis=1)])
        )

    def draw(self, picture: EnergyTermsPicture) -> None:
        for curve, values in zip(self.curves, picture.values, strict=True):
            curve.setData(picture.ticks, values)
        self.plot.name_axes(_("step of run {run:,}").format(run=picture.run))
        # The axis grows in steps, since most happens early in a run.
        reached = picture.ticks.max(initial=0)
        last = next(
            picture.steps / part for part in (10, 4, 2, 1) if picture.steps / part >= reached
        )
        self.plot.show_range((0, last), (0, picture.values.max(initial=0) or 1), padding=0.02)
        self.plot.show_hint("" if reached else _("The terms appear as the network runs."))

    def rows(self, picture: EnergyTermsPicture) -> Iterator[Sequence[Cell]]:
        yield [_("step"), *map(_, TERM_TITLES)]
        yield from np.vstack([picture.ticks, picture.values]).T.tolist()


class TourRuns(PlotView):
    """Plots the length of the tour that each run found, and the best so far."""

    name = "tour_runs"
    title = N_("Each run")
    order = 90
    shows_fit = True
    help = N_(
        "The length of the tour that each run ended with, and the best so far. A run that ended "
        "in no tour is red, along the top. It is never repaired, and counts against the share of "
        "valid runs."
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        colours = theme.current()
        self.best = self.plot.add_curve(colours.validation)
        self.valid = self.plot.add_points(colours.accent, 6)
        self.invalid = self.plot.add_points(colours.alarm, 7, colours.surface)
        self.plot.bottom.in_whole_numbers = True
        self.plot.name_axes(_("run"), _("length"))

    @classmethod
    def applies(cls, project: Project) -> bool:
        return isinstance(project.stage.rule, SalesmanRule)

    def compute(self, project: Project) -> tuple[np.ndarray, int]:
        """Each run's length, or NaN, and how many runs there are to be."""
        rule = project.stage.rule
        assert isinstance(rule, SalesmanRule)
        search = search_of(project) if project.run else None
        return search.lengths if search else np.zeros(0), rule.runs

    def draw(self, picture: tuple[np.ndarray, int]) -> None:
        lengths, runs = picture
        numbers, is_valid = np.arange(1, lengths.size + 1), ~np.isnan(lengths)
        valid = lengths[is_valid]
        low, high = (valid.min(), valid.max()) if valid.size else (0.0, 1.0)
        room = 0.1 * max(high - low, 0.02 * high) or 1.0
        self.valid.place(numbers[is_valid], valid)
        self.invalid.place(numbers[~is_valid], np.full((~is_valid).sum(), high + 1.5 * room))
        self.best.setData(numbers[is_valid], np.minimum.accumulate(valid))
        self.plot.show_range((0, runs + 1), (low - room, high + 2 * room), padding=0.01)
        self.plot.show_hint("" if lengths.size else _("Each run appears as it ends."))
        share = _("{valid:,} of {count:,} valid ({share:.0%})")
        self.caption.setText(
            share.format(valid=valid.size, count=lengths.size, share=is_valid.mean())
            if lengths.size
            else ""
        )
        self.legend.show_entries([] if is_valid.all() else [(theme.current().alarm, _("invalid"))])

    def rows(self, picture: tuple[np.ndarray, int]) -> Iterator[Sequence[Cell]]:
        yield [_("run"), _("length")]
        for number, length in enumerate(picture[0].tolist(), 1):
            yield [number, _("invalid") if np.isnan(length) else length]
        for to_come in range(picture[0].size + 1, picture[1] + 1):
            yield [to_come, ""]
