"""The thread that trains. The window leaves it an order and takes its latest report."""

import threading
import time
from dataclasses import dataclass

from PySide6.QtCore import QThread

from annsim.project.project import Project
from annsim.project.training import NEVER, Trainer
from annsim.project.warm_up import Compiler

SLICE_SECONDS = 0.012
FULL_SPEED, USUAL_SPEED = 1.0, 0.6


def epochs_per_second(speed: float, epoch: int) -> float:
    """The pace for a `speed` from 0 up to, but not at, FULL_SPEED.

    Most happens early in a run, so the pace picks up as it goes: at the usual speed both twenty
    epochs and twenty thousand can be watched. The slowest speeds keep a steady beat.
    """
    at_first = 0.5 * 50**speed
    growth = 6 * max(speed - 0.25, 0) ** 2
    return at_first + growth * epoch


@dataclass(frozen=True, eq=False)
class Order:
    project: Project
    steps: int = NEVER
    until_epoch: int = NEVER


@dataclass(frozen=True, eq=False)
class Report:
    order: Order
    project: Project
    is_last: bool
    error: Exception | None = None


class TrainingWorker(QThread):
    def __init__(self, compiler: Compiler) -> None:
        super().__init__()
        self.speed = USUAL_SPEED
        self.report: Report | None = None
        self._compiler = compiler
        self._order: Order | None = None
        self._news = threading.Event()

    def give(self, order: Order | None) -> None:
        """Replace the present order. Whatever it has done since its last report is dropped."""
        self._order = order
        self._news.set()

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
            if order is None or order is done:
                continue
            try:
                self._carry_out(order)
            except Exception as error:  # shown by the window, which must learn that the run ended
                self.report = Report(order, order.project, True, error)
            done = order

    def _carry_out(self, order: Order) -> None:
        for stage in order.project.recipe:
            self._compiler.ensure(stage.rule.name)
        trainer = Trainer(order.project)
        if order.steps != NEVER:
            trainer.advance(order.steps, order.until_epoch)
            self.report = Report(order, trainer.snapshot(), True)
            return
        allowed, clock = float(trainer.epoch), time.perf_counter()
        while self._order is order:
            is_last = trainer.is_finished or trainer.epoch >= order.until_epoch
            self.report = Report(order, trainer.snapshot(), is_last)
            if is_last:
                return
            if self.speed >= FULL_SPEED or order.until_epoch != NEVER:
                trainer.advance_for(SLICE_SECONDS, order.until_epoch)
                allowed, clock = float(trainer.epoch), time.perf_counter()
                continue
            while self._order is order:  # until the pace allows another epoch
                now = time.perf_counter()
                pace = epochs_per_second(self.speed, trainer.epoch)
                allowed = min(allowed + pace * (now - clock), trainer.epoch + 1 + pace / 10)
                clock = now
                if allowed >= trainer.epoch + 1 or self.speed >= FULL_SPEED:
                    break
                time.sleep(SLICE_SECONDS)
            trainer.advance_for(SLICE_SECONDS, int(allowed))
            if trainer.epoch >= int(allowed):
                time.sleep(SLICE_SECONDS)
