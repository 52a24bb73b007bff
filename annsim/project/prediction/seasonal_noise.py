"""How a series' noise follows its season: a count varies more on a busy day than on a quiet one.

The variance of a one-step error is σ²·(1 + b·s), where s is the season's pattern at that step.
"""

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.sequences.timeline import Timeline
from annsim.data.table import Table

CLEAR = 3.0  # standard errors; a slope b within so many of 0 is taken for 0
LEAST_VARIANCE = 0.05  # as a share of σ²


def season_slopes(squares: np.ndarray, data: Dataset) -> np.ndarray:
    """b as [series, target], by a regression of the squared errors, which are [row, target]."""
    timeline = data.table.timeline
    slots, squares = timeline.slots[data.usable], squares[data.usable]
    series, seasons = timeline.series[slots], _seasons(data.table, timeline)[slots]

    def sums(values: np.ndarray) -> np.ndarray:
        return np.column_stack([np.bincount(series, a, len(timeline.names)) for a in values.T])

    with np.errstate(all="ignore"):
        means = sums(squares) / sums(np.ones_like(squares))
        excess, power = squares / means[series] - 1, sums(seasons**2)
        slopes = sums(seasons * excess) / power
        standard_errors = (
            np.sqrt(sums((seasons * (excess - slopes[series] * seasons)) ** 2)) / power
        )
        return np.where(np.abs(slopes) > CLEAR * standard_errors, slopes, 0)


def season_factors(table: Table, timeline: Timeline, slopes: np.ndarray) -> np.ndarray:
    """The factor on σ, as [slot, target], for slopes that are [series, target]."""
    variances = 1 + slopes[timeline.series] * _seasons(table, timeline)
    return np.asarray(np.sqrt(variances.clip(LEAST_VARIANCE)))


def _seasons(table: Table, timeline: Timeline) -> np.ndarray:
    """The sum of each target's patterns, as [slot, target]."""
    parts = (table.series_steps(target).season_at(timeline) for target in table.targets)
    return np.column_stack([np.log(factors) + offsets for factors, offsets in parts])
