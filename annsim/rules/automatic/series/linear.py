"""The linear model of a series: a weighted sum of its past values, or of its past changes."""

from typing import ClassVar, Literal

import numpy as np

from annsim.i18n import N_, _
from annsim.rules.automatic.base import Design, DesignRequest
from annsim.rules.automatic.plain import filled
from annsim.rules.automatic.series.base import SeriesRule
from annsim.rules.automatic.series.history import History


class Autoregression(SeriesRule):
    """A linear link from the lags. On differences, it is a mean of smoothing and regression."""

    name: Literal["ar"] = "ar"

    title: ClassVar = N_("Autoregression")
    order_in_list: ClassVar = 770
    summary: ClassVar = N_("Forecasts a series by a weighted sum of its past values or changes.")
    formula: ClassVar = r"a(k) = b + \sum_{i=1}^{L} w_i \, y(k - i)"
    template: ClassVar = "ar"

    def design(self, request: DesignRequest) -> Design:
        network = request.network or self.network_for(request.data)
        whole = filled(network, linear_link(History.of(request.data)))
        return Design(whole, method=[_("The linear model is an autoregression.")])


def linear_link(history: History) -> list[np.ndarray]:
    """The coded weights and biases of the linear model."""
    slopes = np.zeros((len(history.own_lags), history.inputs.shape[1]))
    intercepts = np.zeros(len(slopes))
    for output, own in enumerate(history.own_lags):
        values, lags, units = history.targets[:, output], np.array(list(own)), list(own.values())
        if not own or not history.are_changes[output]:
            centres, spreads = history.inputs.mean(axis=0), history.inputs.std(axis=0)
            spreads = np.where(spreads > 0, spreads, np.inf)
            penalties = np.full(centres.size, 0.1)
            penalties[units] *= lags
            standard = (history.inputs - centres) / spreads
            slopes[output] = _ridge(standard, values - values.mean(), penalties) / spreads
            intercepts[output] = values.mean() - slopes[output] @ centres
            continue
        past, is_known = history.inputs[:, units], history.is_known[:, units]
        places = np.arange(1, values.size + 1)
        drift = np.average(values, weights=places * places[::-1])
        options = -(np.arange(0, 1, 0.05)[:, None] ** lags) * (1 - (lags / (lags.max() + 1)) ** 2)
        errors = values - drift - options @ np.where(is_known, past - drift, 0).T
        smoothing = options[np.argmin((errors**2).sum(axis=1))]
        half = values.mean() / 2
        penalties = np.where(lags <= 4, 2 * lags, 1e9) * (values.var() or 1)
        regression = _ridge(np.where(is_known, past - half, 0), values - half, penalties)
        slopes[output, units] = (smoothing + regression) / 2
        intercepts[output] = (drift * (1 - smoothing.sum()) + half * (1 - regression.sum())) / 2
    return history.coded_link(slopes, intercepts)


def _ridge(inputs: np.ndarray, targets: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    return np.linalg.solve(inputs.T @ inputs + np.diag(penalties), inputs.T @ targets)
