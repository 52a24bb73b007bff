"""The usual ways to measure a run at its current weights."""

import math

from annsim.engine.jit.compiler import Indices, Vector, inline_kernel, kernel
from annsim.engine.learning.run import Run
from annsim.engine.maths.algebra import dot
from annsim.engine.passes.error import Measure, error_and_gradient


@inline_kernel
def penalty_share(run: Run, n_rows: int) -> float:
    """Some rows of a summed error bear only their part of the penalty, so that the parts add up."""
    return n_rows / run.rows.size if run.progress[0].measure == Measure.sse else 1.0


@inline_kernel
def add_decay(run: Run, gradient: Vector, share: float = 1.0) -> float:
    """Return the penalty Σ decay·w², and add its gradient to `gradient` unless that is empty."""
    penalty = 0.0
    for i in range(run.decay.size):
        penalty += run.decay[i] * run.weights[i] ** 2
        if gradient.size:
            gradient[i] += 2.0 * share * run.decay[i] * run.weights[i]
    return share * penalty


@inline_kernel
def measure_rows(run: Run, rows: Indices, gradient: Vector) -> tuple[float, float]:
    """The error and the criterion on some rows. An empty `gradient` skips the backward pass."""
    measure = run.progress[0].measure
    error = error_and_gradient(run.plan, run.weights, run.samples, rows, measure, gradient)
    return error, error + add_decay(run, gradient, penalty_share(run, rows.size))


@inline_kernel
def report(run: Run, value: float) -> None:
    """For a rule with a measure of its own, which has neither a penalty nor a gradient."""
    progress = run.progress[0]
    progress.error = progress.criterion = value
    progress.slope = math.nan


@kernel
def assess_gradient(run: Run) -> None:
    """For batch rules: the error, and the gradient that their next step will follow."""
    progress = run.progress[0]
    progress.error, progress.criterion = measure_rows(run, run.rows, run.gradient)
    progress.slope = math.sqrt(dot(run.gradient, run.gradient))


@kernel
def assess_error(run: Run) -> None:
    """For rules that never need the whole set's gradient."""
    progress = run.progress[0]
    progress.error, progress.criterion = measure_rows(run, run.rows, run.gradient[:0])
    progress.slope = math.nan
