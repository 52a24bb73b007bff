"""Noticing that a table's rows are steps in time, although it has not been marked as a sequence."""

import re

import numpy as np

from annsim.data.column import plain
from annsim.data.dataset import Dataset
from annsim.data.sequences.lags import with_lags
from annsim.data.sequences.time_axis import clock_of
from annsim.data.split import FEWEST_ROWS_TO_SPLIT
from annsim.i18n import _

USUAL_LAG = 3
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
    clock = clock_of(data.table)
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


def with_past_values(data: Dataset) -> Dataset:
    """The data as a sequence, split in time order, with a few lags of every input and target."""
    lags = {column.name: range(USUAL_LAG + 1) for column in data.table.inputs}
    lags |= {column.name: range(1, USUAL_LAG + 1) for column in data.table.targets}
    return data.with_table(with_lags(data.table, lags))
