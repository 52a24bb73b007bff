"""Compiling kernels in another process, where it cannot hold this one's GIL and freeze a window.

The other process runs a tiny job, which leaves the machine code in the cache for this one to load.
"""

import contextlib
import multiprocessing
import threading
import time
from collections.abc import Iterable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from annsim.engine.buffers import trace_passes
from annsim.engine.cores.count import core_count
from annsim.engine.cores.helpers import start_helpers
from annsim.engine.error_grid import sweep
from annsim.engine.evaluate import activation_curve
from annsim.engine.jit.cache import cache_folder, keep, kept
from annsim.engine.jit.optional import Feature, require
from annsim.engine.jit.target import is_patched
from annsim.engine.passes.forward_backward import add_increments, backward
from annsim.engine.passes.plan import Samples, make_plan
from annsim.errors import InputError
from annsim.interrupts import call_ignoring_interrupts
from annsim.network.model import Layer
from annsim.project.edits import setup
from annsim.project.model import Model
from annsim.project.prediction.forecast import forecast
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.registry import TEMPLATES, example_for
from annsim.rules.building import chain
from annsim.rules.least_squares import shortest_solution
from annsim.rules.registry import RULES

# A job is named after the kernels that it compiles: a rule's name, or one of these.
FORWARD = "forward"  # the kernels that run a network
BACKWARD = "backward"  # those of the backward pass, which can be compiled at the same time
SEQUENCE = "sequence"  # those that run a network through time
EVERY_JOB = (FORWARD, BACKWARD, SEQUENCE, *RULES)
PLAINEST_RULE = "learnp"  # it needs little beyond the run loop that all rules share
POLL_SECONDS = 0.05
ONE_NEURON = chain([Layer(name="x", kind="input"), Layer(name="y")])


def _marker(job: str) -> tuple[Path, str]:
    """The folder and the name of the file whose presence says that a job has been compiled."""
    module = RULES[job].__module__ if job in RULES else cache_folder.__module__
    return cache_folder(module), f"{job}.compiled"


def is_compiled(job: str) -> bool:
    return kept(*_marker(job)) is not None


def compile_job(job: str) -> None:
    """Compile a job's kernels in this process, by running them on a tiny example."""
    if job != BACKWARD:
        require(*Feature)  # since the user's network may have any
    if job in RULES:
        example = example_for(job)
        Trainer(example).advance(2)  # a second step may call more than the first
        if RULES[job].problem.has_states and example.data:  # it predicts with separate kernels
            with contextlib.suppress(InputError):  # some such rules cannot predict
                Model.of(example).predict(example.data.inputs[:1])
        for setting in ("order", "trainer"):  # each choice may have its own step kernel
            for choice in RULES[job].choices_for(setting):
                Trainer(setup.with_settings(example, {setting: choice}))
        trace_passes(ONE_NEURON, np.zeros(2), np.zeros((1, 1)), targets=np.zeros((1, 1)))
        sweep(ONE_NEURON, np.zeros(2), Samples(*np.zeros((2, 1, 1))), 0, (0, 1), np.zeros((2, 1)))
    elif job == BACKWARD:
        plan = make_plan(ONE_NEURON)
        backward(plan, np.zeros(2), 1, False)
        add_increments(plan, np.zeros(2), 1, np.zeros(2))
    elif job == SEQUENCE:
        online = setup.with_settings(
            TEMPLATES["elman"].apply(Project(), "traingd"), {"order": "trains"}
        )
        forecast(Trainer(online).snapshot())
    else:
        start_helpers()
        shortest_solution(np.ones((1, 1)), np.ones((1, 1)))
        activation_curve(Layer(name=job), np.zeros(1))
        trace_passes(ONE_NEURON, np.zeros(2), np.zeros((1, 1)))
    keep(*_marker(job))


def load_ahead(rule_name: str) -> None:
    """Load numba and a rule's kernels into this process, unless that would mean compiling."""
    if is_compiled(rule_name):
        Trainer(example_for(rule_name))


def _compile_on_request(parent: Connection) -> None:
    """The other process's loop: compile each job that the parent sends, and reply when done.

    An error ends the process silently. The parent then compiles for itself, and sees the error.
    """
    with contextlib.suppress(Exception):
        while True:
            compile_job(parent.recv())
            parent.send(None)


class Compiler:
    """A queue of compile jobs, which another process runs one at a time.

    Jobs that a caller is waiting for go first. The process lasts as long as there is work.
    """

    def __init__(self) -> None:
        self.awaited: list[str] = []  # the jobs that someone is waiting for
        self.share_compiled = 1.0  # the fraction of the queued jobs that are done
        self._queue: list[str] = []
        self._done: set[str] = set()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._closed = False

    def ensure(self, job: str) -> None:
        """Wait until a job's kernels are in the cache. Call it off the window's thread."""
        if self._is_done(job):
            return
        self.awaited.append(job)
        try:
            self._start_thread()
            while not self._is_done(job):
                if self._closed:
                    raise InterruptedError
                time.sleep(POLL_SECONDS)
        finally:
            self.awaited.remove(job)

    def compile_ahead(self, jobs: Iterable[str]) -> None:
        """Put jobs at the front of the queue, behind any awaited job, and return at once."""
        self._queue = list(dict.fromkeys([FORWARD, *jobs, *self._queue]))
        if not self._done.issuperset(self._queue):
            self._start_thread()

    def close(self) -> None:
        """Cancel all jobs and end the other process."""
        self._closed = True
        if thread := self._thread:
            thread.join()

    def _is_done(self, job: str) -> bool:
        if job not in self._done and is_compiled(job):
            self._done.add(job)
        return job in self._done

    def _start_thread(self) -> None:
        with self._lock:
            if self._thread is None:
                thread = threading.Thread(target=self._serve, name="annsim compile", daemon=True)
                thread.start()
                self._thread = thread

    def _next_job(self) -> str | None:
        """The next job to compile, or None, after which the serving thread must end."""
        with self._lock:
            left = [job for job in [*self.awaited, *self._queue] if not self._is_done(job)]
            self.share_compiled = 1 - len({*left} & {*self._queue}) / max(len(self._queue), 1)
            if left and not self._closed:
                return left[0]
            self._thread = None
            return None

    def _serve(self) -> None:
        """The serving thread: send jobs to the other process until none is left."""
        job = self._next_job()
        while job is not None:
            try:
                with second_core_compiling(), _other_process() as other:
                    while job is not None:
                        other.send(job)
                        while not other.poll(POLL_SECONDS):
                            if self._closed:
                                return
                        other.recv()
                        self._done.add(job)
                        job = self._next_job()
            except (EOFError, OSError):  # the process has died, perhaps as the cache is read-only
                self._done.add(str(job))  # so that the caller compiles for itself
                self._queue = []
                job = self._next_job()


@contextlib.contextmanager
def _other_process() -> Iterator[Connection]:
    """Start the compiling process, yield a connection to it, and end it afterwards."""
    ours, theirs = multiprocessing.Pipe()
    spawning = multiprocessing.get_context("spawn")
    work = f"{__name__}:{_compile_on_request.__name__}"
    process = spawning.Process(target=call_ignoring_interrupts, args=(work, theirs), daemon=True)
    with ours:
        with theirs:
            process.start()
        try:
            yield ours
        finally:
            process.terminate()
            process.join()


@contextlib.contextmanager
def second_core_compiling() -> Iterator[None]:
    """At the first start, have another process compile the backward pass while the caller works.

    The caller begins with the forward pass, and then finds the backward one in the cache.
    """
    if is_compiled(BACKWARD) or core_count() == 1 or not is_patched():
        yield
        return
    keep(*_marker(BACKWARD))  # so that it is tried once, even if the caller ends first
    with _other_process() as other:
        other.send(BACKWARD)
        yield
