"""Choosing between two models of a series: whether a lead in the back-tests is more than luck.

Forecasts overlap, so a short series holds very little evidence. Taking the model with the least
error would forecast worse than never choosing at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annsim.analysis.scores.held_out import Lead, error_blocks, for_few_blocks, sureness_of
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.project.model import Model
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.values.model_table import ComparedModel, ModelTable

DECISIVE_GAIN = 0.5  # the share of the error whose loss is believed, however few the rows
ROUNDING = 1e-9  # of a series' size; an error below it is as good as none
STEPS_TO_STAY_BOUNDED = 100


@dataclass(frozen=True)
class SeriesCandidate:
    """A back-tested model, with the data in its form and the table whose back-tests it had."""

    row: ComparedModel
    form: Dataset
    table: ModelTable

    @cached_property
    def error(self) -> float:
        """The geometric mean of `usual_errors`. Only its ratio to another model's has a meaning."""
        if not (self.table.rows.size and self.row.is_complete):
            return np.inf
        return float(np.exp(self._shares @ np.log(self.usual_errors).mean(axis=1)))

    @cached_property
    def errors(self) -> np.ndarray:
        """The absolute errors, as [back-test row, target]."""
        actual = np.column_stack([c.values[self.table.rows] for c in self.form.table.targets])
        least = ROUNDING * np.abs(actual).max(axis=0) + np.finfo(float).tiny
        return np.asarray(np.maximum(np.abs(self.row.answers - actual), least))

    @cached_property
    def usual_errors(self) -> np.ndarray:
        """For each of `errors`, the mean of those of its series, target and step ahead."""
        table, timeline = self.table, self.form.table.timeline
        parts = timeline.series[timeline.slots[table.rows]] * table.horizon + table.steps_ahead
        part_of = np.unique(parts, return_inverse=True)[1]
        means = [np.bincount(part_of, each) / np.bincount(part_of) for each in self.errors.T]
        return np.column_stack(means)[part_of]

    @property
    def _shares(self) -> np.ndarray:
        """The weight of each back-test row, which makes each doubling of the steps count alike.

        Otherwise chaos would never show: no model can forecast it far.
        """
        return np.asarray(1 / self.table.steps_ahead / np.sum(1 / self.table.steps_ahead))

    def lead_over(self, other: "SeriesCandidate") -> Lead:
        """How much smaller its errors are than another model's, and how surely."""
        if not np.isfinite([self.error, other.error]).all():
            return Lead(float(self.error < other.error), 0.0)
        gains = (other.errors - self.errors) / (other.usual_errors + self.usual_errors)
        blocks = error_blocks(self.form, self.table.rows)
        with np.errstate(all="ignore"):
            sureness = sureness_of(self._shares * gains.mean(axis=1), blocks)
        return Lead(1 - self.error / other.error, for_few_blocks(sureness, blocks))

    def beats(self, other: "SeriesCandidate", enough: float = DECISIVE_GAIN) -> bool:
        """Whether its lead is clear, or else is more than the share `enough` of the error."""
        lead = self.lead_over(other)
        return lead.is_clear or lead.gain > enough

    def stays_bounded(self) -> bool:
        """Whether a model of levels, run far ahead, stays within one range of the data."""
        row, form, table = self.row, self.form, self.form.table
        if row.weights is None or all(table.series_steps(c).has_differences for c in table.targets):
            return True
        timeline = table.timeline.continued(STEPS_TO_STAY_BOUNDED)
        record = SequenceRecord.of_columns(form, {c.name: c for c in table.columns}, timeline)
        rule = row.recipe[-1].rule
        model = Model(row.network, row.weights, form.coding, rule, form.coding.targets, None)
        start = timeline.slots[form.rows(Subset.training)].max(initial=0, keepdims=True)
        (run,) = record.run_free(model, start, np.array([STEPS_TO_STAY_BOUNDED]))
        values = np.column_stack([column.values for column in table.targets])
        lowest, highest = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        return bool((np.abs(run - (lowest + highest) / 2) <= 1.5 * (highest - lowest)).all())


def winner(
    holder: SeriesCandidate, challengers: Sequence[SeriesCandidate], enough: float = DECISIVE_GAIN
) -> SeriesCandidate:
    """The best of the challengers that beat the holder and stay bounded, or else the holder."""
    better = [each for each in challengers if each.beats(holder, enough) and each.stays_bounded()]
    return min(better, key=lambda each: each.error, default=holder)
