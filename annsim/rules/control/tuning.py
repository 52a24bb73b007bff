"""Tuning a fixed PID: a grid of gains, and then a compass search from the best of them.

A point of the search is (log₁₀|kp|, log₁₀(kp/ki), log₁₀(kd/kp)), with a sign for all three gains.
"""

import itertools
import math
from collections.abc import Iterable, Sequence

import numpy as np

from annsim.bench.bench import Bench, Gains
from annsim.bench.preparation import PidTuning
from annsim.job_control import JobControl
from annsim.rules.control.pid_law import PidTrials
from annsim.rules.control.search import Costs, compass_search
from annsim.rules.control.signals import GAIN, IN_TUNING, trial_of

GAIN_MARGIN = 1.5  # the tuned PID must also do well on a plant with this much more gain
GRID_SIZES = sorted(np.arange(-2, 2.5, 0.5), key=abs)  # the likeliest first, to bound the rest
# Limits that are far wider than the plant needs, such as ±10,000 for "none", call for these.
GENTLE_SIZES = np.arange(-2.5, -10.5, -0.5)
SOME_GOOD = 0.9  # such gains count only under this share of the cost of doing nothing
GRID_RATIOS = list(itertools.product(np.arange(-1, 3.5, 0.5), (-1, 0, 1)))
N_STARTS = 3
STRIDES = (1 / 4, 1 / 8, 1 / 16, 1 / 32, 1 / 64)
BOX = np.array([[-4, -2, -2], [4, 5, 3]])

Start = tuple[float, np.ndarray]  # a sign and a point


def tuning_trials(bench: Bench) -> list[np.ndarray]:
    """The two trials on which settings are tuned. They have other noise, and no change of gain."""
    trials = [trial_of(bench, 0, IN_TUNING) for _trial in range(2)]
    trials[0][:, GAIN], trials[1][:, GAIN] = 1, GAIN_MARGIN
    return trials


def tune_pids(bench: Bench, seed: int, control: JobControl) -> PidTuning:
    """The tuned PID, and the best PID in hindsight for the trial with this seed's noise."""
    objective, tuned = _search(PidTrials(bench, *tuning_trials(bench)), [], control)
    own_trial = PidTrials(bench, trial_of(bench, seed))
    _cost, hindsight = _search(own_trial, [tuned] if tuned else [], control)
    return PidTuning(
        tuned=_as_gains(tuned),
        objective=objective if tuned else None,
        hindsight=_as_gains(hindsight),
    )


def _gains_at(sign: float, points: np.ndarray) -> np.ndarray:
    size, integral, derivative = points.T
    return sign * 10.0 ** np.column_stack([size, size - integral, size + derivative])


def _as_gains(found: Start | None) -> Gains | None:
    return tuple(_gains_at(found[0], found[1][None])[0].tolist()) if found else None


def _search(
    trials: PidTrials, more_starts: Sequence[Start], control: JobControl
) -> tuple[float, Start | None]:
    """The lowest cost that is found, and where. None if every candidate diverges."""

    def costs_for(sign: float) -> Costs:
        def costs(points: np.ndarray, bound: float) -> np.ndarray:
            control.check()
            return trials.costs(_gains_at(sign, points), bound)

        return costs

    def best_on_grid(sizes: Iterable[float], ceiling: float) -> list[Start]:
        leaders: list[tuple[float, Start]] = []
        for size, sign in itertools.product(sizes, (1.0, -1.0)):
            points = np.array([(size, *ratios) for ratios in GRID_RATIOS])
            found = costs_for(sign)(points, leaders[-1][0] if len(leaders) == N_STARTS else ceiling)
            leaders += [(found[i], (sign, points[i])) for i in np.flatnonzero(found < ceiling)]
            leaders = sorted(leaders, key=lambda leader: leader[0])[:N_STARTS]
        return [start for _cost, start in leaders]

    starts = best_on_grid(GRID_SIZES, math.inf)
    if not starts or starts[0][1][0] == min(GRID_SIZES):
        # Without the ceiling, gains near 0 would win by putting off an unstable plant's divergence.
        starts += best_on_grid(GENTLE_SIZES, SOME_GOOD * trials.costs(np.zeros((1, 3)))[0])

    lowest, best = math.inf, None
    for sign, start in [*starts, *more_starts]:
        box = BOX.astype(float)
        box[0, 0] = min(box[0, 0], start[0] - 1)
        cost, point = compass_search(costs_for(sign), start, STRIDES, box)
        if cost < lowest:
            lowest, best = cost, (sign, point)
    return lowest, best
