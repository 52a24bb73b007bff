"""The automatic fit, beside default CatBoost and the fit of release 49f6663, with its goals.

To run the release side by side, name a checkout of it:

    python -m tests.benchmarks.bench_accuracy CHECKOUT

Otherwise its figures come from `peers.json`, which has only the small tables, timed elsewhere.
"""

import json
import sys
import tempfile
import warnings
from pathlib import Path
from statistics import geometric_mean, mean
from typing import NamedTuple

import annsim
from annsim.analysis.verdict import verdicts
from tests.benchmarks import accuracy_cases as cases
from tests.benchmarks.accuracy_fits import OwnResult, Result, by_annsim, by_catboost, by_release
from tests.studies.fitting.test_automatic import noise

FITS_IN_CROSS_VALIDATION = 4  # five fits on four fifths of the rows take at least as long as these


class Row(NamedTuple):
    case: cases.Case
    own: OwnResult
    catboost: Result
    release: Result | None


def show(title, found, least=0.0, most=float("inf")):
    goal = f"{least:g} to {most:g}" if least else f"at most {most:g}"
    verdict = "ok" if least <= found <= most else "MISSED"
    print(f"  {title:58}{found:8.3f}  {goal:16}{verdict}", flush=True)


def recorded_release(case):
    """The release's figures in `peers.json`, if it has any for the table."""
    peers = json.loads((cases.SHARED_DATA / "small-tables" / "peers.json").read_text())
    if entry := peers.get(case.table, {}).get("annsim_49f6663"):
        return Result(entry["log_loss" if case.has_classes else "rmse"], entry["cpu_s"])
    return None


def compared(title, group, folder, checkout):
    print(f"\n{title}: RMSE or log loss (and processor seconds)")
    print(f"  {'':22}{'annsim':>20}{'CatBoost':>20}{'release':>20}{'stated':>12}")
    rows = []
    for case in group:
        release = by_release(case, checkout) if checkout else recorded_release(case)
        rows.append(row := Row(case, by_annsim(case, folder), by_catboost(case), release))
        cells = [f"{each.error:.4g} ({each.seconds:.1f})" if each else "" for each in row[1:]]
        print(
            f"  {case.table:22}",
            *(f"{cell:>19}" for cell in cells),
            f"{row.own.stated:11.4g}",
            flush=True,
        )
    return rows


def ratio(rows, peer, figure):
    return geometric_mean(
        getattr(row.own, figure) / getattr(getattr(row, peer), figure) for row in rows
    )


def show_goals(rows, to_catboost):
    show("error ÷ CatBoost's", ratio(rows, "catboost", "error"), most=to_catboost)
    of_classes = [row for row in rows if row.case.has_classes]
    show("the same, for classes alone", ratio(of_classes, "catboost", "error"), most=0.95)
    show(
        "stated error ÷ error on new rows",
        geometric_mean(r.own.stated / r.own.error for r in rows),
        0.9,
        1.2,
    )
    coverage = mean(row.own.coverage for row in rows if not row.case.has_classes)
    show("coverage of the 90% intervals (plain mean)", coverage, 0.87, 0.93)
    share = ratio(rows, "catboost", "seconds") / FITS_IN_CROSS_VALIDATION
    show("processor time ÷ CatBoost's five-fold cross-validation", share, most=0.5)
    if all(row.release for row in rows):
        show("error ÷ the release's", ratio(rows, "release", "error"), most=0.88)
        show("processor time ÷ the release's", ratio(rows, "release", "seconds"), most=1)


def small_tables(folder, checkout):
    show_goals(compared("The small tables", cases.small_tables(), folder, checkout), 0.80)


def fresh_tables(folder, checkout):
    show_goals(compared("The fresh tables", cases.fresh_tables(folder), folder, checkout), 0.95)


def fine_detail(folder, checkout):
    print("\nFine detail with little noise")
    show("two spirals: accuracy", by_annsim(cases.two_spirals(), folder).accuracy, 0.85, 1)
    for name, target in (("yacht", "resistance"), ("concrete", "strength")):
        splits = list(cases.published_splits(folder, name, target))
        own = mean(by_annsim(case, folder).error for case in splits)
        release = (
            mean(by_release(case, checkout).error for case in splits) if checkout else float("inf")
        )
        show(
            f"{name}: mean RMSE on {len(splits)} published splits, to the release's",
            own,
            most=round(release, 3),
        )


def sizes(folder, checkout):
    print("\nMade tables")
    for n_inputs in (5, 20):
        megabytes = by_annsim(cases.made_table(folder, 1000, n_inputs), folder).file_bytes / 1e6
        show(f"1,000 rows × {n_inputs} inputs: MB when saved", megabytes, most=1)
    wide = cases.made_table(folder, 100, 1000)
    limit = by_release(wide, checkout).seconds / 3 if checkout else float("inf")
    seconds = by_annsim(wide, folder).seconds
    show(
        "100 rows × 1,000 inputs: seconds, to a third of the release's",
        seconds,
        most=round(limit, 1),
    )
    fewer, more = (
        by_annsim(cases.made_table(folder, n, 10), folder).seconds for n in (10_000, 100_000)
    )
    show(f"time of 100,000 rows ÷ that of 10,000, which is {fewer:.0f} s", more / fewer, most=10)


def pure_noise(_folder, _checkout):
    print("\nSeeds of 20 in which the verdict on pure noise is that nothing was found")
    for kind in ("plain", "repeated", "grouped", "wide"):
        tables = (noise(kind, seed) for seed in range(20))
        found = [verdicts(annsim.fit(cells, "y", **options))[0] for cells, options in tables]
        show(kind, sum(each.sentence.startswith("Nothing") for each in found), 19, 20)


def main(checkout=None, parts=(small_tables, fresh_tables, fine_detail, sizes, pure_noise)):
    if not cases.SHARED_DATA.is_dir():
        sys.exit(f"This benchmark needs the data in {cases.SHARED_DATA}.")
    warnings.simplefilter("ignore")  # some test rows lie beyond the training rows
    annsim.fit([[i, i % 3] for i in range(12)], [i * i / 7 for i in range(12)])  # loads the kernels
    print("Ratios are geometric means.")
    with tempfile.TemporaryDirectory() as folder:
        for part in parts:
            part(Path(folder), checkout and Path(checkout).resolve())


if __name__ == "__main__":
    main(*sys.argv[1:2])
