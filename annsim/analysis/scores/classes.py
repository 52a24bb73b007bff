"""How well classes are told apart: confusion, precision and recall, and ROC curves."""

from typing import NamedTuple

import numpy as np


def confusion(actual: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """The confusion matrix: a row for each actual class, a column for each predicted class."""
    pairs = actual * n_classes + predicted
    return np.bincount(pairs, minlength=n_classes**2).reshape(n_classes, n_classes)


def scores_by_class(
    actual: np.ndarray, predicted: np.ndarray, strengths: np.ndarray
) -> dict[str, np.ndarray]:
    """Each score, for each class against all the others. NaN where it is undefined.

    `strengths` has a column for each class, which is the higher the likelier that class is.
    """
    n_classes = strengths.shape[1]
    n_actual, n_predicted, n_right = (
        np.bincount(numbers, minlength=n_classes)
        for numbers in (actual, predicted, actual[actual == predicted])
    )
    areas = [roc_curve(actual == number, strengths[:, number]).area for number in range(n_classes)]
    with np.errstate(invalid="ignore"):
        return {
            "rows": n_actual,
            # A class that is there but is never predicted counts as 0, so that the mean shows it.
            "precision": n_right / np.maximum(n_predicted, n_actual > 0),
            "recall": n_right / n_actual,
            "f1": 2 * n_right / (n_actual + n_predicted),
            "auc": np.array(areas),
        }


class Roc(NamedTuple):
    """A ROC curve: the false and true positive rates, as the threshold falls."""

    false_rate: np.ndarray
    true_rate: np.ndarray

    @property
    def area(self) -> float:
        """The area under the curve (AUC), or NaN for an empty curve.

        It is the probability that a row of the class outranks another row, with a tie counting
        half.
        """
        if not self.true_rate.size:
            return np.nan
        return float(np.trapezoid(self.true_rate, self.false_rate))


def roc_curve(is_own: np.ndarray, strength: np.ndarray) -> Roc:
    """The ROC curve of one class. It is empty if all the rows, or none, are of the class."""
    if is_own.all() or not is_own.any():
        return Roc(np.zeros(0), np.zeros(0))
    order = np.argsort(-strength)
    is_last_of_a_tie = np.append(strength[order][1:] != strength[order][:-1], True)
    passed = (np.cumsum(each[order])[is_last_of_a_tie] for each in (~is_own, is_own))
    return Roc(*(np.append(0, counts / counts[-1]) for counts in passed))
