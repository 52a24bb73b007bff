"""The automatic fit's 90% intervals and flags, on the test files of `../shared/data`."""

import json
import sys
import warnings

import numpy as np

import annsim
from tests.support import SHARED

TABLES, MISLEADING = SHARED / "data" / "small-tables", SHARED / "data" / "misleading"
GOAL = (0.87, 0.93)


def shares(project, path, target):
    """The coverage of all the rows and of the top quarter of predictions, and the share flagged."""
    found, actual = project.predict_columns(path), annsim.read_table(path).column(target).values
    predicted, low, high = (found[f"{target}_{name}"] for name in ("predicted", "low", "high"))
    is_known, is_inside = ~np.isnan(actual), (low <= actual) & (actual <= high)
    is_top = is_known & (predicted >= np.quantile(predicted, 0.75))
    return is_inside[is_known].mean(), is_inside[is_top].mean(), found["beyond_data"].mean()


def show(title, found, verdict=""):
    print(f"  {title:24}" + "".join(f"{share:12.1%}" for share in found), verdict, flush=True)


def main():
    if not TABLES.is_dir():
        sys.exit(f"This benchmark needs the data in {TABLES}.")
    warnings.simplefilter("ignore")
    print(f"  {'':24}{'coverage':>12}{'top quarter':>12}{'flagged':>12}")
    found = []
    for name, entry in json.loads((TABLES / "peers.json").read_text()).items():
        if entry["task"] == "regression":
            project = annsim.fit(TABLES / f"{name}-train.csv", entry["target"], task="regression")
            found.append(shares(project, TABLES / f"{name}-test.csv", entry["target"]))
            show(name, found[-1])
    means = np.mean(found, axis=0)
    show("mean", means, "ok" if GOAL[0] <= means[0] <= GOAL[1] else "MISSED")
    pigs = annsim.fit(MISLEADING / "pigs.csv", ["Feed", "Weight"])
    for target in ("Feed", "Weight"):
        show(f"new pigs, {target}", shares(pigs, MISLEADING / "pigs-new-animals.csv", target))


if __name__ == "__main__":
    main()
