"""How good a model is, for each target and subset, in the data's own units."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annsim.analysis.scores.baseline import is_affordable, linear_model
from annsim.analysis.scores.classes import scores_by_class
from annsim.analysis.scores.clustering import cluster_scores
from annsim.analysis.scores.sequences import sequence_scores
from annsim.data.coding import ClassCoding, ColumnCoding
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.project.faults import check_runnable
from annsim.project.model import Model, cluster_layer, learned_targets
from annsim.project.prediction.forecast import can_run_free
from annsim.project.project import Project
from annsim.rules.problems import Problem, Settling

Scores = dict[str, float | None]  # None where a score is undefined, as R is for a constant
ByTarget = dict[str, dict[str, Scores]]  # by target, and then by subset
MOST_BINS = 31


@dataclass(frozen=True)
class ActualVsPredicted:
    """One target's actual and predicted values, or class numbers, on the rows that have one."""

    coding: ColumnCoding
    actual: np.ndarray
    predicted: np.ndarray
    subsets: np.ndarray
    rows: np.ndarray  # their places in the table
    strengths: np.ndarray  # for classes, a column for each: higher where the class is likelier

    def only(self, chosen: np.ndarray) -> "ActualVsPredicted":
        """The comparison for the chosen rows only."""
        columns = (self.actual, self.predicted, self.subsets, self.rows, self.strengths)
        return ActualVsPredicted(self.coding, *(column[chosen] for column in columns))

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
        else:
            scores = regression_scores(self.actual, self.predicted)
        return {"rows": self.rows.size, **scores}


def compare(project: Project, weights: np.ndarray) -> list[ActualVsPredicted]:
    """Each learned target's actual values, beside the predictions of these weights."""
    check_runnable(project)
    data = project.dataset
    if not learned_targets(project):
        return []
    model, rows = Model.of(project, weights), np.flatnonzero(data.usable)
    outputs, comparisons = model.outputs(data.inputs)[rows], []
    targets = zip(
        data.coding.target_units(), data.table.targets, model.decode(outputs), strict=True
    )
    for (coding, at), column, predicted in targets:
        units = outputs[:, at]
        if isinstance(coding, ClassCoding):
            actual = coding.class_numbers(column)
            strengths = units if coding.width > 1 else np.hstack([-units, units])
        else:
            actual, strengths = column.values, units[:, :0]
        subsets = data.subsets[rows]
        comparisons.append(
            ActualVsPredicted(coding, actual[rows], predicted, subsets, rows, strengths)
        )
    return comparisons


def metrics(project: Project) -> ByTarget:
    """The scores of the kept weights, by target (or output) and then by subset."""
    if layer := cluster_layer(project):
        check_runnable(project)
        return {"cluster": cluster_scores(project, layer)}
    if not learned_targets(project):
        kinds = project.stage.rule.problem.__mro__
        return next(SCORERS[kind] for kind in kinds if kind in SCORERS)(project)
    scores = {each.coding.name: each.scores() for each in compare(project, project.kept_weights)}
    for target, by_subset in sequence_scores(project).items() if can_run_free(project) else ():
        for subset, more in by_subset.items():
            scores[target][subset] |= more
    return scores


def baseline_metrics(project: Project) -> ByTarget:
    """The `metrics` of a linear model of the same data.

    Empty if there are no targets, or if the table is so large that fitting would be slow.
    """
    data = project.data
    if not (data and learned_targets(project) and data.rows(Subset.training).size):
        return {}
    try:
        return metrics(linear_model(data)) if is_affordable(data) else {}
    except InputError:  # as for values that are too small to standardise
        return {}


def _output_statistics(project: Project) -> ByTarget:
    """The mean and variance of each output, since with no target there is no error to measure."""
    check_runnable(project)
    data, model = project.dataset, Model.of(project)
    chosen = {subset.name: rows for subset in Subset if (rows := data.rows(subset)).size}
    return {
        coding.name: {name: _described(values[rows]) for name, rows in chosen.items()}
        for coding, values in zip(model.answer_codings, model.predict(data.inputs), strict=True)
    }


# How each kind of problem without targets is scored. A kind that is not here is scored as its base
# class is.
SCORERS: dict[type[Problem], Callable[[Project], ByTarget]] = {
    Problem: _output_statistics,
    Settling: lambda _project: {},
}


def _described(values: np.ndarray) -> Scores:
    with np.errstate(all="ignore"):
        return {"rows": values.size, **_finite({"mean": values.mean(), "variance": values.var()})}


def _finite(scores: dict[str, float]) -> Scores:
    return {name: float(score) if np.isfinite(score) else None for name, score in scores.items()}


def regression_scores(actual: np.ndarray, predicted: np.ndarray) -> Scores:
    with np.errstate(all="ignore"):
        errors = np.abs(actual - predicted)
        mse = np.mean(errors**2)
        covariance = np.mean((actual - actual.mean()) * (predicted - predicted.mean()))
        scores = {
            "r": covariance / (actual.std() * predicted.std()),
            "r2": 1 - mse / actual.var(),
            "mse": mse,
            "rmse": np.sqrt(mse),
            "mae": errors.mean(),
            "mape": 100 * np.mean(errors / np.abs(actual)),
            "max_error": errors.max(),
        }
    return _finite(scores)


def class_scores(actual: np.ndarray, predicted: np.ndarray, strengths: np.ndarray) -> Scores:
    """Accuracy, precision, recall, F1 and AUC.

    All but the accuracy are unweighted means over the classes that they are defined for.
    """
    by_class = scores_by_class(actual, predicted, strengths)
    scores = {"accuracy": np.mean(actual == predicted)}
    for name in ("precision", "recall", "f1", "auc"):
        defined = by_class[name][~np.isnan(by_class[name])]
        scores[name] = defined.mean() if defined.size else np.nan
    return _finite(scores)


def error_histogram(comparison: ActualVsPredicted) -> tuple[np.ndarray, np.ndarray]:
    """A histogram of the residuals: bin edges symmetric about 0, and each subset's counts."""
    residuals = np.clip(np.nan_to_num(comparison.residuals), -1e150, 1e150)
    reach = max(np.abs(residuals).max(), 1e-150) if residuals.any() else 1.0
    n_bins = min(2 * int(np.sqrt(residuals.size) / 2) + 5, MOST_BINS)  # odd
    edges = np.linspace(-reach, reach, n_bins + 1)
    counts = [np.histogram(residuals[comparison.subsets == each], edges)[0] for each in Subset]
    return edges, np.array(counts)
