"""The loop around a controller: its memory, and what comes before and after u in a time step.

A controller's step reads:

    for k in steps:
        if not sense(loop, k):
            return diverged_at(run, k)
        ...  # learn, and choose u
        if not act(loop, k, u):
            return diverged_at(run, k)
"""

import math
from typing import NamedTuple

import numpy as np

from annsim.bench.bench import Bench
from annsim.engine.jit.compiler import Matrix, Vector, inline_kernel, kernel, native, view_kernel
from annsim.engine.learning.run import Outcome, Run
from annsim.engine.maths.algebra import copy, fill
from annsim.rules.control.plant import PlantTables, advance_plant, plant_output, steps_of_past

DIVERGED_BEYOND = 100  # the scaled |y| at which a trial stops
MOVE_COST = 0.5  # the price of |Δu| in the cost, beside |r − y|

# The columns of a trial, which has a row for each step. r is scaled. A nudge is added to a fixed
# PID's K·x, in the tests that prepare a bench.
REFERENCE, NOISE, GAIN, LOAD, NUDGE = range(5)
# The rows of the signals. The plant's output Y and input V are in its own units, and the rest are
# scaled. OWN is the controller's: the PID's D, the reference model's q, or the offset β.
Y, V, M, U, E, OWN, KP, KI, KD, SLOPE = range(10)
N_SIGNALS = 10
# The streams of noise that one seed gives.
IN_TRIAL, IN_TUNING, IN_RECORD = range(3)


class Loop(NamedTuple):
    """A plant, a trial, and views of the four pieces of the memory, in their order there."""

    plant: PlantTables
    trial: Matrix
    n_taken: Vector  # one number: the steps of the latest trial that have been taken
    signals: Matrix  # step k is in the column past + k
    state: Vector  # the plant's
    own: Vector  # whatever else the controller keeps. It is 0 at the start of a trial.


def trial_of(bench: Bench, seed: int, stream: int = IN_TRIAL) -> Matrix:
    """The bench's own trial."""
    trial = plain_trial(bench.output_scale.scaled(bench.references), bench.noise, seed, stream)
    trial[:, GAIN], trial[:, LOAD] = bench.plant_gains, bench.loads
    return trial


def plain_trial(reference: Vector, noise: float = 0, seed: int = 0, stream: int = 0) -> Matrix:
    """A trial of a scaled reference, with no load and a gain of 1."""
    trial = np.zeros((reference.size, 5))
    trial[:, REFERENCE], trial[:, GAIN] = reference, 1
    trial[:, NOISE] = noise * np.random.default_rng([seed, stream]).standard_normal(reference.size)
    return trial


def memory_size(plant: PlantTables, n_steps: int) -> int:
    """The length of a loop's memory, without the controller's own piece."""
    return 1 + N_SIGNALS * (int(plant.constants["past"][0]) + n_steps) + plant.rest.size


def signals_in(memory: Vector, bench: Bench, n_steps: int, n_before: int = 0) -> Matrix:
    """The signals of the steps that have been taken, and of `n_before` before step 0."""
    past = steps_of_past(bench)
    signals = memory[1:][: N_SIGNALS * (past + n_steps)].reshape(N_SIGNALS, -1)
    return signals[:, past - n_before : past + int(np.clip(np.nan_to_num(memory[0]), 0, n_steps))]


@view_kernel
def loop_in(memory: Vector, plant: PlantTables, trial: Matrix) -> Loop:
    """The loop whose state is in `memory`."""
    width = plant.constants[0].past + trial.shape[0]
    state_at = 1 + N_SIGNALS * width
    own_at = state_at + plant.rest.size
    return Loop(
        plant,
        trial,
        native.matrix_at(memory, 0, 1, 1)[0],
        native.matrix_at(memory, 1, N_SIGNALS, width),
        native.matrix_at(memory, state_at, 1, plant.rest.size)[0],
        native.matrix_at(memory, own_at, 1, memory.size - own_at)[0],
    )


@view_kernel
def loop_of_run(run: Run) -> Loop:
    """A run's loop. Its memory is the rule's table, and its trial is the samples."""
    constants, table, rest, work, plan, weights = run.apparatus[0]
    plant = PlantTables(constants, table, rest, work, plan, weights)
    return loop_in(run.table[0], plant, run.samples.inputs)


@inline_kernel
def column_of(loop: Loop, k: int) -> int:
    """Where step k is in the signals."""
    return loop.plant.constants[0].past + k


@inline_kernel
def clip(value: float, low: float, high: float) -> float:
    """The nearest number from `low` to `high`. NaN passes through."""
    return low if value < low else high if value > high else value


@inline_kernel
def put_at_rest(loop: Loop) -> None:
    """Begin a trial: y, u and m are at their start values, and all else is 0."""
    constants, signals = loop.plant.constants[0], loop.signals
    for before in range(constants.past):
        for row in range(N_SIGNALS):
            signals[row, before] = 0.0
        signals[Y, before], signals[V, before] = constants.start_output, constants.start_input
        signals[M, before] = (constants.start_output - constants.y_middle) / constants.y_half
        signals[U, before] = (constants.start_input - constants.u_middle) / constants.u_half
    loop.n_taken[0] = 0
    copy(loop.state, loop.plant.rest)
    fill(loop.own, 0.0)


@inline_kernel
def sense(loop: Loop, k: int) -> bool:
    """Fill in y(k), its reading m and the error e. False if the loop has diverged."""
    if k == 0:
        put_at_rest(loop)
    constants, signals, now = loop.plant.constants[0], loop.signals, column_of(loop, k)
    y = plant_output(loop.plant, loop.state, signals[V], signals[Y], k)
    m = (y + loop.trial[k, NOISE] - constants.y_middle) / constants.y_half
    signals[Y, now], signals[M, now], signals[E, now] = y, m, loop.trial[k, REFERENCE] - m
    return abs(y - constants.y_middle) <= DIVERGED_BEYOND * constants.y_half


@inline_kernel
def act(loop: Loop, k: int, wanted: float) -> bool:
    """Clip u(k) to the limits and give it to the plant. False if it is not finite."""
    if not math.isfinite(wanted):
        return False
    constants, signals, now = loop.plant.constants[0], loop.signals, column_of(loop, k)
    u = signals[U, now] = clip(wanted, -1.0, 1.0)
    moved = constants.u_middle + constants.u_half * u - constants.start_input
    signals[V, now] = constants.start_input + loop.trial[k, GAIN] * moved + loop.trial[k, LOAD]
    advance_plant(loop.plant, loop.state, signals[V], k)
    loop.n_taken[0] = k + 1
    return True


@inline_kernel
def step_cost(loop: Loop, k: int) -> float:
    """|r − y| + 0.5·|Δu|, scaled, with the true y."""
    constants, signals, now = loop.plant.constants[0], loop.signals, column_of(loop, k)
    y = (signals[Y, now] - constants.y_middle) / constants.y_half
    return abs(loop.trial[k, REFERENCE] - y) + MOVE_COST * abs(
        signals[U, now] - signals[U, now - 1]
    )


@inline_kernel
def diverged_at(run: Run, k: int) -> int:
    """End the run at step k, and keep the steps before it."""
    progress = run.progress[0]
    progress.steps += k - progress.cursor
    progress.cursor = k
    return Outcome.DIVERGED.value


@kernel
def assess_cost(run: Run) -> None:
    """The cost of the latest trial. Before the first, it is the cost of leaving y where it is."""
    loop, progress = loop_of_run(run), run.progress[0]
    n_steps, constants = loop.trial.shape[0], loop.plant.constants[0]
    start = (constants.start_output - constants.y_middle) / constants.y_half
    total = 0.0
    for k in range(n_steps):
        total += (
            step_cost(loop, k) if k < loop.n_taken[0] else abs(loop.trial[k, REFERENCE] - start)
        )
    progress.error = progress.criterion = total / n_steps
    progress.slope = math.nan
