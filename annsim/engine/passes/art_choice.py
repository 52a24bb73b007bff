"""The forward pass of a choice layer, whose units are the categories of an ART network.

With ∧ the minimum and |·| the sum, each unit's choice value is n = |I∧w|/(α + |w|). Among the units
whose match |I∧w|/|I| reaches the vigilance ρ, the one with the highest n outputs 1. If there is
none, all output 0.
"""

from annsim.engine.jit.compiler import (
    Record,
    Vector,
    inline_kernel,
    native,
    optional_kernel,
)
from annsim.engine.jit.optional import Feature
from annsim.engine.maths.algebra import fill
from annsim.engine.passes.plan import Plan
from annsim.network.model import ALPHA, VIGILANCE

NOBODY = -1
ROUNDING = 1e-12  # 0.7 · 10 is not quite 7, but 7 ones out of 10 do reach a vigilance of 0.7


@inline_kernel
def resonates(overlap: float, whole: float, vigilance: float) -> bool:
    """Whether a category matches the input well enough: |I∧w| ≥ ρ·|I|.

    A vacant unit never resonates, and no unit resonates with an empty input.
    """
    return vigilance > 0.0 and overlap > 0.0 and overlap >= (vigilance - ROUNDING) * whole


@optional_kernel(Feature.CHOICE)
def forward_by_choice(
    plan: Plan, weights: Vector, layer: Record, count: int, vacant_n: float
) -> None:
    """Fill n and a for a choice layer.

    `vacant_n` is the net input of a vacant unit. Until the end, `a` holds each |I∧w|.
    """
    n = native.matrix_at(plan.n, layer.unit * count, layer.size, count)
    a = native.matrix_at(plan.a, layer.unit * count, layer.size, count)
    own = native.matrix_at(weights, layer.width, layer.size, layer.widths_per_unit)
    links = plan.links[layer.links_from : layer.links_to]
    for i in range(layer.size):
        choices, overlaps, length = n[i], a[i], 0.0
        fill(overlaps, 0.0)
        fill(choices, vacant_n)
        if own[i, VIGILANCE] == 0.0:
            continue
        for link in links:
            source = native.matrix_at(plan.a, link.unit * count, link.size, count)
            for j in range(link.size):
                w, x = weights[link.weight + i * link.size + j], source[j]
                length += w
                for sample in range(count):
                    overlaps[sample] += x[sample] if x[sample] < w else w
        for sample in range(count):
            choices[sample] = overlaps[sample] / (own[i, ALPHA] + length)

    for sample in range(count):
        whole, best = 0.0, NOBODY
        for link in links:
            for unit in range(link.unit, link.unit + link.size):
                whole += plan.a[unit * count + sample]
        for i in range(layer.size):
            is_higher = best == NOBODY or n[i, sample] > n[best, sample]
            if is_higher and resonates(a[i, sample], whole, own[i, VIGILANCE]):
                best = i
            a[i, sample] = 0.0
        if best != NOBODY:
            a[best, sample] = 1.0
