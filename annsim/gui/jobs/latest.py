"""Work off the window's thread of which only the latest request matters."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import Any

from annsim.errors import InputError
from annsim.gui.jobs.background import Background


class Errand:
    """Starting a job abandons the one before, whose result is then never delivered."""

    def __init__(self, background: Background, name: str) -> None:
        self._background = background
        self._thread = ThreadPoolExecutor(1, f"annsim {name}")
        self._abandoned = Event()

    def start(
        self,
        job: Callable[[Event], Any],
        then: Callable[[Any], object],
        if_refused: Callable[[str], object],
    ) -> None:
        """A long job should watch the event that it is given, and give up once that is set."""
        self.abandon()
        self._abandoned = abandoned = Event()

        def deliver(future: Future[Any]) -> None:
            if abandoned.is_set():
                return
            if isinstance(error := future.exception(), InputError):
                if_refused(str(error))
            else:
                then(future.result())

        self._background.submit(self._thread, lambda: abandoned.is_set() or job(abandoned), deliver)

    def abandon(self) -> None:
        self._abandoned.set()

    def close(self) -> None:
        self.abandon()
        self._thread.shutdown(wait=False)
