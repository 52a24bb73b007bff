"""`ViewUpdater`, which redraws a widget whenever the project changes, without slowing a run."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from annsim.gui.jobs.jobs import Job, Queue
from annsim.gui.state.document import Document
from annsim.project.project import Project
from annsim.project.runs.precompile import FORWARD

Picture = TypeVar("Picture")

# During a run, a costly picture rests so as to take at most this share of the time.
TIME_SHARE, LONGEST_REST = 0.08, 1.5


def model_kernels(project: Project) -> list[str]:
    """The kernels that running a project's model calls. A rule with states runs it itself."""
    rule = project.stage.rule
    return [FORWARD, rule.name] if rule.problem.has_states else [FORWARD]


def training_kernels(project: Project) -> list[str]:
    """The kernels that training a project calls."""
    return [FORWARD, *(stage.rule.name for stage in project.recipe)]


class ViewUpdater(QObject, Generic[Picture]):
    """Keeps a widget's picture up to date with the project.

    `compute` runs off the window's thread, once the kernels in `needs` are compiled, and `draw`
    runs on it. Only one picture is computed at a time, so a slow one skips projects instead of
    queueing them. A hidden widget does no work.
    """

    # Not `QTimer.singleShot`, which holds on to its function for good if the widget goes first.
    _shown = Signal()

    def __init__(
        self,
        widget: QWidget,
        document: Document,
        compute: Callable[[Project], Picture | None],
        draw: Callable[[Picture | None], object],
        needs: Callable[[Project], Iterable[str]] = model_kernels,
        queue: Queue = Queue.PICTURES,
    ) -> None:
        super().__init__(widget)
        self._widget, self._document, self._queue = widget, document, queue
        self._compute, self._draw, self._needs = compute, draw, needs
        self._drawn: Project | None = None
        self._job = Job()
        self._waiting: Callable[[], object] | None = None  # draws what has been computed
        self._expiries = 0
        self.is_current = False  # whether the picture on show was begun since the last `expire`
        self._rests_until = 0.0
        document.changed.connect(self._on_frame)
        document.training.ticked.connect(self._on_frame)
        document.state_changed.connect(self._on_frame)
        self._shown.connect(self._catch_up, Qt.ConnectionType.QueuedConnection)
        widget.installEventFilter(self)

    def refresh(self) -> None:
        """Draw again although the project is the same, as when a view's own option changes."""
        self._drawn = None
        self._catch_up()

    def expire(self) -> None:
        """Mark the picture on show as out of date, along with any that is being computed."""
        self._expiries += 1
        self._drawn, self._rests_until, self.is_current = None, 0.0, False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._shown.emit()
        return False

    def _on_frame(self) -> None:
        if self._waiting is not None:
            draw, self._waiting = self._waiting, None
            draw()
        self._catch_up()

    def _catch_up(self) -> None:
        project = self._document.project
        is_resting = self._document.training.is_running and time.perf_counter() < self._rests_until
        is_needed = project is not self._drawn and self._widget.isVisible()
        if self._job.is_running or is_resting or not is_needed:
            return

        def timed() -> tuple[Picture | None, float]:
            started = time.thread_time()
            return self._compute(project), time.thread_time() - started

        self._drawn, self._rests_until = project, time.perf_counter()
        self._job = self._document.jobs.start(
            timed,
            partial(self._finish, self._expiries),
            queue=self._queue,
            owner=self,
            needs=self._needs(project),
        )

    def _finish(self, expiries: int, timed: tuple[Picture | None, float]) -> None:
        picture, seconds = timed

        def draw() -> None:
            self.is_current = expiries == self._expiries
            self._draw(picture)

        self._waiting = draw
        self._rests_until += min(seconds / TIME_SHARE, LONGEST_REST)
        # During a run it waits for the next frame, so that the window is painted once for all.
        if not self._document.training.is_running:
            self._on_frame()
