"""The check for a table whose rows look like time steps, but are not taken as such."""

from collections.abc import Sequence

import numpy as np

from annsim.data.checks.check import Check, Remedy
from annsim.data.column import Column
from annsim.data.sequences.drift import (
    FEWEST_ROWS,
    MOST_INPUTS,
    drifts,
    first_steps,
    is_sorted,
    numeric_inputs,
    targets_to_judge,
)
from annsim.data.steps.kinds import ExcludedRows
from annsim.data.table import Table
from annsim.i18n import _

WINDOWS = (1, 2, 3, 4, 6, 8, 16, 32, 64)  # an input's past is its mean over each of these
CLEAR_GAIN = 0.8  # that past must bring the error of a fit below this share
TAMED_SHARE = 0.05  # of the values at each end


def time_step_checks(table: Table, doubtful_rows: Sequence[int] = ()) -> list[Check]:
    """A check if a target follows its own past along a clock, or follows the past of an input."""
    if not (targets := targets_to_judge(table)):
        return []
    if doubtful_rows:  # such as codes for a missing cell, which often come in a run
        table = table.but(steps=(*table.steps, ExcludedRows(rows=tuple(doubtful_rows))))
    sequence = first_steps(table)
    inputs = numeric_inputs(sequence)
    for name in targets:
        if drifts(table, sequence, name):
            sentence = _(
                "These rows look like steps in time: each {target} is close to the one before. "
                "Past values would predict it better, and without them the scores may not hold "
                "for later times."
            ).format(target=name)
        elif (
            table.n_rows >= FEWEST_ROWS
            and len(inputs) <= MOST_INPUTS
            and (driver := _driver(sequence.signals[name].values, inputs, sequence))
        ):
            sentence = _(
                "These rows look like steps in time: {target} follows the earlier values of "
                "{name}. Past values would predict it better than each row's own inputs."
            ).format(target=name, name=driver.name)
        else:
            continue
        remedy = Remedy(label=_("Use past values"), lags="auto")
        title = _("The rows look like time steps")
        return [Check(kind="time_steps", title=title, sentence=sentence, remedies=(remedy,))]
    return []


def _driver(y: np.ndarray, inputs: Sequence[Column], sequence: Table) -> Column | None:
    """An input whose past explains much that a cubic in all the present inputs does not.

    In an ordinary table, the rows above say nothing of a row, unless the table is sorted.
    """
    timeline, signals = sequence.timeline, [sequence.signals[c.name].values for c in inputs]
    if not inputs or any(is_sorted(each - timeline.earlier(each, 1)) for each in (y, *signals)):
        return None
    windows = [n for n in WINDOWS if n <= np.bincount(timeline.stretches).max() / 8]
    y, signals = _tamed(y), [np.nan_to_num(_tamed(u)) for u in signals]
    is_scored = np.isfinite(y + timeline.earlier(np.zeros(y.size), max(windows, default=1)))
    present = [np.ones(y.size), *(u**power for u in signals for power in (1, 2, 3))]
    if is_scored.sum() < 3 * (len(present) + len(windows)) or not np.ptp(y[is_scored]):
        return None
    scored = y[is_scored]

    def error(terms: list[np.ndarray]) -> float:
        """The deviation that a least-squares fit leaves, allowing for the number of its terms."""
        matrix = np.column_stack(terms)[is_scored]
        if not np.isfinite(matrix.sum() + scored.sum()):
            return np.inf
        residuals = scored - matrix @ np.linalg.lstsq(matrix, scored, rcond=None)[0]
        return float(np.sqrt(residuals @ residuals) / (scored.size - len(terms))) + 1e-9

    def past(u: np.ndarray) -> list[np.ndarray]:
        sums = u.cumsum() - u
        return [(sums - np.roll(sums, n)) / n for n in windows]

    errors = [error(present + past(u)) for u in signals]
    return inputs[int(np.argmin(errors))] if min(errors) < CLEAR_GAIN * error(present) else None


def _tamed(values: np.ndarray) -> np.ndarray:
    """Standardised values without their extremes, so that a few wild cells decide nothing."""
    if not (known := values[~np.isnan(values)]).size:
        return values
    low, high = np.quantile(known, [TAMED_SHARE, 1 - TAMED_SHARE])
    known = known.clip(low, high)
    return np.asarray((values.clip(low, high) - known.mean()) / (known.std() or 1))
