"""Finds the last steps of a series that are not yet complete: part of a month, or zeros to come."""

from typing import NamedTuple

import numpy as np

from annsim.data.checks.check import Check, Remedy
from annsim.data.column import Column
from annsim.data.sequences.timeline import Timeline
from annsim.data.steps.apply import with_step
from annsim.data.steps.kinds import Correction, row_listing
from annsim.data.table import Table
from annsim.i18n import _, ngettext

FEWEST_STEPS, MOST_STEPS = 9, 1000  # that show how a series usually moves
MOST_ZEROS, MOST_ROWS = 31, 100_000
LEAST_FALL = -np.log(0.75)
# A fall is doubtful at this many times the size that nine in ten earlier surprises stay within,
# and clear at this many times the greatest.
DOUBTFUL, CLEAR = 3, 2.5
STEADY = np.log(2.5)  # a series with no greater surprise does not reach 0 by chance


class UnfinishedRows(NamedTuple):
    """The last rows of a target, if they lie far below what its past suggests."""

    rows: tuple[int, ...]
    is_clear: bool  # enough to set them aside unasked


def unfinished_rows(timeline: Timeline, values: np.ndarray) -> UnfinishedRows | None:
    """The rows that look unfinished, given a target's value in each slot.

    Stacked series are judged by their total, as a month is unfinished for all of them or none.
    """
    spacing, is_known = timeline.spacing, ~np.isnan(values)
    if not (spacing and is_known.any() and spacing.is_dated and spacing.steps_in_year < 367):
        return None
    ages = timeline.times[is_known].max() - timeline.times
    current = np.unique(timeline.series[is_known & (ages == 0)])
    is_used = is_known & np.isin(timeline.series, current) & (ages < MOST_STEPS)
    is_whole = np.bincount(ages[is_used]) == current.size
    totals = np.where(is_whole, np.bincount(ages[is_used], values[is_used]), np.nan)[::-1]
    period = round(spacing.periods[0]) if spacing.periods else 1
    count, is_clear = _count_unfinished(totals, period, spacing.steps_in_year)
    slots = np.flatnonzero(is_used & (ages < count))
    if not count:
        return None
    before, is_before = np.zeros(len(timeline.names)), is_used & (ages == count)
    before[timeline.series[is_before]] = values[is_before]
    if (values[slots] >= before[timeline.series[slots]]).any():
        return None
    rows = tuple(np.sort(timeline.rows[slots]).tolist())
    return UnfinishedRows(rows, is_clear and spacing.steps_in_year >= 12)


def _count_unfinished(values: np.ndarray, period: int, year: float) -> tuple[int, bool]:
    """How many of the last values look unfinished, and whether that is clear.

    A fall that has lasted for two steps is real, and so are zeros that have lasted for a year.
    """
    n_zeros = int((values[::-1] != 0).argmax())
    values = values[: values.size - n_zeros]
    if n_zeros >= max(min(year, MOST_ZEROS, values.size), 2) or (values <= 0).any():
        return 0, False
    *earlier, last = _surprises(values, period)
    if (sizes := np.abs(earlier)[~np.isnan(earlier)]).size < FEWEST_STEPS - 2:
        return 0, False
    is_lowest = not (values[-1 - max(period, 4) : -1] <= values[-1]).any()
    is_partial = is_lowest and bool(-last > max(DOUBTFUL * np.quantile(sizes, 0.9), LEAST_FALL))
    if not n_zeros:
        return int(is_partial), bool(-last > CLEAR * sizes.max())
    latest = values[-4 * period - 8 : values.size - is_partial]
    has_faded = 2 * latest[-1] < np.fmin.reduce(latest[: latest.size // 2])
    return 0 if has_faded else n_zeros + int(is_partial), bool(sizes.max() < STEADY)


def _surprises(values: np.ndarray, period: int) -> np.ndarray:
    """Each step's change in the log, less that of a season before if that makes them smaller."""
    changes = np.diff(np.log(values), prepend=np.nan)
    if period == 1 or values.size <= 2 * period:
        return changes
    seasonal = changes[period:] - changes[:-period]
    return min(changes, seasonal, key=lambda each: np.fmax.reduce(np.abs(each[:-1])))


def _unfinished_in(table: Table, target: Column) -> UnfinishedRows | None:
    """`unfinished_rows` of a table's target. It is not clear if an input may be the cause."""
    if target.is_text or target.name in table.derivations or table.n_rows > MOST_ROWS:
        return None
    found = unfinished_rows(table.timeline, table.signals[target.name].values)
    if not found or _is_corrected(table, target, found.rows):
        return None
    is_earlier = ~target.missing
    is_earlier[list(found.rows)] = False
    for column in (column for column in table.columns if column.role == "input"):
        own, earlier = column.values[list(found.rows)], column.values[is_earlier]
        if ((own < np.fmin.reduce(earlier)) | (own > np.fmax.reduce(earlier))).any():
            return found._replace(is_clear=False)
    return found


def without_unfinished(table: Table) -> Table:
    """The sequence with a step that clears each target's last cells, if clearly unfinished."""
    for target in table.targets:
        found = _unfinished_in(table, target)
        if not (found and found.is_clear):
            continue
        rows, cells = found.rows, tuple(target.values[list(found.rows)].tolist())
        sentence = ngettext(
            "The value of {name} in row {rows} is far below what its past suggests, so it is taken "
            "as not yet complete, and is forecast. If the fall is real, take that step back.",
            "The values of {name} in rows {rows} are far below what its past suggests, so they are "
            "taken as not yet complete, and are forecast. If the fall is real, take that step "
            "back.",
            len(rows),
        )
        kept = Correction(column=target.name, rows=rows, cells=cells)
        guess = Check(
            kind="unfinished",
            title=_("The end looks unfinished"),
            sentence=sentence.format(name=target.name, rows=row_listing(rows)),
            columns=(target.name,),
            rows=rows,
            remedies=(Remedy(label=_("The fall is real"), steps=(kept,)),),
            is_handled=True,
        )
        table = with_step(table, _clearing(target, rows)).with_guesses([guess])
    return table


def _is_corrected(table: Table, target: Column, rows: tuple[int, ...]) -> bool:
    """Whether the user has given one of these cells its value, and so vouches for it."""
    steps = (s for s in table.steps if isinstance(s, Correction) and s.column == target.name)
    return any(not set(step.rows).isdisjoint(rows) for step in steps)


def _clearing(target: Column, rows: tuple[int, ...]) -> Correction:
    return Correction(column=target.name, rows=rows, cells=(None,) * len(rows))


def doubt_sentence(name: str, rows: tuple[int, ...]) -> str:
    """Says that a forecast goes on from some rows that may be unfinished."""
    return ngettext(
        "The value of {name} in row {rows} is far below what its past suggests, and the forecast "
        "goes on from it. If it is not yet complete, leave it empty.",
        "The values of {name} in rows {rows} are far below what its past suggests, and the "
        "forecast goes on from them. If they are not yet complete, leave them empty.",
        len(rows),
    ).format(name=name, rows=row_listing(rows))


def unfinished_checks(table: Table) -> list[Check]:
    """A check for each target of a sequence whose end may be unfinished, but is still in use."""
    return [
        Check(
            kind="low_end",
            title=_("The end looks unfinished"),
            sentence=doubt_sentence(target.name, found.rows),
            columns=(target.name,),
            rows=found.rows,
            remedies=(Remedy(label=_("Take as missing"), steps=(_clearing(target, found.rows),)),),
        )
        for target in (table.targets if table.is_sequence else ())
        if (found := _unfinished_in(table, target))
    ]


def set_aside(table: Table) -> list[Check]:
    """The guesses of `without_unfinished` that have not been taken back."""
    targets = {column.name: column for column in table.targets if table.is_sequence}
    return [
        guess
        for guess in table.guesses
        if guess.kind == "unfinished" and guess.rows and guess.columns[0] in targets
        if targets[guess.columns[0]].missing[list(guess.rows)].all()
    ]
