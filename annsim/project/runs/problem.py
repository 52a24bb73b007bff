"""What a project puts to its rule, and whether a saved run's memory is that rule's."""

import numpy as np

from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.rules.problems import Problem


def problem_of(project: Project) -> Problem:
    """The problem that the stage in progress has to solve."""
    return project.stage.rule.problem.of(project.network, project.dataset)


def without_stray_memory(project: Project) -> Project:
    """Views read a rule's memory by name and place. One that does not fit is begun afresh."""
    run = project.run
    if run is None or run.memory is None or find_faults(project):
        return project
    kernels, memory = project.stage.rule.kernels(problem_of(project)), run.memory
    shape = kernels.table if np.prod(kernels.table) else None
    fits = (
        memory.numbers.keys() == kernels.numbers.keys()
        and {name: vector.size for name, vector in memory.vectors.items()}
        == dict.fromkeys(kernels.vectors, project.network.n_weights)
        and shape == (None if memory.table is None else memory.table.shape)
    )
    return project if fits else project.but(run=run.handed_over().reopened())
