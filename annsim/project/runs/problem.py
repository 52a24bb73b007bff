"""What a project puts to its rule, and whether a saved run's memory is that rule's."""

import numpy as np

from annsim.data.dataset import Subset
from annsim.engine.passes.plan import Samples, as_kernel_array
from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.rules.base import Problem


def problem_of(project: Project) -> Problem:
    assert project.data is not None
    network, data = project.network, project.data
    shape = data.table.n_rows, network.n_outputs
    is_supervised = project.stage.rule.is_supervised
    targets = data.targets(network.output_ranges()) if is_supervised else np.zeros(shape)
    n_visible = sum(layer.size for layer in network.visible)
    if (own := project.stage.rule.own_samples(data)) is not None:
        inputs = as_kernel_array(own, (data.table.n_rows, None))
    else:
        inputs = as_kernel_array(data.inputs, (data.table.n_rows, n_visible))
    samples = Samples(inputs, as_kernel_array(targets, shape))
    return Problem(network, samples, data.rows(Subset.training))


def without_stray_memory(project: Project) -> Project:
    """Views read a rule's memory by name and place. One that does not fit is begun afresh."""
    run = project.run
    if run is None or run.memory is None or find_faults(project):
        return project
    method, memory = project.stage.rule.method(problem_of(project)), run.memory
    shape = method.table if np.prod(method.table) else None
    fits = (
        memory.numbers.keys() == method.numbers.keys()
        and {name: vector.size for name, vector in memory.vectors.items()}
        == dict.fromkeys(method.vectors, project.network.n_weights)
        and shape == (None if memory.table is None else memory.table.shape)
    )
    return project if fits else project.but(run=run.handed_over().reopened())
