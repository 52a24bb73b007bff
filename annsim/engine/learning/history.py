"""A run's learning curves, which take a fixed amount of memory however long the run lasts.

Epochs fall into buckets, each of which keeps the lowest and the highest value of every series.
When the buckets run out, neighbours merge, so a spike is never thinned away.
"""

import math
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from annsim.engine.jit.compiler import Matrix, Vector, inline_kernel, kernel
from annsim.value import NumberRows, Value

BUCKETS = 1024
FIXED_SERIES = ("training", "validation", "test", "slope", "seconds")


@inline_kernel
def bucket_width(epoch: int) -> int:
    """How many epochs share a bucket once `epoch` has been recorded."""
    width = 1
    while epoch >= BUCKETS * width:
        width *= 2
    return width


@inline_kernel
def _widen(lows: Vector, highs: Vector, other_lows: Vector, other_highs: Vector) -> None:
    """Widen a bucket's range in each series, so that it covers another bucket's range too."""
    for series in range(lows.size):  # NaN marks a bucket with nothing in it yet
        if other_lows[series] < lows[series] or math.isnan(lows[series]):
            lows[series] = other_lows[series]
        if other_highs[series] > highs[series] or math.isnan(highs[series]):
            highs[series] = other_highs[series]


@kernel
def record(lows: Matrix, highs: Matrix, epoch: int, values: Vector) -> None:
    """Add an epoch's values. Every epoch must be recorded once, in order."""
    width = bucket_width(epoch)
    if width > 1 and epoch == BUCKETS // 2 * width:  # the width has just doubled
        for bucket in range(1, BUCKETS):
            _widen(lows[bucket // 2], highs[bucket // 2], lows[bucket], highs[bucket])
            for series in range(values.size):
                lows[bucket, series] = highs[bucket, series] = math.nan
    _widen(lows[epoch // width], highs[epoch // width], values, values)


def buckets_used(epoch: int) -> int:
    """How many buckets hold values once `epoch` has been recorded."""
    return epoch // bucket_width.py_func(epoch) + 1  # type: ignore[attr-defined]


class History(Value):
    """The curves up to `epoch`: a row for each bucket and a column for each series."""

    epoch: int = Field(ge=0, lt=2**50)
    series: tuple[str, ...]
    lows: NumberRows
    highs: NumberRows

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if not self.lows.shape == self.highs.shape == (buckets_used(self.epoch), len(self.series)):
            raise ValueError("the curves do not match their epoch and series")
        return self

    def curve(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """The epochs and values of a series, for plotting.

        They are exact until buckets have merged. After that they trace each bucket's low and high.
        """
        column = self.series.index(name)
        lows, highs = self.lows[:, column], self.highs[:, column]
        width = bucket_width.py_func(self.epoch)  # type: ignore[attr-defined]
        starts = np.arange(len(lows)) * width
        if width == 1:
            return starts, lows
        # Each bucket gives two points. The trend says whether its high or its low came first.
        falling = np.gradient(highs) <= 0
        values = np.column_stack([np.where(falling, highs, lows), np.where(falling, lows, highs)])
        epochs = np.column_stack([starts, np.minimum(starts + width - 1, self.epoch)])
        return epochs.ravel(), values.ravel()

    def has(self, name: str) -> bool:
        """Whether any value of a series has been recorded."""
        return name in self.series and not np.isnan(self.lows[:, self.series.index(name)]).all()
