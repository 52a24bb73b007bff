"""Tables whose rows are two-valued images, such as the patterns of an associative memory.

The column names give the image's shape: x2_5 is the pixel in row 2, column 5. The names of target
columns begin with y.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from annsim.data.coding import ColumnCoding, NumberCoding, Scaling
from annsim.data.column import Column, Role, number_text
from annsim.data.dataset import Dataset
from annsim.data.split import Split, Subset
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _

Shape = tuple[int, int]
MARKS = {"#": 1.0, ".": -1.0, "?": 0.0}  # a pattern as text: on, off and unknown
_PIXEL_NAME = re.compile(r"\D*(\d{1,4})_(\d{1,4})")


class OnOffLevels(NamedTuple):
    """The two values that some columns use for off and on, such as 0 and 1, or 0 and 255."""

    off: float
    on: float

    @classmethod
    def of(cls, codings: Sequence[ColumnCoding]) -> Self:
        """The lowest and highest value of the numeric columns among `codings`."""
        numbers = [each for each in codings if isinstance(each, NumberCoding)]
        off = min((each.lowest for each in numbers), default=-1.0)
        on = max((each.highest for each in numbers), default=1.0)
        if off < on:
            return cls(off, on)
        return cls(-on, on) if on > 0 else cls(off, -off or 1.0)  # only one value occurs

    def graded(self, values: np.ndarray) -> np.ndarray:
        """Map raw values linearly, so that off becomes −1 and on becomes 1."""
        return (values - (self.on + self.off) / 2) / ((self.on - self.off) / 2)

    def signs(self, values: np.ndarray) -> np.ndarray:
        """Map each raw value to −1 (off) or 1 (on), whichever is nearer.

        A value that is missing, or exactly halfway, becomes 0 for unknown.
        """
        return np.nan_to_num(np.sign(self.graded(values)))

    def values(self, signs: np.ndarray) -> np.ndarray:
        """Map signs back to raw values. A sign of 0 becomes NaN."""
        return np.where(signs > 0, self.on, np.where(signs < 0, self.off, np.nan))


def from_marks(text: str) -> np.ndarray:
    """Parse a pattern that is written with #, . and ? into a vector of 1, −1 and 0."""
    return np.array([MARKS[mark] for mark in text if not mark.isspace()])


def as_marks(signs: np.ndarray) -> str:
    """Write a pattern as text: # for a positive value, . for a negative one and ? for 0."""
    mark_of = {sign: mark for mark, sign in MARKS.items()}
    return "".join(mark_of[sign] for sign in np.sign(signs).ravel().tolist())


def parse_images(text: str) -> np.ndarray:
    """Parse images that are written in `MARKS` side by side, with a space between them.

    The result has the shape (count, rows, columns).
    """
    lines = [[from_marks(part) for part in line.split()] for line in text.strip().splitlines()]
    return np.array(lines).swapaxes(0, 1)


def pixel_columns(pictures: np.ndarray, role: Role = "input") -> list[Column]:
    """A table column for each pixel of images that have the shape (count, rows, columns)."""
    letter = "x" if role == "input" else "y"
    return [
        Column(name=f"{letter}{row + 1}_{column + 1}", role=role, values=pictures[:, row, column])
        for row, column in np.ndindex(pictures.shape[1:])
    ]


def name_column(names: Sequence[str]) -> Column:
    """An ignored column that gives each row a name."""
    labels = tuple(dict.fromkeys(names))
    codes = np.array([labels.index(name) for name in names])
    return Column(name=_("name"), kind="category", role="ignored", labels=labels, values=codes)


def unsplit(table: Table, scaling: Scaling = "none") -> Dataset:
    """A data set with no row held out, as for patterns, truth tables, cities and clustering."""
    return Dataset.prepare(table, Split(validation=0, test=0), scaling)


def pattern_data(
    title: str, names: Sequence[str], pictures: np.ndarray, partners: np.ndarray | None = None
) -> Dataset:
    """A data set with a named row for each image. Any `partners` are the target images."""
    columns = [name_column(names), *pixel_columns(pictures)]
    columns += [] if partners is None else pixel_columns(partners, "target")
    return unsplit(Table(name=title, columns=tuple(columns)))


def inputs_only_data(title: str, letter: str, rows: Sequence[Sequence[float]]) -> Dataset:
    """A data set of inputs only, whose columns are named by `letter` and a number."""
    columns = [Column(name=f"{letter}{i}", values=it) for i, it in enumerate(np.transpose(rows), 1)]
    return unsplit(Table(name=title, columns=tuple(columns)))


def _as_numbers(table: Table) -> Table:
    """Turn classes such as 0 and 1 back into numbers, and ignore the other text columns."""

    def as_number(column: Column) -> Column:
        try:
            return column.as_number()
        except InputError:
            return column.but(role="ignored")

    return table.with_columns(map(as_number, [*table.inputs, *table.targets]))


def as_patterns(data: Dataset) -> Dataset:
    """The data with each row as one pattern: a numeric target becomes an input."""
    return unsplit(_as_numbers(data.table.without_targets()))


def as_pairs(data: Dataset) -> Dataset:
    """The data with each row as a pair of patterns, its inputs and its targets.

    Inputs named y1, y2 and so on become targets. If there is still no target, each pattern is
    paired with a copy of itself.
    """
    table = _as_numbers(data.table)
    partners = [c for c in table.inputs if c.name[:1] in ("y", "Y") and c.name[1:2].isdigit()]
    table = table.with_columns(column.but(role="target") for column in partners)
    if not table.targets:
        copies = (c.but(name=f"y{c.name.removeprefix('x')}", role="target") for c in table.inputs)
        table = table.but(columns=(*table.columns, *copies))
    return unsplit(table)


def picture_shape(columns: Sequence[Column]) -> Shape | None:
    """The (rows, columns) of the image whose pixels are these columns, or None.

    The last column's name gives the shape. Failing that, a square number of columns, nine or more,
    is taken for a square image.
    """
    last = _PIXEL_NAME.fullmatch(columns[-1].name) if columns else None
    if last and int(last[1]) * int(last[2]) == len(columns):
        return int(last[1]), int(last[2])
    side = math.isqrt(len(columns))
    return (side, side) if side > 2 and side * side == len(columns) else None


def naming_column(table: Table) -> Column | None:
    """The column that names the rows: the first ignored text column, if there is any."""
    return next((each for each in table.columns if each.role == "ignored" and each.is_text), None)


def pattern_names(data: Dataset) -> list[str]:
    """For each training row, its name or else its number."""
    column, rows = naming_column(data.table), data.rows(Subset.training).tolist()
    return [(column.text_at(row) if column else "") or str(row + 1) for row in rows]


def training_values(data: Dataset, role: Role) -> np.ndarray:
    """The cells of the inputs or the targets, with a row for each training row."""
    columns = data.table.inputs if role == "input" else data.table.targets
    return np.array([column.values for column in columns]).T.take(data.rows(Subset.training), 0)


def levels_of(data: Dataset, role: Role) -> OnOffLevels:
    """The off and on values of the inputs or of the targets."""
    return OnOffLevels.of(data.coding.inputs if role == "input" else data.coding.targets)


def training_signs(data: Dataset, role: Role = "input") -> np.ndarray:
    """The inputs or the targets of the training rows, as ±1 with 0 for unknown."""
    return levels_of(data, role).signs(training_values(data, role))


def why_not_patterns(data: Dataset, role: Role = "input") -> str:
    """The reason why the inputs or targets are not complete two-valued patterns, or ""."""
    columns = data.table.inputs if role == "input" else data.table.targets
    if text := next((column for column in columns if column.is_text), None):
        sentence = _("Column {name} holds classes, but a pattern is numbers; ignore that column.")
        return sentence.format(name=text.name)
    values, rows = training_values(data, role), data.rows(Subset.training)
    sizes = (~np.isnan(values)).sum(axis=1)
    if (short := np.flatnonzero(sizes < len(columns))).size:
        sentence = _(
            "The patterns are of unequal size: row {row:,} has {found:,} of the {wanted:,} values."
        )
        return sentence.format(row=rows[short[0]] + 1, found=sizes[short[0]], wanted=len(columns))
    is_between = np.abs(np.abs(levels_of(data, role).graded(values)) - 1) > 1e-6
    if is_between.any():
        row, column = np.unravel_index(is_between.argmax(), is_between.shape)
        sentence = _(
            "A pattern has only two values, such as 0 and 1, but this table has more: "
            "{name} is {value} in row {row:,}."
        )
        value = number_text(float(f"{values[row, column]:.6g}"))
        return sentence.format(name=columns[column].name, value=value, row=rows[row] + 1)
    return ""
