"""Edits to the rows of the data. The weights, the coding and the split stay, and a run goes on."""

from collections.abc import Collection, Mapping

import numpy as np

from annsim.data.coding import ClassCoding, NumberCoding
from annsim.data.dataset import Dataset, Subset
from annsim.data.table import Table
from annsim.data.typed_cells import Block, table_with, table_without
from annsim.errors import InputError
from annsim.i18n import _
from annsim.project.edits import setup
from annsim.project.project import Project
from annsim.project.values.run_state import PartEpoch

NamedCells = Mapping[str, float | str]  # by column: a number, or the name of a class


class NewClassError(InputError):
    """Raised when a cell names a class that the coding lacks. Adding it restarts training."""


def add_row(project: Project, cells: NamedCells) -> Project:
    """Add a training row with these cells. Its other cells are missing."""
    table = project.dataset.table
    grown = write_cells(project, table.n_rows, _as_block(table, cells))
    if any(column.missing_at(-1) for column in grown.dataset.table.targets):
        raise InputError(_("A new row needs a value for every target."))
    return grown


def change_row(project: Project, row: int, cells: NamedCells) -> Project:
    table = project.dataset.table
    _check_rows(table, [row])
    return write_cells(project, row, _as_block(table, cells))


def _as_block(table: Table, cells: NamedCells) -> Block:
    places = {column.name: place for place, column in enumerate(table.columns)}
    pairs = zip(table.named(list(cells)), cells.values(), strict=True)
    return {places[column.name]: [cell] for column, cell in pairs}


def _check_rows(table: Table, rows: Collection[int]) -> None:
    if out_of_range := [row for row in rows if not 0 <= row < table.n_rows]:
        raise InputError(_("The data has no row {row}.").format(row=out_of_range[0] + 1))


def write_cells(project: Project, top: int, block: Block, afresh: bool = False) -> Project:
    """Put typed or pasted cells into the table. Any new rows join the training rows.

    `afresh` splits and codes the table again, and resets the weights.
    """
    old = project.dataset
    table = table_with(old.table, top, block)
    if afresh:
        return setup.with_data(project, old.with_table(table))
    codings = {coding.name: coding for coding in (*old.coding.inputs, *old.coding.targets)}
    for place, cells in block.items():
        column = table.columns[place]
        if isinstance(coding := codings.get(column.name), ClassCoding):
            is_new = (coding.class_numbers(column) < 0) & ~column.missing
            if (rows := np.flatnonzero(is_new[top : top + len(cells)])).size:
                message = _(
                    "“{label}” is a new class of {name}. To add it, the rows are split and coded "
                    "again, and training starts from the beginning."
                )
                label = column.text_at(top + rows[0])
                raise NewClassError(message.format(label=label, name=column.name))
    subsets = np.append(old.subsets, np.full(table.n_rows - old.table.n_rows, Subset.training))
    data = old.but(table=table, subsets=subsets)
    return project if data == old else _with_rows(project, data)


def remove_row(project: Project, row: int) -> Project:
    return remove_rows(project, [row])


def remove_rows(project: Project, rows: Collection[int]) -> Project:
    old = project.dataset
    _check_rows(old.table, rows)
    data = old.but(table=table_without(old.table, rows), subsets=np.delete(old.subsets, list(rows)))
    return _with_rows(project, data, sorted(rows))


def has_outgrown_coding(data: Dataset) -> bool:
    """Whether edits have put training rows outside the range that the scaling was fitted on."""
    rows, columns = data.rows(Subset.training), {c.name: c for c in data.table.columns}
    for coding in (*data.coding.inputs, *data.coding.targets):
        if isinstance(coding, NumberCoding) and coding.scaling != "none" and coding.name in columns:
            values = columns[coding.name].values[rows]
            if ((values < coding.lowest) | (values > coding.highest)).any():
                return True
    return False


def _with_rows(project: Project, data: Dataset, removed: Collection[int] = ()) -> Project:
    if project.dataset.rows(Subset.training).size and not data.rows(Subset.training).size:
        raise InputError(_("That is the last training row; add another before deleting it."))
    run, rule = project.run, project.stage.rule
    if run is None or not rule.effect.is_gradual:  # a rule that is not gradual starts again
        return project.but(data=data, run=None)
    if run.memory is not None and run.memory.table is not None:
        # A rule's table may have a line for each row, or hold scores from the old rows.
        run = run.but(memory=None, part_epoch=None)
    part_epoch = run.part_epoch and _rest_of_epoch(run.part_epoch, data, removed)
    return project.but(data=data, run=run.reopened().but(best=None, part_epoch=part_epoch))


def _rest_of_epoch(part: PartEpoch, data: Dataset, removed: Collection[int]) -> PartEpoch | None:
    """An unfinished epoch adjusted to the edited rows, or None to begin the epoch again.

    The rows still to come keep their order, and new rows follow them.
    """
    done, to_come = np.split(part.order, [part.cursor])
    gone, training = np.array(removed, int), data.rows(Subset.training)
    done, to_come = (rows[~np.isin(rows, gone)] for rows in (done, to_come))
    done, to_come = (rows - np.searchsorted(gone, rows) for rows in (done, to_come))
    # drop rows whose target was cleared
    done, to_come = (rows[np.isin(rows, training)] for rows in (done, to_come))
    new = np.setdiff1d(training, np.concatenate([done, to_come]))
    if not (done.size and to_come.size + new.size):
        return None
    return part.but(cursor=done.size, order=np.concatenate([done, to_come, new]))
