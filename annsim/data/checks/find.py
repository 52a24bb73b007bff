"""Finds all the checks of a table."""

from annsim.data.checks.check import Check
from annsim.data.checks.remedies import table_with_remedy
from annsim.data.split import Split
from annsim.data.table import Table
from annsim.errors import InputError


def find_checks(table: Table, split: Split | None = None) -> list[Check]:
    """The checks that the user has not yet answered. Those that need a decision come first."""
    found = [guess for guess in table.guesses if _still_stands(guess, table)]
    found = [check for check in found if check.key not in table.kept_checks]
    return sorted(found, key=lambda check: check.is_handled)


def _still_stands(guess: Check, table: Table) -> bool:
    """Whether the columns of a reader's guess are still there, and no remedy has been applied."""
    try:
        table.named(guess.columns)
        fixes = [remedy for remedy in guess.remedies if remedy.steps or remedy.roles]
        return all(table_with_remedy(table, remedy) != table for remedy in fixes)
    except InputError:
        return False
