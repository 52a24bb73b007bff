"""The run loop that all rules share. It handles stopping, validation and history."""

import math
from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple, cast

import numpy as np

from annsim.engine.jit.compiler import (
    Indices,
    Kernel,
    Matrix,
    Vector,
    inline_kernel,
    kernel,
    large_kernel,
    passed_by_address,
    type_of,
)
from annsim.engine.jit.function_pointers import compile_loop
from annsim.engine.learning.history import record
from annsim.engine.learning.run import Assess, Outcome, RuleKernels, Run, Step
from annsim.engine.learning.runaway import has_grown, next_look
from annsim.engine.maths.algebra import copy
from annsim.engine.passes.error import Accuracy, accuracy_on, error_on
from annsim.interrupts import SafeInterrupts

# A run's stop settings, and the measurements that they are compared with.
TALLY = np.dtype(
    [
        # The stop settings. `last_epoch` counts from the start of the run.
        ("goal", np.float64),
        ("goal_on", np.int64),  # which `Accuracy` the goal is compared with
        ("goal_series", np.int64),  # the series that this accuracy is recorded in
        ("last_epoch", np.int64),
        ("time", np.float64),
        ("min_grad", np.float64),
        ("max_fail", np.int64),
        ("weights_stay", np.int64),  # 1 if no weight changes, so none need be checked or copied
        ("stage_start", np.int64),
        ("next_look", np.int64),  # the epoch at which to look for a runaway error, or NO_LOOK
        # The measurements.
        ("seconds", np.float64),
        ("recorded", np.int64),  # the latest epoch in the history
        ("accuracy", np.float64),  # on the training rows, if the goal is not on perf
        ("validation", np.float64),
        ("test", np.float64),
        ("best", np.float64),  # the lowest validation error so far
        ("best_epoch", np.int64),
        ("fails", np.int64),  # epochs since the best whose validation error was higher
        ("has_grown", np.int64),  # 1 if that look calls for a closer one, for which the loop pauses
    ]
)
NO_LOOK = -1


@passed_by_address
class Monitor(NamedTuple):
    """The arrays that the loop uses to validate, record and stop a run.

    Rules never see a monitor, and so never see the held-out rows.
    """

    tally: np.ndarray  # one TALLY record
    validation_rows: Indices
    test_rows: Indices
    best_weights: Vector
    last_finite: Vector  # the weights to go back to if the run diverges
    latest: Vector  # this epoch's value of each series
    traced: Indices  # the series that each of the rule's numbers is recorded in
    lows: Matrix  # the learning curves; see `history.py`
    highs: Matrix
    history_spacing: int  # the weight history has every epoch that is a multiple of this
    history_rows: Indices  # one number: how many rows of the weight history are in use
    history_epochs: Indices
    history_weights: Matrix


class Reason(IntEnum):
    """Why the loop returned. The names are the public values of `stopped_by`."""

    paused = 0
    diverged = Outcome.DIVERGED.value
    goal = 1
    mu_max = Outcome.MU_MAX.value
    no_descent = Outcome.NO_DESCENT.value
    finished = Outcome.FINISHED.value
    stable = Outcome.STABLE.value
    cycle = Outcome.CYCLE.value
    epochs = 2
    time = 9
    min_grad = 10
    validation = 11


@inline_kernel
def _is_finite(run: Run, n_weights: int) -> bool:
    """Whether the error and the first `n_weights` weights are all finite."""
    finite = math.isfinite(run.progress[0].error)
    for i in range(n_weights):
        finite &= math.isfinite(run.weights[i])
    return finite


@inline_kernel
def _compared_with_goal(run: Run, monitor: Monitor) -> float:
    """The value that the goal is set on: the error, or another `Accuracy`."""
    tally = monitor.tally[0]
    return run.progress[0].error if tally.goal_on == Accuracy.perf else tally.accuracy


@large_kernel
def close_epoch(run: Run, monitor: Monitor) -> bool:
    """Validate and record the epoch that has just been assessed. False if the run has diverged."""
    progress, tally = run.progress[0], monitor.tally[0]
    n_changing = 0 if tally.weights_stay else run.weights.size
    if not _is_finite(run, n_changing):
        return False
    copy(monitor.last_finite[:n_changing], run.weights)
    plan, weights, measure = run.plan, run.weights, progress.measure
    is_new = progress.epoch > tally.recorded  # after a resume or an edit it is not

    if tally.goal_on != Accuracy.perf:
        tally.accuracy = accuracy_on(plan, weights, run.samples, run.rows, tally.goal_on)
    if monitor.validation_rows.size:
        tally.validation = error_on(plan, weights, run.samples, monitor.validation_rows, measure)
        if tally.validation < tally.best:
            tally.best, tally.best_epoch, tally.fails = tally.validation, progress.epoch, 0
            copy(monitor.best_weights, weights)
        elif is_new and tally.validation > tally.best:
            tally.fails += 1
    if monitor.test_rows.size:  # drawn for the user; nothing here depends on it
        tally.test = error_on(plan, weights, run.samples, monitor.test_rows, measure)

    if is_new:
        latest = monitor.latest
        latest[0], latest[1], latest[2] = progress.error, tally.validation, tally.test
        latest[3], latest[4] = progress.slope, tally.seconds
        latest[tally.goal_series] = _compared_with_goal(run, monitor)
        for i in range(monitor.traced.size):
            latest[monitor.traced[i]] = run.numbers[i]
        record(monitor.lows, monitor.highs, progress.epoch, latest)
        tally.recorded = progress.epoch
        if progress.epoch == tally.next_look:
            tally.has_grown = has_grown(monitor.lows, monitor.highs, progress.epoch)
            tally.next_look = tally.stage_start + next_look(progress.epoch - tally.stage_start)
        row = monitor.history_rows[0]
        is_due = progress.epoch % monitor.history_spacing == 0 and (n_changing > 0 or row == 0)
        if is_due and row < monitor.history_epochs.size:
            copy(monitor.history_weights[row], weights)
            monitor.history_epochs[row], monitor.history_rows[0] = progress.epoch, row + 1
    return True


@inline_kernel
def reason_to_stop(run: Run, monitor: Monitor) -> int:
    """The `Reason` of the first stop rule that holds, or `paused` if none does.

    The rules are tested before every epoch, in the order written here.
    """
    progress, tally = run.progress[0], monitor.tally[0]
    if _compared_with_goal(run, monitor) <= tally.goal:
        return Reason.goal.value
    if progress.epoch >= tally.last_epoch:
        return Reason.epochs.value
    if tally.seconds >= tally.time:
        return Reason.time.value
    if progress.slope <= tally.min_grad:
        return Reason.min_grad.value
    if tally.max_fail > 0 and tally.fails >= tally.max_fail:
        return Reason.validation.value
    return Reason.paused.value


@kernel
def _loop(
    run: Run, monitor: Monitor, assess: Assess, step: Step, max_steps: int, pause_epoch: int
) -> int:
    progress, tally = run.progress[0], monitor.tally[0]
    progress.step_limit = progress.steps + max_steps
    while True:
        if progress.cursor == 0:
            if progress.epoch > tally.recorded and not close_epoch(run, monitor):
                return Reason.diverged.value
            reason = reason_to_stop(run, monitor)
            if reason != Reason.paused or progress.epoch >= pause_epoch or tally.has_grown:
                return reason
        if progress.steps >= progress.step_limit:
            return Reason.paused.value

        outcome = step(run, assess)
        if outcome > Outcome.EPOCH_ASSESSED:
            return outcome
        progress.steps += 1
        if outcome != Outcome.MID_EPOCH:
            progress.epoch += 1
            progress.cursor = 0
        if outcome == Outcome.EPOCH:
            assess(run)


def _interpreted_loop(*arguments: Any) -> int:
    with SafeInterrupts():  # set up once here, or else at each call of a kernel
        return cast(Kernel, _loop).py_func(*arguments)


Advance = Callable[[Run, Monitor, int, int], Reason]


def make_advance(run: Run, monitor: Monitor, kernels: RuleKernels) -> Advance:
    """A function `advance(run, monitor, max_steps, pause_epoch)` that runs the loop for a rule.

    It steps an assessed run until a stop rule holds, it has taken `max_steps`, or it reaches
    `pause_epoch`. Its arguments must have the same types as the `run` and `monitor` given here.
    """
    assess: Any = kernels.assess
    step: Any = kernels.step
    if isinstance(step, Kernel) and isinstance(assess, Kernel):
        loop = compile_loop(_loop, type_of(run), type_of(monitor))
        assess, step = assess.dispatcher, step.dispatcher
    else:  # the same source, interpreted, drives a rule that is written in numpy
        loop = _interpreted_loop

    def advance(run: Run, monitor: Monitor, max_steps: int, pause_epoch: int) -> Reason:
        return Reason(loop(run, monitor, assess, step, max_steps, pause_epoch))

    return advance
