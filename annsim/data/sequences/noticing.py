"""Noticing that a table is a time series: dates and values, or a lone column."""

import re

import numpy as np

from annsim.data.checks.check import Check, Remedy
from annsim.data.checks.remedies import table_with_remedy
from annsim.data.checks.time_steps import time_step_checks
from annsim.data.column import Column, plain
from annsim.data.readers.ignored_columns import ID_NAME
from annsim.data.sequences.lags import with_lags
from annsim.data.sequences.time_axis import ELAPSED_NAME, REGULAR_SHARE, holds_years
from annsim.data.sequences.time_order import FEWEST_STEPS, as_sequence
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _

MOST_TIMES_AND_NAMES = 6  # a year, a month, a day and an hour, and two names
LONGEST_CURVE = 30  # rows; a few values against hours or days are more often a curve to fit
_PERIOD_NAME = re.compile(
    r"year|yr|quarter|month|week|period|step|k|年[份度]?|季度?|月份?|周次?|期数?"
)
_DURATION_NAME = re.compile(r"t|time|day|hour|minute|second|时[间刻]|天数?")


def as_series_if_evident(table: Table) -> Table:
    """The table as a sequence with open lags, if it has nothing to learn from but its own past.

    One with inputs is taken too, if it ends in dated steps that are left to be forecast.
    """
    if table.is_sequence or table.distance or table.n_rows < (FEWEST_STEPS if table.targets else 2):
        return table
    if series := _with_names_last(table):
        return series
    if not table.targets and len(table.inputs) != 1:
        return table
    values = table.targets or table.inputs
    if not all(column.holds_numbers for column in values):
        return table
    is_planned = _has_planned_steps(table)
    if table.targets and not (is_planned or _has_only_times_and_names(table)):
        return table
    try:
        series = with_lags(table, "auto")
    except InputError:
        return table
    if (series.inputs and not is_planned) or not _is_evident_clock(table, series):
        return table
    series = series.with_roles([column.name for column in values], task="regression")
    return series.with_guesses([_series_guess(table, series)])


def _with_names_last(table: Table) -> Table | None:
    """Stacked series whose names, being the last column, were taken for the target; or None."""
    targets, inputs = table.targets, table.inputs
    if not (len(targets) == len(inputs) == 1 and inputs[0].holds_numbers):
        return None
    if targets[0].holds_numbers or not any(column.kind == "date" for column in table.columns):
        return None
    series = as_series_if_evident(table.with_roles([inputs[0].name], task="regression"))
    if not (series.is_sequence and series.column(targets[0].name).role == "group"):
        return None
    return series.with_guesses([_series_guess(table, series)])


def as_plain_rows(table: Table) -> Table:
    """Undo `as_series_if_evident`, for a network that learns with no target."""
    undoing = [guess.remedies[0] for guess in table.guesses if guess.kind == "series"]
    names = {column.name for column in table.columns}
    return (
        table_with_remedy(table, undoing[0]) if undoing and names >= {*undoing[0].roles} else table
    )


def _has_planned_steps(table: Table) -> bool:
    """Whether the rows look like steps of the calendar, and the latest have no target."""
    if not any(column.kind == "date" for column in table.columns) or not table.targets:
        return False
    if not table.targets[0].missing.any():
        return False
    sequence = as_sequence(table)
    timeline, is_blank = sequence.timeline, sequence.targets[0].missing
    is_dated = timeline.spacing is not None and timeline.spacing.is_dated
    is_latest = timeline.lateness == timeline.lateness.max()
    return bool(is_dated and is_blank[is_latest].all() and time_step_checks(table))


def _has_only_times_and_names(table: Table) -> bool:
    """A quick test that spares most tables the search: few inputs, and all whole but years."""
    inputs = table.inputs
    return len(inputs) <= MOST_TIMES_AND_NAMES and not any(
        (column.values % 1 > 0).any() and not _holds_decimal_years(column) for column in inputs
    )


def _holds_decimal_years(column: Column) -> bool:
    """Whether a column is a time such as 1949.083, as R writes the dates of a series."""
    is_named = ELAPSED_NAME.fullmatch(name := plain(column.name)) or _PERIOD_NAME.fullmatch(name)
    return bool(is_named and not (column.values < 1600).any() and not (column.values > 2100).any())


def _is_evident_clock(table: Table, series: Table) -> bool:
    """Whether the inputs that a table loses as a series are surely no x of a curve."""
    if not (table.targets and table.inputs):
        return True
    if (clock := series.timeline.clock) is None:
        return False
    if clock.is_text or holds_years(clock) or _holds_decimal_years(clock):
        return _has_series_of_some_length(series)
    name, steps = plain(clock.name), np.diff(clock.values)
    if len(table.inputs) > 1 or len(series.timeline.names) > 1 or abs(np.median(steps)) != 1:
        return False
    is_long = _DURATION_NAME.fullmatch(name) and table.n_rows > LONGEST_CURVE
    return bool(is_long or _PERIOD_NAME.fullmatch(name) or ID_NAME.fullmatch(name))


def _has_series_of_some_length(series: Table) -> bool:
    """Whether few rows share their time, and the series are long enough to have a past."""
    timeline = series.timeline
    are_distinct = timeline.repeats.size <= (1 - REGULAR_SHARE) * series.n_rows
    return are_distinct and series.n_rows >= FEWEST_STEPS * len(timeline.names)


def _series_guess(table: Table, series: Table) -> Check:
    """The check that says what was guessed. Its remedy gives `table` back."""
    roles = {c.name: c.role for c in table.columns if c.role != series.column(c.name).role}
    sentence = _("The rows are taken as time steps, so {name} is forecast from its own past.")
    return Check(
        kind="series",
        title=_("A time series"),
        sentence=sentence.format(name=series.targets[0].name),
        remedies=(Remedy(label=_("Not a time series"), roles=roles, lags="none"),),
        is_handled=True,
    )
