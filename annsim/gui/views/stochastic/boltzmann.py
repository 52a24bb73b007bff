"""A Boltzmann machine's patterns: how often each occurs, and how a clamped one is completed."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from PySide6.QtGui import QFontMetricsF

from annsim.analysis.families.boltzmann import (
    PatternProbabilities,
    pattern_probabilities,
    sampled_copy,
)
from annsim.data.cells import Cell
from annsim.gui.plots.legend import Legend
from annsim.gui.plots.plot import Plot
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import model_kernels
from annsim.gui.system import theme
from annsim.gui.views.base import View
from annsim.gui.views.stochastic.cooling import Cooling
from annsim.gui.views.training.error_curve import ErrorCurve
from annsim.gui.widgets.basic import ShortLabel, boxed, column, row
from annsim.gui.widgets.controls import small_button, stack
from annsim.gui.widgets.pattern_pad import PatternPad
from annsim.i18n import N_, _
from annsim.project.edits import setup
from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.project.values.recipe import Stage
from annsim.rules.stochastic.boltzmann_base import BoltzmannRule
from annsim.rules.stochastic.gibbs import MARKS, Gibbs

KINDS = {"data": N_("data"), "exact": N_("exact"), "sampled": N_("sampled")}
MOST_PATTERNS = 16


def _known(probabilities: PatternProbabilities) -> dict[str, np.ndarray]:
    """The probabilities of the patterns, for each of `KINDS` that is available."""
    return {kind: values for kind in KINDS if (values := getattr(probabilities, kind)).size}


class Probabilities(View):
    """Compares a Boltzmann machine's probabilities with the data's, and lets units be clamped."""

    name = "probabilities"
    title = N_("Probabilities")
    order = 130
    shows_fit = True
    help = N_(
        "How often each visible pattern occurs: in the data, exactly by exp(−E/T), and in a sample "
        "of the running machine. Click a unit of the clamp to hold it on or off, and right-click "
        "to free it; the machine then completes the pattern. Cool it runs it sweep by sweep. "
        "Only the likeliest patterns have bars, which need at most 12 visible units; the exact "
        "ones need at most 18 units in all."
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        colours = theme.current()
        self._clamp = ""  # while the machine learns; otherwise it is a setting of the rule
        self._colours = dict(
            zip(KINDS, (colours.faint, colours.accent, colours.negative), strict=True)
        )
        self.plot, self.legend = Plot(), Legend()
        self.bars = {kind: self.plot.add_bars(colour) for kind, colour in self._colours.items()}
        self.pad = PatternPad(_("Clamp"), can_paint=True, can_erase=True)
        self.completion = PatternPad(_("Completion"))
        self.free = small_button(_("Free all"), _("Take the clamp off every unit"))
        self.switch = small_button(_("Cool it"))
        self._pads = row(
            column(row(None, ShortLabel(_("Clamp"), "caption"), None), self.pad, spacing=2),
            column(
                row(None, ShortLabel(_("Completion"), "caption"), None), self.completion, spacing=2
            ),
        )
        self._side = boxed(
            column(self._pads, row(None, self.free, self.switch, None, spacing=0), spacing=2)
        )
        chart = column(row(None, self.legend, 14), spacing=0)
        chart.addWidget(self.plot, 1)
        self._chart = boxed(chart)
        self.setLayout(row(self._side, self._chart))
        self.pad.painted.connect(self._set_clamp)
        self.free.clicked.connect(lambda: self._set_clamp(np.zeros(0)))
        self.switch.clicked.connect(self._switch_rule)

    @classmethod
    def applies(cls, project: Project) -> bool:
        return isinstance(project.stage.rule, BoltzmannRule)

    @classmethod
    def needs(cls, project: Project) -> Iterable[str]:
        return [*model_kernels(project), "gibbs"]

    def compute(
        self, project: Project
    ) -> tuple[PatternProbabilities, tuple[int, int] | None] | None:
        """The probabilities, and the shape in which to draw the visible units."""
        if find_faults(project):
            return None
        if not isinstance(project.stage.rule, Gibbs):
            project = sampled_copy(project, self._clamp_for(project))
        probabilities, grid = pattern_probabilities(project), project.network.layers[0].grid
        return (probabilities, grid.shape if grid else None) if probabilities else None

    def draw(self, picture: tuple[PatternProbabilities, tuple[int, int] | None]) -> None:
        probabilities, shape = picture
        has_bars, size = bool(probabilities.sampled.size), probabilities.clamp.size
        stack(self._pads, has_bars and size > 1)
        buttons = self.free.sizeHint().width() + self.switch.sizeHint().width()
        self._side.setMaximumWidth(max(9 * theme.current().small, buttons) if has_bars else 10_000)
        self._chart.setVisible(has_bars)
        self.pad.show_pattern(probabilities.clamp, shape)
        shades = (
            2 * probabilities.share_on - 1
            if probabilities.counted
            else np.zeros_like(probabilities.share_on)
        )
        self.completion.show_pattern(shades, shape)
        is_sampling = isinstance(self.document.project.stage.rule, Gibbs)
        self.switch.setText(_("Learn") if is_sampling else _("Cool it"))
        self.switch.setAccessibleName(self.switch.text())
        if has_bars:
            self._draw_bars(probabilities)

    def _draw_bars(self, probabilities: PatternProbabilities) -> None:
        found = _known(probabilities)
        digit = QFontMetricsF(theme.font(theme.current().small)).horizontalAdvance("0")
        letters = (self.plot.width() - 4 * theme.current().small) / digit
        most = min(max(int(letters / (probabilities.clamp.size + 0.6)), 2), MOST_PATTERNS)
        steady = np.max([found["data"], found.get("exact", found["sampled"])], axis=0)
        codes = sorted(
            np.argsort(-steady, kind="stable")[:most].tolist(), key=probabilities.pattern
        )
        places, width = np.arange(len(codes)), 0.78 / len(found)
        for bars in self.bars.values():
            bars.hide()
        for index, (kind, values) in enumerate(found.items()):
            across = places + (index - (len(found) - 1) / 2) * width
            self.bars[kind].setOpts(x=across, height=values[codes], width=width)
            self.bars[kind].show()
        self.plot.bottom.setTicks(
            [[*zip(places.tolist(), map(probabilities.pattern, codes), strict=True)]]
        )
        highest = max(values.max() for values in found.values())
        self.plot.show_range((-0.6, len(codes) - 0.4), (0, np.ceil(10.5 * highest) / 10))
        entries = [(self._colours[kind], _(KINDS[kind])) for kind in found]
        if (gap := probabilities.total_variation) is not None:
            entries.append(("", _("sampling error {gap:.1%}").format(gap=gap)))
        self.legend.show_entries(entries, "square")
        name = _("pattern") if len(codes) == steady.size else _("the {count} likeliest patterns")
        self.plot.name_axes(name.format(count=len(codes)))

    def rows(self, picture: tuple[PatternProbabilities, object]) -> Iterator[Sequence[Cell]]:
        probabilities = picture[0]
        if not probabilities.sampled.size:
            yield [_("Neuron"), _("share on")]
            yield from enumerate(probabilities.share_on.tolist(), 1)
            return
        found = _known(probabilities)
        yield [_("visible pattern"), *(_(KINDS[kind]) for kind in found)]
        for code, values in enumerate(np.transpose([*found.values()]).tolist()):
            yield [
                " ".join(probabilities.pattern(code)),
                *values,
            ]  # spaced, or Excel would drop the 0s

    def _clamp_for(self, project: Project) -> str:
        return self._clamp if len(self._clamp) == project.network.layers[0].size else ""

    def _set_clamp(self, signs: np.ndarray) -> None:
        """Clamp the visible units to these signs; 0 leaves a unit free."""
        mark_of = {sign: mark for mark, sign in MARKS.items()}
        self._clamp = "".join(mark_of[sign] for sign in signs.tolist())
        if not isinstance(self.document.project.stage.rule, Gibbs):
            self.updater.refresh()
        elif self.document.edit(
            _("Clamp"), lambda project: setup.with_settings(project, {"clamp": self._clamp})
        ):
            self.document.training.start()

    def _switch_rule(self) -> None:
        """Turn from learning to cooling or back, with the curve that goes with each."""
        project = self.document.project
        if isinstance(project.stage.rule, Gibbs):
            self._clamp, stage = project.stage.rule.clamp, Stage.of("boltzmann")
            gone, come = Cooling.name, ErrorCurve.name
        else:
            stage = Stage.of("gibbs", clamp=self._clamp_for(project))
            gone, come = ErrorCurve.name, Cooling.name
        views = tuple(dict.fromkeys(come if name == gone else name for name in project.views))
        self.document.training.pause()
        if self.document.edit(
            _("Change the rule"), lambda old: setup.with_stage(old, stage).but(views=views)
        ):
            self.document.training.start()
