"""The error of a project's current weights, outside a run: before training, or after an edit."""

import math
from dataclasses import dataclass

import numpy as np

from annsim.data.dataset import Subset
from annsim.engine.algebra import one_blas_thread
from annsim.engine.error import Measure, error_and_gradient
from annsim.engine.plan import Samples, as_kernel_array, make_plan
from annsim.project.faults import find_faults, is_runnable
from annsim.project.project import Project


@dataclass(frozen=True)
class Errors:
    training: float
    validation: float | None


def measure(project: Project) -> Errors | None:
    """In the rule's measure. None if the project cannot run, or that measure is the rule's own."""
    network, data, rule = project.network, project.data, project.stage.rule
    is_an_error = rule.is_supervised and rule.measure in Measure.__members__
    if data is None or not is_an_error or not is_runnable(project) or find_faults(project):
        return None
    n_rows = data.table.n_rows
    samples = Samples(
        as_kernel_array(data.inputs, (n_rows, network.n_inputs)),
        as_kernel_array(data.targets(network.output_ranges()), (n_rows, network.n_outputs)),
    )
    plan, weights = make_plan(network), as_kernel_array(project.weights, (network.n_weights,))
    kind, no_gradient = Measure[rule.measure].value, np.zeros(0)

    def error_on(subset: Subset) -> float | None:
        if not (rows := data.rows(subset)).size:
            return None
        with one_blas_thread():
            error = error_and_gradient(plan, weights, samples, rows, kind, no_gradient)
        return error if math.isfinite(error) else None

    training = error_on(Subset.training)
    return None if training is None else Errors(training, error_on(Subset.validation))
