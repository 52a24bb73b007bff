"""Finding the inputs of a plant's log that a controller moved in answer to a target.

Such a log holds two relations between the same two signals: the plant's, and the controller's. The
inverse of the controller usually fits better. Ljung (1999), System Identification, section 13.4.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import product

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import is_back_tested, is_plant
from annsim.data.sequences.timeline import Timeline
from annsim.data.split import Subset
from annsim.data.table import LagsByName
from annsim.i18n import _
from annsim.rules.automatic.plants.runs import spread_pieces

ORDER, LONGEST_LAG, MOST_ROWS = 8, 30, 4000
ROWS_PER_TERM, MOST_INPUTS = 3, 12
EXACT = 1e-20  # a variance that is only rounding
RESTLESS = 0.3  # the share of the steps in which a controller moves its input, at the least
PLANNED = 0.01  # an input that its own past predicts to this share of its deviation is a plan
BUILDS_ON = (
    0.8  # the least sum of a controller's weights for its own past; it is 1 if it integrates
)
PROMPT_F, LATE_F = 20, 5  # F statistics for the target's present value, and for its past
TIGHT = 0.3  # a controller alone leaves under this share of what the input's own past does
JUMP, MOST_JUMPS, ROUNDS = 6, 0.1, 3  # in median errors; as a share of the rows; of refitting
FADED, FADING_STEPS = 0.25, 1000  # the share of its peak that a response keeps, and by when
CLEAR, RISING_STEPS = 3, 40  # standard errors of a step response, and the step that is judged


@dataclass(frozen=True)
class FeedbackLoop:
    """An input that reacts to a target."""

    input: str
    target: str
    sign: int  # of the plant's gain, given that the controller opposes a change of the target
    is_identifiable: bool  # whether the input also moved enough of itself to show the plant


class LaggedLog:
    """Least-squares fits of one signal of a log to lagged signals, all on the same rows."""

    def __init__(self, signals: dict[str, np.ndarray], timeline: Timeline) -> None:
        """Each signal has a value for each slot."""
        lengths = np.bincount(timeline.stretches)[timeline.stretches]
        self.reach = int(np.clip(np.median(lengths) // 10, 2, LONGEST_LAG))
        self.order = min(ORDER, self.reach)
        self._given = signals
        self.signals = {
            name: (own - np.nanmean(own)) / np.nanstd(own) for name, own in signals.items()
        }
        total = sum(self.signals.values(), np.zeros(timeline.n_slots))
        known = sum((timeline.earlier(total, lag) for lag in self.lags(1, self.reach)), total)
        slots = np.flatnonzero(np.isfinite(known))
        self.slots = slots[spread_pieces(slots.size, MOST_ROWS)]

    @classmethod
    def of(cls, data: Dataset) -> "LaggedLog":
        """The numeric inputs and targets that vary in the training rows."""
        table, timeline, signals = data.table, data.table.timeline, {}
        is_learned = (data.subsets == Subset.training) & ~table.excluded
        for column in (c for c in table.columns if c.is_modelled and not c.is_text):
            values = timeline.by_slot(np.where(is_learned, column.values, np.nan))
            if np.unique(values[np.isfinite(values)]).size > 1:
                signals[column.name] = timeline.bridged(values, column.role == "input")[0]
        return cls(signals, timeline)

    def is_set_point(self, name: str, target: str) -> bool:
        """Whether an input is mostly held, and the target keeps about it in the same units."""
        wanted, actual = (self._given[each][self.slots] for each in (name, target))
        errors = wanted - actual
        is_followed = errors.std() < actual.std() and abs(errors.mean()) < errors.std()
        return bool(is_followed) and not self.is_restless(name)

    def is_restless(self, name: str) -> bool:
        values = self.signals[name]
        return bool(np.mean(values[self.slots] != values[self.slots - 1]) >= RESTLESS)

    @staticmethod
    def lags(first: int, last: int) -> tuple[int, ...]:
        return tuple(range(first, last + 1))

    def terms(self, lags: Iterable[tuple[str, Sequence[int]]]) -> np.ndarray:
        """A column for each lag of each signal, and then the constant."""
        columns = [self.signals[name][self.slots - lag] for name, own in lags for lag in own]
        return np.column_stack([*columns, np.ones(self.slots.size)])

    def fit(self, name: str, lags: LagsByName) -> tuple[np.ndarray, float]:
        """The weights, in the order of `lags`, and the variance of what they leave over."""
        terms, values = self.terms(lags.items()), self.signals[name][self.slots]
        weights = np.linalg.lstsq(terms, values, rcond=None)[0]
        variance = np.sum((values - terms @ weights) ** 2) / (len(terms) - weights.size)
        return weights, max(float(variance), EXACT)

    def without_jumps(self, name: str, lags: LagsByName) -> "LaggedLog":
        """The log without the few rows that a fit misses by far, as when a set point is changed."""
        calm, terms, values = copy(self), self.terms(lags.items()), self.signals[name][self.slots]
        for _round in range(ROUNDS):
            errors = abs(values - terms @ calm.fit(name, lags)[0])
            limit = max(JUMP * np.median(errors), np.quantile(errors, 1 - MOST_JUMPS))
            calm.slots = self.slots[errors <= limit]
        return calm


def response_to_step(
    weights: np.ndarray, past: Sequence[int], lags: Sequence[int], n_steps: int
) -> np.ndarray:
    """The step response of a model whose weights begin with those of `past`, and then of `lags`."""
    from scipy.signal import lfilter  # slow to import, and only a plant needs it

    numerator, denominator = np.zeros(max(lags) + 1), np.zeros(max(past) + 1)
    denominator[[0, *past]] = 1, *-weights[: len(past)]
    numerator[list(lags)] = weights[len(past) : len(past) + len(lags)]
    return np.asarray(lfilter(numerator, denominator, np.ones(n_steps)))


_latest: dict[str, list[FeedbackLoop]] = {}  # the verdict, the charts and the warnings all ask


def feedback_loops(data: Dataset) -> list[FeedbackLoop]:
    """The loops that were closed while a plant was logged. Other data has none."""
    if not (data.table.n_rows and is_back_tested(data.table) and is_plant(data.table)):
        return []
    if (found := _latest.get(data.fingerprint)) is None:
        found = _found_in(data)
        _latest.clear()
        _latest[data.fingerprint] = found
    return found


def _found_in(data: Dataset) -> list[FeedbackLoop]:
    log = LaggedLog.of(data)
    targets = [c.name for c in data.table.targets if c.name in log.signals]
    inputs = [name for name in log.signals if name not in targets]
    n_terms = log.reach + (log.order + 1) * len(inputs) + 1
    if len(inputs) > MOST_INPUTS or log.slots.size < ROWS_PER_TERM * n_terms:
        return []
    found = []
    for name, target in product(inputs, targets):
        others = {other: log.lags(0, log.order) for other in inputs if other != name}
        with np.errstate(all="ignore"):
            found.append(_loop(log, name, target, others))
    return list(filter(None, found))


def _loop(log: LaggedLog, name: str, target: str, others: LagsByName) -> FeedbackLoop | None:
    """The loop from a target to an input, if the target explains moves that its own past cannot."""
    if not log.is_restless(name):
        return None
    far, near = log.lags(1, log.reach), log.lags(1, log.order)
    calm = log.without_jumps(name, {name: far, target: (0, *near)} | others)
    (_own, alone), (_late, with_past), (weights, with_present) = (
        calm.fit(name, {name: far, target: lags} | others) for lags in ((), near, (0, *near))
    )
    # A controller builds on its last moves. Noise in the reading of a planned input does not.
    if alone < PLANNED**2 or weights[: len(far)].sum() < BUILDS_ON:
        return None
    n_spare = calm.slots.size - weights.size
    is_prompt = (with_past / with_present - 1) * n_spare > PROMPT_F
    is_late = (alone / with_past - 1) * n_spare / len(near) > LATE_F
    if not (is_prompt or is_late):
        return None
    answer = response_to_step(weights, far, (0, *near), log.order + 1)
    sign = -int(np.sign(answer[0] if is_prompt else answer.sum()))
    # A target also tells of an input that acts at once, or is read with noise. But then the two go
    # the plant's way, whereas a controller opposes it.
    scores = sign * _step_scores(log, name, target, others)
    if abs(scores[-1]) > CLEAR:
        is_closed = scores[-1] > 0
    elif is_prompt:
        is_closed = _fades(calm, name, target, others)
    else:
        is_closed = scores.min() > -CLEAR and (scores.max() > CLEAR or with_past < TIGHT * alone)
    return FeedbackLoop(name, target, sign, bool(scores[-1] > CLEAR)) if is_closed else None


def _fades(log: LaggedLog, name: str, target: str, others: LagsByName) -> bool:
    """Whether the target's apparent response to the input, from lag 0 on, dies away.

    A plant's lasts. That of a controller's inverse does not, since a controller integrates.
    """
    near = log.lags(1, log.order)
    weights = log.fit(target, {target: near, name: (0, *near)} | others)[0]
    response = response_to_step(weights, near, (0, *near), FADING_STEPS)
    response *= np.sign(response[0])
    return bool(response[FADING_STEPS // 2 :].mean() < FADED * response.max())


def _step_scores(log: LaggedLog, name: str, target: str, others: LagsByName) -> np.ndarray:
    """The plant's step response over its standard error by the delta method, from step 1 on.

    The model has lags to spare. So it can hold the controller too, and if the input is nothing but
    the controller's answer, its weights are not determined.
    """
    past, far = log.lags(1, log.order), log.lags(1, log.reach)
    lags = {target: past, name: far}
    # A set point would stand in for the input, and what it does through that input is wanted.
    lags |= {other: own for other, own in others.items() if not log.is_set_point(other, target)}
    weights, variance = log.fit(target, lags)

    def response(weights: np.ndarray) -> np.ndarray:
        return response_to_step(weights, past, far, RISING_STEPS)[1:]

    heights, nudge = response(weights), 1e-7
    slopes = np.array([response(weights + each) - heights for each in nudge * np.eye(weights.size)])
    _left, spreads, directions = np.linalg.svd(log.terms(lags.items()), full_matrices=False)
    errors = np.linalg.norm(directions @ slopes / nudge / spreads[:, None], axis=0)
    return np.asarray(heights / (np.sqrt(variance) * errors))


def feedback_sentences(data: Dataset, target: str | None = None) -> list[str]:
    """For each closed loop, or each of one target, what a model of this data says of the plant."""
    return [
        _sentence(data, loop).format(input=loop.input, target=loop.target)
        for loop in feedback_loops(data)
        if target in (None, loop.target)
    ]


def hides_plant(data: Dataset, input_name: str, target: str) -> bool:
    """Whether feedback keeps a model of this data from knowing how an input moves a target."""
    loops = (
        each for each in feedback_loops(data) if (each.input, each.target) == (input_name, target)
    )
    return any(not loop.is_identifiable or _takes_reaction(data, loop) for loop in loops)


def _takes_reaction(data: Dataset, loop: FeedbackLoop) -> bool:
    """Whether a model of the data is given the controller's answer to the value it predicts."""
    return any(tap.column == loop.input and tap.lag == 0 for tap in data.table.taps)


def _sentence(data: Dataset, loop: FeedbackLoop) -> str:
    if not loop.is_identifiable:
        return _(
            "This log cannot identify the plant: {input} is set by feedback from {target}, and "
            "hardly moves otherwise. Do not trust the step response or gains tuned on it; log "
            "again with several steps of the set point, or of {input} by hand."
        )
    if _takes_reaction(data, loop):
        return _(
            "{input} is set by feedback from {target}, so with its lag 0 the model learns the "
            "controller and not the plant; leave the lags to the automatic fit."
        )
    return _(
        "{input} is set by feedback from {target}, so a free run's error does not show how well "
        "the model knows the plant; check its gain with a step of {input} by hand."
    )
