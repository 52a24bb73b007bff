"""The arithmetic of a distance layer: n = −½ Σ ((x − c)/σ)², and its derivatives.

So exp(n) is a Gaussian about the centre c, a softmax is that Gaussian normalised in the log
domain, and the largest n belongs to the nearest centre. Each kernel takes one incoming link;
`source`, `n` and `delta` have a row for each unit and a column for each sample.
"""

from annsim.engine.jit.compiler import (
    Matrix,
    Record,
    Vector,
    inline_kernel,
    kernel,
    optional_kernel,
    summing_kernel,
)
from annsim.engine.jit.optional import Feature
from annsim.engine.maths.algebra import fill
from annsim.engine.passes.plan import Plan
from annsim.network.activations import NARROWEST


@inline_kernel
def _width_index(layer: Record, link: Record, i: int, j: int) -> int:
    """The index in w of unit i's width along the link's input j."""
    along = link.column + j if layer.widths_per_unit > 1 else 0
    return layer.width + i * layer.widths_per_unit + along


@inline_kernel
def _steepness(weights: Vector, layer: Record, link: Record, i: int, j: int) -> float:
    """1/σ² for unit i along input j.

    A rule may give σ any value, but one nearer to 0 than NARROWEST acts as NARROWEST.
    """
    if layer.widths_per_unit == 0:
        return 1.0
    return 1.0 / max(weights[_width_index(layer, link, i, j)] ** 2, NARROWEST**2)


@inline_kernel
def _widening(width: float) -> float:
    """∂n/∂σ divided by (x − c)²."""
    return 1.0 / width**3 if abs(width) >= NARROWEST else 0.0


@inline_kernel
def _is_vacant(weights: Vector, layer: Record, i: int) -> bool:
    """Whether unit i is vacant: not placed yet, which is marked by a width of 0."""
    return layer.widths_per_unit > 0 and weights[layer.width + i * layer.widths_per_unit] == 0.0


@kernel
def fill_vacant(weights: Vector, layer: Record, rows: Matrix, number: float) -> None:
    """Fill the row of each vacant unit with `number`."""
    for i in range(layer.size):
        if _is_vacant(weights, layer, i):
            fill(rows[i], number)


@kernel
def subtract_distances(
    plan: Plan, weights: Vector, layer: Record, link: Record, source: Matrix, n: Matrix
) -> None:
    """n −= ½ Σ ((x − c)/σ)². A connection that is cut leaves its input out of the distance."""
    for i in range(layer.size):
        if _is_vacant(weights, layer, i):
            continue
        for j in range(link.size):
            at = link.weight + i * link.size + j
            if plan.exists[at]:
                centre, factor = weights[at], 0.5 * _steepness(weights, layer, link, i, j)
                x, net = source[j], n[i]
                for sample in range(x.size):
                    net[sample] -= factor * (x[sample] - centre) ** 2


@optional_kernel(Feature.DISTANCE)
def pass_back(
    plan: Plan,
    weights: Vector,
    layer: Record,
    link: Record,
    source: Matrix,
    delta: Matrix,
    reaching_source: Matrix,
) -> None:
    """Add δ·∂n/∂x = −δ·(x − c)/σ² to the error that reaches each input."""
    for i in range(layer.size):
        for j in range(link.size):
            at = link.weight + i * link.size + j
            if plan.exists[at]:
                centre, factor = weights[at], _steepness(weights, layer, link, i, j)
                x, own, reaching = source[j], delta[i], reaching_source[j]
                for sample in range(x.size):
                    reaching[sample] -= factor * own[sample] * (x[sample] - centre)


@summing_kernel
def _moments(delta: Vector, x: Vector, centre: float) -> tuple[float, float]:
    """Σ δ·(x − c) and Σ δ·(x − c)²."""
    first = second = 0.0
    for sample in range(x.size):
        offset = x[sample] - centre
        first += delta[sample] * offset
        second += delta[sample] * offset * offset
    return first, second


@optional_kernel(Feature.DISTANCE)
def add_distance_increments(
    plan: Plan,
    weights: Vector,
    layer: Record,
    link: Record,
    source: Matrix,
    delta: Matrix,
    increments: Vector,
) -> None:
    """Add Σ δ·(x − c)/σ² for each centre, and Σ δ·(x − c)²/σ³ for each width."""
    for i in range(layer.size):
        for j in range(link.size):
            at = link.weight + i * link.size + j
            if plan.exists[at]:
                first, second = _moments(delta[i], source[j], weights[at])
                increments[at] += first * _steepness(weights, layer, link, i, j)
                if layer.widths_per_unit:
                    width = _width_index(layer, link, i, j)
                    increments[width] += second * _widening(weights[width])


@optional_kernel(Feature.DISTANCE)
def distance_jacobian(
    plan: Plan,
    weights: Vector,
    layer: Record,
    link: Record,
    source: Matrix,
    delta: Matrix,
    transposed: Matrix,
) -> None:
    """Write a link's part of the transposed Jacobian, with a column for each sample.

    Each centre's row is set to δ·(x − c)/σ², and δ·(x − c)²/σ³ is added to each width's row.
    """
    for i in range(layer.size):
        for j in range(link.size):
            at = link.weight + i * link.size + j
            centre, x, own, row = weights[at], source[j], delta[i], transposed[at]
            factor = plan.trainable[at] * _steepness(weights, layer, link, i, j)
            for sample in range(x.size):
                row[sample] = factor * own[sample] * (x[sample] - centre)
            if layer.widths_per_unit and plan.exists[at]:
                width = _width_index(layer, link, i, j)
                factor, row = plan.trainable[width] * _widening(weights[width]), transposed[width]
                for sample in range(x.size):
                    row[sample] += factor * own[sample] * (x[sample] - centre) ** 2
