"""The weights at evenly spaced epochs of a run, in a fixed amount of memory however long it lasts.

When the rows run out, every other one is dropped and the spacing doubles. The spacing therefore
depends on the epoch alone, and not on how the run was sliced or resumed.
"""

import math
from typing import Self

import numpy as np
from pydantic import model_validator

from annsim.value import Integers, NumberRows, Value, read_only

BUDGET_BYTES = 16 * 2**20
MOST_ROWS = 512


class WeightHistory(Value):
    epochs: Integers  # ascending
    weights: NumberRows  # a row for each epoch

    @model_validator(mode="after")
    def _check_rows(self) -> Self:
        ascends = (self.epochs[1:] > self.epochs[:-1]).all() and all(self.epochs[:1] >= 0)
        if self.epochs.size != len(self.weights) or not ascends:
            raise ValueError("the trail needs a row of weights for each of its ascending epochs")
        return self

    def until(self, epoch: int) -> "WeightHistory":
        rows = int(np.searchsorted(self.epochs, epoch, side="right"))
        return WeightHistory(epochs=self.epochs[:rows], weights=self.weights[:rows])

    def within(self, n_bytes: int) -> "WeightHistory":
        """A copy with about this size, and evenly fewer rows."""
        every = max(1, math.ceil(self.weights.nbytes / n_bytes))
        return WeightHistory(
            epochs=self.epochs[::every].copy(), weights=self.weights[::every].copy()
        )

    def emptied(self) -> "WeightHistory":
        return WeightHistory(epochs=np.zeros(0), weights=np.zeros((0, self.weights.shape[1])))


class WeightRecorder:
    """Room for the run loop to extend a trail from `epoch` to `full_at`, when it needs a new one.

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
        self.rows = np.zeros(1, np.int64)  # how many are in use
        if so_far is not None:
            kept = so_far.epochs % self.spacing == 0
            self.rows[0] = rows = kept.sum()
            self.epochs[:rows], self.weights[:rows] = so_far.epochs[kept], so_far.weights[kept]

    def trail(self) -> WeightHistory:
        rows = self.rows[0]
        return WeightHistory(
            epochs=read_only(self.epochs[:rows]), weights=read_only(self.weights[:rows])
        )
