"""The *clock* of a sequence: the column that gives each row's time, or several that are joined."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import numpy as np

from annsim.data.column import Column, plain
from annsim.data.dates import as_dates, as_times_of_day, is_date
from annsim.data.sequences.date_text import TIME, month_number, parsed_dates, quarter_number

SAMPLE_ROWS = 400
REGULAR_SHARE = 0.9  # of the steps, so that a few lost rows do no harm
MIDNIGHT = " 00:00:00"  # which some programs write after every date
# The name of a count of time that only starts again with a new experiment, unlike an hour or a day.
ELAPSED_NAME = re.compile(r"(t|k|time|step|时[间刻])(_m?s|_min|_h| ?[(\[/].*)?")
CALENDAR_NAMES = {
    "year": re.compile(r"year|yr|yyyy|年[份度]?"),
    "quarter": re.compile(r"quarter|qtr|q|季度?"),
    "month": re.compile(r"month|mon|mo|mm|月份?"),
    "day": re.compile(r"day|dd|日"),
    "hour": re.compile(r"hour|hr|hh|小?时"),
}
_DOTTED_TIME = re.compile(r"^([01]?\d|2[0-4])\.([0-5]\d)\.([0-5]\d)$")


def group_numbers(columns: Sequence[Column]) -> np.ndarray:
    """For each row, a number for its cells in the group columns, in the order of first rows."""
    numbers = np.zeros(columns[0].values.size, int)
    for column in columns:
        if column.role == "group":
            levels, level_of = np.unique(column.values_to_hash(), return_inverse=True)
            _pairs, first, pair_of = np.unique(numbers * levels.size + level_of, True, True)
            numbers = first[pair_of]
    return numbers


def clock_columns(columns: Sequence[Column]) -> list[Column]:
    """The columns that would give the time if they were ignored. No target is among them."""
    columns = [column for column in columns if column.role not in ("target", "split")]
    free = [column for column in columns if column.role != "group"]
    if parts := _calendar_parts(free):
        return parts
    dates = [column for column in free if column.kind == "date"]
    return dates[:1] or _counters(free, columns)[:1]


def clock_of(columns: Iterable[Column]) -> Column | None:
    """The ignored column that gives the time of each row, or None.

    Dates are preferred to row numbers. A year and a month, or a date and a time of day, are joined.
    """
    columns = list(columns)
    ignored = [as_dates(column) for column in columns if column.role == "ignored"]
    if parts := _calendar_parts(ignored):
        return _joined_parts(parts)
    if any(column.kind == "date" for column in ignored):
        ignored = list(map(as_times_of_day, ignored))
    dates = [column for column in ignored if column.kind == "date" and column.labels]
    hours = next(filter(_holds_times_of_day, dates), None)
    days = next((c for c in dates if c is not hours and _holds_days(c)), None)
    if days and hours:
        return _joined(days, hours)
    return next(iter(dates or _counters(ignored, columns)), None)


def holds_years(column: Column) -> bool:
    """Whether a column's numbers are years, going by their size and its name."""
    years = column.values[~column.missing]
    if column.is_text or not years.size:
        return False
    if CALENDAR_NAMES["year"].fullmatch(plain(column.name)):
        return bool(years.min() >= 1000 and years.max() <= 2200)
    return bool(years.min() >= 1900 and years.max() <= 2100 and not (years % 1).any())


def _counters(candidates: Sequence[Column], columns: Sequence[Column]) -> list[Column]:
    """Those of some columns whose numbers count time. Any that is named so comes first."""
    if not (numbers := [column for column in candidates if not column.is_text]):
        return []
    groups = group_numbers(columns)
    order = np.argsort(groups, kind="stable")
    follows = np.diff(groups[order]) == 0
    named, others = [], []
    for column in numbers:
        name = plain(column.name)
        is_year = CALENDAR_NAMES["year"].fullmatch(name) and holds_years(column)
        steps = np.diff(column.values[order])[follows]
        steps = steps[~np.isnan(steps)]
        is_steady = (steps > 0).all() or (steps < 0).all()
        if is_year and np.unique(column.values).size > 3:
            named.append(column)
        elif ELAPSED_NAME.fullmatch(name):  # which may be uneven, start again, or be shuffled
            if steps.size >= 3 and (is_steady or _are_even(steps) or _has_even_values(column)):
                named.append(column)
        elif is_steady and _are_even(steps):
            others.append(column)
    return named + others


def _are_even(steps: np.ndarray) -> bool:
    if steps.size < 3 or not (usual := np.median(steps)):
        return False
    return bool(np.isclose(steps, usual, rtol=0.1, atol=0).mean() >= REGULAR_SHARE)


def _has_even_values(column: Column) -> bool:
    return _are_even(np.diff(np.unique(column.values[~column.missing])))


def _calendar_parts(columns: Sequence[Column]) -> list[Column]:
    """Columns that give a date between them, largest unit first: a year and a month, say.

    A column of whole dates makes them needless, but may have one of hours to go with it.
    """
    named = {
        unit: column
        for column in reversed(columns)
        for unit, names in CALENDAR_NAMES.items()
        if names.fullmatch(plain(column.name))
    }
    hours = [named["hour"]] if "hour" in named and _is_within(named["hour"], int, 0, 24) else []
    for days in (column for column in columns if column.kind == "date" and column.labels):
        has_room = hours and len(days.labels) < days.values.size and _holds_days(days)
        return [days, *hours] if has_room else []
    if "year" not in named or not holds_years(named["year"]):
        return []
    if "month" in named and _is_within(named["month"], month_number, 1, 12):
        has_days = "day" in named and _is_within(named["day"], int, 1, 31)
        return [named["year"], named["month"], *([named["day"], *hours] if has_days else [])]
    if "quarter" in named and _is_within(named["quarter"], quarter_number, 1, 4):
        return [named["year"], named["quarter"]]
    return []


def _is_within(column: Column, number_of: Callable[[str], int], low: int, high: int) -> bool:
    with suppress(ValueError):
        numbers = set(map(number_of, column.as_category().labels))
        return bool(numbers) and low <= min(numbers) and max(numbers) <= high
    return False


def _joined_parts(parts: Sequence[Column]) -> Column:
    """One column of dates, such as 2020-01 or 2020Q1, from `_calendar_parts`."""
    clock = parts[0].as_category().but(kind="date")
    for part in (each.as_category() for each in parts[1:]):
        unit = next(u for u, names in CALENDAR_NAMES.items() if names.fullmatch(plain(part.name)))
        number_of = {"quarter": quarter_number, "month": month_number}.get(unit, int)
        pattern = {"quarter": "Q{}", "hour": " {:02}:00"}.get(unit, "-{:02}")
        clock = _with_endings(clock, part, [pattern.format(number_of(t)) for t in part.labels])
    return clock


def _holds_times_of_day(column: Column) -> bool:
    labels = column.labels[:SAMPLE_ROWS]
    # No date has a month or a day of 00, so these are times such as 18.00.00.
    is_dotted = all(map(_DOTTED_TIME.fullmatch, labels)) and any(".00." in text for text in labels)
    return is_dotted or all(map(TIME.fullmatch, labels))


def _holds_days(column: Column) -> bool:
    return not any(TIME.search(text.removesuffix(MIDNIGHT)) for text in column.labels[:SAMPLE_ROWS])


def _joined(days: Column, hours: Column) -> Column:
    """Join a column of dates and a column of times of day into one column."""
    return _with_endings(
        days, hours, [" " + _DOTTED_TIME.sub(r"\1:\2:\3", t) for t in hours.labels]
    )


def _with_endings(dates: Column, part: Column, endings: Sequence[str]) -> Column:
    """A column of dates, each followed by the ending for its row's label in `part`.

    People and data loggers may write each year or date only in its first row.
    """
    dated = np.maximum.accumulate(np.where(dates.missing, 0, np.arange(dates.values.size)))
    pairs = dates.values[dated] * len(endings) + part.values
    distinct = np.unique(pairs[~np.isnan(pairs)])
    starts = [text.removesuffix(MIDNIGHT) for text in dates.labels]
    places = (each.tolist() for each in np.divmod(distinct.astype(int), len(endings)))
    return dates.but(
        name=f"{dates.name} {part.name}",
        labels=tuple(starts[start] + endings[end] for start, end in zip(*places, strict=True)),
        values=np.where(np.isnan(pairs), np.nan, np.searchsorted(distinct, pairs)),
    )


def runs_backwards(clock: Column | None) -> bool:
    """Whether the newest row is first: the time falls from row to row far more than it rises."""
    if clock is None:
        return False
    present = np.flatnonzero(~clock.missing)
    rows = present[np.diff(clock.values[present], prepend=np.nan) != 0][:SAMPLE_ROWS]
    if clock.is_text:
        texts = list(filter(is_date, map(clock.text_at, rows)))  # and not a word such as Total
        times_by_order = parsed_dates(texts) if texts else {}
        # A bare time of day starts again at midnight, and so proves nothing.
        readings = [np.array(times) for order, times in times_by_order.items() if order]
    else:
        readings = [clock.values[rows]]
    return bool(readings) and all(map(mostly_fall, readings))


def mostly_fall(times: np.ndarray) -> bool:
    """Whether some times fall from one to the next more than twice as often as they rise."""
    return bool((times[1:] < times[:-1]).sum() > 2 * (times[1:] > times[:-1]).sum())
