"""The report's account of the user's steps, and of the checks that still stand.

A report does not name ignored columns, so it leaves out what only concerns those.
"""

import numpy as np

from annsim.analysis.table_checks import table_checks
from annsim.data.dataset import Dataset
from annsim.data.steps.apply import stepped_columns
from annsim.data.steps.kinds import (
    MOST_ROWS_NAMED,
    Correction,
    Derivation,
    ExcludedWhere,
    Exclusion,
    MissingCode,
    Step,
)
from annsim.data.table import Table
from annsim.export.report.blocks import ReportTable
from annsim.formatting import without_options
from annsim.i18n import _, ngettext, paragraph_of, short_listing


def step_tables(table: Table) -> list[ReportTable]:
    """The table of the steps, in the order in which they were added."""
    used = _used_names(table)
    rows = [
        [step.sentence, _detail(table, step)]
        for step in table.steps
        if isinstance(step, Exclusion)
        or (step.name if isinstance(step, Derivation) else step.column) in used
    ]
    title = _("The steps that were applied to the data")
    headings, mention = [_("step applied"), _("detail")], _("{label} lists the steps.")
    return [ReportTable(title, headings, rows, 2, mention=mention)] if rows else []


def standing_checks(data: Dataset) -> list[str]:
    """The sentence of each check that has been neither fixed nor dismissed."""
    used = _used_names(data.table)
    return [
        without_options(check.sentence)
        for check in table_checks(data.table, data.split)
        if not check.columns or not used.isdisjoint(check.columns)
    ]


def _used_names(table: Table) -> set[str]:
    """The columns on which the model or the choice of its rows depends."""
    deciding = [name for s in table.steps if isinstance(s, ExcludedWhere) for name in s.columns]
    used = [column for column in table.columns if column.role != "ignored"]
    return table.needed_for([*used, *table.named(deciding)])


def _detail(table: Table, step: Step) -> str:
    if not table.n_rows:
        return ""
    sentences = []
    if isinstance(step, Exclusion):
        count = int(step.excluded({c.name: c for c in table.columns}, table.n_rows).sum())
        sentence = ngettext("It excludes {count:,} row.", "It excludes {count:,} rows.", count)
        sentences.append(sentence.format(count=count))
        sentences += [_("Reason: {reason}").format(reason=step.reason)] if step.reason else []
    elif isinstance(step, MissingCode):
        count = _count_coded(table, step)
        sentence = ngettext("{count:,} cell held it.", "{count:,} cells held it.", count)
        sentences.append(sentence.format(count=count))
    elif isinstance(step, Correction):
        sentences.append(_former_values(table, step))
    return paragraph_of(sentences)


def _count_coded(table: Table, step: MissingCode) -> int:
    """How many cells a code makes missing."""
    corrections = [each for each in table.steps if isinstance(each, Correction)]
    before = stepped_columns(table.columns_as_read(), corrections)
    return int(np.sum(step.changed_column(before).missing & ~before[step.column].missing))


def _former_values(table: Table, step: Correction) -> str:
    before = next(each for each in table.columns_as_read() if each.name == step.column)
    after = step.changed_column({step.column: before})
    missing = _("missing")  # the file may have had text there, so it is not called empty
    changes = [
        _("{old} → {new} in row {row}").format(
            old=before.text_at(row) or missing, new=after.text_at(row) or missing, row=row + 1
        )
        for row in step.rows[: MOST_ROWS_NAMED + 1]
    ]
    return short_listing(changes, MOST_ROWS_NAMED)
