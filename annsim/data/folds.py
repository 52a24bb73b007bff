"""Cross-validation folds: the rows that are not test rows, each held out once."""

import heapq

import numpy as np

from annsim.data.coding import ClassCoding, Coding, ColumnCoding
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.i18n import _

USUAL_FOLDS, FEWEST_GROUPS = 5, 3


def usual_folds(data: Dataset) -> list[np.ndarray]:
    """The rows that each fold holds out, for every model in a table of models.

    There is no fold if nothing can be held out: from a couple of rows, or from a truth table.
    """
    rows = open_rows(data)
    n_groups = rows.size // 2 if data.is_sequence else np.unique(data.groups[rows]).size
    if n_groups < FEWEST_GROUPS or lists_every_case(data):
        return []
    return held_out_rows(data, min(USUAL_FOLDS, n_groups), data.split.seed)


def lists_every_case(data: Dataset) -> bool:
    """Whether the data is a complete truth table, with each case once.

    No new row can then ever come, and no row can be predicted from the others.
    """
    inputs = data.inputs[open_rows(data)]
    if not all(column.is_text for column in data.table.targets):
        return False
    if len(inputs) != 2 ** min(inputs.shape[1], 62):
        return False
    is_binary = all(np.unique(column).size == 2 for column in inputs.T)
    return is_binary and len(np.unique(inputs, axis=0)) == len(inputs)


def open_rows(data: Dataset) -> np.ndarray:
    """The rows that may guide the choice of a model.

    These are all the usable rows but the test rows. In a sequence, they end at the first test row.
    """
    is_test = data.subsets == Subset.test
    if data.is_sequence:
        is_test = np.logical_or.accumulate(is_test)
    return np.flatnonzero(data.usable & ~is_test)


def held_out_rows(data: Dataset, k: int, seed: int) -> list[np.ndarray]:
    """The rows of `data` that each fold holds out. Every class is shared out evenly.

    Repeats and groups stay together, so there are fewer than `k` folds if there are fewer groups.
    A sequence must be predicted from its past, so its folds are stretches of its later half.
    """
    rows = open_rows(data)
    if data.is_sequence:
        rows = rows[(rows.size + 1) // 2 :]
    if not 2 <= k <= rows.size:
        message = _("Choose at least 2 folds, and no more than the {rows:,} rows to share out.")
        raise InputError(message.format(rows=rows.size))
    if data.is_sequence:
        return np.array_split(rows, k)
    rows = np.random.default_rng(seed).permutation(rows)
    if classes := [column.values[rows] for column in data.table.targets if column.is_text]:
        rows = rows[np.lexsort(classes[::-1])]  # sorted by class, then dealt out like cards
    _ids, first, group_of, sizes = np.unique(data.groups[rows], True, True, True)
    if sizes.size < 2:
        raise InputError(_("All the rows are of one group, so none can be held out."))
    # Each group goes to the fold that has the fewest rows so far, the largest groups first.
    folds = [(0, number) for number in range(min(k, sizes.size))]
    fold_of = np.empty(sizes.size, int)
    for group in np.lexsort([first, -sizes]).tolist():
        n_rows, number = folds[0]
        heapq.heapreplace(folds, (n_rows + int(sizes[group]), number))
        fold_of[group] = number
    return [np.sort(rows[fold_of[group_of] == number]) for number in range(len(folds))]


def fold(data: Dataset, held_out: np.ndarray) -> Dataset:
    """The data for one fold, in which the `held_out` rows are the test rows.

    The real test rows are dropped, and the coding is fitted afresh. The fold has validation rows of
    its own if `data` has, so a rule that stops early never sees `held_out`. A sequence ends with
    `held_out`.
    """
    subsets, rows = data.subsets.copy(), open_rows(data)
    kept = rows
    if data.is_sequence:
        kept, past = np.arange(held_out[-1] + 1), rows[rows < held_out[0]]
        n_validation = round(past.size * np.mean(subsets[rows] == Subset.validation))
        subsets[:] = Subset.training
        subsets[past[past.size - n_validation :]] = Subset.validation
    subsets[held_out] = Subset.test
    if not (subsets[np.intersect1d(rows, kept)] == Subset.training).any():
        subsets[subsets == Subset.validation] = Subset.training
    return _only(data, kept, subsets[kept])


def _only(data: Dataset, kept: np.ndarray, subsets: np.ndarray) -> Dataset:
    """`data` with only the `kept` rows, in these subsets, and coded on its new training rows."""
    table = data.table.take(kept)
    training = np.flatnonzero(table.usable & (subsets == Subset.training))
    fresh = Coding.fit(table, training, data.scaling)
    coding = fresh.but(
        inputs=tuple(map(_with_same_units, fresh.inputs, data.coding.inputs)),
        targets=tuple(map(_with_same_units, fresh.targets, data.coding.targets)),
    )
    return data.but(table=table, subsets=subsets, coding=coding, is_edited=False)


def _with_same_units(fresh: ColumnCoding, whole: ColumnCoding) -> ColumnCoding:
    """A fold's coding of a column, with a unit for every category of the whole table.

    A fold may miss a rare category. Keeping its unit lets one network fit every fold.
    """
    if not (isinstance(fresh, ClassCoding) and isinstance(whole, ClassCoding)):
        return fresh
    if fresh.classes == whole.classes:
        return fresh
    commonest = fresh.classes[fresh.fill]
    return whole.but(fill=whole.classes.index(commonest)) if commonest in whole.classes else whole
