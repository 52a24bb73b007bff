"""The spacing of a sequence's rows, such as one month: finding it, and going on in it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from annsim.data.column import Column
from annsim.data.dates import SECONDS_IN_A_DAY
from annsim.data.sequences.date_text import parsed_dates, written_like
from annsim.data.sequences.time_axis import REGULAR_SHARE, SAMPLE_ROWS
from annsim.i18n import _
from annsim.value import Value

HOUR, DAY = 3600, SECONDS_IN_A_DAY
WEEK, YEAR = 7 * DAY, 365.25 * DAY
SHORTEST_MONTH = 25 * DAY  # between the last working days of two months
JITTER = 0.2  # the share of a step by which a logger may be early or late
MOST_BRIDGED = 3  # missing steps in a row; more are a long gap
MONDAY_TO_FRIDAY = "1111100"  # a week mask, as numpy writes it
FIRST_WEEKDAY = 3  # 1 January 1970 was a Thursday
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?")

Unit = Literal["number", "second", "weekday", "month"]


class Spacing(Value):
    """The time from one step to the next. A weekday is one of the days that the table has."""

    unit: Unit
    size: float = Field(gt=0)
    weekdays: str = Field(MONDAY_TO_FRIDAY, pattern="^0*1[01]*$", min_length=7, max_length=7)

    @property
    def is_dated(self) -> bool:
        """Whether the steps are an hour or more of the calendar, and so may follow its seasons."""
        return self.unit != "number" and (self.unit != "second" or self.size >= HOUR)

    @property
    def periods(self) -> tuple[float, ...]:
        """The steps in a day, a week and a year, as far as those are longer than one step."""
        return tuple(n / self.size for n in self._cycles if n / self.size >= 2)

    @property
    def steps_in_year(self) -> float:
        """Infinite if the clock is no calendar."""
        return self._cycles[-1] / self.size if self._cycles else np.inf

    @property
    def _cycles(self) -> tuple[float, ...]:
        week = self.weekdays.count("1")
        lengths = {"second": (DAY, WEEK, YEAR), "weekday": (week, YEAR / WEEK * week)}
        return (12,) if self.unit == "month" else lengths.get(self.unit, ())

    @property
    def day_names(self) -> list[str]:
        """The days of the week that have steps."""
        names = _("Mon Tue Wed Thu Fri Sat Sun").split()
        return list(compress(names, map(int, self.weekdays))) if self.unit == "weekday" else names


class ClockReading(NamedTuple):
    """One way to read a clock."""

    order: str | None  # of the fields of its dates; "" for bare times of day, and None for numbers
    unit: Unit
    times: np.ndarray  # of each row, in that unit; NaN if it is missing
    weekdays: str = MONDAY_TO_FRIDAY  # those that the unit "weekday" counts

    def spacing(self, size: float) -> Spacing:
        return Spacing(unit=self.unit, size=size, weekdays=self.weekdays)


def regularity(
    moves: np.ndarray, reading: ClockReading, known: Spacing | None
) -> tuple[float, Spacing | None]:
    """The share of some moves in time that are one step, and that step; or 0 and None if uneven.

    A `known` spacing is the only one tried. Long gaps as frequent as the nights between trading
    hours are part of the rows' rhythm, which is then uneven.
    """
    moves = np.abs(moves[~np.isnan(moves)])
    if (known and reading.unit != known.unit) or not (
        size := known.size if known else usual_size(moves)
    ):
        return 0, None
    counts = (moves / size).round()
    is_whole = np.abs(moves / size - counts) <= JITTER
    share = float(np.mean(is_whole & (counts == 1))) if moves.size else 1
    n_allowed = (1 - REGULAR_SHARE) * moves.size
    n_gaps = np.count_nonzero(counts > MOST_BRIDGED + 1)
    is_even = share > 0.5 and (~is_whole).sum() <= n_allowed and n_gaps <= max(n_allowed, 2)
    return (share, reading.spacing(size)) if is_even else (0, None)


def usual_size(moves: np.ndarray) -> float:
    """The usual size of some steps, or 0 if there is none."""
    return float(f"{np.quantile(moves, 0.5, method='lower'):.12g}") if moves.size else 0


def clock_readings(clock: Column, known: Spacing | None = None) -> Iterator[ClockReading]:
    """Each way to read a clock. There is none if one of its cells is no date.

    A `known` spacing says which weekdays count, as a few rows may not show them all.
    """
    if not clock.is_text:
        yield ClockReading(None, "number", clock.values)
        return
    weekdays = known.weekdays if known and known.unit == "weekday" else None
    for reading in _readings_of_labels(clock.labels, weekdays):
        times = np.append(reading.times, np.nan)[clock.codes]
        if not reading.order:  # a bare time of day starts again at midnight
            times[~clock.missing] = np.unwrap(times[~clock.missing], period=DAY)
        yield reading._replace(times=times)


@lru_cache(maxsize=4)  # every copy of a table has the same labels, which are slow to parse
def _readings_of_labels(labels: tuple[str, ...], weekdays: str | None) -> list[ClockReading]:
    found = []
    for order, moments in _moments(labels).items() if labels else ():
        seconds, days = moments.astype(float) / 1e6, moments.astype("datetime64[D]")
        moves = np.diff(np.unique(seconds))
        if order and (moves >= SHORTEST_MONTH).all():
            found.append(ClockReading(order, "month", days.astype("datetime64[M]").astype(float)))
        found.append(ClockReading(order, "second", seconds))
        if order and (weekdays or DAY <= usual_size(moves) < WEEK):
            found += _weekday_readings(order, days, weekdays or _weekdays_of(days))
    return found


def _weekdays_of(days: np.ndarray) -> str:
    """The week mask of the weekdays that are usual among some days, if those span two weeks."""
    if np.ptp(days.astype(int)) < 14:
        return MONDAY_TO_FRIDAY
    counts = np.bincount((days.astype(int) + FIRST_WEEKDAY) % 7, minlength=7)
    return "".join("1" if 4 * count > counts.max() else "0" for count in counts)


def _weekday_readings(order: str, days: np.ndarray, weekdays: str) -> Iterator[ClockReading]:
    """The days as a count of some weekdays, if nearly all are such.

    A stray day, such as one Saturday that was worked, comes just after the weekday before it.
    """
    if 1 < weekdays.count("1") < 7 and np.is_busday(days, weekdays).mean() >= REGULAR_SHARE:
        first = np.busday_offset(np.datetime64(0, "D"), 0, "forward", weekdays)
        latest = np.busday_offset(days, 0, "backward", weekdays)
        counts = np.busday_count(first, latest, weekdays) + (days - latest).astype(float) / 50
        yield ClockReading(order, "weekday", counts, weekdays)


def _moments(labels: tuple[str, ...]) -> dict[str, np.ndarray]:
    """`parsed_dates` as arrays. Long logs are mostly in ISO 8601, which numpy parses far faster."""
    with suppress(ValueError):  # such as 24:00
        if all(map(_ISO_TIME.fullmatch, labels)):
            return {"ymd": np.array(labels, "datetime64[us]")}
    return {order: np.array(each, "datetime64[us]") for order, each in parsed_dates(labels).items()}


def extrapolated(
    clock: Column | None, n_rows: int, spacing: Spacing | None = None
) -> Column | None:
    """The clock of one series, cut or continued to `n_rows` rows. None if its step is unclear.

    `spacing` is taken where it fits, as a few rows may be too few to show their own.
    """
    if clock is None:
        return None
    n_known = np.flatnonzero(~clock.missing[:n_rows]).max(initial=-1) + 1
    if n_known in (0, n_rows):
        return clock.but(values=clock.values[:n_rows]) if n_known else None
    known, ahead = clock.values[:n_known], np.arange(1, n_rows - n_known + 1)
    rows = np.flatnonzero(~np.isnan(known))
    spacings = _spacing_by_order(clock.but(values=known[rows]), spacing)
    if not clock.is_text:
        if not spacings:
            return None
        later = known[-1] + _mean_step(known, spacings[None].size) * ahead
        decimals = max(6 - int(np.log10(spacings[None].size)), 0)  # so that 0.1 + 0.2 is 0.3
        return clock.but(values=np.append(known, later.round(decimals)))
    latest = list(map(clock.text_at, rows[-SAMPLE_ROWS:]))
    continuations = set()
    for order, times in parsed_dates(latest).items():
        if order in spacings:
            later = _later_times(np.array(times, "datetime64[us]"), spacings[order], ahead)
            if later[-1] <= np.datetime64(datetime.max):
                continuations.add(tuple(written_like(latest, order, later.tolist())))
    if len(continuations) != 1:  # 1/1/2026, 1/2/2026 and 1/3/2026 may be days or months
        return None
    codes = len(clock.labels) + ahead - 1
    return clock.but(labels=clock.labels + continuations.pop(), values=np.append(known, codes))


def _mean_step(numbers: np.ndarray, size: float) -> float:
    """The mean of the steps of about one size, which evens out rounding, as in 1949.083."""
    moves = np.diff(numbers)
    single = moves[np.abs(np.abs(moves) - size) <= JITTER * size]
    return float(single.mean()) if single.size else size


def _spacing_by_order(clock: Column, known: Spacing | None) -> dict[str | None, Spacing]:
    """The spacing for each order of the fields, among the readings that are the most regular."""
    best: dict[str | None, tuple[float, bool, Spacing]] = {}
    for reading in clock_readings(clock, known):
        order = reading.order
        for tried in dict.fromkeys([known, None]):
            share, found = regularity(np.diff(reading.times), reading, tried)
            if found and (order not in best or (found == known, share) > best[order][1::-1]):
                best[order] = share, found == known, found
    most = max((share for share, *_others in best.values()), default=0)
    return {order: found for order, (share, _is_known, found) in best.items() if share == most}


def _later_times(times: np.ndarray, spacing: Spacing, ahead: np.ndarray) -> np.ndarray:
    """The moments some steps after the last of `times`. Months keep their day, or their end."""
    days, steps = times.astype("datetime64[D]"), (ahead * spacing.size).astype(int)
    time_of_day = times[-1] - days[-1]
    if spacing.unit == "weekday":
        return np.asarray(
            np.busday_offset(days[-1], steps, "backward", spacing.weekdays) + time_of_day
        )
    if spacing.unit != "month":
        return np.asarray(
            times[-1] + (ahead * spacing.size * 1e6).round().astype("timedelta64[us]")
        )

    def ends_of(months: np.ndarray) -> np.ndarray:
        return np.asarray((months + 1).astype("datetime64[D]") - 1)

    months = days.astype("datetime64[M]")
    later, ends = months[-1] + steps, ends_of(months[-1] + steps)
    if (days == ends_of(months)).all():
        return np.asarray(ends + time_of_day)
    if np.mean(days == np.busday_offset(ends_of(months), 0, roll="backward")) > 0.75:
        # The last working day of each month, but for some holidays.
        return np.asarray(np.busday_offset(ends, 0, roll="backward") + time_of_day)
    usual_day = np.sort(days - months)[days.size // 2]
    return np.asarray(np.minimum(later.astype("datetime64[D]") + usual_day, ends) + time_of_day)
