"""How good a model is, for each target and subset, in the data's own units."""

from collections.abc import Callable

import numpy as np

from annsim.analysis.scores.baseline import is_affordable, linear_model
from annsim.analysis.scores.clustering import cluster_scores
from annsim.analysis.scores.control import trial_metrics
from annsim.analysis.scores.formulas import ActualVsPredicted, Scores, finite_scores
from annsim.analysis.scores.held_out import held_out_predictions
from annsim.analysis.scores.horizon import horizon_scores
from annsim.analysis.scores.sequences import back_test_scores, sequence_scores
from annsim.data.coding import ClassCoding
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.project.compared_models import model_in_use, with_table_model
from annsim.project.faults import check_runnable
from annsim.project.model import Model, cluster_layer, learned_targets
from annsim.project.prediction.answers import answer_columns, answers_from
from annsim.project.prediction.forecast import can_run_free
from annsim.project.prediction.free_run import in_own_units
from annsim.project.project import Project
from annsim.project.values.model_table import LINEAR
from annsim.rules.control.problem import ClosedLoop
from annsim.rules.problems import Problem, Settling

ByTarget = dict[str, dict[str, Scores]]  # by target, and then by subset
MOST_BINS = 31


def compare(project: Project, weights: np.ndarray) -> list[ActualVsPredicted]:
    """Each learned target's actual values, beside the predictions of these weights."""
    check_runnable(project)
    data = project.dataset
    if not learned_targets(project):
        return []
    model, rows = Model.of(project, weights), np.flatnonzero(data.usable)
    outputs, comparisons = model.outputs(data.inputs)[rows], []
    decoded = in_own_units(data, model.decode(outputs), rows)
    targets = zip(data.coding.target_units(), data.table.targets, decoded, strict=True)
    answers, places = answers_from(model, outputs), answer_columns(model.targets)
    for ((coding, at), column, predicted), (_coding, own) in zip(targets, places, strict=True):
        units = outputs[:, at]
        if isinstance(coding, ClassCoding):
            actual = coding.class_numbers(column)
            strengths = units if coding.width > 1 else np.hstack([-units, units])
        else:
            actual, strengths = column.values, units[:, :0]
        subsets, probabilities = data.subsets[rows], answers[:, own][:, : strengths.shape[1]]
        comparisons.append(
            ActualVsPredicted(
                coding, actual[rows], predicted, subsets, rows, strengths, probabilities
            )
        )
    return comparisons


def metrics(project: Project) -> ByTarget:
    """The scores of the kept weights, by target (or output) and then by subset.

    A model from the table of models has learned from every row, unless the user set some aside.
    Its "test" scores are then those of its held-out predictions. A series' are one step ahead, with
    the free run over the horizon beside them; a plant's are all of its free runs.
    """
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
    if (model := model_in_use(project)) is not None and (table := project.model_table):
        for each in held_out_predictions(project, model):
            is_next = np.ones(each.rows.size, bool)
            if table.horizon and each.entries is not None:
                is_next = table.steps_ahead[each.entries] == 1
            if is_next.any():
                scores[each.coding.name].setdefault(
                    Subset.test.name, each.only(is_next).pooled_scores()
                )
    if model is not None and not project.dataset.rows(Subset.test).size:
        for horizon in horizon_scores(project):
            if horizon.subset is None:
                scores[horizon.target][Subset.test.name] |= back_test_scores(horizon)
    return scores


def baseline_metrics(project: Project) -> ByTarget:
    """The `metrics` of a linear model of the same data.

    Empty if there are no targets, or if the table is so large that fitting would be slow.
    """
    data = project.data
    if not (data and learned_targets(project) and data.rows(Subset.training).size):
        return {}
    if model_in_use(project) and (linear := with_table_model(project, LINEAR)):
        return metrics(linear)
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
    ClosedLoop: trial_metrics,
}


def _described(values: np.ndarray) -> Scores:
    with np.errstate(all="ignore"):
        return {
            "rows": values.size,
            **finite_scores({"mean": values.mean(), "variance": values.var()}),
        }


def error_histogram(comparison: ActualVsPredicted) -> tuple[np.ndarray, np.ndarray]:
    """A histogram of the residuals: bin edges symmetric about 0, and each subset's counts."""
    residuals = np.clip(np.nan_to_num(comparison.residuals), -1e150, 1e150)
    reach = max(np.abs(residuals).max(), 1e-150) if residuals.any() else 1.0
    n_bins = min(2 * int(np.sqrt(residuals.size) / 2) + 5, MOST_BINS)  # odd
    edges = np.linspace(-reach, reach, n_bins + 1)
    counts = [np.histogram(residuals[comparison.subsets == each], edges)[0] for each in Subset]
    return edges, np.array(counts)
