"""The error of a network on some samples, and its gradient."""

import math
from enum import IntEnum

from annsim.engine.cores.pieces import Piece, count_pieces, in_pieces, span, vector_pieces
from annsim.engine.jit.compiler import (
    Indices,
    Matrix,
    Record,
    Vector,
    inline_kernel,
    kernel,
    large_kernel,
    optional_kernel,
)
from annsim.engine.jit.optional import Feature
from annsim.engine.maths.algebra import add_scaled, dot, fill
from annsim.engine.passes.activate import winner
from annsim.engine.passes.forward_backward import (
    add_increments,
    backward,
    block,
    clear_deltas,
    forward,
    unit_row,
)
from annsim.engine.passes.plan import PIECE_ROWS, TILE, Plan, Samples, plan_for
from annsim.engine.passes.through_time import (
    add_future_errors,
    context_deltas,
    pass_along_feeds,
    present_row,
    step_backward,
    step_forward,
    unroll,
)
from annsim.network.activations import ActivationForm

PIECE_WORK = 1_000_000  # the least rows × weights in a piece of the rows


class ErrorFunction(IntEnum):
    """The error measures that a rule can minimise."""

    mse = 0
    sse = 1
    crossentropy = 2


class Accuracy(IntEnum):
    """The quantities that a goal can be set on. Only `perf` is ever minimised."""

    perf = 0  # the rule's own measure
    mae = 1  # the mean of |e|
    sae = 2  # Σ |e|
    sum_norm = 3  # Σ ‖e‖, over the samples


@inline_kernel
def averaging(measure: int, n_samples: int, n_outputs: int) -> float:
    """The factor that turns a sum over samples and outputs into the measure."""
    if measure == ErrorFunction.sse:
        return 1.0
    return 1.0 / (n_samples * n_outputs if measure == ErrorFunction.mse else n_samples)


@inline_kernel
def gradient_factor(measure: int, n_samples: int, n_outputs: int) -> float:
    """The factor that turns Σ δ·aᵀ into the measure's gradient."""
    # ∂sse/∂W = −2·Σ δ·aᵀ. Cross-entropy has no square, and so no 2.
    share = averaging(measure, n_samples, n_outputs)
    return -share if measure == ErrorFunction.crossentropy else -2.0 * share


@kernel
def compare(plan: Plan, samples: Samples, rows: Indices, measure: int) -> float:
    """After a forward pass: put e = t − a in the output units' δ, and return the summed error."""
    count = rows.size
    clear_deltas(plan, count)
    summed = 0.0
    for output in range(plan.output_units.size):
        a = unit_row(plan.a, plan.output_units[output], count)
        e = unit_row(plan.delta, plan.output_units[output], count)
        for sample in range(count):
            e[sample] = samples.targets[rows[sample], output] - a[sample]
        summed += dot(e, e)
    if measure == ErrorFunction.crossentropy:
        summed = 0.0
        for layer in plan.layers:
            if layer.is_output:
                summed += _cross_entropy(plan, layer, count)
    return summed


@inline_kernel
def _cross_entropy(plan: Plan, layer: Record, count: int) -> float:
    """An output layer's cross-entropy −Σ t·ln a, summed over a tile.

    ln a is found from n, because a itself may have rounded to 0.
    """
    n, a = block(plan.n, layer, count), block(plan.a, layer, count)
    e = block(plan.delta, layer, count)
    summed = 0.0
    if layer.form == ActivationForm.SOFTMAX:
        for sample in range(count):
            best = winner(n, sample, count)
            log_total = n[best] - math.log(a[best])  # ln Σ exp(n)
            for i in range(sample, n.size, count):
                summed += (a[i] + e[i]) * (log_total - n[i])
    else:  # logistic units: −t·ln a − (1 − t)·ln(1 − a) = ln(1 + eⁿ) − t·n
        for i in range(n.size):
            summed += max(n[i], 0.0) - (a[i] + e[i]) * n[i] + math.log1p(math.exp(-abs(n[i])))
    return summed


@optional_kernel(Feature.TIME)
def _back_through_time(
    plan: Plan, weights: Vector, samples: Samples, n_steps: int, measure: int, increments: Vector
) -> float:
    """Backpropagate through time: add Σ δ·∂n/∂w to `increments`, and return the summed error.

    It goes from the last time step to the first, and each passes its errors to the one before.
    """
    outputs_hold_delta, summed = measure == ErrorFunction.crossentropy, 0.0
    fill(context_deltas(plan), 0.0)
    for time in range(n_steps - 1, -1, -1):
        step_forward(plan, weights, samples.inputs, time)
        if plan.tape.is_marked[time]:
            summed += compare(plan, samples, present_row(plan), measure)
        else:
            clear_deltas(plan, 1)
        add_future_errors(plan, outputs_hold_delta)
        step_backward(plan, weights, outputs_hold_delta, increments)
        if plan.tape.feeds.size:
            pass_along_feeds(plan)
    return summed


@inline_kernel
def _sum_over_tiles(
    plan: Plan, weights: Vector, samples: Samples, rows: Indices, measure: int, increments: Vector
) -> float:
    """Return the summed error on `rows`, and add Σ δ·∂n/∂w to `increments` unless that is empty."""
    summed = 0.0
    for first in range(0, rows.size, TILE):
        tile = rows[first : first + TILE]
        forward(plan, weights, samples.inputs, tile)
        summed += compare(plan, samples, tile, measure)
        if increments.size:
            backward(plan, weights, tile.size, measure == ErrorFunction.crossentropy)
            add_increments(plan, weights, tile.size, increments)
    return summed


@optional_kernel(Feature.PIECES)
def _sum_over_piece(
    piece: Piece,
    plan: Plan,
    weights: Vector,
    samples: Samples,
    rows: Indices,
    measure: int,
    n_increments: int,
) -> None:
    """Fill a piece's row of `plan.piece_sums`."""
    first, end = span(piece, rows.size)
    sums, own_plan = plan.piece_sums[piece.number], plan_for(piece, plan)
    increments = sums[:n_increments]
    fill(increments, 0.0)
    sums[-1] = _sum_over_tiles(own_plan, weights, samples, rows[first:end], measure, increments)


@inline_kernel
def _clear(piece: Piece, vector: Vector) -> None:
    first, end = span(piece, vector.size)
    fill(vector[first:end], 0.0)


@inline_kernel
def _finish(piece: Piece, gradient: Vector, sums: Matrix, factor: float, trainable: Vector) -> None:
    """Add the rows of `sums` to the increments in `gradient`, in order, and scale the total."""
    first, end = span(piece, gradient.size)
    own, may_change = gradient[first:end], trainable[first:end]
    for number in range(len(sums)):
        add_scaled(own, 1.0, sums[number, first:end])
    for i in range(own.size):
        own[i] *= factor * may_change[i]


@large_kernel
def error_and_gradient(
    plan: Plan, weights: Vector, samples: Samples, rows: Indices, measure: int, gradient: Vector
) -> float:
    """Return the error on `rows` and write ∂error/∂w to `gradient`, unless that is empty."""
    in_pieces(_clear, vector_pieces(gradient), (gradient,))
    n_steps = unroll(plan, weights, samples.inputs, rows)
    worth = min(rows.size // PIECE_ROWS, rows.size * weights.size // PIECE_WORK)
    n_pieces = count_pieces(min(worth, len(plan.piece_sums)))
    summed, sums = 0.0, plan.piece_sums[: n_pieces if n_pieces > 1 else 0]
    if n_steps and gradient.size:
        summed = _back_through_time(plan, weights, samples, n_steps, measure, gradient)
    elif len(sums):
        in_pieces(
            _sum_over_piece, len(sums), (plan, weights, samples, rows, measure, gradient.size)
        )
        for number in range(len(sums)):
            summed += sums[number, -1]
    else:
        summed = _sum_over_tiles(plan, weights, samples, rows, measure, gradient)

    factor = gradient_factor(measure, rows.size, plan.output_units.size)
    in_pieces(_finish, vector_pieces(gradient), (gradient, sums, factor, plan.trainable))
    return summed * averaging(measure, rows.size, plan.output_units.size)


@inline_kernel
def error_on(plan: Plan, weights: Vector, samples: Samples, rows: Indices, measure: int) -> float:
    """The error on `rows`, without the gradient and so without a backward pass."""
    return error_and_gradient(plan, weights, samples, rows, measure, weights[:0])


@optional_kernel(Feature.ACCURACY)
def accuracy_on(plan: Plan, weights: Vector, samples: Samples, rows: Indices, kind: int) -> float:
    """The `Accuracy` of the given kind on `rows`: mae, sae or sum_norm."""
    unroll(plan, weights, samples.inputs, rows)
    summed = 0.0
    for first in range(0, rows.size, TILE):
        tile = rows[first : first + TILE]
        forward(plan, weights, samples.inputs, tile)
        for sample in range(tile.size):
            absolute = squared = 0.0
            for output in range(plan.output_units.size):
                a = plan.a[plan.output_units[output] * tile.size + sample]
                e = samples.targets[tile[sample], output] - a
                absolute += abs(e)
                squared += e * e
            summed += math.sqrt(squared) if kind == Accuracy.sum_norm else absolute
    return summed / (rows.size * plan.output_units.size) if kind == Accuracy.mae else summed
