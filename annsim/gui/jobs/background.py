"""Doing slow things off the window's thread, and handing the results back to it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import shiboken6
from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from annsim.errors import InputError
from annsim.i18n import _
from annsim.project.project import Project
from annsim.project.runs.precompile import FORWARD, Compiler

if TYPE_CHECKING:
    from annsim.gui.state.document import Document

Result = TypeVar("Result")

# During a run, a costly picture rests so as to take at most this share of the time.
TIME_SHARE, LONGEST_REST = 0.08, 1.5


class Background(QObject):
    """Queues that each run in order: jobs that the user asked for, pictures, and formulas."""

    refused = Signal(str)  # a job met bad input
    busy_changed = Signal()
    _finished = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.compiler = Compiler()
        self.doing: list[str] = []  # what the user is waiting for, oldest first
        self.stops: list[threading.Event | None] = []  # for each of those, what cancels it
        self.pending = 0
        self._jobs = ThreadPoolExecutor(1, "annsim job")
        self._pictures = ThreadPoolExecutor(1, "annsim picture")
        self._formulas = ThreadPoolExecutor(1, "annsim formula")
        self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        description: str,
        job: Callable[[], Result],
        then: Callable[[Result], object],
        if_refused: Callable[[str], object] | None = None,
        stop: threading.Event | None = None,
    ) -> None:
        """Do `job`, showing `description` meanwhile, and call `then` on the window's thread.

        A job that can be cancelled watches `stop`, and raises InterruptedError once that is set.
        """

        def deliver(future: Future[Result]) -> None:
            self.doing.remove(description)
            self.stops.pop(0)
            self.busy_changed.emit()
            if isinstance(error := future.exception(), InputError):
                (if_refused or self.refused.emit)(str(error))
            elif not (stop and isinstance(error, InterruptedError)):
                then(future.result())

        self.doing.append(description)
        self.stops.append(stop)
        self.busy_changed.emit()
        self.submit(self._jobs, job, deliver)

    @property
    def can_cancel(self) -> bool:
        return any(self.stops[:1])

    def cancel(self) -> None:
        """Cancel the job under way, if it allows that."""
        for stop in filter(None, self.stops[:1]):
            stop.set()

    def picture(
        self,
        owner: QObject,
        job: Callable[[], Result],
        then: Callable[[Result], object],
        if_failed: Callable[[], object] | None = None,
    ) -> None:
        """Work out something to draw, for as long as `owner` is there to draw it."""

        def deliver(future: Future[Result]) -> None:
            if shiboken6.isValid(owner):
                if future.exception() is not None and if_failed is not None:
                    if_failed()
                then(future.result())

        self.submit(self._pictures, job, deliver)

    def typeset(
        self, owner: QObject, job: Callable[[], Result], then: Callable[[Result], object]
    ) -> None:
        """Like `picture`, but never held up by one that waits for its kernels."""
        self.submit(
            self._formulas, job, lambda done: shiboken6.isValid(owner) and then(done.result())
        )

    def close(self) -> None:
        """Finish the jobs, since one may be a save, and drop the pictures."""
        self._closed = True
        self.compiler.close()
        self._pictures.shutdown(cancel_futures=True)
        self._formulas.shutdown(cancel_futures=True)
        self._jobs.shutdown()

    def submit(self, queue: ThreadPoolExecutor, job: Callable[[], Any], deliver: Any) -> None:
        """Queue a job, and hand its future to `deliver` on the window's thread."""
        if not self._closed:
            self.pending += 1
            queue.submit(job).add_done_callback(lambda done: self._finished.emit(deliver, done))

    def _deliver(self, deliver: Callable[[Future[Any]], None], future: Future[Any]) -> None:
        self.pending -= 1
        if not self._closed:
            deliver(future)


class ViewUpdater(QObject, Generic[Result]):
    """Keeps a widget's picture up with the project.

    `compute` runs off the window's thread and `draw` on it. Only one is ever under way, so a
    slow picture skips projects instead of queueing them, and a hidden widget does no work.
    """

    def __init__(
        self,
        widget: QWidget,
        document: "Document",
        compute: Callable[[Project], Result | None],
        draw: Callable[[Result | None], object],
    ) -> None:
        super().__init__(widget)
        self._widget, self._document = widget, document
        self._compute, self._draw = compute, draw
        self._drawn: Project | None = None
        self._is_busy = False
        self._waiting: Callable[[], object] | None = None  # draws what has been worked out
        self._expiries = 0
        self.is_current = False  # whether the picture on show was begun since the last `expire`
        self._rests_until = 0.0
        document.changed.connect(self._on_frame)
        document.ticked.connect(self._on_frame)
        document.state_changed.connect(self._on_frame)
        widget.installEventFilter(self)

    def refresh(self) -> None:
        """Draw again although the project is the same, as when a view's own option changes."""
        self._drawn = None
        self._catch_up()

    def expire(self) -> None:
        """Call the picture on show out of date, and any that is under way too."""
        self._expiries += 1
        self._drawn, self._rests_until, self.is_current = None, 0.0, False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            QTimer.singleShot(0, self, self._catch_up)
        return False

    def _on_frame(self) -> None:
        if self._waiting is not None:
            draw, self._waiting = self._waiting, None
            draw()
        self._catch_up()

    def _catch_up(self) -> None:
        project, background = self._document.project, self._document.background
        is_resting = self._document.is_training and time.perf_counter() < self._rests_until
        if self._is_busy or is_resting or project is self._drawn or not self._widget.isVisible():
            return

        def timed() -> tuple[Result | None, float]:
            background.compiler.ensure(FORWARD)
            started = time.thread_time()
            return self._compute(project), time.thread_time() - started

        self._is_busy, self._drawn = True, project
        self._rests_until = time.perf_counter()
        background.picture(self, timed, partial(self._finish, self._expiries), self._give_up)

    def _give_up(self) -> None:
        """The error goes on to be reported. The next project gets a fresh try."""
        self._is_busy = False

    def _finish(self, expiries: int, timed: tuple[Result | None, float]) -> None:
        result, seconds = timed

        def draw() -> None:
            self.is_current = expiries == self._expiries
            self._draw(result)

        self._is_busy, self._waiting = False, draw
        self._rests_until += min(seconds / TIME_SHARE, LONGEST_REST)
        # During a run it waits for the next frame, so that the window is painted once for all.
        if not self._document.is_training:
            self._on_frame()


def compiling_news(background: Background) -> str:
    """A sentence, if some work is waiting for the compiler."""
    sentence = _("Compiling the engine for this computer. This happens only once…")
    return sentence if background.compiler.awaited else ""
