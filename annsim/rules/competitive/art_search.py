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
    """The arrays of ART's category layer: views of the weights and of the run's scratch."""

    templates: Matrix  # (units, features), within w
    is_free: Matrix
    own: Matrix  # each unit's ρ and α, within w
    own_is_free: Matrix
    transposed: Matrix  # this and the rest are in the run's scratch
    lengths: Vector  # each |w|
    overlaps: Vector  # each |I∧w|, for the latest input
    features: Vector  # that input, I


def category_scratch_size(network: Network) -> int:
    """The length of the scratch that a `CategoryLayer` needs."""
    features, categories = network.order[-2].size, network.order[-1].size
    return (features + 2) * categories + features


@view_kernel
def _categories_of(run: Run) -> CategoryLayer:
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
def _copy_template(categories: CategoryLayer, unit: int) -> None:
    """Copy one unit's template into the transposed matrix, and update its length |w|."""
    length = 0.0
    for i in range(categories.features.size):
        categories.transposed[i, unit] = categories.templates[unit, i]
        length += categories.templates[unit, i]
    categories.lengths[unit] = length


@kernel
def _copy_templates(categories: CategoryLayer) -> int:
    """Copy every template to the scratch. Return the number of units up to the last placed one."""
    used = 0
    for unit in range(categories.lengths.size):
        _copy_template(categories, unit)
        if categories.own[unit, VIGILANCE] != 0.0:
            used = unit + 1
    return used


@inline_kernel
def _present(run: Run, categories: CategoryLayer, row: int) -> float:
    """Fill in a row's features I, and return |I|. A unit of the complement layer has one input."""
    plan, input_size = run.plan, 0.0
    first, n_inputs = plan.layers[0], plan.n_inputs
    for i in range(categories.features.size):
        source = i if i < n_inputs else i - n_inputs
        value = input_of(run, row, source)
        if first.bias != NO_BIAS:
            weight = link_matrix(run.weights, first, plan.links[0])[i, source]
            value = min(max(weight * value + run.weights[first.bias + i], 0.0), 1.0)
            value *= plan.is_on[first.unit + i]
        categories.features[i] = value
        input_size += value
    return input_size


@inline_kernel
def _fuzzy_and(x: float, w: float) -> float:
    """The fuzzy AND x∧w, which is the minimum, in a form that vectorises."""
    return x if x < w else w


@inline_kernel
def _search(categories: CategoryLayer, used: int, input_size: float) -> int:
    """The category with the highest choice value among those that resonate, or NOBODY.

    ART's search, which resets categories from the highest choice value down, ends at the same one.
    """
    overlaps = categories.overlaps[:used]
    fill(overlaps, 0.0)
    x, w, in_fours = categories.features, categories.transposed, categories.features.size // 4 * 4
    for i in range(0, in_fours, 4):  # which reads and writes the overlaps a quarter as often
        x1, x2, x3, x4 = x[i], x[i + 1], x[i + 2], x[i + 3]
        w1, w2, w3, w4 = w[i], w[i + 1], w[i + 2], w[i + 3]
        for unit in range(overlaps.size):
            so_far = overlaps[unit] + _fuzzy_and(x1, w1[unit]) + _fuzzy_and(x2, w2[unit])
            overlaps[unit] = so_far + _fuzzy_and(x3, w3[unit]) + _fuzzy_and(x4, w4[unit])
    for i in range(in_fours, x.size):
        x1, w1 = x[i], w[i]
        for unit in range(overlaps.size):
            overlaps[unit] += _fuzzy_and(x1, w1[unit])
    best, highest = NOBODY, -np.inf
    for unit in range(overlaps.size):
        if resonates(overlaps[unit], input_size, categories.own[unit, VIGILANCE]):
            choice_value = overlaps[unit] / (categories.own[unit, ALPHA] + categories.lengths[unit])
            if choice_value > highest:
                best, highest = unit, choice_value
    return best


@inline_kernel
def _vacant_unit(categories: CategoryLayer) -> int:
    """The first unit that has no category yet and may be given one, or NOBODY."""
    for unit in range(categories.lengths.size):
        if categories.own[unit, VIGILANCE] == 0.0 and categories.own_is_free[unit, VIGILANCE] > 0:
            return unit
    return NOBODY


@inline_kernel
def _can_start(run: Run, categories: CategoryLayer, unit: int, input_size: float) -> bool:
    """Whether a vacant unit would resonate once placed. Cut or frozen weights may prevent that."""
    if unit == NOBODY:
        return False
    overlap = 0.0
    for i in range(categories.features.size):
        x = categories.features[i]
        overlap += x if categories.is_free[unit, i] else min(x, categories.templates[unit, i])
    return resonates(overlap, input_size, run.settings[RHO])


@inline_kernel
def _change(run: Run, categories: CategoryLayer, unit: int, i: int) -> float:
    """The change that learning would make to one weight: Δw = β·(I∧w − w)."""
    w = categories.templates[unit, i]
    return categories.is_free[unit, i] * run.settings[BETA] * (min(categories.features[i], w) - w)


@kernel
def resonance_step(run: Run, assess: Assess) -> int:
    """Present the next rows. Each teaches the category that resonates, or starts a new one."""
    if run.progress[0].cursor == 0 and run.numbers[UNSETTLED] == 0:
        return Outcome.STABLE.value
    categories, beta = _categories_of(run), run.settings[BETA]
    used, rows = _copy_templates(categories), next_rows(run, run.settings[IS_SHUFFLED] > 0)
    for row in rows:
        input_size = _present(run, categories, row)
        unit = _search(categories, used, input_size)
        if unit != NOBODY:
            template = categories.templates[unit]
            for i in range(template.size):
                if categories.is_free[unit, i] and categories.features[i] < template[i]:
                    template[i] = beta * categories.features[i] + (1.0 - beta) * template[i]
        else:
            unit = _vacant_unit(categories)
            if not _can_start(run, categories, unit, input_size):
                continue
            for i in range(categories.features.size):
                if categories.is_free[unit, i]:
                    categories.templates[unit, i] = categories.features[i]
            categories.own[unit, VIGILANCE] = run.settings[RHO]
            categories.own[unit, ALPHA] = run.settings[CHOICE_ALPHA]
            used = max(used, unit + 1)
            run.numbers[CATEGORIES] += 1
        _copy_template(categories, unit)
    return count_presented(run, rows.size)


@inline_kernel
def _clear(categories: CategoryLayer) -> None:
    """Remove every category that is not frozen."""
    for unit in range(categories.lengths.size):
        if categories.own_is_free[unit, VIGILANCE]:
            fill(categories.own[unit], 0.0)
            for i in range(categories.features.size):
                categories.templates[unit, i] *= 1.0 - categories.is_free[unit, i]


@kernel
def assess_mismatch(run: Run) -> None:
    """Measure the mean of 1 − |I∧w|/max(|I|, |w|), which is 1 for a row that has no category.

    It also counts the rows that would still change a category or start one. With none, the
    network is stable.
    """
    categories = _categories_of(run)
    if run.progress[0].steps == 0:  # a design starts from an empty layer
        _clear(categories)
    used, vacant, mismatch = _copy_templates(categories), _vacant_unit(categories), 0.0
    fill(run.numbers, 0.0)
    for unit in range(used):
        run.numbers[CATEGORIES] += categories.own[unit, VIGILANCE] != 0.0
    for row in run.rows:
        input_size = _present(run, categories, row)
        unit = _search(categories, used, input_size)
        if unit == NOBODY:
            mismatch += 1.0
            run.numbers[
                UNSETTLED if _can_start(run, categories, vacant, input_size) else LEFT_OUT
            ] += 1
            continue
        mismatch += 1.0 - categories.overlaps[unit] / max(input_size, categories.lengths[unit])
        would_learn = False
        for i in range(categories.features.size):
            would_learn |= _change(run, categories, unit, i) < -LEAST_CHANGE
        run.numbers[UNSETTLED] += would_learn
    set_error(run, mismatch / run.rows.size)
