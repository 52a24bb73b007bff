"""A dialog's work off the window's thread. Only its latest job counts, and none outlives it."""

from collections import deque
from collections.abc import Callable, Iterable
from threading import Event
from typing import Generic, TypeVar

import shiboken6
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog

from annsim.errors import InputError
from annsim.gui.jobs.background import Background
from annsim.gui.jobs.latest import Errand
from annsim.gui.widgets.dialogs import Dialog
from annsim.project.runs.precompile import Compiler

News = TypeVar("News")
Result = TypeVar("Result")
FRAME_MILLISECONDS = 80


class Question:
    """Works out what a dialog shows. Until that arrives, the old answer cannot be accepted."""

    def __init__(self, dialog: Dialog, background: Background) -> None:
        self._dialog, self._background = dialog, background
        self._latest: object = None
        self.once_answered: Callable[[], object] | None = None

    @property
    def is_open(self) -> bool:
        return self._latest is not None

    def ask(
        self,
        description: str,
        job: Callable[[], Result],
        show: Callable[[Result | None, str], object],
    ) -> None:
        """`show` gets the answer, or else None and the reason why there is none."""
        self._latest = asked = object()
        self.once_answered = None
        self._dialog.accept_button.setEnabled(False)

        def arrive(answer: Result | None, problem: str = "") -> None:
            if asked is self._latest and shiboken6.isValid(self._dialog):
                self._latest = None
                self._dialog.accept_button.setEnabled(answer is not None)
                show(answer, problem)
                if self.once_answered is not None:
                    self.once_answered()

        self._background.run(
            description,
            lambda: job() if asked is self._latest else None,
            arrive,
            lambda problem: arrive(None, problem),
        )


class Tether(Generic[News]):
    """What a long job's thread shares with its dialog. Each job has its own."""

    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler
        self.stop = Event()
        self.news: deque[News] = deque(maxlen=1)  # so a slow window skips, and nothing queues up

    def compile(self, names: Iterable[str]) -> None:
        for name in names:
            if not self.stop.is_set():
                self._compiler.ensure(name)


class LongJob(Generic[News]):
    """Work on a thread of its own, which reports as it goes and can be stopped."""

    def __init__(
        self, dialog: QDialog, background: Background, on_frame: Callable[[], object]
    ) -> None:
        """`on_frame` is called several times a second while a job runs, to `take_news`."""
        self._compiler, self._errand = background.compiler, Errand(background, "dialog")
        self._tether: Tether[News] = Tether(self._compiler)
        self._frames = QTimer(dialog, interval=FRAME_MILLISECONDS)
        self._frames.timeout.connect(on_frame)
        dialog.finished.connect(lambda _result: self.abandon())
        dialog.destroyed.connect(lambda: self._close())

    @property
    def is_running(self) -> bool:
        return self._frames.isActive()

    def start(
        self,
        work: Callable[[Tether[News]], Result],
        then: Callable[[Result], object],
        if_refused: Callable[[str], object],
    ) -> None:
        self.stop()
        self._tether = Tether(self._compiler)
        tether = self._tether

        def attempt(_abandoned: Event) -> Result | Exception:
            try:
                return work(tether)
            except Exception as error:
                return error

        def end(outcome: Result | Exception) -> None:
            self._frames.stop()
            if not isinstance(outcome, Exception):
                then(outcome)
                return
            if_refused(str(outcome))  # after any error, or the dialog would wait for ever
            if not isinstance(outcome, InputError):
                raise outcome

        self._errand.start(attempt, end, if_refused)
        self._frames.start()

    def take_news(self) -> News | None:
        return self._tether.news.pop() if self._tether.news else None

    def stop(self) -> None:
        """Ask the job to end early. What it then returns is still delivered."""
        self._tether.stop.set()

    def abandon(self) -> None:
        self.stop()
        self._errand.abandon()
        self._frames.stop()

    def _close(self) -> None:
        self.stop()
        self._errand.close()
