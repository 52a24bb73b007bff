"""The small language in which a model's arithmetic is described once, for every export.

A *step* (an `Assignment`) is a named vector, computed from earlier steps and from constant
*arrays*. Its *term* is the expression for one unit of the step. A *place* is a position that counts
from 1. A *condition* is a term that is 1 or 0. A *missing* value is NaN, or in a workbook "".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np


class Op(Enum):
    """The operations of a term. The comments give the operands, and then the result."""

    NUMBER = auto()  # (value)
    UNIT = auto()  # (): the place of the current unit
    EACH = auto()  # (step): its value for the current unit
    CONSTANT = auto()  # (array): its value for the current unit
    ITEM = auto()  # (step, index from 0)
    PICK = auto()  # (array, term that gives a place)
    PRODUCT = auto()  # (W, x): Σ W[unit, j]·x[j]
    DISTANCE = auto()  # (C, x): Σ (x[j] − C[unit, j])²
    WEIGHTED_DISTANCE = auto()  # (C, x, S): Σ S[unit, j]·(x[j] − C[unit, j])²
    LARGEST = auto()  # (step)
    PLACE = auto()  # (step): the place of its first largest value
    TOTAL = auto()  # (step)
    ADD = auto()  # (term, term, …)
    NEGATE = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    SQUARE = auto()
    EXP = auto()  # of an activation: a language may cap it rather than overflow
    TANH = auto()
    MIN = auto()
    MAX = auto()
    EQUAL = auto()  # 1 if its two terms are equal, else 0
    AT_LEAST = auto()  # 1 if the first ≥ the second, else 0
    ABOVE = auto()  # 1 if the first > the second, else 0
    UNEQUAL = auto()
    IF = auto()  # (condition, the usual term, the term for a value that is missing or undefined)
    ALL = auto()  # (condition, condition, …), only as the condition of an IF
    MISSING = auto()  # ()
    PRESENT = auto()  # (item): 1 unless it is missing
    ANY_PRESENT = auto()  # (step): 1 unless all its values are missing
    FINITE = auto()  # (term): 1 if it can be worked out, and is a finite real number

    DOT = auto()  # (array or step, step): Σ a[j]·b[j]; only step functions need it

    # The rest of what a user's formula may hold. These can fail, so FINITE is asked first.
    POWER = auto()
    MODULO = auto()  # with the sign of the divisor
    FULL_EXP = auto()  # never capped
    LOG = auto()
    LOG10 = auto()
    SQRT = auto()
    ABS = auto()
    SIGN = auto()
    FLOOR = auto()
    SIN = auto()
    COS = auto()
    TAN = auto()
    ASIN = auto()
    ACOS = auto()
    ATAN = auto()
    SINH = auto()
    COSH = auto()

    def __call__(self, *parts: Any) -> "Term":
        """The term that applies this operation to some operands. A float stands for a number."""
        return Term(self, tuple(number(p) if isinstance(p, float) else p for p in parts))


_BY_UNIT = {Op.UNIT, Op.EACH, Op.CONSTANT, Op.PRODUCT, Op.DISTANCE, Op.WEIGHTED_DISTANCE}


@dataclass(frozen=True, eq=False)
class Array:
    """A named array of constants, such as a weight matrix."""

    name: str
    values: np.ndarray  # a vector, or a matrix with a row for each unit


@dataclass(frozen=True, eq=False)
class Assignment:
    """One step of a computation: a named vector, and the terms that compute it."""

    name: str
    title: str  # may hold the user's text
    size: int
    terms: tuple["Term", ...] = ()  # one term that all the units share, or one for each

    @property
    def is_listed(self) -> bool:
        """Whether each unit has a term of its own."""
        return len(self.terms) == self.size and not self.terms[0].is_by_unit

    def term_of(self, unit: int) -> "Term":
        return self.terms[unit if self.is_listed else 0]

    @property
    def each(self) -> "Term":
        """Its value for the current unit."""
        return Op.EACH(self)

    def at(self, index: int = 0) -> "Term":
        """One of its values."""
        return Op.ITEM(self, index)


@dataclass(frozen=True, eq=False)
class Term:
    """An expression: an operation and its operands.

    The arithmetic operators drop operands that change nothing, so 1·n + 0 is written as n.
    """

    op: Op
    parts: tuple[Any, ...]

    def is_number(self, value: float) -> bool:
        return self.op is Op.NUMBER and self.parts[0] == value

    @property
    def is_by_unit(self) -> bool:
        """Whether the term's value depends on the current unit."""
        return any(term.op in _BY_UNIT for term in self.walk())

    def walk(self) -> Iterator["Term"]:
        """This term and every term nested in it."""
        yield self
        for part in self.parts:
            if isinstance(part, Term):
                yield from part.walk()

    def __add__(self, other: "Term | float") -> "Term":
        return summed([self, _as_term(other)])

    def __sub__(self, other: "Term | float") -> "Term":
        return self + -_as_term(other)

    def __neg__(self) -> "Term":
        return number(-self.parts[0]) if self.op is Op.NUMBER else Op.NEGATE(self)

    def __mul__(self, other: "Term") -> "Term":
        if self.is_number(0):
            return self
        if self.is_number(-1):
            return -other
        return other if self.is_number(1) else Op.MULTIPLY(self, other)

    def __truediv__(self, other: "Term | float") -> "Term":
        return self if _as_term(other).is_number(1) else Op.DIVIDE(self, _as_term(other))


def number(value: float) -> Term:
    return Term(Op.NUMBER, (float(value) + 0.0,))  # adding 0 turns −0 into 0


def summed(terms: list[Term]) -> Term:
    """The sum of some terms, with nested sums flattened and zeros dropped."""
    parts = [part for term in terms for part in (term.parts if term.op is Op.ADD else [term])]
    parts = [part for part in parts if not part.is_number(0)] or [number(0)]
    return parts[0] if len(parts) == 1 else Op.ADD(*parts)


def all_of(conditions: list[Term]) -> Term:
    return conditions[0] if len(conditions) == 1 else Op.ALL(*conditions)


def clipped(value: Term, low: Term | float, high: Term | float) -> Term:
    return Op.MIN(Op.MAX(value, low), high)


def _as_term(value: Term | float) -> Term:
    return value if isinstance(value, Term) else number(value)
