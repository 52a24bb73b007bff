"""One step of a rule as a table of numbers, which a student can check by hand."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from annsim.engine.learning.run import Run
from annsim.engine.unit_numbering import UnitNumbering


@dataclass(frozen=True)
class TakenStep:
    """A step that has been taken on a copy of a run, for `Rule.explain` to read."""

    units: UnitNumbering  # with the network, and a name for each of its units
    before: Run
    after: Run
    was_finished: bool  # whether a stop rule had already ended the run


@dataclass(frozen=True)
class NetInputTerms:
    """The terms that add up to one unit's net input."""

    sources: np.ndarray  # units, by number
    weights: np.ndarray
    states: np.ndarray
    bias: float | None

    @property
    def total(self) -> float:
        return float(self.weights @ self.states) + (self.bias or 0.0)


@dataclass(frozen=True)
class StepTable:
    """A table with a line for each unit, weight or proposal. With no columns, it is a message."""

    caption: str
    heading: str = ""  # of the column of names
    name_of: Callable[[int], str] = str  # the name of a line
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    lit: frozenset[int] = frozenset()  # the lines to highlight
    # Where each line is a unit with a net input "n": that unit's terms, and the unit to show first.
    terms_of: Callable[[int], NetInputTerms] | None = None
    first_unit: int = 0


def lines_where(flags: np.ndarray) -> frozenset[int]:
    """The numbers of the lines whose flag is set."""
    return frozenset(np.flatnonzero(flags).tolist())
