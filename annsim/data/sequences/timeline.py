"""Where each row of a sequence lies in time: in which series, and how many steps after the last.

The time steps of all the series are laid end to end, and numbered as *slots*. A step that the table
skips has a slot but no row. A *stretch* is a run of slots that no long gap and no end of a series
interrupts, and a lag never leaves its stretch.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from annsim.data.column import Column
from annsim.data.sequences.spacing import Spacing, time_steps
from annsim.data.sequences.time_axis import clock_of

MOST_BRIDGED = 3  # missing steps in a row; a longer gap ends a stretch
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

    @classmethod
    def of(cls, columns: Sequence[Column], spacing: Spacing | None = None) -> Self:
        """The timeline that some columns give by their groups and their clock.

        Without an even clock, each row is one step. A clock that jumps back begins a new series.
        """
        groups = [column for column in columns if column.role == "group"]
        group_of = np.zeros(columns[0].values.size, int)
        if groups:
            cells = np.column_stack([column.values_to_hash() for column in groups])
            _cells, first, of = np.unique(cells, True, True, axis=0)
            group_of = first[of]  # so that the series are in the order of their first rows
        order = np.argsort(group_of, kind="stable")
        follows = np.diff(group_of[order], prepend=-1) == 0
        clock, found = clock_of(columns), None
        if clock is not None and order.size:
            found = time_steps(clock.but(values=clock.values[order]), follows, spacing)
        spacing, times = found or (None if order.size else spacing, np.full(order.size, np.nan))
        times = _whole_steps(times, follows)
        moves = np.diff(times, prepend=0)
        follows &= moves >= -MOST_BRIDGED
        joins = follows & (moves <= MOST_BRIDGED + 1)
        widths = np.where(joins, moves.clip(1), 1)  # a row's own slot, and those skipped before it
        own = np.cumsum(widths) - 1
        return cls(
            slots=own[np.argsort(order)],
            series=np.repeat(np.cumsum(~follows) - 1, widths),
            stretches=np.repeat(np.cumsum(~joins) - 1, widths),
            times=np.repeat(times - own, widths) + np.arange(widths.sum()),
            names=tuple(" ".join(c.text_at(row) for c in groups) for row in order[~follows]),
            clock=clock,
            spacing=spacing,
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
        rows = np.full(self.n_slots, NO_ROW)
        rows[self.slots] = np.arange(self.slots.size)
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
        return rows[np.argsort(self.lateness[rows], kind="stable")]

    def by_slot(self, values: np.ndarray) -> np.ndarray:
        """A value for each row, as one for each slot. A slot with no row has NaN."""
        spread = np.full(self.n_slots, np.nan)
        spread[self.slots] = values
        return spread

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
        filled[gaps] = values[first] + shares * (values[last] - values[first])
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


def _whole_steps(times: np.ndarray, follows: np.ndarray) -> np.ndarray:
    """Times in steps as whole numbers that rise. A row with no time is one step after the last.

    Each move is rounded by itself, so a logger that runs a little fast skips no step.
    """
    places = np.arange(times.size)
    if np.count_nonzero(np.diff(times) < 0) > times.size / 2:  # the user keeps the newest first
        times = -times
    times = np.where(np.isnan(times) & ~follows, 0, times)
    dated = np.maximum.accumulate(np.where(np.isnan(times), 0, places))
    times = times[dated] + places - dated
    counted = np.cumsum(np.diff(times, prepend=0).round())
    first = np.maximum.accumulate(np.where(follows, 0, places))
    return (np.floor(times[first] + 1e-6) + counted - counted[first]).astype(np.int64)
