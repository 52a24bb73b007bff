"""Finds the blocks of a sheet: the rectangles of cells that each hold one table or one note.

The sheet is cut at empty columns and between lines, and each piece is cut again in the same way.
This is the recursive X-Y cut that is used to find the layout of a printed page. An empty line or
column alone is no reason to cut, since people leave them inside a table too.
"""

from itertools import pairwise

import numpy as np

from annsim.data.cells import Cell, cell_text, is_blank, is_missing, looks_like_number, typed_number
from annsim.data.readers.cell_range import CellRange
from annsim.data.readers.header import find_header, is_data, is_remark, numeric_columns
from annsim.data.readers.sheet import SAMPLE_COLUMNS, SAMPLE_LINES, Sheet, SheetColumn

DEEPEST_CUT = 4
NUMBER_STARTS = frozenset("0123456789+-")
MOST_HEADING_LINES = 4  # a title, names of groups, names and units
MOST_COMPARED_COLUMNS, MOST_COMPARED_GAPS = 30, 5
COPY_CORRELATION = 0.9999  # of a column with its rescaled and rounded copy


def find_blocks(sheet: Sheet) -> list[CellRange]:
    """The blocks of a sheet, in the order of their top left corners."""
    return sorted(_blocks_in(sheet, sheet.whole, DEEPEST_CUT))


def _blocks_in(sheet: Sheet, within: CellRange, depth: int) -> list[CellRange]:
    if (area := sheet.trimmed(within)) is None:
        return []
    for cut in (_side_by_side, _one_below_another) if depth else ():
        if len(pieces := cut(sheet, area)) > 1:
            return [block for piece in pieces for block in _blocks_in(sheet, piece, depth - 1)]
    return [area]


def tables_among(sheet: Sheet, blocks: list[CellRange]) -> list[CellRange]:
    """The blocks that may be the table, the likeliest first. The others are titles and notes.

    The likeliest is the first that is not far smaller than the largest, since people put their
    measurements first, and what they work out from them after.
    """
    if len(blocks) < 2:
        return blocks
    sizes = {}
    for block in blocks:
        cells = [c for _n, row in sheet.sample(sheet.lines_in(block), block.columns) for c in row]
        share = sum(map(looks_like_number, cells)) / len(cells)
        sizes[block] = sheet.filled_in(block).sum() * (share + 0.1)  # words count for little
    largest = max(sizes.values())
    best = next(block for block in blocks if sizes[block] >= largest / 3)

    def is_table(block: CellRange) -> bool:
        lines = sheet.sample(sheet.lines_in(block), block.columns)
        numeric = numeric_columns(lines)
        has_data = sum(is_data(row, numeric) for _number, row in lines) > 1
        is_alike = has_data and (len(numeric) > 1 or block.columns == best.columns)
        return is_alike or (sizes[block] >= largest / 3 and len(lines) > 2)

    return [best, *(block for block in blocks if block != best and is_table(block))]


def runs(is_set: np.ndarray) -> list[range]:
    """The runs of True in a vector."""
    edges = np.flatnonzero(np.diff(is_set, prepend=False, append=False)).tolist()
    return list(map(range, edges[::2], edges[1::2]))


def _side_by_side(sheet: Sheet, area: CellRange) -> list[CellRange]:
    """Cut an area at each empty column that is more than a spacer inside one table."""
    filled = sheet.filled_in(area)
    # A title may stand in the empty column between two tables.
    is_used = filled[filled.sum(axis=1) > 1].any(axis=0) | (filled.sum(axis=0) > 2)
    used = runs(is_used)
    if len(used) > MOST_COMPARED_GAPS and len(used) == is_used.sum():  # every separator is doubled
        return [area]
    pieces: list[CellRange] = []
    for run in used:
        strip = area._replace(left=area.left + run.start, right=area.left + run.stop)
        if pieces and _are_one_table(sheet, pieces[-1], strip):
            strip = strip.spanning(pieces.pop())
        pieces.append(strip)
    return pieces


def _are_one_table(sheet: Sheet, first: CellRange, second: CellRange) -> bool:
    """Whether two strips fill the same lines, and the second does not repeat the first."""
    first, second = (
        each._replace(right=min(each.right, each.left + MOST_COMPARED_COLUMNS))
        for each in (first, second)
    )
    one, other = (sheet.filled_in(strip).max(axis=1) for strip in (first, second))
    shared = np.flatnonzero(one & other)
    if not shared.size:
        return False
    # The lines above the first that they share are titles. A lone column may have missing cells.
    n_unshared = (one ^ other)[shared[0] :].sum()
    is_lone = len(first.columns) == 1 or len(second.columns) == 1
    are_level = is_lone or n_unshared <= max(2, 0.05 * shared.size)
    if not are_level or shared.size <= max(one.sum(), other.sum()) / 2:
        return False
    (names, numbers), (new_names, new_numbers) = (
        _names_and_numbers(sheet, shared + first.top, strip.columns) for strip in (first, second)
    )
    if 2 * len(names & new_names) > min(len(names), len(new_names)):
        return False
    n_copies = sum(any(_is_copy(old, new) for old in numbers) for new in new_numbers)
    return len(numbers) < 2 or 2 * n_copies <= len(new_numbers)


def _names_and_numbers(
    sheet: Sheet, lines: np.ndarray, columns: range
) -> tuple[set[str], list[np.ndarray]]:
    """The names at the top of some columns, and the first numbers of those that hold numbers."""
    sample = sheet.sample(lines, columns)
    names = set(map(cell_text, dict(sample).get(find_header(sample), []))) - {""}
    return names, [
        np.array([typed_number(row[place]) for _number, row in sample], float)
        for place in numeric_columns(sample)
    ]


def _is_copy(column: np.ndarray, other: np.ndarray) -> bool:
    """Whether one column is the other, rescaled."""
    both = ~np.isnan(column) & ~np.isnan(other)
    if min(np.unique(column[both]).size, np.unique(other[both]).size) < 4:
        return False
    with np.errstate(all="ignore"):
        return bool(abs(np.corrcoef(column[both], other[both])[0, 1]) > COPY_CORRELATION)


def _one_below_another(sheet: Sheet, area: CellRange) -> list[CellRange]:
    """Cut an area above each title or line of names that follows data, or where its shape changes.

    Names that are repeated with no gap before them only head a new page of a printout.
    """
    lines, columns = sheet.lines_in(area), area.columns[:SAMPLE_COLUMNS]
    filled = sheet.filled_in(area)[lines - area.top]
    numeric = numeric_columns(sheet.sample(lines, columns))
    follows_gap = np.diff(lines, prepend=lines[0]) > 1
    if follows_gap.sum() > max(0.4 * lines.size, 3):  # every other line is empty
        follows_gap = np.diff(lines, prepend=lines[0]) > 2
    counts = filled.sum(axis=1)
    may_be_title = (counts == 1) & (np.median(counts) > 1)

    def row(at: int) -> list[Cell]:
        return sheet.row(int(lines[at]), columns)

    def n_data(start: int, stop: int) -> int:
        """The number of lines of data between two lines, as far as 2."""
        found = (at for at in range(start, stop) if counts[at] > 1 or not may_be_title[at])
        data = (at for at in found if not numeric or is_data(row(at), numeric))
        return sum(next(data, None) is not None for _each in range(2))

    def is_title(at: int) -> bool:
        return may_be_title[at] and is_remark([cell for cell in row(at) if not is_blank(cell)], 2)

    starts = {at for at in np.flatnonzero(follows_gap & may_be_title).tolist() if is_title(at)}
    headings: list[list[Cell]] = []
    for at in lines_of_words(sheet, lines, [columns[place] for place in numeric]).tolist():
        cells = row(at)
        words = [cells[place] for place in numeric if not is_missing(cells[place])]
        if at and not any(map(looks_like_number, words)):
            is_new = len(set(words)) == len(words) > 2 and cells not in [row(0), *headings]
            has_title = len(words) > 1 and is_title(at - 1)
            is_names = 2 * len(words) >= min(len(numeric), counts[at])
            is_followed = n_data(at + 1, min(at + MOST_HEADING_LINES, lines.size))
            if is_names and is_followed and (follows_gap[at] or has_title or is_new):
                starts.add(at - 1 if has_title else at)
        if len(headings) < SAMPLE_LINES:
            headings.append(cells)
    starts.update(_changes_of_shape(filled, follows_gap, is_data(row(0), numeric)))
    starts.update(_rescaled_parts(sheet, lines, follows_gap, [columns[place] for place in numeric]))

    cuts = [0]
    for at in sorted(starts):
        if n_data(cuts[-1], at) > 1:
            cuts.append(at)
    tops = [*lines[cuts].tolist(), area.bottom]
    return [area._replace(top=top, bottom=bottom) for top, bottom in pairwise(tops)]


def _rescaled_parts(
    sheet: Sheet, lines: np.ndarray, follows_gap: np.ndarray, numeric: list[int]
) -> list[int]:
    """The lines after a gap at which a rescaled copy of the lines above the gap begins."""

    def numbers(part: np.ndarray) -> np.ndarray:
        rows = (row for _number, row in sheet.sample(part, numeric[:MOST_COMPARED_COLUMNS]))
        return np.array([list(map(typed_number, row)) for row in rows], float).T

    found = []
    edges = [*np.flatnonzero(follows_gap).tolist(), lines.size]
    for gap, stop in pairwise(edges[:MOST_COMPARED_GAPS]):
        if len(numeric) > 1 and stop - gap <= gap:
            upper, lower = numbers(lines[2 * gap - stop : gap]), numbers(lines[gap:stop])
            if all(map(_is_copy, upper, lower)):
                found.append(gap)
    return found


def lines_of_words(sheet: Sheet, lines: np.ndarray, numeric: list[int]) -> np.ndarray:
    """Which of `lines` have a word, and no number, in the first two of the `numeric` columns.

    This is a quick first test for a line of names, which is made on every line of a long file.
    """
    has_word, has_number = np.zeros((2, lines.size), bool)
    for column in numeric[:2]:
        unsure = np.flatnonzero(~has_number)
        cells = list(SheetColumn(sheet, column, lines[unsure]))
        odd = {cell for cell in cells if isinstance(cell, str) and cell[:1] not in NUMBER_STARTS}
        missing = set(filter(is_missing, odd))
        words = {cell for cell in odd - missing if not looks_like_number(cell)}
        is_word, is_absent = (
            np.fromiter(map(each.__contains__, cells), bool, len(cells)) if each else np.False_
            for each in (words, missing)
        )
        has_word[unsure] |= is_word
        has_number[unsure] = ~(is_word | is_absent)
    return np.flatnonzero(has_word & ~has_number)


def _changes_of_shape(filled: np.ndarray, follows_gap: np.ndarray, is_bare: bool) -> list[int]:
    """The lines after a gap from which on other columns are filled than before it.

    Below names, a column that stops has only missing cells. In a bare matrix it ends a block.
    """
    edges = [0, *np.flatnonzero(follows_gap).tolist(), len(filled)]
    changes = []
    for start, gap, stop in zip(edges, edges[1:], edges[2:], strict=False):
        if min(gap - start, stop - gap) > 1:
            upper, lower = filled[start:gap], filled[gap:stop]
            begins = (lower.all(axis=0) & ~upper.any(axis=0)).any()
            if begins or (is_bare and (upper.all(axis=0) & ~lower.any(axis=0)).any()):
                changes.append(gap)
    return changes
