"""Predicting each row by a model that has not seen it. Every held-out prediction is made here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from annsim.analysis.shuffling import shuffled
from annsim.data.adapting import adapted
from annsim.data.dataset import Dataset
from annsim.data.folds import usual_folds
from annsim.data.split import Split, Subset, given_subsets
from annsim.project.model import Model
from annsim.project.prediction.answers import answer_count, answers_from
from annsim.project.values.model_table import ModelTable, Shuffling


@dataclass(frozen=True)
class FoldModel:
    """A model, and the rows of its data that it did not learn from."""

    model: Model
    data: Dataset  # coded as the model needs
    rows: np.ndarray

    def answers(self) -> np.ndarray:
        """Its answers for the held-out rows."""
        inputs = self.data.inputs
        if self.model.network.is_recurrent:  # each answer depends on the rows before
            return answers_from(self.model, self.model.outputs(inputs)[self.rows])
        return answers_from(self.model, self.model.outputs(inputs[self.rows]))

    def shuffling(self, check: Callable[[], object] = lambda: None) -> Shuffling | None:
        """What shuffling each input among the held-out rows does. `check` may raise to cancel."""
        return shuffled(self.model, self.data, self.rows, check)


def joined_answers(
    data: Dataset, table: ModelTable, by_fold: Sequence[np.ndarray | None]
) -> np.ndarray:
    """The folds' answers as one matrix, in the order of the table's rows. None leaves NaN."""
    answers = np.full((table.rows.size, answer_count(data.coding.targets)), np.nan)
    for number, own in enumerate(by_fold):
        if own is not None:
            answers[table.folds == number] = np.where(np.isfinite(own), own, np.nan)
    return answers


def with_every_row(data: Dataset, keeps_split: bool = False) -> Dataset:
    """The data with no row held out but those that the user set aside, as folds need none.

    Test rows are the user's if a column gives them or their share is not the default. A sequence
    keeps its last rows for testing. `keeps_split` says that the user named the whole split.
    """

    def change(data: Dataset) -> Dataset:
        split, given = data.split, given_subsets(data.table)
        if given is None or Subset.validation not in given:
            split = split.but(validation=0)
        if split.test == Split().test and not data.is_sequence:
            split = split.but(test=0)
        return data if split == data.split else data.with_split(split)

    return data if keeps_split else adapted(data, change)


def empty_table(data: Dataset) -> ModelTable:
    """A table with no model yet, whose folds have been dealt."""
    fold_of = np.full(data.table.n_rows, -1)
    for number, rows in enumerate(usual_folds(data)):
        fold_of[rows] = number
    rows = np.flatnonzero(fold_of >= 0)
    return ModelTable(
        data_key=data.cells_key,
        split=data.split,
        subsets=data.subsets,
        rows=rows,
        folds=fold_of[rows],
    )
