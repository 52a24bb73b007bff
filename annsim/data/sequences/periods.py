"""The lengths of a series' seasons: from its dates or, if it has none, from its values."""

import numpy as np

from annsim.data.sequences.back_tests import is_plant
from annsim.data.steps.kinds import Season
from annsim.data.table import Table
from annsim.limits import MAX_PERIOD

CALENDAR_PERIODS = (4, 7, 12, 24, 52, 168)  # what a series without its dates most often has
LONGEST_OTHER_PERIOD = 60
# What a season must gain, in twice the log-likelihood: for each of its places, and for being one
# of the calendar's or one of the many others.
PLACE_COST, CALENDAR_COST, OTHER_COST = 3, 4, 20
LEAST_NEW = 1e-4  # as a share of the variance, so that an exact sine wave is still a season
SHORTEST_CALENDAR_STEP = 300  # seconds; a faster logger seldom follows the day
MOST_ROWS = 5000  # the latest, which a period is found from
# A line in the spectrum has this many times the median power of the frequencies on either side.
CLEAR_LINE, NEIGHBOURS = 60, 20
FEWEST_CYCLES, FINENESS = 3, 64  # of such a line; the frequencies tried for each whole cycle


def periods_of(table: Table, rows: np.ndarray) -> list[float]:
    """The periods of which some rows of a sequence hold at least two cycles, shortest first.

    A season that the user chose comes before all else. A day is left out if a week covers it.
    """
    half = longest_series(table, rows) / 2
    if own := {step.period for step in table.steps if isinstance(step, Season)}:
        return sorted(period for period in own if period <= half)
    if is_plant(table):
        return []
    if not has_calendar(table):
        return _period_in_values(table, rows[-MOST_ROWS:])
    periods = [each for each in calendar_periods(table) if each <= half]
    return [each for each in periods if not any(p > each and p % each == 0 for p in periods)]


def longest_series(table: Table, rows: np.ndarray) -> int:
    """The greatest number of some rows that belong to one series."""
    return int(np.bincount(table.timeline.series[table.timeline.slots[rows]]).max(initial=0))


def calendar_periods(table: Table) -> list[float]:
    """The periods that a sequence's dates allow, however few its rows are."""
    spacing = table.timeline.spacing
    periods = spacing.periods if spacing and has_calendar(table) else ()
    return [each for each in periods if each <= MAX_PERIOD]


def has_calendar(table: Table) -> bool:
    """Whether a sequence's dates tell which seasons it may have."""
    spacing = table.timeline.spacing
    if spacing is None or spacing.unit == "number":
        return False
    return spacing.is_dated or spacing.size >= SHORTEST_CALENDAR_STEP


def _period_in_values(table: Table, rows: np.ndarray) -> list[float]:
    """The period, if any, whose mean change at each place best explains the first target's."""
    timeline, values = table.timeline, table.signals[table.targets[0].name].values
    values = values if (values <= 0).any() else np.log(values)
    changes, slots = values - timeline.earlier(values, 1), timeline.slots[rows]
    slots = slots[~np.isnan(changes[slots])]
    changes, times, series = changes[slots], timeline.times[slots], timeline.series[slots]
    rounding = (1e-9 * np.abs(values[slots]).max(initial=0)) ** 2 + np.finfo(float).tiny

    def costs(period: int) -> np.ndarray:
        """Two measures of misfit. A season must lower both."""
        place_of = np.unique(series * period + times % period, return_inverse=True)[1]
        counts, count = np.bincount(place_of), changes.size
        if count < 2 * counts.size + 2:
            return np.full(2, np.inf)
        left = changes - (np.bincount(place_of, changes) / counts)[place_of]
        rarity = 0 if period == 1 else CALENDAR_COST if period in CALENDAR_PERIODS else OTHER_COST
        for_places = PLACE_COST * counts.size * count / (count - counts.size)
        variances = np.array([np.mean(left**2), _noise_variance(left)])
        return np.asarray(count * np.log(variances + rounding) + for_places + rarity)

    if not np.isfinite(without := costs(1)).all():
        return []
    periods = [*range(1, LONGEST_OTHER_PERIOD + 1), *CALENDAR_PERIODS]
    if (best := min(periods, key=lambda period: np.max(costs(period) - without))) > 1:
        return [best]
    stretches = timeline.stretches[slots]
    is_used = stretches == np.bincount(stretches).argmax()
    steps = times[is_used] - times[is_used].min()
    return _period_in_spectrum(np.bincount(steps, changes[is_used] - changes[is_used].mean()))


def _noise_variance(changes: np.ndarray) -> float:
    """The mean square of some changes or, if they follow one another, of what is new in each.

    The slow swings of a smooth series would otherwise pass for a season by chance.
    """
    if changes[1:] @ changes[:-1] <= 0:
        return float(np.mean(changes**2))
    past, present = np.column_stack([changes[1:-1], changes[:-2]]), changes[2:]
    new = present - past @ np.linalg.lstsq(past, present)[0]
    return float(max(np.mean(new**2), LEAST_NEW * np.mean(changes**2)))


def _period_in_spectrum(changes: np.ndarray) -> list[float]:
    """The period, if any, of the slowest wave that makes a sharp line in the changes' spectrum.

    It finds a long season, or one that is no whole number of steps. A cycle that drifts, as the
    sunspots' does, makes a broad hump and no line.
    """
    count = changes.size
    values = np.cumsum(changes - changes.mean())
    # The window keeps a line from leaking into its neighbours, and the sine differences again.
    power = np.abs(np.fft.rfft((values - values.mean()) * np.hanning(count), FINENESS * count)) ** 2
    whitened = (power * np.sin(np.linspace(0, np.pi / 2, power.size)) ** 2)[::FINENESS]
    for cycles in range(FEWEST_CYCLES, whitened.size - NEIGHBOURS):
        first, last = (cycles - 1) * FINENESS, (cycles + 1) * FINENESS
        peak = (first + power[first:last].argmax()) / FINENESS
        if abs(peak - cycles) > 0.5:
            continue
        below = whitened[max(cycles - NEIGHBOURS, 1) : cycles - 1]
        above = whitened[cycles + 1 : cycles + 1 + NEIGHBOURS]
        if whitened[cycles] > CLEAR_LINE * max(np.median(below), np.median(above)):
            period = count / peak
            is_whole = abs(count / round(period) - peak) < 3 / FINENESS
            return [round(period) if is_whole else round(float(period), 2)]
    return []
