"""Runs side by side: how far each got, how long it took and why it stopped."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annsim.analysis.scores.sequences import rmse
from annsim.data.sequences.back_tests import back_test
from annsim.data.split import Subset
from annsim.i18n import N_, _
from annsim.project.model import Model
from annsim.project.prediction.forecast import can_run_free
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.project import Project
from annsim.project.runs import past_runs
from annsim.project.values.run_state import PastRun, RunState

STOP_TITLES = {
    "paused": N_("not finished"),
    "diverged": N_("diverged"),
    "finished": N_("finished"),
    "goal": N_("goal reached"),
    "epochs": N_("epoch limit"),
    "time": N_("time limit"),
    "min_grad": N_("no slope left"),
    "mu_max": N_("no better step"),
    "stable": N_("stable"),
    "cycle": N_("cycle"),
    "no_descent": N_("no better step"),
    "validation": N_("validation stalled"),
}


@dataclass(frozen=True)
class RunSummary:
    """A run's line in a comparison: its length, its last errors and why it stopped.

    The test error is left out, so that the test rows do not influence a choice between runs.
    """

    name: str
    epochs: int = 0
    seconds: float = 0.0
    error: float | None = None
    validation: float | None = None
    stopped_by: str = "paused"
    free_run: float | None = None  # see `free_run_error`

    @property
    def stop_title(self) -> str:
        return _(STOP_TITLES.get(self.stopped_by, self.stopped_by))


def run_summaries(runs: Sequence[Project | PastRun]) -> list[RunSummary]:
    """A summary of each run, named by what sets it apart from the others."""
    return [
        RunSummary(
            name,
            run.epoch,
            run.seconds,
            run.error,
            run.validation,
            run.stopped_by,
            free_run_error(each),
        )
        if (run := each.run)
        else RunSummary(name)
        for name, each in zip(past_runs.names_of(runs), runs, strict=True)
    ]


def free_run_error(model: Project | PastRun) -> float | None:
    """A finished sequence model's RMSE in a back-test of the validation rows, for its first target.

    Other runs have none, and neither has one that overflows.
    """
    if not (isinstance(model, Project) and model.run and model.run.is_finished):
        return None
    if not (can_run_free(model) and (rows := model.dataset.rows(Subset.validation)).size):
        return None
    record, test = SequenceRecord.of(model.dataset), back_test(model.dataset, rows)
    actual = record.measured[record.timeline.slots[test.rows], 0]
    return rmse(actual, record.back_test_answers(Model.of(model), test)[:, 0])


def headings(measure_title: str) -> list[str]:
    """The column heading for each field of a `RunSummary`."""
    training, validation = _("Training {measure}"), _("Validation {measure}")
    errors = [text.format(measure=measure_title) for text in (training, validation)]
    return [_("Run"), _("Epochs"), _("Seconds"), *errors, _("Why it stopped"), _("Free-run RMSE")]


def seconds_at(run: RunState, epochs: np.ndarray) -> np.ndarray:
    """The training time, in seconds, at which a run reached each of some epochs.

    The clock is read only between slices of many epochs, so times within a slice are interpolated.
    """
    recorded, readings = run.history.curve("seconds")
    readings = np.maximum.accumulate(readings)
    slice_ends = np.flatnonzero(np.diff(readings) > 0)
    known_epochs = [0, *recorded[slice_ends], run.epoch]
    known_seconds = [0.0, *readings[slice_ends + 1], run.seconds]
    seconds: np.ndarray = np.interp(epochs, known_epochs, known_seconds)
    return seconds
