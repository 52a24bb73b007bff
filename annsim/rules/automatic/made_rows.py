"""Rows that are made up near the real ones, at which a small network can imitate a large one.

Buciluǎ, Caruana and Niculescu-Mizil (2006), Model compression, KDD, 535-541.
"""

from collections.abc import Sequence

import numpy as np

from annsim.data.column import Column
from annsim.rules.automatic.plain import has_two_values

NEIGHBOURS = 10
MEAN_JITTER = 0.25  # as a share of the difference between two random rows


def with_made_rows(
    columns: Sequence[Column], coded: np.ndarray, count: int, random: np.random.Generator
) -> list[Column]:
    """Input columns with `count` rows added, each made from a real row and one of its nearest.

    In half of them, each cell is copied from one of the two. The others lie up to half way between
    the two, and are jittered; a category or a two-valued input is always copied. `coded` holds the
    real rows as points, to tell which are near.
    """
    cells = np.column_stack([column.values for column in columns])
    own, plus, minus = random.integers(len(cells), size=(3, count))
    nearest = _nearest_rows(coded)
    other = nearest[own, random.integers(nearest.shape[1], size=count)]
    copied = np.where(random.random((count, len(columns))) < 0.5, cells[own], cells[other])

    way, jitter = random.uniform(0, 0.5, (count, 1)), random.exponential(MEAN_JITTER, (count, 1))
    between = cells[own] + way * (cells[other] - cells[own]) + jitter * (cells[plus] - cells[minus])
    present = np.where(np.isnan(cells), np.fmin.reduce(cells), cells)
    is_quantity = ~has_two_values(present) & [not column.is_text for column in columns]
    is_between = (np.arange(count) % 2 == 0)[:, None] & is_quantity & ~np.isnan(between)
    made = np.vstack([cells, np.where(is_between, between, copied)])
    return [column.but(values=values) for column, values in zip(columns, made.T, strict=True)]


def _nearest_rows(points: np.ndarray) -> np.ndarray:
    """The places of each row's nearest others. A row that is alone is its own nearest."""
    distances = (points**2).sum(axis=1) - 2 * points @ points.T  # less each row's own ‖p‖²
    np.fill_diagonal(distances, np.inf)
    count = max(min(NEIGHBOURS, len(points) - 1), 1)
    return np.sort(np.argpartition(distances, count - 1, axis=1)[:, :count], axis=1)
