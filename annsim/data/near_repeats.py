"""Noticing repeated measurements: rows that lie together, and whose inputs differ only by noise.

Three scans of one specimen are as good as equal to a model, which can learn each from the others.
"""

import numpy as np

from annsim.data.column import Column
from annsim.data.table import Table

FIRST_ROWS, FEWEST_RUNS, LONGEST_RUN, RUNS_IN_A_CLASS = 300, 10, 30, 3
NEAR = 0.25  # standard deviations, in every input
APART = 10  # times the usual step within a run, for the usual step between runs
LEAST_SHARE, MOST_BY_CHANCE = 1 / 3, 0.02  # of the rows, that are near the row above or a far one


def near_repeats(table: Table) -> np.ndarray | None:
    """True for each row that repeats the row above but for noise; None if the table has no such."""
    inputs = table.inputs
    if table.is_sequence or table.n_rows < 2 * FEWEST_RUNS or len(inputs) < 2:
        return None
    rows = np.arange(table.n_rows)
    with np.errstate(all="ignore"):  # huge values overflow, and are then near nothing
        if not _are_mostly_near(inputs, rows[:FIRST_ROWS]):
            return None
        steps = _distances(inputs, rows, np.roll(rows, 1))
        is_repeat = (steps < NEAR) & (rows > 0)
        firsts = np.maximum.accumulate(np.where(is_repeat, 0, rows))
        # A slow sweep also takes small steps, but they add up, and no long step parts its rows.
        is_tight = _distances(inputs, rows, firsts).max() < 2 * NEAR
        by_chance = np.mean(_distances(inputs, rows, np.roll(rows, rows.size // 2)) < NEAR)
    n_runs = np.count_nonzero(~is_repeat)
    # Where a tight cluster is a whole class, no model could learn it once it is held out.
    n_classes = max((len(column.labels) for column in table.targets), default=0)
    if n_runs < max(FEWEST_RUNS, RUNS_IN_A_CLASS * n_classes) or not is_repeat.any():
        return None
    are_runs = (
        is_tight
        and by_chance < MOST_BY_CHANCE
        and (rows - firsts).max() < LONGEST_RUN
        and np.median(steps[~is_repeat]) > APART * np.median(steps[is_repeat])
    )
    return is_repeat if are_runs else None


def _are_mostly_near(inputs: list[Column], rows: np.ndarray) -> bool:
    """A quick test of a few inputs in the first rows, which spares most tables the rest."""
    steps = _distances(inputs[:8], rows, np.roll(rows, 1))
    return bool(np.mean(steps < NEAR) >= LEAST_SHARE)


def _distances(inputs: list[Column], rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The largest difference in any input, in its deviations. Classes that differ are far apart."""
    distances = np.zeros(rows.size)
    for column in inputs:
        values = column.values[rows]
        if (known := values[~np.isnan(values)]).size and (deviation := known.std()):
            differences = np.abs(values - column.values[others])
            distances = np.fmax(distances, differences / (1 if column.is_text else deviation))
    return distances
