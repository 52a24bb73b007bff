"""The one rule for which rows are beyond the data, where neither answer nor interval is safe.

A row is beyond the data if an input is outside its training range or is a class that training never
saw, if it is an unseen combination of inputs (see `region.py`), or if the answer itself is well
outside the target's training values.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from annsim.data.coding import ClassCoding, ColumnCoding, NumberCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset

SLACK = 0.25  # deviations by which an answer may leave the target's training range


@dataclass(frozen=True)
class Doubts:
    """For each reason to doubt a prediction, True for the rows that it applies to."""

    inputs: np.ndarray
    past: np.ndarray  # as `inputs`, for those with a lag
    combination: np.ndarray
    answers: dict[str, np.ndarray]  # by target

    @classmethod
    def of(
        cls,
        data: Dataset,
        inputs: Sequence[Column],
        is_unusual: np.ndarray,
        targets: Sequence[ColumnCoding],
        answers: Sequence[np.ndarray],
    ) -> Self:
        """The doubts about rows of raw inputs, and about the raw answers for them."""
        present, past = np.zeros((2, is_unusual.size), bool)
        for tap, coding, column in zip(data.table.taps, data.coding.inputs, inputs, strict=True):
            flags = past if tap.lag else present
            flags |= is_outside(coding, column)
        by_target = {
            target.name: is_implausible(target, values)
            for target, values in zip(targets, answers, strict=False)
            if isinstance(target, NumberCoding)
        }
        return cls(present, past, is_unusual, by_target)

    def only(self, chosen: np.ndarray) -> Self:
        """These doubts, cleared for all but the chosen rows."""
        answers = {name: rows & chosen for name, rows in self.answers.items()}
        inputs, past, combination = np.array([self.inputs, self.past, self.combination]) & chosen
        return type(self)(inputs, past, combination, answers)

    @property
    def any(self) -> np.ndarray:
        return np.any([self.inputs, self.past, self.combination, *self.answers.values()], axis=0)


def is_outside(coding: ColumnCoding, column: Column) -> np.ndarray:
    """True for each raw input that is outside the training range, or is an unseen class."""
    if isinstance(coding, ClassCoding):
        return (coding.class_numbers(column) < 0) & ~column.missing
    outside = (column.values < coding.lowest) | (column.values > coding.highest)
    return outside & ~coding.is_undefined(column.values)


def plausible_range(target: NumberCoding) -> tuple[float, float]:
    """The answers that raise no doubt. A quantity that was always above 0 must not go below it."""
    slack = SLACK * target.deviation or 1e-9 * abs(target.highest)
    low = target.lowest - slack
    return max(low, 0.0) if target.lowest > 0 else low, target.highest + slack


def is_implausible(target: NumberCoding, answers: np.ndarray) -> np.ndarray:
    low, high = plausible_range(target)
    return (answers < low) | (answers > high)
