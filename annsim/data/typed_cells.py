"""Applies cells that are typed or pasted to a table, or to cells that are not yet parsed."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from annsim.data.cells import (
    MISSING,
    AmbiguousTableError,
    Cell,
    Cells,
    cell_text,
    evident_mark,
    looks_like_number,
    read_column,
    unusable_rows,
)
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.column_names import distinct_names
from annsim.data.readers.delimited_text import guess_separator, split_text
from annsim.data.readers.matlab.script import is_matlab_text
from annsim.data.readers.source import DataFile, ReadOptions
from annsim.data.table import Column, Table, check_cell_count, number_text, plain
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


def table_with(table: Table, top: int, block: Block) -> Table:
    """The table with `block` written from row `top` down. Rows are added as needed."""
    if max(block, default=0) >= len(table.columns):
        message = _("The cells reach past the last column; paste them further to the left.")
        raise InputError(message)
    n_rows = max(table.n_rows, top + _height(block))
    check_cell_count(n_rows * len(table.columns))
    columns = list(table.columns)
    if n_rows > table.n_rows:
        gap = np.full(n_rows - table.n_rows, np.nan)
        columns = [column.but(values=np.append(column.values, gap)) for column in columns]
    for place, cells in block.items():
        write = _with_labels if columns[place].is_text else _with_numbers
        columns[place] = write(columns[place], top, cells)
    return table.but(columns=tuple(columns))


def _with_numbers(column: Column, top: int, cells: Sequence[Cell]) -> Column:
    """A numeric column with `cells` written from row `top` down."""
    with asking_to_retype_numbers():
        typed = read_column(column.name, cells, evident_mark(cells), "number")
    if rows := unusable_rows(typed, cells):
        message = _("Column {name} holds numbers, and “{word}” is not one.")
        raise InputError(message.format(name=column.name, word=cell_text(cells[rows[0]])[:40]))
    values = column.values.copy()
    values[top : top + len(cells)] = typed.values
    return column.but(values=values)


def _with_labels(column: Column, top: int, cells: Sequence[Cell]) -> Column:
    """A text column with `cells` written from row `top` down. New text becomes a new label."""
    labels, values = list(column.labels), column.values.copy()
    codes = dict.fromkeys(MISSING, np.nan) | {plain(text): at for at, text in enumerate(labels)}
    for row, text in enumerate(map(cell_text, cells), top):
        if text.replace(".", "", 1).isdecimal() and number_text(float(text)) in codes:
            text = text if text in codes else number_text(float(text))  # class 2, pasted as 2.0
        if plain(text) not in codes:
            codes[plain(text)] = len(labels)
            labels.append(text)
        values[row] = codes[plain(text)]
    return column.but(labels=tuple(labels), values=values)


def table_without(table: Table, rows: Collection[int]) -> Table:
    gone = list(rows)
    return table.with_columns(c.but(values=np.delete(c.values, gone)) for c in table.columns)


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


def body_renamed(body: UnparsedTable, place: int, name: str) -> UnparsedTable:
    """The cells with a new name for the column at index `place`."""
    names = [*body.names[:place], " ".join(name.split()), *body.names[place + 1 :]]
    names = distinct_names(names)
    units = {new: body.units.get(old, "") for old, new in zip(body.names, names, strict=True)}
    return replace(body, names=names, units=units, has_names=True)


def body_without_column(body: UnparsedTable, place: int) -> UnparsedTable:
    if len(body.names) == 1:
        raise InputError(_("A table needs at least one column."))
    names, columns = list(body.names), list(body.columns)
    del names[place], columns[place]
    return replace(body, names=names, columns=columns, roles=None)
