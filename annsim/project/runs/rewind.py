"""Rewinding a run: quickly and roughly from the weight history, or exactly by replaying it."""

from collections.abc import Callable

import numpy as np

from annsim.engine.learning.history import History, buckets_used
from annsim.project.project import Project
from annsim.project.runs.checkpoints import has_same_setup, with_positions_of
from annsim.project.runs.trainer import Trainer
from annsim.project.values.run_state import Checkpoint, Position, RunState

SLICE_SECONDS = 0.03


def nearest_exact(project: Project, wanted: Position, *, or_earlier: bool = False) -> Position:
    """The position nearest to `wanted` that a replay from a checkpoint can reach.

    With `or_earlier`, a gap between checkpoints is left by its start, even if its end is nearer.
    """
    run = project.run
    if run is None or not run.checkpoints or wanted >= project.position:
        return project.position
    before = [checkpoint for checkpoint in run.checkpoints if checkpoint.position <= wanted]
    if not before:
        return run.checkpoints[0].position
    lost_after = before[-1].lost_after
    if lost_after is None or wanted <= lost_after:
        return wanted
    next_reachable = [*(each.position for each in run.checkpoints), run.position][len(before)]
    is_nearer = next_reachable[0] - wanted[0] < wanted[0] - lost_after[0]
    return next_reachable if is_nearer and not or_earlier else lost_after


def step_before(project: Project, position: Position, *, by_sample: bool) -> Position:
    """The position one step back.

    Inside an epoch, that is one sample earlier. Otherwise it is the start of the previous epoch or,
    with `by_sample`, its last sample.
    """
    epoch, cursor = position
    if cursor > 0 or epoch == 0:
        return epoch, max(cursor - 1, 0)
    return epoch - 1, project.stage.rule.problem.epoch_length(project) if by_sample else 0


def replay(
    project: Project, wanted: Position, go_on: Callable[[int], bool] = lambda epoch: True
) -> Project:
    """Replay the run, and return the project at the last step not past `nearest_exact(wanted)`.

    `go_on` is called now and then with the epoch reached. If it returns False, the replay is
    cancelled with an `InterruptedError`.
    """
    epoch, cursor = wanted = nearest_exact(project, wanted)
    if wanted == project.position:
        return project
    trainer = Trainer(_at_checkpoint(project, wanted), is_replay=True)
    while trainer.epoch < epoch and not trainer.is_finished:
        if not go_on(trainer.epoch):
            raise InterruptedError
        trainer.advance_for(SLICE_SECONDS, epoch)
    reached, presented = trainer.snapshot(), trainer.position[1]
    if presented >= cursor:
        return reached
    trainer.advance(1)  # one step shows how many rows the rule takes at a time
    if trainer.position > wanted or trainer.is_finished:
        return reached
    rows_per_step = max(trainer.position[1] - presented, 1)
    last_cursor = min(cursor, reached.stage.rule.problem.epoch_length(reached) - 1)
    trainer.advance((last_cursor - trainer.position[1]) // rows_per_step)
    return trainer.snapshot()


def preview_epoch(project: Project, epoch: int) -> Project:
    """The project with the recorded weights nearest to an epoch, for display only."""
    run = project.run
    assert run is not None
    stored = np.append(run.trail.epochs, run.epoch)
    row = int(np.abs(stored - epoch).argmin())
    if epoch >= run.epoch or row == run.trail.epochs.size:
        return project
    epoch = int(stored[row])
    source: Project | Checkpoint = project
    stage = run.stage
    if earlier := [each for each in run.checkpoints if each.position <= (epoch, 0)]:
        source = earlier[-1]
        is_last_stage = epoch >= run.stage_start and run.stage < len(source.recipe)
        stage = run.stage if is_last_stage else earlier[-1].state.stage
    state = run.reopened().but(
        stage=stage,
        stage_start=min(run.stage_start, epoch),
        best=None,
        memory=None,
        part_epoch=None,
        history=_history_until(run.history, epoch),
        trail=run.trail.until(epoch),
    )
    return _as_it_was(project, source, run.trail.weights[row], state)


def is_same_run(project: Project, other: Project) -> bool:
    """Whether two projects differ only in what training ignores, such as notes and past runs."""
    return (
        project.run is other.run
        and project.weights is other.weights
        and has_same_setup(project, other)
    )


def with_run_of(project: Project, other: Project) -> Project:
    """`project` with the run, weights, network, recipe and data of `other`.

    It keeps its own notes, layer positions and past runs.
    """
    return _as_it_was(project, other, other.weights, other.run)


def _at_checkpoint(project: Project, position: Position) -> Project:
    """The project at its last checkpoint that is not past a position."""
    assert project.run is not None
    *earlier, last = (each for each in project.run.checkpoints if each.position <= position)
    state = last.state.but(
        checkpoints=(*earlier, last.but(lost_after=None)),
        trail=project.run.trail.until(last.state.epoch),
    )
    return _as_it_was(project, last, last.weights, state)


def _as_it_was(
    project: Project, source: Project | Checkpoint, weights: np.ndarray, run: RunState | None
) -> Project:
    return project.but(
        network=with_positions_of(source.network, project.network),
        recipe=source.recipe,
        data=source.data,
        trained=source.trained,
        weights=weights,
        run=run,
    )


def _history_until(history: History, epoch: int) -> History:
    """The curves up to an epoch, at no higher resolution than they have now."""
    last_bucket = epoch * (len(history.lows) - 1) / max(history.epoch, 1)
    buckets = np.rint(np.linspace(0, last_bucket, buckets_used(epoch))).astype(int)
    return history.but(epoch=epoch, lows=history.lows[buckets], highs=history.highs[buckets])
