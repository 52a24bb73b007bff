"""The notes that say where a table has no values, and what becomes of those rows."""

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


def gap_counts(table: Table) -> list[str]:
    """Sentences that count the rows that are left out and the inputs that are filled in."""
    usable, sentences = table.usable, []
    has_targets, included = table.complete_in(table.targets), ~table.excluded
    if n_excluded := int(table.excluded.sum()):
        sentences.append(_("Rows excluded by a step: {count:,}").format(count=n_excluded))
    if n_history := int((included & has_targets & ~usable).sum()):
        sentences.append(_("Rows used only as history: {count:,}").format(count=n_history))
    if n_left_out := int((included & ~has_targets).sum()):
        sentences.append(_("Rows left out, with no target: {count:,}").format(count=n_left_out))
    given = [each for each, tap in zip(table.inputs, table.taps, strict=True) if not tap.lag]
    if n_filled := sum(int(column.missing[usable].sum()) for column in given):
        sentences.append(_("Missing inputs filled in: {count:,}").format(count=n_filled))
    if table.is_sequence and (n_bridged := _count_bridged(table)):
        sentence = _("Missing steps filled in from their neighbours: {count:,}")
        sentences.append(sentence.format(count=n_bridged))
    return sentences


def _count_bridged(table: Table) -> int:
    is_bridged = np.zeros(table.timeline.n_slots, bool)
    for values in (table.signals[column.name].values for column in table.sources):
        is_bridged |= np.isnan(values) & ~np.isnan(table.timeline.bridged(values)[0])
    return int(is_bridged.sum())
