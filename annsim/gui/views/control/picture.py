"""`TrialPicture`: what the window shows of a trial, worked out off its thread."""

from dataclasses import dataclass, fields, replace

import numpy as np

from annsim.analysis.families.control import (
    ControlResult,
    FixedPids,
    fixed_pids,
    result_of,
    start_gains_of,
)
from annsim.analysis.families.control_verdict import (
    ControlVerdict,
    control_verdict,
    control_warnings,
)
from annsim.analysis.scores.control import trial_scores
from annsim.bench.bench import Bench
from annsim.gui.state.document import Document
from annsim.i18n import _
from annsim.project.edits.control import bench_of
from annsim.project.project import Project
from annsim.project.runs.preparing import is_prepared
from annsim.rules.control.trace import Trace


@dataclass(frozen=True)
class TrialPicture:
    """A controller's trial beside the fixed PIDs'. Until it is prepared, it has only a bench."""

    bench: Bench
    own: ControlResult | None = None
    pids: FixedPids | None = None
    start_gains: np.ndarray | None = None
    verdict: ControlVerdict | None = None
    warnings: tuple[str, ...] = ()
    # The controller and the two PIDs, each scored over as many steps as the controller has taken.
    scored: tuple[ControlResult, ...] = ()


class TrialPictures:
    """Makes the pictures for one widget, and runs the fixed PIDs only when the bench changes."""

    def __init__(self) -> None:
        self._latest: tuple[Project, FixedPids] | None = None

    def of(self, project: Project) -> TrialPicture:
        bench = bench_of(project)
        if not is_prepared(project):
            return TrialPicture(bench)
        old, pids = self._latest or (project, None)
        if pids is None or old.bench is not bench or old.preparation is not project.preparation:
            pids = fixed_pids(project)
            self._latest = project.but(run=None), pids
        own, gains = result_of(project, pids), start_gains_of(project) or {}
        is_under_way = len(own.trace) > 0 and not own.trace.is_complete
        beside = [_until(each, len(own.trace)) if is_under_way else each for each in pids]
        return TrialPicture(
            bench,
            own,
            pids,
            np.array(list(gains.values())),
            control_verdict([own], pids),
            tuple(control_warnings(project)),
            (own, *beside),
        )


def _until(result: ControlResult, n_steps: int) -> ControlResult:
    """A finished trial as it stood after some steps."""
    whole = result.trace
    if len(whole) < n_steps:
        return result
    parts = {field.name: getattr(whole, field.name) for field in fields(Trace)}
    arrays = {name: part[:n_steps] for name, part in parts.items() if isinstance(part, np.ndarray)}
    trace = replace(whole, has_diverged=False, **arrays)  # type: ignore[arg-type]
    return replace(result, trace=trace, scores=trial_scores(trace), cost_ratio=None)


def verdict_or_state(picture: TrialPicture, document: Document) -> ControlVerdict:
    """The verdict on a trial or, while there is none, the reason why."""
    if document.faults:
        return ControlVerdict(_("The loop cannot run."), document.faults[0].sentence)
    if picture.own is None:
        return ControlVerdict(_("The PID is not tuned yet."))
    if not len(picture.own.trace) and picture.verdict is None:
        return ControlVerdict(
            _("Press Run to try {name}.").format(name=picture.own.title),
            _("The two fixed PIDs have had their trials. Click on the plot to add a change."),
        )
    return picture.verdict or ControlVerdict(
        _("The trial is not over."), _("All the scores are for the steps so far.")
    )
