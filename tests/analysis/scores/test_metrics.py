import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import mannwhitneyu

import annsim
from annsim.analysis.scores.classes import roc_curve, scores_by_class
from annsim.analysis.scores.formulas import class_scores, regression_scores
from annsim.analysis.scores.metrics import compare, error_histogram
from annsim.data.split import Subset
from annsim.studies.fitting.fit import build

ACTUAL, PREDICTED = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 0, 1])
STRENGTHS = np.eye(4)[PREDICTED]  # the fourth class is neither there nor predicted


def test_precision_recall_and_f1_match_a_count_by_hand():
    scores = scores_by_class(ACTUAL, PREDICTED, STRENGTHS)
    assert scores["precision"] == pytest.approx([2 / 3, 1 / 3, 0, np.nan], nan_ok=True)
    assert scores["recall"] == pytest.approx([2 / 3, 1 / 2, 0, np.nan], nan_ok=True)
    assert scores["f1"] == pytest.approx([2 / 3, 2 / 5, 0, np.nan], nan_ok=True)
    assert class_scores(ACTUAL, PREDICTED, STRENGTHS)["recall"] == pytest.approx(7 / 18)


def test_the_area_under_roc_is_the_mann_whitney_statistic_even_with_ties():
    random = np.random.default_rng(0)
    is_own = random.random(200) < 0.3
    strength = np.round(is_own + random.normal(size=200))
    pairs_won = mannwhitneyu(strength[is_own], strength[~is_own]).statistic
    area = roc_curve(is_own, strength).area
    assert area == pytest.approx(pairs_won / (is_own.sum() * (~is_own).sum()))
    assert np.isnan(roc_curve(is_own | True, strength).area)


def test_the_baseline_is_least_squares_on_the_training_rows():
    random = np.random.default_rng(0)
    x = random.normal(size=(80, 2))
    y = x[:, 0] ** 2 + 3 * x[:, 1]
    project = build(x, y)
    training, test = (project.data.rows(subset) for subset in (Subset.training, Subset.test))
    design = np.column_stack([x, np.ones(80)])
    errors = y[test] - design[test] @ np.linalg.lstsq(design[training], y[training])[0]
    found = annsim.baseline_metrics(project)["y"]["test"]
    assert found["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_the_baseline_for_classes_is_logistic_regression():
    random = np.random.default_rng(0)
    x = random.normal(size=(45, 2))
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    y = (x @ [1, -2] + random.normal(size=45) > 0).astype(int)

    def cost(w):
        return np.logaddexp(0, (1 - 2 * y) * (x @ w[:2] + w[2])).sum() + w[:2] @ w[:2] / 2

    w = minimize(cost, np.zeros(3)).x
    found = annsim.baseline_metrics(build(x, y))["y"]["training"]
    assert found["accuracy"] == np.mean((x @ w[:2] + w[2] > 0) == y)
    assert found["auc"] == pytest.approx(roc_curve(y == 1, x @ w[:2]).area)


def test_the_histogram_counts_every_residual_in_its_subset():
    x = np.linspace(0, 1, 100)
    project = build(x[:, None], np.exp(x))
    edges, counts = error_histogram(compare(project, project.weights)[0])
    assert counts.sum(axis=1).tolist() == [70, 15, 15]
    assert edges[0] == -edges[-1]


def test_a_constant_prediction_has_no_correlation():
    predicted = np.full(150, 54.8)
    assert predicted.std() > 0  # by rounding
    assert regression_scores(np.linspace(13, 86, 150), predicted)["r"] is None
