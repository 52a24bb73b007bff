"""The check for a target that is ordinary in its column, but far from what its row suggests.

Its repeats suggest a value, and so does a linear fit to the inputs where that fits well.
"""

import numpy as np

from annsim.data.checks.check import Check
from annsim.data.checks.far_values import cell_number, far_check
from annsim.data.checks.sampling import sample_of
from annsim.data.checks.tails import far_bounds, unslipped
from annsim.data.column import Column
from annsim.data.table import Table
from annsim.formatting import signed_number
from annsim.i18n import _, short_listing

FEWEST_ROWS, MOST_FITTED, MOST_INPUTS, MOST_TARGETS, MOST_CHECKS = 20, 1000, 40, 5, 3
FEWEST_VALUES = 12  # of a target; with fewer it is a grade or a count, and moves in jumps
LEAST_R_SQUARED = 0.8


def misfit_checks(table: Table, runs: np.ndarray, is_doubtful: np.ndarray) -> list[Check]:
    """The targets that do not fit their rows, other than in rows that `is_doubtful` marks."""
    rows = np.flatnonzero(table.usable & ~is_doubtful)
    if table.is_sequence or rows.size < FEWEST_ROWS or not table.inputs:
        return []
    checks: list[Check] = []
    for target in [column for column in table.targets if not column.is_text][:MOST_TARGETS]:
        if np.unique(target.values[sample_of(rows, MOST_FITTED)]).size >= FEWEST_VALUES:
            found = _far_from_repeats(table, target, rows, runs)
            checks += found or _far_from_fit(table, target, rows)
    return checks[:MOST_CHECKS]


def _far_from_repeats(
    table: Table, target: Column, rows: np.ndarray, runs: np.ndarray
) -> list[Check]:
    rows = rows[np.bincount(runs[rows])[runs[rows]] > 2]  # of two rows, either may be wrong
    if rows.size < FEWEST_ROWS:
        return []
    rows = rows[np.lexsort([target.values[rows], runs[rows]])]
    _runs, starts, sizes = np.unique(runs[rows], return_index=True, return_counts=True)
    values = target.values[rows]
    medians = np.repeat(values[starts + sizes // 2] + values[starts + (sizes - 1) // 2], sizes) / 2
    checks = []
    for row in rows[_far_errors(values, medians)][:MOST_CHECKS].tolist():
        others = target.values[rows[(runs[rows] == runs[row]) & (rows != row)]]
        value, margin = float(target.values[row]), abs(np.median(others)) / 4
        meant = unslipped(value, others.min() - margin, others.max() + margin)
        sentence = _("{name} is {value} in row {row}, while its repeats have {others}.").format(
            name=target.name,
            value=cell_number(value),
            row=row + 1,
            others=short_listing([cell_number(each) for each in others[:5]], 4),
        )
        checks.append(far_check(table, target, (row,), sentence, [] if meant is None else [meant]))
    return checks


def _far_from_fit(table: Table, target: Column, rows: np.ndarray) -> list[Check]:
    if len(table.inputs) > MOST_INPUTS:
        return []
    for column in table.inputs:
        rows = rows[~column.missing[rows]] if column.missing.any() else rows
    predicted = _linear_prediction(table.inputs, target, rows)
    if predicted is None:
        return []
    values = target.values[rows]
    is_far = _far_errors(values, predicted)
    if not is_far.any():
        return []
    predicted = _linear_prediction(table.inputs, target, rows, is_far)
    if predicted is None:
        return []
    errors, checks = (values - predicted)[~is_far], []
    if not errors.var() <= (1 - LEAST_R_SQUARED) * values[~is_far].var():
        return []
    for place in np.flatnonzero(is_far)[:MOST_CHECKS].tolist():
        row, value, expected = int(rows[place]), float(values[place]), predicted[place]
        margin = 3 * errors.std() + abs(expected) / 100
        # At the edge of the data a curve leaves a line, so only a slipped point is believed there.
        meant = unslipped(value, expected - margin, expected + margin)
        low, high = np.quantile(values[~is_far], [0.05, 0.95])
        if meant is None and not (low <= expected <= high and low <= value <= high):
            continue
        sentence = _(
            "{name} is {value} in row {row}, where its inputs and the other rows suggest about "
            "{expected}."
        ).format(
            name=target.name,
            value=cell_number(value),
            row=row + 1,
            expected=signed_number(float(f"{expected:.3g}")),
        )
        checks.append(far_check(table, target, (row,), sentence, [] if meant is None else [meant]))
    return checks


def _linear_prediction(
    inputs: list[Column], target: Column, rows: np.ndarray, is_left_out: np.ndarray | None = None
) -> np.ndarray | None:
    """A least-squares prediction of a target in some rows, or None if they are too few for one."""
    n_terms = 1 + sum(len(column.labels) or 1 for column in inputs)
    if rows.size < max(FEWEST_ROWS, 4 * n_terms) or n_terms > 2 * MOST_INPUTS:
        return None
    fitted = sample_of(rows if is_left_out is None else rows[~is_left_out], MOST_FITTED)
    blocks = [_terms(column, fitted) for column in inputs]
    design = np.hstack([*blocks, np.ones((fitted.size, 1))])
    scales = np.abs(design).max(axis=0)
    scales[scales == 0] = 1
    weights = np.linalg.lstsq(design / scales, target.values[fitted])[0] / scales
    # Column by column, since the design of a large table would be several times its size.
    predicted = np.full(rows.size, weights[-1])
    parts = np.split(weights, np.cumsum([block.shape[1] for block in blocks]))
    for column, part in zip(inputs, parts, strict=False):
        cells = column.values[rows]
        predicted += part[cells.astype(int)] if column.is_text else part[0] * cells
    return predicted


def _terms(column: Column, rows: np.ndarray) -> np.ndarray:
    cells = column.values[rows, np.newaxis]
    return cells == np.arange(len(column.labels)) if column.is_text else cells


def _far_errors(values: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """True where the error is far from the other errors, and large beside the values' spread."""
    errors = np.abs(values - expected)
    if not np.isfinite(errors).all():
        return np.zeros(values.size, bool)
    return (errors > far_bounds(np.sort(errors))[1]) & (errors > values.std() / 4)
