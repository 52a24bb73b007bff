"""How a discrete Hopfield network settles: one unit at a time, or all together.

The net inputs (the "fields") are kept, and a flip adds one row of W to them. So a sweep costs in
proportion to the units that flip.
"""

import numpy as np

from annsim.engine.blas_threads import blas_threads
from annsim.engine.jit.compiler import Matrix, Record, Vector, kernel
from annsim.engine.learning.assess import set_error
from annsim.engine.learning.energy import energy_at, fill_fields, own_matrix
from annsim.engine.learning.run import PROGRESS, Assess, Outcome, Run
from annsim.engine.maths.algebra import add_scaled, copy
from annsim.engine.maths.random_numbers import shuffle_into
from annsim.engine.passes.plan import aligned_zeros, as_kernel_array
from annsim.rules.feedback.cued_recall import (
    BEFORE,
    BEFORE_THAT,
    FIELDS,
    ORDER,
    PATTERNS,
    PERIOD,
    PLACE,
    STATES,
    UNITS,
    find_nearest,
    is_stable,
    next_state,
)

MOST_SWEEPS = 100


@kernel
def assess_energy(run: Run) -> None:
    """Compute the net inputs and the energy, and find the nearest stored pattern."""
    states, fields = run.table[STATES], run.table[FIELDS]
    fill_fields(run, states, fields)
    set_error(run, energy_at(run, states, fields))
    find_nearest(run)


@kernel
def flip_in_turn(matrix: Matrix, is_on: Vector, table: Matrix, progress: Record, most: int) -> None:
    """Visit the units, in a new random order each sweep, until `most` have flipped or none can."""
    states, fields, order = table[STATES], table[FIELDS], table[ORDER]
    place, flips = max(int(table[PLACE, 0]), 0), 0
    while flips < most:
        if place == 0 or place >= states.size:
            if is_stable(states, fields, is_on):
                break
            for i in range(states.size):
                table[UNITS, i] = i
            shuffle_into(order, table[UNITS], progress)
            place = 0
        unit = min(max(int(order[place]), 0), states.size - 1)  # it may have come from a file
        place += 1
        new = next_state(states[unit], fields[unit], is_on[unit])
        if new != states[unit]:
            add_scaled(fields, new - states[unit], matrix[unit])  # W is symmetric
            states[unit] = new
            flips += 1
    table[PLACE, 0] = place


@kernel
def flip_together(matrix: Matrix, is_on: Vector, table: Matrix) -> int:
    """Update every unit from the same old state, and return the `Outcome`.

    Nothing changes if the state is stable, or is the same as two steps ago (a cycle).
    """
    states, fields, before = table[STATES], table[FIELDS], table[BEFORE]
    if is_stable(states, fields, is_on):
        return Outcome.STABLE.value
    has_returned = table[PLACE, 0] >= 2
    for i in range(states.size):
        has_returned &= states[i] == table[BEFORE_THAT, i]
    if has_returned:
        return Outcome.CYCLE.value
    copy(table[BEFORE_THAT], before)
    copy(before, states)
    for i in range(states.size):
        states[i] = next_state(states[i], fields[i], is_on[i])
    for i in range(states.size):
        if states[i] != before[i]:
            add_scaled(fields, states[i] - before[i], matrix[i])
    table[PLACE, 0] += 1
    return Outcome.EPOCH.value


@kernel
def step_in_turn(run: Run, assess: Assess) -> int:
    """Update the units one at a time (asynchronously) until the set number have flipped."""
    if is_stable(run.table[STATES], run.table[FIELDS], run.plan.is_on):
        return Outcome.STABLE.value
    flip_in_turn(own_matrix(run), run.plan.is_on, run.table, run.progress[0], int(run.settings[0]))
    return Outcome.EPOCH.value


@kernel
def step_together(run: Run, assess: Assess) -> int:
    """Update all the units at once (synchronously), and record the period of any cycle."""
    outcome = flip_together(own_matrix(run), run.plan.is_on, run.table)
    run.numbers[PERIOD] = 2.0 if outcome == Outcome.CYCLE else 0.0
    return outcome


@kernel
def _settle_rows(
    matrix: Matrix,
    is_on: Vector,
    states: Matrix,
    fields: Matrix,
    together: bool,
    table: Matrix,
    progress: np.ndarray,
) -> None:
    """Replace each row of `states` by the state that it settles to, with 0 for unsettled units."""
    for row in range(states.shape[0]):
        copy(table[STATES], states[row])
        copy(table[FIELDS], fields[row])
        table[PLACE, 0] = 0
        progress[0].random = 1  # so that a row's answer does not depend on the rows above it
        if together:
            for _sweep in range(MOST_SWEEPS):
                if flip_together(matrix, is_on, table) != Outcome.EPOCH:
                    break
        else:
            flip_in_turn(matrix, is_on, table, progress[0], MOST_SWEEPS * is_on.size)
        for i in range(is_on.size):
            state = table[STATES, i]
            states[row, i] = (
                state if next_state(state, table[FIELDS, i], is_on[i]) == state else 0.0
            )


def recall(
    matrix: np.ndarray,
    cues: np.ndarray,
    biases: np.ndarray | float = 0.0,
    is_on: np.ndarray | None = None,
    *,
    together: bool = False,
) -> np.ndarray:
    """The state that each row of `cues` settles to under a symmetric W. An unsettled unit is 0."""
    size = len(matrix)
    is_on = as_kernel_array(np.ones(size) if is_on is None else is_on, (size,))
    states = as_kernel_array(cues * is_on, (None, size))
    matrix = as_kernel_array(matrix, (size, size))
    with blas_threads():
        fields = states @ matrix.T + biases
    table, progress = aligned_zeros(PATTERNS, size), np.zeros(1, PROGRESS)
    _settle_rows(matrix, is_on, states, fields, together, table, progress)
    return states
