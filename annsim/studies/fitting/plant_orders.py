"""Finding a plant's orders and delays, by the free-run error of many small linear models."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import product

import numpy as np

from annsim.analysis.families.feedback_loops import feedback_loops
from annsim.data.coding import UNBOUNDED, with_units
from annsim.data.dataset import Dataset
from annsim.data.folds import PLANT_FOLDS, WARM_UP
from annsim.data.sequences.timeline import Timeline
from annsim.data.split import Subset
from annsim.data.table import LagsByName
from annsim.job_control import JobControl
from annsim.studies.fitting.plant_feedback import lags_under_feedback
from annsim.studies.fitting.plant_trials import ArxTrials, Orders

HIGHEST_ORDER, FEWEST_ROWS = 4, 12
LONGEST_SCAN, LONGEST_DELAY = 30, 1000  # every delay up to the first is tried, and some beyond
FAR_LAGS = (4, 8, 16, 32, 64)  # a slow plant's rate of change shows over these, and not in noise
TERM_COST, INPUT_COST = 0.015, 0.03  # the share of the error that a lag, or an input, must save
FAR_COST = 0.08  # more for a far lag, or a delay beyond the scan, since some fit by chance
EXACT = 1e-5  # an error of this many deviations is as good as none
ONE_STEP = 0.8  # a step test has this share of its inputs' movement in one quarter of the log
HIGHEST_POWER = 3  # of an input, in the search for a network, which can use an effect that bends
MOST_SWEEPS = 6
SHIFTS = (-64, -16, -4, -1, 1, 4, 16, 64)


def usual_reach(timeline: Timeline) -> int:
    """The longest lag that is worth the rows that it costs at the start of each stretch."""
    length = _stretch_length(timeline)
    return int(np.clip(length // 10, min(WARM_UP, length // 4), max(FAR_LAGS)))


def longest_delay(timeline: Timeline) -> int:
    """The longest dead time that is looked for."""
    return min(_stretch_length(timeline) // 3, LONGEST_DELAY)


def _stretch_length(timeline: Timeline) -> int:
    """The length of the stretch that a typical row lies in."""
    return int(np.median(np.bincount(timeline.stretches)[timeline.stretches]))


def is_step_test(data: Dataset) -> bool:
    """Whether the inputs move in only one quarter of the log, so that it cannot be held out."""
    table, timeline = data.table, data.table.timeline
    for column in (c for c in table.columns if c.role == "input"):
        values = timeline.by_slot(column.values)
        moves = np.nan_to_num(values - timeline.earlier(values, 1)) ** 2
        quarters = [part.sum() for part in np.array_split(moves, PLANT_FOLDS)]
        if max(quarters) < ONE_STEP * sum(quarters):
            return False
    return True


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
    holds_out = not is_step_test(data)
    is_learned = data.usable & (data.subsets == Subset.training)
    loops = feedback_loops(data)
    controlled = lags_under_feedback(data, loops, control) if loops else {}
    for target, values in zip(table.targets, targets.T, strict=True):
        if target.name in controlled:
            continue
        y = timeline.bridged(timeline.by_slot(np.where(is_learned, values, np.nan)))[0]
        search = partial(OrderSearch, y, list(inputs.values()), timeline, control, holds_out)
        orders = search().best()
        if holds_out and orders.longest_input_lag > usual_reach(timeline):
            # The first rows had no known past, so look again without them.
            orders = search(warm_up=orders.longest_input_lag + HIGHEST_ORDER).best(orders)
        found[target.name].update(orders.past)
        for name, lags in zip(inputs, orders.lags, strict=True):
            found[name].update(lags)
    for name, lags in controlled.items():
        found[name].update(lags)
    for loop in loops:  # another target may have asked for lag 0, and gets the nearest to it
        found[loop.input] = {max(lag, 1) for lag in found[loop.input]}
    if loops:  # categories have no part in that search, so each keeps its last value
        found |= {c.name: found[c.name] or {1} for c in table.inputs if c.is_text}
    return {name: tuple(sorted(lags)) for name, lags in found.items()}


class OrderSearch:
    """Looks for the ARX model of one target that runs free best, for the number of its terms."""

    def __init__(
        self,
        y: np.ndarray,
        inputs: Sequence[np.ndarray],
        timeline: Timeline,
        control: JobControl,
        holds_out: bool,
        warm_up: int = 0,
    ) -> None:
        """`y` and each of `inputs` have a row for each slot. `ArxTrials` explains the rest."""
        reach = usual_reach(timeline)
        self._inputs, self._control = inputs, control
        self._scan, self._longest = min(reach, LONGEST_SCAN), longest_delay(timeline)
        self._near = [tuple(range(1, n + 1)) for n in range(min(HIGHEST_ORDER, reach) + 1)]
        far = [lag for lag in FAR_LAGS if lag <= reach and holds_out]
        self._pasts = [*self._near, *((1, lag) for lag in far)]
        warm_up = max(warm_up, reach) if holds_out else 0  # a step test begins at rest
        self._trials = ArxTrials(y, inputs, timeline, [*self._near[-1], *far], warm_up, holds_out)
        self._cost = cache(self._penalised_error)

    def best(self, start: Orders | None = None) -> Orders:
        """The best orders that are found by changing one thing at a time, until none helps."""
        n_inputs = len(self._inputs)
        if self._trials.slots.size < FEWEST_ROWS:  # too few to tell, so take the simplest plant
            past = self._near[:2][-1]
            return start or Orders(past, (past or (0,),) * n_inputs)
        best = start or Orders(self._near[:3][-1], ((),) * n_inputs)
        for sweep in range(MOST_SWEEPS):
            before = best
            for place in range(n_inputs):
                best = self._with_best_lags(best, place, scans=sweep < 2)
            best = min((best._replace(past=past) for past in self._pasts), key=self._cost)
            if best == before:
                break
        return best

    def _with_best_lags(self, orders: Orders, place: int, scans: bool) -> Orders:
        """The orders with the best lags of one input: first its delay, and then how many."""
        usual = orders._replace(past=max(orders.past, self._near[:3][-1], key=len))
        delays = set(orders.lags[place][:1])
        if scans:
            tried = [*range(self._scan + 1), self._likeliest_delay(usual, place)]
            delays.add(min(tried, key=lambda d: self._cost(usual.with_lags(place, [d, d + 1]))))
        best = min(orders, orders.with_lags(place, ()), key=self._cost)
        for delay in sorted(delays):
            pasts = self._pasts if len(self._inputs) == 1 else [orders.past, usual.past]
            changed = (
                orders._replace(past=past).with_lags(place, range(first, first + count))
                for past, first, count in product(
                    pasts, range(max(delay - 3, 0), delay + 3), range(1, HIGHEST_ORDER + 1)
                )
                if first + count <= self._longest + 1
            )
            best = min([best, *changed], key=self._cost)
        return self._with_delay_followed(best, place)

    def _with_delay_followed(self, orders: Orders, place: int) -> Orders:
        """Shifts an input's lags for as long as that helps, with any past of the output."""
        while own := orders.lags[place]:
            shifted = (
                orders._replace(past=past).with_lags(place, [lag + shift for lag in own])
                for past in (self._pasts if len(self._inputs) == 1 else [orders.past])
                for shift in SHIFTS
                if own[0] + shift >= 0 and own[-1] + shift <= self._longest
            )
            if (best := min([orders, *shifted], key=self._cost)) == orders:
                break
            orders = best
        return orders

    def _likeliest_delay(self, orders: Orders, place: int) -> int:
        """The lag at which an input is most correlated with what the other terms leave over."""
        from scipy.signal import correlate  # slow to import, and only a plant needs it

        terms = self._trials.terms(orders.with_lags(place, ()))
        left_over, values = np.zeros(len(self._inputs[place])), self._inputs[place]
        weights = np.linalg.lstsq(terms[:, :-1], terms[:, -1], rcond=None)[0]
        left_over[self._trials.slots] = terms[:, -1] - terms[:, :-1] @ weights
        centred = np.nan_to_num(values - np.nanmean(values, axis=0))
        by_lag = correlate(left_over[:, None], centred / centred.std(axis=0))[len(values) - 1 :]
        return int(abs(by_lag[: self._longest + 1]).max(axis=1).argmax())

    def _penalised_error(self, orders: Orders) -> float:
        self._control.check()
        delays = [own[0] for own in orders.lags if own]
        with np.errstate(all="ignore"):
            log_error = float(np.log(self._trials.error(orders) + EXACT))
        return (
            log_error
            + TERM_COST * (len(orders.past) + sum(map(len, orders.lags)))
            + INPUT_COST * len(delays)
            + FAR_COST * sum(delay > self._scan for delay in delays)
            + FAR_COST * (orders.past not in self._near)
        )
