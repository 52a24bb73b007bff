"""The rows that must be held out together: repeats, groups, and neighbours in time.

A model that is scored on a repeat of a row that it has learned looks better than it is.
"""

import math

import numpy as np

from annsim.data.column import Column
from annsim.data.near_repeats import near_repeats
from annsim.data.sequences.drift import times_if_drifting
from annsim.data.table import Table

FEWEST_RUNS, FEW_RUNS, MANY_REPEATS = 5, 10, 5
MOST_DESIGN_ROWS, FEWEST_TURNS = 60, 3
N_STRETCHES = 10  # two for each fold, and enough to draw a score's interval from
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, an odd number with mixed bits


def row_groups(table: Table, separates_repeats: bool = False) -> np.ndarray:
    """A number for each row, which is the same for rows that must be held out together.

    Those are rows with the same value in a group column, and rows with the same inputs.
    """
    marked = [_numbered(column) for column in table.columns if column.role == "group"]
    groups = _joined(marked) if marked else np.arange(table.n_rows)
    if separates_repeats or table.is_sequence or not table.inputs:
        return groups
    runs = run_numbers(table)
    if has_few_runs(table, runs):
        return groups
    if not marked:
        return runs
    # Where every animal is weighed on the same days, equal inputs would chain the animals into a
    # few large groups. The inputs are then the plan of the study, and no sign of a repeat.
    both = _joined([groups, runs])
    return both if 2 * np.unique(both).size > np.unique(groups).size else groups


def stretches_of_time(table: Table, separates_repeats: bool, runs: np.ndarray) -> np.ndarray | None:
    """Each row's stretch of time, if a target drifts and the user has not grouped the rows.

    The stretches are then held out in place of `runs`, which are the table's `row_groups`. Repeats
    go by their mean time, so that they stay together.
    """
    is_grouped = any(column.role == "group" for column in table.columns)
    if separates_repeats or is_grouped or table.is_sequence:
        return None
    if (times := times_if_drifting(table, runs)) is None:
        return None
    times = (np.bincount(runs, times) / np.bincount(runs))[runs]
    if any(_takes_turns(column, times) for column in table.inputs if column.is_text):
        return None
    ends = np.quantile(times[table.complete], np.arange(1, N_STRETCHES) / N_STRETCHES)
    return np.searchsorted(ends, times)


def _takes_turns(column: Column, times: np.ndarray) -> bool:
    """Whether a category's classes come one after another, as the materials in a notebook do.

    Their effects then look like drift, and a class that was held out whole could not be learned.
    """
    codes = column.values[np.lexsort([column.values, times])]
    codes = codes[~np.isnan(codes)]
    n_classes, n_spells = np.unique(codes).size, np.count_nonzero(np.diff(codes)) + 1
    return bool(n_classes >= FEWEST_TURNS and n_spells < 2 * n_classes)


def run_numbers(table: Table) -> np.ndarray:
    """A number for each row, from 0 up, which is the same for rows that have the same inputs.

    Inputs count as the same in neighbouring rows that differ only by the noise of measuring them.
    """
    # Sorting one 64-bit hash of each row is far quicker than sorting the rows.
    hashes = np.zeros(table.n_rows, np.uint64)
    for column in table.inputs:
        hashes ^= column.values_to_hash().view(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        hashes *= _MIXER
        hashes ^= hashes >> np.uint64(29)
    runs = np.unique(hashes, return_inverse=True)[1]
    is_repeat = near_repeats(table)
    return runs if is_repeat is None else _joined([runs, np.cumsum(~is_repeat) - 1])


def has_few_runs(table: Table, runs: np.ndarray) -> bool:
    """Whether a table has so few distinct inputs that its repeats are taken as separate rows.

    That is so for a handful of settings, and for a table that has every combination of some
    classes, as a truth table does. New rows will repeat those inputs too, and a model that was
    denied one of them could not learn it from the others. The same goes for the centre runs of a
    small design.
    """
    runs = runs[table.complete]
    n_runs = np.count_nonzero(np.bincount(runs))
    if n_runs == runs.size:
        return False
    if n_runs < FEWEST_RUNS or (n_runs < FEW_RUNS and runs.size > MANY_REPEATS * n_runs):
        return True
    if _repeats_only_its_centre(table, runs):
        return True
    if not all(map(_holds_classes, table.inputs)):
        return False
    # Numbers at two levels with a measured target are a factorial experiment, not a truth table.
    is_logic = all(c.is_text for c in table.inputs) or all(map(_holds_classes, table.targets))
    return is_logic and int(n_runs) >= math.prod(map(_count_values, table.inputs))


def _repeats_only_its_centre(table: Table, runs: np.ndarray) -> bool:
    """Whether a table is a small design, such as Box–Behnken's, whose repeats are centre runs.

    Its other runs lie on a sphere, so only the centre shows how the response bends. `runs` are
    those of the complete rows.
    """
    repeated = np.flatnonzero(np.bincount(runs) > 1)
    if repeated.size != 1 or runs.size > MOST_DESIGN_ROWS or len(table.inputs) < 2:
        return False
    inputs = np.column_stack([column.values[table.complete] for column in table.inputs])
    centre = inputs[runs == repeated[0]][0]
    return bool((centre == np.median(inputs, axis=0)).all())


def _holds_classes(column: Column) -> bool:
    return column.is_text or _count_values(column) <= 2


def _count_values(column: Column) -> int:
    return np.unique(column.values[~column.missing]).size


def _numbered(column: Column) -> np.ndarray:
    """A number for each distinct value of a column, and one of its own for each missing cell."""
    return np.unique(column.values, return_inverse=True, equal_nan=False)[1]


def _joined(groupings: list[np.ndarray]) -> np.ndarray:
    """The smallest groups that divide no group of any of several groupings."""
    if len(groupings) == 1:
        return groupings[0]
    from scipy.sparse import coo_array, csgraph  # slow to import, and seldom needed

    # Link each row to the first row of each of its groups, and find what is connected.
    n_rows = groupings[0].size
    firsts = [first[of] for _ids, first, of in (np.unique(g, True, True) for g in groupings)]
    rows = np.tile(np.arange(n_rows), len(groupings))
    links = coo_array((np.ones(rows.size), (rows, np.concatenate(firsts))), (n_rows, n_rows))
    return csgraph.connected_components(links, directed=False)[1]
