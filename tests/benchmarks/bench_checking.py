"""Reading and checking a million cells, and ten times as many.

To compare with the reading of an older checkout, give its folder:

    python -m tests.benchmarks.bench_checking ../release
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.bench_reading import write_plain, write_untidy

ROUNDS, MOST_AGAINST_OLDER, MOST_GROWTH = 5, 1.5, 12
# Each time is taken in a process of its own, so that either checkout can be imported. The small
# file comes first, so that imports are not timed.
TIMER = """
import json, sys, time
if sys.argv[1] == "check":
    from annsim.data.checks.find import find_checks
    from annsim.data.readers.read import read_table
else:
    from annsim import read_table
for path in sys.argv[2:]:
    start = time.process_time()
    table = read_table(path)
    read = time.process_time()
    if sys.argv[1] == "check":
        find_checks(table)
    times = [read - start, time.process_time() - read]
print(json.dumps(times))
"""


def write_mixed(path, n_rows):
    """Subjects, classes, whole numbers, skewed numbers and gaps, with a repeat of each row."""
    random, n_runs = np.random.default_rng(0), n_rows // 2
    columns = {
        "subject": np.char.add("S", (np.arange(n_runs) // 10).astype(str)),
        "site": random.choice(["north", "south", "east", "west"], n_runs),
        "smoker": random.choice(["yes", "no"], n_runs),
        "age": random.integers(18, 90, n_runs),
        "dose": random.choice([5, 10, 20], n_runs),
        "income": random.lognormal(10, 1, n_runs).round(),
        "mass": np.where(
            random.random(n_runs) < 0.02, "", random.normal(70, 9, n_runs).round(1).astype(str)
        ),
        "height": random.normal(170, 9, n_runs).round(1),
        "pulse": random.integers(50, 110, n_runs),
    }
    cells = [np.repeat(each, 2).astype(str).tolist() for each in columns.values()]
    cells.append(random.normal(120, 15, 2 * n_runs).round(1).astype(str).tolist())
    rows = [[*columns, "pressure"], *zip(*cells, strict=True)]
    path.write_text("\n".join(map(",".join, rows)))


def wide_writer(n_columns):
    def write(path, n_rows):
        numbers = np.random.default_rng(0).normal(500, 100, (n_rows, n_columns))
        names = ",".join(f"band{number}" for number in range(n_columns - 1)) + ",fat"
        np.savetxt(path, numbers, "%.4f", ",", header=names, comments="")

    return write


def seconds(checkout, job, *paths):
    """The processor time to read the last of some files, and the time to check it."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-c", TIMER, job, *map(str, paths)]
    return json.loads(subprocess.check_output(command, env=environment))


def verdict(ratio, most):
    return f"{ratio:.2f} ×, goal {most:g} ×" + ("" if ratio <= most else "  MISSED")


def main(older=None):
    here = Path(__file__).parents[2]
    files = {
        "tall": (write_plain, 100_000),
        "mixed": (write_mixed, 100_000),
        "untidy": (write_untidy, 100_000),
        "wide": (wide_writer(1_000), 1_000),
        "widest": (wide_writer(10_000), 100),
    }
    with tempfile.TemporaryDirectory() as folder:
        small, path = Path(folder) / "small.csv", Path(folder) / "table.csv"
        for name, (write, n_rows) in files.items():
            write(small, 30)
            write(path, n_rows)
            now, before = [], []
            for _ in range(ROUNDS):
                now.append(seconds(here, "check", small, path))
                before += [seconds(older, "read", small, path)[0]] if older else []
            reading, checking = np.median(now, axis=0)
            print(f"{name}, {n_rows:,} rows: read in {reading:.2f} s, checked in {checking:.2f} s")
            if older:
                then = statistics.median(before)
                ratio = verdict((reading + checking) / then, MOST_AGAINST_OLDER)
                print(f"  against the older reading, of {then:.2f} s: {ratio}")
            write(path, 10 * n_rows)
            large = statistics.median(sum(seconds(here, "check", small, path)) for _ in range(3))
            print(f"  ten times the rows: {verdict(large / (reading + checking), MOST_GROWTH)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
