"""The scores of some predictions, whichever model made them and whichever rows they are for."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from annsim.analysis.scores.classes import scores_by_class
from annsim.data.coding import ClassCoding, ColumnCoding
from annsim.data.split import Subset

Scores = dict[str, float | None]  # None where a score is undefined, as R is for a constant
LEAST_PROBABILITY = 1e-15  # so that one sure and wrong answer does not make the log loss infinite


@dataclass(frozen=True)
class ActualVsPredicted:
    """One target's actual and predicted values, or class numbers, on the rows that have one."""

    coding: ColumnCoding
    actual: np.ndarray
    predicted: np.ndarray
    subsets: np.ndarray
    rows: np.ndarray  # their places in the table
    strengths: np.ndarray  # for classes, a column for each: higher where the class is likelier
    probabilities: np.ndarray  # likewise, but they add up to 1
    # In a back-test, a row is listed for each run that reached it. This then tells those apart.
    entries: np.ndarray | None = None

    def only(self, chosen: np.ndarray) -> "ActualVsPredicted":
        """The comparison for the chosen rows only."""
        arrays: dict[str, Any] = {
            name: own for name, own in vars(self).items() if isinstance(own, np.ndarray)
        }
        return replace(self, **{name: own[chosen] for name, own in arrays.items()})

    @property
    def n_rows(self) -> int:
        """The number of different rows."""
        return self.rows.size if self.entries is None else np.unique(self.rows).size

    @property
    def residuals(self) -> np.ndarray:
        return self.actual - self.predicted

    def scores(self) -> dict[str, Scores]:
        """The scores of each subset that has rows."""
        parts = {subset.name: self.only(self.subsets == subset) for subset in Subset}
        return {name: part.pooled_scores() for name, part in parts.items() if part.rows.size}

    def pooled_scores(self) -> Scores:
        """The scores of all the rows together."""
        if isinstance(self.coding, ClassCoding):
            scores = class_scores(self.actual, self.predicted, self.strengths)
            scores |= finite_scores(
                {"log_loss": log_losses(self.actual, self.probabilities).mean()}
            )
        else:
            scores = regression_scores(self.actual, self.predicted)
        return {"rows": self.n_rows, **scores}


def finite_scores(scores: dict[str, float]) -> Scores:
    """The scores, with None for any that is not a finite number."""
    return {name: float(score) if np.isfinite(score) else None for name, score in scores.items()}


def regression_scores(actual: np.ndarray, predicted: np.ndarray) -> Scores:
    with np.errstate(all="ignore"):
        errors = np.abs(actual - predicted)
        mse = np.mean(errors**2)
        covariance = np.mean((actual - actual.mean()) * (predicted - predicted.mean()))
        # The variance of a constant can be a rounding error above 0.
        variance = actual.var() if np.ptp(actual) else 0.0
        deviation = predicted.std() if np.ptp(predicted) else 0.0
        scores = {
            "r": covariance / (np.sqrt(variance) * deviation),
            "r2": 1 - mse / variance,
            "mse": mse,
            "rmse": np.sqrt(mse),
            "mae": errors.mean(),
            "mape": 100 * np.mean(errors / np.abs(actual)),
            "max_error": errors.max(),
        }
    return finite_scores(scores)


def class_scores(actual: np.ndarray, predicted: np.ndarray, strengths: np.ndarray) -> Scores:
    """Accuracy, precision, recall, F1 and AUC.

    All but the accuracy are unweighted means over the classes that they are defined for.
    """
    by_class = scores_by_class(actual, predicted, strengths)
    scores = {"accuracy": np.mean(actual == predicted)}
    for name in ("precision", "recall", "f1", "auc"):
        defined = by_class[name][~np.isnan(by_class[name])]
        scores[name] = defined.mean() if defined.size else np.nan
    return finite_scores(scores)


def log_losses(actual: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """For each row, −ln of the probability that was given to its true class."""
    return -np.log(np.maximum(probabilities[np.arange(actual.size), actual], LEAST_PROBABILITY))
