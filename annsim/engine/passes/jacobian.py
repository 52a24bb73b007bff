"""The Jacobian J = ∂a/∂w of the outputs, a tile at a time, and the normal equations built on it."""

from annsim.engine.jit.compiler import (
    Indices,
    Matrix,
    Vector,
    inline_kernel,
    kernel,
    large_kernel,
    native,
)
from annsim.engine.maths.algebra import add_gram, add_scaled, dot, fill
from annsim.engine.passes.distance import distance_jacobian
from annsim.engine.passes.error import ErrorFunction, compare
from annsim.engine.passes.forward_backward import backward, by_unit, clear_deltas, forward, unit_row
from annsim.engine.passes.plan import NO_BIAS, TILE, Plan, Samples
from annsim.engine.passes.through_time import carry_sensitivities, mark, step_forward


@inline_kernel
def _product_row(into: Vector, factor: float, first: Vector, second: Vector) -> None:
    for sample in range(into.size):
        into[sample] = factor * first[sample] * second[sample]


@large_kernel
def output_jacobian(plan: Plan, weights: Vector, output: int, transposed: Matrix) -> None:
    """After a forward pass: write ∂a/∂w of one output, with a row for each weight.

    Backpropagating an error of 1 from that output leaves δ = ∂a/∂n, and ∂a/∂W[i, j] = δ_i·a_j.
    """
    count = transposed.shape[1]
    clear_deltas(plan, count)
    fill(unit_row(plan.delta, plan.output_units[output], count), 1.0)
    backward(plan, weights, count, False)
    for layer in plan.layers:
        delta = by_unit(plan.delta, layer, count)
        for width in range(layer.width, layer.width + layer.size * layer.widths_per_unit):
            fill(transposed[width], 0.0)
        for index in range(layer.links_from, layer.links_to):
            link = plan.links[index]
            source = by_unit(plan.a, link, count)
            if layer.is_distance:
                distance_jacobian(plan, weights, layer, link, source, delta, transposed)
                continue
            for i in range(layer.size):
                for j in range(link.size):
                    weight = link.weight + i * link.size + j
                    _product_row(transposed[weight], plan.trainable[weight], delta[i], source[j])
        if layer.bias != NO_BIAS:
            for i in range(layer.size):
                row = transposed[layer.bias + i]
                fill(row, 0.0)
                add_scaled(row, plan.trainable[layer.bias + i], delta[i])


def jacobian_room(n_weights: int) -> int:
    """The length of the scratch vector that `normal_equations` needs."""
    return (n_weights + 1) * TILE


@kernel
def _add_through_time(
    plan: Plan,
    weights: Vector,
    samples: Samples,
    n_steps: int,
    jtj: Matrix,
    jte: Vector,
    room: Vector,
) -> float:
    """Add to JᵀJ and Jᵀe, and return sse, for a network with delayed links.

    The rows of J come one time step at a time, and are gathered into tiles.
    """
    n_watched, size = plan.tape.watched.size, weights.size
    if plan.tape.sensitivities.size == 0:
        raise ValueError("the network has too many weights for a Jacobian")
    fill(plan.tape.sensitivities, 0.0)
    both = native.matrix_at(plan.tape.sensitivities, 0, 2 * n_watched, size)
    earlier, now = both[:n_watched], both[n_watched:]
    transposed = native.matrix_at(room, 0, size, TILE)
    sse, filled = 0.0, 0
    for time in range(n_steps):
        earlier, now = now, earlier
        step_forward(plan, weights, samples.inputs, time)
        carry_sensitivities(plan, weights, earlier, now)
        for output in range(plan.output_units.size if plan.tape.is_marked[time] else 0):
            e = samples.targets[time, output] - plan.a[plan.output_units[output]]
            sse += e * e
            for weight in range(size):
                transposed[weight, filled] = plan.trainable[weight] * now[output, weight]
                jte[weight] += transposed[weight, filled] * e
            filled = (filled + 1) % TILE
            if filled == 0:
                add_gram(jtj, transposed)
    for row in transposed:
        fill(row[filled:], 0.0)
    add_gram(jtj, transposed)
    return sse


@large_kernel
def normal_equations(
    plan: Plan,
    weights: Vector,
    samples: Samples,
    rows: Indices,
    jtj: Matrix,
    jte: Vector,
    room: Vector,
) -> float:
    """Write the upper triangle of JᵀJ and the vector Jᵀe, and return sse. J is never held whole."""
    for i in range(len(jtj)):
        fill(jtj[i], 0.0)
    fill(jte, 0.0)
    if plan.tape.past.size:
        return _add_through_time(plan, weights, samples, mark(plan, rows), jtj, jte, room)
    sse = 0.0
    for first in range(0, rows.size, TILE):
        tile = rows[first : first + TILE]
        count = tile.size
        e = room[:count]
        transposed = native.matrix_at(room, count, weights.size, count)
        forward(plan, weights, samples.inputs, tile)
        sse += compare(plan, samples, tile, ErrorFunction.sse.value)
        for output in range(plan.output_units.size):
            a = unit_row(plan.a, plan.output_units[output], count)
            for sample in range(count):
                e[sample] = samples.targets[tile[sample], output] - a[sample]
            output_jacobian(plan, weights, output, transposed)
            add_gram(jtj, transposed)
            for weight in range(weights.size):
                jte[weight] += dot(transposed[weight], e)
    return sse
