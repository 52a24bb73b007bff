"""The helper threads, which take pieces of a large kernel's work and otherwise sleep."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from annsim.engine.blas_threads import blas_threads, limit_blas
from annsim.engine.cores.board import BELLS, BOARD, MOST_WORKERS, N_HELPERS
from annsim.engine.cores.count import core_count
from annsim.engine.cores.pieces import LEADER, help_for_ever


class _Crew:
    """How many workers there are, and how many of them may work."""

    lock = threading.Lock()
    n_started = 0
    n_wanted = 1
    n_keeping_out = 0  # the callers that are inside `without_helpers`

    @classmethod
    def tell_board(cls) -> None:
        BOARD[N_HELPERS, 0] = 0 if cls.n_keeping_out else cls.n_wanted - 1


def _held_lock() -> int:
    """The address of a new, held lock, of the kind that Python offers to code without the GIL."""
    allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
    address: int = allocate()
    ctypes.pythonapi.PyThread_acquire_lock(ctypes.c_void_p(address), 1)
    return address


def _help(worker: int) -> None:
    limit_blas(by_thread=True)
    help_for_ever(worker)


def start_helpers() -> None:
    """See that each core that annsim may use has a helper, but for the caller's own."""
    wanted = min(core_count(), MOST_WORKERS)
    if _Crew.n_started < wanted:
        with blas_threads():  # finds the libraries here, so that no helper imports anything
            help_for_ever(LEADER)  # loads the kernel, and returns at once
    with _Crew.lock:
        for worker in range(_Crew.n_started, wanted):
            BOARD[BELLS + worker, 1] = _held_lock()
            if worker != LEADER:
                threading.Thread(None, _help, "annsim helper", [worker], daemon=True).start()
            _Crew.n_started = worker + 1
        _Crew.n_wanted = wanted
        _Crew.tell_board()


@contextmanager
def without_helpers() -> Iterator[None]:
    """Keep the helpers asleep, as a study must, whose runs have the cores already."""
    with _Crew.lock:
        _Crew.n_keeping_out += 1
        _Crew.tell_board()
    try:
        yield
    finally:
        with _Crew.lock:
            _Crew.n_keeping_out -= 1
            _Crew.tell_board()
