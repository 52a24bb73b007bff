"""Reads a file, pasted text, an array or a data frame as a table, and guesses the roles."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from annsim.data.cells import (
    AmbiguousTableError,
    DecimalMark,
    Kind,
    cell_text,
    evident_mark,
    looks_like_number,
    read_column,
    unusable_rows,
    with_unit,
)
from annsim.data.column import Column, Role, plain
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.source import DataFile, ReadOptions
from annsim.data.table import Table, check_cell_count, is_target_name
from annsim.errors import InputError
from annsim.i18n import _, ngettext, short_listing

__all__ = ["ReadOptions", "ReadResult", "as_table", "column_from_array", "read", "read_table"]

FEW_VALUES, MOST_NAMED = 4, 8
ID_NAME = re.compile(
    r"(.*[ _])?(id|no)|#|index|row|name|unnamed: 0|run|sample|specimen"
    r"|(样本|样品|试验|实验|试件|试样)?[编序]号|(样本|样品|试验|实验)号|姓名"
)
CAMEL_ID_NAME = re.compile(r".*[a-z]I[Dd]")  # SampleID, but not acid
DATE_NAME = re.compile(r"(.*[ _])?date|timestamp|.*日期")
REMARK_NAME = re.compile(r"(remark|comment|note)s?|备注|说明|注释")


@dataclass(frozen=True)
class ReadResult:
    """The result of reading a file: the table, its unparsed cells, and the options used."""

    table: Table
    body: UnparsedTable
    reading: ReadOptions


def read_table(path: str | PathLike[str], **reading: Any) -> Table:
    """Read a text file, a workbook or a .mat file. The keywords are the fields of `ReadOptions`."""
    return read(DataFile.open(Path(path)), ReadOptions(**reading)).table


def read(source: DataFile, reading: ReadOptions) -> ReadResult:
    """Read an opened file with the given options."""
    return interpret(source.name, *source.cells(reading))


def interpret(name: str, body: UnparsedTable, reading: ReadOptions) -> ReadResult:
    """Read each column's cells as numbers or categories, and guess its role."""
    mark = decimal_mark(body, reading)
    kinds = _kinds(reading)
    columns = []
    for heading, cells in zip(body.names, body.columns, strict=True):
        column = read_column(heading, cells, mark, kinds.get(plain(heading)))
        columns.append(with_unit(column, body.units.get(heading, ""), cells))
    notes = [*unusable_notes(columns, body), *_missing_notes(columns, body), *body.notes]
    table = _with_guessed_roles(name, columns, notes, body.has_names, body.roles)
    table.named(list(kinds))  # refuses a name that is no column's
    return ReadResult(table, body, replace(reading, decimal=mark))


def decimal_mark(body: UnparsedTable, reading: ReadOptions) -> DecimalMark | None:
    """The file's decimal mark: from the options, the cells or the separator. None if unknown."""
    if reading.decimal not in (None, ".", ","):
        raise InputError(_("The decimal mark must be a point or a comma."))
    cells = (
        cell for row in zip(*(c[:50] for c in body.columns[:200]), strict=True) for cell in row
    )
    mark = reading.decimal or evident_mark(cells) or ("." if reading.separator == "," else None)
    if mark is None and reading.separator == ";":
        # Semicolons are used where the comma marks decimals, and there 1.250 is over a thousand.
        for name, column in zip(body.names, body.columns, strict=True):
            dotted = [c for c in column[:50] if "." in cell_text(c) and looks_like_number(c)]
            if dotted and not (mark := mark or evident_mark(column)):
                message = _(
                    "In column {name}, the point in {cell} could mark decimals or thousands; "
                    "say which is the decimal mark (--decimal)."
                )
                raise AmbiguousTableError(message.format(name=name, cell=cell_text(dotted[0])))
    return mark


def _kinds(reading: ReadOptions) -> Mapping[str, Kind]:
    """The kinds that the options set, by `plain` column name."""
    given: dict[Kind, Sequence[str]] = {"number": reading.numbers, "category": reading.categories}
    return {
        plain(name): kind
        for kind, names in given.items()
        for name in ([names] if isinstance(names, str) else names)
    }


def unusable_notes(columns: Sequence[Column], body: UnparsedTable) -> list[str]:
    """A note for each numeric column in which some cells could not be read as numbers."""
    notes = []
    for column in columns:
        cells = body.cells_of(column.name)
        if rows := unusable_rows(column, cells):
            note = ngettext(
                "Column {name}: “{word}” in row {row} is not a number, and counts as missing.",
                "Column {name}: {count} cells are not numbers, and count as missing; "
                "the first is “{word}” in row {row}.",
                len(rows),
            )
            word, row = cell_text(cells[rows[0]])[:40], body.row_numbers[rows[0]]
            notes.append(note.format(name=column.name, count=len(rows), word=word, row=row))
    return notes


def _missing_notes(columns: Sequence[Column], body: UnparsedTable) -> list[str]:
    """Notes that list the rows in which each column has no value.

    A column that is mostly empty, such as a column of remarks, needs no note.
    """
    notes: list[str] = []
    for column in columns:
        already_noted = unusable_rows(column, body.cells_of(column.name))
        rows = np.setdiff1d(np.flatnonzero(column.missing), already_noted)
        if 0 < rows.size <= column.values.size / 2 and len(notes) < MOST_NAMED:
            note = ngettext(
                "Column {name} has no value in row {rows}.",
                "Column {name} has no value in rows {rows}.",
                rows.size,
            )
            numbers = [str(body.row_numbers[row]) for row in rows[: MOST_NAMED + 1]]
            notes.append(note.format(name=column.name, rows=short_listing(numbers, MOST_NAMED)))
    handling = _(
        "A missing input takes the median, or the commonest class, of the training rows; "
        "a row without a target is left out."
    )
    return [*notes, handling] if notes else []


def as_table(data: Any) -> Table:
    """A table from whatever a Python user has: a path, a data frame, a dict, or rows of values."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | PathLike):
        return read_table(data)
    if hasattr(data, "to_frame") and not all(isinstance(key, str) for key in data.index):
        data = data.to_frame()  # a series is a column, unless its index holds names
    has_names = hasattr(data, "keys")
    if has_names:
        named = {str(name): np.atleast_1d(data[name]) for name in data.keys()}  # noqa: SIM118
    else:
        rows = data if isinstance(data, np.ndarray) else np.array(data, object)
        is_ragged = rows.ndim == 1 and rows.dtype == object and any(map(np.ndim, rows))
        if rows.ndim not in (1, 2) or rows.size == 0 or is_ragged:
            raise InputError(_("Give the data as rows of equal length, one for each sample."))
        check_cell_count(rows.size)
        named = {f"x{i}": cells for i, cells in enumerate(rows.reshape(len(rows), -1).T, 1)}
    columns = [column_from_array(name, cells) for name, cells in named.items()]
    return _with_guessed_roles("", columns, [], has_names)


def column_from_array(name: str, cells: np.ndarray) -> Column:
    """A column from an array. Anything but an array of numbers is parsed as text."""
    if cells.dtype.kind in "fiu":
        return Column.checked(name=name, values=cells)
    return read_column(name, [str(cell) if cell is not None else "" for cell in cells], ".")


def _with_guessed_roles(
    name: str, columns: list[Column], notes: list[str], named: bool, roles: list[Role] | None = None
) -> Table:
    """Leave out row numbers, names and dates, and choose the target among the rest."""
    if roles is None:
        reasons = {c.name: _why_not_an_input(c, c is columns[0]) for c in columns}
        if sum(not reason for reason in reasons.values()) < 2:
            # With nothing else to learn from, 1, 2, 3, … is the x of a curve, not a row number.
            reasons |= {c.name: "" for c in columns if not c.is_text and not c.missing.all()}
        notes += [reason.format(name=name) for name, reason in reasons.items() if reason]
        targets = _likely_targets([c for c in columns if not reasons[c.name]])
        roles = [
            "ignored" if reasons[c.name] else "target" if c.name in targets else "input"
            for c in columns
        ]
    pairs = zip(columns, roles or (), strict=True)
    guessed = tuple(each if role == each.role else each.but(role=role) for each, role in pairs)
    notes += _constant_notes(guessed)
    table = Table.checked(name=name, columns=guessed, notes=tuple(notes), has_names=named)
    return table.but(read_rows=(0, table.n_rows))


def _constant_notes(columns: Sequence[Column]) -> list[str]:
    """A note that names the inputs that never change, if there are any.

    They stay inputs, because a blank corner of an image is still part of the image.
    """
    inputs = [c for c in columns if c.role == "input" and (~c.missing).sum() > FEW_VALUES]
    names = [c.name for c in inputs if np.nanmin(c.values) == np.nanmax(c.values)]
    note = _("Inputs that never change, and so tell the model nothing: {names}.")
    return [note.format(names=short_listing(names, MOST_NAMED))] if names else []


def _likely_targets(columns: list[Column]) -> set[str]:
    """Guess the names of the targets.

    They are the y columns among x1, x2, …, or a column with a name such as "target", or else the
    last column that varies.
    """
    names = [column.name for column in columns]
    if len(names) < 2:
        return set()
    others = {name for name in names if not re.fullmatch(r"x_?\d*", plain(name))}
    if 0 < len(others) < len(names) and all(re.fullmatch(r"y_?\d*", plain(n)) for n in others):
        return others
    called = filter(is_target_name, reversed(names))
    varying = (c.name for c in reversed(columns[1:]) if np.nanmin(c.values) < np.nanmax(c.values))
    return {next(chain(called, varying), names[-1])}


def _why_not_an_input(column: Column, is_first: bool) -> str:
    """The reason to ignore a column, with {name} still to be filled in, or "" to keep it."""
    present = column.values[~column.missing]
    if present.size == 0:
        return _("Column {name} is empty, and is ignored.")
    is_day_number = not column.is_text and present.min() > 10_000  # Excel's serial day, or 20260131
    if column.kind == "date" or (is_day_number and DATE_NAME.fullmatch(plain(column.name))):
        return _("Column {name} holds dates or times, and is ignored.")
    if column.is_text and REMARK_NAME.fullmatch(plain(column.name)):
        return _("Column {name} holds remarks, and is ignored.")
    is_named_id = ID_NAME.fullmatch(plain(column.name)) or CAMEL_ID_NAME.fullmatch(column.name)
    n_distinct = np.unique(present).size if column.is_text or is_named_id else 0
    if column.is_text and (
        n_distinct == present.size > 4 or n_distinct > max(20, present.size / 2)
    ):
        return _("Column {name} holds names, not categories, and is ignored.")
    counts_up = present.size > 4 and not column.is_text and (present[1:] == present[:-1] + 1).all()
    # After the first column, a count that starts at neither 0 nor 1 is data, such as a year.
    counts_rows = counts_up and (is_first or present[0] in (0, 1))
    if counts_rows or (is_named_id and n_distinct > 0.8 * present.size and not (present % 1).any()):
        return _("Column {name} only numbers the rows, and is ignored.")
    return ""
