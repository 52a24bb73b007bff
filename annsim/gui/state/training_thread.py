"""The thread that trains. The window gives it a request, and takes its latest update."""

import threading
import time
from collections import deque
from dataclasses import dataclass

from PySide6.QtCore import QThread

from annsim.project.project import Project
from annsim.project.runs.precompile import Compiler
from annsim.project.runs.trainer import NEVER, Trainer

SLICE_SECONDS = 0.014
FULL_SPEED, USUAL_SPEED = 1.0, 0.6


class Pace:
    """A limit on how fast a run goes, so that it can be watched.

    Most happens early in a run, so the limit rises as the run goes on: at the usual speed, both
    twenty epochs and twenty thousand can be followed. The slowest speeds are constant.

    It can count samples in place of epochs. A `head_start` then speeds up a long first epoch.
    """

    def __init__(self, epoch: int, head_start: float = 0) -> None:
        self._head_start = head_start
        self._allowed, self._clock = float(epoch), time.perf_counter()

    def allowed_epoch(self, speed: float, epoch: int) -> int:
        """The epoch that the run may have reached by now, at a speed from 0 to FULL_SPEED."""
        now = time.perf_counter()
        per_second = 0.5 * 50**speed + 6 * max(speed - 0.25, 0) ** 2 * (epoch + self._head_start)
        earned = max(self._allowed, epoch) + per_second * (now - self._clock)
        # A run that cannot keep up does not save its allowance for a later burst.
        self._allowed, self._clock = min(earned, epoch + 1 + per_second / 10), now
        return NEVER if speed >= FULL_SPEED else int(self._allowed)


@dataclass(frozen=True, eq=False)
class TrainingRequest:
    """Train a project for some steps, or up to an epoch, or by default until it stops."""

    project: Project
    steps: int = NEVER
    until_epoch: int = NEVER


@dataclass(frozen=True, eq=False)
class TrainingUpdate:
    """A snapshot of a run, or the exception that ended it."""

    request: TrainingRequest
    project: Project
    is_last: bool
    error: Exception | None = None


class TrainingWorker(QThread):
    """Carries out one request at a time, in slices that are shorter than a frame."""

    def __init__(self, compiler: Compiler) -> None:
        super().__init__()
        self.speed = USUAL_SPEED
        self._updates: deque[TrainingUpdate] = deque(maxlen=1)
        self._compiler = compiler
        self._request: TrainingRequest | None = None
        self._wake_up = threading.Event()

    def give(self, request: TrainingRequest | None) -> None:
        """Replace the present request. Any steps since the last update are dropped."""
        self._request = request
        self._wake_up.set()

    def take_update(self) -> TrainingUpdate | None:
        """The latest update, or None if there has been none since the last call."""
        try:
            return self._updates.pop()
        except IndexError:
            return None

    def shut_down(self) -> None:
        self.requestInterruption()
        self.give(None)
        self.wait()

    def run(self) -> None:
        done = None
        while not self.isInterruptionRequested():
            self._wake_up.wait()
            self._wake_up.clear()
            request = self._request
            if request is None:
                self._updates.clear()  # so that nothing here keeps a closed project in memory
            elif request is not done:
                try:
                    self._carry_out(request)
                except Exception as error:  # for the window, which must learn that the run ended
                    self._updates.append(TrainingUpdate(request, request.project, True, error))
            done = request

    def _carry_out(self, request: TrainingRequest) -> None:
        for stage in request.project.recipe:
            self._compiler.ensure(stage.rule.name)
        trainer = Trainer(request.project)
        if request.project.data is not None:  # cached here, so that ending the run takes no time
            _cached = request.project.data.fingerprint
        if request.steps != NEVER:
            trainer.advance(request.steps, request.until_epoch)
            self._updates.append(TrainingUpdate(request, trainer.snapshot(), True))
            return
        by_sample = request.project.stage.rule.clock.is_paced_by_sample
        per_epoch = trainer.run.rows.size if by_sample else 1

        def ticks() -> int:
            return trainer.epoch * per_epoch + (trainer.position[1] if by_sample else 0)

        pace = Pace(ticks(), per_epoch / 3 if by_sample else 0)
        started_at, updated_at = trainer.position, None
        while self._request is request:
            is_last = trainer.is_finished or trainer.epoch >= request.until_epoch
            is_last |= trainer.is_at_pause and trainer.position != started_at
            # A snapshot copies every weight, so none is made while the last lies unread.
            if is_last or (not self._updates and trainer.position != updated_at):
                self._updates.append(TrainingUpdate(request, trainer.snapshot(), is_last))
                updated_at = trainer.position
            if is_last:
                return
            is_paced = request.until_epoch == NEVER
            allowed = pace.allowed_epoch(self.speed, ticks()) if is_paced else NEVER
            if ticks() < allowed and by_sample:
                trainer.advance_for(SLICE_SECONDS, request.until_epoch, steps=allowed - ticks())
            elif ticks() < allowed:
                trainer.advance_for(SLICE_SECONDS, min(request.until_epoch, allowed))
            if ticks() >= allowed:
                time.sleep(SLICE_SECONDS)
