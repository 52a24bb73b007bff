"""The kinds of step. Each is a stored value that says what it does, and does it to some columns.

Rows are counted from 0 here, and from 1 in every sentence.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from annsim.data.column import Column, number_text
from annsim.data.steps.column_formula import formula_values, replace_names, rows_where
from annsim.data.steps.transforms import TRANSFORMS, TransformName
from annsim.i18n import _, ngettext, short_listing
from annsim.limits import MAX_PERIOD
from annsim.value import NumberRows, Value

Columns = Mapping[str, Column]  # by name
Rows = tuple[Annotated[int, Field(ge=0)], ...]
NewPlaces = Mapping[int, int]  # each row's new index, by its old one; a dropped row is not listed
MOST_ROWS_NAMED = 8


def row_listing(rows: Sequence[int]) -> str:
    """The numbers of the first few of some rows, counted from 1."""
    return short_listing([str(row + 1) for row in rows[: MOST_ROWS_NAMED + 1]], MOST_ROWS_NAMED)


class BaseStep(Value):
    """What all steps have. By default a step changes no column and names no row."""

    # The rows that it changed or excluded while they were test rows of a trained model. Scores can
    # be flattered in that way, so the report discloses them.
    seen_test_rows: Rows = ()

    # Steps are applied in this order whenever they were added, so that a derived column follows a
    # later correction.
    order: ClassVar[int]
    # Whether new rows go through it too, in `predict` and in the exports.
    applies_to_new_rows: ClassVar[bool] = False

    @property
    def sentence(self) -> str:
        """What the step does, such as "Use the log of age"."""
        raise NotImplementedError

    @property
    def uses(self) -> tuple[str, ...]:
        """The names of the columns that the step needs."""
        return ()

    @property
    def named_rows(self) -> Rows:
        return self.seen_test_rows

    def changed_column(self, columns: Columns) -> Column | None:
        """The column that the step changes or adds, if any."""
        return None

    def moved(self, places: NewPlaces) -> Self | None:
        """The step for a table whose rows have moved, or None if all its rows are gone."""
        return self.but(seen_test_rows=_moved(self.seen_test_rows, places))

    def renamed(self, old: str, new: str) -> Self:
        """The step for a table in which a column has been given another name."""
        return self


class ColumnStep(BaseStep):
    """A step that changes one column."""

    column: str

    @property
    def uses(self) -> tuple[str, ...]:
        return (self.column,)

    def renamed(self, old: str, new: str) -> Self:
        return self.but(column=new) if self.column == old else self


class Correction(ColumnStep):
    """Other cells in some rows of a column. None is a missing cell."""

    kind: Literal["correction"] = "correction"
    rows: Rows = Field(min_length=1)
    cells: tuple[float | str | None, ...]

    order = 0

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if len(self.rows) != len(self.cells):
            raise ValueError("each corrected row needs a cell")
        return self

    @property
    def sentence(self) -> str:
        if len(self.rows) > 1:
            sentence = _("Correct {name} in rows {rows}")
            return sentence.format(name=self.column, rows=row_listing(self.rows))
        (cell,), row = self.cells, self.rows[0] + 1
        if cell is None:
            return _("Clear {name} in row {row}").format(name=self.column, row=row)
        text = cell if isinstance(cell, str) else number_text(cell)
        return _("Change {name} in row {row} to {cell}").format(
            name=self.column, row=row, cell=text
        )

    @property
    def named_rows(self) -> Rows:
        return (*self.rows, *self.seen_test_rows)

    def changed_column(self, columns: Columns) -> Column:
        return columns[self.column].with_cells(self.rows, self.cells).without_unused_labels()

    def moved(self, places: NewPlaces) -> Self | None:
        cells = tuple(c for row, c in zip(self.rows, self.cells, strict=True) if row in places)
        rows, seen = _moved(self.rows, places), _moved(self.seen_test_rows, places)
        return self.but(rows=rows, cells=cells, seen_test_rows=seen) if rows else None


class MissingCode(ColumnStep):
    """A number that stands for a missing cell in a column, such as −999."""

    kind: Literal["missing"] = "missing"
    code: float

    order = 1
    applies_to_new_rows = True

    @property
    def sentence(self) -> str:
        sentence = _("Take {code} in {name} as missing")
        return sentence.format(code=number_text(self.code), name=self.column)

    def changed_column(self, columns: Columns) -> Column:
        column, label = columns[self.column], number_text(self.code)
        code = self.code
        if column.is_text:
            code = column.labels.index(label) if label in column.labels else -1
        values = np.where(column.values == code, np.nan, column.values)
        return column.but(values=values).without_unused_labels()


class Derivation(BaseStep):
    """A new column, worked out in each row from the raw values of other columns."""

    kind: Literal["derivation"] = "derivation"
    name: str = Field(min_length=1)
    formula: str  # as it was typed: see `column_formula.py`
    columns: tuple[str, ...] = Field(min_length=1)  # those that it uses

    order = 2
    applies_to_new_rows = True

    @property
    def sentence(self) -> str:
        if self.name == self.formula:
            return _("Derive {formula}").format(formula=self.formula)
        return _("Derive {name} = {formula}").format(name=self.name, formula=self.formula)

    @property
    def uses(self) -> tuple[str, ...]:
        return self.columns

    def changed_column(self, columns: Columns) -> Column:
        used = [columns[name] for name in self.columns]
        values = formula_values(self.formula, used, used[0].values.size)
        return Column(name=self.name, values=values)

    def renamed(self, old: str, new: str) -> Self:
        formula, columns = _renamed(self.formula, self.columns, old, new)
        name = new if self.name == old else self.name
        return self.but(name=name, formula=formula, columns=columns)


class Transformation(ColumnStep):
    """A function, such as the log, that a column passes through on its way to the network.

    The cells stay in their own units, and so do the predictions and scores of such a target.
    """

    kind: Literal["transformation"] = "transformation"
    function: TransformName = "log"

    order = 3
    applies_to_new_rows = True

    @property
    def sentence(self) -> str:
        transformed = _(TRANSFORMS[self.function].title).format(name=self.column)
        return _("Use {transformed}").format(transformed=transformed)

    def changed_column(self, columns: Columns) -> Column:
        return columns[self.column].but(transform=self.function)


class Season(ColumnStep):
    """A cycle that is taken out of a series on its way to the network, and put back afterwards.

    Its pattern is measured on the training rows, as the scaling is.
    """

    kind: Literal["season"] = "season"
    period: float = Field(ge=2, le=MAX_PERIOD)  # in steps; a year has 52.18 weeks
    is_multiplicative: bool = False  # whether the values are divided by exp(pattern)
    series: tuple[str, ...] = ()  # the name of the series of each row of `patterns`
    # A value for each of round(period) evenly spaced places in the cycle, from time 0.
    patterns: NumberRows = Field(default_factory=lambda: np.zeros((0, 0)))

    order = 3
    applies_to_new_rows = True

    @model_validator(mode="after")
    def _check_patterns(self) -> Self:
        shape = len(self.series), round(self.period) if self.series else 0
        if self.patterns.shape != shape or not np.isfinite(self.patterns).all():
            raise ValueError("each series needs a value for each place in the season")
        return self

    @property
    def sentence(self) -> str:
        if self.is_multiplicative:
            sentence = _("Divide {name} by its season of {period:.4g} steps")
        else:
            sentence = _("Subtract from {name} its season of {period:.4g} steps")
        return sentence.format(name=self.column, period=self.period)

    def unmeasured(self) -> Self:
        """The step without its patterns."""
        return self.but(series=(), patterns=np.zeros((0, 0))) if self.series else self


class Differences(ColumnStep):
    """The network is given, and predicts, the change in a series from one step to the next.

    The changes are taken after any season and transform, and added up again for the answer.
    """

    kind: Literal["differences"] = "differences"

    order = 3
    applies_to_new_rows = True

    @property
    def sentence(self) -> str:
        return _("Use the changes in {name} from step to step").format(name=self.column)


class Exclusion(BaseStep):
    """A step that leaves rows out of training and of every score. They keep their numbers."""

    reason: str = ""  # in the user's words

    order = 4

    def excluded(self, columns: Columns, n_rows: int) -> np.ndarray:
        """True for each row that it leaves out."""
        raise NotImplementedError


class ExcludedRows(Exclusion):
    """The exclusion of rows that the user picked."""

    kind: Literal["excluded_rows"] = "excluded_rows"
    rows: Rows = Field(min_length=1)

    @property
    def sentence(self) -> str:
        sentence = ngettext("Exclude row {rows}", "Exclude rows {rows}", len(self.rows))
        return sentence.format(rows=row_listing(self.rows))

    @property
    def named_rows(self) -> Rows:
        return (*self.rows, *self.seen_test_rows)

    def excluded(self, columns: Columns, n_rows: int) -> np.ndarray:
        return np.isin(np.arange(n_rows), self.rows)

    def moved(self, places: NewPlaces) -> Self | None:
        rows, seen = _moved(self.rows, places), _moved(self.seen_test_rows, places)
        return self.but(rows=tuple(sorted(rows)), seen_test_rows=seen) if rows else None


class ExcludedWhere(Exclusion):
    """The exclusion of every row that meets a condition."""

    kind: Literal["excluded_where"] = "excluded_where"
    condition: str  # as it was typed: see `column_formula.py`
    columns: tuple[str, ...] = Field(min_length=1)  # those that it uses

    @property
    def sentence(self) -> str:
        return _("Exclude the rows where {condition}").format(condition=self.condition)

    @property
    def uses(self) -> tuple[str, ...]:
        return self.columns

    def excluded(self, columns: Columns, n_rows: int) -> np.ndarray:
        return rows_where(self.condition, {name: columns[name] for name in self.columns}, n_rows)

    def renamed(self, old: str, new: str) -> Self:
        condition, columns = _renamed(self.condition, self.columns, old, new)
        return self.but(condition=condition, columns=columns)


Step = Annotated[
    Correction
    | MissingCode
    | Derivation
    | Transformation
    | Season
    | Differences
    | ExcludedRows
    | ExcludedWhere,
    Field(discriminator="kind"),
]
# The steps that change no cell, but only the form in which the network is given a column.
Shaping = Transformation | Season | Differences
ShapingKind = Literal["season", "transformation", "differences"]
ShapingSteps = tuple[Annotated[Shaping, Field(discriminator="kind")], ...]


def _moved(rows: Rows, places: NewPlaces) -> Rows:
    return tuple(places[row] for row in rows if row in places)


def _renamed(text: str, names: Sequence[str], old: str, new: str) -> tuple[str, tuple[str, ...]]:
    """A formula or condition, and the names that it uses, with one of the names changed."""
    if old not in names:
        return text, tuple(names)
    now = {name: name for name in names} | {old: new}
    return replace_names(text, names, lambda name: f"[{now[name]}]"), tuple(now.values())
