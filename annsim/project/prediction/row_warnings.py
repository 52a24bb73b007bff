"""Warnings about inputs that are missing, unseen or outside the training range."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from annsim.data.coding import ClassCoding, ColumnCoding
from annsim.data.column import Column
from annsim.i18n import N_, _, listing, ngettext, paragraph_of

Cause = Literal["outside", "unseen", "missing", "undefined"]
REMARKS = {
    "outside": N_("{name} is outside the training range, {lowest:.5g} to {highest:.5g}."),
    "unseen": N_("{name} has a category that training never saw, taken as missing."),
    "missing": N_("{name} is missing, and filled from the training rows."),
    "undefined": N_("{name} has a value that its transform does not take, so there is no answer."),
}


@dataclass(frozen=True)
class InputWarning:
    """A warning about one input column, with the rows that it applies to."""

    coding: ColumnCoding  # of the input
    column: str  # its name among the new rows
    cause: Cause
    rows: np.ndarray  # True where it applies

    @property
    def note(self) -> str:
        """The warning as a sentence that lists its first few rows."""
        rows = np.flatnonzero(self.rows) + 1
        shown = listing(map(str, rows[:5]))
        if rows.size > 5:
            shown = _("{rows} and {count} more").format(rows=shown, count=rows.size - 5)
        note = ngettext("Row {rows}: {remark}", "Rows {rows}: {remark}", rows.size)
        return note.format(rows=shown, remark=self.remark)

    @property
    def remark(self) -> str:
        """The warning as a sentence, without the rows."""
        return _(REMARKS[self.cause]).format_map(self.coding.fields())


def find_warnings(codings: Sequence[ColumnCoding], inputs: Sequence[Column]) -> list[InputWarning]:
    """The warnings for some raw input columns, given the coding of each."""
    input_warnings = []
    for coding, column in zip(codings, inputs, strict=True):
        if isinstance(coding, ClassCoding):
            unseen = (coding.class_numbers(column) < 0) & ~column.missing
            input_warnings.append(InputWarning(coding, column.name, "unseen", unseen))
        else:
            outside = (column.values < coding.lowest) | (column.values > coding.highest)
            undefined = coding.is_undefined(column.values)
            input_warnings.append(InputWarning(coding, column.name, "undefined", undefined))
            input_warnings.append(
                InputWarning(coding, column.name, "outside", outside & ~undefined)
            )
        input_warnings.append(InputWarning(coding, column.name, "missing", column.missing))
    return [warning for warning in input_warnings if warning.rows.any()]


def remarks(input_warnings: Sequence[InputWarning], n_rows: int) -> list[str]:
    """For each row, its first three warnings as text, and a count of any more."""
    found: list[list[str]] = [[] for _row in range(n_rows)]
    counts = np.zeros(n_rows, int)
    for warning in input_warnings:
        remark = warning.remark
        for row in np.flatnonzero(warning.rows & (counts < 3)):
            found[row].append(remark)
        counts += warning.rows
    for row in np.flatnonzero(counts > 3):
        found[row].append(_("More such inputs: {count}.").format(count=counts[row] - 3))
    return [paragraph_of(sentences) for sentences in found]
