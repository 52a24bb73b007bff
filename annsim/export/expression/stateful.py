"""A step function with a state, described once for every language that it is written in.

A recurrent network, a free run and a controller are all called once for each time step, and keep
something from one call to the next. `init` makes that state, and `step` takes some numbers, runs
the statements here, and returns some numbers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annsim.export.expression.terms import Assignment, Term


@dataclass(frozen=True, eq=False)
class Variable:
    """A vector that keeps its values until an `Update`. Terms read it through its `vector`.

    A matrix is kept row by row, and read with `Op.AT`.
    """

    vector: Assignment  # its name, title and size; it has no terms
    start: np.ndarray

    @classmethod
    def of(cls, name: str, title: str, start: np.ndarray | Sequence[float]) -> "Variable":
        values = np.ravel(start).astype(float)
        return cls(Assignment(name, title, values.size), values)


@dataclass(frozen=True, eq=False)
class Update:
    """Copy a vector that was worked out before into a variable of the same size."""

    variable: Variable
    value: Assignment


@dataclass(frozen=True, eq=False)
class When:
    """Run some statements only if a condition is 1. What they assign is not seen after them."""

    condition: Term
    body: tuple["Statement", ...]


@dataclass(frozen=True, eq=False)
class Repeat:
    """Run some statements a fixed number of times. Variables carry values between the rounds."""

    count: int
    body: tuple["Statement", ...]


Statement = Assignment | Update | When | Repeat


@dataclass(frozen=True)
class StepFunction:
    """What `init` and `step` do."""

    # Each is one parameter of `step`, and has no terms. One of size 1 is a plain number.
    arguments: tuple[Assignment, ...]
    state: tuple[Variable, ...]  # the fields of the state, which a caller may also read and set
    statements: tuple[Statement, ...]
    result: Assignment  # a variable's vector, or an assignment outside every When and Repeat
    about: tuple[str, ...]  # lines to head the file with; they may hold the user's text

    def assignments(self) -> Iterator[Assignment]:
        """Every assignment, also those within other statements."""
        return _assignments(self.statements)


def _assignments(statements: Sequence[Statement]) -> Iterator[Assignment]:
    for statement in statements:
        if isinstance(statement, Assignment):
            yield statement
        elif not isinstance(statement, Update):
            yield from _assignments(statement.body)
