"""The linear model of a series' changes: exponential smoothing and a short regression, averaged.

    d(k) − c = Σ w(i)·(d(k − i) − c)

Here d is the change from one step to the next, and c the *drift*, which the changes return to.
"""

from typing import NamedTuple

import numpy as np

MEMORIES = np.arange(0, 1, 0.05)  # θ = 1 − α, the share of the old level that smoothing keeps
REGRESSION_LAGS, PENALTY = 4, 10.0  # lag i has the penalty PENALTY·i
FAR = 2  # median deviations from the median change, beyond which a change counts as no larger
STEADY = 15.0  # the squared t statistic at which a trend is half believed to be steady
DOUBTFUL_SHARE = 0.5  # of a trend that is not steady, which the forecast goes on with


class ChangesFit(NamedTuple):
    """The weight of each lag, the drift, and the smoothing constant α that was chosen."""

    weights: np.ndarray
    drift: float
    alpha: float


def fit_changes(
    changes: np.ndarray, past: np.ndarray, lags: np.ndarray, series: np.ndarray
) -> ChangesFit:
    """Fit some changes from their `past`, which has a column for each lag, and NaN if unknown.

    Each row is measured in the deviations of its own `series`, so that all series count alike.
    """
    scales = _deviations(changes, series)
    precisions = scales**-2 / np.sum(scales**-2)

    def around(drift: float) -> tuple[np.ndarray, np.ndarray]:
        return (changes - drift) / scales, np.nan_to_num((past - drift) / scales[:, None])

    mean, usual = precisions @ changes, precisions @ _winsorised(changes)
    # Smoothing has the weights −θ^i. They are tapered, since the network has only a few lags.
    options = -(MEMORIES[:, None] ** lags) * (1 - (lags / (lags.max() + 1)) ** 2)
    targets, inputs = around(usual)
    errors = targets - options @ inputs.T
    best = np.abs(errors).sum(axis=1).argmin()
    # Steady growth is followed in full, and any other trend only in part.
    evidence = (usual * (1 - options[best].sum())) ** 2 * np.sum(scales**-2)
    steadiness = evidence / (evidence + STEADY * errors[best].var() or 1)
    drift = steadiness * mean + (1 - steadiness) * DOUBTFUL_SHARE * usual

    targets, inputs = around(drift)
    is_used, regression = lags <= REGRESSION_LAGS, np.zeros(lags.size)
    regression[is_used] = ridge(inputs[:, is_used], targets, PENALTY * lags[is_used])
    return ChangesFit((options[best] + regression) / 2, drift, 1 - MEMORIES[best])


def ridge(inputs: np.ndarray, targets: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """The weights with the least sum of the squared errors and of penalty·weight²."""
    return np.linalg.lstsq(inputs.T @ inputs + np.diag(penalties), inputs.T @ targets)[0]


def _deviations(changes: np.ndarray, series: np.ndarray) -> np.ndarray:
    """For each change, the deviation of its series' changes, or of all if those hardly vary."""
    series = np.unique(series, return_inverse=True)[1]
    counts = np.bincount(series)
    around_mean = changes - (np.bincount(series, changes) / counts)[series]
    deviations = np.sqrt(np.bincount(series, around_mean**2) / counts)[series]
    rounding = 1e-9 * np.abs(changes).max()
    return np.where(deviations > rounding, deviations, max(changes.std(), rounding) or 1)


def _winsorised(changes: np.ndarray) -> np.ndarray:
    """The changes with the far ones brought nearer, so that one jump does not make a trend."""
    median = np.median(changes)
    reach = FAR * np.median(np.abs(changes - median))
    return changes.clip(median - reach, median + reach)
