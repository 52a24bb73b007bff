"""The scores of a control trial, in the plant's own units and from its true output."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from annsim.analysis.scores.formulas import Scores
from annsim.bench.bench import Bench
from annsim.i18n import N_, _
from annsim.project.edits.control import bench_of
from annsim.project.project import Project
from annsim.project.templates.control import controller_named
from annsim.rules.control.signals import MOVE_COST, N_SIGNALS, signals_in
from annsim.rules.control.trace import Trace

LoopStatus = Literal["stable", "oscillating", "diverged"]
STATUS_TITLES = {
    "stable": N_("stable"),
    "oscillating": N_("oscillating"),
    "diverged": N_("diverged"),
}
NUMBERS = ("cost", "iae", "ise", "itae", "effort", "saturated", "diverged_at")
RISE_FROM, RISE_TO, SETTLED_WITHIN = 0.1, 0.9, 0.02  # shares of a jump
LEAST_SWING = 0.1  # the scaled range of y below which a loop is not called oscillating
NEAR = 0.2  # the scaled error, a tenth of the reference's range, within which y follows it
NOISE_ROOM = 3 / LEAST_SWING  # so that a swing of three deviations of the noise is no oscillation
CROSSINGS_PER_TURN = 3  # how often y may cross a formula reference for each turn that it takes


@dataclass(frozen=True)
class JumpScores:
    """How the output followed one jump of the reference. Times are in seconds; None is never."""

    at: int  # the step of the jump
    overshoot: float  # in per cent of the jump
    rise: float | None
    settling: float | None
    final_error: float


@dataclass(frozen=True)
class TrialScores:
    """The scores of a trial. After divergence it has only a status and `diverged_at`."""

    status: LoopStatus
    cost: float | None = None  # the mean of |r − y| + 0.5·|Δu|, scaled
    iae: float | None = None
    ise: float | None = None
    itae: float | None = None
    effort: float | None = None  # Σ|Δu|
    saturated: float | None = None  # the share of steps with u at a limit
    steps: tuple[JumpScores, ...] | None = None
    diverged_at: int | None = None
    # Whether y keeps near r late in the trial. A loop that is stuck at a limit, or that runs away
    # slowly, neither oscillates nor diverges, so its status is "stable".
    follows: bool | None = None

    @property
    def holds(self) -> bool:
        """Whether the loop is stable and follows its reference."""
        return self.status == "stable" and bool(self.follows)

    @property
    def status_title(self) -> str:
        """The status for a table, in which "stable" alone would flatter a loop that is far off."""
        is_off = self.status == "stable" and not self.follows
        return _("not following") if is_off else _(STATUS_TITLES[self.status])


def trace_of(project: Project) -> Trace:
    """The latest trial of a control project, up to its present step. This is quick."""
    bench, run, rule = bench_of(project), project.run, controller_named(project.stage.rule.name)
    table = run.memory.table if run and run.memory else None
    signals = (
        np.zeros((N_SIGNALS, 0)) if table is None else signals_in(table[0], bench, bench.steps)
    )
    has_diverged = run is not None and run.stopped_by == "diverged"
    return Trace.of(bench, signals, rule.has_gains, rule.has_slope, has_diverged)


def trial_metrics(project: Project) -> dict[str, dict[str, Scores]]:
    """The plain numbers among the latest trial's scores, as `metrics` gives them."""
    scores = trial_scores(trace_of(project))
    return {"y": {"trial": {name: getattr(scores, name) for name in NUMBERS}}} if scores else {}


def trial_scores(trace: Trace) -> TrialScores | None:
    """The scores of the steps that a trace has, or None if it has none yet."""
    if trace.has_diverged:
        return TrialScores("diverged", diverged_at=len(trace))
    if not len(trace):
        return None
    bench, errors = trace.bench, np.abs(trace.r - trace.y)
    effort = np.abs(np.diff(trace.u, prepend=bench.start_input)).sum()
    cost = errors.sum() / bench.output_scale.half_width
    cost += MOVE_COST * effort / bench.input_scale.half_width
    stretches = _stretches(bench, len(trace))
    since = np.concatenate([np.arange(end - start) for start, end in stretches]) * bench.sample_time
    with_levels = [] if isinstance(bench.reference, str) else stretches
    tails = _late_tails(with_levels, bench.steps)
    yardstick = _yardstick(trace)
    is_oscillating = any(_oscillates(trace, tail, yardstick) for tail in tails)
    return TrialScores(
        status="oscillating" if is_oscillating else "stable",
        cost=float(cost / len(trace)),
        iae=float(bench.sample_time * errors.sum()),
        ise=float(bench.sample_time * errors @ errors),
        itae=float(bench.sample_time * since @ errors),
        effort=float(effort),
        saturated=float(trace.is_at_limit.mean()),
        steps=tuple(jump for stretch in with_levels if (jump := _jump_scores(trace, *stretch))),
        follows=_follows_levels(trace, tails) if with_levels else _follows_formula(trace),
    )


def _stretches(bench: Bench, n_steps: int) -> list[tuple[int, int]]:
    """The (first step, end) of each stretch in which the level, the load and the gain all stay."""
    levels = [] if isinstance(bench.reference, str) else [bench.references]
    held = np.array([*levels, bench.loads, bench.plant_gains])[:, :n_steps]
    changes = np.flatnonzero(np.diff(held).any(axis=0)) + 1
    return list(pairwise([0, *changes.tolist(), n_steps]))


def _late_tails(stretches: list[tuple[int, int]], n_steps: int) -> list[slice]:
    """The last third of each stretch that ends in the last third of the trial."""
    late = [(start, end) for start, end in stretches if 3 * end > 2 * n_steps]
    return [slice(end - (end - start) // 3, end) for start, end in late if end - start >= 3]


def _yardstick(trace: Trace) -> float:
    """The size against which swings and errors are judged: half of the reference's range.

    A reference that stays at the start output has no range, so its largest error stands in.
    """
    bench = trace.bench
    if (bench.references != bench.start_output).any():
        return bench.output_scale.half_width
    rounding = 1e-9 * bench.output_scale.half_width
    return max(float(np.abs(trace.r - trace.y).max()), NOISE_ROOM * bench.noise, rounding)


def _oscillates(trace: Trace, tail: slice, yardstick: float) -> bool:
    y = trace.y[tail] / yardstick
    return bool(np.ptp(y) > LEAST_SWING and np.abs(np.diff(y)).sum() > 2 * np.ptp(y))


def _scaled_errors(trace: Trace) -> np.ndarray:
    return np.asarray((trace.r - trace.y) / _yardstick(trace))


def _follows_levels(trace: Trace, tails: list[slice]) -> bool:
    """Whether y is near r, on average, in the tails. Without any, it is judged as for a formula."""
    if not tails:
        return _follows_formula(trace)
    errors = _scaled_errors(trace)
    return bool(np.abs(np.concatenate([errors[tail] for tail in tails])).mean() <= NEAR)


def _follows_formula(trace: Trace) -> bool:
    """Whether y, in the last third, is mostly near r and crosses it about as often as r turns."""
    bench, first = trace.bench, 2 * len(trace) // 3
    errors = _scaled_errors(trace)[first:]
    n_crossings = _n_sign_changes(errors[np.abs(errors) > LEAST_SWING / 2])
    n_changes = sum(step >= first for step, _value in (*bench.load, *bench.gain))
    n_turns = _n_sign_changes(np.diff(trace.r[first:])) + n_changes + 1
    return bool(np.median(np.abs(errors)) <= NEAR and n_crossings <= CROSSINGS_PER_TURN * n_turns)


def _n_sign_changes(values: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(np.sign(values[values != 0]))))


def _jump_scores(trace: Trace, start: int, end: int) -> JumpScores | None:
    """The scores of a stretch, or None if it does not begin with a jump of the reference."""
    bench, level = trace.bench, trace.bench.references[start]
    jump = level - (bench.references[start - 1] if start else bench.start_output)
    if jump == 0:
        return None
    progress = 1 - (level - trace.y[start:end]) / jump
    rise = np.argmax(progress >= RISE_TO) - np.argmax(progress >= RISE_FROM)
    settling = np.flatnonzero(np.abs(progress - 1) > SETTLED_WITHIN).max(initial=-1) + 1
    return JumpScores(
        at=start,
        overshoot=float(100 * max(progress.max() - 1, 0)),
        rise=float(rise * bench.sample_time) if progress.max() >= RISE_TO else None,
        settling=float(settling * bench.sample_time) if settling < progress.size else None,
        final_error=float(level - trace.y[end - 1]),
    )
