"""How many threads BLAS may use."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, ClassVar

from annsim.interrupts import SafeInterrupts


class _SharedLimit:
    """The limit on BLAS threads, and the number of callers that are inside `blas_threads`.

    The limit holds for the whole process, so the first caller sets it and the last one lifts it.
    """

    lock = threading.Lock()
    count = 0
    earlier: ClassVar[list[tuple[Any, int]]] = []  # each library that was changed, and its count


@cache
def _blas_libraries() -> list[Any]:
    """threadpoolctl's controller of each BLAS library in this process."""
    with SafeInterrupts():  # threadpoolctl searches through a callback, which would drop Ctrl-C
        import scipy.linalg  # noqa: F401  (loads the BLAS that the controller must find)
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_threads(library: Any, count: int) -> None:
    """Set a library's thread count, from any thread.

    From version 3.8 on, threadpoolctl heeds only the thread that set OpenBLAS's count first, until
    that thread gives up its control.
    """
    if hasattr(library, "clear_controlling_thread"):
        library.clear_controlling_thread(force=True)
    library.set_num_threads(count)


@contextmanager
def blas_threads() -> Iterator[None]:
    """Keep BLAS on the calling thread.

    Its own threads would round sums differently on each count of cores. annsim shares the work out
    itself: see `engine/cores/`.
    """
    with _SharedLimit.lock:
        if _SharedLimit.count == 0:
            # threadpoolctl's own `limit` takes several times as long, which small jobs would feel.
            counts = ((library, library.get_num_threads()) for library in _blas_libraries())
            _SharedLimit.earlier = [(library, n) for library, n in counts if n != 1]
            for library, _count in _SharedLimit.earlier:
                _set_threads(library, 1)
        _SharedLimit.count += 1
    try:
        yield
    finally:
        with _SharedLimit.lock:
            _SharedLimit.count -= 1
            if _SharedLimit.count == 0:
                for library, count in _SharedLimit.earlier:
                    _set_threads(library, count)
