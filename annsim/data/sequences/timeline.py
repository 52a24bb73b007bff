"""Where each row of a sequence lies in time: in which series, and how many steps after the last.

The time steps of all the series are laid end to end, and numbered as *slots*. A step that the table
skips has a slot but no row. A *stretch* is a run of slots that no long gap and no end of a series
interrupts, and a lag never leaves its stretch. Slots follow the time, however the rows lie.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from annsim.data.column import Column
from annsim.data.sequences.mistyped_times import mended_times
from annsim.data.sequences.spacing import (
    MOST_BRIDGED,
    ClockReading,
    Spacing,
    clock_readings,
    regularity,
)
from annsim.data.sequences.time_axis import REGULAR_SHARE, clock_of, group_numbers, mostly_fall

NO_ROW = -1


@dataclass(frozen=True, eq=False)
class Timeline:
    """The slot of each row, and the series, stretch and time of each slot."""

    slots: np.ndarray  # for each row
    series: np.ndarray  # this and the next two are for each slot
    stretches: np.ndarray
    times: np.ndarray  # in steps: from 1970 if there are dates, and with no clock from 0
    names: tuple[str, ...] = ("",)  # of each series, from the group columns; "" if there are none
    clock: Column | None = None
    spacing: Spacing | None = None  # None if there is no clock, or its steps are uneven
    # The rows whose time an earlier row of their series has too. Each is a step of its own, unless
    # one of the two is excluded: that one is *spare*, and only shares the other's slot.
    repeats: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    spare: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    # The rows whose time is taken as mistyped. They stay where they lie, and `clock` lacks them.
    mistyped: np.ndarray = field(default_factory=lambda: np.zeros(0, int))

    @classmethod
    def of(
        cls,
        columns: Sequence[Column],
        spacing: Spacing | None = None,
        excluded: np.ndarray | None = None,
    ) -> Self:
        """The timeline that some columns give by their groups and their clock.

        Without an even clock, each row is one step. A clock that starts again begins a new series.
        """
        groups = [column for column in columns if column.role == "group"]
        group_of, clock = group_numbers(columns), clock_of(columns)
        excluded = np.zeros(group_of.size, bool) if excluded is None else excluded
        readings = list(clock_readings(clock, spacing)) if clock and group_of.size else []
        readings = readings or [ClockReading(None, "number", np.full(group_of.size, np.nan))]
        lined_up = (_lined_up(each, group_of, excluded, spacing) for each in readings)
        line = max(lined_up, key=lambda each: each.merit)
        spacing = line.spacing if group_of.size else spacing
        order, follows = line.order, np.diff(group_of[line.order], prepend=-1) == 0
        times = line.times / spacing.size if spacing else np.full(order.size, np.nan)
        times = _whole_steps(times, follows)
        moves = np.diff(times, prepend=0)
        follows &= moves >= -MOST_BRIDGED
        joins = follows & (moves <= MOST_BRIDGED + 1)
        widths = np.where(joins, moves.clip(1), 1)  # a row's own slot, and those skipped before it
        own = np.cumsum(widths) - 1
        slots = np.zeros(group_of.size, int)
        slots[order] = own
        slots[line.spare] = slots[line.twins]
        if clock and line.mistyped.size:
            clock = clock.with_cells(line.mistyped, [None] * line.mistyped.size)
        return cls(
            slots=slots,
            series=np.repeat(np.cumsum(~follows) - 1, widths),
            stretches=np.repeat(np.cumsum(~joins) - 1, widths),
            times=np.repeat(times - own, widths) + np.arange(widths.sum()),
            names=tuple(" ".join(c.text_at(row) for c in groups) for row in order[~follows]),
            clock=clock,
            spacing=spacing,
            repeats=np.sort(order[1:][follows[1:] & (np.diff(line.times) == 0)]),
            spare=line.spare,
            mistyped=line.mistyped,
        )

    @property
    def n_slots(self) -> int:
        return self.series.size

    @property
    def is_uneven(self) -> bool:
        """Whether there is a clock with no regular step, so that the rows are only in order."""
        return self.clock is not None and self.spacing is None

    @cached_property
    def rows(self) -> np.ndarray:
        """The row in each slot, or NO_ROW."""
        rows, own = np.full(self.n_slots, NO_ROW), np.delete(np.arange(self.slots.size), self.spare)
        rows[self.slots[own]] = own
        return rows

    @cached_property
    def stretch_starts(self) -> np.ndarray:
        """For each slot, the first slot of its stretch."""
        return np.searchsorted(self.stretches, self.stretches)

    @cached_property
    def stretch_ends(self) -> np.ndarray:
        """For each slot, the first slot after its stretch."""
        return np.searchsorted(self.stretches, self.stretches, side="right")

    @cached_property
    def lateness(self) -> np.ndarray:
        """A number for each row that is greater for later rows, to cut all the series alike.

        It is the date or, where the series have none, the share of its series that is behind a row.
        """
        if self.spacing is not None and self.spacing.is_dated:
            return self.times[self.slots]
        series = self.series[self.slots]
        return (self.slots - np.searchsorted(self.series, series)) / np.bincount(self.series)[
            series
        ]

    def in_time_order(self, rows: np.ndarray) -> np.ndarray:
        """Some rows, with the earliest first."""
        return rows[np.lexsort([self.slots[rows], self.lateness[rows]])]

    def by_slot(self, values: np.ndarray) -> np.ndarray:
        """A value for each row, as one for each slot. A slot with no row has NaN."""
        return np.append(values, np.nan)[self.rows]

    def earlier(self, values: np.ndarray, lag: int) -> np.ndarray:
        """For each slot, the value `lag` steps before it, or NaN if its stretch has none."""
        sources = np.arange(self.n_slots) - lag
        return np.where(sources >= self.stretch_starts, values[sources.clip(0)], np.nan)

    def bridged(self, values: np.ndarray, is_held: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """A value for each slot with the short gaps filled, and the slot at which each is known.

        A gap is bridged by a straight line or, if `is_held`, by the value before it.
        """
        slots, is_missing = np.arange(self.n_slots), np.isnan(values)
        if not is_missing.any():
            return values, slots
        before = np.maximum.accumulate(np.where(is_missing, -1, slots))
        after = np.minimum.accumulate(np.where(is_missing, self.n_slots, slots)[::-1])[::-1]
        is_inside = (before >= self.stretch_starts) & (after < self.stretch_ends)
        gaps = np.flatnonzero(is_missing & is_inside & (after - before <= MOST_BRIDGED + 1))
        first, last, filled = before[gaps], after[gaps], values.copy()
        shares = 0 if is_held else (gaps - first) / (last - first)
        filled[gaps] = (1 - shares) * values[first] + shares * values[last]
        return filled, slots if is_held else after

    def continued(self, n_steps: int) -> Self:
        """The timeline with some empty slots after the end of each series."""
        widths = np.where(np.diff(self.series, append=-1) != 0, n_steps + 1, 1)
        own = np.cumsum(widths) - widths
        return replace(
            self,
            slots=own[self.slots],
            series=np.repeat(self.series, widths),
            stretches=np.repeat(self.stretches, widths),
            times=np.repeat(self.times - own, widths) + np.arange(widths.sum()),
        )


class _Line(NamedTuple):
    """The rows, series by series and oldest first, by one reading of the clock."""

    order: np.ndarray  # without the spare rows
    times: np.ndarray  # of those, in the reading's unit
    spacing: Spacing | None
    spare: np.ndarray
    twins: np.ndarray  # for each spare row, the row that has its time
    mistyped: np.ndarray
    merit: tuple[float, int]  # how regular the times are, and how well the table was in their order


def _lined_up(
    reading: ClockReading, group_of: np.ndarray, excluded: np.ndarray, known: Spacing | None
) -> _Line:
    """The rows sorted by time, unless the clock goes through the same times again and again."""
    order = np.argsort(group_of, kind="stable")
    times = mended_times(reading, order, group_of)
    mistyped = np.flatnonzero(np.abs(times - reading.times) > 0)
    if reading.order is None and mostly_fall(times[order]):  # a count that the user lets run down
        times = -times
    is_next = np.diff(group_of[order]) == 0
    n_falls = int(np.count_nonzero(is_next & (np.diff(times[order]) < 0)))
    if n_falls:
        # A row with no time stays behind the row above it.
        dated = np.maximum.accumulate(np.where(np.isnan(times[order]), 0, np.arange(order.size)))
        by_time = order[np.lexsort([times[order][dated], group_of[order]])]
        used = by_time[~excluded[by_time]]
        n_repeats = np.count_nonzero((np.diff(times[used]) == 0) & (np.diff(group_of[used]) == 0))
        if n_repeats <= (1 - REGULAR_SHARE) * order.size or n_falls > order.size / 4:
            order = by_time
    is_new = np.append(True, ~is_next | (np.diff(times[order]) != 0))[: order.size]
    time_of, is_spare = np.cumsum(is_new) - 1, excluded[order]
    twins = np.full(order.size, NO_ROW)  # for each time, a row that is not excluded
    twins[time_of[~is_spare]] = order[~is_spare]
    is_spare &= twins[time_of] != NO_ROW
    kept = order[~is_spare]
    moves = np.diff(times[kept])[np.diff(group_of[kept]) == 0]
    share, spacing = regularity(moves[moves >= 0], reading, known)
    if np.isnan(times).all():
        spacing = None
    merit = share * (1 - mistyped.size / max(order.size, 1)), -n_falls
    return _Line(
        kept, times[kept], spacing, order[is_spare], twins[time_of[is_spare]], mistyped, merit
    )


def _whole_steps(times: np.ndarray, follows: np.ndarray) -> np.ndarray:
    """Times in steps as whole numbers that rise. A row with no time is one step after the last.

    Each move is rounded by itself, so a logger that runs a little fast skips no step.
    """
    places = np.arange(times.size)
    times = np.where(np.isnan(times) & ~follows, 0, times)
    dated = np.maximum.accumulate(np.where(np.isnan(times), 0, places))
    times = times[dated] + places - dated
    counted = np.cumsum(np.diff(times, prepend=0).round())
    first = np.maximum.accumulate(np.where(follows, 0, places))
    return (np.floor(times[first] + 1e-6) + counted - counted[first]).astype(np.int64)
