"""Annealing as it happens: the energy against the temperature, and the test of each proposal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annsim.analysis.families.annealing import next_proposals
from annsim.data.cells import Cell
from annsim.gui.plots.error_plot import thinned
from annsim.gui.plots.plot import Axis, epoch_range, round_ticks
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import training_kernels
from annsim.gui.system import theme
from annsim.gui.views.plot_view import PlotView
from annsim.i18n import N_, _
from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.rules.stochastic.gibbs import RECENT, Gibbs
from annsim.rules.stochastic.metropolis import Annealing, Proposals


@dataclass(frozen=True)
class CoolingPicture:
    """The temperature and the energy over time."""

    across: tuple[float, float]
    unit: str  # of time: an epoch or a step
    numbers: dict[str, float]  # as they are now
    curves: dict[str, tuple[np.ndarray, np.ndarray]]  # of T, energy and perhaps lowest


class Cooling(PlotView):
    """Plots the energy and the temperature of an annealing run, on two scales."""

    name = "cooling"
    title = N_("Cooling curve")
    order = 70
    in_report = True
    help = N_(
        "The temperature, on the right-hand scale, and the energy. While it is hot the energy "
        "jumps about, which lets the search leave a local minimum; as it cools the energy settles. "
        "For weights the energy is the summed error, and for a tour it is the length divided by "
        "the longest distance. The lowest so far is what annealing returns."
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        colours = theme.current()
        self._right = Axis("right")
        self._right.setTextPen(colours.negative)
        self.plot.setAxisItems({"right": self._right})
        self.plot.bottom.in_whole_numbers = True
        self._titles = {
            "T": (colours.negative, "T"),
            "energy": (colours.accent, _("energy")),
            "lowest": (colours.validation, _("lowest")),
        }
        self.curves = {
            name: self.plot.add_curve(colour, 1.5) for name, (colour, _t) in self._titles.items()
        }

    @classmethod
    def applies(cls, project: Project) -> bool:
        return any(isinstance(stage.rule, Annealing | Gibbs) for stage in project.recipe)

    def compute(self, project: Project) -> CoolingPicture:
        rule, run = project.stage.rule, project.run
        memory = run.memory if run else None
        numbers, across, curves = memory.numbers if memory else {}, epoch_range(project.epoch), {}
        if isinstance(rule, Gibbs) and memory is not None and memory.table is not None:
            steps, values = rule.recent(memory.table, memory.steps)
            steps += project.epoch - memory.steps
            curves = {"T": (steps, values[:, 0]), "energy": (steps, values[:, 1])}
            across = steps[0], steps[0] + RECENT
        elif run is not None:
            for name in filter(run.history.has, self._titles):
                epochs, values = run.history.curve(name)
                curves[name] = epochs[np.isfinite(values)], values[np.isfinite(values)]
        return CoolingPicture(across, _(rule.clock.words.unit), numbers, curves)

    def draw(self, picture: CoolingPicture) -> None:
        curves, nothing = dict(picture.curves), (np.zeros(0), np.zeros(0))
        energies = np.concatenate([curves.get(name, nothing)[1] for name in ("energy", "lowest")])
        low, high = (energies.min(), energies.max()) if energies.size else (0.0, 1.0)
        span = high - low or 1.0
        epochs, temperatures = curves.get("T", nothing)
        hottest = temperatures.max(initial=0) or 1.0
        curves["T"] = epochs, low + span * temperatures / hottest
        ticks = round_ticks(0, hottest, 5) if energies.size else np.zeros(0)
        labels = [(low + span * tick / hottest, f"{tick:.3g}") for tick in ticks]
        self._right.setTicks([labels])
        self._right.fit_width_to(text for _height, text in labels)
        for name, curve in self.curves.items():
            curve.setData(*thinned(*curves.get(name, nothing)))
        self.plot.name_axes(picture.unit)
        self.plot.show_range(picture.across, (low - span / 20, low + 1.05 * span), padding=0.01)
        self.plot.show_hint("" if energies.size else _("The energy appears here as it cools."))
        self.legend.show_entries([self._titles[name] for name in picture.curves])
        now = picture.numbers
        self.caption.setText(
            f"T = {now['T']:.3g},  E = {now['energy']:.4g}".replace("-", "−") if "T" in now else ""
        )

    def rows(self, picture: CoolingPicture) -> Iterator[Sequence[Cell]]:
        yield [_("curve"), picture.unit, _("value")]
        for name, (epochs, values) in picture.curves.items():
            for epoch, value in zip(epochs.tolist(), values.tolist(), strict=True):
                yield [self._titles[name][1], epoch, value]


class Acceptance(PlotView):
    """Plots the next proposals of annealing against the acceptance curve exp(−ΔE/T)."""

    name = "acceptance"
    title = N_("Acceptance")
    order = 100
    shows_fit = True
    help = N_(
        "The next 50 proposals, each at the rise in energy that it would cause and the random "
        "number drawn for it. Those under the curve exp(−ΔE/T) are accepted. As the temperature "
        "falls the curve closes in on a step, until only changes for the better pass."
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        colours = theme.current()
        self.curve = self.plot.add_curve(colours.negative)
        self.refused = self.plot.add_points(colours.faint, 7, colours.surface)
        self.accepted = self.plot.add_points(colours.accent, 8, colours.surface)
        self.plot.name_axes("ΔE", _("draw"))
        self.legend.show_entries([(colours.accent, _("accepted")), (colours.faint, _("refused"))])
        self._reach = 0.0

    @classmethod
    def applies(cls, project: Project) -> bool:
        return isinstance(project.stage.rule, Annealing)

    @classmethod
    def needs(cls, project: Project) -> Iterable[str]:
        return training_kernels(project)

    def compute(self, project: Project) -> Proposals | None:
        return None if find_faults(project) else next_proposals(project)

    def draw(self, picture: Proposals) -> None:
        rises, drawn, taken = picture.log["rise"], picture.log["drawn"], picture.log["accepted"] > 0
        self.accepted.place(rises[taken], drawn[taken])
        self.refused.place(rises[~taken], drawn[~taken])
        widest = np.abs(rises[np.isfinite(rises)]).max(initial=0)
        if widest and not widest <= self._reach <= 4 * widest:  # otherwise the axis holds still
            self._reach = 1.3 * widest
        reach, temperature = self._reach or 1.0, picture.temperature
        across = np.union1d(np.linspace(-reach, reach, 101), temperature * np.linspace(1e-6, 8, 40))
        with np.errstate(all="ignore"):
            self.curve.setData(across, np.where(across <= 0, 1, np.exp(-across / temperature)))
        self.plot.show_range((-reach, reach), (-0.04, 1.06))
        self.plot.show_hint("" if rises.size else _("Frozen: no proposals are left."))
        self.caption.setText(f"T = {temperature:.3g}")

    def rows(self, picture: Proposals) -> Iterator[Sequence[Cell]]:
        yield ["ΔE", "P", _("draw"), _("accepted")]
        columns = [picture.log[name] for name in ("rise", "probability", "drawn", "accepted")]
        yield from np.transpose(columns).tolist()
