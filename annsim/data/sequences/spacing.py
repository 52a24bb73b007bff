"""The spacing of a sequence's rows, such as one month, and each row's time in those steps."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Literal

import numpy as np
from pydantic import Field

from annsim.data.column import Column
from annsim.data.dates import SECONDS_IN_A_DAY
from annsim.data.sequences.time_axis import REGULAR_SHARE, readings_of
from annsim.value import Value

HOUR, DAY = 3600, SECONDS_IN_A_DAY
WEEK, YEAR = 7 * DAY, 365.25 * DAY
SHORTEST_MONTH = 25 * DAY  # between the last working days of two months
JITTER = 0.2  # the share of a step by which a logger may be early or late

Unit = Literal["number", "second", "weekday", "month"]


class Spacing(Value):
    """The time from one step to the next. A weekday leaves out Saturday and Sunday."""

    unit: Unit
    size: float = Field(gt=0)

    @property
    def is_dated(self) -> bool:
        """Whether the steps are an hour or more of the calendar, and so may follow its seasons."""
        return self.unit != "number" and (self.unit != "second" or self.size >= HOUR)

    @property
    def periods(self) -> tuple[float, ...]:
        """The steps in a day, a week and a year, as far as those are longer than one step."""
        lengths = {"second": (DAY, WEEK, YEAR), "weekday": (5, YEAR / WEEK * 5), "month": (12,)}
        return tuple(n / self.size for n in lengths.get(self.unit, ()) if n / self.size >= 2)


def time_steps(
    clock: Column, follows: np.ndarray, known: Spacing | None = None
) -> tuple[Spacing, np.ndarray] | None:
    """The clock's spacing and each row's time in steps, or None if the rows are unevenly spaced.

    `follows` is True for each row that is of the same series as the row before. Where the dates can
    be read in several ways, the most regular is taken. A `known` spacing is the only one tried.
    """
    best, best_share = None, 0.5  # of the rows that come just one step after the last
    for unit, by_row in _times_in_each_unit(clock):
        moves = np.abs(np.diff(by_row)[follows[1:]])
        moves = moves[~np.isnan(moves)]
        if known is not None and unit != known.unit:
            continue
        if not (size := known.size if known else _usual(moves)):
            continue
        counts = (moves / size).round()
        is_whole = np.abs(moves / size - counts) <= JITTER
        share = np.mean(is_whole & (counts == 1)) if moves.size else 1
        if share > best_share and is_whole.sum() >= REGULAR_SHARE * moves.size:
            best, best_share = (Spacing(unit=unit, size=size), by_row / size), share
    return best


def _usual(moves: np.ndarray) -> float:
    """The usual size of some steps, or 0 if there is none."""
    return float(f"{np.quantile(moves, 0.5, method='lower'):.12g}") if moves.size else 0


def _times_in_each_unit(clock: Column) -> Iterator[tuple[Unit, np.ndarray]]:
    """Each way to read a clock, with every row's time in that unit. A missing time is NaN."""
    if not clock.is_text:
        yield "number", clock.values
        return
    for unit, by_label in _times_of_labels(clock.labels):
        times = np.append(by_label, np.nan)[clock.codes]
        if unit is None:  # a bare time of day starts again at midnight
            times[~clock.missing] = np.unwrap(times[~clock.missing], period=DAY)
        yield unit or "second", times


@lru_cache(maxsize=4)  # every copy of a table has the same labels, which are slow to parse
def _times_of_labels(labels: tuple[str, ...]) -> list[tuple[Unit | None, np.ndarray]]:
    found: list[tuple[Unit | None, np.ndarray]] = []
    for order, times in readings_of(labels).items() if labels else ():
        found += _in_calendar_units(times) if order else [(None, _seconds(times))]
    return found


def _seconds(times: Sequence[datetime]) -> np.ndarray:
    return np.array(times, "datetime64[us]").astype(float) / 1e6


def _in_calendar_units(times: Sequence[datetime]) -> Iterator[tuple[Unit, np.ndarray]]:
    seconds = _seconds(times)
    moves, days = np.diff(np.unique(seconds)), (seconds // DAY).astype("datetime64[D]")
    if (moves >= SHORTEST_MONTH).all():
        yield "month", days.astype("datetime64[M]").astype(float)
    yield "second", seconds
    if np.is_busday(days).all() and _usual(moves) == DAY:
        yield "weekday", np.busday_count(np.datetime64(0, "D"), days).astype(float)
