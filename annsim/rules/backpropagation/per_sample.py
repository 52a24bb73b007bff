"""Backpropagation that changes the weights after every sample, on that sample's own error.

A step leaves the last sample's n, a and δ in the plan.
"""

from annsim.engine.jit.compiler import Indices, inline_kernel, kernel, merged, native
from annsim.engine.learning.assess import assess_error, penalty_share
from annsim.engine.learning.row_by_row import count_presented, next_rows
from annsim.engine.learning.run import Assess, RuleKernels, Run
from annsim.engine.maths.algebra import copy, fill
from annsim.engine.passes import error, forward_backward
from annsim.engine.passes.error import ErrorFunction, gradient_factor
from annsim.network.layout import Layout
from annsim.rules.order import Order
from annsim.rules.problems import Problem
from annsim.rules.recurrent.real_time import real_time

# These are the engine's own passes. Merged into a caller that has one sample, they lose their
# loops over the samples, which would otherwise take most of the time.
forward, compare = merged(forward_backward.forward), merged(error.compare)
backward, add_increments = (
    merged(forward_backward.backward),
    merged(forward_backward.add_increments),
)


def per_sample(problem: Problem, order: Order, lr: float, mc: float, decay: float) -> RuleKernels:
    """The kernels for descent after each sample, with momentum unless `mc` is 0."""
    network = problem.network
    if network.is_recurrent:
        return real_time(problem, lr, mc, decay)
    all_sums = not any(layer.is_distance for layer in network.layers)
    in_place = all_sums and not mc and not decay and bool(Layout(network).trainable().all())
    return RuleKernels(
        assess_error,
        sample_step,
        settings=(lr, mc, order == "trainr", in_place),
        vectors={"step": 0.0},
        scratch=max(network.n_weights, network.n_units),
        decay=decay,
    )


@kernel
def sample_step(run: Run, assess: Assess) -> int:
    """Present the next rows one by one, and update the weights after each."""
    lr, mc, is_shuffled, in_place = run.settings
    factor = gradient_factor(run.progress[0].measure, 1, run.plan.output_units.size)
    rows = next_rows(run, is_shuffled > 0)
    if in_place:
        _descend_in_place(run, rows, -lr * factor)
    else:
        _descend(run, rows, factor, lr, mc)
    return count_presented(run, rows.size)


@inline_kernel
def _backpropagate(run: Run, rows: Indices, place: int, measure: int) -> None:
    """Run the forward and backward passes for the one row `rows[place]`."""
    row = native.matrix_at(rows, place, 1, 1)[0]  # unlike a slice, known to have length 1
    forward(run.plan, run.weights, run.samples.inputs, row)
    compare(run.plan, run.samples, row, measure)
    backward(run.plan, run.weights, 1, measure == ErrorFunction.crossentropy)


@kernel
def _descend(run: Run, rows: Indices, factor: float, lr: float, momentum: float) -> None:
    """Step against each row's gradient, which is `factor`·δ·aᵀ plus that of the penalty."""
    step = run.vectors[0]
    plan, weights, progress = run.plan, run.weights, run.progress[0]
    increments = run.scratch[: weights.size]
    decay_factor = 2.0 * penalty_share(run, 1) / factor
    fill(increments, 0.0)
    for place in range(rows.size):
        _backpropagate(run, rows, place, progress.measure)
        add_increments(plan, weights, 1, increments)
        for i in range(run.decay.size):
            increments[i] += decay_factor * run.decay[i] * weights[i]
        mc = momentum if progress.steps + place > 0 else 0.0  # no momentum at first
        for i in range(weights.size):
            gradient = factor * plan.trainable[i] * increments[i]
            step[i] = mc * step[i] - (1 - mc) * lr * gradient
            weights[i] += step[i]
            increments[i] = 0.0


@kernel
def _descend_in_place(run: Run, rows: Indices, rate: float) -> None:
    """Add (rate·δ)·aᵀ straight to W after each row, which saves a pass over the weights.

    This needs layers of weighted sums, with no momentum, no decay and no fixed weights.
    """
    plan, measure = run.plan, run.progress[0].measure
    delta = plan.delta[plan.n_inputs : plan.is_on.size]
    unscaled = run.scratch[: delta.size]
    for place in range(rows.size):
        _backpropagate(run, rows, place, measure)
        if place == rows.size - 1:
            copy(unscaled, delta)
        for unit in range(delta.size):
            delta[unit] *= rate
        add_increments(plan, run.weights, 1, run.weights)
    copy(delta, unscaled)
