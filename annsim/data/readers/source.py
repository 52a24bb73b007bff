"""Opens a file or pasted text once, and finds its cells again for any reading options."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from annsim.data.readers import guesses
from annsim.data.readers.arff import is_arff, read_arff
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.delimited_text import (
    RARE_ENCODINGS,
    chosen_separator,
    decode,
    split_text,
)
from annsim.data.readers.matlab import mat_file, script
from annsim.data.readers.matlab.variables import MatlabVariables
from annsim.data.readers.options import ROW_CHOICES, ReadOptions
from annsim.data.readers.second_file import with_targets
from annsim.data.readers.sheet import Sheet
from annsim.data.readers.sheet_table import read_sheet
from annsim.data.readers.tsplib import is_tsplib
from annsim.data.readers.workbook import XLS_MAGIC, ZIP_MAGIC, Workbook
from annsim.errors import InputError
from annsim.files import read_bytes
from annsim.i18n import _

__all__ = ["SUFFIXES", "TEXT_SUFFIXES", "DataFile", "ReadOptions"]

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".dt", ".m", ".arff")
SUFFIXES = (*TEXT_SUFFIXES, ".xlsx", ".xlsm", ".xls", ".ods", ".mat")
_PROBEN1 = re.compile(
    r"bool_in=(\d+)\s+real_in=(\d+)\s+bool_out=(\d+)\s+real_out=(\d+)\s+(\w+_examples=\d+\s+)*"
)


class DataFile:
    """The content of a data file, or pasted text, before it is read as a table.

    The format is detected from the content, since a name such as data.xls is often wrong.
    """

    def __init__(self, file: str, content: bytes | str, folder: Path | None = None) -> None:
        self.folder = folder  # where a file of its targets is likely to be
        self.file, self._content = file, content
        self.name = Path(file).stem if isinstance(content, bytes) else file
        self.sheet: Sheet | None = None  # of the latest attempt, even if it held no table
        self._is_arff = False
        self._parts: Workbook | MatlabVariables | None = None
        if isinstance(content, bytes) and content.startswith((ZIP_MAGIC, XLS_MAGIC)):
            self._parts = Workbook(content, file)
        elif isinstance(content, bytes) and mat_file.is_mat_file(content, file):
            self._parts = MatlabVariables(*mat_file.read_variables(content, file))

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(path.name, read_bytes(path), path.parent)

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
            return ["sheet", "range", *ROW_CHOICES, "decimal", "transpose"]
        encoding = ["encoding"] if isinstance(self._content, bytes) else []
        if self._is_arff:
            return encoding
        return ["range", *ROW_CHOICES, *encoding, "separator", "decimal", "transpose"]

    def cells(
        self, reading: ReadOptions, skips_totals: bool = True
    ) -> tuple[UnparsedTable, ReadOptions]:
        """The cells of the table, and the options with the reader's guesses filled in."""
        read_own = partial(self._own_cells, skips_totals=skips_totals)
        if reading.targets is None:
            body, used = read_own(reading)
        else:
            second = DataFile.open(Path(reading.targets))
            read_second = partial(second.cells, skips_totals=skips_totals)
            body, used = with_targets(read_own, read_second, reading, second.file)
        if reading.range and "range" not in self.choices:
            message = _("{file} has no sheet of cells to take a range from.")
            raise InputError(message.format(file=self.file))
        return body, used

    def _own_cells(
        self, reading: ReadOptions, skips_totals: bool
    ) -> tuple[UnparsedTable, ReadOptions]:
        wanted = None if reading.sheet is None else str(reading.sheet)
        if isinstance(self._parts, MatlabVariables):
            name, body = self._parts.read(wanted, bool(reading.transpose))
            return body, replace(reading, sheet=name, transpose=bool(reading.transpose))
        if isinstance(self._parts, Workbook):
            self.sheet = None
            name, rows = self._parts.read(wanted)
            self.sheet = Sheet(rows)
            body, used = read_sheet(self.sheet, replace(reading, sheet=name), skips_totals)
            if len(self.sheets) > 1:
                body.notes.insert(0, _("Read sheet {sheet}.").format(sheet=name))
            if name in self._parts.uncalculated:
                note = _(
                    "Some formulas have no saved result, and count as missing; "
                    "open the workbook in Excel and save it again."
                )
                body.notes.insert(0, note)
            return body, used
        if isinstance(self._content, str):
            return self._text_cells(self._content, reading, skips_totals)
        text, encoding = decode(self._content, self.file, reading.encoding)
        body, used = self._text_cells(text, replace(reading, encoding=encoding), skips_totals)
        if reading.encoding is None and encoding in RARE_ENCODINGS:
            body.guesses.append(guesses.rare_encoding(encoding))
        return body, used

    def _text_cells(
        self, text: str, reading: ReadOptions, skips_totals: bool
    ) -> tuple[UnparsedTable, ReadOptions]:
        self._refuse_other_formats(text)
        if is_arff(text):
            self._is_arff = True
            body, declared = read_arff(text, self.file)
            more = [name for name in declared if name not in reading.numbers]
            return body, replace(reading, categories=(*more, *reading.categories))
        is_script = self.file.lower().endswith(".m") or script.is_matlab_text(text)
        if is_script and reading.separator is None:
            self._parts = MatlabVariables(*script.read_variables(text))
            return self._own_cells(reading, skips_totals)
        # Keep the first lines unsplit, in case splitting them fails.
        self.sheet = Sheet([line] for line in text[:100_000].splitlines())
        separator = chosen_separator(text, reading)
        self.sheet = Sheet(split_text(text, separator))
        body, used = read_sheet(self.sheet, replace(reading, separator=separator), skips_totals)
        if counts := _PROBEN1.match(text):
            _name_as_declared(body, *map(int, counts.groups()[:4]))
        return body, used

    def _refuse_other_formats(self, text: str) -> None:
        if re.match(r'\s*(\[\s*)?\{\s*"', text[:200]):  # JSON
            raise InputError(
                _("{file} is not a table; save it as CSV or Excel.").format(file=self.file)
            )
        if re.match(r"\s*(<\?xml|<html|<!doctype|<table|%PDF)", text[:200], re.IGNORECASE):
            message = _(
                "{file} is HTML, XML or PDF, not a table; open it in Excel and save it as XLSX."
            )
            raise InputError(message.format(file=self.file))
        if is_tsplib(text):
            message = _("{file} holds cities in TSPLIB's form; name it .tsp, or use annsim tsp.")
            raise InputError(message.format(file=self.file))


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
