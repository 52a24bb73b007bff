"""A rectangle of cells in a sheet, and its name in a spreadsheet's notation, such as B4:G129."""

import re
import unicodedata
from typing import NamedTuple, Self

from annsim.errors import InputError
from annsim.i18n import _

_CORNER = r"\$?([A-Z]{1,6})\$?([1-9][0-9]{0,8})"
_RANGE = re.compile(rf"{_CORNER}(?::{_CORNER})?")


def column_letters(column: int) -> str:
    """The letters of a column, counted from 0: A to Z, then AA, AB and so on."""
    higher, last = divmod(column, 26)
    return (column_letters(higher - 1) if higher else "") + chr(ord("A") + last)


def _column_of(letters: str) -> int:
    return sum((ord(each) - ord("A") + 1) * 26**at for at, each in enumerate(letters[::-1])) - 1


class CellRange(NamedTuple):
    """A rectangle of cells. It counts from 0, and ends before `bottom` and `right`, as a slice."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """The range that a text such as B4:G129 names."""
        tidy = "".join(unicodedata.normalize("NFKC", str(text)).upper().split())
        if not (found := _RANGE.fullmatch(tidy)):
            message = _("Give the range by two of its corners, such as B4:G129, not as {text}.")
            raise InputError(message.format(text=text))
        left, right = sorted(map(_column_of, (found[1], found[3] or found[1])))
        first, last = sorted(map(int, (found[2], found[4] or found[2])))
        return cls(first - 1, left, last, right + 1)

    def __str__(self) -> str:
        first = f"{column_letters(self.left)}{self.top + 1}"
        last = f"{column_letters(self.right - 1)}{self.bottom}"
        return first if first == last else f"{first}:{last}"

    @property
    def lines(self) -> range:
        return range(self.top, self.bottom)

    @property
    def columns(self) -> range:
        return range(self.left, self.right)

    @property
    def n_cells(self) -> int:
        return len(self.lines) * len(self.columns)

    def holds(self, line: int, column: int) -> bool:
        return line in self.lines and column in self.columns

    def overlaps(self, other: "CellRange") -> bool:
        shares_lines = self.top < other.bottom and other.top < self.bottom
        return shares_lines and self.left < other.right and other.left < self.right

    def turned(self) -> "CellRange":
        """The same cells in the transposed sheet."""
        return CellRange(self.left, self.top, self.right, self.bottom)

    def spanning(self, *others: "CellRange") -> "CellRange":
        """The smallest range that holds this one and the others."""
        tops, lefts, bottoms, rights = zip(self, *others, strict=True)
        return CellRange(min(tops), min(lefts), max(bottoms), max(rights))
