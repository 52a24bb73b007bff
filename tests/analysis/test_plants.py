"""A plant model's step response, steady outputs and residuals, against known plants."""

import numpy as np
import pytest
from scipy.signal import lfilter

import annsim
from annsim.analysis.families import plants
from annsim.analysis.families.plant_experiments import runs_away

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
LAGS = {"u": [2], "y": [1]}


def log(levels=None, n_rows=600, noise=0.0):
    """y(k) = 0.8·y(k−1) + 0.6·u(k−2) + 1, whose gain is 3."""
    random = np.random.default_rng(0)
    u = random.uniform(2, 6, n_rows) if levels is None else random.choice(levels, n_rows)
    u = np.repeat(u, 3)[:n_rows]
    return {
        "u": u,
        "y": lfilter([0, 0, 0.6], [1, -0.8], u) + 5 + noise * random.normal(size=n_rows),
    }


def fitted(rows, lags=LAGS, hidden=0, **options):
    options = {"rule": "trainlm", "split": "100", "task": "regression"} | options
    return annsim.fit(rows, "y", lags=lags, hidden=hidden, **options)


@pytest.mark.parametrize("has_rows", [True, False])
def test_a_first_order_plant_has_its_textbook_step_response_and_static_line(has_rows):
    project = fitted(log())
    project = project if has_rows else project.but(data=project.dataset.without_rows())
    step = plants.step_response(project, levels=(3, 5))
    assert step.outputs == pytest.approx(14 + 6 * (1 - 0.8 ** (step.steps - 1).clip(0)), abs=1e-4)
    assert step.gain == pytest.approx(3, abs=1e-4)
    assert step.settling_steps == 1 + np.ceil(np.log(0.02) / np.log(0.8))
    curve = plants.steady_outputs(project)
    assert curve.outputs == pytest.approx(5 + 3 * curve.levels, abs=1e-4)
    assert plants.signal_warnings(project) == []
    assert (plants.residual_correlations(project) is not None) == has_rows


def test_each_input_is_stepped_while_the_others_stay_put():
    rows, random = log(), np.random.default_rng(1)
    is_open = random.random(600) < 0.3
    rows |= {"valve": np.where(is_open, "open", "shut").tolist()}
    rows["y"] = rows["y"] + lfilter([0, -0.4], [1, -0.8], is_open)
    project = fitted(rows, LAGS | {"valve": [1]})
    assert plants.plant_inputs(project) == ["u", "valve"]
    curve = plants.steady_outputs(project, "valve")
    resting = 5 + 3 * np.median(rows["u"])
    assert dict(zip(curve.labels, curve.outputs, strict=True)) == pytest.approx(
        {"open": resting - 2, "shut": resting}, abs=1e-3
    )


def test_a_recurrent_network_has_a_gain_too():
    project = fitted(log(), {"u": [0]}, 4, template="elman", epochs=100)
    assert plants.step_response(project).gain == pytest.approx(3, rel=0.1)


def test_residuals_are_correlated_with_the_input_only_if_dynamics_are_missed():
    def share_outside(test):
        return np.mean(abs(test.values) > test.limit)

    rows = log(noise=0.2)
    right = plants.residual_correlations(fitted(rows, free_run=True))
    assert right.are_of_free_run
    assert max(share_outside(right.own), share_outside(right.with_input)) < 0.05
    wrong = plants.residual_correlations(fitted(rows, {"u": [5], "y": [1]})).with_input
    assert wrong.lags[wrong.values.argmax()] == 2
    assert wrong.values.max() > 2 * wrong.limit


@pytest.mark.parametrize("jitter", [0, 0.02])
def test_a_two_level_signal_says_nothing_of_the_inputs_between(jitter):
    rows = log([2.0, 6.0])
    rows["u"] = rows["u"] + jitter * np.random.default_rng(1).normal(size=600)
    project = fitted(rows)
    (sentence,) = plants.signal_warnings(project)
    assert ("hardly ever" if jitter else "only 2 levels") in sentence
    assert plants.steady_outputs(project).is_tested.mean() < 0.1


@pytest.mark.parametrize("levels", [[0.0, 1.0], [2.0, 4.0, 6.0]])
def test_only_the_levels_of_a_signal_count_as_tested(levels):
    project = fitted(log(levels))
    curve = plants.steady_outputs(project)
    assert curve.levels[curve.is_tested] == pytest.approx(levels)
    assert f"only {len(levels)} levels" in plants.signal_warnings(project)[0]


def test_the_residuals_correlations_are_numpy_s():
    rows = log(noise=0.2)
    y, u = rows["y"], rows["u"]
    terms = np.column_stack([y[1:-1], u[:-2], np.ones(598)])
    errors = y[2:] - terms @ np.linalg.lstsq(terms, y[2:], rcond=None)[0]
    found = plants.residual_correlations(fitted(rows))
    for test, other in (found.own, errors), (found.with_input, u[2:]):
        sums = np.correlate(errors, other - other.mean(), "full")[597 + test.lags]
        assert test.values == pytest.approx(sums / 598 / errors.std() / other.std(), abs=0.015)
    assert found.own.values[0] < -0.3  # sensor noise enters two one-step errors, with either sign


def test_a_slow_plant_is_given_as_long_to_settle_as_its_log():
    u = np.repeat(np.random.default_rng(0).uniform(2, 6, 24), 500)
    project = fitted({"u": u, "y": lfilter([0, 0, 0.003], [1, -0.999], u)})
    step, curve = plants.step_response(project), plants.steady_outputs(project)
    assert step.gain == pytest.approx(3, rel=1e-3)
    assert step.settling_steps == pytest.approx(np.log(0.02) / np.log(0.999), rel=0.01)
    assert curve.outputs == pytest.approx(3 * curve.levels, rel=1e-3)


def test_a_curve_that_turns_back_and_a_model_that_never_settles_are_named():
    u = log()["u"]
    humped = fitted({"u": u, "y": lfilter([0, 0, 1], [1, -0.5], -((u - 5) ** 2))}, hidden=4)
    assert plants.steady_outputs(humped).turning_level == pytest.approx(5, abs=0.15)
    assert "turns back" in plants.signal_warnings(humped)[0]
    tank = fitted({"u": u, "y": lfilter([0, 0, 1], [1, -1], u - 4)})
    assert "never settles" in plants.signal_warnings(tank)[0]
    assert np.isnan(plants.step_response(tank).gain)
    ramp = plants.step_response(tank, levels=(4, 5))
    assert ramp.outputs - ramp.outputs[0] == pytest.approx((ramp.steps - 1).clip(0), abs=0.01)
    assert runs_away(tank) and not runs_away(humped)
