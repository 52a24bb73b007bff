"""`JobControl`, through which slow work is asked to stop and reports its progress."""

from collections import deque
from threading import Event
from typing import Any


class JobControl(Event):
    """What a job shares with the thread that started it. `set` asks the job to stop."""

    def __init__(self) -> None:
        super().__init__()
        # Only the latest report is kept, so a slow reader skips some and none pile up.
        self._progress: deque[Any] = deque(maxlen=1)

    def __reduce__(self) -> tuple[type["JobControl"], tuple[()]]:
        return JobControl, ()  # another computer cannot see it, so a job there runs to its end

    def check(self) -> None:
        """Raise InterruptedError if the job has been asked to stop."""
        if self.is_set():
            raise InterruptedError

    def report(self, progress: Any) -> None:
        """Called by the job, to say how far it has got."""
        self._progress.append(progress)

    def take_progress(self) -> Any:
        """The latest report, or None if there has been none since the last call."""
        return self._progress.pop() if self._progress else None
