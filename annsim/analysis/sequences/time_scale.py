"""`TimeScale`: where each time step is drawn along an axis, and the dates at its ticks."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import numpy as np

from annsim.data.column import Column
from annsim.data.sequences.spacing import Spacing
from annsim.data.sequences.timeline import Timeline
from annsim.i18n import _
from annsim.value import Integers, Numbers, Value

WHOLE_MINUTE = re.compile(r"(\d:\d\d):00$")
MIDNIGHT = re.compile(r"[ T]0?0:00$")
LONGEST_LABEL = 19
ROUND_SECONDS = (  # from one tick to the next, within a day
    *(count * unit for unit in (1, 60) for count in (1, 2, 5, 10, 15, 30)),
    *(hours * 3600 for hours in (1, 2, 3, 6, 12)),
)
Ticks = list[tuple[float, str]]


class TimeScale(Value):
    """The position of each slot of a timeline. Series lie end to end, and a gap keeps its width."""

    title: str
    x: Numbers
    times: Integers  # this and the next are as in the timeline
    series: Integers
    names: tuple[str, ...]  # of the series
    clock: Column | None  # with a value for each slot
    spacing: Spacing | None

    @classmethod
    def of(cls, timeline: Timeline) -> "TimeScale":
        return _scale_of(timeline)

    @classmethod
    def along(cls, timeline: Timeline, clock: Column | None) -> Self:
        """The scale of a timeline whose slots have the times in `clock`."""
        moves = np.diff(timeline.times, prepend=timeline.times[:1] - 1)
        x = np.where(np.diff(timeline.series, prepend=0) > 0, 2, moves).cumsum().astype(float)
        if clock is not None and not clock.is_text and (is_known := ~clock.missing).any():
            values = np.interp(x, x[is_known], clock.values[is_known])
            if (np.diff(values) > 0).all():  # so the clock's own numbers can be the axis
                x = values
        return cls(
            title=clock.title if clock else _("time step"),
            x=x,
            times=timeline.times,
            series=timeline.series,
            names=timeline.names,
            clock=clock,
            spacing=timeline.spacing,
        )

    def ticks(self, low: float, high: float, most: int) -> Ticks:
        """At most about `most` labelled positions in a range, or [] where numbers will do."""
        slots = np.arange(np.searchsorted(self.x, low), np.searchsorted(self.x, high, "right"))
        if slots.size and self.series[slots[0]] != self.series[slots[-1]]:
            return self._series_ticks(slots, most)
        clock = self.clock
        if clock is None or not slots.size or (not clock.is_text and not self.names[1:]):
            return []
        slots = slots[~clock.missing[slots]]
        stride, year = self._stride((high - low) / max(most - 1, 1))
        rounds = np.floor(self.times[slots] / stride + 1e-9).astype(int)
        before = np.floor((self.times[slots[:1]] - 1) / stride + 1e-9)
        is_first = np.diff(rounds, prepend=before) > 0
        places = self.x[slots[is_first]].tolist()
        if stride >= year:
            years = np.rint(1970 + rounds[is_first] * stride / year).astype(int)
            return list(zip(places, map(str, years), strict=True))
        texts = [clock.text_at(slot)[:LONGEST_LABEL] for slot in slots[is_first]]
        return list(zip(places, _without_repeated_days(texts), strict=True))

    def _stride(self, least: float) -> tuple[float, float]:
        """A round number of steps from one tick to the next, and the number in a year."""
        spacing, year = self.spacing, np.inf
        periods = list(spacing.periods) if spacing else []
        if spacing and spacing.is_dated:
            year = spacing.steps_in_year
        if spacing and spacing.unit == "second" and least * spacing.size > 0.5:
            within_day = (seconds / spacing.size for seconds in ROUND_SECONDS)
            if fitting := [steps for steps in within_day if steps >= max(least, 1)]:
                return fitting[0], year
        longest = max([1, *periods])
        strides = [n * each for each in (1, *periods) for n in (1, 2, 3, 6, 12, 24)]
        strides = [stride for stride in strides if stride < longest]
        strides += [n * 10**power * longest for power in range(10) for n in (1, 2, 5)]
        return min(stride for stride in strides if stride >= least), year

    def _series_ticks(self, slots: np.ndarray, most: int) -> Ticks:
        """The name or the number of some series, each in its middle."""
        numbers, firsts, counts = np.unique(self.series[slots], True, return_counts=True)
        middles = self.x[slots[firsts + counts // 2]]
        titles = series_titles(self.names)
        room, ticks = np.ptp(self.x[slots]) / (most + 1), Ticks()
        for middle, number in zip(middles.tolist(), numbers.tolist(), strict=True):
            if not ticks or middle - ticks[-1][0] >= room:
                ticks.append((middle, titles[number][:LONGEST_LABEL]))
        return ticks


def series_titles(names: Sequence[str]) -> list[str]:
    """Each series' name or, if it has none, its number."""
    return [name or _("series {number}").format(number=n) for n, name in enumerate(names, 1)]


@lru_cache(maxsize=2)  # a view asks at every frame of a run
def _scale_of(timeline: Timeline) -> TimeScale:
    clock = timeline.clock and timeline.clock.but(values=timeline.by_slot(timeline.clock.values))
    return TimeScale.along(timeline, clock)


def _without_repeated_days(texts: list[str]) -> list[str]:
    """Times without what is needless: seconds, midnight, or the date of the time before."""
    texts = [WHOLE_MINUTE.sub(r"\1", text) for text in texts]
    if all(map(MIDNIGHT.search, texts)):
        return [MIDNIGHT.sub("", text) for text in texts]
    shortened, last_day = [], None
    for text in texts:
        day, _space, time = text.rpartition(" ")
        shortened.append(time if ":" in time and day == last_day else text)
        last_day = day
    return shortened
