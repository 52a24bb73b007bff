from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info, threadpool_limits

from annsim.engine.blas_threads import blas_threads


def counts_inside_the_limit():
    with blas_threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_any_thread_can_hold_blas_to_one_thread_after_another_has():
    counts_inside_the_limit()  # which loads every library
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as other:
        assert counts_inside_the_limit() == other.submit(counts_inside_the_limit).result() == {1}
