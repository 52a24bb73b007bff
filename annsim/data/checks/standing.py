"""Tells whether a guess of the reader's still needs a check, after what the user has done since."""

from annsim.data.checks.check import Check, Remedy
from annsim.data.sequences.unfinished import set_aside
from annsim.data.steps.kinds import Correction
from annsim.data.table import Table
from annsim.errors import InputError


def still_stands(guess: Check, table: Table) -> bool:
    """Whether a guess still bears on the table, and none of its remedies has been applied."""
    try:
        roles = [column.role for column in table.named(guess.columns)]
        if guess.kind == "ignored_column" and set(guess.columns) <= set(table.clock_names):
            return False
        if guess.kind in ("ignored_column", "time_column"):
            return set(roles) == {"ignored"}
        if guess.kind == "guessed_target":
            return roles == ["target", "input"]
        if guess.kind == "stacked":
            return table.is_sequence and set(roles) == {"group"}
        if guess.kind == "unfinished":
            return guess in set_aside(table)
        if guess.kind == "series":
            return table.is_sequence
        if set(roles) == {"ignored"} or (guess.kind == "one_hot" and roles[0] != "target"):
            return False
        fixes = (remedy for remedy in guess.remedies if not remedy.reading)
        return not (_are_cells_settled(guess, table) or any(_is_applied(f, table) for f in fixes))
    except InputError:  # a column is gone
        return False


def _are_cells_settled(guess: Check, table: Table) -> bool:
    """Whether the guess is about some cells, which have all been corrected or excluded."""
    left = {row for row in guess.rows if not table.excluded[row]}
    for step in table.steps:
        if isinstance(step, Correction) and step.uses == guess.columns:
            left -= set(step.rows)
    return bool(guess.rows) and not left


def _is_applied(remedy: Remedy, table: Table) -> bool:
    """Whether a table already has a remedy's steps, roles, kinds of column and order of rows."""
    steps = [step.but(seen_test_rows=()) for step in table.steps]
    return (
        all(step in steps for step in remedy.steps)
        and all(table.column(name).role == role for name, role in remedy.roles.items())
        and all(table.column(name).kind == kind for name, kind in remedy.kinds.items())
        and remedy.lags in (None, "auto" if table.is_sequence else "none")
        and remedy.is_reversed in (None, table.is_reversed)
    )
