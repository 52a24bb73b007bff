"""A table's checks and groups, and the cells, columns and rows that the checks mark."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from annsim.analysis.table_checks import table_checks
from annsim.data.checks.check import Check
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.steps.kinds import Correction, MissingCode
from annsim.data.table import Table
from annsim.formatting import without_options

MOST_RUNS_PER_ROW = 0.8  # above this, rows are alike by chance, and are not shown as groups


@dataclass
class Findings:
    """A table's checks and groups, which take too long to find on the window's thread.

    The checks that need a decision are numbered from 1, and their places are marked by number.
    """

    checks: list[Check] = field(default_factory=list)
    groups: np.ndarray | None = None  # of each row, if any rows are held out together
    n_groups: int = 0
    n_stray_repeats: int = 0  # rows that repeat another's inputs, if too few for a check
    cells: dict[str, dict[int, int]] = field(default_factory=dict)  # by column, and then by row
    columns: dict[str, int] = field(default_factory=dict)
    rows: dict[int, int] = field(default_factory=dict)  # with any marked cell, or marked whole

    @classmethod
    def of(cls, data: Dataset) -> "Findings":
        # The reader's guesses were worded in the language of the time.
        found = cls([check.retranslated() for check in table_checks(data.table, data.split)])
        n_groups = np.unique(data.row_groups[data.usable]).size
        is_grouped = any(column.role == "group" for column in data.table.columns)
        if is_grouped or n_groups < MOST_RUNS_PER_ROW * data.usable.sum():
            found.groups, found.n_groups = data.row_groups, n_groups
        if not is_grouped and all(check.kind != "repeats" for check in found.checks):
            found.n_stray_repeats = int(data.usable.sum()) - n_groups
        for number, check in reversed(list(enumerate(found.open_checks, 1))):
            found.rows |= dict.fromkeys(check.rows, number)
            for name in columns_at_fault(check, data.table):
                if rows := _rows_at_fault(check, data.table.column(name)):
                    found.cells.setdefault(name, {}).update(dict.fromkeys(rows, number))
                else:
                    found.columns[name] = number
        return found

    @cached_property
    def open_checks(self) -> list[Check]:
        return [check for check in self.checks if not check.is_handled]

    def number_at(self, row: int, name: str) -> int:
        """The number of the check that marks a cell, or 0."""
        return self.cells.get(name, {}).get(row, 0)

    def sentence_of(self, number: int) -> str:
        return without_options(self.open_checks[number - 1].sentence) if number else ""


def columns_at_fault(check: Check, table: Table) -> list[str]:
    """A check's columns, without a target that it only names because an input gives it away."""
    targets = {column.name for column in table.targets}
    others = [name for name in check.columns if name not in targets]
    return others if others and not check.rows else list(check.columns)


def _rows_at_fault(check: Check, column: Column) -> Sequence[int]:
    """Those of a check's rows in which a column's cell is meant, as far as can be told."""
    if len(check.columns) == 1:
        return check.rows
    steps = (step for remedy in check.remedies for step in remedy.steps)
    for step in steps:
        if isinstance(step, Correction) and step.column == column.name:
            return step.rows
        if isinstance(step, MissingCode) and step.column == column.name:
            cleared = step.changed_column({column.name: column}).missing & ~column.missing
            return [row for row in check.rows if cleared[row]]
    return ()
