"""A plant's model run free through another record, which has the inputs and the targets."""

import numpy as np

from annsim.analysis.scores.horizon import RIVAL_TITLES, run_scores
from annsim.analysis.scores.new_rows import score_rows
from annsim.analysis.sequences.chart import SequenceChart
from annsim.analysis.sequences.free_runs import runs_chart
from annsim.analysis.summary import rounded
from annsim.data.sequences.back_tests import BackTest, unbroken_runs
from annsim.data.table import Table
from annsim.i18n import _, joined, listing
from annsim.project.model import Model
from annsim.project.prediction import predict
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.project import Project
from annsim.project.values.model_table import OWN


def second_record_chart(project: Project, table: Table, place: int) -> tuple[SequenceChart, str]:
    """The run of one target with its scores, and a warning if the model has learned these rows."""
    scored, data = score_rows(project, table), project.dataset
    targets = predict.stepped_like(data, table, data.table.targets)
    columns = [*predict.input_columns(data, table), *(targets[c.name] for c in data.table.targets)]
    record = predict.new_record(data, table, columns, predict.time_order(data, table))
    test = _whole_runs(record)
    answers = {OWN: record.back_test_answers(Model.of(project), test)}
    errors = run_scores(project, record, test, 0)[place].rmse
    rivals = [
        joined([_(title).lower(), rounded("rmse", errors[key])], " ")
        for key, title in RIVAL_TITLES.items()
        if key in errors
    ]
    remark = _("RMSE {error} ({rivals}) in {file}").format(
        error=rounded("rmse", errors[OWN]), rivals=listing(rivals), file=table.name
    )
    chart = runs_chart(record, test, answers, place).but(remark=remark)
    return chart, scored.notes[0] if scored.n_learned else ""


def _whole_runs(record: SequenceRecord) -> BackTest:
    """A run through each stretch, from its first row that has all its past values."""
    timeline = record.timeline
    has_past = ~predict.has_no_answer(record.data, predict.lagged_inputs(record))
    starts, lengths = unbroken_runs(timeline, np.sort(timeline.slots[has_past]))
    steps = np.arange(lengths.max(initial=0))
    slots = np.minimum(starts[:, None] + steps, timeline.n_slots - 1)
    is_scored = (steps < lengths[:, None]) & np.isfinite(record.measured.sum(axis=1))[slots]
    return BackTest(starts, lengths, is_scored, timeline.rows[slots[is_scored]])
