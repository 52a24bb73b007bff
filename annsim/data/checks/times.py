"""The checks of a sequence's clock: times that repeat, skip, start again or are uneven."""

from collections.abc import Iterator, Sequence

import numpy as np

from annsim.data.checks.check import Check, Remedy
from annsim.data.column import Column
from annsim.data.sequences.date_text import ORDERS, parsed_dates
from annsim.data.sequences.spacing import clock_readings
from annsim.data.sequences.time_axis import REGULAR_SHARE, group_numbers
from annsim.data.steps.kinds import ExcludedRows, row_listing
from annsim.data.table import Table
from annsim.i18n import _, ngettext

MOST_ROWS = 100  # that one check leads to
FEWEST_READ = 20  # dates, to tell the order of their fields


def time_checks(table: Table) -> list[Check]:
    """What is odd about the times of a sequence."""
    if not table.is_sequence or (clock := table.timeline.clock) is None:
        return []
    repeats = [*_mistyped_checks(table, clock), *_repeat_checks(table, clock)]
    if table.timeline.is_uneven:
        return repeats if _are_many(table) else [_uneven_check(table, clock), *repeats]
    return [*repeats, *_break_checks(table, clock)]


def mistyped_sentence(name: str, rows: Sequence[int]) -> str:
    """Says how some rows with mistyped times are taken."""
    return ngettext(
        "The time in row {rows} of {name} is out of step with the rows beside it. It is taken as "
        "mistyped, and the row as the step at which it lies.",
        "The times in rows {rows} of {name} are out of step with the rows beside them. They are "
        "taken as mistyped, and the rows as the steps at which they lie.",
        len(rows),
    ).format(name=name, rows=row_listing(rows))


def _mistyped_checks(table: Table, clock: Column) -> Iterator[Check]:
    if rows := tuple(table.timeline.mistyped[:MOST_ROWS].tolist()):
        yield Check(
            kind="mistyped_time",
            title=_("A mistyped time"),
            sentence=mistyped_sentence(clock.name, rows),
            columns=table.clock_names[:1],
            rows=rows,
            is_handled=True,
        )


def _are_many(table: Table) -> bool:
    return table.timeline.repeats.size > (1 - REGULAR_SHARE) * table.n_rows


def _repeat_checks(table: Table, clock: Column) -> Iterator[Check]:
    rows = [row for row in table.timeline.repeats.tolist() if not table.excluded[row]]
    if not rows:
        return
    if _are_many(table):
        sentence = _(
            "Many rows share a time in {name}, such as {time}, and each is taken as a step of its "
            "own. If they are different series, make the column that names them a group; if they "
            "are parts of a total, add them up first."
        )
        remedies: tuple[Remedy, ...] = ()
    else:
        sentence = _(
            "Row {row} has the same {name} as another row, {time}, and each is taken as a step of "
            "its own."
        )
        step = ExcludedRows(rows=tuple(rows))
        remedies = (Remedy(label=step.sentence, steps=(step,)),)
    yield Check(
        kind="same_time",
        title=_("Rows with the same time"),
        sentence=sentence.format(name=clock.name, row=rows[0] + 1, time=clock.text_at(rows[0])),
        columns=table.clock_names[:1],
        rows=tuple(rows[:MOST_ROWS]) if remedies else (),
        remedies=remedies,
    )


def _uneven_check(table: Table, clock: Column) -> Check:
    rows: tuple[int, ...] = ()
    if next(clock_readings(clock), None):
        sentence = _(
            "The times in {name} are not evenly spaced, so each row is taken as one step, and a "
            "forecast has no dates."
        ).format(name=clock.name)
    else:
        rows = (_unreadable_row(clock),)
        sentence = _(
            "“{cell}” in row {row} of {name} is no date like the others, so the rows are taken as "
            "they lie, each as one step."
        ).format(cell=clock.text_at(rows[0])[:40], row=rows[0] + 1, name=clock.name)
    return Check(
        kind="uneven_time",
        title=_("A date cannot be read") if rows else _("Uneven times"),
        sentence=sentence,
        columns=table.clock_names[:1],
        rows=rows,
    )


def _unreadable_row(clock: Column) -> int:
    """The first row whose date cannot be read in the order that suits most of the first few."""
    rows = np.flatnonzero(~clock.missing).tolist()
    first = [parsed_dates([clock.text_at(row)]) for row in rows[:FEWEST_READ]]
    orders = set(sorted(ORDERS, key=lambda order: -sum(order in each for each in first))[:1])
    orders |= {order for order in ORDERS if all(order in each for each in first)}
    for row in rows:
        if not (orders := orders & parsed_dates([clock.text_at(row)]).keys()):
            return int(row)
    return int(rows[0])


def _break_checks(table: Table, clock: Column) -> Iterator[Check]:
    """A check for the long gaps, and one for the places where the clock starts again."""
    timeline = table.timeline
    firsts = np.flatnonzero(np.diff(timeline.stretches)) + 1
    before, after = timeline.rows[firsts - 1], timeline.rows[firsts]
    is_gap = timeline.series[firsts] == timeline.series[firsts - 1]
    is_last = np.diff(timeline.series, append=-1)[firsts] != 0
    is_first = np.diff(timeline.series, prepend=-1)[firsts - 1] != 0
    for row in [*after[is_gap & is_last], *before[is_gap & is_first]][:1]:
        sentence = _("Row {row} has {time} in {name}, far from every other time; is it mistyped?")
        yield Check(
            kind="far_time",
            title=_("A far time in row {rows}").format(rows=row + 1),
            sentence=sentence.format(row=row + 1, time=clock.text_at(row), name=clock.name),
            columns=table.clock_names[:1],
            rows=(int(row),),
        )
    if count := int(is_gap.sum()):
        sentence = ngettext(
            "{name} has a gap after {time}, which no lag crosses.",
            "{name} has {count:,} gaps, the first after {time}, which no lag crosses.",
            count,
        )
        yield Check(
            kind="gap",
            title=_("A gap in time"),
            sentence=sentence.format(
                name=clock.name, count=count, time=clock.text_at(before[is_gap][0])
            ),
            columns=table.clock_names[:1],
            rows=tuple(after[is_gap][:MOST_ROWS].tolist()),
            is_handled=True,
        )
    groups = group_numbers(table.columns)
    if rows := after[~is_gap & (groups[before] == groups[after])][:MOST_ROWS].tolist():
        sentence = _("{name} starts again in row {row}, so a new series begins there.")
        yield Check(
            kind="restart",
            title=_("The time starts again"),
            sentence=sentence.format(name=clock.name, row=rows[0] + 1),
            columns=table.clock_names[:1],
            rows=tuple(rows),
            is_handled=True,
        )
