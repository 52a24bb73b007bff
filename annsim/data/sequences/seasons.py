"""Measuring a season's pattern, by classical decomposition with more weight on the later cycles."""

from dataclasses import replace

import numpy as np

from annsim.data.sequences.disturbances import effect_of_inputs, without_breaks
from annsim.data.sequences.series_steps import SeriesSteps, places_in
from annsim.data.sequences.timeline import Timeline
from annsim.data.steps.kinds import Season, Step
from annsim.data.table import Table

FADING = 0.8  # a cycle's weight, as a share of the next one's
LEAST_MEMORY = 0.1  # a series of very many cycles fades more slowly, to use this share of them
FAR = 2  # median residuals; a value that is further from the pattern has less weight
LONG_SEASON = 24  # places; a pattern with more is smoothed
CLEAR_OF_NOISE = 2  # how many times the power of the noise a harmonic of such a pattern needs
LEAST_MEASURED = 0.6  # of the period around a step, for the trend there to be known
MOST_CLASSES = 12  # of an input, whose effects are told apart


def with_seasons_measured(table: Table, rows: np.ndarray) -> Table:
    """The table with each season's pattern measured on some rows, after the seasons before it."""
    if not (table.is_sequence and rows.size and any(isinstance(s, Season) for s in table.steps)):
        return table
    is_seen = np.zeros(table.n_rows, bool)
    is_seen[rows] = True
    steps, timeline = list(table.steps), table.timeline
    seasons = [(place, step) for place, step in enumerate(steps) if isinstance(step, Season)]
    # The inputs come first, since a target's season is measured without their effect.
    for place, season in sorted(seasons, key=lambda s: table.column(s[1].column).role == "target"):
        column = table.column(season.column)
        values = timeline.by_slot(np.where(is_seen, column.values, np.nan))
        before = SeriesSteps.of(column, [*steps[:place], season.unmeasured()])
        before = replace(before, transform="log") if season.is_multiplicative else before
        levels = before.levels(values, timeline)
        if column.role == "target" and (inputs := _lagged_inputs(table, steps)):
            places = timeline.series * round(season.period) + _places(season, timeline.times)
            levels = levels - effect_of_inputs(levels, np.column_stack(inputs), places, timeline)
        steps[place] = _measured(season, levels, timeline, is_relative=before.transform == "log")
    return table.but(steps=tuple(steps))


def _lagged_inputs(table: Table, steps: list[Step]) -> list[np.ndarray]:
    """By slot, the levels of each input at each of its lags. A class is 1 where it holds."""
    timeline, lagged = table.timeline, []
    for column in (each for each in table.sources if each.role == "input"):
        levels = SeriesSteps.of(column, steps).levels(timeline.by_slot(column.values), timeline)
        classes = range(1, min(len(column.labels), MOST_CLASSES))
        units = [1.0 * (levels == each) for each in classes] if column.is_text else [levels]
        lagged += [timeline.earlier(unit, lag) for unit in units for lag in table.lags_of(column)]
    return lagged


def _places(season: Season, times: np.ndarray) -> np.ndarray:
    """The nearest place in the pattern to each of some times."""
    return np.asarray(places_in(season, times).round().astype(int) % round(season.period))


def _measured(season: Season, levels: np.ndarray, timeline: Timeline, is_relative: bool) -> Season:
    """The season with a pattern for each named series.

    A relative pattern suits a series of any size. Then one that is too short for its own is left
    out, and so gets the mean of the others'.
    """
    ends = np.cumsum(np.bincount(timeline.series))[:-1]
    by_name: dict[str, list[np.ndarray]] = {}
    for name, slots in zip(timeline.names, np.split(np.arange(levels.size), ends), strict=True):
        slots = slots[~np.isnan(levels[slots])]
        times = timeline.times[slots]
        values = without_breaks(levels[slots], times, _places(season, times))
        around_trend = values - _trend(values, times, season.period)
        by_name.setdefault(name, []).append(np.array([around_trend, times]))
    patterns = {}
    for name, pairs in zip(by_name, map(np.hstack, by_name.values()), strict=True):
        if (pattern := _pattern(season, *pairs[:, ~np.isnan(pairs[0])])) is not None:
            patterns[name] = pattern
    if not (is_relative and patterns):
        patterns = {name: patterns.get(name, np.zeros(round(season.period))) for name in by_name}
    return season.but(series=tuple(patterns), patterns=np.array(list(patterns.values())))


def _trend(values: np.ndarray, times: np.ndarray, period: float) -> np.ndarray:
    """Each value's mean over one period around it, or NaN where too little of that is measured.

    Within half a period of either end, the means are continued along a straight line.
    """
    if values.size < period + 2:
        return np.full(values.size, np.nan)
    steps = np.cumsum(np.diff(times, prepend=times[0]).clip(0, period)).astype(int)
    every_step, reach = np.arange(steps[-1] + 1), np.ceil((period - 1) / 2)

    def means(by_step: np.ndarray, middles: np.ndarray) -> np.ndarray:
        edges, sums = np.arange(by_step.size + 1) - 0.5, np.append(0, by_step.cumsum())
        first, last = (np.interp(middles + side * period / 2, edges, sums) for side in (-1, 1))
        return np.asarray((last - first) / period)

    filled = np.interp(every_step, steps, values - values[0])
    nearest = steps.clip(reach, steps[-1] - reach)
    beyond = steps - nearest
    further_in = (nearest - np.sign(beyond) * reach).clip(reach, steps[-1] - reach)
    trend = means(filled, nearest)
    trend += (
        (trend - means(filled, further_in)) * np.abs(beyond) / np.abs(nearest - further_in).clip(1)
    )
    is_known = means(np.isin(every_step, steps), nearest) >= LEAST_MEASURED
    return np.where(is_known, trend + values[0], np.nan)


def _pattern(season: Season, around_trend: np.ndarray, times: np.ndarray) -> np.ndarray | None:
    """The weighted mean at each place, shrunk towards 0 by the share of it that is noise.

    There is none unless most of the places have been measured, and about twice each.
    """
    n_places, places = round(season.period), _places(season, times)
    seen, place_of = np.unique(places, return_inverse=True)
    if seen.size < LEAST_MEASURED * n_places or places.size < 1.5 * seen.size:
        return None
    ages = (times.max() - times) / season.period
    fading = max(FADING, 1 - seen.size / (LEAST_MEMORY * places.size))
    weights = np.maximum(fading**ages, 1e-12)

    def means_and_residuals() -> tuple[np.ndarray, np.ndarray]:
        means = np.bincount(place_of, weights * around_trend) / np.bincount(place_of, weights)
        return means - means.mean(), around_trend - means[place_of]

    distances = np.abs(means_and_residuals()[1])
    if far := FAR * np.median(distances):
        weights /= np.maximum(distances / far, 1)
    means, residuals = means_and_residuals()
    n_cycles = np.mean(np.bincount(place_of, weights) ** 2 / np.bincount(place_of, weights**2))
    noise = np.average(residuals**2, weights=weights) / max(n_cycles - 1, 0.5)
    pattern = np.interp(np.arange(n_places), seen, means, period=n_places)
    if n_places > LONG_SEASON:
        return _smoothed(pattern, noise, residuals)
    power = np.mean(pattern**2)
    return pattern * (1 - noise / power) if power > noise else np.zeros(n_places)


def _smoothed(pattern: np.ndarray, noise: float, residuals: np.ndarray) -> np.ndarray:
    """A pattern with only those of its harmonics that stand clear of the noise.

    `noise` is the variance at one place. If the residuals drift, most of it is in the slow waves.
    """
    harmonics = np.fft.rfft(pattern)
    turns = np.exp(2j * np.pi * np.arange(harmonics.size) / pattern.size)
    correlation = residuals[1:] @ residuals[:-1] / (residuals @ residuals or 1)
    noises = noise * (1 - correlation**2) / np.abs(1 - correlation * turns) ** 2
    powers = np.abs(harmonics) ** 2 / pattern.size
    kept = 1 - CLEAR_OF_NOISE * noises / np.where(powers > 0, powers, 1)
    return np.fft.irfft(harmonics * kept.clip(0), pattern.size)
