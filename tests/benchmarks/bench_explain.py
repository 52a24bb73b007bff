"""How long the arithmetic of a step, a probe and a diagnosis take, off the window's thread."""

import time

import numpy as np

from annsim.analysis.diagnosis.checks import diagnose
from annsim.analysis.model import probe
from annsim.analysis.step.weights import next_step
from annsim.analysis.step.worked_formula import worked
from annsim.analysis.unit_numbering import Units
from tests.support import dataset, project_for

JOBS = [(2, [8, 8], 1, 300), (64, [64], 10, 1800), (784, [128], 10, 2000)]


def _milliseconds(job):
    times = []
    for _ in range(6):  # the first loads the compiled code
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return 1000 * np.median(times[1:])


def _measure(n_inputs, hidden, n_outputs, n_rows):
    random = np.random.default_rng(0)
    data = dataset(random.random((n_rows, n_inputs)), random.random((n_rows, n_outputs)))
    project = project_for(data, hidden, "traingd", lr=1e-4, epochs=20).train()
    step, entry = next_step(project), Units(project).entries_of(n_inputs)[0]
    jobs = {
        "step": lambda: next_step(project),
        "formula": lambda: worked(step, entry, 0),
        "probe": lambda: probe.read(project, probe.values_in_row(project, 0)),
        "diagnosis": lambda: diagnose(project),
    }
    times = ", ".join(f"{name} {_milliseconds(job):.1f} ms" for name, job in jobs.items())
    print(f"  {project.network.sizes}, {n_rows:,} rows: {times}")


def main():
    print("\nExplaining batch descent on random targets")
    for job in JOBS:
        _measure(*job)
