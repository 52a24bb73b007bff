"""The next step as a `StepTable`: the rule's own explanation, or else its units' states."""

import numpy as np

from annsim.analysis.step.ready import take_step
from annsim.analysis.step.states import StateStep, next_state_step
from annsim.analysis.unit_numbering import Units
from annsim.formatting import signed_number
from annsim.i18n import _
from annsim.project.project import Project
from annsim.rules.step_table import StepTable, lines_where


def explained_step(project: Project) -> StepTable:
    """The table that `Rule.explain` gives for the next step, or a message if it gives none."""
    start, step = take_step(project)
    return start.stage.rule.explain(step) or StepTable(_("The rule has no further step to take."))


def has_state_table(project: Project) -> bool:
    """Whether a step changes only the units' states, so that a table of them explains it."""
    rule = project.stage.rule
    return rule.problem.has_states and not rule.effect.is_gradual and bool(project.network.links)


def states_table(project: Project) -> StepTable:
    """For each unit, its state now, its net input and its state after the next step."""
    step = next_state_step(project)
    net_inputs = step.net_inputs()
    changes = np.where(np.isnan(net_inputs), -1, np.abs(step.after - step.before))
    after = {_("next"): step.after} if step.is_taken else {}
    return StepTable(
        _caption(step),
        _("Neuron"),
        Units(project).name,
        {_("now"): step.before, "n": net_inputs, **step.factors, **after},
        lit=lines_where(step.after != step.before),
        terms_of=step.terms_of,
        first_unit=int(changes.argmax()),
    )


def _caption(step: StateStep) -> str:
    if not step.is_taken:
        return _("The rule has no further step to take.")
    before, after = map(signed_number, step.measure)
    return _("Next: step {step:,} ({measure} {before} → {after}).").format(
        step=step.project.epoch + 1,
        measure=step.project.stage.rule.measure.title,
        before=before,
        after=after,
    )
