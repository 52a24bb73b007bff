"""How many patterns a Hopfield network of this size can hold, by Hebb's rule and by projection."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from annsim.analysis.families.hopfield import HEBB_CAPACITY, overlaps, pattern_counts
from annsim.data.cells import Cell
from annsim.data.split import Subset
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.plot_view import PlotView
from annsim.i18n import N_, _
from annsim.project.project import Project
from annsim.rules.feedback.hopfield import HopfieldStorageRule, hebb_matrix, projection_matrix

LOADS = (0.02, 0.05, 0.08, 0.1, 0.12, 0.14, 0.16, 0.18, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7)
LARGEST_TRIED = 400  # beyond this the curves hardly change, and take seconds
UNIT_TRIALS = 10_000  # units × trials: a small network varies more, and is tried more often


@dataclass(frozen=True)
class CapacityCurves:
    """The mean overlap of recall at each number of stored patterns, for both storage rules."""

    size: int
    counts: np.ndarray
    hebb: np.ndarray
    projection: np.ndarray


@lru_cache(maxsize=16)
def _curves(size: int, noise: float, cut: float, together: bool) -> CapacityCurves:
    counts, trials = pattern_counts(size, LOADS), min(UNIT_TRIALS // size, 100)
    hebb, projection = (
        [
            overlaps(storage, size, count, noise=noise, cut=cut, together=together, trials=trials)
            for count in counts.tolist()
        ]
        for storage in (hebb_matrix, projection_matrix)
    )
    return CapacityCurves(size, counts, np.mean(hebb, axis=1), np.mean(projection, axis=1))


class Capacity(PlotView):
    """Plots how well random patterns are recalled against how many are stored."""

    name = "capacity"
    title = N_("Capacity")
    order = 160
    help = N_(
        "Random patterns are stored in a network of this size, and each is recalled from a cue "
        "with the rule's noise, after its share of the links is cut. An overlap of 1 is perfect "
        "recall, and 0 is random. Hebb's storage fails beyond about 0.138 patterns for each unit. "
        "Pictures that are alike, as letters are, fail much sooner than random patterns."
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        colours = theme.current()
        self._theory = self.plot.add_curve(colours.muted, 1, dashed=True)
        self._stored = self.plot.add_curve(colours.negative, 1.5)
        self._curves = [
            (self.plot.add_curve(colour), self.plot.add_points(colour, 6, colours.surface))
            for colour in (colours.accent, colours.validation)
        ]
        self.plot.name_axes(_("patterns for each unit"), _("mean overlap"))
        self.plot.show_hint(_("Trying memories of random patterns…"))
        self.legend.show_entries(
            [
                (colours.accent, _("Hebb")),
                (colours.validation, _("projection")),
                (colours.negative, _("this memory")),
                (colours.muted, f"{HEBB_CAPACITY}"),
            ]
        )

    @classmethod
    def applies(cls, project: Project) -> bool:
        is_memory = isinstance(project.stage.rule, HopfieldStorageRule)
        return is_memory and project.data is not None and len(project.network.layers) == 1

    def compute(self, project: Project) -> tuple[CapacityCurves, HopfieldStorageRule, float]:
        """The curves, the rule, and the project's own number of patterns for each unit."""
        rule, size = project.stage.rule, project.network.layers[0].size
        assert isinstance(rule, HopfieldStorageRule) and project.data is not None
        curves = _curves(min(size, LARGEST_TRIED), rule.noise, rule.cut, rule.order == "together")
        return curves, rule, project.data.rows(Subset.training).size / size

    def draw(self, picture: tuple[CapacityCurves, HopfieldStorageRule, float]) -> None:
        curves, rule, load = picture
        loads, means = curves.counts / curves.size, (curves.hebb, curves.projection)
        for (line, points), heights in zip(self._curves, means, strict=True):
            line.setData(loads, heights)
            points.place(loads, heights)
        self._theory.setData([HEBB_CAPACITY] * 2, [0, 1])
        self._stored.setData([load] * 2, [0, 1])
        self.plot.show_hint("")
        self.plot.show_range((0, max(loads[-1], min(load, 1))), (0, 1), padding=0.03)
        caption = _("{size:,} units, {noise:g}% noise, {cut:g}% of the links cut")
        self.caption.setText(caption.format(size=curves.size, noise=rule.noise, cut=rule.cut))

    def rows(
        self, picture: tuple[CapacityCurves, HopfieldStorageRule, float]
    ) -> Iterator[Sequence[Cell]]:
        curves = picture[0]
        yield [_("Patterns"), _("Hebb"), _("projection")]
        yield from np.column_stack([curves.counts, curves.hebb, curves.projection]).tolist()
