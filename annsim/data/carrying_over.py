"""Carries the user's roles and steps over to a table that has been read again from its file."""

from contextlib import suppress

import numpy as np

from annsim.data.column import Column
from annsim.data.sequences.lags import without_lags
from annsim.data.steps.apply import with_step
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _, short_listing

ROWS_COMPARED, COLUMNS_COMPARED = 20, 50


def is_reading_of(read: Table, edited: Table) -> bool:
    """Whether `edited` is the table `read`, with any roles, steps or rows added since."""
    if read.name != edited.name or not 0 < read.n_rows <= edited.n_rows:
        return False
    now = {column.name: column for column in edited.columns_as_read()}
    rows = np.linspace(0, read.n_rows - 1, ROWS_COMPARED).astype(int)
    rows_now = edited.n_rows - 1 - rows if edited.is_reversed != read.is_reversed else rows
    return all(
        column.name in now and _cells(column, rows) == _cells(now[column.name], rows_now)
        for column in read.columns[:COLUMNS_COMPARED]
    )


def _cells(column: Column, rows: np.ndarray) -> list[str]:
    """Some cells in a form that is the same whether they are read as numbers or as classes."""
    column = column.as_number() if column.holds_numbers else column
    return [column.text_at(row) for row in rows]


def carried_over(
    first: Table, edited: Table, again: Table, keeps_targets: bool = True
) -> tuple[Table, list[str]]:
    """The table `again`, with what the user did to the reading `first` to make `edited`.

    Also gives a phrase for each thing that no longer applies. Without `keeps_targets`, the new
    reading says what the targets are, as a second file of them does.
    """
    is_reversed = edited.is_reversed != first.is_reversed
    edited = edited.turned_round() if is_reversed else edited
    table, lost = again.but(kept_checks=edited.kept_checks), []
    table = table.but(lags={}) if edited.is_sequence else table  # so that it can take a season
    n_same_rows = again.n_rows if _has_same_rows(first, again) else 0
    places = {row: row for step in edited.steps for row in step.named_rows if row < n_same_rows}
    for step in edited.steps:
        before, moved = table, step.moved(places)
        with suppress(InputError):
            table = with_step(table, moved) if moved else table
        if table is before or (moved and moved.sentence != step.sentence):
            lost.append(step.sentence)
    table, gone = _with_roles(first, edited, table, keeps_targets)
    if gone:
        lost.append(_("The roles of {names}").format(names=short_listing(gone)))
    if (n_added := edited.n_rows - first.n_rows) > 0:
        lost.append(_("Rows that were added to the table: {count:,}").format(count=n_added))
    if edited.lags is not None:
        if {column.name for column in table.columns}.issuperset(edited.lags):
            table = table.turned_round() if is_reversed else table
            table = table.but(lags=edited.lags, horizon=edited.horizon, declined=edited.declined)
        else:
            table = without_lags(table)
            lost.append(_("The lags"))
    return table, lost


def _has_same_rows(first: Table, again: Table) -> bool:
    """Whether each row of one reading is the same sample in another, as most columns agree."""
    if first.n_rows != again.n_rows:
        return False
    pairs = list(zip(first.columns, again.columns, strict=False))
    n_same = sum(np.array_equal(a.values, b.values, equal_nan=True) for a, b in pairs)
    are_named_alike = all(a.name == b.name for a, b in pairs)
    return 2 * n_same >= len(pairs) or (are_named_alike and n_same > 0)


def _with_roles(
    first: Table, edited: Table, again: Table, keeps_targets: bool
) -> tuple[Table, list[str]]:
    """`again` with the user's roles, kinds and units, and the names of chosen columns it lacks."""
    guessed = {column.name: column for column in first.columns}
    now = {column.name: column for column in again.columns}
    changed, gone = {}, []
    for own in edited.columns:
        was = guessed.get(own.name)
        has_role, has_kind = (not was or was.role != own.role), (not was or was.kind != own.kind)
        if (column := now.get(own.name)) is None:
            gone += [own.name] if has_role or (keeps_targets and own.role == "target") else []
            continue
        if has_kind and not column.transform:
            with suppress(InputError):
                column = column.as_category() if own.is_text else column.as_number()
        # The new reading may use a column that was left ignored, but does not move the target.
        is_target = "target" in (own.role, column.role)
        if (is_target and keeps_targets) or (has_role and not is_target):
            column = column.but(role=own.role)
        changed[own.name] = column if was and was.unit == own.unit else column.but(unit=own.unit)
    if keeps_targets and any(column.role == "target" for column in changed.values()):
        others = (column for column in again.targets if column.name not in changed)
        changed |= {column.name: column.with_role("input") for column in others}
    return again.with_columns(changed.values()), gone
