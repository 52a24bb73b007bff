"""From a text file or a workbook to rows of cells, before anything is known of their meaning."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

import chardet
from python_calamine import CalamineError, CalamineWorkbook

from annsim.data.cells import Cell, is_missing, looks_like_number
from annsim.data.table import check_cell_count, plain
from annsim.errors import InputError
from annsim.files import read_bytes
from annsim.i18n import _

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data")
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]
SEPARATORS = ("\t", ";", ",", "|", "，", " ")  # in order of preference, where several fit
SAMPLE_ROWS = 60


@dataclass
class Grid:
    rows: list[list[Cell]]
    notes: list[str] = field(default_factory=list)
    separator: str = ""


def read_grid(path: Path, sheet: str | None = None, encoding: str | None = None) -> Grid:
    raw = read_bytes(path)
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _workbook_grid(raw, path.name, sheet)
    return text_grid(_decode(raw, path.name, encoding))


def _decode(raw: bytes, file: str, encoding: str | None) -> str:
    guess = chardet.detect(raw, include_encodings=ENCODINGS, max_bytes=max(len(raw), 1))
    chosen = encoding or guess["encoding"]
    if chosen is None:
        raise InputError(_("{file} is not a table; save it as CSV or Excel.").format(file=file))
    try:
        return raw.decode(chosen).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        message = _("{file} is not {encoding} text; save it as UTF-8 or name its encoding.")
        raise InputError(message.format(file=file, encoding=chosen)) from None


def text_grid(text: str) -> Grid:
    """Split text at whichever separator gives the most regular table of numbers."""
    separator = max(SEPARATORS, key=lambda candidate: _fitness(text[:1_000_000], candidate))
    rows: list[list[Cell]] = []
    n_cells = 0
    try:
        for row in _split(text, separator):
            rows.append(row)
            n_cells += len(row)
            check_cell_count(n_cells)
    except csv.Error:
        message = _("The quotation marks from row {row} on do not pair up; correct that row.")
        raise InputError(message.format(row=len(rows) + 1)) from None
    return Grid(rows, separator=separator)


def _split(text: str, separator: str) -> Iterator[list[Cell]]:
    lines: Iterator[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.expandtabs().strip() for line in lines)
    # An unclosed quotation mark would swallow the rest of the file without a word, so the reader
    # is shown a last line, which must come back as a row of its own.
    end = "\0end\0"
    reader = csv.reader(chain(lines, [end]), delimiter=separator, skipinitialspace=True)
    for row in reader:
        if row == [end]:
            return
        if row and row[-1].endswith(end):
            raise csv.Error
        yield list(row)


def _fitness(text: str, separator: str) -> float:
    rows: list[list[Cell]] = []
    try:
        rows.extend(islice(filter(any, _split(text, separator)), SAMPLE_ROWS))
    except csv.Error:
        if not rows:
            return 0.0
    if not rows:
        return 0.0
    width, n_regular = Counter(len(row) for row in reversed(rows)).most_common(1)[0]
    if width == 1:
        return 0.0
    cells = [cell for row in rows[-20:] for cell in row[:40] if not is_missing(cell)]
    numeric_share = sum(map(looks_like_number, cells)) / max(len(cells), 1)
    # Blanks also fall between words and between groups of digits, so they must win clearly.
    return n_regular / len(rows) * (1 + numeric_share) * (0.8 if separator == " " else 1)


def _workbook_grid(raw: bytes, file: str, sheet: str | None) -> Grid:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        names = workbook.sheet_names
        name = _named_sheet(names, sheet) if sheet else _data_sheet(workbook)
        cells = workbook.get_sheet_by_name(name, load_merged_cells=False)
        check_cell_count(cells.height * cells.width)
        rows: list[list[Cell]] = [list(row) for row in cells.to_python(skip_empty_area=False)]
    except CalamineError:
        message = _("{file} is damaged, protected or not a workbook; save it again as XLSX or CSV.")
        raise InputError(message.format(file=file)) from None
    return Grid(rows, [_("Read sheet {sheet}.").format(sheet=name)] if len(names) > 1 else [])


def _named_sheet(names: list[str], wanted: str) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    known = by_number | {plain(name): name for name in names}
    if plain(wanted) not in known:
        message = _("There is no sheet {sheet}; the sheets are {names}.")
        raise InputError(message.format(sheet=wanted, names=", ".join(names)))
    return known[plain(wanted)]


def _data_sheet(workbook: CalamineWorkbook) -> str:
    """The first sheet that is not dwarfed by another, which passes over covers and notes."""
    if len(workbook.sheet_names) == 1:
        return workbook.sheet_names[0]
    sizes = {}
    for name in workbook.sheet_names:
        rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
            nrows=SAMPLE_ROWS
        )
        sizes[name] = sum(
            1 if looks_like_number(cell) else 0.05
            for row in rows
            for cell in row[:40]
            if cell != ""
        )
    return next(name for name, size in sizes.items() if size >= max(sizes.values()) / 4)
