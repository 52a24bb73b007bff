"""A model's answers as one matrix, which is how held-out predictions are kept and scored.

It has a row for each row of data. Each target that is a quantity has one column, in the data's own
units. Each target of classes has a column for every class, which holds that class's probability.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from annsim.data.coding import ClassCoding, ColumnCoding, with_units
from annsim.project.model import Model

LEAST_SHARE = 1e-3  # for a class whose output is at or past "no", unless that is a probability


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
    ranges, columns = model.network.output_ranges(), []
    for (target, at), raw in zip(with_units(model.targets), model.decode(outputs), strict=True):
        if isinstance(target, ClassCoding):
            columns.append(_probabilities(target, outputs[:, at], ranges[at.start], model))
        else:
            columns.append(raw[:, None])
    return np.hstack(columns)


def gives_probabilities(model: Model) -> bool:
    """Whether the outputs are probabilities as they stand, as those of softmax are."""
    return all(layer.activation in ("softmax", "logsig") for layer in model.network.outputs)


def _probabilities(
    target: ClassCoding, units: np.ndarray, bounds: np.ndarray, model: Model
) -> np.ndarray:
    """Each class's probability: how far its output is from "no" to "yes", as a share of all."""
    if len(target.classes) == 1:
        return np.ones((len(units), 1))
    no, yes = target.levels(bounds.tolist())
    shares = (units - no) / (yes - no)
    shares = shares if target.width > 1 else np.hstack([1 - shares, shares])
    shares = np.maximum(shares, np.finfo(float).tiny if gives_probabilities(model) else LEAST_SHARE)
    with np.errstate(invalid="ignore"):
        return shares / shares.sum(axis=1, keepdims=True)
