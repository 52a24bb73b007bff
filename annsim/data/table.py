"""A table of named columns, each with a role."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import compress, count, takewhile
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from annsim.data.checks.check import Check
from annsim.data.checks.class_codes import class_code_checks
from annsim.data.column import Column, Spellings, Task, as_input, plain
from annsim.data.restated import Restatement, restatements_in
from annsim.data.sequences.past_values import LaggedInput, Signal, lagged_columns
from annsim.data.sequences.series_steps import SeriesSteps
from annsim.data.sequences.spacing import Spacing
from annsim.data.sequences.timeline import Timeline
from annsim.data.steps.kinds import Derivation, Exclusion, ShapingKind, Step
from annsim.errors import InputError
from annsim.i18n import _, joined, listing, ngettext, short_listing
from annsim.limits import MAX_CELLS, MAX_FORECAST, MAX_LAG
from annsim.stored_text import StoredText
from annsim.value import Value, read_only

Distance = Literal["euclidean", "sphere", "EUC_2D", "CEIL_2D", "ATT", "GEO", "EXPLICIT"]
LagsByName = dict[str, tuple[Annotated[int, Field(ge=0, le=MAX_LAG)], ...]]


def check_cell_count(n_cells: int) -> None:
    """Raise an `InputError` if a table of this many cells would be over the limit."""
    if n_cells > MAX_CELLS:
        message = _("The table is over the limit of {limit:,} cells; keep fewer rows or columns.")
        raise InputError(message.format(limit=MAX_CELLS))


def no_column_error(name: str, names: Sequence[str]) -> InputError:
    message = _("There is no column {name}; the columns are {names}.")
    return InputError(message.format(name=name, names=short_listing(names)))


class Table(Value):
    """Named columns of equal length, each with a role.

    `columns` holds the cells as the steps leave them, which is what everything else works on.
    `columns_as_read` gives them without the steps, and `data/steps/apply.py` changes the steps.
    """

    name: str = ""
    columns: tuple[Column, ...]
    notes: tuple[StoredText, ...] = ()  # how the file was read
    has_names: bool = True  # False if the file had no header, so that the names are made up
    distance: Distance | None = None  # set if the rows are cities: see `data/cities.py`
    # The lags by column name, if the rows are time steps. An input that is not listed gives the
    # model its present value (lag 0), and a target that is not listed gives it nothing.
    lags: LagsByName | None = None
    # How many steps ahead the user wants to forecast: see `sequences/back_tests.py`.
    horizon: int | None = Field(None, ge=1, le=MAX_FORECAST)
    declined: tuple[ShapingKind, ...] = ()  # the steps that the automatic fit may not add
    spacing: Spacing | None = None  # of the rows, kept only by a model that is saved without them
    steps: tuple[Step, ...] = ()  # in the order in which they were added
    originals: tuple[Column, ...] = ()  # the columns whose cells a step changed, as they were read
    # The rows that came from a file: from the first number up to, but without, the second. Their
    # cells only ever change by a step. Any other row was typed or generated.
    read_rows: tuple[int, int] = (0, 0)
    is_reversed: bool = False  # whether the rows were turned round, to put the oldest first
    guesses: tuple[Check, ...] = ()  # what the reader guessed
    kept_checks: tuple[str, ...] = ()  # the keys of checks that the user has seen and kept

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        if (
            len({column.values.size for column in (*self.columns, *self.originals)}) != 1
            or not self.columns
        ):
            raise InputError(_("A table needs at least one column, and all of one length."))
        if len({column.name for column in self.columns}) < len(self.columns):
            raise InputError(_("Two columns have the same name; rename one."))
        check_cell_count(self.n_rows * len(self.columns))
        return self

    @model_validator(mode="after")
    def _check_steps(self) -> Self:
        if not (self.steps or self.guesses):
            return self
        names = {column.name for column in self.columns}
        known = names - self.derivations.keys()
        for step in self.steps:
            if not known.issuperset(step.uses) or max(step.named_rows, default=-1) >= self.n_rows:
                raise ValueError("a step names a column or a row that the table lacks")
            known |= {step.name} if isinstance(step, Derivation) else set()
        if known != names or any(max(g.rows, default=-1) >= self.n_rows for g in self.guesses):
            raise ValueError("a derived column or a checked row is missing")
        return self

    @property
    def n_rows(self) -> int:
        return self.columns[0].values.size

    @property
    def is_sequence(self) -> bool:
        """Whether the rows are time steps."""
        return self.lags is not None

    @cached_property
    def derivations(self) -> dict[str, Derivation]:
        """The step behind each derived column, by the column's name."""
        return {step.name: step for step in self.steps if isinstance(step, Derivation)}

    @cached_property
    def restatements(self) -> dict[int, Restatement]:
        """The inputs, by place, that restate others without having been derived from them here."""
        plain_numbers = {
            place: column.values[~self.excluded]
            for place, column in enumerate(() if self.is_sequence else self.inputs)
            if not column.is_text and column.name not in self.derivations
        }
        return restatements_in(plain_numbers)

    @cached_property
    def excluded(self) -> np.ndarray:
        """True for the rows that a step leaves out."""
        excluded, by_name = np.zeros(self.n_rows, bool), {c.name: c for c in self.columns}
        for step in self.steps:
            if isinstance(step, Exclusion):
                excluded |= step.excluded(by_name, self.n_rows)
        return read_only(excluded)

    def is_read(self, row: int) -> bool:
        """Whether a row came from a file."""
        return self.read_rows[0] <= row < self.read_rows[1]

    def columns_as_read(self) -> list[Column]:
        """The columns without any step: none is derived, corrected or transformed."""
        originals, columns = {column.name: column for column in self.originals}, []
        for column in self.columns:
            if column.name in originals:
                original = originals[column.name].but(role=column.role)
                columns.append(original.as_category() if column.is_text else original)
            elif column.name not in self.derivations:
                columns.append(column.but(transform=None) if column.transform else column)
        return columns

    def holds(self, earlier: "Table") -> bool:
        """Whether every cell of an earlier table is still in its place, beneath any steps."""
        now = {column.name: column for column in self.columns_as_read()}
        return all(
            old.name in now
            and np.array_equal(old.values, now[old.name].values[: earlier.n_rows], equal_nan=True)
            and old.labels == now[old.name].labels[: len(old.labels)]
            for old in earlier.columns_as_read()
        )

    def needed_for(self, columns: Iterable[Column]) -> set[str]:
        """The names of these columns, and of all that they are derived from."""
        needed = {column.name for column in columns}
        for name, step in reversed(self.derivations.items()):
            if name in needed:
                needed.update(step.columns)
        return needed

    def columns_behind(self, columns: Iterable[Column]) -> list[Column]:
        """The columns that new rows must have, for these columns to be taken or derived."""
        needed = self.needed_for(columns) - self.derivations.keys()
        return [column for column in self.columns if column.name in needed]

    def steps_for(self, columns: Iterable[Column]) -> list[Step]:
        """The steps that new rows go through to give these columns."""
        needed = self.needed_for(columns)
        return [
            step
            for step in self.steps
            if step.applies_to_new_rows
            and (step.name if isinstance(step, Derivation) else step.uses[0]) in needed
        ]

    def take(self, rows: np.ndarray) -> "Table":
        """The table with only these rows, in this order. Steps and guesses follow their rows."""

        def taken(columns: Iterable[Column]) -> tuple[Column, ...]:
            return tuple(column.but(values=column.values[rows]) for column in columns)

        has_places = bool(self.steps or self.guesses)
        places = {old: new for new, old in enumerate(rows.tolist())} if has_places else {}
        read = np.flatnonzero((self.read_rows[0] <= rows) & (rows < self.read_rows[1]))
        return self.but(
            columns=taken(self.columns),
            originals=taken(self.originals),
            steps=tuple(filter(None, (step.moved(places) for step in self.steps))),
            guesses=tuple(guess.moved(places) for guess in self.guesses),
            read_rows=(int(read[0]), int(read[-1]) + 1) if read.size else (0, 0),
        )

    def turned_round(self) -> "Table":
        """The table with its last row first."""
        return self.take(np.arange(self.n_rows)[::-1]).but(is_reversed=not self.is_reversed)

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
        if not self.is_sequence:
            return self.sources
        return lagged_columns(self.taps, self.signals, self.timeline, self.timeline.slots)

    @cached_property
    def timeline(self) -> Timeline:
        """Where each row lies in time, if the rows are taken as time steps."""
        return Timeline.of(self.columns, self.spacing, self.excluded)

    @cached_property
    def clock_names(self) -> tuple[str, ...]:
        """The names of the columns that give a sequence its time. A joined clock has them all."""
        if not self.is_sequence or (clock := self.timeline.clock) is None:
            return ()
        ignored = [column.name for column in self.columns if column.role == "ignored"]
        parts = (name for name in ignored if f" {name} " in f" {clock.name} ")
        return (clock.name,) if clock.name in ignored else tuple(parts)

    def series_steps(self, column: Column) -> SeriesSteps:
        """A column's seasons and differences. They only apply while the rows are time steps."""
        return SeriesSteps.of(column, self.steps if self.is_sequence else ())

    @cached_property
    def signals(self) -> dict[str, Signal]:
        """A sequence's inputs and targets by name. An excluded row is a missing step in them."""
        return {
            column.name: Signal(
                column,
                self.series_steps(column),
                self.timeline.by_slot(np.where(self.excluded, np.nan, column.values)),
            )
            for column in self.columns
            if column.is_modelled
        }

    @cached_property
    def outputs(self) -> list[Column]:
        """The targets in the form in which they are learned: without a season, or as changes."""
        outputs = []
        for column in self.targets:
            if steps := self.series_steps(column):
                signal, timeline = self.signals[column.name], self.timeline
                learned = steps.learned(steps.levels(signal.values, timeline), timeline)
                column = signal.as_column(learned[timeline.slots])
            outputs.append(column)
        return outputs

    @cached_property
    def needs_past(self) -> list[bool]:
        """For each of `inputs`, whether a row that lacks it has no answer.

        A change that is unknown, as before the first row, is filled in with the usual one instead.
        """
        if not self.is_sequence:
            return [False] * len(self.taps)
        return [
            tap.lag > 0 and not self.signals[tap.column].steps.has_differences for tap in self.taps
        ]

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
        if self.lags == {} and not n_inputs:  # a series, whose lags are yet to be chosen
            del counts[1]
        return listing(counts)

    @property
    def usable(self) -> np.ndarray:
        """True for the rows that are complete and not excluded. The others are left out."""
        return self.complete & ~self.excluded

    @property
    def complete(self) -> np.ndarray:
        """True for the rows that have every target and past value."""
        return self.complete_in([*self.outputs, *compress(self.inputs, self.needs_past)])

    def complete_in(self, columns: Iterable[Column]) -> np.ndarray:
        """True for the rows that have a value in each of these columns."""
        complete = np.ones(self.n_rows, bool)
        for column in columns:
            complete &= ~column.missing
        return complete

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
        """The columns with these names. Letter case only counts where it tells two apart."""
        found = []
        for name in names:
            if (place := self.spellings.place_of(name)) is None:
                raise no_column_error(name, [column.name for column in self.columns])
            found.append(self.columns[place])
        return found

    @cached_property
    def spellings(self) -> Spellings:
        """The columns' names, to look a typed name up in."""
        return Spellings(column.name for column in self.columns)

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
        groups: Sequence[str] = (),
    ) -> "Table":
        """This table with the given roles for the named columns.

        Naming `targets` turns any other target into an input. Without a `task`, a column that is a
        target already keeps its kind.
        """
        targets, ignore, inputs = map(self._expanded, (targets, ignore, inputs))
        chosen = self.named(targets) if targets else self.targets
        made = [c.as_target(task) if task or c.role != "target" else c for c in chosen]
        guesses = [] if task else class_code_checks(chosen, made)
        changed = self._former_targets({column.name for column in chosen}) + made
        changed += [as_input(column) for column in self.named(inputs)]
        changed += [column.but(role="ignored") for column in self.named(ignore)]
        changed += [column.with_role("group") for column in self.named(groups)]
        table = self.with_columns(changed)
        return table.with_guesses(guesses) if guesses else table

    def _former_targets(self, staying: Collection[str] = ()) -> list[Column]:
        """The columns that change when every target that is not `staying` becomes an input.

        A class that the reader made of one-hot columns would give those away, so they replace it.
        """
        changed = {c.name: as_input(c) for c in self.targets if c.name not in staying}
        for guess in self.guesses:
            if guess.kind == "one_hot" and guess.columns[0] in changed:
                roles = guess.remedies[0].roles
                changed |= {
                    c.name: c.but(role=roles[c.name]) for c in self.columns if c.name in roles
                }
        return list(changed.values())

    def with_guesses(self, guesses: Sequence[Check]) -> "Table":
        """This table with more guesses. Each replaces any of its kind about the same columns."""
        by_subject = {(each.kind, each.columns): each for each in guesses}
        kept = (each for each in self.guesses if (each.kind, each.columns) not in by_subject)
        return self.but(guesses=(*kept, *guesses))

    def _expanded(self, names: Sequence[str]) -> list[str]:
        """Expand the name of a matrix, such as T, into its columns T_1, T_2 and so on."""
        known = self.spellings
        expanded = []
        for name in names:
            parts = takewhile(known.__contains__, (f"{name}_{i}" for i in count(1)))
            expanded += [name] if name in known else list(parts) or [name]
        return expanded

    def without_targets(self) -> "Table":
        """This table with every target turned into an input."""
        return self.with_columns(self._former_targets())
