"""Each unit's output at every tick of the clock, beside the input that the network is given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from annsim.analysis.diagnosis.run_status import stop_summary
from annsim.analysis.model.probe import ProbeInput, values_in_row
from annsim.analysis.step.ready import with_rule_state
from annsim.analysis.unit_numbering import Units
from annsim.data.cells import Cell
from annsim.data.coding import ClassCoding, ColumnCoding
from annsim.data.split import Subset
from annsim.gui.plots.items import paths_along
from annsim.gui.plots.legend import PlotHeader
from annsim.gui.plots.plot import Plot, epoch_range
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.base import View
from annsim.gui.views.response.input_sliders import InputSliders
from annsim.gui.widgets.basic import ShortLabel, boxed, column, label, row
from annsim.gui.widgets.controls import Switch
from annsim.gui.widgets.gestures import Burst
from annsim.i18n import N_, _
from annsim.project.edits.clock import has_typed_input
from annsim.project.edits.neurons import Neuron
from annsim.project.edits.rows import change_row
from annsim.project.project import Project
from annsim.rules.feedback.clock import ClockedRunRule, traces

MOST_DRAWN, MOST_NAMED, MOST_DOTTED, MOST_PROFILES = 40, 6, 60, 30


@dataclass(frozen=True)
class TracesPicture:
    """The network's input, and every neuron's output at each step so far."""

    inputs: list[ProbeInput]
    given: list[float]
    row: int  # of the table
    is_typed: bool  # otherwise the row is the user's own data, which a slider must not change
    steps: np.ndarray
    outputs: np.ndarray  # a row for each step, and a column for each neuron
    neurons: list[Neuron]
    names: list[str]
    last_step: int  # of the whole run, however far it is rewound
    outcome: str  # how the run ended, once the clock has stopped


class Traces(View):
    """Plots each neuron's output over time, or across the layer, with sliders for the input."""

    name = "traces"
    needs_run = True
    title = N_("Traces")
    order = 50
    in_report = True
    help = N_(
        "The input is on the left; a row of your own table can only be changed in the table. "
        "Press Run or Step. Over time shows a line for each unit. "
        "Across units shows the whole layer at each step, with the latest in bold. Point at a "
        "neuron on the canvas to pick out its line. The outcome is in the status line."
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        colours = theme.current()
        self._moves, self._advice = Burst(), _("Press Run or Step to tick the clock.")
        self.sliders, self.plot, heading = InputSliders(), Plot(), PlotHeader()
        self.legend, self.outcome = heading.legend, label(look="caption", wrap=True)
        self.switch = Switch({"time": _("Over time"), "units": _("Across units")})
        self.caption = ShortLabel(look="caption")
        self._lines = [self.plot.add_segments(colour, 1.8) for colour in colours.classes]
        self._dots = [self.plot.add_points(colour, 5, colour) for colour in colours.classes]
        self._earlier = self.plot.add_segments(colours.faint)
        self._bold = self.plot.add_curve(colours.accent, 3)
        self._bold_dots = self.plot.add_points(colours.accent, 8, colours.surface)
        self.plot.bottom.in_whole_numbers = True
        self._left = left = boxed(
            column(row(self.caption, None, self.sliders.pages), self.sliders, spacing=3)
        )
        left.setFixedWidth(17 * colours.small)
        heading.top_row.insertWidget(0, self.switch)
        right = column(heading, self.outcome, spacing=0)
        right.insertWidget(1, self.plot, 1)
        self.setLayout(row(4, left, right))
        self.sliders.changed.connect(self._set_input)
        self.switch.switched.connect(self._draw_again)
        document.hover.neuron_changed.connect(self._draw_again)

    @classmethod
    def applies(cls, project: Project) -> bool:
        return isinstance(project.stage.rule, ClockedRunRule)

    def compute(self, project: Project) -> TracesPicture | str:
        """A picture, or else the reason why there is none."""
        rule, data, network = project.stage.rule, project.data, project.network
        assert isinstance(rule, ClockedRunRule)
        begun = with_rule_state(project)
        kept = begun.run.memory if begun and begun.run else None
        if kept is None or kept.table is None or data is None:
            return _("The traces appear here once the network can run.")
        steps, outputs = traces(kept.table)
        number, units = int(data.rows(Subset.training)[rule.row - 1]), Units(project)
        neurons = [units.neuron(unit) for unit in range(network.n_inputs, units.count)]
        whole_run = self.document.full_project.epoch if self.document.rewind.is_rewound else 0
        return TracesPicture(
            inputs=[_input_for(coding) for coding in data.coding.inputs],
            given=values_in_row(project, number),
            row=number,
            is_typed=has_typed_input(project) or project.lesson is not None,
            steps=steps,
            outputs=outputs[:, network.n_inputs :],
            neurons=neurons,
            names=[it.layer if network.layer(it.layer).size == 1 else it.title for it in neurons],
            last_step=max(whole_run, int(steps[-1])),
            outcome=stop_summary(project) if project.run and project.run.is_finished else "",
        )

    def draw(self, picture: TracesPicture | str) -> None:
        for lines in (*self._lines, self._earlier):
            lines.place(np.zeros((0, 2, 2)))
        for dots in self._dots:
            dots.place(*np.zeros((2, 0)))
        self._show_in_bold(*np.zeros((2, 0)))
        self.legend.show_entries([])
        self.sliders.setEnabled(isinstance(picture, TracesPicture) and picture.is_typed)
        if isinstance(picture, str):
            self.plot.show_hint(picture)
            return
        self.caption.setText(_("Row {row:,}").format(row=picture.row + 1))
        self.outcome.setText(picture.outcome)
        self.outcome.setVisible(bool(picture.outcome))
        self.sliders.show_inputs(picture.inputs, picture.given)
        self.plot.show_hint("" if picture.steps[-1] else self._advice)
        across = (self._over_time if self.switch.chosen == "time" else self._across_units)(picture)
        low, high = min(picture.outputs.min(), 0), max(picture.outputs.max(), 0)
        self.plot.show_range(across, (low, high if high > low else 1), padding=0.04)

    def _over_time(self, picture: TracesPicture) -> tuple[float, float]:
        """Draw a line for each neuron over the steps, and return the range of the x axis."""
        colours, steps = theme.current().classes, picture.steps
        shown = picture.outputs.T[:MOST_DRAWN]
        for place, (lines, dots) in enumerate(zip(self._lines, self._dots, strict=True)):
            own = shown[place :: len(colours)]
            lines.trace(paths_along(steps, own))
            if steps.size <= MOST_DOTTED:
                dots.place(np.tile(steps, len(own)), own.ravel())
        if len(picture.names) <= MOST_NAMED:
            self.legend.show_entries(zip(colours, picture.names, strict=False))
        elif len(picture.names) > MOST_DRAWN:
            self.legend.show_entries(
                [("", _("the first {count} neurons").format(count=MOST_DRAWN))]
            )
        pointed = self.document.hover.neuron
        if pointed is not None and pointed in picture.neurons:
            self._show_in_bold(steps, picture.outputs[:, picture.neurons.index(pointed)])
        self.plot.name_axes(_("step"), _("output"))
        return int(steps[0]), epoch_range(picture.last_step)[1]

    def _across_units(self, picture: TracesPicture) -> tuple[float, float]:
        """Draw a line for each recent step over the neurons, and return the range of the x axis."""
        units, colours = np.arange(len(picture.names)) + 1, theme.current()
        self._earlier.trace(paths_along(units, picture.outputs[-MOST_PROFILES:-1]))
        self._show_in_bold(units, picture.outputs[-1])
        self.legend.show_entries([(colours.faint, _("earlier")), (colours.accent, _("now"))])
        self.plot.name_axes(_("neuron"), _("output"))
        return 0.5, units.size + 0.5

    def _show_in_bold(self, across: np.ndarray, up: np.ndarray) -> None:
        self._bold.setData(across, up)
        n_dots = up.size if up.size <= MOST_DOTTED else 0
        self._bold_dots.place(across[:n_dots], up[:n_dots])

    def rows(self, picture: TracesPicture | str) -> Iterator[Sequence[Cell]]:
        if isinstance(picture, TracesPicture):
            yield [_("step"), *picture.names]
            yield from np.column_stack([picture.steps, picture.outputs]).tolist()

    def set_export_mode(self, is_figure: bool) -> None:
        self._left.setVisible(not is_figure)

    def prepare_for_presenting(self) -> None:
        """Give the plot all the room. The lines of many neurons are too tangled for a class."""
        self._left.hide()
        self._advice = ""
        network = self.document.project.network
        if network.n_units - network.n_inputs > MOST_NAMED:
            self.switch.buttons["units"].toggle()

    def _draw_again(self) -> None:
        if self.drawn is not None and self.isVisible():
            self.draw(self.drawn)

    def _set_input(self, number: int, value: float) -> None:
        cells = {self.drawn.inputs[number].name: value}
        edit = partial(change_row, row=self.drawn.row, cells=cells)
        self.document.edit(_("Change the input"), edit, self._moves.gesture(number))


def _input_for(coding: ColumnCoding) -> ProbeInput:
    if isinstance(coding, ClassCoding):
        return ProbeInput(coding.name, 0, len(coding.classes) - 1, coding.fill, coding.classes)
    if coding.scaling == "none":
        return ProbeInput(coding.name, min(coding.lowest, -1), max(coding.highest, 1), coding.fill)
    return ProbeInput(coding.name, coding.lowest, coding.highest, coding.fill)
