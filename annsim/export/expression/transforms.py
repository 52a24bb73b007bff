"""The transforms of `data/steps/transforms.py` as terms."""

from collections.abc import Callable
from dataclasses import dataclass

from annsim.data.steps.transforms import TransformName
from annsim.export.expression.terms import Op, Term, number


@dataclass(frozen=True)
class TransformTerms:
    """A transform, its inverse, and the condition that it takes a value."""

    forward: Callable[[Term], Term]
    inverse: Callable[[Term], Term]
    takes: Callable[[Term], Term]


TERMS: dict[TransformName, TransformTerms] = {
    "log": TransformTerms(Op.LOG, Op.FULL_EXP, lambda x: Op.ABOVE(x, 0.0)),
    "log1p": TransformTerms(
        lambda x: Op.LOG(number(1) + x), lambda y: Op.FULL_EXP(y) - 1, lambda x: Op.ABOVE(x, -1.0)
    ),
    "sqrt": TransformTerms(
        Op.SQRT, lambda y: Op.SQUARE(Op.MAX(y, 0.0)), lambda x: Op.AT_LEAST(x, 0.0)
    ),
}


def transformed(name: TransformName | None, raw: Term) -> Term:
    return TERMS[name].forward(raw) if name else raw


def turned_back(name: TransformName | None, value: Term) -> Term:
    """The raw value for a transformed one. It is missing if it overflows, as exp soon does."""
    if name is None:
        return value
    raw = TERMS[name].inverse(value)
    return Op.IF(Op.FINITE(raw), raw, Op.MISSING())
