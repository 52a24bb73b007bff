"""All the unparsed cells of a worksheet or a text file, and which of them are filled."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, groupby, islice, zip_longest
from operator import itemgetter
from typing import Any

import numpy as np

from annsim.data.cells import Cell, is_blank
from annsim.data.readers.cell_range import CellRange
from annsim.data.table import check_cell_count

LINES_IN_A_PART = 500
SAMPLE_LINES, SAMPLE_COLUMNS = 60, 200  # how much of a table a guess looks at

NumberedRow = tuple[int, list[Cell]]  # a line's number in the file, from 1, and its cells


class Sheet:
    """A grid of unparsed cells. Its lines and columns count from 0.

    A few hundred cells of a column are kept as one string, since a string object for each cell
    would take far more memory.
    """

    def __init__(self, rows: Iterable[Sequence[Cell]], is_turned: bool = False) -> None:
        self.is_turned = is_turned  # whether its lines are the file's columns
        self._parts: list[list[str | Sequence[Cell]]] = []  # by part, and then by column
        self._unpacked: dict[int, tuple[int, Sequence[Cell]]] = {}  # each column's latest part
        lengths: list[int] = []
        masks, width, unread = [], 0, iter(rows)
        while part := list(islice(unread, LINES_IN_A_PART)):
            lengths += map(len, part)
            check_cell_count(len(part) * max(lengths[-len(part) :]))
            masks.append(self._add_part(part))
            width = max(width, masks[-1].shape[1])
            check_cell_count(len(lengths) * width)
        self.lengths = np.array(lengths, int)  # of each line, with its empty cells
        self.filled = np.zeros((len(lengths), width), bool)
        for place, mask in enumerate(masks):
            self.filled[place * LINES_IN_A_PART :][: len(mask), : mask.shape[1]] = mask

    def _add_part(self, rows: list[Sequence[Cell]]) -> np.ndarray:
        """Store some lines, and return which of their cells are filled."""
        columns: list[Any] = list(zip_longest(*rows, fillvalue=""))
        filled = np.ones((len(rows), len(columns)), bool)
        for place, cells in enumerate(columns):
            try:
                joined = "\0".join(cells)
            except TypeError:  # a workbook's numbers and dates
                if set(map(type, cells)) != {float}:
                    filled[:, place] = [not is_blank(cell) for cell in cells]
                continue
            if not all(map(str.strip, cells)):
                filled[:, place] = list(map(bool, map(str.strip, cells)))
            if joined.count("\0") == len(cells) - 1:
                columns[place] = joined
        width = int(np.flatnonzero(filled.any(axis=0)).max(initial=-1)) + 1
        self._parts.append(columns[:width])
        return filled[:, :width]

    @property
    def whole(self) -> CellRange:
        return CellRange(0, 0, *self.filled.shape)

    def filled_in(self, area: CellRange) -> np.ndarray:
        return self.filled[area.top : area.bottom, area.left : area.right]

    def lines_in(self, area: CellRange) -> np.ndarray:
        """The lines that have a filled cell within an area."""
        return np.flatnonzero(self.filled_in(area).any(axis=1)) + area.top

    def trimmed(self, area: CellRange) -> CellRange | None:
        """An area without its empty edges, or None if all of it is empty."""
        if not (lines := self.lines_in(area)).size:
            return None
        columns = np.flatnonzero(self.filled_in(area).any(axis=0)) + area.left
        return CellRange(int(lines[0]), int(columns[0]), int(lines[-1]) + 1, int(columns[-1]) + 1)

    def name_of(self, area: CellRange) -> str:
        """An area as the user finds it in the file, such as B4:G129."""
        return str(area.turned() if self.is_turned else area)

    def _part(self, place: int, column: int) -> Sequence[Cell]:
        columns = self._parts[place]
        part = columns[column] if column < len(columns) else [""] * LINES_IN_A_PART
        return part.split("\0") if isinstance(part, str) else part

    def _kept_part(self, place: int, column: int) -> Sequence[Cell]:
        # Lines are mostly asked for in order, so the latest part is kept unpacked.
        latest = self._unpacked.get(column)
        if latest is None or latest[0] != place:
            latest = self._unpacked[column] = place, self._part(place, column)
        return latest[1]

    def cell(self, line: int, column: int) -> Cell:
        place, offset = divmod(line, LINES_IN_A_PART)
        return self._kept_part(place, column)[offset]

    def row(self, line: int, columns: Iterable[int]) -> list[Cell]:
        return [self.cell(line, column) for column in columns]

    def sample(self, lines: np.ndarray, columns: Sequence[int]) -> list[NumberedRow]:
        """The first cells of the first of these lines, each line with its number."""
        rows = []
        for place, own in groupby(lines[:SAMPLE_LINES].tolist(), lambda n: n // LINES_IN_A_PART):
            parts = [self._kept_part(place, column) for column in columns[:SAMPLE_COLUMNS]]
            rows += [(n + 1, list(map(itemgetter(n % LINES_IN_A_PART), parts))) for n in own]
        return rows

    def cells_down(self, column: int, top: int, bottom: int) -> Iterator[Cell]:
        """The cells of a column, from the line `top` to the line before `bottom`."""
        first, offset = divmod(top, LINES_IN_A_PART)
        parts = (self._part(place, column) for place in range(first, len(self._parts)))
        return islice(chain.from_iterable(parts), offset, offset + bottom - top)

    def turned(self) -> "Sheet":
        """The sheet with its columns as lines."""
        height, width = self.filled.shape
        # A title above the table would become a column, and hide the names.
        top = int(np.argmax(self.filled.sum(axis=1) > 1)) if height else 0
        columns = ([*[""] * top, *self.cells_down(at, top, height)] for at in range(width))
        return Sheet(columns, not self.is_turned)


class SheetColumn(Sequence[Cell]):
    """The cells that one column of a sheet has in some lines, which are in rising order."""

    def __init__(self, sheet: Sheet, column: int, lines: np.ndarray) -> None:
        self._sheet, self._column, self._lines = sheet, column, lines

    def __len__(self) -> int:
        return self._lines.size

    def __iter__(self) -> Iterator[Cell]:
        if not self._lines.size:
            return iter(())
        top, bottom = int(self._lines[0]), int(self._lines[-1]) + 1
        cells = self._sheet.cells_down(self._column, top, bottom)
        if bottom - top == len(self):
            return cells
        is_wanted = np.zeros(bottom - top, np.uint8)
        is_wanted[self._lines - top] = 1
        return compress(cells, is_wanted.tobytes())

    def __getitem__(self, wanted: Any) -> Any:
        if isinstance(wanted, slice):
            return [self._sheet.cell(line, self._column) for line in self._lines[wanted].tolist()]
        return self._sheet.cell(int(self._lines[wanted]), self._column)
