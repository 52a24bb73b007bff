"""Opens a file or pasted text once, and finds its cells again for any reading options."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Self

from annsim.data.cells import AmbiguousTableError, Cell, DecimalMark
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.delimited_text import (
    decode,
    guess_separator,
    is_one_column_with_commas,
    split_text,
)
from annsim.data.readers.header import SAMPLE_COLUMNS, SAMPLE_ROWS, find_body
from annsim.data.readers.matlab import mat_file, script
from annsim.data.readers.matlab.variables import MatlabVariables
from annsim.data.readers.tsplib import is_tsplib
from annsim.data.readers.workbook import XLS_MAGIC, ZIP_MAGIC, Workbook
from annsim.data.table import check_cell_count
from annsim.errors import InputError
from annsim.files import read_bytes
from annsim.i18n import _

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".dt", ".m")
SUFFIXES = (*TEXT_SUFFIXES, ".xlsx", ".xlsm", ".xls", ".ods", ".mat")
ROW_CHOICES = ("header", "first_row", "last_row")
SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "blanks": " ", "space": " "}
_ARFF = re.compile(r"(?:\s|%.*+)*+@(?:relation|attribute)\b", re.IGNORECASE)  # after any comments
_PROBEN1 = re.compile(
    r"bool_in=(\d+)\s+real_in=(\d+)\s+bool_out=(\d+)\s+real_out=(\d+)\s+(\w+_examples=\d+\s+)*"
)


@dataclass(frozen=True)
class ReadOptions:
    """The options for reading a file. The reader guesses any option that is None."""

    sheet: str | None = None  # or the MATLAB variables, with commas between their names
    header: int | None = None  # the row with the names, counted from 1; 0 if there is none
    first_row: int | None = None  # of the data, counted in the same way
    last_row: int | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: DecimalMark | None = None
    transpose: bool = False
    numbers: tuple[str, ...] = ()  # columns to read as numbers, whatever words they hold
    categories: tuple[str, ...] = ()  # columns to read as categories
    exact: tuple[str, ...] = ()  # columns in which each spelling is a category of its own
    any_case: tuple[str, ...] = ()  # columns in which letter case never tells categories apart


class DataFile:
    """The content of a data file, or pasted text, before it is read as a table.

    The format is detected from the content, since a name such as data.xls is often wrong.
    """

    def __init__(self, file: str, content: bytes | str) -> None:
        self.file, self._content = file, content
        self.name = Path(file).stem if isinstance(content, bytes) else file
        self.top_rows: list[list[Cell]] = []  # from the latest attempt, even if it failed
        self._parts: Workbook | MatlabVariables | None = None
        if isinstance(content, bytes) and content.startswith((ZIP_MAGIC, XLS_MAGIC)):
            self._parts = Workbook(content, file)
        elif isinstance(content, bytes) and mat_file.is_mat_file(content, file):
            self._parts = MatlabVariables(*mat_file.read_variables(content, file))

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(path.name, read_bytes(path))

    @property
    def sheets(self) -> list[str]:
        """The names of the worksheets, or of the sets of MATLAB variables."""
        return self._parts.sheets if self._parts else []

    @property
    def choices(self) -> list[str]:
        """The names of the fields of `ReadOptions` that apply to this file's format."""
        if isinstance(self._parts, MatlabVariables):
            return ["sheet", "transpose"]
        if isinstance(self._parts, Workbook):
            return ["sheet", *ROW_CHOICES, "decimal", "transpose"]
        encoding = ["encoding"] if isinstance(self._content, bytes) else []
        return [*ROW_CHOICES, *encoding, "separator", "decimal", "transpose"]

    def cells(self, reading: ReadOptions) -> tuple[UnparsedTable, ReadOptions]:
        """The cells of the table, and the options with the reader's guesses filled in."""
        wanted = None if reading.sheet is None else str(reading.sheet)
        if isinstance(self._parts, MatlabVariables):
            sheet, body = self._parts.read(wanted, reading.transpose)
            return body, replace(reading, sheet=sheet)
        if isinstance(self._parts, Workbook):
            sheet, rows = self._parts.read(wanted)
            body, used = self._find_table(rows, replace(reading, sheet=sheet))
            if len(self.sheets) > 1:
                body.notes.insert(0, _("Read sheet {sheet}.").format(sheet=sheet))
            if sheet in self._parts.uncalculated:
                note = _(
                    "Some formulas have no saved result, and count as missing; "
                    "open the workbook in Excel and save it again."
                )
                body.notes.insert(0, note)
            return body, used
        if isinstance(self._content, str):
            return self._text_cells(self._content, reading)
        text, encoding = decode(self._content, self.file, reading.encoding)
        return self._text_cells(text, replace(reading, encoding=encoding))

    def _text_cells(self, text: str, reading: ReadOptions) -> tuple[UnparsedTable, ReadOptions]:
        if re.match(r'\s*(\[\s*)?\{\s*"', text[:200]):  # JSON
            raise InputError(
                _("{file} is not a table; save it as CSV or Excel.").format(file=self.file)
            )
        if re.match(r"\s*(<\?xml|<html|<!doctype|<table|%PDF)", text[:200], re.IGNORECASE):
            message = _(
                "{file} is HTML, XML or PDF, not a table; open it in Excel and save it as XLSX."
            )
            raise InputError(message.format(file=self.file))
        if _ARFF.match(text):
            message = _("{file} is in Weka's ARFF format; open it in Weka and save it as CSV.")
            raise InputError(message.format(file=self.file))
        if is_tsplib(text):
            message = _("{file} holds cities in TSPLIB's form; name it .tsp, or use annsim tsp.")
            raise InputError(message.format(file=self.file))
        is_script = self.file.lower().endswith(".m") or script.is_matlab_text(text)
        if is_script and reading.separator is None:
            self._parts = MatlabVariables(*script.read_variables(text))
            return self.cells(reading)
        # Keep the unsplit lines as the top rows, in case splitting them fails.
        self.top_rows = [[line] for line in text[:10_000].splitlines()[:SAMPLE_ROWS]]
        separator = _separator(text, reading)
        rows = split_text(text, separator)
        body, used = self._find_table(rows, replace(reading, separator=separator))
        if declared := _PROBEN1.match(text):
            _name_as_declared(body, *map(int, declared.groups()[:4]))
        return body, used

    def _find_table(
        self, rows: Iterable[list[Cell]], reading: ReadOptions
    ) -> tuple[UnparsedTable, ReadOptions]:
        rows = iter(_transposed(list(rows)) if reading.transpose else rows)
        top = list(islice(rows, SAMPLE_ROWS))
        self.top_rows = [row[:SAMPLE_COLUMNS] for row in top]
        body, header = find_body(
            chain(top, rows), reading.header, reading.first_row, reading.last_row
        )
        if not (header or reading.transpose) and len(body.columns) > 2 * len(body.row_numbers) > 2:
            body.notes.append(_("If the samples are the columns and not the rows, transpose it."))
        first, last = body.row_numbers[0], body.row_numbers[-1]
        return body, replace(reading, header=header, first_row=first, last_row=last)


def _separator(text: str, reading: ReadOptions) -> str:
    if reading.separator:
        return SEPARATOR_WORDS.get(reading.separator, reading.separator)
    guess = guess_separator(text)
    if guess != "," or reading.decimal == "." or not is_one_column_with_commas(text):
        return guess
    if reading.decimal is None:
        message = _(
            "The commas could mark decimals or separate two columns; "
            "say which is the decimal mark (--decimal)."
        )
        raise AmbiguousTableError(message)
    return ";"


def _transposed(rows: list[list[Cell]]) -> list[list[Cell]]:
    width = max(map(len, rows), default=0)
    check_cell_count(len(rows) * width)
    # A title above the table would become a column, and hide the names.
    top = next((at for at, row in enumerate(rows) if len(row) - row.count("") > 1), 0)
    return [list(row) for row in zip_longest(*rows[top:], fillvalue="")]


def _name_as_declared(body: UnparsedTable, *counts: int) -> None:
    """Set the roles and the targets' names from the counts at the top of a PROBEN1 .dt file.

    The counts are of Boolean inputs, real inputs, Boolean outputs and real outputs.
    """
    n_inputs, n_targets = sum(counts[:2]), sum(counts[2:])
    if n_inputs + n_targets == len(body.names) and not body.has_names:
        body.names[n_inputs:] = [f"y{number}" for number in range(1, n_targets + 1)]
        body.roles = ["input"] * n_inputs
        body.roles += ["target"] * n_targets
        body.notes = [_("The lines above the numbers say which are inputs and which are targets.")]
