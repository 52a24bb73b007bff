"""What is guessed when rows become time steps: the clock, the series, and the order of the rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, combinations

import numpy as np

from annsim.data.checks.check import Check, Remedy
from annsim.data.column import Column, plain
from annsim.data.missing_notes import missing_notes
from annsim.data.sequences.spacing import clock_readings
from annsim.data.sequences.time_axis import (
    CALENDAR_NAMES,
    REGULAR_SHARE,
    clock_columns,
    clock_of,
    group_numbers,
    runs_backwards,
)
from annsim.data.sequences.unfinished import without_unfinished
from annsim.data.steps.apply import with_step
from annsim.data.steps.kinds import ExcludedRows
from annsim.data.table import Table
from annsim.i18n import _, listing, ngettext

FEWEST_STEPS = 4  # in a series
MOST_CANDIDATES = 6  # columns that are tried as the names of series
_EXPERIMENT_NAME = re.compile(
    r"(run|exp(eriment)?|trial|test|batch|record|series|sequence)([ _]?(id|no|number|name))?"
    r"|(实验|试验|批次?|序列)(编?号)?"
)


def as_sequence(table: Table, keep: Sequence[str] = ()) -> Table:
    """The same rows, taken as time steps, with the oldest first.

    A column that counts time or names the series stops being an input, unless it is in `keep`.
    """
    if table.is_sequence:
        return table
    timed = without_clock(table, keep)
    named = with_series_named(timed, keep)
    if named is not timed and clock_of(named.columns) is None:  # it may count within each series
        named = without_clock(named, keep)
    return without_unfinished(without_copied_rows(oldest_first(named)).but(lags={}))


def without_clock(table: Table, keep: Sequence[str] = ()) -> Table:
    """The table with the columns that count time ignored, unless they are named in `keep`."""
    kept = {column.name for column in table.named(keep)}
    parts = clock_columns([column for column in table.columns if column.name not in kept])
    if not (names := [column.name for column in parts if column.is_modelled]):
        return table
    title = ngettext("{name} counts time", "{name} count time", len(names))
    sentence = ngettext(
        "Column {name} counts time, so it is not an input.",
        "Columns {name} count time, so they are not inputs.",
        len(names),
    )
    guess = Check(
        kind="time_column",
        title=title.format(name=listing(names)),
        sentence=sentence.format(name=listing(names)),
        columns=tuple(names),
        remedies=(Remedy(label=_("Use as input"), roles=dict.fromkeys(names, "input")),),
        is_handled=True,
    )
    return table.with_columns(c.but(role="ignored") for c in parts).with_guesses([guess])


def with_series_named(table: Table, keep: Sequence[str] = ()) -> Table:
    """The table with the columns that tell stacked series or experiments apart as its groups."""
    if any(column.role == "group" for column in table.columns):
        return table
    kept = {column.name for column in table.named(keep)}
    free = (c for c in table.columns if c.role in ("input", "ignored") and c.name not in kept)
    candidates = sorted(filter(_may_name_series, free), key=lambda column: not column.is_text)
    if not (found := next(_series_names(table, candidates[:MOST_CANDIDATES]), None)):
        return table
    grouped = table.with_columns(column.but(role="group") for column in found)
    names, count = [c.name for c in found], np.unique(group_numbers(grouped.columns)).size
    sentence = _(
        "The rows are {count:,} series, told apart by {name}. One model learns from them all, and "
        "no lag reaches from one into another."
    )
    guess = Check(
        kind="stacked",
        title=_("{count:,} series, by {name}").format(count=count, name=listing(names)),
        sentence=sentence.format(count=count, name=listing(names)),
        columns=tuple(names),
        remedies=(Remedy(label=_("They are one series"), roles={c.name: c.role for c in found}),),
        is_handled=True,
    )
    return grouped.with_guesses([guess])


def _may_name_series(column: Column) -> bool:
    name = plain(column.name)
    if column.kind == "date" or column.unit or column.missing.any() or (column.values % 1).any():
        return False
    if any(names.fullmatch(name) for names in CALENDAR_NAMES.values()):
        return False
    return 2 <= np.unique(column.values).size <= column.values.size / FEWEST_STEPS


def _series_names(table: Table, candidates: Sequence[Column]) -> Iterator[Sequence[Column]]:
    """Columns within whose groups a clock's times stop repeating, or else that name experiments."""
    clock = clock_of(table.columns) if candidates else None
    if clock is not None and _share_of_repeats([clock]) > 1 - REGULAR_SHARE:
        most_at_once = np.unique(clock.values, return_counts=True)[1].max()
        for names in chain(combinations(candidates, 1), combinations(candidates, 2)):
            is_few = np.unique(_combinations_of(names)).size <= 2 * most_at_once
            if is_few and _share_of_repeats([clock, *names]) < 0.02:
                yield names
    for column in candidates:
        is_in_blocks = np.count_nonzero(np.diff(column.values)) < np.unique(column.values).size
        if is_in_blocks and _EXPERIMENT_NAME.fullmatch(plain(column.name)):
            yield [column]


def _combinations_of(columns: Sequence[Column]) -> np.ndarray:
    """For each row, the first row that has the same cells in some columns."""
    return group_numbers([column.but(role="group") for column in columns])


def _repeats_in(columns: Sequence[Column]) -> np.ndarray:
    """True for each row that repeats an earlier one in some columns. A missing time does not."""
    firsts = _combinations_of(columns)
    return np.asarray((firsts != np.arange(firsts.size)) & ~columns[0].missing)


def _share_of_repeats(columns: Sequence[Column]) -> float:
    return float(_repeats_in(columns).mean())


def without_copied_rows(table: Table) -> Table:
    """The table with a step that excludes each copy of an earlier row, its time included.

    Where rows that differ share a time too, the clock is only too coarse, and nothing is a copy.
    """
    if not table.n_rows or (clock := clock_of(table.columns)) is None:
        return table
    when = [clock, *(column for column in table.columns if column.role == "group")]
    if not (is_repeat := _repeats_in(when)).any() or _is_time_of_day(clock):
        return table
    is_copy = _repeats_in([*when, *(column for column in table.columns if column.is_modelled)])
    rows = np.flatnonzero(is_copy & ~table.excluded)
    if not rows.size or (is_repeat & ~is_copy).sum() > 0.02 * table.n_rows or is_copy.mean() > 0.5:
        return table
    step = ExcludedRows(rows=tuple(rows.tolist()), reason=_("a copy of an earlier row"))
    return with_step(table, step)


def _is_time_of_day(clock: Column) -> bool:
    return any(reading.order == "" for reading in clock_readings(clock))


def oldest_first(table: Table) -> Table:
    """The table, turned round if its clock shows that the newest row is first."""
    clock = clock_of(table.columns)
    if clock is None or not runs_backwards(clock):
        return table
    sentence = _(
        "Column {name} runs backwards in time, so the rows are turned round: row 1 is the oldest."
    )
    guess = Check(
        kind="newest_first",
        title=_("The rows are turned round"),
        sentence=sentence.format(name=clock.name),
        remedies=(Remedy(label=_("Turn them back"), is_reversed=table.is_reversed),),
        is_handled=True,
    )
    turned = table.turned_round().with_guesses([guess])
    renumbered = dict(zip(missing_notes(table), missing_notes(turned), strict=True))
    return turned.but(notes=tuple(renumbered.get(note, note) for note in table.notes))


def without_undone_guesses(table: Table) -> Table:
    """The table without the checks from this module whose changes have been taken back."""
    used = {column.name for column in table.columns if column.role != "ignored"}
    groups = {column.name for column in table.columns if column.role == "group"}

    def is_undone(guess: Check) -> bool:
        if guess.kind == "newest_first":
            return guess.remedies[0].is_reversed == table.is_reversed
        if guess.kind == "stacked":
            return guess.columns[0] not in groups
        return guess.kind == "time_column" and guess.columns[0] in used

    return table.but(guesses=tuple(guess for guess in table.guesses if not is_undone(guess)))
