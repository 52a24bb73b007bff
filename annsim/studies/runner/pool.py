"""The runner that every study uses, and the executors that it can run on: threads or a cluster."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

from annsim.engine.blas_threads import blas_threads
from annsim.engine.cores.count import core_count
from annsim.engine.cores.helpers import without_helpers
from annsim.errors import InputError
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.limits import MAX_STUDY_RUNS
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.project.values.model_table import ModelTable
from annsim.project.values.study import Results

SECONDS_TO_CONNECT = 10
SECONDS_BETWEEN_CHECKS = 0.1  # of whether a run has been asked to stop
LONGEST_WAIT = 0.05  # seconds; on Windows, a wait with no timeout would hide Ctrl-C

Run = Callable[[JobControl], Any]  # returns the run's outcome, and can be pickled


def every_core() -> Executor:
    """An executor with a thread for each logical processor.

    Threads are enough, as the kernels do not hold the GIL.
    """
    return ThreadPoolExecutor(core_count(), "annsim study")


def half_the_cores() -> Executor:
    """An executor with a thread for every two logical processors, for runs that are timed.

    Two logical processors often share one core, and runs that share a core slow each other down.
    """
    return ThreadPoolExecutor(max(1, core_count() // 2), "annsim study")


@contextmanager
def workers(
    given: Executor | None, usual: Callable[[], Executor] = every_core
) -> Iterator[Executor]:
    """The caller's executor, which stays open, or else a `usual` one for the time being."""
    with blas_threads(), nullcontext(given) if given else usual() as executor:
        yield executor


@dataclass(frozen=True)
class StudyPlan:
    """A study as runs that can be made in any order, and how to turn their outcomes into results.

    A run may be made in several parts, called legs, so that it can be watched as it advances.
    """

    runs: Sequence[Run]  # or the first leg of each
    results: Callable[[list[Any]], Results]  # takes the latest outcome of each run
    rules: Sequence[str] = ()  # the rules whose kernels the runs need
    # Takes an outcome, and returns the leg that continues its run, or None if the run has finished.
    next_leg: Callable[[Any], Run | None] = lambda _outcome: None
    starts: Sequence[Any] = ()  # the outcomes before any leg has ended; None is no outcome yet
    # For a study on the folds of a table of models: that table, with the rows that outcomes add.
    table: Callable[[list[Any]], ModelTable] | None = None
    order: Sequence[int] = ()  # the places of the runs in the order to begin them, if not their own
    default_executor: Callable[[], Executor] = every_core
    # Progress is reported at most this often, and reporting takes at most this share of the time.
    report_seconds: float = 0.25
    report_share: float = 0.05


class Runner:
    """Makes the runs of a plan on an executor, and holds the latest outcome of each.

    Call `start`, then `wait` for as long as `is_running`, and `stop` in a `finally` block.
    """

    def __init__(self, plan: StudyPlan, executor: Executor) -> None:
        self.outcomes: list[Any] = list(plan.starts) or [None] * len(plan.runs)
        self._plan, self._executor, self._control = plan, executor, JobControl()
        self._places: dict[Future[Any], int] = {}  # in `outcomes`, for each leg under way
        self._ended: SimpleQueue[Future[Any]] = SimpleQueue()

    @property
    def is_running(self) -> bool:
        return bool(self._places)

    @property
    def n_finished(self) -> int:
        return sum(map(self._is_finished, self.outcomes))

    def _is_finished(self, outcome: Any) -> bool:
        return outcome is not None and self._plan.next_leg(outcome) is None

    def start(self) -> None:
        """Submit the runs that have not finished already."""
        for place in self._plan.order or range(len(self._plan.runs)):
            if not self._is_finished(self.outcomes[place]):
                self._submit(self._plan.runs[place], place)

    def wait(self) -> bool:
        """Wait a moment for legs to end, and return whether any did.

        Their outcomes are recorded, and each unfinished run gets its next leg. An exception in a
        run is raised here.
        """
        try:
            ended = [self._ended.get(timeout=LONGEST_WAIT)]
        except Empty:
            return False
        ended += [self._ended.get() for _waiting in range(self._ended.qsize())]
        for future in ended:
            if not future.cancelled():
                place = self._places[future]
                self.outcomes[place] = future.result()
                if (leg := self._plan.next_leg(self.outcomes[place])) is not None:
                    self._submit(leg, place)
            del self._places[future]
        return True

    def stop(self) -> None:
        """Cancel the legs that have not begun, and ask the others to end."""
        self._control.set()
        for future in self._places:
            future.cancel()

    def collect_late_outcomes(self) -> None:
        """Record the outcomes of the legs that have ended since the last `wait`."""
        for future, place in self._places.items():
            if future.done() and not future.cancelled() and future.exception() is None:
                self.outcomes[place] = future.result()

    def _submit(self, run: Run, place: int) -> None:
        future = self._executor.submit(make_run, run, self._control)
        self._places[future] = place
        future.add_done_callback(self._ended.put)


def make_run(run: Run, control: JobControl) -> Any:
    """Make a run on the calling thread alone, as the other runs have the other cores.

    Dask names a task after its function, and without this one would print a whole project.
    """
    with without_helpers(), blas_threads():
        return run(control)


def run_clock() -> Callable[[], float]:
    """The clock that times a study's runs: processor time, so that none is charged for waiting.

    Windows counts that in steps of 16 ms, which is longer than many runs. There it is real time.
    """
    return time.perf_counter if sys.platform == "win32" else time.thread_time


def trained(start: Project, control: JobControl) -> Project:
    """Train a project to the end, or raise InterruptedError once `control` is set."""
    with blas_threads():  # set once for the whole run
        trainer = Trainer(start, clock=run_clock())
        while not trainer.is_finished:
            control.check()
            trainer.advance_for(SECONDS_BETWEEN_CHECKS)
    return trainer.snapshot()


def check_run_count(count: int) -> None:
    """Refuse a study that would make too many runs."""
    if count > MAX_STUDY_RUNS:
        message = _(
            "That makes {count:,} runs, and the limit is {limit:,}; "
            "choose fewer values, folds or repeats."
        )
        raise InputError(message.format(count=count, limit=MAX_STUDY_RUNS))


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """An executor for the workers of the Dask scheduler at an address such as tcp://host:8786."""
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
