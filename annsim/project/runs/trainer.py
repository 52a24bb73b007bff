"""Training a project: its run is loaded into the engine's arrays, advanced, and read back."""

import math
import time
from collections.abc import Callable

import numpy as np

from annsim.data.split import Subset
from annsim.engine.blas_threads import blas_threads
from annsim.engine.jit.compiler import Record
from annsim.engine.learning import loop
from annsim.engine.learning.history import FIXED_SERIES, History, buckets_used
from annsim.engine.learning.loop import NO_LOOK, Monitor, Reason
from annsim.engine.learning.run import RuleKernels
from annsim.engine.learning.runaway import is_running_away
from annsim.engine.passes.error import error_and_gradient
from annsim.engine.passes.plan import as_kernel_array
from annsim.errors import InputError
from annsim.i18n import _
from annsim.project.faults import check_trainable
from annsim.project.project import Project
from annsim.project.runs import checkpoints
from annsim.project.runs.goal import error_as_in_matlab, goal_in_run_units
from annsim.project.runs.monitor import new_monitor, weight_history_arrays
from annsim.project.runs.preparing import prepared
from annsim.project.runs.problem import problem_of
from annsim.project.values.run_state import Best, PartEpoch, Position, RuleState, RunState
from annsim.project.values.weight_history import WeightRecorder
from annsim.rules.automatic.base import one_step_kernels
from annsim.rules.base import DamagedRuleState, Effect
from annsim.rules.run_arrays import new_run

NEVER = 2**62
SECONDS_PER_CHECKPOINT = 1.0  # at the start of a run; the interval grows as the run goes on
OnProgress = Callable[[Project], None]


class Trainer:
    """Trains a project step by step. The results do not depend on how the steps are grouped."""

    _loop: loop.Advance
    _monitor: Monitor
    _recorder: WeightRecorder
    _progress: Record
    _tally: Record
    _tests_goal: bool  # whether the goal is tested here after each epoch, and not in the loop

    def __init__(
        self,
        project: Project,
        *,
        is_replay: bool = False,
        clock: Callable[[], float] = time.perf_counter,
        kernels: RuleKernels | None = None,
    ) -> None:
        """Prepare to train. Raises an `InputError` if the project has a fault.

        A replay ignores the time limit and an error that runs away, which could stop it at another
        step than the original run. `kernels` stand in for the rule's own.
        """
        check_trainable(project)
        project = prepared(project)
        self._given_kernels = kernels
        self._steps_per_slice, self._is_replay, self._clock = 1, is_replay, clock
        self._checkpoints = project.run.checkpoints if project.run else ()
        with blas_threads():
            self._load(project)
        if checkpoints.needs_checkpoint(project):
            self._add_checkpoint(is_turn=True)

    @property
    def is_finished(self) -> bool:
        return self.reason != Reason.paused

    @property
    def epoch(self) -> int:
        return int(self._progress.epoch)

    @property
    def position(self) -> Position:
        return self.epoch, int(self._progress.cursor)

    @property
    def is_at_pause(self) -> bool:
        """Whether the run is at one of the pauses that `pause_every` asks for."""
        stop = self._project.recipe[self._stage].stop
        return self._progress.cursor == 0 and stop.pauses_after(self.epoch - self._stage_start)

    @property
    def _has_lost_state(self) -> bool:
        """Whether the run has diverged in a way that leaves no state worth keeping."""
        clock = self._project.stage.rule.clock
        return self.reason == Reason.diverged and not clock.keeps_diverged_state

    def advance(self, steps: int = NEVER, until_epoch: int = NEVER) -> None:
        """Take up to `steps` steps, pausing at `until_epoch`."""
        if self.is_finished:
            return
        started = self._clock()
        with blas_threads():
            self._run_loop(int(self._progress.steps) + steps, until_epoch)
        self._tally.seconds += self._clock() - started
        if self._has_lost_state or not np.isfinite(self.run.weights).all():
            self._return_to_finite_weights()
        elif self.is_finished and self._stage + 1 < len(self._project.recipe):
            self._begin_next_stage()

    def _run_loop(self, last_step: int, until_epoch: int) -> None:
        """Run the compiled loop, pausing it for what it cannot do itself.

        That is to allocate a new recorder whenever the weight history is full, to judge an
        error that has grown, and to test a goal that is no level of the run's own error.
        """
        while True:
            steps, full = last_step - int(self._progress.steps), self._recorder.full_at
            pause = min(full, self.epoch + 1 if self._tests_goal else NEVER)
            self.reason = self._loop(self.run, self._monitor, steps, min(until_epoch, pause))
            if self._tests_goal and self._has_reached_goal():
                self.reason = Reason.goal
            recorded = self._tally.recorded
            if recorded >= full:
                history = self._recorder.history()
                self._recorder = WeightRecorder(self.run.weights.size, full, history)
                self._monitor = self._monitor._replace(**weight_history_arrays(self._recorder))
            has_grown, self._tally.has_grown = self._tally.has_grown, False
            if has_grown and self._is_running_away():
                self.reason = Reason.diverged
            if self.is_finished or (recorded < pause and not has_grown):
                return

    def _has_reached_goal(self) -> bool:
        if self._progress.cursor or self.reason == Reason.diverged:
            return False
        return error_as_in_matlab(self._project, self.run) <= self._project.stage.stop.goal

    def _is_running_away(self) -> bool:
        return not self.is_finished and is_running_away(self._history(), self._stage_start)

    def _history(self) -> History:
        used, monitor = buckets_used(self.epoch), self._monitor
        lows, highs = monitor.lows[:used], monitor.highs[:used]
        return History(epoch=self.epoch, series=self._series, lows=lows, highs=highs)

    def advance_for(self, seconds: float, until_epoch: int = NEVER, steps: int = NEVER) -> None:
        """Train for about `seconds`, or up to the next pause, and add a checkpoint if one is due.

        The number of steps is estimated from the speed of the latest calls.
        """
        if every := self._project.recipe[self._stage].stop.pause_every:
            done = self.epoch - self._stage_start
            until_epoch = min(until_epoch, self.epoch + every - done % every)
        started = time.perf_counter()
        self.advance(min(self._steps_per_slice, steps), until_epoch)
        time_ratio = seconds / max(time.perf_counter() - started, 1e-6)
        is_whole = self.epoch < until_epoch and self._steps_per_slice <= steps
        if is_whole or time_ratio < 1:  # a slice that was cut short is no reason to take more steps
            self._steps_per_slice = max(1, int(self._steps_per_slice * min(time_ratio, 16)))
        seconds_since = self._tally.seconds - self._checkpoints[-1].state.seconds
        is_due = seconds_since > max(SECONDS_PER_CHECKPOINT, self._tally.seconds / 20)
        if is_due and not self.is_finished:
            self._add_checkpoint(is_turn=False)

    def _add_checkpoint(self, *, is_turn: bool) -> None:
        self._checkpoints = checkpoints.with_snapshot(self.snapshot(), is_turn=is_turn)

    def snapshot(self) -> Project:
        """The project in its current state. It shares no array that the run will change later."""
        progress, tally = self._progress, self._tally
        state = RunState(
            stopped_by=self.reason.name,
            stage=self._stage,
            stage_start=self._stage_start,
            seconds=tally.seconds,
            random=f"{int(progress.random):016x}",
            error=progress.error,
            validation=_finite_or_none(tally.validation),
            test=_finite_or_none(tally.test),
            best=self._best(),
            memory=self._rule_state(),
            part_epoch=self._part_epoch(),
            history=self._history(),
            trail=self._recorder.history(),
            checkpoints=self._checkpoints,
        )
        learns = any(stage.rule.effect is not Effect.NONE for stage in self._project.recipe)
        # An associative memory has stored its patterns even if its cue then needs no step.
        has_begun = self.position > (0, 0) or self._project.stage.rule.effect is Effect.STORES
        trained = self._project.trained or (learns and has_begun)
        return self._project.but(weights=self.run.weights, run=state, trained=bool(trained))

    def _best(self) -> Best | None:
        tally = self._tally
        if not math.isfinite(tally.best):
            return None
        weights = self._monitor.best_weights
        return Best(epoch=tally.best_epoch, error=tally.best, fails=tally.fails, weights=weights)

    def _rule_state(self) -> RuleState | None:
        run, kernels = self.run, self._kernels
        if self._has_lost_state or not np.isfinite(run.numbers).all():
            return None
        return RuleState(
            steps=self._progress.steps,
            numbers=dict(zip(kernels.numbers, run.numbers.tolist(), strict=True)),
            vectors=dict(zip(kernels.vectors, run.vectors, strict=True)),
            table=run.table if run.table.size else None,
        )

    def _part_epoch(self) -> PartEpoch | None:
        if self._progress.cursor == 0:
            return None
        start = self._monitor.last_finite
        return PartEpoch(cursor=self._progress.cursor, order=self.run.order, start_weights=start)

    def _return_to_finite_weights(self) -> None:
        """After divergence, return to the last epoch at which everything was finite."""
        self.reason = Reason.diverged
        self.run.weights[:] = self._monitor.last_finite
        self._progress.epoch, self._progress.cursor = self._tally.recorded, 0
        with blas_threads():
            self._kernels.assess(self.run)

    def _begin_next_stage(self) -> None:
        project = self.snapshot()
        assert project.run is not None
        state = project.run.without_rule_state().but(stage=self._stage + 1, stage_start=self.epoch)
        ended, begun = project.stage.rule, project.recipe[state.stage].rule
        # Forget the best validation error if it is in another measure, or is from a global search,
        # where one good generation could stop the next stage early.
        if not begun.measures_as(ended) or ended.effect is Effect.FINDS_START:
            state = state.but(best=None)
        self._steps_per_slice = 1
        with blas_threads():
            self._load(project.but(run=state))
        if project.run.stopped_by == Reason.time.name:  # a replay ignores the time limit
            self._add_checkpoint(is_turn=True)

    def _load(self, project: Project) -> None:
        """Build the engine's arrays for the project's current stage, resuming its run if any."""
        network, state = project.network, project.run
        problem = problem_of(project)
        self._project = project
        self._stage, self._stage_start = (state.stage, state.stage_start) if state else (0, 0)
        self._kernels = self._given_kernels or project.stage.rule.kernels(problem)
        known = state.history.series if state else ()
        series = [*FIXED_SERIES, *known, project.stage.goal_series, *self._kernels.numbers]
        self._series = tuple(dict.fromkeys(series))
        rule, seed = project.stage.rule, project.seed
        self.run = new_run(problem, rule, self._kernels, project.weights, seed)
        weight_history = state.trail if state else None
        self._recorder = WeightRecorder(network.n_weights, project.epoch, weight_history)
        self._monitor = new_monitor(project, self._kernels, self._series, self._recorder)
        self._tests_goal = goal_in_run_units(project, project.stage) is None
        self._loop = loop.make_advance(self.run, self._monitor, self._kernels)
        self._progress, self._tally = self.run.progress[0], self._monitor.tally[0]
        self.reason = Reason.paused
        if self._is_replay:
            self._tally.time, self._tally.next_look = math.inf, NO_LOOK
        if state is not None:
            self._restore(state)
        if state is None or state.memory is None:
            project.stage.rule.begin(problem, self.run)
        if self._progress.cursor == 0:
            self._kernels.assess(self.run)
            if not loop.close_epoch(self.run, self._monitor):
                raise InputError(
                    _("The error is too large to compute; scale the data or reset the weights.")
                )
        if project.stage.rule.effect.replaces_weights and self._progress.steps == 0:
            self._tally.best, self._tally.fails = math.inf, 0  # there is no model to keep yet
        self.advance(0)  # loads the compiled step, and finds any stop rule that already holds
        self._tally.seconds = state.seconds if state else 0.0

    def _restore(self, state: RunState) -> None:
        """Copy a stored run state into the engine's arrays."""
        run, monitor, progress, tally = self.run, self._monitor, self._progress, self._tally
        progress.epoch = tally.recorded = state.epoch
        progress.random, progress.error = int(state.random, 16), state.error
        tally.seconds = state.seconds
        tally.validation = math.nan if state.validation is None else state.validation
        tally.test = math.nan if state.test is None else state.test
        history = state.history
        columns = [self._series.index(name) for name in history.series]
        monitor.lows[: len(history.lows), columns] = history.lows
        monitor.highs[: len(history.lows), columns] = history.highs
        if best := state.best:
            tally.best, tally.best_epoch, tally.fails = best.error, best.epoch, best.fails
            monitor.best_weights[:] = best.weights
        try:
            if rule_state := state.memory:
                progress.steps = rule_state.steps
                run.numbers[:] = [rule_state.numbers[name] for name in self._kernels.numbers]
                for row, name in zip(run.vectors, self._kernels.vectors, strict=True):
                    row[:] = as_kernel_array(rule_state.vectors[name], row.shape)
                if rule_state.table is not None:
                    run.table[:] = as_kernel_array(rule_state.table, run.table.shape)
            if part := state.part_epoch:
                if part.cursor >= run.rows.size or not np.array_equal(
                    np.sort(part.order), run.rows
                ):
                    raise ValueError("the order is not that of the training rows")
                progress.cursor, run.order[:] = part.cursor, part.order
                monitor.last_finite[:] = part.start_weights
        except (KeyError, ValueError):
            raise DamagedRuleState from None


def _finite_or_none(number: float) -> float | None:
    return number if math.isfinite(number) else None


def measure_errors(project: Project) -> tuple[float, float | None]:
    """The training and validation errors of the current weights, in the rule's measure."""
    has_states = project.stage.rule.problem.has_states  # the error then depends on the run's states
    trainer = Trainer(project if has_states else project.but(run=None, recipe=(project.stage,)))
    run, state = trainer.run, trainer.snapshot().run
    assert state is not None
    has_own_error = not project.stage.rule.problem.is_supervised
    if has_own_error or np.array_equal(run.weights, project.weights):
        return state.error, state.validation

    # The rule has replaced the weights on starting, as a design rule does by clearing the layer, so
    # measure the project's own weights directly.
    def error(rows: np.ndarray) -> float:
        measure, weights = int(run.progress[0].measure), project.weights.copy()
        with blas_threads():
            return error_and_gradient(run.plan, weights, run.samples, rows, measure, weights[:0])

    held_out = project.dataset.rows(Subset.validation)
    return error(run.rows), error(held_out) if held_out.size else None


def train(project: Project, on_progress: OnProgress | None = None) -> Project:
    """Train until a stop rule holds. `on_progress` sees a snapshot about twenty times a second.

    It also sees one at each pause that `pause_every` asks for, after which the run goes on.
    """
    trainer = Trainer(project)
    while not trainer.is_finished:
        trainer.advance_for(0.05)  # short enough for Ctrl-C and the time limit to be prompt
        if on_progress is not None:
            on_progress(trainer.snapshot())
    return trainer.snapshot()


def as_designed(project: Project, weights: np.ndarray) -> Project:
    """The project as `train` leaves it, for an automatic rule whose weights are known already.

    One step needs no record for rewinding, which would hold the weights three more times.
    """
    trainer = Trainer(project, kernels=one_step_kernels(lambda _run: weights))
    trainer.advance()
    run = trainer.snapshot().run
    assert run is not None
    run = run.but(checkpoints=(), trail=run.trail.emptied(), best=None)
    return project.but(weights=weights, trained=True, run=run)
