"""The feedback of a free run: which inputs are past targets, and which outputs replace them."""

import numpy as np

from annsim.data.coding import NumberCoding, with_units
from annsim.data.dataset import Dataset

FARTHEST = 1e6  # training ranges; a fed value is held there, so an unstable model stays finite

# The input unit, the output, the lag, the scale and offset from one to the other, and the bounds.
Feed = tuple[int, int, int, float, float, float, float]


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
