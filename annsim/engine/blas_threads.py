"""How many threads BLAS may use."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from annsim.errors import InputError
from annsim.i18n import _
from annsim.interrupts import SafeInterrupts

N_CORES = os.cpu_count() or 1


class _SharedLimit:
    """The limit on BLAS threads, and the number of callers that are inside `blas_threads`.

    The limit holds for the whole process, so the first caller sets it and the last one lifts it.
    """

    lock = threading.Lock()
    count = 0
    limit: Any = None


@cache
def _blas_libraries() -> Any:
    with SafeInterrupts():  # threadpoolctl searches through a callback, which would drop Ctrl-C
        import scipy.linalg  # noqa: F401  (loads the BLAS that the controller must find)
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="blas")


def _thread_count() -> int:
    given = os.environ.get("ANNSIM_THREADS") or "1"
    if not given.isdecimal() or int(given) == 0:
        raise InputError(_("ANNSIM_THREADS must be a whole number from 1 up."))
    return min(int(given), N_CORES)


@contextmanager
def blas_threads() -> Iterator[None]:
    """Keep BLAS on the calling thread, unless ANNSIM_THREADS asks for more threads.

    Only wide layers gain from more threads, and their sums are then rounded differently. With one
    thread, a run gives the same numbers on any number of cores, and the runs of a study have a core
    each.
    """
    with _SharedLimit.lock:
        if _SharedLimit.count == 0:
            _SharedLimit.limit = _blas_libraries().limit(limits=_thread_count())
        _SharedLimit.count += 1
    try:
        yield
    finally:
        with _SharedLimit.lock:
            _SharedLimit.count -= 1
            if _SharedLimit.count == 0:
                _SharedLimit.limit.restore_original_limits()
