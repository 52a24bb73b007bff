"""Holds the unparsed cells of a table by column, collected a few hundred rows at a time."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, zip_longest
from statistics import mode
from typing import Any

from annsim.data.cells import AmbiguousTableError, Cell, Cells, cell_text, is_blank
from annsim.data.checks.check import Check
from annsim.data.column import Role
from annsim.data.readers.column_names import distinct_names
from annsim.data.table import check_cell_count
from annsim.i18n import _

NumberedRow = tuple[int, list[Cell]]  # a row, with its number in the file


@dataclass
class UnparsedTable:
    """The columns of a table as the file holds them, before they are parsed."""

    names: list[str]
    columns: list[Cells]
    has_names: bool
    row_numbers: Sequence[int]  # in the file
    notes: list[str] = field(default_factory=list)
    roles: list[Role] | None = None  # set if the file itself gives the roles
    units: dict[str, str] = field(default_factory=dict)  # by name
    guesses: list[Check] = field(default_factory=list)  # made in finding the table

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def cells_of(self, name: str) -> Cells:
        return self.columns[self._places[name]]


class PackedCells(Sequence[Cell]):
    """A column of cells, stored as a few long strings to save memory.

    A separate string object for each cell would take far more.
    """

    def __init__(self) -> None:
        self._parts: list[str | Sequence[Cell]] = []
        self._starts = [0]  # the first row of each part, and then the length
        self._latest: tuple[int, Sequence[Cell]] = -1, ()  # the part that was last unpacked

    def add(self, cells: Sequence[Any]) -> None:
        """Append a run of cells."""
        try:
            joined = "\0".join(cells)
            self._parts.append(joined if joined.count("\0") == len(cells) - 1 else cells)
        except TypeError:  # a workbook's numbers and dates
            self._parts.append(cells)
        self._starts.append(len(self) + len(cells))

    def _unpacked(self, place: int) -> Sequence[Cell]:
        part = self._parts[place]
        return part.split("\0") if isinstance(part, str) else part

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Cell]:
        return chain.from_iterable(map(self._unpacked, range(len(self._parts))))

    def __getitem__(self, wanted: Any) -> Any:
        row = range(len(self))[wanted]
        if isinstance(row, range):
            return [self[each] for each in row]
        # Rows are mostly asked for in order, so the latest part is kept unpacked.
        place, latest = bisect_right(self._starts, row) - 1, self._latest
        if latest[0] != place:
            latest = self._latest = place, self._unpacked(place)
        return latest[1][row - self._starts[place]]


class ColumnCollector:
    """Collects rows into columns. The header and the first rows set the table's width."""

    def __init__(self, header: list[Cell], units: list[str]) -> None:
        self._header, self._units = header, units
        self._columns: list[PackedCells] = []
        self.row_numbers: list[int] = []
        self._usual_length = self._n_short = 0

    def add(self, lines: list[NumberedRow]) -> None:
        """Append rows, each with its number in the file."""
        if not lines:
            return
        numbers, rows = zip(*lines, strict=True)
        if not self._columns:
            self._usual_length = mode(map(len, rows))
            width = max(self._usual_length, len(self._header))
            self._columns = [PackedCells() for _place in range(width)]
        self.row_numbers += numbers
        check_cell_count(len(self._columns) * len(self.row_numbers))
        if set(map(len, rows)) != {len(self._columns)}:
            rows = tuple(map(self._fitted_to_width, numbers, rows))
        for column, cells in zip(self._columns, zip(*rows, strict=True), strict=True):
            column.add(cells)

    def _fitted_to_width(self, number: int, row: list[Cell]) -> list[Cell]:
        """Pad or trim a row to the table's width. Refuse it if a filled cell would be lost."""
        width = len(self._columns)
        if not all(map(is_blank, row[width:])):
            message = _(
                "Row {row} has {found} cells where the others have {usual}; "
                "look for a stray separator in it."
            )
            raise AmbiguousTableError(message.format(row=number, found=len(row), usual=width))
        self._n_short += len(row) < self._usual_length
        return [*row[:width], *[""] * (width - len(row))]

    def body(self, notes: list[str]) -> UnparsedTable:
        """The collected columns with distinct names, leaving out any that is entirely blank."""
        if self._n_short:
            note = _("Rows that end early, with the rest missing: {count}.")
            notes.append(note.format(count=self._n_short))
        header, units, width = self._header, self._units, len(self._columns)
        if header and len(header) == width - 1 and not all(map(is_blank, self._columns[-1])):
            header, units = ["", *header], ["", *units]  # R writes no name above its row names
        kept = [
            (" ".join(cell_text(name).split()), unit or "", cells)
            for name, unit, cells in zip_longest(header, units[:width], self._columns)
            if not (is_blank(name) and all(map(is_blank, cells)))
        ]
        given, kept_units, columns = map(list, zip(*kept, strict=True))
        names = distinct_names(given)
        by_name = dict(zip(names, kept_units, strict=True))
        return UnparsedTable(names, columns, bool(header), self.row_numbers, notes, units=by_name)
