"""A controller's trial beside the two fixed PIDs: their traces and results, and the verdict."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from annsim.analysis.scores.control import TrialScores, trace_of, trial_scores
from annsim.bench.bench import GAIN_NAMES, Gains
from annsim.bench.preparation import Preparation
from annsim.i18n import N_, _
from annsim.project.edits.control import bench_of, hidden_size
from annsim.project.project import Project
from annsim.project.templates.control import CONTROLLERS
from annsim.rules.control.pid_law import PidTrials
from annsim.rules.control.signals import trial_of
from annsim.rules.control.trace import Trace

HINDSIGHT_TITLE = N_("Best fixed PID, in hindsight")
CLEAR_WIN = 0.95  # a cost is lower than another only if it is under this share of it


@dataclass(frozen=True)
class ControlResult:
    """One controller's latest trial, with its scores."""

    controller: str  # a rule's name, or "hindsight"
    settings: dict[str, Any]
    epochs: int  # the trials that it has finished
    trace: Trace
    scores: TrialScores | None  # None before the first step
    cost_ratio: float | None  # to the PID in hindsight, once the trial is complete
    beats_pid: bool
    is_tuned_pid: bool = False  # the one that stands beside every controller

    @property
    def title(self) -> str:
        if self.is_tuned_pid:
            return _("Tuned PID")
        rule = CONTROLLERS.get(self.controller)
        return _(rule.title if rule else HINDSIGHT_TITLE)

    @property
    def cost(self) -> float:
        """The cost of the steps so far. It is infinite after divergence, and before any step."""
        return math.inf if self.scores is None or self.scores.cost is None else self.scores.cost

    @property
    def is_stable(self) -> bool:
        return self.scores is not None and self.scores.status == "stable"

    @property
    def holds(self) -> bool:
        """Whether the loop is stable, and follows its reference too."""
        return self.scores is not None and self.scores.holds

    @property
    def gains(self) -> dict[str, float] | None:
        """The gains at the latest step, in the plant's units, if the controller has any."""
        gains = self.trace.gains
        return None if gains is None or not len(gains) else _by_name(gains[-1].tolist())

    def as_json(self) -> dict[str, Any]:
        own = ("controller", "settings", "epochs", "cost_ratio", "beats_pid", "gains")
        scores = asdict(self.scores) if self.scores else {}
        return {name: getattr(self, name) for name in own} | scores


class FixedPids(NamedTuple):
    """The whole trials of the two PIDs that stand beside every controller."""

    pid: ControlResult
    hindsight: ControlResult


def _by_name(gains: Sequence[float]) -> dict[str, float]:
    return dict(zip(GAIN_NAMES, gains, strict=True))


def _preparation(project: Project) -> Preparation:
    assert project.preparation is not None, "the project must be prepared first"
    return project.preparation


def tuned_gains(project: Project) -> dict[str, float] | None:
    """The tuned gains in the plant's units. None if they are not known, or if no PID was found."""
    tuned = project.preparation and project.preparation.tuning.tuned
    return _by_name(bench_of(project).raw_gains(tuned)) if tuned else None


def start_gains_of(project: Project) -> dict[str, float] | None:
    """The start gains, tuned or typed, in the plant's units. None until they are prepared."""
    tests = project.preparation and project.preparation.tests
    return _by_name(bench_of(project).raw_gains(tests.gains)) if tests else None


def settings_in_use(project: Project) -> dict[str, Any]:
    """The controller's settings, with its hidden size, and the values that were tuned for it."""
    rule, practice = project.stage.rule, project.preparation and project.preparation.practice
    settings = {name: getattr(rule, name) for name in rule.setting_names()}
    for name, value in practice.numbers.items() if practice else ():
        if name in settings:
            settings[name] = getattr(rule.but(**{name: value}), name)  # in the setting's own type
    hidden = hidden_size(project)
    return settings if hidden is None else settings | {"hidden": hidden}


def fixed_pids(project: Project) -> FixedPids:
    """Run the tuned PID and the PID in hindsight on a prepared project's trial.

    They depend only on the bench and the preparation, so keep them while those stay the same.
    """
    bench, preparation = bench_of(project), _preparation(project)
    assert preparation.tests is not None
    trial = PidTrials(bench, trial_of(bench, preparation.seed))

    def run(gains: Gains) -> Trace:
        signals = trial.signals(gains)
        return Trace.of(bench, signals, True, False, signals.shape[1] < bench.steps)

    tuned = preparation.tuning.tuned or preparation.tests.gains
    # The search is local, so gains that were typed may be better than any that it found.
    known = preparation.tuning.hindsight or tuned, preparation.tests.gains
    hindsight = run(known[trial.costs(np.array(known)).argmin()])
    scores = trial_scores(hindsight)
    best = math.inf if scores is None or scores.cost is None else scores.cost
    return FixedPids(
        replace(_result("pid", {}, 1, run(tuned), best), is_tuned_pid=True),
        _result("hindsight", {}, 1, hindsight, best),
    )


def result_of(project: Project, pids: FixedPids) -> ControlResult:
    """The result of the project's own controller, so far."""
    name, trace = project.stage.rule.name, trace_of(project)
    return _result(name, settings_in_use(project), project.epoch, trace, pids.hindsight.cost)


def _result(
    name: str, settings: dict[str, Any], epochs: int, trace: Trace, best: float
) -> ControlResult:
    scores = trial_scores(trace)
    cost = scores.cost if scores and trace.is_complete else None
    ratio = cost / best if cost is not None and 0 < best < math.inf else None
    beats_pid = scores is not None and scores.holds and cost is not None and cost < CLEAR_WIN * best
    return ControlResult(name, settings, epochs, trace, scores, ratio, beats_pid)
