"""The checks of every table in ../shared/data, by file and by kind, for judging false alarms.

Then how many planted slips of the decimal point they find.
"""

from collections import Counter

import numpy as np

from annsim.data.checks.find import find_checks
from annsim.data.readers.read import read_table
from annsim.data.sequences.noticing import as_series_if_evident
from annsim.errors import InputError
from tests.support import SHARED

SUFFIXES = {".csv", ".txt", ".dat", ".data", ".dt", ".xlsx", ".xls", ".mat", ".arff", ".tsp"}
SLIPS_PER_TABLE = 10


def print_checks():
    folder = SHARED / "data"
    counts, n_tables, n_clean = Counter(), 0, 0
    for path in sorted(each for each in folder.rglob("*") if each.suffix in SUFFIXES):
        try:
            table = as_series_if_evident(read_table(path))
        except InputError:
            continue
        checks = find_checks(table)
        n_tables, n_clean = n_tables + 1, n_clean + (not checks)
        if checks:
            print(path.relative_to(folder))
        for check in checks:
            counts[check.kind] += 1
            labels = " | ".join(remedy.label for remedy in check.remedies)
            print(f"  {'✓' if check.is_handled else '!'} {check.kind}: {check.sentence} [{labels}]")
    print(f"\n{n_tables} tables, of which {n_clean} have no check")
    for kind, count in counts.most_common():
        print(f"  {kind:20}{count:4}")


def print_planted_slips():
    """Multiply one random cell of a real table by a power of ten, and see whether it is named."""
    folders = [SHARED / "data" / name for name in ("small-tables", "regression", "classification")]
    tables = [read_table(path) for each in folders for path in sorted(each.glob("*-train.csv"))]
    random = np.random.default_rng(0)
    print(f"\nSlips planted in {len(tables)} tables")
    for factor in (1000, 100, 10, 0.1):
        n_planted = n_found = n_offered = n_right = 0
        for table in tables * SLIPS_PER_TABLE:
            columns = [c for c in table.columns if c.is_modelled and np.unique(c.values).size > 12]
            if not (columns := [column for column in columns if not column.is_text]):
                continue
            column = columns[random.integers(len(columns))]
            row = int(random.choice(np.flatnonzero(np.nan_to_num(column.values))))
            value = column.values[row]
            checks = find_checks(table.with_columns([column.with_cells([row], [value * factor])]))
            found = [c for c in checks if row in c.rows and column.name in c.columns]
            cells = [getattr(check.remedies[0].steps[0], "cells", [None]) for check in found]
            offered = [each[0] for each in cells if len(each) == 1 and each[0] is not None]
            n_planted, n_found = n_planted + 1, n_found + bool(found)
            n_offered += len(offered)
            n_right += sum(np.isclose(each, value) for each in offered)
        offers = f"a value offered for {n_offered}, the right one for {n_right}"
        print(f"  × {factor:<6}{n_found} of {n_planted} found; {offers}")


def main():
    print_checks()
    print_planted_slips()
