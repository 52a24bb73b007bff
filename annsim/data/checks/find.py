"""Finds all the checks of a table."""

import numpy as np

from annsim.data.checks.check import Check
from annsim.data.checks.classes import class_checks
from annsim.data.checks.far_values import far_value_checks
from annsim.data.checks.grouping import group_checks
from annsim.data.checks.leaks import leak_checks
from annsim.data.checks.misfits import misfit_checks
from annsim.data.checks.repeats import repeat_checks
from annsim.data.checks.replicates import replicate_checks
from annsim.data.checks.standing import still_stands
from annsim.data.checks.time_steps import time_step_checks
from annsim.data.checks.times import time_checks
from annsim.data.groups import run_numbers
from annsim.data.sequences.unfinished import unfinished_checks
from annsim.data.split import Split
from annsim.data.table import Table


def find_checks(table: Table, split: Split | None = None) -> list[Check]:
    """The checks that the user has not yet answered. Those that need a decision come first."""
    found = [guess for guess in table.guesses if still_stands(guess, table)]
    with np.errstate(all="ignore"):  # huge values overflow, and then match nothing
        found += _value_checks(table, split)
    found = [check for check in found if check.key not in table.kept_checks]
    return sorted(found, key=lambda check: check.is_handled)


def _value_checks(table: Table, split: Split | None) -> list[Check]:
    """The checks on the cells as they now are. A column is not named twice for one cause."""
    if not table.n_rows or table.distance:
        return []
    far = far_value_checks(table)
    runs = run_numbers(table)
    far += misfit_checks(table, runs, _in_rows_of(far, table))
    leaks = leak_checks(table, _in_rows_of(far, table))
    repeats = [*replicate_checks(table), *repeat_checks(table, runs, split)]
    groups = _on_other_columns(group_checks(table), repeats)
    classes = _on_other_columns(class_checks(table), groups)
    steps = time_step_checks(table, [row for check in far for row in check.rows])
    return [
        *time_checks(table),
        *unfinished_checks(table),
        *steps,
        *far,
        *leaks,
        *groups,
        *classes,
        *([] if steps else repeats),
    ]


def _in_rows_of(checks: list[Check], table: Table) -> np.ndarray:
    """True for each row that one of these checks names."""
    is_named = np.zeros(table.n_rows, bool)
    is_named[[row for check in checks for row in check.rows]] = True
    return is_named


def _on_other_columns(checks: list[Check], earlier: list[Check]) -> list[Check]:
    named = {name for check in earlier for name in check.columns}
    return [check for check in checks if named.isdisjoint(check.columns)]
