"""A project as it was earlier in its run: at once and roughly, or exactly by replaying."""

from collections.abc import Callable

import numpy as np

from annsim.data.dataset import Subset
from annsim.engine.learning.history import History, buckets_used
from annsim.project.project import Project
from annsim.project.runs.checkpoints import is_set_up_as, placed_like
from annsim.project.runs.trainer import Trainer
from annsim.project.values.run_state import Checkpoint, Position, RunState

SLICE_SECONDS = 0.03


def nearest_exact(project: Project, wanted: Position, *, or_earlier: bool = False) -> Position:
    """The position itself if a checkpoint leads to it, and otherwise the nearest that one does."""
    run = project.run
    if run is None or not run.checkpoints or wanted >= project.position:
        return project.position
    before = [checkpoint for checkpoint in run.checkpoints if checkpoint.position <= wanted]
    if not before:
        return run.checkpoints[0].position
    lost_after = before[-1].lost_after
    if lost_after is None or wanted <= lost_after:
        return wanted
    found_again = [*(each.position for each in run.checkpoints), run.position][len(before)]
    is_nearer = found_again[0] - wanted[0] < wanted[0] - lost_after[0]
    return found_again if is_nearer and not or_earlier else lost_after


def step_before(project: Project, position: Position, *, by_sample: bool) -> Position:
    """Where a step back leads: to the sample before, inside an epoch, or else the epoch before."""
    epoch, cursor = position
    if cursor > 0 or epoch == 0:
        return epoch, max(cursor - 1, 0)
    n_rows = project.data.table.n_rows if project.data else 0  # no epoch presents more
    return epoch - 1, n_rows if by_sample else 0


def replay(
    project: Project, wanted: Position, go_on: Callable[[int], bool] = lambda epoch: True
) -> Project:
    """The project exactly as it was at its last step that is not past `nearest_exact(wanted)`.

    `go_on` is told the epoch reached now and then, and can abandon the replay.
    """
    epoch, cursor = wanted = nearest_exact(project, wanted)
    if wanted == project.position:
        return project
    trainer = Trainer(_at_checkpoint(project, wanted), is_timed=False)
    while trainer.epoch < epoch and not trainer.is_finished:
        if not go_on(trainer.epoch):
            raise InterruptedError
        trainer.advance_for(SLICE_SECONDS, epoch)
    reached, presented = trainer.snapshot(), trainer.position[1]
    if presented >= cursor:
        return reached
    trainer.advance(1)  # which shows how many rows the rule takes in a step
    if trainer.position > wanted or trainer.is_finished:
        return reached
    rows_per_step = max(trainer.position[1] - presented, 1)
    last_cursor = min(cursor, reached.dataset.rows(Subset.training).size - 1)
    trainer.advance((last_cursor - trainer.position[1]) // rows_per_step)
    return trainer.snapshot()


def preview_epoch(project: Project, epoch: int) -> Project:
    """The stored weights nearest to an epoch, in a project that is for looking at only."""
    run = project.run
    assert run is not None
    stored = np.append(run.trail.epochs, run.epoch)
    row = int(np.abs(stored - epoch).argmin())
    if epoch >= run.epoch or row == run.trail.epochs.size:
        return project
    epoch = int(stored[row])
    then: Project | Checkpoint = project
    stage = run.stage
    if earlier := [each for each in run.checkpoints if each.position <= (epoch, 0)]:
        then = earlier[-1]
        is_last_stage = epoch >= run.stage_start and run.stage < len(then.recipe)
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
    return _as_it_was(project, then, run.trail.weights[row], state)


def is_same_run(project: Project, other: Project) -> bool:
    """Whether two projects differ only in what training ignores, such as notes and past runs."""
    return (
        project.run is other.run
        and project.weights is other.weights
        and is_set_up_as(project, other)
    )


def with_run_of(project: Project, other: Project) -> Project:
    """One project's notes, drawing and past runs, around the other's run."""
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
    project: Project, then: Project | Checkpoint, weights: np.ndarray, run: RunState | None
) -> Project:
    return project.but(
        network=placed_like(then.network, project.network),
        recipe=then.recipe,
        data=then.data,
        trained=then.trained,
        weights=weights,
        run=run,
    )


def _history_until(history: History, epoch: int) -> History:
    """The start of the curves, in no more detail than they now have."""
    last_bucket = epoch * (len(history.lows) - 1) / max(history.epoch, 1)
    buckets = np.rint(np.linspace(0, last_bucket, buckets_used(epoch))).astype(int)
    return history.but(epoch=epoch, lows=history.lows[buckets], highs=history.highs[buckets])
