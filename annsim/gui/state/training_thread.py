"""The thread that trains. The window leaves it an order and takes its latest report."""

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
    """How far a run may have got by now, at a speed from 0 to FULL_SPEED.

    Most happens early in a run, so the pace picks up as it goes: at the usual speed both twenty
    epochs and twenty thousand can be watched. The slowest speeds keep a steady beat.

    It can count samples in place of epochs. A `head_start` then keeps a long epoch from dragging.
    """

    def __init__(self, epoch: int, head_start: float = 0) -> None:
        self._head_start = head_start
        self._allowed, self._clock = float(epoch), time.perf_counter()

    def allowed_epoch(self, speed: float, epoch: int) -> int:
        now = time.perf_counter()
        per_second = 0.5 * 50**speed + 6 * max(speed - 0.25, 0) ** 2 * (epoch + self._head_start)
        earned = max(self._allowed, epoch) + per_second * (now - self._clock)
        # A run that cannot keep up does not save its allowance for a later burst.
        self._allowed, self._clock = min(earned, epoch + 1 + per_second / 10), now
        return NEVER if speed >= FULL_SPEED else int(self._allowed)


@dataclass(frozen=True, eq=False)
class TrainingRequest:
    project: Project
    steps: int = NEVER
    until_epoch: int = NEVER


@dataclass(frozen=True, eq=False)
class TrainingUpdate:
    order: TrainingRequest
    project: Project
    is_last: bool
    error: Exception | None = None


class TrainingWorker(QThread):
    def __init__(self, compiler: Compiler) -> None:
        super().__init__()
        self.speed = USUAL_SPEED
        self._reports: deque[TrainingUpdate] = deque(maxlen=1)
        self._compiler = compiler
        self._order: TrainingRequest | None = None
        self._news = threading.Event()

    def give(self, order: TrainingRequest | None) -> None:
        """Replace the present order. Whatever it has done since its last report is dropped."""
        self._order = order
        self._news.set()

    def take_report(self) -> TrainingUpdate | None:
        try:
            return self._reports.pop()
        except IndexError:
            return None

    def shut_down(self) -> None:
        self.requestInterruption()
        self.give(None)
        self.wait()

    def run(self) -> None:
        done = None
        while not self.isInterruptionRequested():
            self._news.wait()
            self._news.clear()
            order = self._order
            if order is None:
                self._reports.clear()  # so that nothing here keeps a closed project in memory
            elif order is not done:
                try:
                    self._carry_out(order)
                except Exception as error:  # for the window, which must learn that the run ended
                    self._reports.append(TrainingUpdate(order, order.project, True, error))
            done = order

    def _carry_out(self, order: TrainingRequest) -> None:
        for stage in order.project.recipe:
            self._compiler.ensure(stage.rule.name)
        trainer = Trainer(order.project)
        if order.project.data is not None:  # cached here, so that ending the run takes no time
            _cached = order.project.data.fingerprint
        if order.steps != NEVER:
            trainer.advance(order.steps, order.until_epoch)
            self._reports.append(TrainingUpdate(order, trainer.snapshot(), True))
            return
        by_sample = order.project.stage.rule.clock.is_paced_by_sample
        per_epoch = trainer.run.rows.size if by_sample else 1

        def beats() -> int:
            return trainer.epoch * per_epoch + trainer.position[1] * by_sample

        pace = Pace(beats(), by_sample * per_epoch / 3)
        started_at, reported_at = trainer.position, None
        while self._order is order:
            is_last = trainer.is_finished or trainer.epoch >= order.until_epoch
            is_last |= trainer.is_at_pause and trainer.position != started_at
            # A snapshot copies every weight, so none is made while the last lies unread.
            if is_last or (not self._reports and trainer.position != reported_at):
                self._reports.append(TrainingUpdate(order, trainer.snapshot(), is_last))
                reported_at = trainer.position
            if is_last:
                return
            is_paced = order.until_epoch == NEVER
            allowed = pace.allowed_epoch(self.speed, beats()) if is_paced else NEVER
            if beats() < allowed and by_sample:
                trainer.advance_for(SLICE_SECONDS, order.until_epoch, steps=allowed - beats())
            elif beats() < allowed:
                trainer.advance_for(SLICE_SECONDS, min(order.until_epoch, allowed))
            if beats() >= allowed:
                time.sleep(SLICE_SECONDS)
