"""Timing contenders in turn, so that a change in the machine's load falls on all of them."""

import os
import statistics
import time

from threadpoolctl import threadpool_limits

from annsim.engine.cores.helpers import start_helpers

ROUNDS, SECONDS_PER_ROUND = 7, 0.3
SPINNING = 0.2  # seconds for which one library's idle threads may still take a core from the next


def use_cores(count):
    """Cap annsim's threads, in the runs that have begun too."""
    os.environ["ANNSIM_THREADS"] = str(count)
    start_helpers()


def _seconds(work, count, clock):
    started = clock()
    work(count)
    return clock() - started


def repeated(job, *arguments):
    return lambda count: [job(*arguments) for _ in range(count)][-1]


def side_by_side(title, contenders, most=10**9, goal=None, threads=1, clock=time.perf_counter):
    """Print each contender's median time, and return them all.

    `work(count)` repeats its job. `goal` is the least that the fastest peer's time should be, as a
    multiple of annsim's.
    """
    use_cores(threads)
    with threadpool_limits(threads):
        counts = {}
        for name, work in contenders.items():
            work(1)
            count = 1
            while count < most and _seconds(work, count, clock) < SECONDS_PER_ROUND / 2:
                count = min(2 * count, most)
            counts[name] = count
        times = {name: [] for name in contenders}
        for _ in range(ROUNDS):
            for name, work in contenders.items():
                time.sleep(SPINNING if threads > 1 else 0)
                times[name].append(_seconds(work, counts[name], clock) / counts[name])
    use_cores(os.cpu_count())
    medians = {name: statistics.median(found) for name, found in times.items()}
    print(f"\n{title}")
    for name, seconds in medians.items():
        ratio = "" if name == "annsim" else f"{seconds / medians['annsim']:10.1f} × annsim's time"
        print(f"  {name:28}{seconds * 1e6:14,.2f} µs{ratio}")
    if goal is not None:
        fastest = min(medians.keys() - {"annsim"}, key=medians.get)
        lead = medians[fastest] / medians["annsim"]
        verdict = "" if lead >= goal else "  MISSED"
        print(f"  Against the fastest, {fastest}: {lead:.2f} ×, goal {goal:g} ×{verdict}")
    return medians
