"""Noticing that a table is a time series: dates and values, or a lone column."""

import re

import numpy as np

from annsim.data.checks.check import Check, Remedy
from annsim.data.checks.remedies import table_with_remedy
from annsim.data.column import Column, plain
from annsim.data.readers.ignored_columns import ID_NAME
from annsim.data.sequences.lags import with_lags
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _

FEWEST_STEPS = 4
LONGEST_CURVE = 30  # rows; a few values against hours or days are more often a curve to fit
_PERIOD_NAME = re.compile(
    r"year|yr|quarter|month|week|period|step|k|年[份度]?|季度?|月份?|周次?|期数?"
)
_DURATION_NAME = re.compile(r"t|time|day|hour|minute|second|时[间刻]|天数?")


def as_series_if_evident(table: Table) -> Table:
    """The table as a sequence with open lags, if it has nothing to learn from but its own past."""
    if table.is_sequence or table.distance or table.n_rows < FEWEST_STEPS:
        return table
    if not table.targets and len(table.inputs) != 1:
        return table
    values = table.targets or table.inputs
    if not all(column.holds_numbers for column in values):
        return table
    if table.targets and not all(map(_is_time_counter, table.inputs)):
        return table
    try:
        series = with_lags(table, "auto")
    except InputError:
        return table
    if series.inputs:
        return table
    series = series.with_roles([column.name for column in values], task="regression")
    return series.with_guesses([_series_guess(table, series)])


def as_plain_rows(table: Table) -> Table:
    """Undo `as_series_if_evident`, for a network that learns with no target."""
    undoing = [guess.remedies[0] for guess in table.guesses if guess.kind == "series"]
    names = {column.name for column in table.columns}
    return (
        table_with_remedy(table, undoing[0]) if undoing and names >= {*undoing[0].roles} else table
    )


def _is_time_counter(column: Column) -> bool:
    """Whether a column counts 1, 2, 3, … and its name or its values say that it counts time."""
    if column.is_text or (column.values % 1).any() or abs(np.median(np.diff(column.values))) != 1:
        return False
    name = plain(column.name)
    if _DURATION_NAME.fullmatch(name) and column.values.size > LONGEST_CURVE:
        return True
    are_years = column.values.min() >= 1900 and column.values.max() <= 2100
    return bool(are_years or _PERIOD_NAME.fullmatch(name) or ID_NAME.fullmatch(name))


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
