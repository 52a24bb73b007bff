"""Writing rows as CSV that Excel opens correctly."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from annsim.data.cells import Cell, cell_text, looks_like_number
from annsim.files import replacing


def _as_text(cell: Cell) -> str:
    """A spreadsheet would run text such as =1+1 or -cmd, but shows it after an apostrophe."""
    text = cell_text(cell)
    is_formula = len(text) > 1 and text[0] in "=+-@" and not looks_like_number(text)
    return f"'{text}" if is_formula and text != "--" else text


def write_csv(stream: TextIO, rows: Iterable[Sequence[Cell]]) -> None:
    csv.writer(stream, lineterminator="\n").writerows(map(_as_text, row) for row in rows)


def save_csv(path: Path, rows: Iterable[Sequence[Cell]]) -> None:
    with replacing(path) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
        write_csv(text, rows)
        text.detach()
