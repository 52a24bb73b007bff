"""Running a sequence's model along a record: one step ahead, or free on its own predictions."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from annsim.data.coding import NumberCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import BackTest, is_plant
from annsim.data.sequences.feedback import feeds_of
from annsim.data.sequences.past_values import Signal, lagged_columns
from annsim.data.sequences.timeline import Timeline
from annsim.engine.free_run import free_outputs
from annsim.engine.passes.plan import FEED
from annsim.project.model import Model
from annsim.project.prediction.answers import answer_columns, answers_from


@dataclass(frozen=True)
class SequenceRecord:
    """The inputs and targets of some time steps, which a model can be run along.

    They may be the model's own rows, new rows, or either with planned steps after them.
    """

    data: Dataset  # the model's, for its lags, steps and coding
    timeline: Timeline
    signals: Mapping[str, Signal]

    @classmethod
    def of(cls, data: Dataset) -> Self:
        """The record of a data set's own rows."""
        return cls(data, data.table.timeline, data.table.signals)

    @classmethod
    def of_columns(cls, data: Dataset, columns: Mapping[str, Column], timeline: Timeline) -> Self:
        """The record of other rows, from columns that have the names of the model's own."""
        signals = {
            name: own._replace(
                column=columns[name].but(role=own.column.role),
                values=timeline.by_slot(columns[name].values),
            )
            for name, own in data.table.signals.items()
            if name in columns
        }
        return cls(data, timeline, signals)

    @cached_property
    def inputs(self) -> list[Column]:
        """The model's inputs, with a row for each slot."""
        slots = np.arange(self.timeline.n_slots)
        return lagged_columns(self.data.table.taps, self.signals, self.timeline, slots)

    @cached_property
    def coded(self) -> np.ndarray:
        return self.data.coding.encode_inputs(self.inputs)

    @cached_property
    def measured(self) -> np.ndarray:
        """The targets' own values, as [slot, target]."""
        return np.column_stack([self.signals[c.name].values for c in self.data.table.targets])

    @property
    def is_measured(self) -> np.ndarray:
        """True for each slot that has every target."""
        return np.asarray(np.isfinite(self.measured.sum(axis=1)))

    def run_free(
        self,
        model: Model,
        starts: np.ndarray,
        lengths: np.ndarray,
        shocks: np.ndarray | None = None,
    ) -> np.ndarray:
        """Free runs from some slots, as [run, step, target] in the data's own units.

        `shocks` are added to the coded outputs. A run is NaN after its end, or once it overflows.
        """
        network = model.network
        feeds = np.array(feeds_of(self.data, network.output_ranges()), FEED)
        outputs = free_outputs(network, model.weights, self.coded, feeds, starts, lengths, shocks)
        learned = model.decode(outputs.reshape(-1, network.n_outputs))
        return np.stack(self.restored([a.reshape(outputs.shape[:2]) for a in learned], starts), -1)

    def restored(self, learned: list[np.ndarray], starts: np.ndarray) -> list[np.ndarray]:
        """Each target's own values, from runs of its learned ones, which are [run, step]."""
        timeline, restored = self.timeline, []
        for target, runs in zip(self.data.table.targets, learned, strict=True):
            if steps := self.data.table.series_steps(target):
                before = np.zeros(starts.size)
                if steps.has_differences:
                    levels = steps.levels(self.signals[target.name].values, timeline)
                    before = timeline.earlier(levels, 1)[starts]
                slots = np.minimum(starts[:, None] + np.arange(runs.shape[1]), timeline.n_slots - 1)
                runs = steps.restored(runs, before, timeline, slots)
            restored.append(np.where(np.isfinite(runs), runs, np.nan))
        return restored

    def one_step_ahead(self, learned: list[np.ndarray], rows: np.ndarray) -> list[np.ndarray]:
        """Each target's own values, from a model's answers for some rows with a measured past."""
        runs = self.restored([each[:, None] for each in learned], self.timeline.slots[rows])
        return [each[:, 0] for each in runs]

    def back_test_answers(self, model: Model, test: BackTest) -> np.ndarray:
        """The answers for the rows of a back-test, with a column for each target."""
        answers = self.run_free(model, test.starts, test.lengths)[test.is_scored]
        return np.asarray(np.maximum(answers, self.floors))

    @property
    def floors(self) -> np.ndarray:
        """For each target, the least that is forecast: 0 for a series that was never negative.

        A network from MATLAB has no floor, as it had none there.
        """
        table = self.data.table
        is_free = is_plant(table) or self.data.scaling == "kept"
        can_fall = [is_free or (column.values < 0).any() for column in table.targets]
        return np.where(np.array(can_fall) | (self.measured < 0).any(axis=0), -np.inf, 0)


def in_own_units(data: Dataset, answers: list[np.ndarray], rows: np.ndarray) -> list[np.ndarray]:
    """A model's decoded answers for some of its rows, with any season and differences undone."""
    if not any(map(data.table.series_steps, data.table.targets)):
        return answers
    return SequenceRecord.of(data).one_step_ahead(answers, rows)


def one_step_answers(model: Model, data: Dataset, rows: np.ndarray) -> np.ndarray:
    """The matrix of answers for some of a model's rows, each predicted from its measured past."""
    outputs = model.outputs(data.inputs)[rows]
    answers, own = answers_from(model, outputs), in_own_units(data, model.decode(outputs), rows)
    for (target, at), values in zip(answer_columns(model.targets), own, strict=True):
        if isinstance(target, NumberCoding):
            answers[:, at.start] = values
    return answers
