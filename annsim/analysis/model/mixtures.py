"""The inputs that are parts of a mixture, and so cannot change one at a time.

If the parts add up to 100 in every row, the model has learned nothing about any other total. Rows
are as in `what_if.py`.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from statistics import median_low
from typing import NamedTuple

import numpy as np

from annsim.analysis.model.followers import free_places
from annsim.analysis.sampling import even_sample
from annsim.data.dataset import Dataset
from annsim.data.split import Subset

FEWEST_ROWS, SMALL_DESIGN, MOST_ROWS = 5, 30, 1000
SPARE_ROWS = 5  # beyond one for each input; with none, any input is a sum of the others
MOST_NEIGHBOURS, MOST_UNKNOWN = 20, 0.1  # columns; the share of a column's cells
USUAL_TOTALS, ROUNDING = (1.0, 100.0, 1000.0), 0.01  # shares that are rounded miss these a little
SLACK = 0.05  # any total may be missed by this share of how far the parts vary themselves


class Mixture(NamedTuple):
    """Some inputs that add up to a total."""

    places: list[int]
    total: float


def mixtures_in(data: Dataset) -> list[Mixture]:
    """The sets of inputs whose sum is the same in the training rows. No input is in two."""
    places, values = _possible_parts(data)
    if places.size < 2 or len(values) < FEWEST_ROWS:
        return []
    found: list[Mixture] = []
    is_taken = np.zeros(places.size, bool)
    for parts in chain(_sets_by_regression(values), _sets_of_neighbours(values)):
        if not is_taken[parts].any() and (total := _total_of(values[:, parts])) is not None:
            found.append(Mixture(places[parts].tolist(), total))
            is_taken[parts] = True
    return found


def _possible_parts(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The places of the inputs that vary and are never negative, and some rows of their values."""
    rows, inputs = data.rows(Subset.training), data.table.inputs
    rows, columns = rows[even_sample(rows.size, MOST_ROWS)], {}
    for place in free_places(data.table):
        values = inputs[place].values[rows]
        filled = np.nan_to_num(values)
        if rows.size and not inputs[place].is_text and 0 <= filled.min() < filled.max():
            # A few blanks are unknown amounts, and many are ingredients that were left out.
            columns[place] = filled if np.isnan(values).mean() > MOST_UNKNOWN else values
    if not columns:
        return np.zeros(0, int), np.zeros((0, 0))
    values = np.column_stack(list(columns.values()))
    high = np.quantile(np.nan_to_num(values), 0.98, axis=0, method="lower")
    # One slipped decimal point would hide the sum. But in a small design, pure blends stand out.
    is_wild = (values > 2 * high) & (high > 0) & (rows.size > SMALL_DESIGN)
    is_doubted = (np.isnan(values) | is_wild).any(axis=1)
    return np.array(list(columns)), values[~is_doubted]


def _total_of(parts: np.ndarray) -> float | None:
    """The total of some columns, if their sum hardly varies though they do."""
    sums = parts.sum(axis=1)
    total = float(f"{median_low(sums):.10g}")
    if np.isin(parts, (0, 1)).all():  # indicators, whose one row of zeros may be a class
        return total if (sums == total).all() else None
    whole = next((each for each in USUAL_TOTALS if abs(total / each - 1) <= ROUNDING), None)
    miss = np.quantile(abs(sums - (whole or total)), 0.9)  # a mistyped row may miss by far
    movement = np.quantile(abs(parts - np.median(parts, axis=0)).sum(axis=1), 0.9)
    is_rounded = whole is not None and miss <= 1.5 * ROUNDING * whole and miss < movement / 3
    return (whole or total) if is_rounded or miss < SLACK * movement else None


def _sets_by_regression(values: np.ndarray) -> Iterator[np.ndarray]:
    """Sets of columns that may be mixtures, wherever they stand. This takes some spare rows.

    Predicted from the other columns, a part has the coefficient −1 for each of its fellows.
    """
    if len(values) >= values.shape[1] + SPARE_ROWS:
        sets = (np.flatnonzero(abs(row + 1) < 0.4) for row in _regressions(values))
        yield from (each for each in sets if each.size > 1)


def _sets_of_neighbours(values: np.ndarray) -> Iterator[np.ndarray]:
    """Sets of neighbouring columns whose sum varies far less than they do, the steadiest first."""
    variances = values.var(axis=0)
    # For each first column: the sum of `count` columns, and the sum of their own variances.
    found, sums, own = [], values, variances
    for count in range(2, min(MOST_NEIGHBOURS, values.shape[1]) + 1):
        sums, own = sums[:, :-1] + values[:, count - 1 :], own[:-1] + variances[count - 1 :]
        shares = (sums.var(axis=0) / np.where(own > 0, own, np.nan)).round(9)
        found += [(shares[first], count, first) for first in np.flatnonzero(shares < 0.25)]
    return (np.arange(first, first + count) for _share, count, first in sorted(found))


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

    def can_move(self, places: Sequence[int]) -> bool:
        """Whether, as some inputs move, each of their mixtures has a part to make up its total."""
        moving, held = set(places), {*places, *self.fixed}
        return all(set(parts) - held for parts, _total in self.mixtures if moving & set(parts))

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
