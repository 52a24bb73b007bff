"""A model's answers as one matrix, which is how held-out predictions are kept and scored.

It has a row for each row of data. Each target that is a quantity has one column, in the data's own
units. Each target of classes has a column for every class, which holds that class's probability.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from annsim.data.coding import ClassCoding, ColumnCoding
from annsim.project.model import Model


def answer_columns(targets: Sequence[ColumnCoding]) -> Iterator[tuple[ColumnCoding, slice]]:
    """Each target, with its columns in a matrix of answers."""
    first = 0
    for target in targets:
        width = len(target.classes) if isinstance(target, ClassCoding) else 1
        yield target, slice(first, first + width)
        first += width


def answer_count(targets: Sequence[ColumnCoding]) -> int:
    """The number of columns in a matrix of answers."""
    return max((at.stop for _target, at in answer_columns(targets)), default=0)


def answers_from(model: Model, outputs: np.ndarray) -> np.ndarray:
    """The matrix of answers that rows of coded outputs stand for."""
    columns = [
        model.probabilities(target, outputs) if isinstance(target, ClassCoding) else raw[:, None]
        for target, raw in zip(model.targets, model.decode(outputs), strict=True)
    ]
    return np.hstack(columns)
