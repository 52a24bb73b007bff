"""The Jacobian J = ∂a/∂w of the outputs, a tile at a time, and the normal equations built on it."""

from annsim.engine.cores.board import MOST_PIECES
from annsim.engine.cores.pieces import Piece, count_pieces, in_pieces, span
from annsim.engine.jit.compiler import (
    Indices,
    Matrix,
    Vector,
    inline_kernel,
    large_kernel,
    native,
    optional_kernel,
)
from annsim.engine.jit.optional import Feature
from annsim.engine.maths.algebra import add_scaled, dot, fill
from annsim.engine.maths.blas import LARGE_TRIANGLE, add_gram
from annsim.engine.passes.distance import distance_jacobian
from annsim.engine.passes.error import ErrorFunction, compare
from annsim.engine.passes.forward_backward import backward, by_unit, clear_deltas, forward, unit_row
from annsim.engine.passes.plan import NO_BIAS, TILE, Plan, Samples, plan_for
from annsim.engine.passes.through_time import carry_sensitivities, mark, step_forward

JACOBIAN_PIECE_ROWS = 4 * TILE  # the fewest rows in a piece that sums a JᵀJ of its own
JACOBIAN_PIECE_WORK = 10_000_000  # and the least rows × weights²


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


def jacobian_room(n_weights: int, n_rows: int = 0) -> int:
    """The length of the scratch vector that `normal_equations` needs.

    That is a tile of J and e. With `n_rows`, it is a tile and the sums of each piece of the rows.
    A large JᵀJ would take too long to add up from pieces, and is cut into bands instead.
    """
    n_pieces = min(n_rows // JACOBIAN_PIECE_ROWS, MOST_PIECES) if n_weights < LARGE_TRIANGLE else 1
    return (n_weights + 1) * (n_pieces * (TILE + n_weights + 1) if n_pieces > 1 else TILE)


@optional_kernel(Feature.TIME)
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
def _add_over_tiles(
    plan: Plan,
    weights: Vector,
    samples: Samples,
    rows: Indices,
    jtj: Matrix,
    jte: Vector,
    room: Vector,
) -> float:
    """Add to JᵀJ and Jᵀe, and return sse, for a network without delayed links."""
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


@inline_kernel
def _piece_sums(room: Vector, number: int, size: int) -> tuple[Matrix, Vector, Vector]:
    """A piece's JᵀJ and Jᵀe, whose last number is sse, in the room after the tiles of J."""
    start = room.size - (number + 1) * (size + 1) ** 2
    own = room[start : start + size * size + size + 1]
    return native.matrix_at(own, 0, size, size), own[size * size :], own


@optional_kernel(Feature.PIECES)
def _sum_over_piece(
    piece: Piece, plan: Plan, weights: Vector, samples: Samples, rows: Indices, room: Vector
) -> None:
    first, end = span(piece, rows.size)
    jtj, jte, both = _piece_sums(room, piece.number, weights.size)
    fill(both, 0.0)
    tile = room[piece.number * (weights.size + 1) * TILE :]
    own_plan = plan_for(piece, plan)
    jte[-1] = _add_over_tiles(own_plan, weights, samples, rows[first:end], jtj, jte, tile)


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
    size = weights.size
    for i in range(size):
        fill(jtj[i, i:], 0.0)
    fill(jte, 0.0)
    if plan.tape.past.size:
        return _add_through_time(plan, weights, samples, mark(plan, rows), jtj, jte, room)
    with_room = room.size // ((size + 1) * (TILE + size + 1))
    worth = min(rows.size // JACOBIAN_PIECE_ROWS, rows.size * size**2 // JACOBIAN_PIECE_WORK)
    n_pieces = count_pieces(min(worth, with_room, len(plan.piece_sums)))
    if n_pieces == 1:
        return _add_over_tiles(plan, weights, samples, rows, jtj, jte, room)
    in_pieces(_sum_over_piece, n_pieces, (plan, weights, samples, rows, room))
    sse = 0.0
    for number in range(n_pieces):
        own_jtj, own_jte, _both = _piece_sums(room, number, size)
        for i in range(size):
            add_scaled(jtj[i, i:], 1.0, own_jtj[i, i:])
        add_scaled(jte, 1.0, own_jte)
        sse += own_jte[-1]
    return sse
