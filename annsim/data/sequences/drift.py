"""Noticing a target that drifts with time, in a table whose rows are not taken as time steps.

Each row is then nearly a repeat of its neighbours in time. A model that has learned those can
place it without any true link to the inputs, so such rows are held out in stretches of time.
"""

import re

import numpy as np

from annsim.data.column import Column, plain
from annsim.data.sequences.time_axis import CALENDAR_NAMES
from annsim.data.sequences.time_order import as_sequence
from annsim.data.sequences.timeline import Timeline
from annsim.data.table import Table

FEWEST_ROWS, MOST_ROWS, MOST_INPUTS, MOST_TARGETS = 50, 2000, 12, 3
LEAST_AUTOCORRELATION = 0.8  # of each value with the one before, where a column gives the time
FEWEST_DATED, LEAST_IF_DATED = 30, 0.5  # the rows and the correlation, if the dates are regular
FEWEST_SPELLS = 3  # of each class, so that it can be learned while one is held out
# Evenly spaced numbers may only count the experiments, so the column's name must suggest time.
_TIME_NAME = re.compile(
    r"\b(t|k|time|seconds?|minutes?|hours?|days?|months?|years?)\b|时[间刻]|年|月"
)


def times_if_drifting(table: Table, runs: np.ndarray) -> np.ndarray | None:
    """A number for each row that is greater for later rows; or None if no target drifts.

    The time is the clock's, or else the order of the rows. `runs` is the same for repeats.
    """
    targets = targets_to_judge(table)
    with np.errstate(all="ignore"):  # huge values overflow, and then match nothing
        if targets and any(map(_may_give_time, table.columns)):
            first = first_steps(table)
            if any(drifts(table, first, name) for name in targets):
                sequence = first if first.n_rows == table.n_rows else as_sequence(table)
                is_turned = sequence.is_reversed != table.is_reversed
                return sequence.timeline.lateness[:: -1 if is_turned else 1]
        return np.arange(table.n_rows) if _is_a_log(table, runs) else None


def _is_a_log(table: Table, runs: np.ndarray) -> bool:
    """Whether a target and an input both wander from row to row, and no sorting explains that."""
    rows = np.flatnonzero(table.complete & (np.diff(runs, prepend=-1) != 0))
    if rows.size < FEWEST_ROWS or not any(_wanders(c, rows) for c in table.targets[:MOST_TARGETS]):
        return False
    numbers = [column for column in table.inputs if not column.is_text]
    is_a_grid = any(is_sorted(np.diff(column.values[rows])) for column in numbers)
    return not is_a_grid and any(_wanders(column, rows) for column in numbers)


def _wanders(column: Column, rows: np.ndarray) -> bool:
    """Whether a column stays close to the row above, and yet comes back to where it has been."""
    values = column.values[rows]
    if column.is_text:
        codes = values.astype(int)
        if _count_spells(codes).min() < FEWEST_SPELLS:
            return False
        values = 1.0 * (codes == np.bincount(codes).argmax())
    steps = np.diff(values, prepend=np.nan)
    return _stays_close(values, steps, LEAST_AUTOCORRELATION) and not is_sorted(steps)


def _count_spells(codes: np.ndarray) -> np.ndarray:
    """For each class, the number of the rows' tenths in which a spell of it begins."""
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    pairs = np.unique(10 * codes[starts] + 10 * starts // codes.size)
    return np.unique(pairs // 10, return_counts=True)[1]


def is_sorted(steps: np.ndarray) -> bool:
    """Whether a column of many values mostly steps one way, as a sorted one or a grid's does."""
    n_rises, n_falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(n_rises + n_falls > 3 and min(n_rises, n_falls) < 0.25 * (n_rises + n_falls))


def targets_to_judge(table: Table) -> list[str]:
    """The names of the first few numeric targets, unless the table is a sequence or too short."""
    if table.is_sequence or np.count_nonzero(table.complete) < FEWEST_DATED:
        return []
    return [column.name for column in table.targets if not column.is_text][:MOST_TARGETS]


def first_steps(table: Table) -> Table:
    """The first rows of a table, taken as time steps."""
    return as_sequence(table.take(np.arange(MOST_ROWS)) if table.n_rows > MOST_ROWS else table)


def numeric_inputs(sequence: Table) -> list[Column]:
    return [c for c in sequence.inputs if not (c.is_text or c.missing.all())]


def drifts(table: Table, sequence: Table, target: str) -> bool:
    """Whether a table has a clock along which a target stays close to its last value.

    `sequence` is the table's `first_steps`.
    """
    values, timeline = sequence.signals[target].values, sequence.timeline
    steps = values - timeline.earlier(values, 1)
    return _has_clock(table, timeline) and (
        (table.n_rows >= FEWEST_ROWS and _stays_close(values, steps, LEAST_AUTOCORRELATION))
        or _drifts_with_the_calendar(values, sequence)
    )


def _may_give_time(column: Column) -> bool:
    """A quick test, which spares most tables the search for a clock."""
    name = plain(column.name)
    is_named = _TIME_NAME.search(name) or CALENDAR_NAMES["year"].fullmatch(name)
    return column.kind == "date" or bool(is_named)


def _has_clock(table: Table, timeline: Timeline) -> bool:
    """Whether the table has dates, or a count of time that is no input and so no x of a curve."""
    if (clock := timeline.clock) is None or timeline.repeats.size > timeline.n_slots / 2:
        return False
    is_input = clock.name in table.spellings and table.column(clock.name).role == "input"
    return clock.is_text or bool(_TIME_NAME.search(plain(clock.name)) and not is_input)


def _drifts_with_the_calendar(y: np.ndarray, sequence: Table) -> bool:
    """Whether the dates are regular, and what a line in the inputs leaves follows its own past.

    An input such as a promotion would otherwise hide a trend or a season.
    """
    timeline, inputs = sequence.timeline, numeric_inputs(sequence)
    if not (timeline.spacing and timeline.spacing.is_dated) or len(inputs) > MOST_INPUTS:
        return False
    terms = np.column_stack([np.ones(y.size), *(sequence.signals[c.name].values for c in inputs)])
    if not (is_known := np.isfinite(y + terms.sum(axis=1))).any():
        return False
    left = y - terms @ np.linalg.lstsq(terms[is_known], y[is_known])[0]
    is_exact = np.nanstd(left) <= 1e-6 * np.nanstd(y)
    return not is_exact and _stays_close(left, left - timeline.earlier(left, 1), LEAST_IF_DATED)


def _stays_close(values: np.ndarray, steps: np.ndarray, correlation: float) -> bool:
    """For a steady series, half the mean square of a step is variance · (1 − correlation)."""
    if (is_known := ~np.isnan(steps)).sum() < FEWEST_ROWS / 2:
        return False
    variance = values[is_known].var()
    return bool(np.mean(steps[is_known] ** 2) / 2 < (1 - correlation) * variance)
