"""The automatic fit, with no options but the target: its scores and times beside their limits.

The sets, and scikit-learn's scores on them, are those of `../shared/data`.
"""

import json
import statistics
import sys
import time
import warnings

import numpy as np

import annsim
from tests.support import SHARED

SHARED_DATA = SHARED / "data"
LAGS = {"gas-furnace": (5, 0.7), "hair-dryer": (4, 0.7), "sunspots": (9, 1.1)}  # and the limit
PUBLISHED = {"concrete": 4.8, "yacht": 0.45}


def show(title, found, limit, more=""):
    verdict = "ok" if found <= limit else "MISSED"
    print(f"  {title:44}{found:9.3f}  at most {limit:<8.4g}{verdict:8}{more}", flush=True)


def rmse(project, table):
    actual = [table.column(target.name).values for target in project.data.coding.targets]
    predicted = project.predict(table).reshape(table.n_rows, -1)
    return float(np.sqrt(np.nanmean((predicted - np.column_stack(actual)) ** 2)))


def accuracy(project, table):
    actual = table.column(project.data.coding.targets[0].name)
    predicted = [str(each).removesuffix(".0") for each in project.predict(table)]
    return float(np.mean([each == actual.text_at(row) for row, each in enumerate(predicted)]))


def fitted(entry, **options):
    """The model, the test table, and what was chosen."""
    started = time.perf_counter()
    project = annsim.fit(SHARED_DATA / entry["train"], entry["target"], **options)
    chosen = project.choice.winner.candidate
    what = f"{project.network.sizes} {chosen.rule}, {time.perf_counter() - started:.1f} s"
    return project, annsim.read_table(SHARED_DATA / entry["test"]), what


def regression(sets, seed):
    print("\nTest RMSE; the limit is the lower of 1.05 × the MLP's and 1.15 × the linear model's")
    ratios = []
    for name, entry in sets.items():
        if entry["task"] == "regression":
            project, test, what = fitted(entry, seed=seed)
            found = rmse(project, test)
            show(name, found, min(1.05 * entry["mlp"], 1.15 * entry["linear"]), what)
            if entry["train"].startswith("regression/"):
                ratios.append(found / entry["mlp"])
    show("share of the MLP's, geometric mean", statistics.geometric_mean(ratios), 0.55)


def classes(sets, seed):
    print("\nPoints of accuracy behind the better of the MLP and the linear model")
    gaps = []
    for name, entry in sets.items():
        if entry["task"] == "classification" and name != "two-spirals":
            project, test, what = fitted(entry, seed=seed)
            gaps.append(100 * (max(entry["mlp"], entry["linear"]) - accuracy(project, test)))
            show(name, gaps[-1], max(5, 500 / entry["test_rows"]), what)
    show("mean", statistics.mean(gaps), 1.5)


def sequences(sets, seed):
    print("\nOne-step test RMSE, as a share of the MLP's")
    for name, (lags, limit) in LAGS.items():
        project, test, what = fitted(sets[name], lags=lags, seed=seed)
        show(name, rmse(project, test) / sets[name]["mlp"], limit, what)


def rows_of(table, rows):
    return table.but(columns=tuple(c.but(values=c.values[rows]) for c in table.columns))


def published_splits(sets, seed):
    print("\nMean test RMSE on the 20 published splits")
    for name, limit in PUBLISHED.items():
        table = annsim.read_table(SHARED_DATA / "regression" / f"{name}.csv")
        listed = SHARED_DATA / "regression" / f"{name}-published-splits.json"
        scores = []
        for test in json.loads(listed.read_text())["test_rows"]:
            training = rows_of(table, np.setdiff1d(np.arange(table.n_rows), test))
            project = annsim.fit(training, sets[name]["target"], seed=seed)
            scores.append(rmse(project, rows_of(table, test)))
        show(name, statistics.mean(scores), limit)


def times(_sets, seed):
    print("\nSeconds, on every core")
    random = np.random.default_rng(0)
    for n_rows, limit in ((1000, 10), (10_000, 60)):
        for n_inputs in (5, 50):
            x = random.uniform(size=(n_rows, n_inputs))
            y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3]
            y += random.normal(size=n_rows)
            grades = np.searchsorted(np.quantile(y, np.linspace(0.1, 0.9, 9)), y)
            for kind, target in (("a quantity", y), ("10 classes", grades)):
                started, processor = time.perf_counter(), time.process_time()
                project = annsim.fit(x, target, seed=seed)
                seconds, used = time.perf_counter() - started, time.process_time() - processor
                title = f"{n_rows:,} rows, {n_inputs} inputs, {kind}"
                show(title, seconds, limit, f"{project.network.sizes}, {used:.1f} s of processor")


def main(parts=(regression, classes, sequences, published_splits, times), seed=1):
    if not SHARED_DATA.is_dir():
        sys.exit(f"This benchmark needs the data in {SHARED_DATA}.")
    warnings.simplefilter("ignore")  # some test rows lie outside the training range
    sets = json.loads((SHARED_DATA / "baselines.json").read_text())["sets"]
    for part in parts:
        part(sets, seed)
