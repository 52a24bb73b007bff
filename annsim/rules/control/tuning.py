"""Tuning a fixed PID: a grid of gains, and then a compass search from the best of them.

A point of the search is (log₁₀|kp|, log₁₀(kp/ki), log₁₀(kd/kp)), with a sign for all three gains.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from annsim.bench.bench import Bench, Gains
from annsim.bench.preparation import PidTuning
from annsim.job_control import JobControl
from annsim.rules.control.pid_law import PidTrials
from annsim.rules.control.search import Costs, compass_search
from annsim.rules.control.signals import GAIN, IN_TUNING, trial_of

GAIN_MARGIN = 1.5  # the tuned PID must also do well on a plant with this much more gain
GRID_SIZES = sorted(np.arange(-2, 2.5, 0.5), key=abs)  # the likeliest first, to bound the rest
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

    leaders: list[tuple[float, Start]] = []
    for size, sign in itertools.product(GRID_SIZES, (1.0, -1.0)):
        points = np.array([(size, *ratios) for ratios in GRID_RATIOS])
        found = costs_for(sign)(points, leaders[-1][0] if len(leaders) == N_STARTS else math.inf)
        leaders += [(found[i], (sign, points[i])) for i in np.flatnonzero(np.isfinite(found))]
        leaders = sorted(leaders, key=lambda leader: leader[0])[:N_STARTS]

    lowest, best = math.inf, None
    for sign, start in [*(start for _cost, start in leaders), *more_starts]:
        cost, point = compass_search(costs_for(sign), start, STRIDES, BOX)
        if cost < lowest:
            lowest, best = cost, (sign, point)
    return lowest, best
