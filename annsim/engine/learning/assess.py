"""The usual `assess` functions, which measure a run's error at its current weights."""

import math

from annsim.engine.jit.compiler import Indices, Vector, inline_kernel, kernel
from annsim.engine.learning.run import Run
from annsim.engine.maths.algebra import dot
from annsim.engine.passes.error import ErrorFunction, error_and_gradient


@inline_kernel
def penalty_share(run: Run, n_rows: int) -> float:
    """The fraction of the weight penalty that belongs to a batch of `n_rows` rows.

    With a summed error, each batch takes only its own share, so that the batches add up to the
    whole penalty. With a mean error, the fraction is 1.
    """
    return n_rows / run.rows.size if run.progress[0].measure == ErrorFunction.sse else 1.0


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
    """The error on some rows, and the criterion: that error plus the weight penalty.

    The criterion's gradient is written to `gradient`. An empty one skips the backward pass.
    """
    measure = run.progress[0].measure
    error = error_and_gradient(run.plan, run.weights, run.samples, rows, measure, gradient)
    return error, error + add_decay(run, gradient, penalty_share(run, rows.size))


@inline_kernel
def set_error(run: Run, value: float) -> None:
    """Record `value` as the run's error, for a rule that has an error measure of its own.

    Such a measure has neither a penalty nor a gradient.
    """
    progress = run.progress[0]
    progress.error = progress.criterion = value
    progress.slope = math.nan


@kernel
def assess_gradient(run: Run) -> None:
    """Measure the training error and its gradient, which a batch rule's next step follows."""
    progress = run.progress[0]
    progress.error, progress.criterion = measure_rows(run, run.rows, run.gradient)
    progress.slope = math.sqrt(dot(run.gradient, run.gradient))


@kernel
def assess_error(run: Run) -> None:
    """Measure the training error alone, for rules that never need the gradient on all rows."""
    progress = run.progress[0]
    progress.error, progress.criterion = measure_rows(run, run.rows, run.gradient[:0])
    progress.slope = math.nan
