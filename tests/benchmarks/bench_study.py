"""Studies on one core and on two, with the same numbers."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import annsim
from annsim.data.dataset import Split
from tests.support import dataset, project_for

ROWS, INPUTS, ROUNDS = 1000, 8, 3


def data(split):
    """Friedman's first test function, with three inputs that do not matter."""
    random = np.random.default_rng(0)
    x = random.uniform(size=(ROWS, INPUTS))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + x[:, 3:5] @ [10, 5]
    return dataset(x, (y + random.normal(size=ROWS))[:, None], split, "mapstd")


def timed(project, kind, options, cores):
    with ThreadPoolExecutor(cores) as executor:
        started = time.perf_counter()
        study = annsim.study(project, kind, executor=executor, **options)
        seconds = time.perf_counter() - started
    return seconds, [record | {"seconds": None} for record in study.results.records()]


def main():
    bp = project_for(data(Split()), [10], "trainlm")
    committee = project_for(
        data(Split(validation=0)), [40], "committee", trainer="trainbr", epochs=80
    )
    studies = {
        "sweep of 10 sizes × 5, trainlm": (bp, "sweep", {"values": "2:2:20"}),
        "10 folds, committee": (committee, "crossval", {"folds": 10}),
        "five methods on 5 folds": (bp, "compare", {}),
        "importance over 20 networks": (bp, "importance", {"networks": 20}),
    }
    print(f"\n{ROWS:,} rows of {INPUTS} inputs; the median of {ROUNDS} rounds")
    for title, study in studies.items():
        _seconds, numbers = timed(*study, cores=2)  # which also loads the compiled code
        times = {1: [], 2: []}
        for cores in [1, 2] * ROUNDS:
            seconds, found = timed(*study, cores)
            assert found == numbers
            times[cores].append(seconds)
        one, two = map(statistics.median, times.values())
        print(f"  {title:34}{one:7.2f} s on one core{two:7.2f} s on two{one / two:6.2f} ×")
