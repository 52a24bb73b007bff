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


class Prototypes(NamedTuple):
    """The first layer's weights, transposed, with working arrays. All are in the run's scratch."""

    w: Matrix  # (inputs, units), as are the next two; each row is padded to whole cache lines
    exists: Matrix  # 0 where a connection is cut, which leaves that input out of the distance
    is_free: Matrix
    squares: Vector  # each unit's squared distance from the latest sample
    pulls: Vector  # the share of the way to that sample that each unit is to move
    is_plain: Vector  # one number: 1 if no weight is cut or frozen, so the flags can be passed over
    has_flags: Vector  # one number: 1 once the flags are copied; they last for the whole run
    rest: Vector  # the rule's own


def prototype_scratch_size(network: Network, layer: Layer) -> int:
    """The length of the scratch that `Prototypes` needs, without the rule's own part."""
    return (3 * network.n_inputs + 2) * (layer.size + PER_CACHE_LINE) + 2


@view_kernel
def prototypes_of(run: Run) -> Prototypes:
    """The run's scratch, cut into the arrays of `Prototypes`."""
    n_inputs, n_units, scratch = run.plan.n_inputs, run.plan.layers[0].size, run.scratch
    width = math.ceil(n_units / PER_CACHE_LINE) * PER_CACHE_LINE
    area = n_inputs * width
    return Prototypes(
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
def load_prototypes(run: Run, prototypes: Prototypes) -> None:
    """Copy the weights into the scratch and, the first time, the flags for cut and frozen ones."""
    n_inputs, n_units = len(prototypes.w), prototypes.squares.size
    weights = link_matrix(run.weights, run.plan.layers[0], run.plan.links[0])
    for i in range(n_inputs):
        for unit in range(n_units):
            prototypes.w[i, unit] = weights[unit, i]
    if prototypes.has_flags[0]:
        return
    first, is_plain = run.plan.links[0].weight, True
    for i in range(n_inputs):
        for unit in range(n_units):
            at = first + unit * n_inputs + i
            prototypes.exists[i, unit] = run.plan.exists[at]
            prototypes.is_free[i, unit] = run.plan.trainable[at]
            is_plain &= run.plan.trainable[at] > 0
    prototypes.is_plain[0], prototypes.has_flags[0] = is_plain, True


@kernel
def store_prototypes(run: Run, prototypes: Prototypes) -> None:
    """Copy the prototypes from the scratch back into the run's weights."""
    weights = link_matrix(run.weights, run.plan.layers[0], run.plan.links[0])
    for unit in range(weights.shape[0]):
        for i in range(weights.shape[1]):
            weights[unit, i] = prototypes.w[i, unit]


@inline_kernel
def input_of(run: Run, row: int, i: int) -> float:
    """Input i of a row, or 0 if that input unit is switched off."""
    return run.samples.inputs[row, i] * run.plan.is_on[i]


@inline_kernel
def _four_inputs(run: Run, row: int, i: int) -> tuple[float, float, float, float]:
    x1, x2 = input_of(run, row, i), input_of(run, row, i + 1)
    return x1, x2, input_of(run, row, i + 2), input_of(run, row, i + 3)


@inline_kernel
def index_of_least(squares: Vector) -> int:
    """The index of the smallest squared distance. A tie goes to the first.

    Floats from 0 up sort as their bits do, and only a minimum of integers vectorises.
    """
    bits = squares.view(np.int64)
    lowest, first = bits[0], bits.size
    for i in range(bits.size):
        lowest = min(lowest, bits[i])
    for i in range(bits.size):
        first = min(first, i if bits[i] == lowest else bits.size)
    return first


@inline_kernel
def _add_squares(run: Run, prototypes: Prototypes, squares: Vector, row: int, i: int) -> None:
    """Add to each unit's square the (x − w)² of the group of inputs that starts at i."""
    if prototypes.is_plain[0] and i + GROUP <= len(
        prototypes.w
    ):  # the squares are read and written only once
        w1, w2, w3, w4 = (
            prototypes.w[i],
            prototypes.w[i + 1],
            prototypes.w[i + 2],
            prototypes.w[i + 3],
        )
        x1, x2, x3, x4 = _four_inputs(run, row, i)
        for unit in range(squares.size):
            d1, d2, d3, d4 = x1 - w1[unit], x2 - w2[unit], x3 - w3[unit], x4 - w4[unit]
            squares[unit] = squares[unit] + d1 * d1 + d2 * d2 + d3 * d3 + d4 * d4
    else:
        for j in range(i, min(i + GROUP, len(prototypes.w))):
            x, w, exists = input_of(run, row, j), prototypes.w[j], prototypes.exists[j]
            for unit in range(squares.size):
                squares[unit] += exists[unit] * (x - w[unit]) ** 2


@inline_kernel
def nearest(run: Run, prototypes: Prototypes, row: int) -> int:
    """The unit that is nearest to a row. Every unit's squared distance is left in `squares`."""
    fill(prototypes.squares, 0.0)
    for i in range(0, len(prototypes.w), GROUP):
        _add_squares(run, prototypes, prototypes.squares, row, i)
    return index_of_least(prototypes.squares)


@inline_kernel
def measure_both(run: Run, prototypes: Prototypes, row: int, other_row: int) -> None:
    """Fill `squares` for one row and `pulls` for another, with the units' squared distances.

    Doing two rows together reads the weights only once.
    """
    fill(prototypes.squares, 0.0)
    fill(prototypes.pulls, 0.0)
    for i in range(0, len(prototypes.w), GROUP):
        _add_squares(run, prototypes, prototypes.squares, row, i)
        _add_squares(run, prototypes, prototypes.pulls, other_row, i)


@inline_kernel
def pull_one(run: Run, prototypes: Prototypes, row: int, unit: int, share: float) -> None:
    """Move one prototype towards a row: Δw = share·(x − w)."""
    for i in range(prototypes.w.shape[0]):
        prototypes.w[i, unit] += (
            prototypes.is_free[i, unit] * share * (input_of(run, row, i) - prototypes.w[i, unit])
        )


@inline_kernel
def _pull_and_add_squares(
    run: Run, prototypes: Prototypes, row: int, next_row: int, i: int
) -> None:
    """For one group of inputs, pull every unit towards `row` and add its squares for `next_row`."""
    w1, w2, w3, w4 = prototypes.w[i], prototypes.w[i + 1], prototypes.w[i + 2], prototypes.w[i + 3]
    x1, x2, x3, x4 = _four_inputs(run, row, i)
    y1, y2, y3, y4 = _four_inputs(run, next_row, i)
    squares, pulls = prototypes.squares, prototypes.pulls
    for unit in range(squares.size):
        pull, v1, v2, v3, v4 = pulls[unit], w1[unit], w2[unit], w3[unit], w4[unit]
        v1, v2 = v1 + pull * (x1 - v1), v2 + pull * (x2 - v2)
        v3, v4 = v3 + pull * (x3 - v3), v4 + pull * (x4 - v4)
        w1[unit], w2[unit], w3[unit], w4[unit] = v1, v2, v3, v4
        d1, d2, d3, d4 = y1 - v1, y2 - v2, y3 - v3, y4 - v4
        squares[unit] = squares[unit] + d1 * d1 + d2 * d2 + d3 * d3 + d4 * d4


@inline_kernel
def pull_all(run: Run, prototypes: Prototypes, row: int, next_row: int) -> int:
    """Move every prototype towards a row, each by its share in `pulls`.

    It returns the next row's winner, which it finds while the weights are at hand.
    """
    first, end = 0, prototypes.pulls.size
    while (
        first < end and prototypes.pulls[first] == 0.0
    ):  # a narrow neighbourhood leaves most at rest
        first += 1
    while first < end and prototypes.pulls[end - 1] == 0.0:
        end -= 1
    first -= first % PER_CACHE_LINE
    pulls, is_plain = prototypes.pulls[first:end], prototypes.is_plain[0] > 0
    fill(prototypes.squares, 0.0)
    is_whole = is_plain and 2 * pulls.size > prototypes.pulls.size
    for group in range(0, len(prototypes.w), GROUP):
        if is_whole and group + GROUP <= len(prototypes.w):
            _pull_and_add_squares(run, prototypes, row, next_row, group)
            continue
        for i in range(group, min(group + GROUP, len(prototypes.w))):
            x, w, is_free = (
                input_of(run, row, i),
                prototypes.w[i, first:end],
                prototypes.is_free[i, first:end],
            )
            for unit in range(pulls.size):
                share = pulls[unit] if is_plain else is_free[unit] * pulls[unit]
                w[unit] += share * (x - w[unit])
        _add_squares(run, prototypes, prototypes.squares, next_row, group)
    return index_of_least(prototypes.squares)


@kernel
def assess_quantisation(run: Run) -> None:
    """Measure the quantisation error: the mean distance from a training row to its winner."""
    prototypes, distances = prototypes_of(run), 0.0
    load_prototypes(run, prototypes)
    for row in run.rows:
        distances += math.sqrt(prototypes.squares[nearest(run, prototypes, row)])
    set_error(run, distances / run.rows.size)
