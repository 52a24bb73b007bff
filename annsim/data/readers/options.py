"""The options for reading a file, with which the user overrules the reader's guesses."""

from dataclasses import dataclass
from os import PathLike

from annsim.data.cells import DecimalMark

ROW_CHOICES = ("header", "first_row", "last_row")


@dataclass(frozen=True)
class ReadOptions:
    """The options for reading a file. The reader guesses any option that is None."""

    sheet: str | None = None  # or the MATLAB variables, with commas between their names
    header: int | None = None  # the line with the names, counted from 1; 0 if there is none
    first_row: int | None = None  # the first line of data, counted in the same way
    last_row: int | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: DecimalMark | None = None
    transpose: bool | None = None
    numbers: tuple[str, ...] = ()  # columns to read as numbers, whatever words they hold
    categories: tuple[str, ...] = ()  # columns to read as categories
    exact: tuple[str, ...] = ()  # columns in which each spelling is a category of its own
    any_case: tuple[str, ...] = ()  # columns in which letter case never tells categories apart
    range: str | None = None  # the cells of the table with its names, such as B4:G129
    targets: str | PathLike[str] | None = None  # a second file, whose columns are the targets

    @property
    def gives_lines(self) -> bool:
        """Whether the line of the names, or the first or last line of data, is given."""
        return any(getattr(self, name) is not None for name in ROW_CHOICES)
