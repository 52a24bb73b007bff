"""Cross-validation folds: the rows that are not test rows, each held out once."""

import heapq

import numpy as np

from annsim.data.coding import ClassCoding, ColumnCoding
from annsim.data.dataset import Dataset, fitted_to_training_rows
from annsim.data.sequences.back_tests import horizon_of, is_back_tested
from annsim.data.split import Subset
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _

USUAL_FOLDS, FEWEST_GROUPS = 5, 3
SERIES_FOLDS, PLANT_FOLDS = 3, 4
WARM_UP = 14  # steps at the start of a plant's log, which are only ever its past


def usual_folds(data: Dataset) -> list[np.ndarray]:
    """The rows that each fold holds out, for every model in a table of models.

    There is no fold if nothing can be held out: from a couple of rows, or from a truth table.
    """
    rows = open_rows(data)
    n_groups = rows.size // 2 if data.is_sequence else np.unique(data.groups[rows]).size
    if n_groups < FEWEST_GROUPS or lists_every_case(data):
        return []
    usual = USUAL_FOLDS
    if is_back_tested(data.table):
        usual = PLANT_FOLDS if _runs_through_folds(data) else SERIES_FOLDS
    return held_out_rows(data, min(usual, n_groups), data.split.seed)


def _runs_through_folds(data: Dataset) -> bool:
    """Whether a model runs free through each fold, and learns from the rows on both sides."""
    return is_back_tested(data.table) and not horizon_of(data.table)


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

    These are all the usable rows but the test rows. In a series, they end at the first test row.
    """
    is_test = data.subsets == Subset.test
    if data.is_sequence and is_test.any() and not _runs_through_folds(data):
        lateness = data.table.timeline.lateness
        is_test |= lateness > lateness[is_test].min()
    return np.flatnonzero(data.usable & ~is_test)


def held_out_rows(data: Dataset, k: int, seed: int) -> list[np.ndarray]:
    """The rows of `data` that each fold holds out. Every class is shared out evenly.

    Repeats and groups stay together, so there are fewer than `k` folds if there are fewer groups.
    A series must be predicted from its past, so its folds are stretches of its later half. A plant
    does not change, and its folds are stretches of its whole log.
    """
    rows = open_rows(data)
    if _runs_through_folds(data):
        timeline = data.table.timeline
        slots = np.sort(timeline.slots[rows])
        into, length = slots - timeline.stretch_starts[slots], np.bincount(timeline.stretches)
        rows = timeline.rows[
            slots[into >= np.minimum(WARM_UP, length[timeline.stretches[slots]] // 4)]
        ]
    elif data.is_sequence:
        rows = data.table.timeline.in_time_order(rows)[(rows.size + 1) // 2 :]
    if not 2 <= k <= rows.size:
        message = _("Choose at least 2 folds, and no more than the {rows:,} rows to share out.")
        raise InputError(message.format(rows=rows.size))
    if data.is_sequence:
        return [np.sort(part) for part in np.array_split(rows, k)]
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
    its own if `data` has, so a rule that stops early never sees `held_out`.
    """
    if data.is_sequence:
        return _sequence_fold(data, held_out)
    subsets, rows = data.subsets.copy(), open_rows(data)
    subsets[held_out] = Subset.test
    if not (subsets[rows] == Subset.training).any():
        subsets[subsets == Subset.validation] = Subset.training
    return _coded_afresh(data, data.table.take(rows), subsets[rows])


def _sequence_fold(data: Dataset, held_out: np.ndarray) -> Dataset:
    """A fold that keeps every row in its place. The real test rows lose their targets.

    In a series, all the rows from the first of `held_out` on are test rows.
    """
    table, timeline, rows = data.table, data.table.timeline, open_rows(data)
    is_closed = data.subsets == Subset.test
    subsets = np.where(is_closed, Subset.test, Subset.training)
    subsets[held_out] = Subset.test
    if not _runs_through_folds(data):
        subsets[timeline.lateness >= timeline.lateness[held_out].min()] = Subset.test
    learned = timeline.in_time_order(rows[subsets[rows] == Subset.training])
    n_validation = round(
        learned.size * np.sum(data.subsets[rows] == Subset.validation) / max(rows.size, 1)
    )
    subsets[learned[max(learned.size - n_validation, 1) :]] = Subset.validation
    if is_closed.any():
        blanked = (c.but(values=np.where(is_closed, np.nan, c.values)) for c in table.targets)
        table = table.with_columns(blanked)
    return _coded_afresh(data, table, subsets)


def _coded_afresh(data: Dataset, table: Table, subsets: np.ndarray) -> Dataset:
    """`data` with another table, in these subsets, and coded on its new training rows."""
    table, fresh = fitted_to_training_rows(table, subsets, data.scaling)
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
