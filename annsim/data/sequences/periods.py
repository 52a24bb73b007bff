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
SHORTEST_CALENDAR_STEP = 300  # seconds; a faster logger seldom follows the day
MOST_ROWS = 5000  # the latest, which a period is found from


def periods_of(table: Table, rows: np.ndarray) -> list[float]:
    """The periods of which some rows of a sequence hold more than two cycles, shortest first.

    A season that the user chose comes before all else. A day is left out if a week covers it.
    """
    timeline = table.timeline
    length = np.bincount(timeline.series[timeline.slots[rows]]).max(initial=0)
    if own := {step.period for step in table.steps if isinstance(step, Season)}:
        return sorted(period for period in own if 2 * period < length)
    if is_plant(table):
        return []
    if not (has_calendar(table) and timeline.spacing):
        return _period_in_values(table, rows[-MOST_ROWS:])
    periods = [each for each in timeline.spacing.periods if each < min(length / 2, MAX_PERIOD)]
    return [each for each in periods if not any(p > each and p % each == 0 for p in periods)]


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

    def cost(period: int) -> float:
        place_of = np.unique(series * period + times % period, return_inverse=True)[1]
        counts, count = np.bincount(place_of), changes.size
        if count < 2 * counts.size + 2:
            return np.inf
        left = changes - (np.bincount(place_of, changes) / counts)[place_of]
        rarity = 0 if period == 1 else CALENDAR_COST if period in CALENDAR_PERIODS else OTHER_COST
        for_places = PLACE_COST * counts.size * count / (count - counts.size)
        return float(count * np.log(np.mean(left**2) + rounding) + for_places + rarity)

    best = min([*range(1, LONGEST_OTHER_PERIOD + 1), *CALENDAR_PERIODS], key=cost)
    return [best] if best > 1 else []
