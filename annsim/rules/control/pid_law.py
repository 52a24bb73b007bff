"""The PID law in its incremental form, and whole trials of a fixed PID."""

import math

import numpy as np

from annsim.bench.bench import Bench, Gains
from annsim.engine.jit.compiler import Matrix, Vector, inline_kernel, kernel
from annsim.rules.control.plant import PlantTables, plant_tables
from annsim.rules.control.signals import (
    KD,
    KI,
    KP,
    NUDGE,
    OWN,
    E,
    Loop,
    M,
    U,
    act,
    column_of,
    loop_in,
    memory_size,
    sense,
    signals_in,
    step_cost,
)

FILTER_RATIO = 10  # the derivative is smoothed over a tenth of the derivative time


@inline_kernel
def smoothing_of(kp: float, kd: float) -> float:
    """a, the share of the filtered derivative D that is kept from one step to the next."""
    return kd / (kd + FILTER_RATIO * kp) if kd else 0.0


@inline_kernel
def pid_inputs(loop: Loop, k: int, smoothing: float) -> Gains:
    """x(k) = (Δe, e, ΔD). D is of the reading alone, so a jump of r gives it no kick."""
    signals, now = loop.signals, column_of(loop, k)
    earlier = signals[OWN, now - 1]
    fall = signals[M, now - 1] - signals[M, now]
    derivative = signals[OWN, now] = smoothing * earlier + (1 - smoothing) * fall
    return signals[E, now] - signals[E, now - 1], signals[E, now], derivative - earlier


@inline_kernel
def pid_output(loop: Loop, k: int, gains: Gains, x: Gains) -> float:
    """u(k−1) + K·x, before the clip. Building on the clipped u is the anti-windup."""
    signals, now = loop.signals, column_of(loop, k)
    signals[KP, now], signals[KI, now], signals[KD, now] = gains
    return signals[U, now - 1] + (gains[0] * x[0] + gains[1] * x[1] + gains[2] * x[2])


@inline_kernel
def fixed_pid_step(loop: Loop, k: int, gains: Gains, smoothing: float) -> bool:
    """One time step of the loop with a fixed PID. False if it has diverged."""
    if not sense(loop, k):
        return False
    wanted = pid_output(loop, k, gains, pid_inputs(loop, k, smoothing))
    return act(loop, k, wanted + loop.trial[k, NUDGE])


@kernel
def _mean_costs(
    plant: PlantTables,
    memory: Vector,
    trials: np.ndarray,
    candidates: Matrix,
    bound: float,
    costs: Vector,
) -> None:
    n_steps = trials.shape[0] * trials.shape[1]
    for place in range(costs.size):
        gains = candidates[place, 0], candidates[place, 1], candidates[place, 2]
        smoothing, total = smoothing_of(gains[0], gains[2]), 0.0
        for number in range(trials.shape[0]):
            loop = loop_in(memory, plant, trials[number])
            for k in range(trials.shape[1]):
                if total > bound * n_steps or not fixed_pid_step(loop, k, gains, smoothing):
                    total = math.inf
                    break
                total += step_cost(loop, k)
        costs[place] = total / n_steps


class PidTrials:
    """Some trials of one length, through which fixed PIDs can be put quickly."""

    def __init__(self, bench: Bench, *trials: Matrix) -> None:
        self._bench, self._plant, self._trials = bench, plant_tables(bench), np.array(trials)
        self._memory = np.zeros(memory_size(self._plant, len(trials[0])))

    def costs(self, candidates: Matrix, bound: float = math.inf) -> Vector:
        """The mean cost of each row of scaled gains.

        It is infinite after divergence. A candidate is given up once it is sure to pass `bound`.
        """
        costs = np.zeros(len(candidates))
        gains = np.array(candidates, float, order="C")
        _mean_costs(self._plant, self._memory, self._trials, gains, float(bound), costs)
        return costs

    def signals(self, gains: Gains) -> Matrix:
        """The signals of the last of the trials, up to any divergence."""
        self.costs(np.array([gains]))
        return signals_in(self._memory, self._bench, self._trials.shape[1]).copy()
