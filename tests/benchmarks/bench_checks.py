"""The checks of every table in ../shared/data, by file and by kind, for judging false alarms."""

from collections import Counter

from annsim.data.checks.find import find_checks
from annsim.data.readers.read import read_table
from annsim.errors import InputError
from tests.support import SHARED

SUFFIXES = {".csv", ".txt", ".dat", ".data", ".dt", ".xlsx", ".xls", ".mat", ".arff", ".tsp"}


def main():
    folder = SHARED / "data"
    counts, n_tables, n_clean = Counter(), 0, 0
    for path in sorted(each for each in folder.rglob("*") if each.suffix in SUFFIXES):
        try:
            table = read_table(path)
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
