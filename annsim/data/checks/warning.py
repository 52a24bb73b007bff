"""Checks as Python warnings."""

import warnings
from collections.abc import Iterable, Sequence

from annsim.data.checks.check import Check
from annsim.i18n import paragraph_of

CALLER = 3  # the user's line, counted up the stack from `warn_of`


class CheckWarning(UserWarning):
    """Something about the data that was guessed or looks wrong. `check` says what and where."""

    check: Check | None = None  # None for the reader's notes


def warn_of(checks: Iterable[Check], notes: Sequence[str] = ()) -> None:
    """Give a warning for each check, and one for all the reader's notes."""
    for check in checks:
        warning = CheckWarning(check.sentence)
        warning.check = check
        warnings.warn(warning, stacklevel=CALLER)
    if notes:
        warnings.warn(CheckWarning(paragraph_of(notes)), stacklevel=CALLER)
