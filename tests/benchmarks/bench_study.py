"""Every study, at the usual size and with ten times the rows; then the gain from a second core."""

import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

import annsim
from tests.benchmarks.timing import use_cores
from tests.benchmarks.usual import ROWS, command_seconds, processor_seconds, usual_project
from tests.support import dataset, project_for

STUDIES = ("response", "optimise", "importance", "crossval", "race", "sweep", "compare")


def every_study(folder):
    tiny, projects = usual_project(100, 3), [usual_project(ROWS), usual_project(10 * ROWS)]
    for number, project in enumerate(projects):
        project.save(Path(folder, f"{number}.annsim"))
    command_seconds("study response 0.annsim", folder)  # which leaves the byte code
    print(f"\nProcessor seconds with default options, {projects[0].network.sizes} by trainlm")
    print(f"  {'':12}{'Python':>10}{'10 × rows':>10}{'command':>10}{'10 × rows':>10}")
    for kind in STUDIES:
        annsim.study(tiny, kind)  # which loads the compiled code
        times = [processor_seconds(annsim.study, project, kind) for project in projects]
        times += [command_seconds(f"study {kind} {number}.annsim", folder) for number in (0, 1)]
        print(f"  {kind:12}" + "".join(f"{each:10.2f}" for each in times), flush=True)


def on_cores(job, cores):
    use_cores(cores)
    started = time.perf_counter()
    result = job()
    return time.perf_counter() - started, result


def studied(project, kind, **options):
    study = annsim.study(project, kind, **options)
    return [record | {"seconds": None} for record in study.results.records()]


def trained_by_lm(n_inputs, hidden, n_rows):
    random = np.random.default_rng(0)
    inputs = random.uniform(-1, 1, (n_rows, n_inputs))
    targets = np.sin(inputs @ random.normal(size=(n_inputs, 1)))
    project = project_for(dataset(inputs, targets), [hidden], "trainlm", epochs=20)
    return lambda: project.train().weights.tobytes()


def second_core():
    bp, large = usual_project(), usual_project(10 * ROWS)
    committee = usual_project(hidden=40, rule="committee", trainer="trainbr", epochs=80)
    jobs = {
        "trainlm, 20-50-1, 3,000 rows": trained_by_lm(20, 50, 3000),
        "trainlm, 10-30-1, 20,000 rows": trained_by_lm(10, 30, 20_000),
        "sweep of 10 sizes × 5": partial(studied, bp, "sweep", values="2:2:20"),
        "the same on ten times the rows": partial(studied, large, "sweep", values="2:2:20"),
        "10 folds, committee": partial(studied, committee, "crossval", folds=10),
        "importance over 20 networks": partial(studied, bp, "importance", networks=20),
        "five methods on 5 folds": partial(studied, bp, "compare"),
    }
    print("\nSeconds by the clock, the median of five rounds")
    for title, job in jobs.items():
        times, results = zip(*(on_cores(job, cores) for cores in (1, 2) * 5), strict=True)
        assert all(each == results[0] for each in results)
        one, two = median(times[::2]), median(times[1::2])
        print(f"  {title:30}{one:7.2f} s on one core{two:7.2f} s on two{one / two:6.2f} ×")


def main():
    with TemporaryDirectory() as folder:
        every_study(folder)
    second_core()
