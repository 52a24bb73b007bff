"""How good a model is, for each target and subset, in the data's own units."""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.clustering import cluster_scores
from annsim.data.coding import ClassCoding, ColumnCoding
from annsim.data.dataset import Subset
from annsim.project.clusters import cluster_layer
from annsim.project.faults import check_runnable, learned_targets
from annsim.project.prediction import decoded_outputs, output_codings
from annsim.project.project import Project

Scores = dict[str, float | None]  # None where a score is undefined, as R is for a constant


@dataclass(frozen=True)
class Comparison:
    """One target's actual and predicted values, or class numbers, on the rows that have one."""

    coding: ColumnCoding
    actual: np.ndarray
    predicted: np.ndarray
    subsets: np.ndarray

    def scores(self) -> dict[str, Scores]:
        score = class_scores if isinstance(self.coding, ClassCoding) else regression_scores
        chosen = {subset.name: self.subsets == subset for subset in Subset}
        return {
            name: {"rows": int(rows.sum()), **score(self.actual[rows], self.predicted[rows])}
            for name, rows in chosen.items()
            if rows.any()
        }


def compare(project: Project, weights: np.ndarray) -> list[Comparison]:
    check_runnable(project)
    data = project.data
    assert data is not None
    if not learned_targets(project):
        return []
    predictions = decoded_outputs(project, weights, data.inputs)
    comparisons = []
    for coding, column, predicted in zip(
        data.coding.targets, data.table.targets, predictions, strict=True
    ):
        actual = coding.class_numbers(column) if isinstance(coding, ClassCoding) else column.values
        rows = data.usable
        comparisons.append(Comparison(coding, actual[rows], predicted[rows], data.subsets[rows]))
    return comparisons


def metrics(project: Project) -> dict[str, dict[str, Scores]]:
    """The scores of the kept weights, by target (or output) and then by subset."""
    if layer := cluster_layer(project):
        check_runnable(project)
        return {"cluster": cluster_scores(project, layer)}
    if not learned_targets(project):
        return {} if project.stage.rule.has_states else _output_statistics(project)
    return {each.coding.name: each.scores() for each in compare(project, project.kept_weights)}


def _output_statistics(project: Project) -> dict[str, dict[str, Scores]]:
    """With no target there is nothing to be right about, so each output is only described."""
    check_runnable(project)
    data = project.data
    assert data is not None
    found = decoded_outputs(project, project.kept_weights, data.inputs)
    chosen = {subset.name: rows for subset in Subset if (rows := data.rows(subset)).size}
    return {
        coding.name: {name: _described(values[rows]) for name, rows in chosen.items()}
        for coding, values in zip(output_codings(project), found, strict=True)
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


def class_scores(actual: np.ndarray, predicted: np.ndarray) -> Scores:
    return {"accuracy": float(np.mean(actual == predicted))}


def confusion(actual: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts, with a row for each actual class and a column for each predicted one."""
    pairs = actual * n_classes + predicted
    return np.bincount(pairs, minlength=n_classes**2).reshape(n_classes, n_classes)
