"""From a file, pasted text, an array or a data frame to a table with a first guess at each role."""

import re
from dataclasses import dataclass
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from annsim.data.cells import DecimalMark, evident_mark, read_column
from annsim.data.grid import Grid, read_grid, text_grid
from annsim.data.header import Body, find_body
from annsim.data.table import Column, Table, check_cell_count, plain
from annsim.errors import InputError
from annsim.i18n import _

ID_NAME = re.compile(
    r"(.*[ _])?id|no|#|index|row|name|unnamed: 0|(样本|样品|试验|实验)?[编序]号|姓名"
)


@dataclass(frozen=True)
class Reading:
    """What the user can overrule about how a file is read. None leaves it to the reader."""

    sheet: str | None = None
    header: int | None = None  # the row with the names, counted from 1; 0 if there is none
    encoding: str | None = None
    decimal: DecimalMark | None = None
    transpose: bool = False


def read_table(path: str | PathLike[str], **reading: Any) -> Table:
    """Read a CSV, text or Excel file. The keywords are the fields of `Reading`."""
    return read_with_cells(Path(path), Reading(**reading))[0]


def read_with_cells(path: Path, reading: Reading) -> tuple[Table, Body]:
    """The table, and the cells as the file has them, for writing them out again unchanged."""
    return _interpret(read_grid(path, reading.sheet, reading.encoding), path.stem, reading)


def table_from_text(text: str, name: str) -> Table:
    """Read cells that were copied from a spreadsheet."""
    return _interpret(text_grid(text), name, Reading())[0]


def _interpret(grid: Grid, name: str, reading: Reading) -> tuple[Table, Body]:
    rows = grid.rows
    if reading.transpose:
        check_cell_count(len(rows) * max(map(len, rows), default=0))
        rows = [list(row) for row in zip_longest(*rows, fillvalue="")]
    body = find_body(rows, reading.header)
    mark = reading.decimal or evident_mark(c for cells in body.columns[:200] for c in cells[:50])
    if mark is None and grid.separator == ",":
        mark = "."
    read = [read_column(*pair, mark) for pair in zip(body.names, body.columns, strict=True)]
    notes = [*grid.notes, *body.notes, *(note for _column, note in read if note)]
    return _with_guessed_roles(
        name, [column for column, _note in read], notes, body.has_names
    ), body


def as_table(data: Any) -> Table:
    """A table from whatever a Python user has: a path, a data frame, a dict, or rows of values."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | PathLike):
        return read_table(data)
    has_names = hasattr(data, "keys")
    if has_names:
        named = {str(name): np.asarray(data[name]) for name in data.keys()}  # noqa: SIM118
    else:
        rows = data if isinstance(data, np.ndarray) else np.array(data, object)
        if rows.ndim not in (1, 2) or rows.size == 0:
            raise InputError(_("Give the data as rows of equal length, one for each sample."))
        named = {f"x{i}": cells for i, cells in enumerate(rows.reshape(len(rows), -1).T, 1)}
    columns = [column_from_array(name, cells) for name, cells in named.items()]
    return _with_guessed_roles("", columns, [], has_names)


def column_from_array(name: str, cells: np.ndarray) -> Column:
    if cells.dtype.kind in "fiu":
        return Column.checked(name=name, values=cells)
    return read_column(name, [str(cell) if cell is not None else "" for cell in cells], ".")[0]


def _with_guessed_roles(name: str, columns: list[Column], notes: list[str], named: bool) -> Table:
    """Leave out row numbers, names and dates, and take the last column left for the target."""
    excuses = {column.name: _why_not_an_input(column, column is columns[0]) for column in columns}
    if sum(not excuse for excuse in excuses.values()) < 2:
        # With nothing else to learn from, 1, 2, 3, … is the x of a curve, not a row number.
        excuses |= {c.name: "" for c in columns if not c.is_text and not c.missing.all()}
    usable = [column.name for column in columns if not excuses[column.name]]
    guessed = []
    for column in columns:
        if excuses[column.name]:
            notes.append(excuses[column.name].format(name=column.name))
            column = column.but(role="ignored")
        elif len(usable) > 1 and column.name == usable[-1]:
            column = column.but(role="target")
        guessed.append(column)
    return Table.checked(name=name, columns=tuple(guessed), notes=tuple(notes), has_names=named)


def _why_not_an_input(column: Column, is_first: bool) -> str:
    present = column.values[~column.missing]
    if present.size == 0:
        return _("Column {name} is empty, and is ignored.")
    if column.kind == "date":
        return _("Column {name} holds dates or times, and is ignored.")
    n_distinct = np.unique(present).size
    if column.is_text and (
        n_distinct == present.size > 4 or n_distinct > max(20, present.size / 2)
    ):
        return _("Column {name} holds names, not categories, and is ignored.")
    counts_up = present.size > 4 and not column.is_text and (np.diff(present) == 1).all()
    # Among the measurements, a count that starts elsewhere is one of them, as a year is.
    counts_rows = counts_up and (is_first or present[0] in (0, 1))
    if counts_rows or (ID_NAME.fullmatch(plain(column.name)) and n_distinct > 0.8 * present.size):
        return _("Column {name} only numbers the rows, and is ignored.")
    return ""
