"""The check for a table whose rows look like time steps, but are not taken as such."""

import re
from collections.abc import Sequence

import numpy as np

from annsim.data.checks.check import Check, Remedy
from annsim.data.column import Column, plain
from annsim.data.sequences.lags import as_sequence
from annsim.data.sequences.timeline import Timeline
from annsim.data.steps.kinds import ExcludedRows
from annsim.data.table import Table
from annsim.i18n import _

FEWEST_ROWS, MOST_ROWS, MOST_INPUTS, MOST_TARGETS = 50, 2000, 12, 3
LEAST_AUTOCORRELATION = 0.8  # of each value with the one before, where a column gives the time
FEWEST_DATED, LEAST_IF_DATED = 30, 0.5  # the rows and the correlation, if the dates are regular
WINDOWS = (1, 2, 3, 4, 6, 8, 16, 32, 64)  # an input's past is its mean over each of these
CLEAR_GAIN = 0.8  # that past must bring the error of a fit below this share
TAMED_SHARE = 0.05  # of the values at each end
# Evenly spaced numbers may only count the experiments, so the column's name must suggest time.
_TIME_NAME = re.compile(
    r"\b(t|k|time|seconds?|minutes?|hours?|days?|months?|years?)\b|时[间刻]|年|月"
)


def time_step_checks(table: Table, doubtful_rows: Sequence[int] = ()) -> list[Check]:
    """A check if a target follows its own past along a clock, or follows the past of an input."""
    targets = [column.name for column in table.targets if not column.is_text][:MOST_TARGETS]
    if table.is_sequence or table.n_rows < FEWEST_DATED or not targets:
        return []
    is_short = table.n_rows < FEWEST_ROWS
    if doubtful_rows:  # such as codes for a missing cell, which often come in a run
        table = table.but(steps=(*table.steps, ExcludedRows(rows=tuple(doubtful_rows))))
    first = table.take(np.arange(MOST_ROWS)) if table.n_rows > MOST_ROWS else table
    sequence = as_sequence(first)
    timeline = sequence.timeline
    inputs = [c for c in sequence.inputs if not (c.is_text or c.missing.all())]
    for name in targets:
        values = sequence.signals[name].values
        if _has_clock(table, timeline) and (
            (not is_short and _stays_close(values, timeline, LEAST_AUTOCORRELATION))
            or _drifts_with_the_calendar(values, inputs, sequence)
        ):
            sentence = _(
                "These rows look like steps in time: each {target} is close to the one before. "
                "Past values would predict it better, and shuffled rows flatter the scores."
            ).format(target=name)
        elif (
            not is_short
            and len(inputs) <= MOST_INPUTS
            and (driver := _driver(values, inputs, sequence))
        ):
            sentence = _(
                "These rows look like steps in time: {target} follows the earlier values of "
                "{name}. Past values would predict it better than each row's own inputs."
            ).format(target=name, name=driver.name)
        else:
            continue
        remedy = Remedy(label=_("Use past values"), lags="auto")
        title = _("The rows look like time steps")
        return [Check(kind="time_steps", title=title, sentence=sentence, remedies=(remedy,))]
    return []


def _has_clock(table: Table, timeline: Timeline) -> bool:
    """Whether the table has dates, or a count of time that is no input and so no x of a curve."""
    if (clock := timeline.clock) is None or timeline.repeats.size > timeline.n_slots / 2:
        return False
    is_input = clock.name in table.spellings and table.column(clock.name).role == "input"
    return clock.is_text or bool(_TIME_NAME.search(plain(clock.name)) and not is_input)


def _drifts_with_the_calendar(y: np.ndarray, inputs: Sequence[Column], sequence: Table) -> bool:
    """Whether the dates are regular, and what a line in the inputs leaves follows its own past.

    An input such as a promotion would otherwise hide a trend or a season.
    """
    timeline = sequence.timeline
    if not (timeline.spacing and timeline.spacing.is_dated) or len(inputs) > MOST_INPUTS:
        return False
    terms = np.column_stack([np.ones(y.size), *(sequence.signals[c.name].values for c in inputs)])
    if not (is_known := np.isfinite(y + terms.sum(axis=1))).any():
        return False
    left = y - terms @ np.linalg.lstsq(terms[is_known], y[is_known])[0]
    is_exact = np.nanstd(left) <= 1e-6 * np.nanstd(y)
    return not is_exact and _stays_close(left, timeline, LEAST_IF_DATED)


def _stays_close(values: np.ndarray, timeline: Timeline, correlation: float) -> bool:
    """For a steady series, half the mean square of a step is variance · (1 − correlation)."""
    steps = values - timeline.earlier(values, 1)
    if (is_known := ~np.isnan(steps)).sum() < FEWEST_ROWS / 2:
        return False
    variance = values[is_known].var()
    return bool(np.mean(steps[is_known] ** 2) / 2 < (1 - correlation) * variance)


def _driver(y: np.ndarray, inputs: Sequence[Column], sequence: Table) -> Column | None:
    """An input whose past explains much that a cubic in all the present inputs does not.

    In an ordinary table, the rows above say nothing of a row, unless the table is sorted.
    """
    timeline, signals = sequence.timeline, [sequence.signals[c.name].values for c in inputs]
    if not inputs or any(_is_sorted(each, timeline) for each in (y, *signals)):
        return None
    windows = [n for n in WINDOWS if n <= np.bincount(timeline.stretches).max() / 8]
    y, signals = _tamed(y), [np.nan_to_num(_tamed(u)) for u in signals]
    is_scored = np.isfinite(y + timeline.earlier(np.zeros(y.size), max(windows, default=1)))
    present = [np.ones(y.size), *(u**power for u in signals for power in (1, 2, 3))]
    if is_scored.sum() < 3 * (len(present) + len(windows)) or not np.ptp(y[is_scored]):
        return None
    scored = y[is_scored]

    def error(terms: list[np.ndarray]) -> float:
        """The deviation that a least-squares fit leaves, allowing for the number of its terms."""
        matrix = np.column_stack(terms)[is_scored]
        if not np.isfinite(matrix.sum() + scored.sum()):
            return np.inf
        residuals = scored - matrix @ np.linalg.lstsq(matrix, scored, rcond=None)[0]
        return float(np.sqrt(residuals @ residuals) / (scored.size - len(terms))) + 1e-9

    def past(u: np.ndarray) -> list[np.ndarray]:
        sums = u.cumsum() - u
        return [(sums - np.roll(sums, n)) / n for n in windows]

    errors = [error(present + past(u)) for u in signals]
    return inputs[int(np.argmin(errors))] if min(errors) < CLEAR_GAIN * error(present) else None


def _tamed(values: np.ndarray) -> np.ndarray:
    """Standardised values without their extremes, so that a few wild cells decide nothing."""
    if not (known := values[~np.isnan(values)]).size:
        return values
    low, high = np.quantile(known, [TAMED_SHARE, 1 - TAMED_SHARE])
    known = known.clip(low, high)
    return np.asarray((values.clip(low, high) - known.mean()) / (known.std() or 1))


def _is_sorted(values: np.ndarray, timeline: Timeline) -> bool:
    """Whether a column of many values mostly goes one way, as a sorted one or a grid's does."""
    steps = values - timeline.earlier(values, 1)
    n_rises, n_falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(n_rises + n_falls > 3 and min(n_rises, n_falls) < 0.25 * (n_rises + n_falls))
