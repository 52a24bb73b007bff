"""The weight history: a run's weights at evenly spaced epochs, in a fixed amount of memory.

When the rows run out, every other row is dropped and the spacing doubles. The spacing therefore
depends on the epoch alone, and not on how the run was paused or resumed.
"""

import math
from typing import Self

import numpy as np
from pydantic import model_validator

from annsim.value import Integers, NumberRows, Value, read_only

BUDGET_BYTES = 16 * 2**20
MOST_ROWS = 512


class WeightHistory(Value):
    """The weights of a run at evenly spaced epochs."""

    epochs: Integers  # ascending
    weights: NumberRows  # a row for each epoch

    @model_validator(mode="after")
    def _check_rows(self) -> Self:
        ascends = (self.epochs[1:] > self.epochs[:-1]).all() and all(self.epochs[:1] >= 0)
        if self.epochs.size != len(self.weights) or not ascends:
            raise ValueError("the weight history needs ascending epochs and a row for each")
        return self

    def until(self, epoch: int) -> "WeightHistory":
        """The history up to and including an epoch."""
        rows = int(np.searchsorted(self.epochs, epoch, side="right"))
        return WeightHistory(epochs=self.epochs[:rows], weights=self.weights[:rows])

    def within(self, n_bytes: int) -> "WeightHistory":
        """A copy thinned to about `n_bytes`, by keeping every k-th row."""
        every = max(1, math.ceil(self.weights.nbytes / n_bytes))
        return WeightHistory(
            epochs=self.epochs[::every].copy(), weights=self.weights[::every].copy()
        )

    def emptied(self) -> "WeightHistory":
        """A history with no rows, for the same number of weights."""
        return WeightHistory(epochs=np.zeros(0), weights=np.zeros((0, self.weights.shape[1])))


class WeightRecorder:
    """Preallocated arrays into which the run loop writes the weight history.

    They last from `epoch` to the epoch `full_at`, when the run needs a new recorder.

    A row is never written twice, so a snapshot shares the rows instead of copying them.
    """

    def __init__(self, n_weights: int, epoch: int, so_far: WeightHistory | None) -> None:
        capacity = min(max(BUDGET_BYTES // (8 * max(n_weights, 1)) - 1, 1), MOST_ROWS)
        self.spacing = 1
        while epoch >= capacity * self.spacing:
            self.spacing *= 2
        self.full_at = capacity * self.spacing
        self.epochs = np.empty(capacity + 1, np.int64)
        self.weights = np.empty((capacity + 1, n_weights))
        self.rows = np.zeros(1, np.int64)  # the number of rows in use
        if so_far is not None:
            kept = so_far.epochs % self.spacing == 0
            self.rows[0] = rows = kept.sum()
            self.epochs[:rows], self.weights[:rows] = so_far.epochs[kept], so_far.weights[kept]

    def history(self) -> WeightHistory:
        rows = self.rows[0]
        return WeightHistory(
            epochs=read_only(self.epochs[:rows]), weights=read_only(self.weights[:rows])
        )
