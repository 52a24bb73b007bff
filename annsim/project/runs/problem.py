"""The problem that a project gives its rule, and a check of a loaded run's rule state."""

import numpy as np

from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.rules.problems import Problem


def problem_of(project: Project) -> Problem:
    """The problem that the stage in progress has to solve."""
    return project.stage.rule.problem.posed_by(project)


def without_mismatched_rule_state(project: Project) -> Project:
    """The project, with its rule state cleared if that does not fit the rule.

    Views read the rule state by name and index, so they could not show a mismatched one.
    """
    run = project.run
    if run is None or run.memory is None or find_faults(project):
        return project
    if not project.stage.rule.is_prepared(project):
        return project.but(run=None)
    kernels, rule_state = project.stage.rule.kernels(problem_of(project)), run.memory
    shape = kernels.table if np.prod(kernels.table) else None
    fits = (
        rule_state.numbers.keys() == kernels.numbers.keys()
        and {name: vector.size for name, vector in rule_state.vectors.items()}
        == dict.fromkeys(kernels.vectors, project.network.n_weights)
        and shape == (None if rule_state.table is None else rule_state.table.shape)
    )
    return project if fits else project.but(run=run.without_rule_state().reopened())
