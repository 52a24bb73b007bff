"""Where the runs of a study are made: on every core, or on a Dask cluster."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from annsim.engine.blas_threads import blas_threads
from annsim.errors import InputError
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.limits import MAX_STUDY_RUNS
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.project.values.study import Results

SECONDS_TO_CONNECT = 10
SECONDS_BETWEEN_CHECKS = 0.1  # for a halt


@dataclass(frozen=True)
class StudyPlan:
    """A study as runs that can be made in any order, and what to make of their outcomes."""

    runs: Sequence[Callable[[JobControl], Any]]  # each can be pickled
    results: Callable[[list[Any]], Results]  # given None for each run that has not finished
    rules: Sequence[str] = ()  # whose kernels the runs need


def trained(start: Project, halt: JobControl) -> Project:
    with blas_threads():  # set once for the whole run
        # Processor time, so that no run is charged for waiting on the others.
        trainer = Trainer(start, clock=time.thread_time)
        while not trainer.is_finished:
            halt.check()
            trainer.advance_for(SECONDS_BETWEEN_CHECKS)
    return trainer.snapshot()


def check_run_count(count: int) -> None:
    if count > MAX_STUDY_RUNS:
        message = _(
            "That makes {count:,} runs, and the limit is {limit:,}; "
            "choose fewer values, folds or repeats."
        )
        raise InputError(message.format(count=count, limit=MAX_STUDY_RUNS))


def every_core() -> Executor:
    """Threads are enough, as the kernels do not hold the GIL."""
    allowed = getattr(os, "sched_getaffinity", None)  # where a job may use only some of the cores
    return ThreadPoolExecutor(len(allowed(0)) if allowed else os.cpu_count(), "annsim study")


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The workers of the Dask scheduler at an address such as tcp://host:8786."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            _("A cluster needs Dask; install it with: pip install annsim[cluster]")
        ) from None
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError):
        message = _("No Dask scheduler answers at {address}; give one such as tcp://host:8786.")
        raise InputError(message.format(address=address)) from None
    with client:
        yield client.get_executor(pure=False)
