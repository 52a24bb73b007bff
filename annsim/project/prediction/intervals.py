"""90% prediction intervals, made from a model's errors on rows that it has not seen.

They are conformal intervals with normalised errors: Papadopoulos, Proedrou, Vovk and Gammerman
(2002), ECML, 345-356. Each error is divided by a scale, which here depends only on the prediction.
The interval is the prediction ± q × scale, where q is the ⌈0.9(n + 1)⌉-th smallest of those ratios.
"""

import math

import numpy as np

from annsim.data.coding import ColumnCoding, NumberCoding
from annsim.data.steps.transforms import TRANSFORMS
from annsim.project.values.reliability import ErrorBand

COVERAGE = 0.9
FEWEST_ERRORS = 9  # with fewer, even the largest covers less than 90% of new rows
PRIOR_ROWS = 2  # made-up rows of the mean error, at each end and in the middle
PARTS, BINS, STEPS = 10, 101, 50


def conformal_bound(scores: np.ndarray) -> float:
    """The score that nine in ten new rows stay within: the ⌈0.9(n + 1)⌉-th smallest of n."""
    rank = min(math.ceil(COVERAGE * (scores.size + 1)), scores.size)
    return float(np.partition(scores, rank - 1)[rank - 1])


def error_band(target: NumberCoding, actual: np.ndarray, predicted: np.ndarray) -> ErrorBand | None:
    """The band for some held-out predictions, or None if there are too few of them."""
    with np.errstate(all="ignore"):
        actual, predicted = transformed(target, actual), transformed(target, predicted)
        roots = np.sqrt(np.abs(actual - predicted))  # so that one wild error counts for little
    predicted, roots = predicted[np.isfinite(roots)], roots[np.isfinite(roots)]
    if roots.size < FEWEST_ERRORS:
        return None
    start, end = np.quantile(predicted, [0.01, 0.99])
    band = ErrorBand(start=start, span=end - start or 1.0, coefficients=(0, 0, 0))
    if not roots.any():
        return band
    # A scale that was fitted to a row would flatter its error, so each is left out of its own.
    t, parts = _position(band, predicted), np.arange(roots.size) % PARTS
    *by_part, whole = _fitted_scales(t, roots, parts)
    scales = (_basis(t) * np.array(by_part)[parts]).sum(axis=1)
    return band.but(coefficients=tuple((conformal_bound(roots / scales) * whole).tolist()))


def _position(band: ErrorBand, predicted: np.ndarray) -> np.ndarray:
    return np.clip((predicted - band.start) / band.span, 0, 1)


def _basis(t: np.ndarray) -> np.ndarray:
    """The three Bernstein polynomials of degree 2. Positive coefficients give a positive sum."""
    return np.column_stack([(1 - t) ** 2, 2 * t * (1 - t), t**2])


def _fitted_scales(t: np.ndarray, sizes: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """The coefficients of a scale s(t) that follows `sizes`: without each part, and then with all.

    They minimise Σ (size/s + ln s), which weighs relative misfits alike, by multiplicative steps.
    The rows are first gathered into bins, so that their number does not matter.
    """
    cells, basis = (
        parts * BINS + (t * (BINS - 1)).round().astype(int),
        _basis(np.linspace(0, 1, BINS)),
    )
    prior = PRIOR_ROWS * np.isin(np.arange(BINS), [0, BINS // 2, BINS - 1])

    def by_bin(values: np.ndarray) -> np.ndarray:
        own = np.bincount(cells, values, (PARTS + 1) * BINS).reshape(-1, BINS)
        return own.sum(axis=0) - own + prior * values.mean()

    counts, sums = by_bin(np.ones(sizes.size)), by_bin(sizes)
    coefficients = np.full((PARTS + 1, 3), sizes.mean())
    for _step in range(STEPS):
        scales = coefficients @ basis.T
        coefficients *= (sums / scales**2) @ basis / ((counts / scales) @ basis)
    return coefficients


def interval(
    target: NumberCoding, band: ErrorBand, predicted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The low and the high end of the 90% interval around each prediction, in raw units."""
    with np.errstate(all="ignore"):
        middle = transformed(target, predicted)
        half = np.einsum("nk,k->n", _basis(_position(band, middle)), band.coefficients) ** 2
        low, high = untransformed(target, middle - half), untransformed(target, middle + half)
    if target.lowest >= 0:  # it was never negative, and only a negative prediction says otherwise
        low = np.maximum(low, np.minimum(predicted, 0))
    return low, high


def transformed(target: ColumnCoding, raw: np.ndarray) -> np.ndarray:
    """Raw values on the scale on which errors are measured: that of the target's transform."""
    if not (isinstance(target, NumberCoding) and target.transform):
        return raw
    with np.errstate(all="ignore"):
        return TRANSFORMS[target.transform].forward(raw)


def untransformed(target: ColumnCoding, values: np.ndarray) -> np.ndarray:
    """The raw values for some transformed ones, with NaN for any that overflows."""
    if isinstance(target, NumberCoding) and target.transform:
        with np.errstate(all="ignore"):
            values = TRANSFORMS[target.transform].inverse(values)
    return np.where(np.isfinite(values), values, np.nan)
