"""Applies cells that are typed or pasted to a table, or to cells that are not yet parsed."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from annsim.data.cells import (
    AmbiguousTableError,
    Cell,
    Cells,
    cell_text,
    evident_mark,
    is_missing_label,
    looks_like_number,
)
from annsim.data.column import Column, Spellings, number_text, plain
from annsim.data.parsing import parse_column, read_column, unusable_rows
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.column_names import distinct_names
from annsim.data.readers.delimited_text import guess_separator, split_text
from annsim.data.readers.matlab.script import is_matlab_text
from annsim.data.readers.source import DataFile, ReadOptions
from annsim.data.steps.apply import corrected, derived_column_error, with_step, with_steps_over
from annsim.data.steps.kinds import ExcludedRows
from annsim.data.table import Table, check_cell_count
from annsim.errors import InputError
from annsim.i18n import _

Block = Mapping[int, Sequence[Cell]]  # a run of cells for each column index


def pasted_block(text: str, names: Sequence[str], left: int) -> Block:
    """Split pasted text into cells, and decide which column each cell goes to.

    If the first pasted row holds column `names`, the cells go to the columns of those names.
    Otherwise they fill the columns from the index `left` rightwards.
    """
    if is_matlab_text(text):
        matrix, _used = DataFile("", text).cells(ReadOptions())
        return {left + offset: list(cells) for offset, cells in enumerate(matrix.columns)}
    lines = text.splitlines()
    # A spreadsheet's cells come with tabs, or as one column, in which a comma is no separator.
    is_one_column = all(looks_like_number(line) for line in lines[1:60] or lines if line)
    is_sheet = "\t" in text or is_one_column or (len(lines) == 1 and text[:1].isalpha())
    rows = list(split_text(text, "\t" if is_sheet else guess_separator(text)))
    while rows and not any(rows[-1]):
        rows.pop()
    if not rows:
        raise InputError(_("There is nothing to paste; copy some cells first."))
    check_cell_count(len(rows) * max(map(len, rows)))
    columns = list(zip_longest(*(row or [""] for row in rows), fillvalue=""))
    places = {plain(name): at for at, name in enumerate(names) if not looks_like_number(name)}
    named = {places[key]: c[1:] for c in columns if (key := plain(cell_text(c[0]))) in places}
    if len(rows) > 1 and 2 * len(named) >= min(len(columns), len(names)):
        return named
    return dict(enumerate(columns, left))


@contextmanager
def asking_to_retype_numbers() -> Iterator[None]:
    """Replace the error about an ambiguous decimal mark with a request to retype the number.

    The original error points to an option for reading files, which typed cells do not have.
    """
    try:
        yield
    except AmbiguousTableError:
        message = _("A comma as in 1,250 could mark decimals or thousands; write 1.25 or 1250.")
        raise InputError(message) from None


def _height(block: Block) -> int:
    return max(map(len, block.values()), default=0)


# Edits to a parsed table. A column keeps its kind, and refuses a cell that it cannot hold.


def table_with(table: Table, rows: int | Sequence[int], block: Block) -> Table:
    """The table with `block` written into some rows, or from one row down.

    Rows are added as needed. A row that came from a file gets a correction, as a step.
    """
    if max(block, default=0) >= len(table.columns):
        message = _("The cells reach past the last column; paste them further to the left.")
        raise InputError(message)
    rows = range(rows, rows + _height(block)) if isinstance(rows, int | np.integer) else rows
    n_rows = max(table.n_rows, max(rows, default=-1) + 1)
    check_cell_count(n_rows * len(table.columns))
    as_read = {column.name: _lengthened(column, n_rows) for column in table.columns_as_read()}
    steps, kinds = table.steps, []
    for place, cells in block.items():
        column = table.columns[place]
        if column.name in table.derivations:
            if len(block) > 1:
                continue  # whole rows were pasted, and this cell follows from the others
            raise derived_column_error(column.name)
        if not column.is_text and as_read[column.name].missing.all():  # the first cells decide
            with asking_to_retype_numbers():
                if read_column(column.name, cells, evident_mark(cells)).is_text:
                    column = as_read[column.name] = as_read[column.name].as_category()
                    kinds.append(column)
        new = dict(zip(rows, _parsed(column, cells), strict=False))
        typed = {row: cell for row, cell in new.items() if not table.is_read(row)}
        if typed:
            as_read[column.name] = as_read[column.name].with_cells(typed, typed.values())
        read = {row: cell for row, cell in new.items() if row not in typed}
        steps = corrected(steps, as_read[column.name], read)
    return with_steps_over(table, list(as_read.values()), steps, kinds)


def _lengthened(column: Column, n_rows: int) -> Column:
    gap = np.full(n_rows - column.values.size, np.nan)
    return column.but(values=np.append(column.values, gap)) if gap.size else column


def _parsed(column: Column, cells: Sequence[Cell]) -> list[float | str | None]:
    """Typed cells as the numbers or labels of a column, with None for a missing one."""
    if column.is_text:
        return _labels(column, cells)
    with asking_to_retype_numbers():
        typed = parse_column(
            column.name, cells, evident_mark(cells), "number", unit=column.unit
        ).column
    if rows := unusable_rows(typed, cells):
        message = _("Column {name} holds numbers, and “{word}” is not one.")
        raise InputError(message.format(name=column.name, word=cell_text(cells[rows[0]])[:40]))
    return [None if math.isnan(value) else value for value in typed.values.tolist()]


def _labels(column: Column, cells: Sequence[Cell]) -> list[float | str | None]:
    """Each cell as the label of a text column that it stands for, or else as a new label."""
    known = Spellings(column.labels)
    found: dict[str, str | None] = {}
    new: dict[str, str] = {}  # by their plain form
    for text in dict.fromkeys(map(cell_text, cells)):
        place = known.place_of(text)
        if place is None and text.replace(".", "", 1).isdecimal():
            place = known.place_of(number_text(float(text)))  # class 2, pasted as 2.0
        if place is not None:
            found[text] = column.labels[place]
        else:
            found[text] = None if is_missing_label(text) else new.setdefault(plain(text), text)
    return [found[cell_text(cell)] for cell in cells]


def table_without(table: Table, rows: Collection[int]) -> Table:
    """The table without some rows. One that came from a file is excluded, and keeps its number."""
    if read := tuple(sorted(row for row in rows if table.is_read(row) and not table.excluded[row])):
        table = with_step(table, ExcludedRows(rows=read))
    typed = [row for row in rows if not table.is_read(row)]
    return table.take(np.delete(np.arange(table.n_rows), typed)) if typed else table


# Edits to cells that are not yet parsed. They accept whatever is typed.


def blank_body(names: Sequence[str]) -> UnparsedTable:
    """Columns with these names and no rows."""
    return UnparsedTable(list(names), [() for _name in names], True, ())


def body_with(body: UnparsedTable, top: int, block: Block) -> UnparsedTable:
    """The cells with `block` written from row `top` down. Rows and columns are added as needed."""
    n_rows = max(len(body.row_numbers), top + _height(block))
    n_new = max(max(block, default=0) + 1 - len(body.names), 0)
    check_cell_count(n_rows * (len(body.names) + n_new))
    columns: list[Cells] = []
    for place, cells in enumerate([*body.columns, *[()] * n_new]):
        if place in block or len(cells) < n_rows:
            cells = [*cells, *[""] * (n_rows - len(cells))]
            written = block.get(place, ())
            cells[top : top + len(written)] = written
        columns.append(cells)
    names = distinct_names([*body.names, *[""] * n_new])
    return replace(body, names=names, columns=columns, row_numbers=range(1, n_rows + 1), roles=None)


def body_without(body: UnparsedTable, rows: Collection[int]) -> UnparsedTable:
    kept = sorted(set(range(len(body.row_numbers))) - set(rows))
    columns: list[Cells] = [[cells[row] for row in kept] for cells in body.columns]
    return replace(body, columns=columns, row_numbers=range(1, len(kept) + 1))
