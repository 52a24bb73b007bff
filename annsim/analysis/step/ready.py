"""A run as its next step will find it, and the units' states under a rule that keeps them."""

import numpy as np

from annsim.analysis.unit_numbering import Units
from annsim.project.edits import setup
from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.rules.step_table import TakenStep


def ready_to_step(project: Project) -> Trainer:
    """Like the Step button, this lifts the limit that ended a run."""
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


def under_way(project: Project) -> Project | None:
    """The project with its rule's memory filled in, as the next step will find it.

    None if it cannot run. This compiles the rule, should that not have been done.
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
    begun = under_way(project)
    memory = begun.run.memory if begun and begun.run else None
    if begun is None or memory is None or memory.table is None:
        return {}
    return begun.stage.rule.states(begun.network, memory.table)
