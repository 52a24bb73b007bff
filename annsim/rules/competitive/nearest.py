"""Finding the prototype that is nearest to a sample, and pulling prototypes towards one.

The kernels work on a transposed copy of W, with a row for each input, so that their inner loops
run along the units and vectorise however few the inputs are.
"""

import math
from typing import NamedTuple

import numpy as np

from annsim.engine.jit.compiler import Matrix, Vector, inline_kernel, kernel, native, view_kernel
from annsim.engine.learning.assess import set_error
from annsim.engine.learning.run import Run
from annsim.engine.maths.algebra import fill
from annsim.engine.passes.forward_backward import link_matrix
from annsim.engine.passes.plan import PER_CACHE_LINE
from annsim.network.model import Layer, Network

GROUP = 4  # inputs that are taken together, so that their weights stay in the fastest cache


class Desk(NamedTuple):
    """The first layer's weights, laid out in a run's scratch."""

    w: Matrix  # (inputs, units), as are the next two; each row is padded to whole cache lines
    exists: Matrix  # 0 where a connection is cut, which leaves that input out of the distance
    is_free: Matrix
    squares: Vector  # each unit's squared distance from the latest sample
    pulls: Vector  # the share of the way to that sample that each unit is to move
    is_plain: Vector  # one number: 1 if no weight is cut or frozen, so the flags can be passed over
    has_flags: Vector  # one number: 1 once they are laid out, as they last for the whole run
    rest: Vector  # the rule's own


def desk_size(network: Network, layer: Layer) -> int:
    return (3 * network.n_inputs + 2) * (layer.size + PER_CACHE_LINE) + 2


@view_kernel
def desk_of(run: Run) -> Desk:
    n_inputs, n_units, scratch = run.plan.n_inputs, run.plan.layers[0].size, run.scratch
    width = math.ceil(n_units / PER_CACHE_LINE) * PER_CACHE_LINE
    area = n_inputs * width
    return Desk(
        native.matrix_at(scratch, 0, n_inputs, width),
        native.matrix_at(scratch, area, n_inputs, width),
        native.matrix_at(scratch, 2 * area, n_inputs, width),
        native.matrix_at(scratch, 3 * area, 1, n_units)[0],
        native.matrix_at(scratch, 3 * area + width, 1, n_units)[0],
        native.matrix_at(scratch, 3 * area + 2 * width, 1, 1)[0],
        native.matrix_at(scratch, 3 * area + 2 * width + 1, 1, 1)[0],
        scratch[3 * area + 2 * width + 2 :],
    )


@kernel
def lay_out(run: Run, desk: Desk) -> None:
    n_inputs, n_units = len(desk.w), desk.squares.size
    weights = link_matrix(run.weights, run.plan.layers[0], run.plan.links[0])
    for i in range(n_inputs):
        for unit in range(n_units):
            desk.w[i, unit] = weights[unit, i]
    if desk.has_flags[0]:
        return
    first, is_plain = run.plan.links[0].weight, True
    for i in range(n_inputs):
        for unit in range(n_units):
            at = first + unit * n_inputs + i
            desk.exists[i, unit] = run.plan.exists[at]
            desk.is_free[i, unit] = run.plan.trainable[at]
            is_plain &= run.plan.trainable[at] > 0
    desk.is_plain[0], desk.has_flags[0] = is_plain, True


@kernel
def put_back(run: Run, desk: Desk) -> None:
    weights = link_matrix(run.weights, run.plan.layers[0], run.plan.links[0])
    for unit in range(weights.shape[0]):
        for i in range(weights.shape[1]):
            weights[unit, i] = desk.w[i, unit]


@inline_kernel
def input_of(run: Run, row: int, i: int) -> float:
    return run.samples.inputs[row, i] * run.plan.is_on[i]


@inline_kernel
def _four_inputs(run: Run, row: int, i: int) -> tuple[float, float, float, float]:
    x1, x2 = input_of(run, row, i), input_of(run, row, i + 1)
    return x1, x2, input_of(run, row, i + 2), input_of(run, row, i + 3)


@inline_kernel
def least(squares: Vector) -> int:
    """Where the least square is. A tie goes to the first.

    Numbers from 0 up are in the order of their bits, and only a minimum of integers vectorises.
    """
    bits = squares.view(np.int64)
    lowest, first = bits[0], bits.size
    for i in range(bits.size):
        lowest = min(lowest, bits[i])
    for i in range(bits.size):
        first = min(first, i if bits[i] == lowest else bits.size)
    return first


@inline_kernel
def _add_squares(run: Run, desk: Desk, squares: Vector, row: int, i: int) -> None:
    """Add to each unit's square the (x − w)² of the group of inputs that starts at i."""
    if desk.is_plain[0] and i + GROUP <= len(desk.w):  # the squares are read and written only once
        w1, w2, w3, w4 = desk.w[i], desk.w[i + 1], desk.w[i + 2], desk.w[i + 3]
        x1, x2, x3, x4 = _four_inputs(run, row, i)
        for unit in range(squares.size):
            d1, d2, d3, d4 = x1 - w1[unit], x2 - w2[unit], x3 - w3[unit], x4 - w4[unit]
            squares[unit] = squares[unit] + d1 * d1 + d2 * d2 + d3 * d3 + d4 * d4
    else:
        for j in range(i, min(i + GROUP, len(desk.w))):
            x, w, exists = input_of(run, row, j), desk.w[j], desk.exists[j]
            for unit in range(squares.size):
                squares[unit] += exists[unit] * (x - w[unit]) ** 2


@inline_kernel
def nearest(run: Run, desk: Desk, row: int) -> int:
    """The winner for a row. It leaves every unit's squared distance on the desk."""
    fill(desk.squares, 0.0)
    for i in range(0, len(desk.w), GROUP):
        _add_squares(run, desk, desk.squares, row, i)
    return least(desk.squares)


@inline_kernel
def measure_both(run: Run, desk: Desk, row: int, other_row: int) -> None:
    """The squares for two rows, for one reading of the weights. The other's go in `pulls`."""
    fill(desk.squares, 0.0)
    fill(desk.pulls, 0.0)
    for i in range(0, len(desk.w), GROUP):
        _add_squares(run, desk, desk.squares, row, i)
        _add_squares(run, desk, desk.pulls, other_row, i)


@inline_kernel
def pull_one(run: Run, desk: Desk, row: int, unit: int, share: float) -> None:
    """Δw = share·(x − w)"""
    for i in range(desk.w.shape[0]):
        desk.w[i, unit] += desk.is_free[i, unit] * share * (input_of(run, row, i) - desk.w[i, unit])


@inline_kernel
def _pull_and_add_squares(run: Run, desk: Desk, row: int, next_row: int, i: int) -> None:
    """Both in one loop, for a whole group of inputs and every unit."""
    w1, w2, w3, w4 = desk.w[i], desk.w[i + 1], desk.w[i + 2], desk.w[i + 3]
    x1, x2, x3, x4 = _four_inputs(run, row, i)
    y1, y2, y3, y4 = _four_inputs(run, next_row, i)
    squares, pulls = desk.squares, desk.pulls
    for unit in range(squares.size):
        pull, v1, v2, v3, v4 = pulls[unit], w1[unit], w2[unit], w3[unit], w4[unit]
        v1, v2 = v1 + pull * (x1 - v1), v2 + pull * (x2 - v2)
        v3, v4 = v3 + pull * (x3 - v3), v4 + pull * (x4 - v4)
        w1[unit], w2[unit], w3[unit], w4[unit] = v1, v2, v3, v4
        d1, d2, d3, d4 = y1 - v1, y2 - v2, y3 - v3, y4 - v4
        squares[unit] = squares[unit] + d1 * d1 + d2 * d2 + d3 * d3 + d4 * d4


@inline_kernel
def pull_all(run: Run, desk: Desk, row: int, next_row: int) -> int:
    """The same for every unit, each by its share in `pulls`.

    It returns the next row's winner, which it finds while the weights are at hand.
    """
    first, end = 0, desk.pulls.size
    while first < end and desk.pulls[first] == 0.0:  # a narrow neighbourhood leaves most at rest
        first += 1
    while first < end and desk.pulls[end - 1] == 0.0:
        end -= 1
    first -= first % PER_CACHE_LINE
    pulls, is_plain = desk.pulls[first:end], desk.is_plain[0] > 0
    fill(desk.squares, 0.0)
    is_whole = is_plain and 2 * pulls.size > desk.pulls.size
    for group in range(0, len(desk.w), GROUP):
        if is_whole and group + GROUP <= len(desk.w):
            _pull_and_add_squares(run, desk, row, next_row, group)
            continue
        for i in range(group, min(group + GROUP, len(desk.w))):
            x, w, is_free = input_of(run, row, i), desk.w[i, first:end], desk.is_free[i, first:end]
            for unit in range(pulls.size):
                share = pulls[unit] if is_plain else is_free[unit] * pulls[unit]
                w[unit] += share * (x - w[unit])
        _add_squares(run, desk, desk.squares, next_row, group)
    return least(desk.squares)


@kernel
def assess_quantisation(run: Run) -> None:
    """The mean distance from a training row to its winner."""
    desk, distances = desk_of(run), 0.0
    lay_out(run, desk)
    for row in run.rows:
        distances += math.sqrt(desk.squares[nearest(run, desk, row)])
    set_error(run, distances / run.rows.size)
