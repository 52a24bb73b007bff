"""The inputs that are parts of a mixture, and so cannot change one at a time.

If the parts add up to 100 in every row, the model has learned nothing about any other total. Rows
are as in `what_if.py`.
"""

from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

import numpy as np

from annsim.analysis.model.followers import free_places
from annsim.analysis.sampling import even_sample
from annsim.data.dataset import Dataset
from annsim.data.split import Subset

MOST_ROWS, SPARE_ROWS = 2000, 5  # with no rows to spare, any input is a sum of the others
SLACK = 0.05  # rounded parts may miss their total by this share of how far they vary themselves


class Mixture(NamedTuple):
    """Some inputs that add up to a total."""

    places: list[int]
    total: float


def mixtures_in(data: Dataset) -> list[Mixture]:
    """The sets of inputs whose sum is the same in the training rows. No input is in two."""
    rows, inputs = data.rows(Subset.training), data.table.inputs
    rows = rows[even_sample(rows.size, MOST_ROWS)]
    columns = {
        place: values
        for place in free_places(data.table)
        if not inputs[place].is_text and _may_be_a_part(values := inputs[place].values[rows])
    }
    if not 2 <= len(columns) <= rows.size - SPARE_ROWS:
        return []
    places, values = np.array(list(columns)), np.column_stack(list(columns.values()))
    high = np.nanquantile(values, 0.98, axis=0, method="lower")
    is_wild = (values > 2 * high) & (high > 0)  # one slipped decimal point would hide the sum
    values = values[~(np.isnan(values) | is_wild).any(axis=1)]
    if len(values) < places.size + SPARE_ROWS:
        return []
    # Predicted from the other inputs, a part has the coefficient −1 for each of its fellows.
    found: list[Mixture] = []
    is_taken = np.zeros(places.size, bool)
    for coefficients in _regressions(values):
        is_part = abs(coefficients + 1) < 0.4
        if is_part.sum() > 1 and not (is_part & is_taken).any() and _add_up(values[:, is_part]):
            total = median_low(values[:, is_part].sum(axis=1))
            found.append(Mixture(places[is_part].tolist(), float(f"{total:.10g}")))
            is_taken |= is_part
    return found


def _add_up(parts: np.ndarray) -> bool:
    """Whether the sum of some columns hardly varies, in nine rows out of ten, though they do."""
    sums = parts.sum(axis=1)
    misses, movements = abs(sums - np.median(sums)), abs(parts - np.median(parts, axis=0))
    return bool(np.quantile(misses, 0.9) < SLACK * np.quantile(movements.sum(axis=1), 0.9))


def _may_be_a_part(values: np.ndarray) -> bool:
    """Whether a column varies, is never negative, and has few empty cells."""
    known = values[~np.isnan(values)]
    return bool(known.size > 0.8 * values.size and 0 <= known.min() < known.max())


def _regressions(values: np.ndarray) -> np.ndarray:
    """A row for each column, with the coefficients of all the others in its least-squares fit.

    A column's own is −1. They are read from the inverse of the covariance matrix.
    """
    spreads = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1)
    standard = (values - values.mean(axis=0)) / spreads
    inverse = np.linalg.inv(standard.T @ standard / len(values) + 1e-9 * np.eye(spreads.size))
    inverse /= np.outer(spreads, spreads)
    return -inverse / inverse.diagonal()[:, None]


class HeldRow(NamedTuple):
    """The row that a response starts from, and what must hold as its inputs move."""

    row: np.ndarray
    mixtures: Sequence[Mixture]
    fixed: Sequence[int]  # the places of the inputs that stay as they are, even in a mixture

    def moved(self, places: Sequence[int], values: np.ndarray) -> np.ndarray:
        """A row for each row of `values`, which the inputs at `places` take.

        The other parts of a mixture make up its total, in their own proportions (Cox, 1971). They
        are NaN if less than nothing is left for them.
        """
        rows, held = np.tile(self.row, (len(values), 1)), {*places, *self.fixed}
        rows[:, places] = values.reshape(len(values), len(places))
        for parts, total in self.mixtures:
            if others := [place for place in parts if place not in held]:
                left = total - rows[:, [place for place in parts if place in held]].sum(axis=1)
                shares = self.row[others] if self.row[others].sum() else np.ones(len(others))
                is_overdrawn = (left < -1e-9 * total) & (shares >= 0).all()
                rows[:, others] = np.outer(
                    np.where(is_overdrawn, np.nan, left), shares / shares.sum()
                )
        return rows

    def balanced(self) -> "HeldRow":
        """The same, with each mixture at its total. Medians, for one, do not add up to that."""
        return self._replace(row=self.moved([], np.zeros((1, 0)))[0])
