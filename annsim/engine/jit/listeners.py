"""Listeners to the events that numba sends as it compiles. They use only its documented API."""

import threading
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import event

from annsim.interrupts import raise_if_interrupted

LOCK_POLL_SECONDS = 0.005


class _InterruptBetweenPasses(event.Listener):
    """Lets Ctrl-C end a compilation before numba's next pass, when LLVM is not at work."""

    def on_start(self, _event: Any) -> None:
        raise_if_interrupted()

    def on_end(self, _event: Any) -> None:
        """A pass's start is enough."""


@cache
def allow_interrupts() -> None:
    event.register("numba:run_pass", _InterruptBetweenPasses())


class CacheLock(event.Listener):
    """A lock that lets only one process at a time compile kernels and save them in a cache.

    Unpatched, numba saves a kernel under the first free number, so two processes could take the
    same number, and the index would then lead to the wrong machine code. Loading needs no lock.

    numba compiles and saves a kernel while it holds its own lock for threads. So this lock is
    taken when a compilation starts, and released when numba next leaves that lock's block.
    """

    def __init__(self, file: Path) -> None:
        import filelock  # slow to import, and needed only on an untested version of numba

        self.dispatchers: set[Any] = set()  # those of the kernels that are saved in this cache
        self._lock, self._timeout = filelock.FileLock(file), filelock.Timeout
        self._thread = threading.local()  # its `depth` counts numba's nested blocks
        event.register("numba:compile", self)
        event.register("numba:compiler_lock", self)

    def on_start(self, started: Any) -> None:
        if started.kind == "numba:compiler_lock":
            if self._lock.is_locked:
                self._thread.depth += 1
        elif started.data["dispatcher"] in self.dispatchers and not self._lock.is_locked:
            self._acquire()
            self._thread.depth = 1

    def on_end(self, ended: Any) -> None:
        if ended.kind == "numba:compiler_lock" and self._lock.is_locked:
            self._thread.depth -= 1
            if self._thread.depth == 0:
                self._lock.release()

    def _acquire(self) -> None:
        while not self._lock.is_locked:  # which is true only on the thread that holds the lock
            try:
                self._lock.acquire(timeout=0.1, poll_interval=LOCK_POLL_SECONDS)
            except self._timeout:
                raise_if_interrupted()


@cache
def cache_lock(root: Path) -> CacheLock:
    """The one lock for all the cache folders inside `root`."""
    return CacheLock(root / "compile.lock")
