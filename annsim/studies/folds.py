"""Cross-validation folds: the rows that are not test rows, each held out once."""

import numpy as np

from annsim.data.coding import ClassCoding, Coding, ColumnCoding
from annsim.data.dataset import Dataset, Subset
from annsim.errors import InputError
from annsim.i18n import _


def folds(data: Dataset, k: int = 5, seed: int = 1) -> list[Dataset]:
    """`k` smaller sets. Score a model on the *test* rows of each, which are the fold's own."""
    return [fold(data, held_out) for held_out in held_out_rows(data, k, seed)]


def open_rows(data: Dataset) -> np.ndarray:
    """The rows that may guide a choice: all but the test rows."""
    return np.flatnonzero(data.usable & (data.subsets != Subset.test))


def held_out_rows(data: Dataset, k: int, seed: int) -> list[np.ndarray]:
    """The rows of `data` that each fold holds out. Every class is shared out evenly."""
    rows = np.random.default_rng(seed).permutation(open_rows(data))
    if not 2 <= k <= rows.size:
        message = _("Choose at least 2 folds, and no more than the {rows:,} rows to share out.")
        raise InputError(message.format(rows=rows.size))
    if classes := [column.values[rows] for column in data.table.targets if column.is_text]:
        rows = rows[np.lexsort(classes[::-1])]  # and then dealt like cards
    return [np.sort(rows[number::k]) for number in range(k)]


def fold(data: Dataset, held_out: np.ndarray) -> Dataset:
    """`data` without its test rows, with `held_out` in their place, and coded afresh.

    Other validation rows stay so, and a rule that stops early therefore never sees `held_out`.
    """
    subsets = data.subsets.copy()
    subsets[held_out] = Subset.test
    kept = open_rows(data)
    subsets = subsets[kept]
    if not (subsets == Subset.training).any():
        subsets[subsets == Subset.validation] = Subset.training
    columns = [c.but(values=c.values[kept]) for c in data.table.columns if c.role != "ignored"]
    table = data.table.but(columns=tuple(columns))
    training = np.flatnonzero(subsets == Subset.training)
    fresh = Coding.fit(table.inputs, table.targets, training, data.scaling)
    coding = fresh.but(
        inputs=tuple(map(_with_same_units, fresh.inputs, data.coding.inputs)),
        targets=tuple(map(_with_same_units, fresh.targets, data.coding.targets)),
    )
    return data.but(table=table, subsets=subsets, coding=coding)


def _with_same_units(fresh: ColumnCoding, whole: ColumnCoding) -> ColumnCoding:
    """A fold may miss a rare category. It keeps its unit, so that one network fits every fold."""
    if not (isinstance(fresh, ClassCoding) and isinstance(whole, ClassCoding)):
        return fresh
    if fresh.classes == whole.classes:
        return fresh
    commonest = fresh.classes[fresh.fill]
    return whole.but(fill=whole.classes.index(commonest)) if commonest in whole.classes else whole
