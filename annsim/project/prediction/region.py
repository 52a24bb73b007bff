"""The region that the training rows fill, to tell a combination of inputs that none is like.

It is an ellipsoid of equal Mahalanobis distance. As in probabilistic PCA (Tipping and Bishop,
1999), only the main axes are kept, and all other directions share one variance. So it stays small
for a wide table, and cannot give away a row.
"""

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.engine.blas_threads import blas_threads
from annsim.project.values.reliability import TrainingRegion

FEWEST_RUNS, MOST_ROWS, MOST_CELLS, MOST_AXES = 10, 2000, 500_000, 20
ROWS_PER_AXIS, FEWEST_ALIKE, PARTS = 3, 5, 5
INSIDE = 0.98  # the share of new rows, like the training rows, that the ellipsoid is to hold
# Each unit is blurred by this much, so that an exact tie between inputs leaves some room: a number
# by deviations, and a two-valued unit by a share of its step, so that a small class is not far.
NUMBER_BLUR, CLASS_BLUR = 0.05, 0.25


def training_region(data: Dataset) -> TrainingRegion | None:
    """The ellipsoid around the training rows, or None if they are too few or have one input."""
    rows, n_units = data.rows(Subset.training), data.coding.n_inputs
    if n_units < 2:
        return None
    most = min(MOST_ROWS, max(MOST_CELLS // n_units, 200))
    rows = np.random.default_rng(0).permutation(rows)[:most]
    groups = np.unique(data.groups[rows], return_inverse=True)[1]
    if groups.max(initial=0) + 1 < FEWEST_RUNS:
        return None
    coded, parts = data.inputs[rows], groups % PARTS
    blurs = np.where(_singles_out(data, coded), np.inf, _blurs(coded))
    with blas_threads():
        # The bound comes from rows that had no part in the ellipsoid, as new rows have none.
        held_out = [
            distances(_ellipsoid(coded[parts != part], blurs), coded[parts == part])
            for part in range(PARTS)
        ]
        bound = np.quantile(np.concatenate(held_out), INSIDE, method="higher")
        # A designed experiment has many rows at one distance, which rounding must not part.
        return _ellipsoid(coded, blurs).but(bound=1.001 * bound + 1e-6)


def _blurs(coded: np.ndarray) -> np.ndarray:
    low, high = coded.min(axis=0), coded.max(axis=0)
    has_two_values = ((coded == low) | (coded == high)).all(axis=0)
    blurs = np.where(has_two_values, CLASS_BLUR * (high - low), NUMBER_BLUR * coded.std(axis=0))
    return np.where(blurs > 0, blurs, np.inf)


def _singles_out(data: Dataset, coded: np.ndarray) -> np.ndarray:
    """True for the units of each input that sets only a few rows apart, as a rare class does.

    They are left out, since their covariance with the other inputs would spell out those rows.
    """
    counts = (coded != np.median(coded, axis=0)).sum(axis=0)
    widths = np.array([coding.width for coding in data.coding.inputs])
    return np.repeat(np.minimum.reduceat(counts, widths.cumsum() - widths) < FEWEST_ALIKE, widths)


def _ellipsoid(coded: np.ndarray, blurs: np.ndarray) -> TrainingRegion:
    """The shape of some rows, with no bound yet. Blurring adds 1 to the variance on every axis."""
    centre, (n_rows, n_units) = coded.mean(axis=0), coded.shape
    _left, lengths, axes = np.linalg.svd((coded - centre) / blurs, full_matrices=False)
    variances = lengths**2 / n_rows
    n_axes = max(min(MOST_AXES, n_units, n_rows // ROWS_PER_AXIS), 1)
    rest = 1 + variances[n_axes:].sum() / max(n_units - n_axes, 1)
    shares = np.maximum(1 - rest / (1 + variances[:n_axes]), 0)
    return TrainingRegion(
        centre=centre,
        scales=1 / (blurs * np.sqrt(rest)),
        axes=axes[:n_axes] * np.sqrt(shares)[:, None],
        bound=0,
    )


def is_unusual(region: TrainingRegion | None, coded: np.ndarray) -> np.ndarray:
    """True for each row of coded inputs that lies outside the region."""
    return distances(region, coded) > region.bound if region else np.zeros(len(coded), bool)


def distances(region: TrainingRegion, coded: np.ndarray) -> np.ndarray:
    """The squared Mahalanobis distance of each row of coded inputs from the region's centre."""
    with np.errstate(over="ignore", invalid="ignore"):
        z = (coded - region.centre) * region.scales
        return (z**2).sum(axis=1) - ((z @ region.axes.T) ** 2).sum(axis=1)
