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
from annsim.data.split import Subset

WIDE, WIDEST_MARGIN = 10, 0.5  # numeric inputs, and a share of the range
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
        margin: float,
        is_unusual: np.ndarray,
        targets: Sequence[ColumnCoding],
        answers: Sequence[np.ndarray],
    ) -> Self:
        """The doubts about rows of raw inputs, and about the raw answers for them."""
        present, past = np.zeros((2, is_unusual.size), bool)
        for tap, coding, column in zip(data.table.taps, data.coding.inputs, inputs, strict=True):
            flags = past if tap.lag else present
            flags |= is_outside(coding, column, margin)
        by_target = {
            target.name: is_implausible(target, values)
            for target, values in zip(targets, answers, strict=False)
            if isinstance(target, NumberCoding)
        }
        return cls(present, past, is_unusual, by_target)

    def only(self, chosen: np.ndarray, order: slice = slice(None)) -> Self:
        """These doubts, cleared for all but the chosen rows, and then put in some order."""
        answers = {name: (rows & chosen)[order] for name, rows in self.answers.items()}
        flags = np.array([self.inputs, self.past, self.combination]) & chosen
        inputs, past, combination = flags[:, order]
        return type(self)(inputs, past, combination, answers)

    @property
    def any(self) -> np.ndarray:
        return np.any([self.inputs, self.past, self.combination, *self.answers.values()], axis=0)


def is_outside(coding: ColumnCoding, column: Column, margin: float) -> np.ndarray:
    """True for each raw input that is outside the training range, or is an unseen class."""
    if isinstance(coding, ClassCoding):
        return (coding.class_numbers(column) < 0) & ~column.missing
    low, high = known_range(coding, margin)
    return ((column.values < low) | (column.values > high)) & ~coding.is_undefined(column.values)


def known_range(coding: NumberCoding, margin: float) -> tuple[float, float]:
    """The values of an input that raise no doubt."""
    slack = margin * (coding.highest - coding.lowest)
    return coding.lowest - slack, coding.highest + slack


def range_margin(data: Dataset) -> float:
    """The share of its range by which an input may pass either end. It is 0 but for wide tables.

    With many inputs and few rows, most ordinary rows set a record in one input or another. So each
    training row is measured against the others' ranges, and the margin lets 19 in 20 pass.
    """
    rows, numbers = data.rows(Subset.training), [c for c in data.table.inputs if not c.is_text]
    if len(numbers) < WIDE or rows.size < 3:
        return 0.0
    excess = np.zeros(rows.size)
    for column in numbers:
        present = np.flatnonzero(~column.missing[rows])
        if present.size < 3:
            continue
        values = column.values[rows[present]]
        ends = np.argpartition(values, [0, 1, -2, -1])[[0, 1, -2, -1]]
        first, second, last_but_one, last = values[ends]
        if last_but_one > second:
            gaps = np.array([second - first, last - last_but_one]) / (last_but_one - second)
            np.maximum.at(excess, present[ends[[0, -1]]], gaps)
    return min(float(np.quantile(excess, 0.95)), WIDEST_MARGIN)


def plausible_range(target: NumberCoding) -> tuple[float, float]:
    """The answers that raise no doubt. A quantity that was always above 0 must not go below it."""
    slack = SLACK * target.deviation or 1e-9 * abs(target.highest)
    low = target.lowest - slack
    return max(low, 0.0) if target.lowest > 0 else low, target.highest + slack


def is_implausible(target: NumberCoding, answers: np.ndarray) -> np.ndarray:
    low, high = plausible_range(target)
    return (answers < low) | (answers > high)
