"""Which BLAS is in use, and how many threads it may use."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, ClassVar

from annsim.interrupts import SafeInterrupts

Counts = list[tuple[Any, int]]  # some libraries, each with a number of threads


class _SharedLimit:
    """The limit on the libraries whose count of threads holds for the whole process.

    The first caller of `blas_threads` sets it, and the last one lifts it.
    """

    lock = threading.Lock()
    n_callers = 0
    earlier: ClassVar[Counts] = []


@cache
def _blas_libraries() -> list[Any]:
    """threadpoolctl's controller of each BLAS library in this process."""
    with SafeInterrupts():  # threadpoolctl searches through a callback, which would drop Ctrl-C
        import scipy.linalg  # noqa: F401  (loads the BLAS that the controller must find)
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="blas").lib_controllers


@cache
def blas_copies_small_matrices() -> bool:
    """Whether BLAS is OpenBLAS with AVX2 at best. With AVX-512, it multiplies them in place."""
    kinds = (getattr(library, "architecture", "") for library in _blas_libraries())
    return any(kind in ("Haswell", "Zen") for kind in kinds)


def _counts_by_thread(library: Any) -> bool:
    """Whether a library keeps a count for each calling thread, and not one for the process."""
    return library.internal_api == "mkl" or getattr(library, "threading_layer", "") == "openmp"


def _set_threads(counts: Counts) -> None:
    """Set some libraries' counts, from any thread. threadpoolctl's own `limit` is far slower.

    From version 3.8 on, threadpoolctl heeds only the thread that set OpenBLAS's count first, until
    that thread gives up its control.
    """
    for library, count in counts:
        if hasattr(library, "clear_controlling_thread"):
            library.clear_controlling_thread(force=True)
        library.set_num_threads(count)


def limit_blas(*, by_thread: bool) -> Counts:
    """Give each library of one kind a single thread, and return the counts that were changed."""
    libraries = [each for each in _blas_libraries() if _counts_by_thread(each) == by_thread]
    counts = [(library, library.get_num_threads()) for library in libraries]
    earlier = [(library, count) for library, count in counts if count != 1]
    _set_threads([(library, 1) for library, _count in earlier])
    return earlier


@contextmanager
def blas_threads() -> Iterator[None]:
    """Keep BLAS on the calling thread.

    Its own threads would round sums differently on each count of cores. annsim shares the work out
    itself: see `engine/cores/`.
    """
    with _SharedLimit.lock:
        if _SharedLimit.n_callers == 0:
            _SharedLimit.earlier = limit_blas(by_thread=False)
        own = limit_blas(by_thread=True)
        _SharedLimit.n_callers += 1
    try:
        yield
    finally:
        with _SharedLimit.lock:
            _SharedLimit.n_callers -= 1
            _set_threads(own + (_SharedLimit.earlier if _SharedLimit.n_callers == 0 else []))
