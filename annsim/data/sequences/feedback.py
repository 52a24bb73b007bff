"""The feedback of a free run: which inputs are past targets, and which outputs replace them."""

import numpy as np

from annsim.data.coding import NumberCoding, with_units
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import horizon_of, is_back_tested, unbroken_runs
from annsim.data.sequences.timeline import NO_ROW
from annsim.data.split import Subset
from annsim.data.table import Table

FARTHEST = 1e6  # training ranges; a fed value is held there, so an unstable model stays finite

# The input unit, the output, the lag, the scale and offset from one to the other, and the bounds.
Feed = tuple[int, int, int, float, float, float, float]


def has_feedback(table: Table) -> bool:
    """Whether a model of a table is given past values of a target that it can supply itself."""
    return is_back_tested(table) and any(map(table.lags_of, table.targets))


def feeds_of(data: Dataset, ranges: np.ndarray) -> list[Feed]:
    """A feed for each input unit that holds a past value of a numeric target.

    A target and its past share any transform, so the way from one to the other is still a line.
    `ranges` holds the lowest and highest value of each output unit.
    """
    outputs = {each.name: (each, at.start) for each, at in data.coding.target_units()}
    feeds = []
    for tap, (coding, units) in zip(data.table.taps, with_units(data.coding.inputs), strict=True):
        target, output = outputs.get(tap.column, (None, 0))
        if not (isinstance(target, NumberCoding) and isinstance(coding, NumberCoding)):
            continue
        (from_centre, from_spread), (centre, spread) = target.line(ranges[output]), coding.line()
        spread = spread or np.inf  # a constant column is coded as 0
        seen = coding.transformed or coding
        far = FARTHEST * max(
            abs(seen.lowest - centre) / spread, (seen.highest - centre) / spread, 1
        )
        low = -centre / spread if coding.transform == "sqrt" else -far  # no root is below 0
        line = from_spread / spread, (from_centre - centre) / spread
        feeds.append((units.start, output, tap.lag, *line, low, far))
    return feeds


def feed_sources(data: Dataset, lags: np.ndarray) -> np.ndarray:
    """For training on the free run: the row whose output each row is fed at each lag, or NO_ROW.

    A run starts again from measured values with each subset and stretch, and at the horizon.
    """
    table, timeline = data.table, data.table.timeline
    run_starts, horizon = np.arange(timeline.n_slots), horizon_of(table)
    for subset in Subset:
        slots = np.sort(timeline.slots[data.rows(subset)])
        starts, _lengths = unbroken_runs(timeline, slots)
        run_starts[slots] = starts[np.searchsorted(starts, slots, side="right") - 1]
        if horizon:
            run_starts[slots] = slots - (slots - run_starts[slots]) % horizon
    earlier = timeline.slots[:, None] - lags
    sources = timeline.rows[earlier.clip(0)]
    is_fed = (earlier >= run_starts[timeline.slots, None]) & data.usable[sources]
    return np.where(is_fed & (sources < np.arange(table.n_rows)[:, None]), sources, NO_ROW)
