"""The notes that say where a table has no values."""

import numpy as np

from annsim.data.steps.kinds import MOST_ROWS_NAMED, row_listing
from annsim.data.table import Table
from annsim.i18n import _, ngettext

MOST_NOTES = 8


def missing_notes(table: Table) -> list[str]:
    """Notes that list the rows in which each column has no value.

    A column that is mostly empty, such as a column of remarks, needs no note. Nor does a word among
    numbers, which has a check.
    """
    words = {each.columns[0]: each.rows for each in table.guesses if each.kind == "not_a_number"}
    notes: list[str] = []
    for column in table.columns:
        rows = np.flatnonzero(column.missing)
        if column.name in words:
            rows = np.setdiff1d(rows, words[column.name])
        if 0 < rows.size <= table.n_rows / 2 and len(notes) < MOST_NOTES:
            note = ngettext(
                "Column {name} has no value in row {rows}.",
                "Column {name} has no value in rows {rows}.",
                rows.size,
            )
            first = rows[: MOST_ROWS_NAMED + 1].tolist()
            notes.append(note.format(name=column.name, rows=row_listing(first)))
    handling = _(
        "A missing input takes the median, or the commonest class, of the training rows; "
        "a row without a target is left out."
    )
    return [*notes, handling] if notes else []
