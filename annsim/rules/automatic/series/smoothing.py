"""The linear model of a series' changes: exponential smoothing and a regression, averaged.

    d(k) − c = Σ w(i)·(d(k − i) − c)

Here d is the change from one step to the next, and c the *drift*, which the changes return to.
Smoothing has the weights w(i) = (φ − θ)·θ^(i − 1) of an ARIMA(1, 1, 1) model. θ is the share of the
old level that it keeps, and φ the share of a change that goes on. Simple smoothing has φ = 0.
"""

from typing import NamedTuple

import numpy as np

THETAS, PHIS = np.arange(0, 1, 0.1), np.array([0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9])
SIMPLE_LOG_ODDS = 4.0  # in favour of φ = 0, before any data is seen
MOST_ROWS = 5000  # on which the smoothers are compared
PENALTY = 30.0  # in the regression, lag i has the penalty PENALTY·i
FAR = 2  # median deviations from the median change, beyond which a change counts as no larger
STEADY = 8.0  # the squared t statistic at which a trend is half believed to be steady
DOUBTFUL_SHARE = 0.5  # of a trend that is not steady, which the forecast goes on with


class ChangesFit(NamedTuple):
    """The weight of each lag, and the drift."""

    weights: np.ndarray
    drift: float


def fit_changes(
    changes: np.ndarray, past: np.ndarray, lags: np.ndarray, series: np.ndarray
) -> ChangesFit:
    """Fit some changes from their `past`, which has a column for each lag, and NaN if unknown.

    Each row is measured in the deviations of its own `series`, so that all series count alike.
    """
    scales = _deviations(changes, series)
    precisions = scales**-2 / np.sum(scales**-2)

    def around(drift: float) -> tuple[np.ndarray, np.ndarray]:
        return np.nan_to_num((past - drift) / scales[:, None]), (changes - drift) / scales

    mean, usual = precisions @ changes, precisions @ _winsorised(changes)
    inputs, targets = around(usual)
    smoothing = _smoothing(inputs, targets, lags)
    # What the smoother leaves over corrects the usual change, since noise on a level cancels out.
    errors, gain = targets - inputs @ smoothing, 1 - smoothing.sum()
    usual += precisions @ (scales * _winsorised(errors)) / max(gain, 1)
    # Steady growth is followed in full, and any other trend only in part.
    evidence = (usual * gain) ** 2 * np.sum(scales**-2)
    steadiness = evidence / (evidence + STEADY * errors.var() or 1)
    drift = steadiness * mean + (1 - steadiness) * DOUBTFUL_SHARE * usual
    return ChangesFit((smoothing + ridge(*around(drift), PENALTY * lags)) / 2, float(drift))


def _smoothing(inputs: np.ndarray, targets: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """The mean weights of all the smoothers, each counting by how probable the data makes it.

    The errors are taken to have a Laplace distribution, so that a few large ones do not decide.
    """
    theta, phi = (grid.reshape(-1, 1) for grid in np.meshgrid(THETAS, PHIS))
    taper = 1 - (lags / (lags.max() + 1)) ** 2  # since the network has only a few lags
    smoothers = (phi - theta) * theta ** (lags - 1) * taper
    errors = np.abs(targets[-MOST_ROWS:] - smoothers @ inputs[-MOST_ROWS:].T)
    log_odds = SIMPLE_LOG_ODDS * (phi[:, 0] == 0) - errors.shape[1] * np.log(errors.sum(1) + 1e-12)
    return np.asarray(np.average(smoothers, axis=0, weights=np.exp(log_odds - log_odds.max())))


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
