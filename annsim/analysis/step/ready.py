"""A run as its next step will find it, and the units' states under a rule that keeps them."""

import numpy as np

from annsim.project.edits import setup
from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer


def ready_to_step(project: Project) -> Trainer:
    """Like the Step button, this lifts the limit that ended a run."""
    return Trainer(setup.with_settings(project, setup.settings_past_stop(project)))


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
    """By layer. Before a run they are the states that it will start from."""
    begun = under_way(project)
    memory = begun.run.memory if begun and begun.run else None
    if begun is None or memory is None or memory.table is None:
        return {}
    return begun.stage.rule.states(begun.network, memory.table)
