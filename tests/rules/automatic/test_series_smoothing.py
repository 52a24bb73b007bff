"""The linear model of a series' changes, against processes whose best weights are known."""

import numpy as np
import pytest
from scipy.signal import lfilter

from annsim.rules.automatic.series.smoothing import fit_changes

LAGS = np.arange(1, 13)


def fitted(changes):
    padded = np.append(np.full(12, np.nan), changes)
    past = np.column_stack([padded[12 - lag : -lag] for lag in LAGS])
    return fit_changes(changes, past, LAGS, np.zeros(changes.size, int))


@pytest.mark.parametrize(("phi", "theta"), [(0, 0), (0, 0.6), (0.7, 0), (0.8, 0.4)])
def test_a_long_arima_series_gets_its_own_weights_and_drift(phi, theta):
    shocks = np.random.default_rng(0).normal(size=20_000)
    fit = fitted(2 + lfilter([1, -theta], [1, -phi], shocks))
    assert fit.weights == pytest.approx((phi - theta) * theta ** (LAGS - 1.0), abs=0.02)
    assert fit.drift == pytest.approx(2, abs=0.06)


def test_one_jump_makes_no_trend():
    changes = np.random.default_rng(0).normal(size=40)
    changes += 80 * (np.arange(40) == 20) - changes.mean()
    assert changes.mean() == pytest.approx(2) and abs(fitted(changes).drift) < 0.2
