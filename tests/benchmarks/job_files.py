"""The files that `bench_jobs` starts from. No method was tuned on them."""

import csv
import json
from pathlib import Path

import numpy as np

from tests.benchmarks.made_plants import UNTUNED
from tests.matlab_files import feedforward, save_mat, sim


def write_columns(path, columns):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


def write_table(path, n_rows, seed, has_classes=False, n_numbers=8):
    """Skewed and correlated inputs. One in 100 cells of a column is blank, and two are typos."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(n_numbers, n_rows)) + random.normal(size=n_rows) / 2
    line = random.integers(6, size=n_rows)
    y = 40 + 8 * np.tanh(x[0] - x[1]) + 3 * x[2] * x[3] + line + random.normal(size=n_rows)
    x[::2] = np.exp(x[::2] / 2)
    x[4, random.integers(n_rows, size=2)] *= 1000
    columns = {"id": range(1, n_rows + 1), "line": np.array(list("ABCDEF"))[line]}
    columns |= {f"gauge {place}": each.round(3) for place, each in enumerate(x)}
    columns["gauge 5"] = np.where(random.random(n_rows) < 0.01, "", columns["gauge 5"].astype(str))
    grades = np.array(["scrap", "low", "fair", "top"])[np.digitize(y, [33, 41, 49])]
    write_columns(path, columns | ({"grade": grades} if has_classes else {"yield": y.round(2)}))


def write_series(path, n_days):
    days, random = np.arange(n_days), np.random.default_rng(0)
    level = 200 + days / 10 + random.normal(0, 2, n_days).cumsum()
    sales = level * (1 + np.sin(days % 7) / 8) + random.normal(0, 5, n_days)
    write_columns(path, {"date": np.datetime64("2012-03-01") + days, "sales": sales.round(1)})


def write_plant(path, n_steps, seed):
    record = UNTUNED["valve with a rate limit"].record(seed, n_steps)
    write_columns(path, {name: values.round(4) for name, values in record.items()})


def write_bench(path, n_steps):
    plant = {"numerator": [1.8], "denominator": [300, 40, 1], "dead_time": 9, "sample_time": 2}
    trial = {"steps": n_steps, "limits": [0, 100], "reference": [50, 110, 70], "noise": 0.2}
    Path(path).write_text(json.dumps(plant | trial), "utf-8")


def write_workspace(path, new_rows_path, n_rows, n_neurons):
    """A network with its data P and T, and a file of other rows."""
    net = feedforward([0] * 8, [10] * 8, [n_neurons])
    own, new = np.random.default_rng(0).uniform(0, 10, (2, n_rows, 8)).round(3)
    save_mat(path, net=net, P=own.T, T=sim(net, own).T)
    columns = {f"p{place + 1}": values for place, values in enumerate(new.T)}
    write_columns(new_rows_path, columns | {"t": sim(net, new)[:, 0]})
