import threading
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info, threadpool_limits

from annsim.engine import blas_threads as limits
from annsim.engine.blas_threads import blas_threads


def counts_inside_the_limit():
    with blas_threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_any_thread_can_hold_blas_to_one_thread_after_another_has():
    counts_inside_the_limit()  # which loads every library
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as other:
        assert counts_inside_the_limit() == other.submit(counts_inside_the_limit).result() == {1}


class LibraryByThread(threading.local):
    """A stand-in for MKL, whose count holds only for the thread that sets it."""

    internal_api, count = "mkl", 4

    def get_num_threads(self):
        return self.count

    def set_num_threads(self, count):
        self.count = count


def test_a_library_that_counts_by_thread_is_held_on_each_thread_and_then_freed(monkeypatch):
    library = LibraryByThread()
    monkeypatch.setattr(limits, "_blas_libraries", lambda: [library])

    def counts():
        with blas_threads():
            inside = library.count
        return inside, library.count

    with blas_threads(), ThreadPoolExecutor(1) as other:
        assert other.submit(counts).result() == (1, 4) and counts() == (1, 1)
    assert library.count == 4
