"""Compiling kernels in another process, where it cannot hold this one's GIL and freeze a window.

The other process runs a tiny job, which leaves the machine code in the cache for this one to load.
"""

import contextlib
import multiprocessing
import threading
from multiprocessing.pool import Pool
from pathlib import Path

import numpy as np

from annsim.engine.compiler import cache_folder
from annsim.engine.evaluate import activation_curve
from annsim.engine.plan import Samples
from annsim.engine.sweep import sweep
from annsim.errors import InputError
from annsim.network.model import Layer
from annsim.project import edits
from annsim.project.forecast import forecast
from annsim.project.prediction import decoded_outputs
from annsim.project.project import Project
from annsim.project.templates.base import chain
from annsim.project.templates.registry import TEMPLATES, example_for
from annsim.project.trace import flow
from annsim.project.training import Trainer
from annsim.rules.registry import RULES

FORWARD = "forward"  # the job of running a network; every other job is a rule's name
SEQUENCE = "sequence"  # except this: running one through time
ONE_NEURON = chain([Layer(name="x", kind="input"), Layer(name="y")])


def _marker(job: str) -> Path:
    module = RULES[job].__module__ if job in RULES else cache_folder.__module__
    return cache_folder(module) / f"{job}.compiled"


def is_compiled(job: str) -> bool:
    return _marker(job).exists()


def compile_job(job: str) -> None:
    if job in RULES:
        example = example_for(job)
        Trainer(example).advance(1)
        if RULES[job].is_clocked and example.data:  # its answers come from kernels of their own
            with contextlib.suppress(InputError):  # if it gives any
                decoded_outputs(example, example.weights, example.data.inputs[:1])
        for setting in ("order", "trainer"):  # whose choices may each have a step of their own
            for choice in RULES[job].choices_for(setting):
                Trainer(edits.with_settings(example, {setting: choice}))
        flow(ONE_NEURON, np.zeros(2), np.zeros((1, 1)), targets=np.zeros((1, 1)))
        sweep(ONE_NEURON, np.zeros(2), Samples(*np.zeros((2, 1, 1))), 0, (0, 1), np.zeros((2, 1)))
    elif job == SEQUENCE:
        online = edits.with_settings(
            TEMPLATES["elman"].apply(Project(), "traingd"), {"order": "trains"}
        )
        forecast(Trainer(online).snapshot())
    else:
        activation_curve(Layer(name=job), np.zeros(1))
        flow(ONE_NEURON, np.zeros(2), np.zeros((1, 1)))
    _marker(job).parent.mkdir(parents=True, exist_ok=True)
    _marker(job).touch()


def load_ahead(rule_name: str) -> None:
    """Bring numba and a rule's kernels into this process, unless that would mean compiling."""
    if is_compiled(rule_name):
        Trainer(example_for(rule_name))


class Compiler:
    """Runs one compile job at a time. Its methods block, so call them off the window's thread."""

    def __init__(self) -> None:
        self._pool: Pool | None = None
        self._lock = threading.Lock()
        self._closed = False
        self._done: set[str] = set()
        self.awaited: list[str] = []  # the jobs that someone is waiting for
        self.share_compiled = 1.0  # of the work that `compile_ahead` has found to do

    def ensure(self, job: str) -> None:
        """Return once a job's kernels are in the cache."""
        if job in self._done or is_compiled(job):
            self._done.add(job)
            return
        self.awaited.append(job)
        try:
            self._compile(job)
        finally:
            self.awaited.remove(job)

    def compile_ahead(self, first: str) -> None:
        """Compile what will be needed soonest, and then every other rule."""
        jobs = [job for job in dict.fromkeys([FORWARD, first, *RULES]) if not is_compiled(job)]
        for done, job in enumerate(jobs):
            self.share_compiled = done / len(jobs)
            if not is_compiled(job):
                self._compile(job)
        self.share_compiled = 1.0
        self._stop_process()

    def close(self) -> None:
        self._closed = True
        self._stop_process()

    def _stop_process(self) -> None:
        with self._lock:
            if self._pool is not None and (self._closed or not self.awaited):
                self._pool.terminate()
                self._pool = None

    def _compile(self, job: str) -> None:
        with self._lock:
            if self._closed:
                raise InterruptedError
            self._pool = self._pool or multiprocessing.get_context("spawn").Pool(1)
            result = self._pool.apply_async(compile_job, (job,))
        while not result.ready():
            if self._closed:
                raise InterruptedError
            result.wait(0.05)
        # Had it failed, say for want of a writable cache, the caller compiles for itself.
        self._done.add(job)
