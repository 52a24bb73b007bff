"""The automatic fit of a plant beside the best ARX model, by free runs on a second record.

python -m tests.benchmarks.bench_plants [SEEDS]
"""

import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import annsim
from annsim.data.column import Column
from annsim.data.sequences.timeline import Timeline
from annsim.project.compared_models import model_in_use
from annsim.project.model import Model
from annsim.project.prediction.free_run import SequenceRecord
from tests.benchmarks.made_plants import TUNED, UNTUNED, WARM_UP, best_arx, rms

REAL_LOGS = Path(__file__).parents[3] / "shared" / "data" / "timeseries"


def timed_fit(record, seed=1):
    """The fitted project, and the processor time that it took on one thread."""
    with ThreadPoolExecutor(1) as one_core:
        started = time.process_time()
        project = annsim.fit(record, "y", lags="auto", seed=seed, executor=one_core)
        return project, time.process_time() - started


def free_run_error(project, record):
    columns = {name: Column(name=name, values=values) for name, values in record.items()}
    other = SequenceRecord.of_columns(project.dataset, columns, Timeline.of([*columns.values()]))
    y = record["y"][WARM_UP:]
    return rms(other.run_free(Model.of(project), np.array([WARM_UP]), np.array([y.size])).flat - y)


def report(title, pairs):
    """A line for one plant, from some pairs of a first and a second record."""
    found, kept = [], []
    for seed, (first, second) in enumerate(pairs, 1):
        project, seconds = timed_fit(first, seed)
        error = free_run_error(project, second)
        chosen, in_hindsight = best_arx(*((each["u"], each["y"]) for each in (first, second)))
        found.append((error, error / chosen, error / in_hindsight, seconds))
        kept.append(model_in_use(project).key)
    (error, chosen, hindsight, seconds), worst = np.mean(found, axis=0), np.max(found, axis=0)
    print(
        f"{title:30}{error:8.4f}{chosen:8.3f} ({worst[1]:.3f}){hindsight:8.3f} ({worst[2]:.3f})"
        f"{seconds:7.1f} s  {' '.join(kept)}",
        flush=True,
    )


def real_log(name, part):
    columns = np.loadtxt(REAL_LOGS / f"{name}-{part}.csv", delimiter=",", skiprows=1).T
    return dict(zip("uy", columns, strict=True))


def main():
    n_seeds = int(sys.argv[1]) if sys.argv[1:] else 3
    warnings.simplefilter("ignore", UserWarning)
    tanks = TUNED["two tanks that overflow"]
    timed_fit(tanks.record(0, 100))  # loads the kernels
    print("RMSE; over that of the cross-validated ARX (worst); and of the best ARX in hindsight")
    for name in ("hair-dryer", "gas-furnace") if REAL_LOGS.exists() else ():
        report(name, [(real_log(name, "train"), real_log(name, "test"))] * n_seeds)
    for name, plant in (TUNED | UNTUNED).items():
        report(name, [(plant.record(50 + k), plant.record(500 + k)) for k in range(n_seeds)])
    for n_rows in 100, 20_000, 100_000:
        print(f"{n_rows:,} rows of the tanks take {timed_fit(tanks.record(0, n_rows))[1]:.1f} s")


if __name__ == "__main__":
    main()
