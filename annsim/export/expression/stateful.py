"""A step function with a state, described once for every language that it is written in.

A recurrent network, a free run and a controller are all called once for each time step, and keep
something from one call to the next. `init` makes that state, and `step` takes some numbers, runs
the statements here, and returns some numbers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from annsim.export.expression.terms import Assignment, Op, Term


class Changing(Assignment):
    """A vector to which later statements give new values."""

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.size,)

    def update(self, *terms: Term, title: str = "") -> "Update":
        return Update(self.name, title, self.size, terms)

    def push(self, term: Term, title: str = "") -> "Push":
        return Push(self, term, title)


@dataclass(frozen=True, eq=False)
class Variable(Changing):
    """A field of the state, which keeps its values from one call to the next.

    A matrix holds the past of a vector, with a row for each unit, and is read by `Op.PRODUCT`.
    """

    start: np.ndarray = field(kw_only=True)  # a matrix starts at 0

    @classmethod
    def of(cls, name: str, title: str, start: np.ndarray | Sequence[float] | float) -> "Variable":
        values = np.atleast_1d(start).astype(float)
        return cls(name, title, len(values), start=values)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.start.shape


class Update(Assignment):
    """New values for the vector of this name. A unit may not read that vector's other units."""


@dataclass(frozen=True, eq=False)
class Push:
    """Put a new value first in a vector, or in each of its rows, and drop the last."""

    variable: Changing
    term: Term
    title: str


@dataclass(frozen=True, eq=False)
class When:
    """Run some statements only if a condition is 1. What they assign is not seen after them."""

    condition: Term
    body: Sequence["Statement"]
    title: str = ""


@dataclass(frozen=True, eq=False)
class Repeat:
    """Run some statements a fixed number of times. `Changing` vectors outlast a round."""

    count: int
    body: Sequence["Statement"]
    title: str = ""


Statement = Assignment | Push | When | Repeat


class Statements(list[Statement]):
    """A list of statements that is being written."""

    def vector(self, name: str, title: str, *terms: Term, size: int = 0) -> Assignment:
        """Assign a term to each unit, or one term to `size` units."""
        self.append(assignment := Assignment(name, title, size or len(terms), terms))
        return assignment

    def changing(self, name: str, title: str, *terms: Term, size: int = 0) -> Changing:
        """`vector`, for one that later statements change."""
        self.append(assignment := Changing(name, title, size or len(terms), terms))
        return assignment

    def number(self, name: str, title: str, term: Term) -> Term:
        """Assign one number, and return the term that reads it."""
        return self.vector(name, title, term).at()


@dataclass(frozen=True)
class StepFunction:
    """What `init` and `step` do. Assignments and variables are told apart by their names."""

    # Each is one parameter of `step`, and has no terms. One of size 1 is a plain number.
    arguments: tuple[Assignment, ...]
    state: tuple[Variable, ...]  # a caller may also read and set these
    statements: Sequence[Statement]
    result: Assignment  # a variable, or an assignment outside every When and Repeat
    about: tuple[str, ...]  # lines to head the file with; they may hold the user's text
    optional: tuple[Assignment, ...] = ()  # the last arguments, if they are missing by default

    @cached_property
    def terms(self) -> list[Term]:
        """Every term of every statement, nested terms included."""
        tops = (term for each in _walk(self.statements) for term in _own_terms(each))
        return [inner for term in tops for inner in term.walk()]

    @cached_property
    def needed(self) -> set[str]:
        """The names that the result, the state or a condition depends on.

        No other assignment is written, as compilers warn of unused values.
        """
        statements = list(_walk(self.statements))
        changing = (each for each in (*self.state, *statements) if isinstance(each, Changing))
        names = {self.result.name, *(each.name for each in changing)}
        for statement in reversed(statements):
            if not isinstance(statement, Assignment) or statement.name in names:
                terms = (inner for term in _own_terms(statement) for inner in term.walk())
                names |= {part.name for t in terms for part in t.parts if hasattr(part, "name")}
        return names

    @cached_property
    def scalars(self) -> set[str]:
        """The names of the single numbers, leaving out any that is ever taken for a vector."""
        written = [each for each in _walk(self.statements) if isinstance(each, Assignment)]
        vectors = {each.name for each in written if not each.is_listed}
        vectors |= {each.name for each in self.state if each.start.ndim > 1}
        whole = (term for term in self.terms if term.op not in (Op.ITEM, Op.EACH))
        vectors |= {part.name for t in whole for part in t.parts if isinstance(part, Assignment)}
        named = (*self.arguments, *self.state, *written)
        return {each.name for each in named if each.size == 1} - vectors


def _walk(statements: Sequence[Statement]) -> Iterator[Statement]:
    for statement in statements:
        yield statement
        if isinstance(statement, When | Repeat):
            yield from _walk(statement.body)


def _own_terms(statement: Statement) -> tuple[Term, ...]:
    match statement:
        case Assignment():
            return statement.terms
        case Push():
            return (statement.term,)
        case When():
            return (statement.condition,)
    return ()
