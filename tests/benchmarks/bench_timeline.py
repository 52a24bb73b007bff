"""The processor time to lay a million rows along their timeline, in several shapes."""

from time import process_time

import numpy as np

from annsim.data.column import Column
from annsim.data.sequences.lags import with_lags
from annsim.data.table import Table

N_ROWS = 1_000_000


def dates(count, unit, codes, spelled=str):
    times = np.datetime64("2000-01-01", unit) + np.arange(count)
    labels = tuple(map(spelled, times.astype(str).tolist()))
    return Column(name="date", kind="date", role="ignored", labels=labels, values=codes)


def day_first(text):
    return f"{text[8:10]}/{text[5:7]}/{text[:4]} {text[11:]}"


def main():
    rows, random = np.arange(N_ROWS), np.random.default_rng(0)
    clocks = {
        "no clock": [],
        "a count of seconds": [Column(name="t", values=rows / 10)],
        "ISO minutes": [dates(N_ROWS, "m", rows)],
        "ISO minutes, shuffled": [dates(N_ROWS + 1, "m", random.permutation(rows))],
        "day-first minutes": [dates(N_ROWS, "m", rows, day_first)],
        "1,000 series, by date": [
            Column(name="shop", values=rows % 1000),
            dates(1000, "D", rows // 1000),
        ],
    }
    target = Column(name="y", role="target", values=random.normal(size=N_ROWS))
    print(f"{'':24}{'first, with 3 lags':>20}{'timeline again':>16}")
    for name, columns in clocks.items():
        start = process_time()
        table = with_lags(Table(columns=(*columns, target)), 3)
        middle = process_time()
        assert table.but(horizon=1).timeline.n_slots == N_ROWS
        print(f"{name:24}{middle - start:18.2f} s{process_time() - middle:14.2f} s")
