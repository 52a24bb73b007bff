"""The next step of a network with states, in numbers: every unit, and the sum of one of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annsim.analysis.step.states import NetInputTerms, StateStep, next_state_step
from annsim.analysis.unit_numbering import BIAS, Units
from annsim.data.cells import Cell
from annsim.gui.state.document import Document
from annsim.gui.state.selection import Selection
from annsim.gui.views.step.base import StepView, TablePair, cells_of
from annsim.gui.widgets.basic import ShortLabel
from annsim.gui.widgets.tables.numbers import NumberTable, signed_figure
from annsim.i18n import N_, _
from annsim.project.edits.neurons import Neuron
from annsim.project.project import Project


@dataclass(frozen=True)
class StateStepPicture:
    step: StateStep
    units: Units
    neurons: dict[str, np.ndarray]
    chosen: int
    terms: NetInputTerms


class StateArithmetic(StepView):
    name = "state_arithmetic"
    title = N_("Arithmetic")
    order = 350
    help = N_(
        "The next step in numbers. Neurons has each unit's state, its net input n and its next "
        "state; those that change are lit. Weights has the terms that add up to the net input of "
        "the chosen unit, which is the one that changes most unless you choose another."
    )

    def __init__(self, document: Document) -> None:
        neurons, terms = NumberTable(_("Neurons")), NumberTable(_("Weights"))
        tables = TablePair(neurons, terms)
        super().__init__(document, tables, _("Step"))
        self.neurons, self.terms, self.tables = neurons, terms, tables
        self.sum = ShortLabel(look="strong")
        self.top_row.addWidget(tables.switch)
        self.bottom_row.addWidget(self.sum)
        self.neurons.chosen.connect(self._choose)
        document.selection_changed.connect(self.feed.refresh)

    @classmethod
    def applies(cls, project: Project) -> bool:
        rule = project.stage.rule
        # A rule that changes its weights step by step is not explained by its states.
        has_fixed_weights = rule.is_clocked or not rule.changes_weights
        return rule.has_states and has_fixed_weights and bool(project.network.links)

    def sheet_of(self, project: Project) -> StateStepPicture:
        step = next_state_step(project)
        units, part, sums = Units(project), self.document.selection.part, step.net_inputs()
        chosen = units.number(part) if isinstance(part, Neuron) else None
        if chosen is None:
            chosen = int(np.where(np.isnan(sums), -1, np.abs(step.after - step.before)).argmax())
        neurons = {_("now"): step.before, "n": sums, **step.factors, _("next"): step.after}
        return StateStepPicture(step, units, neurons, chosen, step.terms_of(chosen))

    def draw_sheet(self, sheet: StateStepPicture) -> None:
        step, terms, name = sheet.step, sheet.terms, sheet.units.name
        self.caption.setText(_caption(step))
        self.neurons.show_numbers(_("Neuron"), name, sheet.neurons)
        self.neurons.light(set(np.flatnonzero(step.after != step.before).tolist()))
        self.neurons.mark(sheet.chosen)
        self.neurons.scrollTo(self.neurons.cells.index(sheet.chosen, 0))
        sources, weights, states = terms.sources.tolist(), terms.weights, terms.states
        if terms.bias is not None:
            sources.append(BIAS)
            weights, states = np.append(weights, terms.bias), np.append(states, 1)
        columns = {"w": weights, _("state"): states, _("product"): weights * states}
        self.terms.show_numbers(_("Source"), lambda index: name(sources[index]), columns)
        self.tables.arrange()
        self.formula.show_formula(step.project.stage.rule.formula)
        net_input = sheet.neurons["n"][sheet.chosen]
        sentence = _("{neuron}: the products add up to n = {sum}")
        total = sentence.format(neuron=name(sheet.chosen), sum=signed_figure(terms.total))
        self.sum.setText("" if np.isnan(net_input) else total)

    def rows(self, picture: StateStepPicture | str) -> Iterator[Sequence[Cell]]:
        if isinstance(picture, StateStepPicture):
            yield [_("name"), *picture.neurons]
            for unit, values in enumerate(np.transpose([*picture.neurons.values()]).tolist()):
                yield [picture.units.name(unit), *cells_of(values)]

    def _choose(self, unit: int) -> None:
        if isinstance(self.drawn, StateStepPicture):
            self.document.select(Selection.of(self.drawn.units.neuron(unit)))

    def put_away(self) -> None:
        self.tables.switch.hide()


def _caption(step: StateStep) -> str:
    if not step.is_taken:
        return _("The rule has no further step to take.")
    before, after = map(signed_figure, step.measure)
    return _("Next: step {step:,} ({measure} {before} → {after}).").format(
        step=step.project.epoch + 1,
        measure=step.project.stage.rule.measure_title,
        before=before,
        after=after,
    )
