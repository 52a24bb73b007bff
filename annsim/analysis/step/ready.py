"""Preparing a copy of a run for its next step, and reading the units' states from a run."""

import numpy as np

from annsim.analysis.unit_numbering import Units
from annsim.project.edits import setup
from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.rules.step_table import TakenStep


def ready_to_step(project: Project) -> Trainer:
    """A trainer for the next step. Like the Step button, it lifts any limit that ended the run."""
    return Trainer(setup.with_settings(project, setup.settings_past_stop(project)))


def take_step(project: Project) -> tuple[Project, TakenStep]:
    """Take the Step button's step on a copy. Returns the project just before it, and the step."""
    trainer = ready_to_step(project)
    # These arrays stay this rule's, even if the step ends its stage and another rule takes over.
    start, run = trainer.snapshot(), trainer.run
    changing = ("weights", "progress", "numbers", "vectors", "table", "scratch")
    before = run._replace(**{name: getattr(run, name).copy() for name in changing})
    trainer.advance(1)
    was_finished = project.run is not None and project.run.is_finished
    return start, TakenStep(Units(project), before, run, was_finished)


def with_rule_state(project: Project) -> Project | None:
    """The project with its rule state filled in, as it will be at the start of the next step.

    None if the project has a fault. This compiles the rule if necessary.
    """
    run = project.run
    if find_faults(project):
        return None
    if run is not None and run.memory is not None and not run.is_edited:
        return project
    return Trainer(project).snapshot()


def unit_states(project: Project) -> dict[str, np.ndarray]:
    """Each layer's states, or {} if the rule keeps none.

    Before a run, they are the states that it will start from.
    """
    if not (project.stage.rule.problem.has_states and project.network.layers):
        return {}
    begun = with_rule_state(project)
    rule_state = begun.run.memory if begun and begun.run else None
    if begun is None or rule_state is None or rule_state.table is None:
        return {}
    return begun.stage.rule.states(begun.network, rule_state.table)
