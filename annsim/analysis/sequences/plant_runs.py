"""A plant's model along a record: one step ahead, or free through a second record."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annsim.analysis.scores.horizon import run_scores
from annsim.analysis.scores.new_rows import score_rows
from annsim.analysis.sequences.free_runs import FreeRunResults
from annsim.data.sequences.back_tests import BackTest, horizon_of, latest_rows, runs_from
from annsim.data.split import Subset
from annsim.data.table import Table
from annsim.i18n import _
from annsim.project.model import Model
from annsim.project.prediction import predict
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.project import Project
from annsim.project.values.model_table import OWN


def one_step_results(project: Project) -> list[FreeRunResults]:
    """Each target's results one step ahead, on the rows that the model knows least."""
    record, (subset, rows) = SequenceRecord.of(project.dataset), latest_rows(project.dataset)
    test = _single_steps(record, np.sort(record.timeline.slots[rows]))
    return _results(project, record, test, 1, subset)


@dataclass(frozen=True)
class SecondRecord:
    """Each target's results on another record of the plant, which has the inputs and targets."""

    free: list[FreeRunResults]
    one_step: list[FreeRunResults]
    warning: str  # if the model has learned from these rows

    @classmethod
    def of(cls, project: Project, table: Table) -> Self:
        scored, data = score_rows(project, table), project.dataset
        targets = predict.stepped_like(data, table, data.table.targets)
        columns = predict.input_columns(data, table)
        columns = [*columns, *(targets[each.name] for each in data.table.targets)]
        record = predict.new_record(data, table, columns, predict.time_order(data, table))
        has_past = ~predict.has_no_answer(data, predict.lagged_inputs(record))
        slots, horizon = np.sort(record.timeline.slots[has_past]), horizon_of(data.table)
        whole = runs_from(record.timeline, slots, record.is_measured, horizon)
        remark = _("in {file}").format(file=table.name)
        free, one_step = (
            [
                replace(each, runs=each.runs.but(remark=remark))
                for each in _results(project, record, test, n_steps)
            ]
            for test, n_steps in ((whole, horizon), (_single_steps(record, slots), 1))
        )
        return cls(free, one_step, scored.notes[0] if scored.n_learned else "")


def _single_steps(record: SequenceRecord, slots: np.ndarray) -> BackTest:
    """A run of one step at each of some slots that is measured, and follows one that is."""
    timeline, is_measured = record.timeline, record.is_measured
    follows_one = timeline.earlier(is_measured.astype(float), 1) == 1
    slots = slots[(is_measured & follows_one)[slots]]
    return BackTest.of(timeline, timeline.rows[slots], np.ones_like(slots))


def _results(
    project: Project,
    record: SequenceRecord,
    test: BackTest,
    horizon: int,
    subset: Subset | None = None,
) -> list[FreeRunResults]:
    if not test.rows.size:
        return []
    answers = {OWN: record.back_test_answers(Model.of(project), test)}
    scored = run_scores(project, record, test, horizon, subset)
    found = [FreeRunResults.of(record, test, answers, scores) for scores in scored]
    if horizon == 1:
        found = [replace(each, runs=each.runs.but(title=_("One step"))) for each in found]
    return found
