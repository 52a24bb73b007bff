"""The forward and backward passes over one tile of samples."""

from annsim.engine.cores.pieces import Piece, count_pieces, in_pieces, span
from annsim.engine.jit.compiler import (
    Indices,
    Matrix,
    Record,
    Vector,
    inline_kernel,
    large_kernel,
    native,
    optional_kernel,
    view_kernel,
)
from annsim.engine.jit.optional import Feature
from annsim.engine.maths.algebra import (
    fill,
    total,
)
from annsim.engine.maths.products import add_product, add_product_transposed, add_transposed_product
from annsim.engine.passes.activate import activate, through_derivative
from annsim.engine.passes.art_choice import forward_by_choice
from annsim.engine.passes.distance import (
    add_distance_increments,
    fill_vacant,
    pass_back,
    subtract_distances,
)
from annsim.engine.passes.plan import MEASURED, NO_BIAS, Plan

PIECE_VALUES = 16_384  # the fewest of a tile's inputs that one thread copies
FAR_AWAY = -1e300  # a vacant unit's net input, so that it never wins or takes part in a softmax


@view_kernel
def block(buffer: Vector, units: Record, count: int) -> Vector:
    """The part of a buffer that belongs to a layer, or to a link's source, as a flat view."""
    return native.matrix_at(buffer, units.unit * count, 1, units.size * count)[0]


@view_kernel
def by_unit(buffer: Vector, units: Record, count: int) -> Matrix:
    """A layer's `block` as a matrix, with a row for each unit and a column for each sample."""
    return native.matrix_at(buffer, units.unit * count, units.size, count)


@view_kernel
def unit_row(buffer: Vector, unit: int, count: int) -> Vector:
    """One unit's values in a buffer, with one number for each sample."""
    return native.matrix_at(buffer, unit * count, 1, count)[0]


@view_kernel
def link_matrix(flat: Vector, layer: Record, link: Record) -> Matrix:
    """A link's W, within w or within a vector that is laid out like w."""
    return native.matrix_at(flat, link.weight, layer.size, link.size)


@view_kernel
def _biases(flat: Vector, layer: Record) -> Vector:
    """A layer's b, within w or within a vector that is laid out like w.

    The view must not be read if the layer has no biases.
    """
    return native.matrix_at(flat, layer.bias, 1, layer.size)[0]


@inline_kernel
def _zero_off_units(plan: Plan, buffer: Vector, first: int, n_units: int, count: int) -> None:
    """Zero the rows of the units that are switched off."""
    for unit in range(first, first + n_units):
        if not plan.is_on[unit]:
            fill(unit_row(buffer, unit, count), 0.0)


@large_kernel
def _rows_to_columns(piece: Piece, columns: Matrix, inputs: Matrix, rows: Indices) -> None:
    """Copy some rows of `inputs` into the columns of `columns`, for one piece of the units.

    It takes eight rows at a time, because one alone would touch a new cache line for every value.
    """
    first, end = span(piece, len(columns))
    units_in_fours, rows_in_eights = end - (end - first) % 4, rows.size - rows.size % 8
    for q in range(0, rows_in_eights, 8):
        for unit in range(first, units_in_fours, 4):
            native.copy_four_by_four(columns, inputs, rows, unit, q)
            native.copy_four_by_four(columns, inputs, rows, unit, q + 4)
    for q in range(rows_in_eights, rows.size):
        for unit in range(first, units_in_fours):
            columns[unit, q] = inputs[rows[q], unit]
    for unit in range(units_in_fours, end):
        for q in range(rows.size):
            columns[unit, q] = inputs[rows[q], unit]


@inline_kernel
def _load_tile(columns: Matrix, inputs: Matrix, rows: Indices, may_cut: bool) -> None:
    """Copy some rows of `inputs` into the columns of `columns`."""
    if rows.size == 1:
        for unit in range(len(columns)):
            columns[unit, 0] = inputs[rows[0], unit]
    else:
        total = count_pieces(columns.size // PIECE_VALUES) if may_cut else 1
        in_pieces(_rows_to_columns, total, (columns, inputs, rows))


@inline_kernel
def fed_value(feed: Record, output: float) -> float:
    """The input that an earlier output gives along one path of a free run's feedback."""
    value: float = min(max(feed.scale * output + feed.offset, feed.low), feed.high)
    return value


@optional_kernel(Feature.TIME)
def _feed_back(plan: Plan, rows: Indices) -> None:
    """Replace the measured past values among a tile's inputs by the outputs on the tape."""
    tape = plan.tape
    for place in range(tape.feeds.size):
        feed = tape.feeds[place]
        given = unit_row(plan.a, feed.unit, rows.size)
        for sample in range(rows.size):
            source = tape.sources[rows[sample], place]
            if source > MEASURED:
                output = tape.past[source + 1, plan.output_units[feed.output]]
                given[sample] = fed_value(feed, output)


@optional_kernel(Feature.DISTANCE)
def _forward_by_distance(plan: Plan, weights: Vector, layer: Record, count: int) -> None:
    """Fill n and a for a distance layer."""
    n = by_unit(plan.n, layer, count)
    fill(block(plan.n, layer, count), 0.0)
    for index in range(layer.links_from, layer.links_to):
        link = plan.links[index]
        subtract_distances(plan, weights, layer, link, by_unit(plan.a, link, count), n)
    fill_vacant(weights, layer, n, FAR_AWAY)
    activate(layer, block(plan.n, layer, count), block(plan.a, layer, count), count)
    fill_vacant(weights, layer, by_unit(plan.a, layer, count), 0.0)


@inline_kernel
def forward_layer(plan: Plan, weights: Vector, layer: Record, count: int) -> None:
    """Fill n and a for one layer, from the outputs of the units that feed it."""
    if layer.is_distance:
        _forward_by_distance(plan, weights, layer, count)
    elif layer.is_choice:
        forward_by_choice(plan, weights, layer, count, FAR_AWAY)
    else:
        n = by_unit(plan.n, layer, count)
        has_bias, biases = layer.bias != NO_BIAS, _biases(weights, layer)
        for unit in range(biases.size):
            fill(n[unit], biases[unit] if has_bias else 0.0)
        for index in range(layer.links_from, layer.links_to):
            link = plan.links[index]
            source = by_unit(plan.a, link, count)
            add_product(n, link_matrix(weights, layer, link), source, plan.products)
        activate(layer, block(plan.n, layer, count), block(plan.a, layer, count), count)
    if layer.has_off:
        _zero_off_units(plan, plan.a, layer.unit, layer.size, count)


@large_kernel
def forward(plan: Plan, weights: Vector, inputs: Matrix, rows: Indices) -> None:
    """Fill n = Σ W·a + b and a = f(n) for some rows of `inputs`, at most a tile of them.

    With delayed links, the rows' contexts must be on the tape: see `through_time.unroll`.
    """
    count, may_cut = rows.size, plan.products.may_cut
    _load_tile(native.matrix_at(plan.a, 0, plan.n_inputs, count), inputs, rows, may_cut)
    if plan.tape.feeds.size:
        _feed_back(plan, rows)
    _zero_off_units(plan, plan.a, 0, plan.n_inputs, count)
    if plan.tape.past.size:
        contexts = native.matrix_at(plan.a, plan.is_on.size * count, plan.is_on.size, count)
        _load_tile(contexts, plan.tape.past, rows, False)

    for layer in plan.layers:
        forward_layer(plan, weights, layer, count)


@inline_kernel
def clear_deltas(plan: Plan, count: int) -> None:
    for layer in plan.layers:
        fill(block(plan.delta, layer, count), 0.0)


@inline_kernel
def backward_layer(
    plan: Plan, weights: Vector, layer: Record, count: int, holds_delta: bool, to_inputs: bool
) -> None:
    """Turn the error at one layer into its δ, and pass that on to the units that feed it.

    The input units have nothing to learn, so it reaches them only with `to_inputs`.
    """
    if not holds_delta:
        n, a = block(plan.n, layer, count), block(plan.a, layer, count)
        through_derivative(layer, n, a, block(plan.delta, layer, count), count)
    if layer.has_off:
        _zero_off_units(plan, plan.delta, layer.unit, layer.size, count)
    delta = by_unit(plan.delta, layer, count)
    if layer.is_distance:
        fill_vacant(weights, layer, delta, 0.0)
    for index in range(layer.links_from, layer.links_to):
        link = plan.links[index]
        if link.unit < plan.n_inputs and not to_inputs:
            continue
        reaching_source = by_unit(plan.delta, link, count)
        if layer.is_distance:
            source = by_unit(plan.a, link, count)
            pass_back(plan, weights, layer, link, source, delta, reaching_source)
        else:
            matrix = link_matrix(weights, layer, link)
            add_transposed_product(reaching_source, matrix, delta, plan.products)


@large_kernel
def backward(plan: Plan, weights: Vector, count: int, outputs_hold_delta: bool) -> None:
    """Spread the errors at the output units back through the network, leaving each unit's δ.

    δ = e∘f′(n) at an output, and δ = (Σ Wᵀδ)∘f′(n) elsewhere. Cross-entropy cancels the output's
    f′, so there `outputs_hold_delta` is true and the errors are taken as δ unchanged.
    """
    for position in range(plan.layers.size - 1, -1, -1):
        layer = plan.layers[position]
        holds_delta = outputs_hold_delta and layer.is_output != 0
        backward_layer(plan, weights, layer, count, holds_delta, plan.tape.feeds.size > 0)


@inline_kernel
def add_layer_increments(
    plan: Plan, weights: Vector, layer: Record, count: int, increments: Vector
) -> None:
    """Add one layer's Σ δ·∂n/∂w: Σ δ·aᵀ for a weighted sum's link, and Σ δ for a bias."""
    delta = by_unit(plan.delta, layer, count)
    for index in range(layer.links_from, layer.links_to):
        link = plan.links[index]
        source = by_unit(plan.a, link, count)
        if layer.is_distance:
            add_distance_increments(plan, weights, layer, link, source, delta, increments)
        else:
            add_product_transposed(
                link_matrix(increments, layer, link), delta, source, plan.products
            )
    if layer.bias != NO_BIAS:
        biases = _biases(increments, layer)
        for unit in range(biases.size):
            biases[unit] += total(delta[unit])


@large_kernel
def add_increments(plan: Plan, weights: Vector, count: int, increments: Vector) -> None:
    """Add Σ δ·∂n/∂w of every layer to `increments`."""
    for layer in plan.layers:
        add_layer_increments(plan, weights, layer, count, increments)
