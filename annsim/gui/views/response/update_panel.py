"""One update of a perceptron: the vector sum drawn tip to tail, over its arithmetic."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from annsim.analysis.families.perceptron_updates import NeuronCorrection, change_formula
from annsim.formatting import operand, signed_number
from annsim.gui.plots.arrows import Arrow, Arrows, vector_name
from annsim.gui.plots.legend import PlotHeader
from annsim.gui.plots.plot import Plot
from annsim.gui.system import theme
from annsim.gui.widgets.basic import column, label
from annsim.gui.widgets.walkthrough import Moment, PhaseBar, Walkthrough
from annsim.i18n import N_, _, ngettext
from annsim.network.layout import Layout
from annsim.network.single_layer import as_matrix
from annsim.notation import symbol
from annsim.project.project import Project

NO_BREAK_EQUALS = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"
MOST_TERMS = 6  # of a batch, whose errors are written out
MARGIN = 8  # pixels at each side
LONGEST_NAME = 10  # characters, beside an arrow
ROOM_FOR_NAMES = 0.22  # round the arrows, as a share of their extent


class UpdatePhase(IntEnum):
    """The phases of one update, in the order of `PHASE_TITLES`."""

    sample = 0
    error = 1
    sum = 2
    line = 3


PHASE_TITLES = (N_("Sample"), N_("Error"), N_("Vector sum"), N_("New line"))


@dataclass(frozen=True)
class WorkedUpdate:
    """A correction with the words and formulas that describe it."""

    correction: NeuronCorrection
    is_made: bool  # or else it is the next that training would make
    title: str
    name: str  # of the weight vector
    term: str  # what the rule adds to it, such as e·p
    lines: list[str]  # the arithmetic that each phase adds
    captions: list[str]  # a sentence for each phase

    @property
    def present_phase(self) -> int:
        """The phase that shows the weights as they now are."""
        return UpdatePhase.line if self.is_made else UpdatePhase.sample

    @property
    def moments(self) -> list[Moment]:
        return [Moment(phase, caption) for phase, caption in enumerate(self.captions)]


def _vector(values: Iterable[float]) -> str:
    return "({})".format(",\N{NO-BREAK SPACE}".join(map(signed_number, values)))


def worked_update(project: Project, correction: NeuronCorrection, is_made: bool) -> WorkedUpdate:
    """Write out a correction. The change of the weights is the one that the engine made."""
    network, epoch = project.network, correction.update.epoch
    p, n, a = map(symbol, "pna")
    is_batch, count = correction.update.rows.size > 1, correction.rows.size
    name = vector_name(correction.neuron, network.n_outputs)
    term = change_formula(project, correction.neuron) or f"Δ{name}"

    before, after = correction.before, correction.after
    change = after - before
    added = [f"{term} = {_vector(change[:-1])}"]
    added += [f"{name} = {_vector(before[:-1])} + {_vector(change[:-1])} = {_vector(after[:-1])}"]
    if as_matrix(network, Layout(network).trainable())[correction.neuron, -1]:
        added += [
            f"b = {signed_number(before[-1])} + {operand(change[-1])} = {signed_number(after[-1])}"
        ]
    title = _("Epoch {epoch:,}, batch") if is_batch else _("Epoch {epoch:,}, row {row:,}")
    title = title.format(epoch=epoch, row=correction.rows[0] + 1)
    title = title if is_made else _("Next: {title}").format(title=title)
    if count > 1:
        sample = ngettext("{count:,} sample is wrong.", "{count:,} samples are wrong.", count)
        first = sample = sample.format(count=count)
        errors = [
            *map(signed_number, correction.errors[:MOST_TERMS]),
            *["…"] * (count > MOST_TERMS),
        ]
        error = f"e = t − {a} = {', '.join(errors)}"
    else:
        target, output = signed_number(correction.targets[0]), signed_number(correction.outputs[0])
        first = _("The marked sample's target is {target}, but its output is {output}.")
        first = first.format(target=target, output=output)
        values = _vector(correction.inputs[0]), signed_number(correction.net_inputs[0]), output
        sample = ",  ".join(map(NO_BREAK_EQUALS.join, zip((p, n, a), values, strict=True)))
        difference = f"{target} − {operand(correction.outputs[0])}"
        error = f"e = t − {a} = {difference} = {signed_number(correction.errors[0])}"
    if not np.array_equal(correction.inputs, _raw_inputs(project, correction.rows)):
        title = _("{title}, in scaled units").format(title=title)
    captions = [
        first,
        _("A positive error adds the input to the weights, and a negative one subtracts it."),
        _("Tip to tail, the old weights and the change make the new weights."),
        _("The line lies at right angles to the new weights. The dashed line is where it was."),
    ]
    return WorkedUpdate(
        correction, is_made, title, name, term, [sample, error, "\n".join(added), ""], captions
    )


def _raw_inputs(project: Project, rows: np.ndarray) -> np.ndarray:
    return np.column_stack([each.values[rows] for each in project.dataset.table.inputs])


class UpdatePanel(QWidget):
    """Shows a `WorkedUpdate` as far as the phase that its walkthrough has reached."""

    def __init__(self, walkthrough: Walkthrough) -> None:
        super().__init__()
        colours = theme.current()
        header, self.phases = PlotHeader(), PhaseBar(walkthrough)
        self.title = header.caption
        self.plot = Plot(grid=False)
        self.plot.setAccessibleName(_("Vector sum"))
        self.plot.setAspectLocked(True)  # or angles would be wrong
        self._axes = self.plot.add_segments(colours.border)
        self.arrows = self.plot.add(Arrows())
        self.arithmetic = label(wrap=True)
        self.arithmetic.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.arithmetic.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.has_buttons = True
        self._worked: WorkedUpdate | None = None
        header.legend.show_entries(
            [(colours.alarm, _("misclassified")), (colours.muted, _("former line"))],
            ["ring", "line"],
        )
        layout = column(self.phases, header, self.arithmetic, spacing=2)
        layout.insertWidget(2, self.plot, 1)
        layout.setContentsMargins(MARGIN, 0, MARGIN, 0)
        self.setLayout(layout)

    def take_width(self, wanted: int, most: int) -> None:
        """Be `wanted` wide, or up to `most` for the buttons' titles. Beyond that they go."""
        self.phases.fit_into(most - 2 * MARGIN)
        needed = self.phases.sizeHint().width() + 2 * MARGIN if self.has_buttons else 0
        self.setFixedWidth(max(wanted, needed))

    def show_update(self, worked: WorkedUpdate | None, phase: int) -> None:
        self._worked = worked
        self.phases.setVisible(worked is not None and self.has_buttons)
        self.plot.show_hint("" if worked else _("There is no update to show."))
        self.plot.bottom.show_ticks(worked is not None)
        self.title.setText(worked.title if worked else "")
        self.arithmetic.setText("\n".join(worked.lines[: phase + 1]).strip() if worked else "")
        self._fit_arithmetic()
        self._axes.setVisible(worked is not None)
        if worked is None:
            self.arrows.place([])
            return
        colours, origin = theme.current(), np.zeros(2)
        old, new = worked.correction.before[:-1], worked.correction.after[:-1]
        corners = np.array([origin, old, new])
        middle, side = corners.mean(axis=0), np.abs(corners).max() or 1.0
        room = ROOM_FOR_NAMES * (np.ptp(corners, axis=0).max() or 1.0)
        self.plot.show_range(
            *np.column_stack([corners.min(axis=0) - room, corners.max(axis=0) + room])
        )
        self._axes.place(20 * side * np.array([[[-1, 0], [1, 0]], [[0, -1], [0, 1]]]))
        old_name, new_name = (
            each.format(name=worked.name) for each in (_("old {name}"), _("new {name}"))
        )
        term = worked.term if len(worked.term) <= LONGEST_NAME else f"Δ{worked.name}"
        arrows = [
            Arrow(origin, old, colours.muted, old_name, away_from=middle),
            Arrow(old, new - old, colours.alarm, term, away_from=middle),
            Arrow(origin, new, colours.accent, new_name, away_from=middle),
        ]
        self.arrows.place(arrows if phase >= UpdatePhase.sum else arrows[:1])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_arithmetic()

    def _fit_arithmetic(self) -> None:
        """Make room for every phase's arithmetic, so that the plot holds still as it is written."""
        whole = "\n".join(self._worked.lines).strip() if self._worked else ""
        room = QRect(0, 0, self.width() - 2 * MARGIN, 0)
        needed = self.arithmetic.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, whole)
        self.arithmetic.setFixedHeight(needed.height() + 2)
