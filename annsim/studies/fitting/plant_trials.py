"""`ArxTrials`: the held-out free-run error of a linear model of any orders, in a millisecond."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg.lapack import dtbtrs

from annsim.data.folds import PLANT_FOLDS
from annsim.data.sequences.timeline import Timeline
from annsim.rules.automatic.plants.runs import spread_pieces

MOST_ROWS = 4000
SETTLING = 40  # at most this many steps at the start of a run are not scored
MOST_ROUNDS, LEAST_PROGRESS = 8, 0.01  # of fitting; the share by which a round changes the error


class Orders(NamedTuple):
    """The structure of an ARX model."""

    past: tuple[int, ...]  # the lags of the output
    lags: tuple[tuple[int, ...], ...]  # of each input

    def with_lags(self, place: int, lags: Sequence[int]) -> Self:
        return self._replace(lags=(*self.lags[:place], tuple(lags), *self.lags[place + 1 :]))

    @property
    def longest_input_lag(self) -> int:
        return max((lag for own in self.lags for lag in own), default=0)


class ArxTrials:
    """Scores the ARX models of one target, each quarter of the log by a fit to the other three.

    All of them are scored on the same rows.
    """

    def __init__(
        self,
        y: np.ndarray,
        inputs: Sequence[np.ndarray],
        timeline: Timeline,
        past_lags: Sequence[int],
        warm_up: int,
        holds_out: bool,
    ) -> None:
        """`y` and each of `inputs` have a row for each slot. A model may use any of `past_lags`.

        The first `warm_up` steps of each stretch are only ever the past. Without `holds_out`,
        there are no quarters: a model is fitted to all the rows, and scored on them.
        """
        known = sum((timeline.earlier(y, lag) for lag in past_lags), y)
        is_scored = np.isfinite(known + timeline.earlier(np.zeros(y.size), warm_up))
        self.slots = slots = np.flatnonzero(is_scored)[spread_pieces(is_scored.sum(), MOST_ROWS)]
        self._y, self._inputs, self._starts = y, inputs, timeline.stretch_starts[slots]
        places = np.arange(slots.size)
        self._folds = places * PLANT_FOLDS // max(slots.size, 1) * holds_out
        self._learns_from = 1 - np.eye(PLANT_FOLDS) if holds_out else np.ones((1, 1))
        begins = (np.diff(slots, prepend=-2) > 1) | (np.diff(self._folds, prepend=-1) > 0)
        self._steps_into_run = places - np.maximum.accumulate(places * begins)
        # A run starts from noisy values. Scoring its first steps would favour needless terms that
        # only smooth those.
        runs = begins.cumsum()
        unscored = np.minimum(np.bincount(runs)[runs] // 5, SETTLING if holds_out else 0)
        self._counts = self._steps_into_run >= unscored

    def _input_at(self, place: int, lag: int) -> np.ndarray:
        """An input's terms, `lag` steps before each row. Before its stretch, it is at rest."""
        return np.asarray(self._inputs[place][np.maximum(self.slots - lag, self._starts)])

    def terms(self, orders: Orders) -> np.ndarray:
        """A column for each past output, each term of an input and the constant, and then y."""
        past = [self._y[self.slots - lag] for lag in orders.past]
        given = [self._input_at(place, lag) for place, own in enumerate(orders.lags) for lag in own]
        return np.column_stack([*past, *given, np.ones(self.slots.size), self._y[self.slots]])

    def error(self, orders: Orders) -> float:
        """The least free-run RMSE of a few rounds of fitting, or infinity.

        The first round is least squares, which sensor noise biases. The later ones take the last
        free run as instrumental variables for the past outputs, and pass every column through the
        last model's feedback. That is Young's simplified refined instrumental variable method,
        which nears the least free-run error in a few rounds.
        """
        lags, terms = np.array(orders.past, int), self.terms(orders)
        is_fed = self._steps_into_run[:, None] >= lags
        sources = (np.arange(len(terms))[:, None] - lags).clip(0)
        measured = terms[:, : lags.size]
        instruments, filtered, errors = terms[:, :-1], terms, [np.inf]
        for _round in range(MOST_ROUNDS):
            try:
                weights = self._weights(instruments, filtered)
            except np.linalg.LinAlgError:
                break
            fed = weights[:, : lags.size] * is_fed
            one_step_errors = terms[:, -1] - np.einsum("ij,ij->i", weights, terms[:, :-1])
            free_errors = _through_feedback(one_step_errors[:, None], lags, fed)[:, 0]
            errors.append(float(np.sqrt(np.mean(free_errors[self._counts] ** 2))))
            if not (lags.size and abs(errors[-2] - errors[-1]) > LEAST_PROGRESS * errors[-1]):
                break
            run = np.where(is_fed, (terms[:, -1] - free_errors)[sources], measured)
            both = _through_feedback(np.column_stack([run, terms]), lags, fed)
            filtered = both[:, lags.size :]
            instruments = np.column_stack([both[:, : lags.size], filtered[:, lags.size : -1]])
        return float(np.nanmin(errors))

    def _weights(self, instruments: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """For each row, the weights that solve Zᵀ·X·w = Zᵀ·y over the other folds."""
        instruments = instruments * self._counts[:, None]
        cuts = np.searchsorted(self._folds, range(len(self._learns_from) + 1))
        sums = np.array([instruments[a:b].T @ terms[a:b] for a, b in pairwise(cuts)])
        others = np.tensordot(self._learns_from, sums, 1)
        ridge = 1e-9 * len(terms) * np.eye(instruments.shape[1])
        return np.linalg.solve(others[..., :-1] + ridge, others[..., -1:])[self._folds, :, 0]


def _through_feedback(columns: np.ndarray, lags: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each column c, the x with x(k) = c(k) + Σ w(k, i)·x(k − lag i), as one banded system."""
    band = np.zeros((len(columns), lags.max(initial=0) + 1))
    band[:, -1 - lags] = -weights
    return np.asarray(dtbtrs(band.T, columns, trans="T", diag="U")[0])
