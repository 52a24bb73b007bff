"""The lags of a plant that was logged under feedback, chosen by the error one step ahead.

A free run is given inputs that have answered the very disturbances that it should predict, so its
error is least for the controller's inverse. The error one step ahead has no such bias, provided
that the model has enough lags to describe the disturbances too. This is the direct approach of
Ljung (1999), System Identification, section 13.5.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from annsim.analysis.families.feedback_loops import (
    RISING_STEPS,
    FeedbackLoop,
    LaggedLog,
    response_to_step,
)
from annsim.data.dataset import Dataset
from annsim.data.table import LagsByName
from annsim.job_control import JobControl

COUNTS = (1, 2, 3, 4, 6, 8)  # of the lags in a row that are tried
SWEEPS = 2


def lags_under_feedback(
    data: Dataset, loops: Sequence[FeedbackLoop], control: JobControl
) -> LagsByName:
    """The lags of the targets in some loops, and of the numeric inputs that drive them."""
    log, found = LaggedLog.of(data), dict[str, set[int]]()
    inputs = [c.name for c in data.table.columns if c.role == "input" and c.name in log.signals]
    for target in dict.fromkeys(loop.target for loop in loops):
        signs = {loop.input: loop.sign for loop in loops if loop.target == target}
        driving = [name for name in inputs if not log.is_set_point(name, target)]
        lags = OneStepSearch(log, target, driving, signs, control).best()
        for name in (target, *inputs):
            found.setdefault(name, set()).update(lags.get(name, ()))
    return {name: tuple(sorted(own)) for name, own in found.items()}


class OneStepSearch:
    """Looks for the ARX model of one target that is best by Schwarz's criterion."""

    def __init__(
        self,
        log: LaggedLog,
        target: str,
        inputs: Sequence[str],
        signs: dict[str, int],
        control: JobControl,
    ) -> None:
        """`signs` are those of the plant's gains, for the inputs that react to the target."""
        self._log, self._target, self._inputs = log, target, inputs
        self._signs, self._control = signs, control
        self._names = [target, *inputs]
        terms = log.terms((name, log.lags(0, log.reach)) for name in self._names)[:, :-1]
        self._covariances = np.cov(terms.T) + 1e-12 * np.eye(terms.shape[1])

    def best(self) -> LagsByName:
        """The best lags that are found by changing those of the target and one input at a time."""
        log = self._log
        counts = [count for count in COUNTS if count <= log.order]
        best = dict.fromkeys(self._names, log.lags(1, log.order))
        for _sweep, name in product(range(SWEEPS), self._inputs):
            self._control.check()
            reacts = name in self._signs
            choices = [
                log.lags(first, first + count - 1)
                for count in counts
                for first in range(reacts, log.reach - count + 2)
            ]
            changed = (
                best | {self._target: log.lags(1, count), name: own}
                for count, own in product(counts, choices if reacts else [(), *choices])
            )
            best = min(changed, key=self._cost)
        return best

    def _cost(self, lags: LagsByName) -> tuple[int, float]:
        """How many inputs act against the sign that their controller shows, and the criterion."""
        width, n_rows = self._log.reach + 1, self._log.slots.size
        terms = [(name, lag) for name in self._names for lag in lags[name]]
        places = [self._names.index(name) * width + lag for name, lag in terms]
        with_target = self._covariances[places, 0]
        weights = np.linalg.solve(self._covariances[np.ix_(places, places)], with_target)
        variance = max(self._covariances[0, 0] - weights @ with_target, 1e-10)
        n_wrong = 0
        for name, sign in self._signs.items():
            own = weights[[each in (self._target, name) for each, _lag in terms]]
            response = response_to_step(own, lags[self._target], lags[name], RISING_STEPS)
            n_wrong += not sign * response[-1] > 0
        return n_wrong, n_rows * np.log(variance) + len(terms) * np.log(n_rows)
