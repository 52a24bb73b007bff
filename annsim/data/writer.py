"""Writing rows as CSV that Excel opens correctly."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from annsim.data.cells import Cell, cell_text, looks_like_number
from annsim.files import replacing

_FORMULA = re.compile(r"'*[-=+@]")


def _as_text(cell: Cell) -> str:
    """A spreadsheet would run text such as =1+1 or -cmd, but shows it after an apostrophe.

    The reader takes one apostrophe off again, so such text that already has one gets another.
    """
    text = cell_text(cell)
    if isinstance(cell, float) or not _FORMULA.match(text):
        return text
    return text if not text.strip("-+") or looks_like_number(text) else f"'{text}"


def write_csv(stream: TextIO, rows: Iterable[Sequence[Cell]], separator: str = ",") -> None:
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    writer.writerows(map(_as_text, row) for row in rows)


def as_pasteable(rows: Iterable[Sequence[Cell]]) -> str:
    """Text for the clipboard, which a spreadsheet takes for cells."""
    stream = io.StringIO()
    write_csv(stream, rows, "\t")
    return stream.getvalue()


def save_csv(path: Path, rows: Iterable[Sequence[Cell]]) -> None:
    with replacing(path) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
        write_csv(text, rows)
        text.detach()
