"""Tables and messages for the terminal. Users' text is never taken for markup."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from annsim.formatting import short_number
from annsim.i18n import _


def say(sentence: str) -> None:
    """Print a message on standard error, which keeps it apart from the results."""
    print(sentence, file=sys.stderr)


def say_saved(path: Path) -> None:
    say(_("Saved {file}.").format(file=path))


def put_rows(rows: Iterable[Sequence[Any]], output: Path | None) -> None:
    """Write rows to a CSV file or a workbook, or with no `output` to standard output as CSV."""
    from annsim.data.writer import save_rows, write_csv

    if output is None:
        write_csv(sys.stdout, rows)
    else:
        save_rows(output, rows)
        say_saved(output)


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, ensure_ascii=False, allow_nan=False))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(_cell, row))
    width = None if sys.stdout.isatty() else 10_000  # a pipe gets whole lines
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def _cell(value: object) -> str:
    return short_number(value) if value is None or isinstance(value, float) else str(value)
