"""Noticing that a table's rows are steps in time but not marked so, or the other way round."""

import re

import numpy as np

from annsim.analysis.diagnosis.symptoms import unexplained_by_line
from annsim.analysis.sampling import even_sample
from annsim.data.adapting import as_set_up
from annsim.data.column import plain
from annsim.data.dataset import Dataset
from annsim.data.sequences.lags import with_lags
from annsim.data.sequences.time_axis import clock_of
from annsim.data.split import FEWEST_ROWS_TO_SPLIT, Subset
from annsim.i18n import _

USUAL_LAG = 3
MOST_ROWS = 2000
LEAST_AUTOCORRELATION = 0.8  # the least correlation of each value with the one before
# Evenly spaced numbers may only count the experiments, so the column's name must suggest time.
_TIME_NAME = re.compile(
    r"\b(t|k|time|seconds?|minutes?|hours?|days?|months?|years?)\b|时[间刻]|年|月"
)


def time_series_hint(data: Dataset) -> str | None:
    """A sentence that says the rows look like a time series, or None if they do not.

    They do if the table has a time column and a target that stays close to its previous value.
    """
    if data.is_sequence or data.table.n_rows < FEWEST_ROWS_TO_SPLIT:
        return None
    clock = clock_of(data.table.columns)
    if clock is None or not (clock.kind == "date" or _TIME_NAME.search(plain(clock.name))):
        return None
    for target in (column for column in data.table.targets if not column.is_text):
        values = target.values[~target.missing]
        # For a steady series, half the mean square of a step is variance · (1 − correlation).
        if (
            values.size > 1
            and np.mean(np.diff(values) ** 2) / 2 < (1 - LEAST_AUTOCORRELATION) * values.var()
        ):
            return _(
                "These rows look like steps in time: each {target} is close to the one before. "
                "Past values would predict it better, and shuffled rows flatter the scores."
            ).format(target=target.name)
    return None


def no_time_series_hint(data: Dataset) -> str | None:
    """A sentence that says the rows do not look like time steps, or None if they may be.

    It is only for lags that a template added. The user's own are taken on trust.
    """
    if not data.is_sequence or data.adaptation is None or data.table.n_rows < FEWEST_ROWS_TO_SPLIT:
        return None
    own = as_set_up(data)
    if own.is_sequence:
        return None
    rows = data.rows(Subset.training)
    for target in (column for column in data.table.targets if column.is_text):
        if _follows_a_fixed_order(target.values[rows]):
            return _(
                "These rows are stored in the order of {target}, and do not look like steps in "
                "time. The network only learns that order."
            ).format(target=target.name)
    rows = rows[even_sample(rows.size, MOST_ROWS)]
    if not (rows.size and own.coding.inputs) or own.table.is_reversed != data.table.is_reversed:
        return None
    targets = data.targets(np.tile([-1.0, 1.0], (data.coding.n_outputs, 1)))[rows]
    from_present, from_past = (unexplained_by_line(it.inputs[rows], targets) for it in (own, data))
    if from_present >= from_past:
        return None
    return _(
        "These rows do not look like steps in time: a row's own inputs say more about its target "
        "than the rows before, which are all that this network sees."
    )


def _follows_a_fixed_order(classes: np.ndarray) -> bool:
    """Whether the classes come one after another, or in strict turns."""
    n_classes = np.unique(classes).size
    is_sorted = np.count_nonzero(np.diff(classes)) < n_classes
    return bool(is_sorted or np.array_equal(classes[n_classes:], classes[:-n_classes]))


def with_past_values(data: Dataset) -> Dataset:
    """The data as a sequence, split in time order, with a few lags of every input and target."""
    lags = {column.name: range(USUAL_LAG + 1) for column in data.table.inputs}
    lags |= {column.name: range(1, USUAL_LAG + 1) for column in data.table.targets}
    return data.with_table(with_lags(data.table, lags))
