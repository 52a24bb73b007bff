"""Evaluating a computation in numpy, for a workbook's stored values and to test rounding."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import numpy as np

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
    Op.UNEQUAL: lambda a, b: 1.0 * (a != b),
    Op.IF: np.where,
    Op.ALL: lambda *conditions: reduce(np.multiply, conditions),
    Op.MISSING: lambda: np.nan,
    Op.PRESENT: lambda value: 1.0 * ~np.isnan(value),
    Op.ANY_PRESENT: lambda step: 1.0 * ~np.isnan(step).all(axis=1, keepdims=True),
    Op.FINITE: lambda value: 1.0 * np.isfinite(value),
    Op.POWER: np.power,
    Op.MODULO: np.mod,
    Op.FULL_EXP: np.exp,
    Op.LOG: np.log,
    Op.LOG10: np.log10,
    Op.SQRT: np.sqrt,
    Op.ABS: np.abs,
    Op.SIGN: np.sign,
    Op.FLOOR: np.floor,
    Op.SIN: np.sin,
    Op.COS: np.cos,
    Op.TAN: np.tan,
    Op.ASIN: np.arcsin,
    Op.ACOS: np.arccos,
    Op.ATAN: np.arctan,
    Op.SINH: np.sinh,
    Op.COSH: np.cosh,
}


def evaluate(
    steps: Iterable[Assignment], start: Assignment, rows: np.ndarray, digits: int | None = None
) -> dict[Assignment, np.ndarray]:
    """The value of some steps, given some rows of the one that they start from.

    With `digits`, each constant is first rounded to that many significant digits.
    """
    found = {start: rows}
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

    for step in steps:
        shape = len(rows), 1 if step.is_listed else step.size
        with np.errstate(all="ignore"):
            columns = [np.broadcast_to(value_of(term, step.size), shape) for term in step.terms]
        found[step] = np.hstack(columns)
    return found
