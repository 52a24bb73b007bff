"""A table of named columns, each with a role."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count, takewhile
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from annsim.errors import InputError
from annsim.i18n import _, joined, listing, ngettext, short_listing
from annsim.limits import MAX_CELLS, MAX_LAG
from annsim.stored_text import StoredText
from annsim.value import Numbers, Value, read_only

Role = Literal["input", "target", "ignored"]
Distance = Literal["euclidean", "sphere", "EUC_2D", "CEIL_2D", "ATT", "GEO", "EXPLICIT"]
Task = Literal["regression", "classification"]
MOST_CLASS_CODES = 12
MOST_DISTINCT_VALUES = 10
_FULL_STOP = re.compile(r"(?<=[^\W\d])[.。]$")  # after a letter


def plain(text: str) -> str:
    """The form in which names and labels are compared.

    It has no capitals, extra spaces, full-width characters or final full stop.
    """
    if text.isascii() and text.isalnum():
        return text.lower()
    return _FULL_STOP.sub("", " ".join(unicodedata.normalize("NFKC", text).casefold().split()))


def number_text(number: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(number) + 0.0).removesuffix(".0")


def check_cell_count(n_cells: int) -> None:
    """Raise an `InputError` if a table of this many cells would be over the limit."""
    if n_cells > MAX_CELLS:
        message = _("The table is over the limit of {limit:,} cells; keep fewer rows or columns.")
        raise InputError(message.format(limit=MAX_CELLS))


class Column(Value):
    """A named column of numbers or of text.

    In a text column, `values` holds indices into `labels`. NaN is a missing cell.
    """

    name: str
    unit: str = ""  # of measurement, such as MPa
    kind: Literal["number", "category", "date"] = "number"
    role: Role = "input"
    labels: tuple[str, ...] = ()
    values: Numbers

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        present = self.values[~self.missing]
        if np.isinf(present).any():
            raise InputError(_("Column {name} holds an infinite value.").format(name=self.name))
        if (
            self.is_text
            and ((present < 0) | (present >= len(self.labels)) | (present % 1 > 0)).any()
        ):
            raise ValueError("a value is not one of the column's labels")
        return self

    @property
    def title(self) -> str:
        """The name with its unit, such as "strength (MPa)", for axes and tables.

        Commands and predictions use the bare name.
        """
        if not self.unit or self.is_text or re.search(rf"\W{re.escape(self.unit)}\W?$", self.name):
            return self.name
        return f"{self.name} ({self.unit})"

    @property
    def is_text(self) -> bool:
        return self.kind != "number"

    @property
    def missing(self) -> np.ndarray:
        """True for each row whose cell is missing."""
        return np.isnan(self.values)

    def missing_at(self, row: int) -> bool:
        return bool(np.isnan(self.values[row]))

    def text_at(self, row: int) -> str:
        value = self.values[row]
        if np.isnan(value):
            return ""
        return self.labels[int(value)] if self.is_text else number_text(value)

    def as_category(self) -> "Column":
        """Read each distinct number as the name of a class."""
        if self.is_text:
            return self
        distinct = np.unique(self.values[~self.missing])
        codes = np.where(self.missing, np.nan, np.searchsorted(distinct, self.values))
        return self.but(kind="category", labels=tuple(map(number_text, distinct)), values=codes)

    def as_number(self) -> "Column":
        """Undo `as_category`."""
        if not self.is_text:
            return self
        try:
            numbers = np.array([*self.labels, "nan"], float)
            if np.isinf(numbers).any():
                raise ValueError(self.name)
        except ValueError:
            message = _("Column {name} holds text, so it can only be read as classes.")
            raise InputError(message.format(name=self.name)) from None
        codes = np.where(self.missing, -1, self.values).astype(int)
        return self.but(kind="number", labels=(), values=numbers[codes])

    def as_target(self, task: Task | None = None) -> "Column":
        """This column as a target, for the given task or else the one that its values suggest."""
        if task == "classification" or (task is None and self._holds_class_codes()):
            return self.as_category().but(role="target")
        return (self.as_number() if task else self).but(role="target")

    def with_role(self, role: Role) -> "Column":
        """This column with another role.

        Whole numbers may become classes when the column becomes a target. They become numbers again
        when it stops being a target.
        """
        if role == "target":
            return self.as_target()
        return self if role == self.role else _as_input(self).but(role=role)

    def _holds_class_codes(self) -> bool:
        """Whether the values look like classes: two whole numbers, or a few from 0 or 1 up."""
        present = self.values[~self.missing]
        distinct = np.unique(present)
        if self.is_text or not 2 <= distinct.size <= MOST_CLASS_CODES or (distinct % 1).any():
            return False
        if distinct.size == 2:
            return present.size > 2
        counts_up = distinct[0] in (0, 1) and distinct[-1] <= MOST_CLASS_CODES
        return bool(counts_up and present.size >= 5 * distinct.size)


class LaggedInput(NamedTuple):
    """One input of a model: the value that a column had `lag` rows earlier."""

    column: str
    lag: int

    @property
    def name(self) -> str:
        return f"{self.column}(k-{self.lag})" if self.lag else self.column

    def read(self, column: Column) -> Column:
        """The column shifted down by the lag, so that its first rows are missing."""
        if not self.lag:
            return column
        values = np.full(column.values.size, np.nan)
        values[self.lag :] = column.values[: -self.lag]
        return column.but(name=self.name, role="input", values=read_only(values))


class Table(Value):
    """Named columns of equal length. Each is an input, a target or ignored."""

    name: str = ""
    columns: tuple[Column, ...]
    notes: tuple[StoredText, ...] = ()  # how the file was read
    has_names: bool = True  # False if the file had no header, so that the names are made up
    distance: Distance | None = None  # set if the rows are cities: see `data/cities.py`
    # The lags by column name, if the rows are time steps. An input that is not listed gives the
    # model its present value (lag 0), and a target that is not listed gives it nothing.
    lags: dict[str, tuple[Annotated[int, Field(ge=0, le=MAX_LAG)], ...]] | None = None

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        if len({column.values.size for column in self.columns}) != 1:
            raise InputError(_("A table needs at least one column, and all of one length."))
        if len({plain(column.name) for column in self.columns}) < len(self.columns):
            raise InputError(_("Two columns have the same name; rename one."))
        check_cell_count(self.n_rows * len(self.columns))
        return self

    @property
    def n_rows(self) -> int:
        return self.columns[0].values.size

    @property
    def is_sequence(self) -> bool:
        """Whether the rows are time steps."""
        return self.lags is not None

    def lags_of(self, column: Column) -> tuple[int, ...]:
        """The lags at which a column is given to the model. Lag 0 is its present value."""
        lags = (self.lags or {}).get(column.name, (0,))
        if column.role == "target":
            return tuple(lag for lag in lags if lag)
        return lags if column.role == "input" else ()

    @property
    def sources(self) -> list[Column]:
        """The columns that the inputs are read from. In a sequence, these may include a target."""
        return [column for column in self.columns if self.lags_of(column)]

    @cached_property
    def taps(self) -> list[LaggedInput]:
        """The column and the lag of each of `inputs`."""
        return [
            LaggedInput(column.name, lag) for column in self.columns for lag in self.lags_of(column)
        ]

    @property
    def longest_lag(self) -> int:
        return max((tap.lag for tap in self.taps), default=0)

    @property
    def inputs(self) -> list[Column]:
        """The columns that the model is given. A sequence has a shifted copy for each lag."""
        return list(self._inputs)

    @cached_property
    def _inputs(self) -> list[Column]:
        check_cell_count(self.n_rows * len(self.taps))
        by_name = {column.name: column for column in self.columns}
        return [tap.read(by_name[tap.column]) for tap in self.taps]

    @property
    def targets(self) -> list[Column]:
        return [column for column in self.columns if column.role == "target"]

    def summary(self, n_samples: int) -> str:
        """A line such as "150 samples, 4 inputs, 1 target"."""
        n_inputs, n_targets = len(self.inputs), len(self.targets)
        counts = [
            ngettext("{count:,} sample", "{count:,} samples", n_samples).format(count=n_samples),
            ngettext("{count:,} input", "{count:,} inputs", n_inputs).format(count=n_inputs),
            ngettext("{count:,} target", "{count:,} targets", n_targets).format(count=n_targets),
        ]
        return listing(counts)

    @property
    def usable(self) -> np.ndarray:
        """True for the rows that have every target and past value. The others are left out."""
        past = [column for tap, column in zip(self.taps, self.inputs, strict=True) if tap.lag]
        return self._complete_in([*self.targets, *past])

    def _complete_in(self, columns: Iterable[Column]) -> np.ndarray:
        complete = np.ones(self.n_rows, bool)
        for column in columns:
            complete &= ~column.missing
        return complete

    def gaps(self) -> list[str]:
        """Sentences that count the rows that are left out and the inputs that are filled in."""
        usable, sentences = self.usable, []
        has_targets = self._complete_in(self.targets)
        if n_history := int((has_targets & ~usable).sum()):
            sentences.append(_("Rows used only as history: {count:,}").format(count=n_history))
        if n_left_out := int((~has_targets).sum()):
            sentences.append(_("Rows left out, with no target: {count:,}").format(count=n_left_out))
        if n_filled := sum(int(column.missing[usable].sum()) for column in self.inputs):
            sentences.append(_("Missing inputs filled in: {count:,}").format(count=n_filled))
        return sentences

    def title_of(self, name: str) -> str:
        """The title of the column or lagged input with this name, or the name if there is none."""
        return self._titles.get(name, name)

    def phrase_title(self, name: str, phrase: str) -> str:
        """A phrase about the column `name`, followed by the column's unit.

        The unit goes last, wherever the language puts the name in the phrase.
        """
        return joined([phrase, self.title_of(name).removeprefix(name)], "")

    @cached_property
    def _titles(self) -> dict[str, str]:
        return {column.name: column.title for column in (*self.inputs, *self.columns)}

    def column(self, name: str) -> Column:
        return self.named([name])[0]

    def named(self, names: Sequence[str]) -> list[Column]:
        """The columns with these names, whatever their letter case."""
        by_name = {plain(column.name): column for column in self.columns}
        for name in names:
            if plain(name) not in by_name:
                shown = short_listing([column.name for column in self.columns])
                message = _("There is no column {name}; the columns are {names}.")
                raise InputError(message.format(name=name, names=shown))
        return [by_name[plain(name)] for name in names]

    def has_variables(self, names: Sequence[str]) -> bool:
        """Whether the table has columns of all these names, and not just made-up x1, x2, …

        MATLAB data has no header, but its columns do have real names, from its variables.
        """
        own = [plain(column.name) for column in self.columns]
        are_made_up = all(name == f"x{place}" for place, name in enumerate(own, 1))
        return not are_made_up and set(map(plain, names)) <= set(own)

    def with_columns(self, changed: Iterable[Column]) -> "Table":
        """This table with some columns replaced by new ones of the same names."""
        by_name = {column.name: column for column in changed}
        return self.but(columns=tuple(by_name.get(old.name, old) for old in self.columns))

    def with_roles(
        self,
        targets: Sequence[str] = (),
        ignore: Sequence[str] = (),
        inputs: Sequence[str] = (),
        task: Task | None = None,
    ) -> "Table":
        """This table with the given roles for the named columns.

        Naming `targets` turns any other target into an input.
        """
        targets, ignore, inputs = map(self._expanded, (targets, ignore, inputs))
        chosen = self.named(targets) if targets else self.targets
        changed = [_as_input(column) for column in self.targets]
        changed += [column.as_target(task) if targets or task else column for column in chosen]
        changed += [_as_input(column) for column in self.named(inputs)]
        changed += [column.but(role="ignored") for column in self.named(ignore)]
        return self.with_columns(changed)

    def _expanded(self, names: Sequence[str]) -> list[str]:
        """Expand the name of a matrix, such as T, into its columns T_1, T_2 and so on."""
        known = {plain(column.name) for column in self.columns}
        expanded = []
        for name in names:
            parts = takewhile(lambda part: plain(part) in known, (f"{name}_{i}" for i in count(1)))
            expanded += [name] if plain(name) in known else list(parts) or [name]
        return expanded

    def without_targets(self) -> "Table":
        """This table with every target turned into an input."""
        return self.with_columns(map(_as_input, self.targets))

    def with_labels_only(self) -> "Table":
        """This table with the roles for unsupervised learning, where classes only label results.

        A target that is a quantity, and not classes, becomes an input. So does a target that takes
        the same few values as the inputs, such as the last pixel of a binary pattern or the last
        answer of a questionnaire, unless it has a name such as "target".
        """
        input_values = _distinct_values(self.inputs)

        def is_label(column: Column) -> bool:
            own = _distinct_values([column])
            is_like_inputs = bool(own) and own <= input_values and not is_target_name(column.name)
            return column.as_target().is_text and not is_like_inputs

        return self.with_columns(_as_input(each) for each in self.targets if not is_label(each))


def is_target_name(name: str) -> bool:
    """Whether a column name is a usual word for the target, such as "class" or "label"."""
    return bool(re.fullmatch("target|class|label|output|类别|标签|输出|目标", plain(name)))


def _distinct_values(columns: Sequence[Column]) -> set[str]:
    """The distinct values of these columns together, or an empty set if there are many."""
    found: set[str] = set()
    for column in columns:
        distinct = np.unique(column.values[~column.missing])[: MOST_DISTINCT_VALUES + 1]
        found.update(column.labels or map(number_text, distinct))
        if len(found) > MOST_DISTINCT_VALUES:
            return set()
    return found


def _as_input(column: Column) -> Column:
    # Numbers that were only taken for classes because they were the target go back to numbers.
    if column.role == "target":
        try:
            column = column.as_number()
        except InputError:
            return column.but(role="input")
    return column.but(role="input")
