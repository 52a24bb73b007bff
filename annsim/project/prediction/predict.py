"""Predicting for a table of new rows, with inputs and answers in the data's own units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annsim.data.coding import ClassCoding, NumberCoding
from annsim.data.column import Column, Spellings
from annsim.data.dataset import Dataset
from annsim.data.percentages import on_scale_of
from annsim.data.sequences.time_axis import clock_of, runs_backwards
from annsim.data.steps.apply import stepped_columns
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _
from annsim.project.faults import check_runnable
from annsim.project.model import Model
from annsim.project.prediction.matching import columns_like, required_columns
from annsim.project.prediction.row_warnings import InputWarning, find_warnings
from annsim.project.project import Project
from annsim.rules.base import Effect

CELLS_AT_ONCE = 2_000_000  # of coded inputs


@dataclass(frozen=True)
class Prediction:
    """A model's raw answers for some rows, with warnings about their inputs."""

    columns: list[Column]  # one for each output, missing where a row had no input at all
    notes: list[str]  # on inputs that were missing, unseen or outside the training range
    input_warnings: Sequence[InputWarning] = ()  # the same, row by row

    def as_array(self) -> np.ndarray:
        """The answers as an array: a vector for one column, and otherwise a matrix."""
        arrays = [_raw_values(column) for column in self.columns]
        if any(array.dtype == object for array in arrays):
            arrays = [array.astype(object) for array in arrays]
        return arrays[0] if len(arrays) == 1 else np.column_stack(arrays)


def _raw_values(column: Column) -> np.ndarray:
    try:
        return column.as_number().values.copy()  # numbers, and classes that are numbers
    except InputError:
        return np.array([column.text_at(row) or None for row in range(column.values.size)], object)


def predict(project: Project, table: Table) -> Prediction:
    """Apply the kept weights to every row of a table. The answers are in the order of its rows."""
    check_runnable(project)
    data, model = project.dataset, Model.of(project)
    given = given_columns(data, table)
    found = input_columns(data, table)
    turning = _turning_note(data, table)
    order = slice(None, None, -1 if turning else 1)
    inputs = [
        tap.read(column.but(values=column.values[order]) if turning else column)
        for tap, column in zip(data.table.taps, found, strict=True)
    ]
    answers = _in_batches(model, inputs)
    is_blank = _has_no_answer(data, inputs)

    columns = []
    suffix = "_recalled" if model.recalls_rows else "_predicted" if model.targets else ""
    for target, values in zip(model.answer_codings, answers, strict=True):
        values = np.where(is_blank | ~np.isfinite(values), np.nan, values)
        column = Column(name=target.name + suffix, values=values[order])
        if isinstance(target, ClassCoding):
            column = column.but(kind="category", labels=target.classes)
        columns.append(column)
    expects_gaps = model.rule.problem.predicts_missing_inputs
    input_warnings = [] if expects_gaps else find_warnings(data, found, given)
    if model.rule.effect is Effect.NONE:  # nothing was learned, so there is no training range
        input_warnings = [warning for warning in input_warnings if warning.cause == "missing"]
    notes = [*filter(None, [turning]), *(warning.note for warning in input_warnings)]
    return Prediction(columns, notes, input_warnings)


def _in_batches(model: Model, inputs: list[Column]) -> list[np.ndarray]:
    """The model's answers, for a batch of rows at a time, so that their coded form stays small.

    A recurrent network carries its state from row to row, and so takes them all at once.
    """
    n_rows, at_once = inputs[0].values.size, max(CELLS_AT_ONCE // model.coding.n_inputs, 1)
    if n_rows <= at_once or model.network.is_recurrent:
        return model.predict(model.encode(inputs))
    batches = (
        model.encode(
            [column.but(values=column.values[first : first + at_once]) for column in inputs]
        )
        for first in range(0, n_rows, at_once)
    )
    return [np.concatenate(parts) for parts in zip(*map(model.predict, batches), strict=True)]


def _has_no_answer(data: Dataset, inputs: list[Column]) -> np.ndarray:
    """True for each row that has no input, lacks a past value, or has one with no transform."""
    past = [column.missing for tap, column in zip(data.table.taps, inputs, strict=True) if tap.lag]
    lacks_past = np.any(past, axis=0)
    if inputs[0].values.size and lacks_past.all():
        message = _("No row has the last {lag} values before it; give the earlier rows too.")
        raise InputError(message.format(lag=data.table.longest_lag))
    is_blank = lacks_past | np.all([column.missing for column in inputs], axis=0)
    for coding, column in zip(data.coding.inputs, inputs, strict=True):
        if isinstance(coding, NumberCoding):
            is_blank |= coding.is_undefined(column.values)
    return np.asarray(is_blank)


def _turning_note(data: Dataset, table: Table) -> str:
    """A note if the rows are time steps with the newest first, and otherwise ""."""
    if not data.is_sequence:
        return ""
    clock = new_clock(data, table)
    if clock is None or not is_newest_first(data, clock):
        return ""
    note = _("Column {name} runs backwards in time, so each row's past is taken from below it.")
    return note.format(name=clock.name)


def new_clock(data: Dataset, table: Table) -> Column | None:
    """The time column of some new rows, if there is one among those that the model does not use."""
    used = {column.name for column in given_columns(data, table).values()}
    targets = Spellings(column.name for column in data.table.targets)
    spare = [c for c in table.columns if c.name not in used and c.name not in targets]
    return clock_of(Table(columns=tuple(c.but(role="ignored") for c in spare))) if spare else None


def is_newest_first(data: Dataset, clock: Column | None) -> bool:
    """Whether new rows must be turned round. They need not if the model learned them that way."""
    return runs_backwards(clock) and not runs_backwards(clock_of(data.table))


def given_columns(data: Dataset, table: Table) -> dict[str, Column]:
    """The columns of some new rows that the model needs, by the model's own names for them."""
    names = [column.name for column in required_columns(data)]
    return dict(zip(names, columns_like(data, table, names), strict=True))


def input_columns(data: Dataset, table: Table) -> list[Column]:
    """The column for each of the model's inputs, after the steps but not yet shifted by its lag."""
    found = stepped_like(data, table, data.table.sources)
    return [found[tap.column] for tap in data.table.taps]


def stepped_like(data: Dataset, table: Table, wanted: Sequence[Column]) -> dict[str, Column]:
    """Some of the model's columns by name, made from a table of new rows by the model's steps."""
    behind = data.table.columns_behind(wanted)
    found = columns_like(data, table, [column.name for column in behind])
    return stepped_columns(map(_like, behind, found), data.table.steps_for(wanted))


def _like(own: Column, column: Column) -> Column:
    """A column of new rows, with the name of the model's `own`, and numbers if that has numbers."""
    if column.is_text and not own.is_text:
        if not column.holds_numbers:
            message = _("Column {name} holds text, but the model needs numbers there.")
            raise InputError(message.format(name=column.name))
        column = column.as_number()
    column = on_scale_of(own, column)
    return column if column.name == own.name else column.but(name=own.name)
