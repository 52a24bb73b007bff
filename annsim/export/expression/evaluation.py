"""Evaluating a computation in numpy, for a workbook's stored values and to test rounding."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from annsim.export.expression.computation import Computation
from annsim.export.expression.terms import Array, Assignment, Op, Term

# Every value has a row for each sample and a column for each unit, or broadcasts to that.
_FUNCTIONS: dict[Op, Callable[..., Any]] = {
    Op.NUMBER: np.float64,
    Op.EACH: np.asarray,
    Op.CONSTANT: np.asarray,
    Op.ITEM: lambda step, index: step[:, [index]],
    Op.PICK: lambda array, place: array[place.astype(int) - 1],
    Op.PRODUCT: lambda weights, x: x @ weights.T,
    Op.DISTANCE: lambda centres, x: ((x[:, None] - centres) ** 2).sum(axis=2),
    Op.WEIGHTED_DISTANCE: lambda centres, x, by: (by * (x[:, None] - centres) ** 2).sum(axis=2),
    Op.LARGEST: lambda step: step.max(axis=1, keepdims=True),
    Op.PLACE: lambda step: step.argmax(axis=1, keepdims=True) + 1.0,
    Op.TOTAL: lambda step: step.sum(axis=1, keepdims=True),
    Op.ADD: lambda *terms: reduce(np.add, terms),
    Op.NEGATE: np.negative,
    Op.MULTIPLY: np.multiply,
    Op.DIVIDE: np.divide,
    Op.SQUARE: np.square,
    Op.EXP: lambda n: np.exp(np.minimum(n, 700)),
    Op.TANH: np.tanh,
    Op.MIN: np.minimum,
    Op.MAX: np.maximum,
    Op.EQUAL: lambda a, b: 1.0 * (a == b),
    Op.AT_LEAST: lambda a, b: 1.0 * (a >= b),
    Op.ABOVE: lambda a, b: 1.0 * (a > b),
}


def evaluate(
    computation: Computation, x: np.ndarray, digits: int | None = None
) -> dict[Assignment, np.ndarray]:
    """The value of every step for some rows of x.

    With `digits`, each constant is first rounded to that many significant digits.
    """
    found = {computation.x: x}
    rounded = np.vectorize(lambda value: float(f"{value:.{digits}g}")) if digits else np.asarray

    def value_of(part: Any, size: int) -> Any:
        match part:
            case Term(op=Op.UNIT):
                return np.arange(1.0, size + 1)
            case Term():
                return _FUNCTIONS[part.op](*(value_of(inner, size) for inner in part.parts))
            case Assignment():
                return found[part]
            case Array():
                return rounded(part.values)
        return rounded(part) if isinstance(part, float) else part

    for step in computation.steps:
        shape = len(x), 1 if step.is_listed else step.size
        with np.errstate(over="ignore", invalid="ignore"):
            columns = [np.broadcast_to(value_of(term, step.size), shape) for term in step.terms]
        found[step] = np.hstack(columns)
    return found
