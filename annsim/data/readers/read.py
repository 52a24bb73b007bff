"""Reads a file, pasted text, an array or a data frame as a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from annsim.data.cells import (
    AmbiguousTableError,
    DecimalMark,
    Kind,
    cell_text,
    evident_mark,
    looks_like_number,
)
from annsim.data.column import Column, Spellings
from annsim.data.missing_notes import missing_notes
from annsim.data.parsing import parse_column, with_unit
from annsim.data.readers.cell_checks import cell_checks
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.frames import frame_cells
from annsim.data.readers.roles import with_roles_guessed
from annsim.data.readers.source import DataFile, ReadOptions
from annsim.data.spellings import Merging
from annsim.data.table import Table, no_column_error
from annsim.errors import InputError
from annsim.i18n import _

__all__ = ["ReadOptions", "ReadResult", "as_table", "column_from_array", "read", "read_table"]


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


def as_table(data: Any) -> Table:
    """A table from whatever a Python user has: a path, a data frame, a dict, or rows of values."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | PathLike):
        return read_table(data)
    return interpret("", *frame_cells(data)).table


def as_plain_table(data: Any) -> Table:
    """Like `as_table`, but no role is guessed."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | PathLike):
        source = DataFile.open(Path(data))
        return parse(source.name, *source.cells(ReadOptions())).table
    return parse("", *frame_cells(data, keeps_dates=False)).table


def column_from_array(name: str, cells: Any) -> Column:
    """A column from an array, a list or a series."""
    return as_plain_table({name: cells}).columns[0]


def interpret(name: str, body: UnparsedTable, reading: ReadOptions) -> ReadResult:
    """Read each column's cells as numbers or categories, and guess its role."""
    found = parse(name, body, reading)
    table = with_roles_guessed(found.table, body.roles, found.reading.numbers, body.targets)
    table = table.but(notes=(*missing_notes(table), *body.notes))
    if added := table.columns[len(body.names) :]:  # the class that one-hot columns stand for
        texts = [[column.text_at(row) for row in range(table.n_rows)] for column in added]
        names = [column.name for column in table.columns]
        body = replace(body, names=names, columns=[*body.columns, *texts])
    return ReadResult(table, body, found.reading)


def parse(name: str, body: UnparsedTable, reading: ReadOptions) -> ReadResult:
    """Read each column's cells as numbers or categories. Every column is an input."""
    reading = replace(
        reading,
        decimal=decimal_mark(body, reading),
        numbers=_own_names(body, reading.numbers),
        categories=_own_names(body, reading.categories),
        exact=_own_names(body, reading.exact),
        any_case=_own_names(body, reading.any_case),
    )
    kinds: dict[str, Kind] = dict.fromkeys(reading.numbers, "number")
    kinds |= dict.fromkeys(reading.categories, "category")
    merging: dict[str, Merging] = dict.fromkeys(reading.any_case, "any_case")
    merging |= dict.fromkeys(reading.exact, "exact")
    columns, guesses = [], list(body.guesses)
    for heading, cells in zip(body.names, body.columns, strict=True):
        how = kinds.get(heading), merging.get(heading, "words")
        parsed = parse_column(heading, cells, reading.decimal, *how)
        parsed = with_unit(parsed, body.units.get(heading, ""), cells)
        columns.append(parsed.column)
        guesses += cell_checks(parsed, cells, reading)
    table = Table.checked(
        name=name,
        columns=tuple(columns),
        has_names=body.has_names,
        guesses=tuple(guesses),
        read_rows=(0, columns[0].values.size if columns else 0),
    )
    return ReadResult(table, body, reading)


def _own_names(body: UnparsedTable, given: str | Sequence[str]) -> tuple[str, ...]:
    """The names of the columns that an option names, as the file spells them."""
    names, spellings = [], Spellings(body.names if given else ())
    for name in [given] if isinstance(given, str) else given:
        if (place := spellings.place_of(name)) is None:
            raise no_column_error(name, body.names)
        names.append(body.names[place])
    return tuple(names)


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
