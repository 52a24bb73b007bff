"""Noticing that a table's rows are steps in time but not marked so, or the other way round."""

import numpy as np

from annsim.analysis.diagnosis.symptoms import unexplained_by_line
from annsim.analysis.sampling import even_sample
from annsim.data.adapting import as_set_up
from annsim.data.checks.time_steps import time_step_checks
from annsim.data.dataset import Dataset
from annsim.data.sequences.lags import with_lags
from annsim.data.split import FEWEST_ROWS_TO_SPLIT, Subset
from annsim.i18n import _

MOST_ROWS = 2000


def time_series_hint(data: Dataset) -> str | None:
    """A sentence that says the rows look like a time series, unless the user has denied that."""
    with np.errstate(all="ignore"):
        checks = time_step_checks(data.table)
    return next((c.sentence for c in checks if c.key not in data.table.kept_checks), None)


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
    """The data as a sequence, split in time order, whose lags are left to annsim."""
    return data.with_table(with_lags(data.table, "auto"))
