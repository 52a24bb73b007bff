"""How many threads BLAS may use."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from annsim.errors import InputError
from annsim.i18n import _

N_CORES = os.cpu_count() or 1


class _Users:
    """Counts the threads inside `blas_threads`, as the limit is shared by the process."""

    lock = threading.Lock()
    count = 0
    limit: Any = None


@cache
def _blas_libraries() -> Any:
    import scipy.linalg  # noqa: F401  (loads the BLAS that the controller must find)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _wanted() -> int:
    given = os.environ.get("ANNSIM_THREADS") or "1"
    if not given.isdecimal() or int(given) == 0:
        raise InputError(_("ANNSIM_THREADS must be a whole number from 1 up."))
    return min(int(given), N_CORES)


@contextmanager
def blas_threads() -> Iterator[None]:
    """Keep BLAS on the calling thread, unless ANNSIM_THREADS asks for more.

    Only wide layers gain from more, and their sums are then rounded differently. With one, a run
    gives the same numbers on any count of cores, and the runs of a study have a core each.
    """
    with _Users.lock:
        if _Users.count == 0:
            _Users.limit = _blas_libraries().limit(limits=_wanted())
        _Users.count += 1
    try:
        yield
    finally:
        with _Users.lock:
            _Users.count -= 1
            if _Users.count == 0:
                _Users.limit.restore_original_limits()
