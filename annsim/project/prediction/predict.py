"""Predicting for a table of new rows, with inputs and answers in the data's own units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annsim.data.coding import ClassCoding, ColumnCoding, NumberCoding
from annsim.data.column import Column, plain
from annsim.data.dataset import Dataset
from annsim.data.sequences.time_axis import check_time_order, clock_of
from annsim.data.steps.apply import stepped_columns
from annsim.data.table import LaggedInput, Table
from annsim.errors import InputError
from annsim.i18n import _
from annsim.project.faults import check_runnable
from annsim.project.model import Model
from annsim.project.prediction.row_warnings import InputWarning, find_warnings
from annsim.project.project import Project
from annsim.rules.base import Effect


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
    """Apply the kept weights to every row of a table."""
    check_runnable(project)
    taps, found = project.dataset.table.taps, _matching_columns(project.dataset, table)
    if project.dataset.is_sequence and table.has_names:
        checked_clock(table, [*required_columns(project.dataset), *project.dataset.table.targets])
    inputs = [tap.read(column) for tap, column in zip(taps, found, strict=True)]
    model = Model.of(project)
    answers = model.predict(model.encode(inputs))
    is_blank = np.all([column.missing for column in inputs], axis=0)
    past = [column.missing for tap, column in zip(taps, inputs, strict=True) if tap.lag]
    lacks_past = np.any(past, axis=0)
    is_blank |= lacks_past
    for coding, column in zip(model.coding.inputs, inputs, strict=True):
        if isinstance(coding, NumberCoding):
            is_blank |= coding.is_undefined(column.values)

    columns = []
    suffix = "_recalled" if model.recalls_rows else "_predicted" if model.targets else ""
    for target, values in zip(model.answer_codings, answers, strict=True):
        values = np.where(is_blank | ~np.isfinite(values), np.nan, values)
        column = Column(name=target.name + suffix, values=values)
        if isinstance(target, ClassCoding):
            column = column.but(kind="category", labels=target.classes)
        columns.append(column)
    expects_gaps = model.rule.problem.predicts_missing_inputs
    input_warnings = [] if expects_gaps else _input_warnings(project.dataset, found)
    if model.rule.effect is Effect.NONE:  # nothing was learned, so there is no training range
        input_warnings = [warning for warning in input_warnings if warning.cause == "missing"]
    notes = [warning.note for warning in input_warnings]
    if table.n_rows and lacks_past.all():
        message = _("No row has the last {lag} values before it; give the earlier rows too.")
        raise InputError(message.format(lag=project.dataset.table.longest_lag))
    return Prediction(columns, notes, input_warnings)


def checked_clock(table: Table, used: Sequence[Column]) -> Column | None:
    """The time column of some new rows, if there is one among the columns not in `used`.

    Raises an `InputError` if the rows are out of time order.
    """
    names = {plain(column.name) for column in used}
    roles = (c.but(role="input" if plain(c.name) in names else "ignored") for c in table.columns)
    clock = clock_of(table.with_columns(roles))
    check_time_order(clock)
    return clock


def _input_warnings(data: Dataset, found: list[Column]) -> list[InputWarning]:
    """The input warnings, once for each column however many lags it has.

    A missing past value is never filled in, so it gets no warning.
    """
    first: dict[str, tuple[LaggedInput, ColumnCoding, Column]] = {}
    for tap, coding, column in zip(data.table.taps, data.coding.inputs, found, strict=True):
        first.setdefault(tap.column, (tap, coding, column))
    return [
        warning
        for tap, coding, column in first.values()
        for warning in find_warnings([coding.but(name=tap.column) if tap.lag else coding], [column])
        if not (tap.lag and warning.cause == "missing")
    ]


def input_columns(data: Dataset, table: Table) -> list[Column]:
    """The column for each of the model's inputs, after the steps but not yet shifted by its lag."""
    found = stepped_like(data, table, data.table.sources)
    return [found[tap.column] for tap in data.table.taps]


def required_columns(data: Dataset) -> list[Column]:
    """The columns that new rows must have. A derived input is worked out from them."""
    return data.table.columns_behind(data.table.sources)


def stepped_like(data: Dataset, table: Table, wanted: Sequence[Column]) -> dict[str, Column]:
    """Some of the model's columns by name, made from a table of new rows by the model's steps."""
    names = [column.name for column in data.table.columns_behind(wanted)]
    found = zip(names, columns_like(data, table, names), strict=True)
    given = [column if column.name == name else column.but(name=name) for name, column in found]
    return stepped_columns(given, data.table.steps_for(wanted))


def columns_like(data: Dataset, table: Table, names: list[str]) -> list[Column]:
    """The table's columns that match `names`: by name, or by position if the table has no names."""
    if table.has_names or table.has_variables(names):
        return table.named(names)
    if len(table.columns) == len(names):
        return list(table.columns)
    if len(table.columns) == len(as_read := data.table.columns_as_read()):
        pairs = zip(table.columns, as_read, strict=True)
        return [column for column, original in pairs if original.name in names]
    message = _("The model takes {wanted} columns, but these unnamed rows have {found}.")
    raise InputError(message.format(wanted=len(names), found=len(table.columns)))


def _matching_columns(data: Dataset, table: Table) -> list[Column]:
    found = input_columns(data, table)
    for coding, column in zip(data.coding.inputs, found, strict=True):
        if isinstance(coding, NumberCoding) and column.is_text:
            message = _("Column {name} holds text, but the model needs numbers there.")
            raise InputError(message.format(name=column.name))
    return found
