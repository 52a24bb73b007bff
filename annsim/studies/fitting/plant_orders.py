"""Finding a plant's orders and delays, by the free-run error of many small linear models."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg.blas import dtbsv

from annsim.data.coding import UNBOUNDED, with_units
from annsim.data.dataset import Dataset
from annsim.data.folds import PLANT_FOLDS, WARM_UP
from annsim.data.sequences.timeline import Timeline
from annsim.data.split import Subset
from annsim.data.table import LagsByName
from annsim.job_control import JobControl
from annsim.rules.automatic.plants.runs import spread_pieces

HIGHEST_ORDER, LONGEST_LAG = 4, 60
FEWEST_ROWS, MOST_ROWS = 12, 4000
TERM_COST, INPUT_COST = 0.015, 0.03  # the share of the error that a lag, or an input, must save
EXACT = 1e-5  # an error of this many deviations is as good as none
N_ROUNDS = 3  # of fitting: least squares, and then instrumental variables


class Orders(NamedTuple):
    """The structure of an ARX model."""

    n_past: int  # how many past outputs it is given
    lags: tuple[tuple[int, ...], ...]  # of each input

    def with_lags(self, place: int, lags: range) -> Self:
        return self._replace(lags=(*self.lags[:place], tuple(lags), *self.lags[place + 1 :]))


def longest_lag(timeline: Timeline) -> int:
    """The longest lag that is worth the rows that it costs at the start of each stretch."""
    length = int(np.median(np.bincount(timeline.stretches)[timeline.stretches]))
    return int(np.clip(length // 10, min(WARM_UP, length // 4), LONGEST_LAG))


def found_lags(data: Dataset, degree: int, control: JobControl) -> LagsByName:
    """The lags that any target needs, for data whose lags are open. A useless input gets none.

    The inputs' powers up to `degree` are terms too, to find one that has no linear effect.
    """
    table, timeline = data.table, data.table.timeline
    inputs = {}
    for tap, (_coding, units) in zip(table.taps, with_units(data.coding.inputs), strict=True):
        coded = data.inputs[:, units]
        if powers := range(1, min(degree + 1, np.unique(coded).size)):
            held = [timeline.bridged(timeline.by_slot(each), is_held=True)[0] for each in coded.T]
            inputs[tap.column] = np.column_stack([each**n for each in held for n in powers])
    found = {column.name: set[int]() for column in table.columns if column.is_modelled}
    targets = data.targets(np.tile(UNBOUNDED, (data.coding.n_outputs, 1)))
    is_learned = data.usable & (data.subsets == Subset.training)
    for target, values in zip(table.targets, targets.T, strict=True):
        y = timeline.bridged(timeline.by_slot(np.where(is_learned, values, np.nan)))[0]
        orders = OrderSearch(y, list(inputs.values()), timeline, control).best()
        found[target.name].update(range(1, orders.n_past + 1))
        for name, lags in zip(inputs, orders.lags, strict=True):
            found[name].update(lags)
    return {name: tuple(sorted(lags)) for name, lags in found.items()}


class OrderSearch:
    """Scores the ARX models of one target, each quarter of the log by a fit to the other three."""

    def __init__(
        self, y: np.ndarray, inputs: Sequence[np.ndarray], timeline: Timeline, control: JobControl
    ) -> None:
        """`y` and each of `inputs` have a row for each slot."""
        self.inputs, self.control, self.reach = inputs, control, longest_lag(timeline)
        self.highest = min(HIGHEST_ORDER, self.reach)
        lags = np.arange(1, self.highest + 1)
        known = sum((timeline.earlier(y, lag) for lag in lags.tolist()), y)
        is_scored = np.isfinite(known + timeline.earlier(np.zeros(y.size), self.reach))
        self.slots = slots = np.flatnonzero(is_scored)[spread_pieces(is_scored.sum(), MOST_ROWS)]
        self.y, self.past = y[slots], y[slots[:, None] - lags]
        places = np.arange(slots.size)
        self.folds = places * PLANT_FOLDS // max(slots.size, 1)
        self.earlier = (places[:, None] - lags).clip(0)
        self.is_fed = slots[self.earlier] == slots[:, None] - lags
        self.is_fed &= self.folds[self.earlier] == self.folds[:, None]

    def best(self) -> Orders:
        """The best orders that are found by changing one input at a time: delay first, then all."""
        n_inputs, usual = len(self.inputs), min(2, self.highest)
        if self.slots.size < FEWEST_ROWS:  # too few to tell, so take the simplest plant
            first = min(1, self.highest)
            return Orders(first, ((first,),) * n_inputs)
        best, cost = Orders(usual, ((),) * n_inputs), cache(self._cost)
        for _sweep in range(3):
            for place in range(n_inputs):
                start = best._replace(n_past=max(best.n_past, usual))
                pairs = (range(d, min(d + 2, self.reach + 1)) for d in range(self.reach + 1))
                delay = min((start.with_lags(place, p) for p in pairs), key=cost).lags[place][0]
                near = product(
                    range(self.highest + 1) if n_inputs == 1 else {best.n_past, start.n_past},
                    range(max(delay - 3, 0), delay + 3),
                    range(HIGHEST_ORDER + 1),
                )
                changed = [
                    best._replace(n_past=n_past).with_lags(place, range(first, first + count))
                    for n_past, first, count in near
                    if first + count <= self.reach + 1
                ]
                best = min([best, *changed], key=cost)
            best = min((best._replace(n_past=n) for n in range(self.highest + 1)), key=cost)
        return best

    def _cost(self, orders: Orders) -> float:
        self.control.check()
        n_terms, n_inputs = orders.n_past + sum(map(len, orders.lags)), sum(map(bool, orders.lags))
        with np.errstate(all="ignore"):
            log_error = float(np.log(self._error(orders) + EXACT))
        return log_error + TERM_COST * n_terms + INPUT_COST * n_inputs

    def _error(self, orders: Orders) -> float:
        """The least free-run RMSE of a few fits.

        Sensor noise biases least squares, so the later fits take the last one's free run as
        instrumental variables for the past outputs (Ljung, 1999, section 7.6).
        """
        n, pairs = orders.n_past, zip(self.inputs, orders.lags, strict=True)
        given = [u[self.slots - lag] for u, lags in pairs for lag in lags]
        terms = np.column_stack([self.past[:, :n], *given, np.ones(self.y.size)])
        instruments, least = terms.copy(), np.inf
        for _round in range(N_ROUNDS if n else 1):
            try:
                run = self._free_run(n, terms, self._weights(terms, instruments))
            except np.linalg.LinAlgError:
                break
            if not np.isfinite(error := np.sqrt(np.mean((run - self.y) ** 2))):
                break
            least = min(least, error)
            instruments[:, :n] = np.where(self.is_fed, run[self.earlier], self.past)[:, :n]
        return least

    def _weights(self, terms: np.ndarray, instruments: np.ndarray) -> np.ndarray:
        """For each row, the weights that solve Zᵀ·X·w = Zᵀ·y over the other folds."""
        cuts = np.searchsorted(self.folds, range(1, PLANT_FOLDS))
        parts = np.split(instruments, cuts), np.split(np.column_stack([terms, self.y]), cuts)
        sums = np.array([z.T @ xy for z, xy in zip(*parts, strict=True)])
        others = sums.sum(axis=0) - sums
        ridge = 1e-9 * self.y.size * np.eye(terms.shape[1])
        return np.linalg.solve(others[..., :-1] + ridge, others[..., -1:])[self.folds, :, 0]

    def _free_run(self, n_past: int, terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """All the free runs at once: a(k) − Σ w·a(k − i) = the rest is a banded system in a."""
        fed = weights[:, :n_past] * self.is_fed[:, :n_past]
        rest = np.einsum("ij,ij->i", weights, terms) - np.einsum("ij,ij->i", fed, terms[:, :n_past])
        band = np.column_stack([-fed[:, ::-1], np.ones(self.y.size)])
        return np.asarray(dtbsv(n_past, band.T, rest, trans=1, diag=1))
