"""Raw rows in, raw answers out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annsim.data.cells import Cell
from annsim.data.coding import UNBOUNDED, ClassCoding, ColumnCoding, NumberCoding
from annsim.data.dataset import Dataset
from annsim.data.reader import Reading, read_with_cells
from annsim.data.table import Column, Table
from annsim.errors import InputError
from annsim.i18n import _
from annsim.project.faults import check_runnable, learned_targets
from annsim.project.project import Project


@dataclass(frozen=True)
class Prediction:
    columns: list[Column]  # one for each output, missing where a row had no input at all
    notes: list[str]  # on inputs that were missing, unseen or outside the training range

    def as_array(self) -> np.ndarray:
        arrays = [_raw_values(column) for column in self.columns]
        if any(array.dtype == object for array in arrays):
            arrays = [array.astype(object) for array in arrays]
        return arrays[0] if len(arrays) == 1 else np.column_stack(arrays)


def _raw_values(column: Column) -> np.ndarray:
    try:
        return column.as_number().values.copy()  # numbers, and classes that are numbers
    except InputError:
        return np.array([column.text_at(row) or None for row in range(column.values.size)], object)


def output_codings(project: Project) -> tuple[ColumnCoding, ...]:
    """What the outputs stand for: the targets, or where there are none, each for itself."""
    if project.data is not None and not project.network.inputs:
        return project.data.coding.inputs  # a memory gives each row back, as it recalls it
    as_it_is = {"lowest": 0, "highest": 0, "mean": 0, "deviation": 0, "fill": 0}
    return learned_targets(project) or tuple(
        NumberCoding.checked(name=f"output_{number}", scaling="none", **as_it_is)
        for number in range(1, project.network.n_outputs + 1)
    )


def decoded_outputs(project: Project, weights: np.ndarray, coded: np.ndarray) -> list[np.ndarray]:
    """For each output, the values or class numbers that some weights give for coded inputs."""
    assert project.data is not None
    network, coding = project.network, project.data.coding
    answers = project.stage.rule.answers(network, weights, coded, coding)
    if not network.inputs:
        unbounded = np.tile(UNBOUNDED, (coding.n_inputs, 1))
        return coding.but(targets=coding.inputs).decode(answers, unbounded)
    if not learned_targets(project):
        return list(answers.T)
    with np.errstate(over="ignore", invalid="ignore"):  # weights on the brink of diverging
        return coding.decode(answers, network.output_ranges())


def predict(project: Project, table: Table) -> Prediction:
    """Apply the kept weights to every row of a table."""
    check_runnable(project)
    assert project.data is not None
    coding = project.data.coding
    inputs = _matching_columns(project.data, table)
    answers = decoded_outputs(project, project.kept_weights, coding.encode_inputs(inputs))
    is_blank = np.all([column.missing for column in inputs], axis=0)

    columns = []
    suffix = "_predicted" if learned_targets(project) else ""
    suffix = suffix if project.network.inputs else "_recalled"
    for target, values in zip(output_codings(project), answers, strict=True):
        values = np.where(is_blank | ~np.isfinite(values), np.nan, values)
        column = Column(name=target.name + suffix, values=values)
        if isinstance(target, ClassCoding):
            column = column.but(kind="category", labels=target.classes)
        columns.append(column)
    notes = [note for pair in zip(coding.inputs, inputs, strict=True) for note in _doubts(*pair)]
    return Prediction(columns, notes)


@dataclass(frozen=True)
class PredictedFile:
    """A file's own cells, unchanged, with a column of predictions for each target."""

    names: list[str]
    columns: list[Sequence[Cell]]
    notes: list[str]

    def rows(self) -> Iterator[Sequence[Cell]]:
        yield self.names
        yield from zip(*self.columns, strict=True)


def predict_file(project: Project, path: Path, reading: Reading) -> PredictedFile:
    table, body = read_with_cells(path, reading)
    prediction = predict(project, table)
    added = {column.name: column for column in prediction.columns}
    # Predictions that the file holds from an earlier time are replaced.
    cells = dict(zip(body.names, body.columns, strict=True)) | {
        name: tuple(map(column.text_at, range(table.n_rows))) for name, column in added.items()
    }
    return PredictedFile(list(cells), list(cells.values()), [*body.notes, *prediction.notes])


def _matching_columns(data: Dataset, table: Table) -> list[Column]:
    """The table's columns for the model's inputs: by name, or by place if it has no names."""
    if table.has_names:
        found = table.named([coding.name for coding in data.coding.inputs])
    elif len(table.columns) == len(data.coding.inputs):
        found = list(table.columns)
    elif len(table.columns) == len(data.table.columns):
        pairs = zip(table.columns, data.table.columns, strict=True)
        found = [column for column, original in pairs if original.role == "input"]
    else:
        message = _("The model takes {wanted} columns, but these unnamed rows have {found}.")
        raise InputError(message.format(wanted=len(data.coding.inputs), found=len(table.columns)))
    for coding, column in zip(data.coding.inputs, found, strict=True):
        if isinstance(coding, NumberCoding) and column.is_text:
            message = _("Column {name} holds text, but the model needs numbers there.")
            raise InputError(message.format(name=column.name))
    return found


def _doubts(coding: ColumnCoding, column: Column) -> list[str]:
    if isinstance(coding, ClassCoding):
        strange = (coding.class_numbers(column) < 0) & ~column.missing
        sentence = _(
            "{name}: a category that training never saw, taken as missing, in rows {rows}."
        )
    else:
        strange = (column.values < coding.lowest) | (column.values > coding.highest)
        sentence = _("{name}: outside the training range in rows {rows}.")
    filled = _("{name}: missing, and filled from the training rows, in rows {rows}.")
    return [
        text.format(name=coding.name, rows=_row_list(flags))
        for text, flags in ((sentence, strange), (filled, column.missing))
        if flags.any()
    ]


def _row_list(flags: np.ndarray) -> str:
    rows = np.flatnonzero(flags) + 1
    shown = ", ".join(map(str, rows[:5]))
    more = _("{rows} and {count} more").format(rows=shown, count=rows.size - 5)
    return more if rows.size > 5 else shown
