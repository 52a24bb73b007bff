"""Intervals and flags, on made-up data whose noise and shape are known."""

import json

import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis

import annsim
from annsim.analysis.verdict import verdicts
from annsim.data.coding import NumberCoding
from annsim.data.column import Column
from annsim.project.edits import setup
from annsim.project.prediction.intervals import conformal_bound, error_band, interval
from annsim.project.prediction.region import NUMBER_BLUR, distances, training_region
from annsim.project.prediction.reliability import reliability_of
from annsim.studies.fitting.choosing import with_model_chosen, with_own_model
from annsim.studies.fitting.fit import build

pytestmark = pytest.mark.filterwarnings("ignore::annsim.CheckWarning")
Z_90 = 1.6449  # nine in ten normal errors are within this many deviations


def coding_of(values, transform=None):
    column = Column(name="y", role="target", values=values, transform=transform)
    return NumberCoding.fit(column, np.arange(values.size), "mapstd")


def line(n_rows, seed=0):
    """A plane over two inputs that go together, with noise of deviation 1."""
    random = np.random.default_rng(seed)
    a = random.uniform(0, 10, n_rows)
    b = a + random.normal(0, 0.5, n_rows)
    return {"a": a, "b": b, "y": 20 + 3 * a - b + random.normal(0, 1, n_rows)}


@pytest.fixture(scope="module")
def fitted():
    return annsim.fit(line(300), "y")


def test_the_bound_is_the_order_statistic_that_allows_for_one_more_row():
    assert conformal_bound(np.arange(99.0, 0, -1)) == 90
    assert conformal_bound(np.arange(1.0, 11)) == 10


@pytest.mark.parametrize("n_rows", [20, 100])
def test_intervals_hold_nine_in_ten_new_rows_even_with_heavy_tails(n_rows):
    random, shares = np.random.default_rng(0), []
    for _trial in range(200):
        predicted = random.normal(size=n_rows + 200)
        actual = predicted + random.standard_t(2, predicted.size) * np.exp(predicted / 2)
        target = coding_of(actual)
        band = error_band(target, actual[:n_rows], predicted[:n_rows])
        low, high = interval(target, band, predicted[n_rows:])
        shares.append(np.mean((low <= actual[n_rows:]) & (actual[n_rows:] <= high)))
    assert np.mean(shares) == pytest.approx(0.9, abs=0.015)


def test_the_width_follows_noise_that_grows_with_the_prediction():
    random = np.random.default_rng(1)
    predicted = random.uniform(10, 100, 20_000)
    actual = predicted * random.normal(1, 0.1, predicted.size)
    target, at = coding_of(actual), np.array([20.0, 50, 90])
    low, high = interval(target, error_band(target, actual, predicted), at)
    assert (high - low) / 2 == pytest.approx(Z_90 * 0.1 * at, rel=0.06)


def test_the_interval_of_a_logged_target_is_a_factor():
    random = np.random.default_rng(2)
    predicted = np.exp(random.uniform(0, 9, 20_000))
    actual = predicted * np.exp(random.normal(0, 0.5, predicted.size))
    target, at = coding_of(actual, "log"), np.array([3.0, 3000])
    low, high = interval(target, error_band(target, actual, predicted), at)
    assert high / at == pytest.approx(at / low)
    assert np.log(high / at) == pytest.approx([Z_90 * 0.5] * 2, rel=0.05)


def test_the_interval_of_a_positive_quantity_stops_at_0_unless_the_prediction_does_not():
    actual = np.random.default_rng(3).exponential(10, 200)
    target = coding_of(actual)
    low, _high = interval(target, error_band(target, actual, actual * 0 + 10), np.array([1.0, -4]))
    assert low.tolist() == [0, -4]


def test_too_few_errors_give_no_interval_and_no_error_gives_no_width():
    values = np.arange(9.0)
    assert error_band(coding_of(values), values[:8], values[:8] + 1) is None
    band = error_band(coding_of(values), values, values)
    assert np.array_equal(interval(coding_of(values), band, values), [values, values])


def test_a_fit_gives_intervals_as_wide_as_the_noise_and_flags_few_ordinary_rows(fitted):
    new = line(2000, seed=1)
    found = fitted.predict_columns(new)
    assert list(found) == ["y_predicted", "y_low", "y_high", "beyond_data", "remarks"]
    assert np.mean(found["y_high"] - found["y_predicted"]) == pytest.approx(Z_90, rel=0.15)
    assert 0 < found["beyond_data"].mean() < 0.06
    assert np.array_equal(found["beyond_data"], found["remarks"] != "")


def test_an_unseen_combination_is_flagged_though_each_input_is_in_range(fitted):
    found = fitted.predict_columns({"a": [5, 4, 12], "b": [5, 8, 12]})
    assert found["beyond_data"].tolist() == [False, True, True]
    assert "combination" in found["remarks"][1] and "a is outside" in found["remarks"][2]


def test_a_negative_prediction_of_a_positive_quantity_is_flagged():
    x = np.linspace(0, 1, 40)
    straight = annsim.fit({"x": x, "y": 1 + 1000 * x**4}, "y", hidden=0, rule="newlind")
    with pytest.warns(UserWarning, match="Row 1: The prediction is beyond the training values"):
        assert straight.predict({"x": [0.2, 0.5]})[0] < 0


def test_the_distance_is_that_of_mahalanobis():
    data = build(line(200), "y", split="100/0/0").dataset
    coded = data.inputs
    blurred = np.cov(coded.T, bias=True) + np.diag((NUMBER_BLUR * coded.std(axis=0)) ** 2)
    wanted = [mahalanobis(row, coded.mean(axis=0), np.linalg.inv(blurred)) ** 2 for row in coded]
    assert distances(training_region(data), coded) == pytest.approx(wanted)


def test_a_wide_table_flags_few_ordinary_rows_and_keeps_its_region_small():
    x = np.random.default_rng(4).normal(size=(560, 300))
    x[-1, 7] = 9
    project = annsim.fit(x[:60], x[:60, 0] > 0, rule="ridge", split="100/0/0")
    flags = project.predict_columns(x[60:])["beyond_data"]
    outside = ((x[60:] < x[:60].min(axis=0)) | (x[60:] > x[:60].max(axis=0))).any(axis=1)
    assert outside.mean() > 0.99 and flags[-1] and flags.mean() < 0.15
    assert len(reliability_of(project).region.axes) <= 20


def test_the_region_leaves_out_a_class_that_would_spell_out_its_one_row():
    kinds = ["rare"] + ["p", "q"] * 50
    data = build(line(101) | {"kind": kinds}, "y", split="100/0/0").dataset
    region = training_region(data)
    assert region.axes[:, :2].any() and not (region.axes * region.scales)[:, 2:].any()


def test_a_model_saved_without_its_rows_says_the_same_and_holds_none_of_them(fitted, tmp_path):
    fitted.save(tmp_path / "model.annsim", model_only=True)
    new = line(200, seed=2)
    found, wanted = (
        annsim.load(tmp_path / "model.annsim").predict_columns(new),
        fitted.predict_columns(new),
    )
    assert all(np.array_equal(found[name], wanted[name]) for name in wanted)
    stored = json.loads((tmp_path / "model.annsim").read_text())["reliability"]
    assert len(json.dumps(stored)) < 700


def test_intervals_belong_to_the_weights_that_they_were_measured_on(fitted):
    row = {"a": [5], "b": [5]}
    assert "y_low" not in setup.with_weights(fitted, fitted.weights * 1.01).predict_columns(row)
    mean = with_model_chosen(fitted, "mean").predict_columns(row)
    assert mean["y_high"] - mean["y_predicted"] > 5 * Z_90 / 2


def test_a_network_trained_by_hand_needs_enough_test_rows_or_else_folds():
    row = {"a": [5], "b": [5]}
    assert "y_low" in annsim.fit(line(200), "y", hidden=0).predict_columns(row)
    few = annsim.fit(line(60), "y", hidden=0)
    assert "y_low" not in few.predict_columns(row)
    scored = with_own_model(few)
    found, errors = scored.predict_columns(row), verdicts(scored)[0].own.found.residuals
    half_width = found["y_high"] - found["y_predicted"]
    assert half_width == pytest.approx(np.quantile(np.abs(errors), 0.9), rel=0.2)
