"""Runs side by side: how far each got, how long it took and why it stopped."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annsim.i18n import N_, _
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
    """The errors are those of the last epoch. The test rows have no say in a comparison."""

    name: str
    epochs: int = 0
    seconds: float = 0.0
    error: float | None = None
    validation: float | None = None
    stopped_by: str = "paused"

    @property
    def stop_title(self) -> str:
        return _(STOP_TITLES.get(self.stopped_by, self.stopped_by))


def standings(runs: Sequence[Project | PastRun]) -> list[RunSummary]:
    return [
        RunSummary(name, run.epoch, run.seconds, run.error, run.validation, run.stopped_by)
        if (run := each.run)
        else RunSummary(name)
        for name, each in zip(past_runs.names_of(runs), runs, strict=True)
    ]


def headings(measure_title: str) -> list[str]:
    """What to call each field of a `RunSummary`."""
    training, validation = _("Training {measure}"), _("Validation {measure}")
    errors = [text.format(measure=measure_title) for text in (training, validation)]
    return [_("Run"), _("Epochs"), _("Seconds"), *errors, _("Why it stopped")]


def seconds_at(run: RunState, epochs: np.ndarray) -> np.ndarray:
    """When a run reached some of its epochs.

    The clock is read between slices of many epochs, so those within a slice are spread over it.
    """
    recorded, readings = run.history.curve("seconds")
    readings = np.maximum.accumulate(readings)
    slice_ends = np.flatnonzero(np.diff(readings) > 0)
    known_epochs = [0, *recorded[slice_ends], run.epoch]
    known_seconds = [0.0, *readings[slice_ends + 1], run.seconds]
    seconds: np.ndarray = np.interp(epochs, known_epochs, known_seconds)
    return seconds
