"""ART's search for a category that resonates with an input, and what that category learns.

It finds the same winner as `engine/passes/art_choice.py`, one sample at a time. So it works on a
transposed copy of the templates, with inner loops that run along the categories.
"""

from typing import NamedTuple

import numpy as np

from annsim.engine.jit.compiler import Matrix, Vector, inline_kernel, kernel, native, view_kernel
from annsim.engine.learning.assess import set_error
from annsim.engine.learning.row_by_row import count_presented, next_rows
from annsim.engine.learning.run import Assess, Outcome, Run
from annsim.engine.maths.algebra import fill
from annsim.engine.passes.art_choice import NOBODY, resonates
from annsim.engine.passes.forward_backward import link_matrix
from annsim.engine.passes.plan import NO_BIAS
from annsim.network.model import ALPHA, VIGILANCE, Network
from annsim.rules.competitive.nearest import input_of

IS_SHUFFLED, RHO, CHOICE_ALPHA, BETA = range(4)  # in `run.settings`
CATEGORIES, UNSETTLED, LEFT_OUT = range(3)  # in `run.numbers`
LEAST_CHANGE = 1e-9


class CategoryLayer(NamedTuple):
    """The category layer."""

    templates: Matrix  # (units, features), within w
    is_free: Matrix
    own: Matrix  # each unit's ρ and α, within w
    own_is_free: Matrix
    transposed: Matrix  # this and the rest are in the run's scratch
    lengths: Vector  # each |w|
    overlaps: Vector  # each |I∧w|, for the latest input
    features: Vector  # that input, I


def field_size(network: Network) -> int:
    features, categories = network.order[-2].size, network.order[-1].size
    return (features + 2) * categories + features


@view_kernel
def _field_of(run: Run) -> CategoryLayer:
    layer, link, scratch = run.plan.layers[-1], run.plan.links[-1], run.scratch
    area = link.size * layer.size
    return CategoryLayer(
        link_matrix(run.weights, layer, link),
        link_matrix(run.plan.trainable, layer, link),
        native.matrix_at(run.weights, layer.width, layer.size, layer.widths_per_unit),
        native.matrix_at(run.plan.trainable, layer.width, layer.size, layer.widths_per_unit),
        native.matrix_at(scratch, 0, link.size, layer.size),
        native.matrix_at(scratch, area, 1, layer.size)[0],
        native.matrix_at(scratch, area + layer.size, 1, layer.size)[0],
        native.matrix_at(scratch, area + 2 * layer.size, 1, link.size)[0],
    )


@inline_kernel
def _copy_template(field: CategoryLayer, unit: int) -> None:
    length = 0.0
    for i in range(field.features.size):
        field.transposed[i, unit] = field.templates[unit, i]
        length += field.templates[unit, i]
    field.lengths[unit] = length


@kernel
def _lay_out(field: CategoryLayer) -> int:
    """Return how many units there are up to the last one that is placed."""
    used = 0
    for unit in range(field.lengths.size):
        _copy_template(field, unit)
        if field.own[unit, VIGILANCE] != 0.0:
            used = unit + 1
    return used


@inline_kernel
def _present(run: Run, field: CategoryLayer, row: int) -> float:
    """Fill I, and return |I|. In the complement layer, each unit has one input."""
    plan, whole = run.plan, 0.0
    first, n_inputs = plan.layers[0], plan.n_inputs
    for i in range(field.features.size):
        source = i if i < n_inputs else i - n_inputs
        value = input_of(run, row, source)
        if first.bias != NO_BIAS:
            weight = link_matrix(run.weights, first, plan.links[0])[i, source]
            value = min(max(weight * value + run.weights[first.bias + i], 0.0), 1.0)
            value *= plan.is_on[first.unit + i]
        field.features[i] = value
        whole += value
    return whole


@inline_kernel
def _meet(x: float, w: float) -> float:
    """x∧w, in a form that vectorises."""
    return x if x < w else w


@inline_kernel
def _search(field: CategoryLayer, used: int, whole: float) -> int:
    """Trying the bids from the highest down ends at the highest one that resonates."""
    overlaps = field.overlaps[:used]
    fill(overlaps, 0.0)
    x, w, in_fours = field.features, field.transposed, field.features.size // 4 * 4
    for i in range(0, in_fours, 4):  # which reads and writes the overlaps a quarter as often
        x1, x2, x3, x4 = x[i], x[i + 1], x[i + 2], x[i + 3]
        w1, w2, w3, w4 = w[i], w[i + 1], w[i + 2], w[i + 3]
        for unit in range(overlaps.size):
            so_far = overlaps[unit] + _meet(x1, w1[unit]) + _meet(x2, w2[unit])
            overlaps[unit] = so_far + _meet(x3, w3[unit]) + _meet(x4, w4[unit])
    for i in range(in_fours, x.size):
        x1, w1 = x[i], w[i]
        for unit in range(overlaps.size):
            overlaps[unit] += _meet(x1, w1[unit])
    best, highest = NOBODY, -np.inf
    for unit in range(overlaps.size):
        if resonates(overlaps[unit], whole, field.own[unit, VIGILANCE]):
            bid = overlaps[unit] / (field.own[unit, ALPHA] + field.lengths[unit])
            if bid > highest:
                best, highest = unit, bid
    return best


@inline_kernel
def _vacant_unit(field: CategoryLayer) -> int:
    for unit in range(field.lengths.size):
        if field.own[unit, VIGILANCE] == 0.0 and field.own_is_free[unit, VIGILANCE] > 0:
            return unit
    return NOBODY


@inline_kernel
def _can_start(run: Run, field: CategoryLayer, unit: int, whole: float) -> bool:
    """Whether a vacant unit would resonate once placed. Cut or frozen weights may prevent that."""
    if unit == NOBODY:
        return False
    overlap = 0.0
    for i in range(field.features.size):
        x = field.features[i]
        overlap += x if field.is_free[unit, i] else min(x, field.templates[unit, i])
    return resonates(overlap, whole, run.settings[RHO])


@inline_kernel
def _change(run: Run, field: CategoryLayer, unit: int, i: int) -> float:
    """Δw = β·(I∧w − w)"""
    w = field.templates[unit, i]
    return field.is_free[unit, i] * run.settings[BETA] * (min(field.features[i], w) - w)


@kernel
def resonance_step(run: Run, assess: Assess) -> int:
    if run.progress[0].cursor == 0 and run.numbers[UNSETTLED] == 0:
        return Outcome.STABLE.value
    field, beta = _field_of(run), run.settings[BETA]
    used, rows = _lay_out(field), next_rows(run, run.settings[IS_SHUFFLED] > 0)
    for row in rows:
        whole = _present(run, field, row)
        unit = _search(field, used, whole)
        if unit != NOBODY:
            template = field.templates[unit]
            for i in range(template.size):
                if field.is_free[unit, i] and field.features[i] < template[i]:
                    template[i] = beta * field.features[i] + (1.0 - beta) * template[i]
        else:
            unit = _vacant_unit(field)
            if not _can_start(run, field, unit, whole):
                continue
            for i in range(field.features.size):
                if field.is_free[unit, i]:
                    field.templates[unit, i] = field.features[i]
            field.own[unit, VIGILANCE] = run.settings[RHO]
            field.own[unit, ALPHA] = run.settings[CHOICE_ALPHA]
            used = max(used, unit + 1)
            run.numbers[CATEGORIES] += 1
        _copy_template(field, unit)
    return count_presented(run, rows.size)


@inline_kernel
def _clear(field: CategoryLayer) -> None:
    for unit in range(field.lengths.size):
        if field.own_is_free[unit, VIGILANCE]:
            fill(field.own[unit], 0.0)
            for i in range(field.features.size):
                field.templates[unit, i] *= 1.0 - field.is_free[unit, i]


@kernel
def assess_mismatch(run: Run) -> None:
    """The mean of 1 − |I∧w|/max(|I|, |w|), which is 1 for a row that has no category.

    It also counts the rows that would still change a category or start one. With none, the
    network is stable.
    """
    field = _field_of(run)
    if run.progress[0].steps == 0:  # a design starts from an empty layer
        _clear(field)
    used, vacant, mismatch = _lay_out(field), _vacant_unit(field), 0.0
    fill(run.numbers, 0.0)
    for unit in range(used):
        run.numbers[CATEGORIES] += field.own[unit, VIGILANCE] != 0.0
    for row in run.rows:
        whole = _present(run, field, row)
        unit = _search(field, used, whole)
        if unit == NOBODY:
            mismatch += 1.0
            run.numbers[UNSETTLED if _can_start(run, field, vacant, whole) else LEFT_OUT] += 1
            continue
        mismatch += 1.0 - field.overlaps[unit] / max(whole, field.lengths[unit])
        would_learn = False
        for i in range(field.features.size):
            would_learn |= _change(run, field, unit, i) < -LEAST_CHANGE
        run.numbers[UNSETTLED] += would_learn
    set_error(run, mismatch / run.rows.size)
