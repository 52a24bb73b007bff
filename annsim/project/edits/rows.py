"""Edits to the rows of the data. The weights, the coding and the split stay, and a run goes on."""

from collections.abc import Collection, Mapping

import numpy as np

from annsim.data.coding import ClassCoding, NumberCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.groups import row_groups
from annsim.data.split import Subset
from annsim.data.steps.kinds import Correction, Exclusion, MissingCode, Step
from annsim.data.table import Table
from annsim.data.typed_cells import Block, table_with, table_without
from annsim.errors import InputError
from annsim.i18n import _
from annsim.project.project import Project
from annsim.project.values.run_state import PartEpoch

NamedCells = Mapping[str, float | str]  # by column: a number, or the name of a class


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


def write_cells(project: Project, top: int, block: Block) -> Project:
    """Put typed or pasted cells into the table. Any new rows join the training rows."""
    old = project.dataset
    table = table_with(old.table, top, block)
    if new_class := _first_new_class(old, table):
        message = _("“{label}” is a new class of {name}; add it on the Data page.")
        raise InputError(message.format(name=new_class[0], label=new_class[1]))
    return with_edited_rows(project, table)


def _first_new_class(old: Dataset, table: Table) -> tuple[str, str] | None:
    """The column and label of a class that an edit brings into use, and that the coding lacks."""
    columns, before = (*table.inputs, *table.targets), (*old.table.inputs, *old.table.targets)
    codings = (*old.coding.inputs, *old.coding.targets)

    def unseen(coding: ClassCoding, column: Column, excluded: np.ndarray) -> set[str]:
        is_unseen = (coding.class_numbers(column) < 0) & ~column.missing & ~excluded
        return {column.labels[int(code)] for code in np.unique(column.values[is_unseen])}

    for coding, column, was in zip(codings, columns, before, strict=True):
        if isinstance(coding, ClassCoding):
            new = unseen(coding, column, table.excluded) - unseen(coding, was, old.table.excluded)
            if new:
                return column.name, min(new)
    return None


def suits_coding(old: Dataset, table: Table) -> bool:
    """Whether an edited table can keep the coding and the split, and so the trained weights."""

    def uses(table: Table) -> list[object]:
        modelled = [(c.name, c.is_text, c.transform) for c in (*table.inputs, *table.targets)]
        dealing = [c for c in table.columns if c.role in ("group", "split")]
        shaping = [table.series_steps(column) for column in table.columns if column.is_modelled]
        return [
            modelled,
            len(table.inputs),
            table.is_sequence,
            dealing,
            list(filter(None, shaping)),
        ]

    return uses(old.table) == uses(table) and not _first_new_class(old, table)


def with_edited_rows(project: Project, table: Table, removed: Collection[int] = ()) -> Project:
    """Use a table that differs from the project's only in its rows, of which some were `removed`.

    A new row is a training row, unless it repeats a row that is held out.
    """
    old = project.dataset
    if table == old.table:
        return project
    subsets = np.delete(old.subsets, list(removed))
    is_new = np.ones(table.n_rows, bool)
    is_new[: subsets.size] = ~np.delete(old.table.complete, list(removed))
    subsets = np.append(subsets, np.zeros(table.n_rows - subsets.size, np.int8))
    if subsets.any() and (is_new := is_new & table.complete).any():
        groups = row_groups(table, old.split.separates_repeats)
        subset_of_group = np.zeros(table.n_rows, np.int8)
        np.maximum.at(subset_of_group, groups, subsets)
        subsets[is_new] = subset_of_group[groups[is_new]]
    data = old.but(table=with_disclosure(project, table), subsets=subsets, is_edited=True)
    return _with_rows(project, data, sorted(removed))


def with_disclosure(project: Project, table: Table) -> Table:
    """An edited table, whose newest step records the scored test rows that it has touched."""
    old = project.data
    has_been_scored = project.trained or project.past_runs or project.model_table
    if old is None or not has_been_scored or not table.steps or table.steps == old.table.steps:
        return table
    tested = old.rows(Subset.test)
    if project.model_table is not None:  # every row of a fold has been a test row
        tested = np.union1d(
            tested, project.model_table.rows[project.model_table.rows < old.table.n_rows]
        )
    tested = tested[tested < table.n_rows]
    before, steps = {column.name: column for column in old.table.columns}, []
    for step in table.steps:
        touched = np.zeros(table.n_rows, bool)
        if isinstance(step, Exclusion):
            touched = step.excluded({c.name: c for c in table.columns}, table.n_rows)
        elif isinstance(step, Correction) and table.column(step.column).role != "ignored":
            touched[list(step.rows)] = True
        elif isinstance(step, MissingCode) and step.column in before:
            was_there = ~before[step.column].missing[tested]
            touched[tested] = table.column(step.column).missing[tested] & was_there
        is_new = not any(_is_part_of(step, earlier) for earlier in old.table.steps)
        seen = tuple(tested[touched[tested]].tolist())
        steps.append(step.but(seen_test_rows=seen) if is_new and seen else step)
    return table.but(steps=tuple(steps))


def _is_part_of(step: Step, earlier: Step) -> bool:
    """Whether a step is an earlier one, perhaps with some of its rows taken out."""
    return step == earlier or step == earlier.moved({row: row for row in step.named_rows})


def remove_row(project: Project, row: int) -> Project:
    return remove_rows(project, [row])


def remove_rows(project: Project, rows: Collection[int]) -> Project:
    """Delete typed rows, and exclude those that came from a file."""
    old = project.dataset
    _check_rows(old.table, rows)
    typed = [row for row in rows if not old.table.is_read(row)]
    return with_edited_rows(project, table_without(old.table, rows), typed)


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
