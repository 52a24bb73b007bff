"""Finds the lines of totals or means that stand among the data, each under its own part of it."""

import re
from itertools import pairwise

import numpy as np

from annsim.data.cells import Cell, evident_mark, parse_numbers
from annsim.data.column import plain
from annsim.data.readers.sheet import SAMPLE_COLUMNS, Sheet, SheetColumn
from annsim.data.readers.totals import LONG_TABLE, SPREAD_WORDS, SUMMARY_WORDS, is_sum_or_mean

LABEL_COLUMNS = 3  # a label stands in one of the first few
_WORDS = SUMMARY_WORDS | {"subtotal", "avg", "小计", "汇总"}
_LABEL = re.compile(rf"(?<![a-z])({'|'.join(sorted(_WORDS))})(?![a-z])", re.IGNORECASE)


def subtotal_places(sheet: Sheet, lines: np.ndarray, columns: range) -> list[int]:
    """The places among `lines` of the subtotals, and of other statistics directly under them.

    A label is not enough, since Average can be a class. The numbers must agree as well.
    """
    labelled = _labelled(sheet, lines[:LONG_TABLE], columns) and _labelled(sheet, lines, columns)
    if not labelled:
        return []
    cells = [list(SheetColumn(sheet, column, lines)) for column in columns[:SAMPLE_COLUMNS]]
    mark = evident_mark(cell for each in cells for cell in each[:50]) or "."
    numbers = np.column_stack([parse_numbers(each, mark) for each in cells])
    first_cells = list(zip(*cells[:LABEL_COLUMNS], strict=True))
    statistics: list[int] = []
    n_agreeing, top = 0, 0
    for at, following in pairwise([*labelled, lines.size]):
        n_agreeing += at == top > 0 or _sums_up(numbers[at], numbers[top:at])
        top = at + 1
        while top < following and any(map(_is_spread, first_cells[top])):
            top += 1
        statistics += range(at, top)
    return statistics if n_agreeing > len(labelled) / 2 and len(statistics) < lines.size / 2 else []


def _labelled(sheet: Sheet, lines: np.ndarray, columns: range) -> list[int]:
    """The places of the lines with a label such as Mean, "Mix A total" or 小计."""
    places: set[int] = set()
    for column in columns[:LABEL_COLUMNS]:
        cells = enumerate(SheetColumn(sheet, column, lines))
        places.update(at for at, cell in cells if isinstance(cell, str) and _LABEL.search(cell))
    return sorted(places)


def _is_spread(cell: Cell) -> bool:
    return isinstance(cell, str) and plain(cell).rstrip(":") in SPREAD_WORDS


def _sums_up(line: np.ndarray, part: np.ndarray) -> bool:
    """Whether a line has the sums or means of a part, in all the columns that vary in it."""
    if len(part) < 2:
        return False
    is_telling = ~np.isnan(line) & (np.fmin.reduce(part) < np.fmax.reduce(part))
    agreeing = [is_sum_or_mean(line[at], part[:, at]) for at in np.flatnonzero(is_telling)]
    may_differ = len(agreeing) > 2  # such as the line's number, or a ratio of sums
    return bool(agreeing) and agreeing.count(False) <= may_differ
