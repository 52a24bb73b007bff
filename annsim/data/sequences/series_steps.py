"""From a series' own values to what the network learns, and back: seasons, logs and differences.

    level = f(y / exp(multiplicative seasons)) − additive seasons,  where f is any transform

The network learns the level or, with differences, its change from the step before.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from annsim.data.column import Column
from annsim.data.sequences.timeline import Timeline
from annsim.data.steps.kinds import Differences, Season, Step
from annsim.data.steps.transforms import TRANSFORMS, TransformName


@dataclass(frozen=True)
class SeriesSteps:
    """One column's seasons, transform and differences. It is false if it has none.

    A transform alone is left to the coding, as in any table. Arrays have a value for each slot of
    a timeline, unless `slots` says which slots their values are in.
    """

    seasons: tuple[Season, ...] = ()
    transform: TransformName | None = None
    has_differences: bool = False

    @classmethod
    def of(cls, column: Column, steps: Iterable[Step]) -> Self:
        own = [step for step in steps if step.uses == (column.name,) and not column.is_text]
        seasons = tuple(step for step in own if isinstance(step, Season))
        has_differences = any(isinstance(step, Differences) for step in own)
        return cls(
            seasons, column.transform if seasons or has_differences else None, has_differences
        )

    def __bool__(self) -> bool:
        return bool(self.seasons or self.has_differences)

    def notation(self, name: str) -> str:
        """How the learned form of a column is written, such as Δln(sales*). The * is a season."""
        name += "*" if self.seasons else ""
        name = TRANSFORMS[self.transform].notation.format(name) if self.transform else name
        return f"Δ{name}" if self.has_differences else name

    def levels(self, values: np.ndarray, timeline: Timeline) -> np.ndarray:
        """The values without their seasons, and transformed. NaN where the transform has none."""
        if not self:
            return values
        factors, offsets = self.season_at(timeline)
        with np.errstate(all="ignore"):
            values = values / factors
            values = TRANSFORMS[self.transform].forward(values) if self.transform else values
        return np.where(np.isfinite(values), values - offsets, np.nan)

    def learned(self, levels: np.ndarray, timeline: Timeline) -> np.ndarray:
        """What the network is given for some levels."""
        return levels - timeline.earlier(levels, 1) if self.has_differences else levels

    def restored(
        self, learned: np.ndarray, before: np.ndarray, timeline: Timeline, slots: np.ndarray
    ) -> np.ndarray:
        """The series' own values for runs of learned ones. It and `slots` are [run, step].

        `before` is the level at the step before each run.
        """
        if not self:
            return learned
        factors, offsets = self.season_at(timeline)
        with np.errstate(all="ignore"):
            levels = before[:, None] + learned.cumsum(axis=1) if self.has_differences else learned
            values = levels + offsets[slots]
            values = TRANSFORMS[self.transform].inverse(values) if self.transform else values
            return np.asarray(values * factors[slots])

    def season_at(self, timeline: Timeline) -> tuple[np.ndarray, np.ndarray]:
        """For each slot, the factor of the multiplicative seasons, and the sum of the others."""
        logs, offsets = np.zeros((2, timeline.n_slots))
        for season in self.seasons:
            (logs if season.is_multiplicative else offsets)[:] += pattern_at(season, timeline)
        return np.exp(logs), offsets


def pattern_at(season: Season, timeline: Timeline) -> np.ndarray:
    """A season's pattern at each slot, along a straight line between its places.

    A series that the season was not measured on gets the mean of the others' patterns.
    """
    if not season.series:
        return np.zeros(timeline.n_slots)
    patterns = np.vstack([season.patterns, season.patterns.mean(axis=0)])
    known = {name: row for row, name in enumerate(season.series)}
    rows = np.array([known.get(name, -1) for name in timeline.names], int)[timeline.series]
    n_places = patterns.shape[1]
    places, shares = np.divmod(places_in(season, timeline.times), 1)
    left, right = (patterns[rows, (places.astype(int) + ahead) % n_places] for ahead in (0, 1))
    return np.asarray(left + shares * (right - left))


def places_in(season: Season, times: np.ndarray) -> np.ndarray:
    """Where some times lie in a season's pattern, from 0 up to its number of places."""
    return times % season.period * (round(season.period) / season.period)
