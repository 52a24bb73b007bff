"""Predicting each row by a model that has not seen it. Every held-out prediction is made here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from annsim.analysis.shuffling import shuffled
from annsim.data.adapting import adapted
from annsim.data.dataset import Dataset
from annsim.data.folds import usual_folds
from annsim.data.sequences.back_tests import back_test, horizon_of, is_back_tested
from annsim.data.split import Split, Subset, given_subsets
from annsim.project.model import Model
from annsim.project.prediction.answers import answer_count, answers_from
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.values.model_table import ModelTable, Shuffling


@dataclass(frozen=True)
class FoldModel:
    """A model, and the rows of its data that it did not learn from."""

    model: Model
    data: Dataset  # coded as the model needs
    rows: np.ndarray

    def answers(self) -> np.ndarray:
        """Its answers for the held-out rows, or for those of their back-test."""
        if is_back_tested(self.data.table):
            test = back_test(self.data, self.rows)
            return SequenceRecord.of(self.data).back_test_answers(self.model, test)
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

    Test rows are the user's if a column gives them or their share is not the default.
    `keeps_split` says that the user named the whole split.
    """

    def change(data: Dataset) -> Dataset:
        split, given = data.split, given_subsets(data.table)
        if given is None or Subset.validation not in given:
            split = split.but(validation=0)
        if split.test == Split().test:
            split = split.but(test=0)
        return data if split == data.split else data.with_split(split)

    return data if keeps_split else adapted(data, change)


def empty_table(data: Dataset) -> ModelTable:
    """A table with no model yet, whose folds have been dealt."""
    none = np.zeros(0, int)
    table = ModelTable(
        data_key=data.cells_key, split=data.split, subsets=data.subsets, rows=none, folds=none
    )
    if is_back_tested(data.table):
        return _with_back_tests(table, data)
    fold_of = np.full(data.table.n_rows, -1)
    for number, rows in enumerate(usual_folds(data)):
        fold_of[rows] = number
    rows = np.flatnonzero(fold_of >= 0)
    return table.but(rows=rows, folds=fold_of[rows])


def _with_back_tests(table: ModelTable, data: Dataset) -> ModelTable:
    tests = [test for rows in usual_folds(data) if (test := back_test(data, rows)).rows.size]
    if not tests:
        return table
    return table.but(
        rows=np.concatenate([test.rows for test in tests]),
        folds=np.repeat(range(len(tests)), [test.rows.size for test in tests]),
        steps_ahead=np.concatenate([test.steps_ahead for test in tests]),
        horizon=horizon_of(data.table),
    )
