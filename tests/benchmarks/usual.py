"""The usual job, and what it costs in processor time through Python and the command line."""

import os
import time

import numpy as np

from annsim.data.split import Split
from tests.benchmarks.bench_start import python
from tests.support import dataset, project_for

ROWS, INPUTS, HIDDEN = 1000, 8, 20


def usual_project(n_rows=ROWS, hidden=HIDDEN, rule="trainlm", **settings):
    """Trained on Friedman's first test function, with three inputs that do not matter."""
    random = np.random.default_rng(0)
    x = random.uniform(size=(n_rows, INPUTS))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + x[:, 3:5] @ [10, 5]
    data = dataset(x, (y + random.normal(size=n_rows))[:, None], Split(), "mapminmax")
    return project_for(data, [hidden], rule, **settings).train()


def _spent():
    others = os.times()
    return time.process_time() + others.children_user + others.children_system


def processor_seconds(job, *arguments, **options):
    """Summed over threads, and (except on Windows) over the processes that the job starts."""
    before = _spent()
    job(*arguments, **options)
    return _spent() - before


def command_seconds(command, folder):
    """From start to exit."""
    return processor_seconds(python, ["-m", "annsim", *command.split()], folder)
