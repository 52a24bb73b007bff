"""The time axis of a sequence: finds the column that gives the time, and extrapolates it.

That column is called the clock.
"""

import calendar
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np

from annsim.data.column import Column
from annsim.data.dates import PACKED_DATE, as_dates, as_times_of_day, is_date
from annsim.errors import InputError
from annsim.i18n import _

SAMPLE_ROWS = 400
REGULAR_SHARE = 0.9  # of the steps, so that a few lost rows do no harm
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MIDNIGHT = " 00:00:00"  # which some programs write after every date
ORDERS = ("ymd", "dmy", "mdy", "ym", "my", "")  # of year, month and day; a bare time has none
_FIELD = re.compile(rf"\d+|(?:{'|'.join(MONTHS)})[a-z]*", re.IGNORECASE)
_TIME = re.compile(r"[ t]?(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)?", re.IGNORECASE)
_DOTTED_TIME = re.compile(r"^([01]?\d|2[0-4])\.([0-5]\d)\.([0-5]\d)$")


def time_column(among: Iterable[Column]) -> Column | None:
    """The first column of dates, or of numbers that change in even steps."""
    return next((c for c in among if c.role != "target" and _counts_time(c)), None)


def _counts_time(column: Column) -> bool:
    """Whether a column holds dates, or numbers that rise or fall in even steps."""
    if column.is_text:
        return column.kind == "date"
    steps = np.diff(column.values)
    if steps.size < 3 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    return bool(np.isclose(steps, np.median(steps), rtol=0.1, atol=0).mean() >= REGULAR_SHARE)


def clock_of(columns: Iterable[Column]) -> Column | None:
    """The ignored column that gives the time of each row, or None.

    Dates are preferred to row numbers. A column of dates and a column of times of day are joined.
    """
    ignored = [as_dates(column) for column in columns if column.role == "ignored"]
    if any(column.kind == "date" for column in ignored):
        ignored = list(map(as_times_of_day, ignored))
    dates = [column for column in ignored if column.kind == "date" and column.labels]
    hours = next(filter(_holds_times_of_day, dates), None)
    days = next((c for c in dates if c is not hours and _holds_days(c)), None)
    return _joined(days, hours) if days and hours else time_column([*dates, *ignored])


def _holds_times_of_day(column: Column) -> bool:
    labels = column.labels[:SAMPLE_ROWS]
    # No date has a month or a day of 00, so these are times such as 18.00.00.
    is_dotted = all(map(_DOTTED_TIME.fullmatch, labels)) and any(".00." in text for text in labels)
    return is_dotted or all(map(_TIME.fullmatch, labels))


def _holds_days(column: Column) -> bool:
    return not any(
        _TIME.search(text.removesuffix(MIDNIGHT)) for text in column.labels[:SAMPLE_ROWS]
    )


def _joined(days: Column, hours: Column) -> Column:
    """Join a column of dates and a column of times of day into one column.

    A data logger may write each date only in the first row of that day.
    """
    dated = np.maximum.accumulate(np.where(days.missing, 0, np.arange(days.values.size)))
    pairs = days.values[dated] * len(hours.labels) + hours.values
    distinct = np.unique(pairs[~np.isnan(pairs)])
    dates = [text.removesuffix(MIDNIGHT) for text in days.labels]
    times = [_DOTTED_TIME.sub(r"\1:\2:\3", text) for text in hours.labels]
    places = (part.tolist() for part in np.divmod(distinct.astype(int), len(times)))
    return days.but(
        name=f"{days.name} {hours.name}",
        labels=tuple(f"{dates[day]} {times[time]}" for day, time in zip(*places, strict=True)),
        values=np.where(np.isnan(pairs), np.nan, np.searchsorted(distinct, pairs)),
    )


def positions(clock: Column | None, n_rows: int) -> np.ndarray:
    """Where each row lies on a time axis. Dates lie at 1, 2, 3, … and `date_ticks` names them."""
    return np.arange(1.0, n_rows + 1) if clock is None or clock.is_text else clock.values


def date_ticks(clock: Column | None, rows: np.ndarray, count: int) -> list[tuple[int, str]]:
    """The (position, date) of `count` evenly spaced `rows`, or [] if the time is not a date."""
    if clock is None or not clock.is_text:
        return []
    chosen = rows[((np.arange(count) + 0.5) / count * rows.size).astype(int)]
    return [(row + 1, clock.text_at(row)[:19]) for row in chosen.tolist()]


def runs_backwards(clock: Column | None) -> bool:
    """Whether the newest row is first, so that a model would learn to predict the past.

    Raises an `InputError` if the last row is the older, but the rows between are in no such order.
    """
    if clock is None or (present := np.flatnonzero(~clock.missing)).size < 2:
        return False
    rows = np.unique(
        [*present[:SAMPLE_ROWS], *present[:: present.size // SAMPLE_ROWS + 1], present[-1]]
    )
    if clock.is_text:
        texts = list(filter(is_date, map(clock.text_at, rows)))  # and not a word such as Total
        times_by_order = readings_of(texts) if texts else {}
        # A bare time of day starts again at midnight, and so proves nothing.
        readings = [np.array(times) for order, times in times_by_order.items() if order]
    else:
        readings = [clock.values[rows]]
    if not readings or not all(times[0] > times[-1] for times in readings):
        return False
    if max(np.mean(times[1:] <= times[:-1]) for times in readings) < REGULAR_SHARE:
        message = _("Column {name} is not in order of time; sort the rows with the oldest first.")
        raise InputError(message.format(name=clock.name))
    return True


def extrapolated(clock: Column | None, n_rows: int) -> Column | None:
    """The clock, cut or extrapolated to `n_rows` rows. None if its step is irregular or unclear."""
    if clock is None:
        return None
    known = clock.values[:n_rows]
    known = known[: np.flatnonzero(~np.isnan(known)).max(initial=-1) + 1]
    n_later = n_rows - known.size
    if not n_later:
        return clock.but(values=known)
    if not clock.is_text:
        step = np.median(np.diff(clock.values))
        decimals = max(6 - int(np.log10(step)), 0)  # so that 0.1 + 0.2 is 0.3
        later = (known[-1] + step * np.arange(1, n_later + 1)).round(decimals)
        return clock.but(values=np.append(known, later))
    latest = [text for text in map(clock.text_at, range(known.size)[-SAMPLE_ROWS:]) if text]
    continuations = set()
    for order, times in readings_of(latest).items():
        with suppress(OverflowError, ValueError):  # past the year 9999
            continuations.add(tuple(_formatted(_later_times(times, n_later, order), order, latest)))
    continuations.discard(())
    if len(continuations) != 1:  # 1/1/2026, 1/2/2026 and 1/3/2026 may be days or months
        return None
    codes = len(clock.labels) + np.arange(n_later)
    return clock.but(labels=clock.labels + continuations.pop(), values=np.append(known, codes))


def readings_of(texts: Sequence[str]) -> dict[str, list[datetime]]:
    """Parse the texts as times, in each order of year, month and day that fits them all."""
    times_by_order = {}
    for order in ORDERS:
        with suppress(ValueError, OverflowError):
            times_by_order[order] = [_time_of(text, order) for text in texts]
    return times_by_order


def times_of(texts: Sequence[str]) -> list[datetime] | None:
    """Parse the texts as times, in the likeliest order of fields that fits them all, if any."""
    return next(iter(readings_of(texts).values()), None)


def _day_part(text: str) -> str:
    """The text before the time of day."""
    return _TIME.split(text, maxsplit=1)[0]


def _time_of(text: str, order: str) -> datetime:
    """Parse a date and time whose fields are in the given `order`, such as "dmy"."""
    packed = PACKED_DATE.fullmatch(_day_part(text))
    parts = filter(None, packed.groups()) if packed else _FIELD.findall(_day_part(text))
    fields = {"y": "2000", "m": "1", "d": "1"} | dict(zip(order, parts, strict=True))
    year, month = int(fields["y"]), fields["m"].lower()
    if len(fields["y"]) not in (2, 4):
        raise ValueError("not a year")
    year += 0 if year > 99 else 1900 if year > 68 else 2000  # as POSIX reads two digits
    number = int(month) if month.isdecimal() else MONTHS.index(month[:3]) + 1
    day = datetime(year, number, int(fields["d"]))
    if (time := _TIME.search(text)) is None:
        return day
    hour = int(time[1]) % 12 + 12 * (time[4].lower() == "pm") if time[4] else int(time[1])
    if order and hour == 24:  # as meters write the end of a day
        day, hour = day + timedelta(days=1), 0
    return day.replace(hour=hour, minute=int(time[2])) + timedelta(seconds=float(time[3] or 0))


def _later_times(times: list[datetime], count: int, order: str) -> Iterator[datetime]:
    """The next `count` times after `times`, or nothing if their step is irregular.

    The step is either whole months, which differ in length, or a fixed duration.
    """
    last = times[-1]
    months = [12 * time.year + time.month - 1 for time in times]
    are_ends = all(time.day == calendar.monthrange(time.year, time.month)[1] for time in times)
    is_monthly = are_ends or all(time.day == last.day for time in times)
    if is_monthly and (step := _regular_step(np.diff(months))):
        for ahead in range(1, count + 1):
            year, month = divmod(months[-1] + int(step) * ahead, 12)
            length = calendar.monthrange(year, month + 1)[1]
            yield last.replace(year, month + 1, length if are_ends else min(last.day, length))
        return
    seconds = np.array([(after - before).total_seconds() for before, after in pairwise(times)])
    if step := _regular_step(seconds if order else seconds % (24 * 60 * 60)):
        yield from (last + timedelta(seconds=step * ahead) for ahead in range(1, count + 1))


def _regular_step(steps: np.ndarray) -> float:
    """The size that nearly all the steps have, or 0 if there is no such size."""
    usual = float(np.median(steps)) if steps.size else 0
    return usual if usual > 0 and np.mean(steps == usual) >= REGULAR_SHARE else 0


def _formatted(times: Iterable[datetime], order: str, examples: list[str]) -> Iterator[str]:
    """Format times in the style of `examples`, but with a 24-hour clock."""
    pattern = _day_pattern(order, examples)
    if found := [time for time in map(_TIME.search, examples) if time]:
        pattern += " {time.hour:02}:{time.minute:02}"
        if any(time[3] for time in found):
            pattern += ":{time.second:02}"
        if any("." in time[0] for time in found):
            pattern += ".{time.microsecond:06}"
    for time in times:
        fields = {"y": time.year, "m": time.month, "d": time.day, "short_year": time.year % 100}
        yield pattern.format(time=time, month=MONTHS[time.month - 1].title(), **fields).strip()


def _day_pattern(order: str, examples: list[str]) -> str:
    """A template for `str.format` that writes dates like `examples`, such as {d:02}.{m:02}.{y}."""
    if PACKED_DATE.fullmatch(_day_part(examples[-1])):
        return "".join(f"{{{letter}:02}}" for letter in order)
    days = [_day_part(text).replace("{", "").replace("}", "") for text in examples]
    pattern, *separators = _FIELD.split(days[-1])
    is_padded = all(len(part) > 1 for day in days for part in _FIELD.findall(day))
    for letter, seen, separator in zip(order, _FIELD.findall(days[-1]), separators, strict=True):
        if not seen.isdecimal():
            field = "month"
        elif letter == "y":
            field = "y" if len(seen) == 4 else "short_year:02"
        else:
            field = f"{letter}:02" if is_padded else letter
        pattern += f"{{{field}}}{separator}"
    return pattern
