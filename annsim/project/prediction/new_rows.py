"""Predicting for the cells of a file or for typed cells, and listing the results beside them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from annsim.data.cells import Cell, Cells, looks_like_number, read_column
from annsim.data.coding import ClassCoding
from annsim.data.column import plain
from annsim.data.dataset import Dataset
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.read import ReadResult, as_table, interpret, unusable_notes
from annsim.data.readers.source import DataFile, ReadOptions
from annsim.data.table import Table
from annsim.data.writer import with_numbers
from annsim.i18n import _
from annsim.project.faults import check_runnable
from annsim.project.prediction.predict import Prediction, columns_like, predict, required_columns
from annsim.project.prediction.row_warnings import remarks
from annsim.project.project import Project


@dataclass(frozen=True)
class PredictedRows:
    """New rows as they were read, with the model's prediction for them."""

    read: ReadResult
    prediction: Prediction

    @property
    def notes(self) -> list[str]:
        """Notes on the reading of the rows, and warnings about their inputs."""
        warned_about = {warning.column for warning in self.prediction.input_warnings}
        columns = [column for column in self.read.table.columns if column.name in warned_about]
        # All of these notes count the predicted rows, and not the lines of the file.
        body = replace(self.read.body, row_numbers=range(1, self.read.table.n_rows + 1))
        return [*body.notes, *unusable_notes(columns, body), *self.prediction.notes]

    @cached_property
    def remarks(self) -> list[str]:
        """For each row, its warnings as text."""
        return remarks(self.prediction.input_warnings, self.read.table.n_rows)

    def rows(
        self, with_remarks: bool = False, for_workbook: bool = False
    ) -> Iterator[Sequence[Cell]]:
        """A row of column names, and then each row's own cells followed by its predictions."""
        table, body = self.read.table, self.read.body
        added: dict[str, Cells] = {}
        for column in self.prediction.columns:
            texts = list(map(column.text_at, range(table.n_rows)))
            added[column.name] = with_numbers(column, texts) if for_workbook else texts
        if with_remarks:
            added[_("prediction_remarks")] = self.remarks
        kept: dict[str, Cells] = {}
        for column, cells in zip(table.columns, body.columns, strict=True):
            if for_workbook:
                cells = with_numbers(column, cells)
            elif self.read.reading.decimal == "," and not column.is_text:
                # Beside predictions that have a decimal point, 1,250 would come to mean 1250.
                cells = [column.text_at(row) or cell for row, cell in enumerate(cells)]
            kept[column.name] = cells
        # Predictions that the file holds from an earlier time are replaced.
        replaced = set(map(plain, added))
        columns = {name: c for name, c in kept.items() if plain(name) not in replaced} | added
        yield list(columns)
        yield from zip(*columns.values(), strict=True)


def predict_any(project: Project, data: Any) -> Prediction:
    """Predict for a path, a data frame or rows of raw inputs.

    A path is read as the window and the command line read it.
    """
    if isinstance(data, str | PathLike):
        return predict_file(project, Path(data), ReadOptions()).prediction
    return predict(project, as_table(data))


def predict_file(project: Project, path: Path, reading: ReadOptions) -> PredictedRows:
    return predict_cells(project, *DataFile.open(path).cells(reading))


def predict_cells(project: Project, body: UnparsedTable, reading: ReadOptions) -> PredictedRows:
    """Parse cells of text into columns of the kinds that the model expects, and predict."""
    check_runnable(project)
    found = interpret("", body, reading)
    table = _read_as_in_training(project.dataset, found)
    return PredictedRows(ReadResult(table, body, found.reading), predict(project, table))


def _read_as_in_training(data: Dataset, found: ReadResult) -> Table:
    """The new rows, with each input parsed as the kind of column that it was in training.

    A few new rows may be too few to show a column's kind: 007 can be a category's name.
    """
    changed, required = [], required_columns(data)
    taps = zip(data.table.taps, data.coding.inputs, strict=True)
    codings = {tap.column: coding for tap, coding in taps}
    given = columns_like(data, found.table, [column.name for column in required])
    for own, column in zip(required, given, strict=True):
        coding = codings.get(own.name)  # None for a column that only a formula uses
        name, cells, mark = column.name, found.body.cells_of(column.name), found.reading.decimal
        if isinstance(coding, ClassCoding):
            if not column.is_text and not all(map(looks_like_number, coding.classes)):
                changed.append(read_column(name, cells, mark, "category"))
        elif column.is_text and any(map(looks_like_number, column.labels)):
            changed.append(read_column(name, cells, mark, "number"))
    return found.table.with_columns(changed)
