"""Noticing an input that only restates earlier ones: a subtotal, or an amount in another unit."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

FEWEST_ROWS, MOST_ROWS, MOST_COLUMNS = 20, 500, 100
SPARE_ROWS = 10  # beyond one for each column; with none, any column is a sum of the others
FEWEST_VALUES = 5  # two columns that are nearly always 0 may agree by chance
MOST_TRIED = 10  # in a spectrum, every column is nearly a sum of its neighbours
SLACK = 0.03  # of a column's deviation, which is the most that rounding is allowed to explain


class Restatement(NamedTuple):
    """A column as a sum of some others, each times a positive factor."""

    sources: list[int]
    factors: np.ndarray


def restatements_in(columns: Mapping[int, np.ndarray]) -> dict[int, Restatement]:
    """The columns that are a sum of multiples of earlier ones, to within their rounding.

    `columns` holds each input's values by its place, and the result uses the same places.
    """
    if not 2 <= len(columns) <= MOST_COLUMNS:
        return {}
    keys, values = list(columns), np.column_stack(list(columns.values()))
    values = values[:: len(values) // MOST_ROWS + 1]
    values = values[~np.isnan(values).any(axis=1)]
    if len(values) < max(FEWEST_ROWS, len(keys) + SPARE_ROWS):
        return {}
    with np.errstate(all="ignore"):  # huge values overflow, and then restate nothing
        # R's diagonal has the length of what the earlier columns cannot make of each column.
        left_over = abs(np.diag(np.linalg.qr(values, "r"))) / np.sqrt(len(values))
        deviations = values.std(axis=0)
        is_suspect = (left_over < SLACK * deviations) & np.isfinite(deviations.sum())
    found: dict[int, Restatement] = {}
    for at in np.flatnonzero(is_suspect)[:MOST_TRIED].tolist():
        earlier = [each for each in range(at) if keys[each] not in found]
        if sum_of := _as_sum(values[:, at], values[:, earlier]):
            sources = [keys[earlier[each]] for each in sum_of.sources]
            found[keys[at]] = sum_of._replace(sources=sources)
    return found


def _as_sum(column: np.ndarray, others: np.ndarray) -> Restatement | None:
    """A column as a restatement of some of the `others`, by their places, if it is one."""
    deviation, distinct = column.std(), np.unique(column)
    if distinct.size < FEWEST_VALUES:
        return None
    rounding = min(np.diff(distinct).min(), SLACK * deviation) + 1e-9 * deviation
    factors = np.linalg.lstsq(others, column)[0]
    sources = np.flatnonzero(abs(factors) * others.std(axis=0) > 2 * rounding)
    factors = np.linalg.lstsq(others[:, sources], column)[0]
    misses = abs(column - others[:, sources] @ factors)
    is_sum = sources.size and (factors > 0).all() and misses.max() <= rounding
    return Restatement(sources.tolist(), factors) if is_sum else None
