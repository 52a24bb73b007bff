"""Every rule on its own example, at 300 rows and at 3,000: in Python, as a command, in the window.

Each run is at most 20 epochs, with its set-up and its scores. There is no peer here. The table is
for finding the rule whose time grows faster than its job, or that one way in makes slow.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

from annsim.data.dataset import Dataset
from annsim.errors import InputError
from annsim.gui.state.training_thread import FULL_SPEED
from annsim.gui.window.main_window import MainWindow
from annsim.project.edits import setup
from annsim.project.project import Project
from annsim.project.runs.precompile import FORWARD, SEQUENCE, compile_job
from annsim.project.templates.registry import example_for, template_for
from annsim.rules.registry import RULES
from tests.benchmarks.bench_start import python
from tests.benchmarks.bench_window import start_application, wait

SIZES, CITIES = (300, 3000), (10, 100)
STOP = {"epochs": 20, "goal": 0, "max_fail": 0, "min_grad": 0}


def resized(column, rows, random):
    """Quantities are jogged, so that no two rows are alike."""
    values = column.values[rows]
    if not column.is_text and np.unique(column.values).size > 3:
        values = values + random.normal(0, 0.02 * np.nanstd(values), rows.size)
        values = np.clip(values, np.nanmin(column.values), np.nanmax(column.values))
    return column.but(values=values)


def project_of(rule, n_rows):
    usual, random = example_for(rule).data, np.random.default_rng(0)
    rows = np.arange(n_rows) % usual.table.n_rows
    table = usual.table.but(columns=tuple(resized(c, rows, random) for c in usual.table.columns))
    data = Dataset.prepare(table, usual.split, usual.scaling)
    return setup.with_settings(template_for(rule).build(Project(), data, rule), STOP)


def seconds(job, *arguments):
    started = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - started


def in_the_window(document):
    document.training.start()
    while document.training.is_running or document.project.run is None:
        wait(0.005)


def times_of(project, window, folder):
    status = int(project.train().run.stopped_by == "diverged")  # as Hebb's rule does
    in_python = seconds(project.train)
    project.save(Path(folder) / "rule.annsim")
    as_a_command = seconds(python, ["-m", "annsim", "train", "rule.annsim"], folder, status)
    window.document.open(project)
    window.document.training.worker.speed = FULL_SPEED
    wait(0.2)
    return in_python, as_a_command, seconds(in_the_window, window.document)


def main():
    start_application()
    for job in (FORWARD, SEQUENCE, *RULES):
        compile_job(job)
    window = MainWindow()
    window.show()
    print(
        f"\n{'Milliseconds, usual size and tenfold':38}{'Python':>14}{'command':>16}{'window':>16}"
    )
    with tempfile.TemporaryDirectory() as folder:
        for rule in (name for name in RULES if RULES[name].problem.needs_data):
            sizes = SIZES if RULES[rule].problem.has_network else CITIES
            try:
                found = [times_of(project_of(rule, size), window, folder) for size in sizes]
            except InputError as refusal:
                print(f"  {rule:34}{refusal}")
                continue
            cells = "".join(f"{1000 * each:8.0f}" for each in np.transpose(found).ravel())
            print(f"  {rule:34}{cells}", flush=True)
    window.close_without_asking()
