"""90% prediction intervals, made from a model's errors on rows that it has not seen.

They are conformal intervals with normalised errors: Papadopoulos, Proedrou, Vovk and Gammerman
(2002), ECML, 345-356. Each error is divided by a scale, which here depends only on the prediction.
The interval is the prediction ± q × scale, where q is the ⌈0.9(n + 1)⌉-th smallest of those ratios.
"""

import math

import numpy as np

from annsim.data.coding import NumberCoding
from annsim.data.steps.transforms import TRANSFORMS
from annsim.project.values.reliability import ErrorBand

COVERAGE = 0.9
FEWEST_ERRORS = 9  # with fewer, even the largest covers less than 90% of new rows
PRIOR_ROWS = 2  # made-up rows of the mean error, at each end and in the middle
PARTS, STEPS = 10, 50


def conformal_bound(scores: np.ndarray) -> float:
    """The score that nine in ten new rows stay within: the ⌈0.9(n + 1)⌉-th smallest of n."""
    rank = min(math.ceil(COVERAGE * (scores.size + 1)), scores.size)
    return float(np.partition(scores, rank - 1)[rank - 1])


def error_band(target: NumberCoding, actual: np.ndarray, predicted: np.ndarray) -> ErrorBand | None:
    """The band for some held-out predictions, or None if there are too few of them."""
    with np.errstate(all="ignore"):
        actual, predicted = _transformed(target, actual), _transformed(target, predicted)
        roots = np.sqrt(np.abs(actual - predicted))  # so that one wild error counts for little
    predicted, roots = predicted[np.isfinite(roots)], roots[np.isfinite(roots)]
    if roots.size < FEWEST_ERRORS:
        return None
    start, end = np.quantile(predicted, [0.01, 0.99])
    band = ErrorBand(start=start, span=end - start or 1.0, coefficients=(0, 0, 0))
    if not roots.any():
        return band
    basis = _basis(_position(band, predicted))
    # A scale that was fitted to a row would flatter its error, so each is left out of its own.
    parts = np.arange(roots.size) % PARTS
    is_used = np.vstack([parts != np.arange(PARTS)[:, None], np.ones(roots.size, bool)])
    *by_part, whole = _fitted_scales(basis, roots, is_used)
    scales = (basis * np.array(by_part)[parts]).sum(axis=1)
    return band.but(coefficients=tuple((conformal_bound(roots / scales) * whole).tolist()))


def _position(band: ErrorBand, predicted: np.ndarray) -> np.ndarray:
    return np.clip((predicted - band.start) / band.span, 0, 1)


def _basis(t: np.ndarray) -> np.ndarray:
    """The three Bernstein polynomials of degree 2. Positive coefficients give a positive sum."""
    return np.column_stack([(1 - t) ** 2, 2 * t * (1 - t), t**2])


def _fitted_scales(basis: np.ndarray, sizes: np.ndarray, is_used: np.ndarray) -> np.ndarray:
    """For each choice of rows in `is_used`, the coefficients of a scale s that follows `sizes`.

    They minimise Σ (size/s + ln s), which weighs relative misfits alike, by multiplicative steps.
    """
    basis = np.vstack([basis, _basis(np.array([0, 0.5, 1]))])
    counts = np.hstack([is_used, np.full((len(is_used), 3), PRIOR_ROWS)])
    sizes = np.append(sizes, [sizes.mean()] * 3)
    coefficients = np.full((len(is_used), 3), sizes.mean())
    for _step in range(STEPS):
        scales = np.einsum("pk,nk->pn", coefficients, basis)
        pulls = (np.einsum("pn,nk->pk", counts * w / scales, basis) for w in (sizes / scales, 1))
        coefficients *= np.divide(*pulls)
    return coefficients


def interval(
    target: NumberCoding, band: ErrorBand, predicted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The low and the high end of the 90% interval around each prediction, in raw units."""
    with np.errstate(all="ignore"):
        middle = _transformed(target, predicted)
        half = np.einsum("nk,k->n", _basis(_position(band, middle)), band.coefficients) ** 2
        low, high = middle - half, middle + half
        if target.transform:
            low, high = map(TRANSFORMS[target.transform].inverse, (low, high))
    if target.lowest >= 0:  # it was never negative, and only a negative prediction says otherwise
        low = np.maximum(low, np.minimum(predicted, 0))
    return np.where(np.isfinite(low), low, np.nan), np.where(np.isfinite(high), high, np.nan)


def _transformed(target: NumberCoding, raw: np.ndarray) -> np.ndarray:
    return TRANSFORMS[target.transform].forward(raw) if target.transform else raw
