"""Measuring a season's pattern, by classical decomposition with more weight on the later cycles."""

from dataclasses import replace

import numpy as np

from annsim.data.sequences.series_steps import SeriesSteps, places_in
from annsim.data.sequences.timeline import Timeline
from annsim.data.steps.kinds import Season
from annsim.data.table import Table

FADING = 0.8  # a cycle's weight, as a share of the next one's


def with_seasons_measured(table: Table, rows: np.ndarray) -> Table:
    """The table with each season's pattern measured on some rows, after the seasons before it."""
    if not (table.is_sequence and rows.size and any(isinstance(s, Season) for s in table.steps)):
        return table
    is_seen = np.zeros(table.n_rows, bool)
    is_seen[rows] = True
    steps = list(table.steps)
    for place, step in enumerate(steps):
        if isinstance(step, Season):
            column = table.column(step.column)
            values = table.timeline.by_slot(np.where(is_seen, column.values, np.nan))
            before = SeriesSteps.of(column, [*steps[:place], step.unmeasured()])
            before = replace(before, transform="log") if step.is_multiplicative else before
            steps[place] = _measured(step, before.levels(values, table.timeline), table.timeline)
    return table.but(steps=tuple(steps))


def _measured(season: Season, levels: np.ndarray, timeline: Timeline) -> Season:
    """The season with a pattern for each named series."""
    around_trend = levels - _centred_means(timeline.bridged(levels)[0], season.period, timeline)
    ends = np.cumsum(np.bincount(timeline.series))[:-1]
    by_name: dict[str, list[np.ndarray]] = {}
    for name, slots in zip(timeline.names, np.split(np.arange(levels.size), ends), strict=True):
        by_name.setdefault(name, []).append(slots[~np.isnan(around_trend[slots])])
    patterns = [
        _pattern(season, around_trend[slots], timeline.times[slots])
        for slots in map(np.concatenate, by_name.values())
    ]
    return season.but(series=tuple(by_name), patterns=np.array(patterns))


def _centred_means(values: np.ndarray, period: float, timeline: Timeline) -> np.ndarray:
    """Each slot's mean over one period around it, or NaN where that is not all there."""
    reach = int((period + 1) // 2)
    weights = (period / 2 + 0.5 - np.abs(np.arange(-reach, reach + 1))).clip(0, 1)
    weights = weights[weights > 0] / period
    reach, slots = weights.size // 2, np.arange(values.size)
    means = np.convolve(values, weights)[reach:][: values.size]
    is_inside = (slots - reach >= timeline.stretch_starts) & (slots + reach < timeline.stretch_ends)
    return np.where(is_inside, means, np.nan)


def _pattern(season: Season, around_trend: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The weighted mean at each place, shrunk towards 0 by the share of it that is noise."""
    n_places = round(season.period)
    places = places_in(season, times).round().astype(int) % n_places
    if np.unique(places).size < n_places:
        return np.zeros(n_places)
    weights = FADING ** np.minimum((times.max() - times) / season.period, 100)
    totals = np.bincount(places, weights)
    pattern = np.bincount(places, weights * around_trend) / totals
    pattern -= pattern.mean()
    left = around_trend - pattern[places]
    left -= np.average(left, weights=weights)
    n_cycles = np.mean(totals**2 / np.bincount(places, weights**2))
    noise = np.average(left**2, weights=weights) / max(n_cycles - 1, 0.5)
    power = np.mean(pattern**2)
    return pattern * (1 - noise / power) if power > noise else np.zeros(n_places)
