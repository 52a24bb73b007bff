"""The automatic fit of a plant, on plants whose structure is known."""

import numpy as np
import pytest
from scipy.optimize import least_squares
from scipy.signal import lfilter

import annsim
from annsim.analysis.families.plants import steady_outputs, step_response
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.sequences.timeline import Timeline
from annsim.data.split import Split
from annsim.job_control import JobControl
from annsim.project.compared_models import model_in_use, untrained
from annsim.project.runs.trainer import train
from annsim.project.values.model_table import BEST, LAST_VALUE, LINEAR, MEAN
from annsim.studies.fitting import plant_fit
from annsim.studies.fitting.plant_orders import found_lags
from annsim.studies.fitting.plant_trials import ArxTrials, Orders
from annsim.studies.fitting.set_up import set_up
from tests.benchmarks.made_plants import TUNED, steps

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def log(n_rows=600, noise=0.1, delay=3, seed=0):
    """y(k) = 0.8·y(k−1) + 0.4·u(k−delay), whose gain is 2."""
    random = np.random.default_rng(seed)
    u = steps(random, n_rows, -1, 1, 8)
    y = lfilter([0] * delay + [0.4], [1, -0.8], u)
    return {"u": u, "y": y + noise * random.normal(size=n_rows)}


def fitted(rows, target="y", **options):
    project = annsim.fit(rows, target, **{"lags": "auto", "task": "regression"} | options)
    return project, model_in_use(project)


@pytest.mark.parametrize(("delay", "noise"), [(0, 0.1), (3, 0), (25, 0.1), (90, 0.1)])
def test_the_order_delay_and_gain_of_a_linear_plant_are_found(delay, noise):
    project, model = fitted(log(delay=delay, noise=noise))
    assert (model.key, model.lags) == (LINEAR, {"u": (delay,), "y": (1,)})
    assert step_response(project).gain == pytest.approx(2, rel=0.03)
    assert [each.key for each in project.model_table.models] == [MEAN, LAST_VALUE, LINEAR, BEST]
    # Rows whose delayed input was never logged are not held against the model.
    errors = model.answers[:, 0] - log(delay=delay, noise=noise)["y"][project.model_table.rows]
    assert errors.std() <= 1.15 * noise + 1e-6


def found(rows):
    data = Dataset.prepare(set_up(rows, "y", lags="auto"), Split(validation=0, test=0))
    return found_lags(data.standardised(), 1, JobControl())


def noisy(numerator, poles, n_rows=1000, longest_hold=10, seed=1):
    """A linear plant's log with 5% of sensor noise."""
    random = np.random.default_rng(seed)
    u = steps(random, n_rows, -1, 1, longest_hold)
    y = lfilter(numerator, np.poly(poles).real, u)
    return {"u": u, "y": y + 0.05 * y.std() * random.normal(size=n_rows)}


@pytest.mark.parametrize(
    ("numerator", "poles"),
    [
        ([0, 1, 0.5], 0.97 * np.exp([0.3j, -0.3j])),
        ([0, -1, 1.3], [0.9, 0.6]),
        ([0, 0, 1], [0.8] * 3),
    ],
    ids=["lightly damped", "inverse response", "third order"],
)
def test_sensor_noise_does_not_raise_the_orders(numerator, poles):
    true = {"u": tuple(np.flatnonzero(numerator)), "y": tuple(range(1, len(poles) + 1))}
    assert found(noisy(numerator, poles)) == true


def test_the_trials_error_is_that_of_a_plain_free_run():
    u, y = log(200).values()
    trials = ArxTrials(y, [u[:, None]], Timeline.of([Column(name="y", values=y)]), [1], 3, False)

    def free_errors(w):
        return lfilter([1], [1, -w[0]], w[1] * u[:-3] + w[2], zi=[w[0] * y[2]])[0] - y[3:]

    least = np.sqrt(np.mean(least_squares(free_errors, [0.5, 0.5, 0]).fun ** 2))
    assert trials.error(Orders((1,), ((3,),))) == pytest.approx(least, rel=1e-3)


def test_a_slow_plant_with_sensor_noise_gets_a_stable_model():
    project, model = fitted(noisy([0, 0, 8e-4], [0.98, 0.96], 1000, longest_hold=150))
    assert model.key == LINEAR
    assert step_response(project).gain == pytest.approx(1, rel=0.05)


def test_an_integrating_plant_gets_a_model_that_ramps_at_its_rate():
    project, model = fitted(noisy([0, 0, 0.1], [1], 600))
    step = step_response(project, levels=(0, 1))
    assert (model.key, model.lags["u"][0]) == (LINEAR, 2)
    assert np.diff(step.outputs)[15:35] == pytest.approx(0.1, rel=0.1)


@pytest.mark.parametrize("first_row", [5, 80])
def test_one_step_gives_the_dead_time_and_the_gain(first_row):
    u = np.where(np.arange(200) < first_row, 40.0, 60.0)
    y = 100 + lfilter([0] * 6 + [0.1], [1, -0.95], u - 40)
    project, model = fitted({"u": u, "y": y + 0.3 * np.random.default_rng(1).normal(size=200)})
    assert (model.key, model.lags) == (LINEAR, {"u": (6,), "y": (1,)})
    assert step_response(project).gain == pytest.approx(2, rel=0.03)


def test_a_network_that_runs_away_is_not_delivered(monkeypatch):
    monkeypatch.setattr(plant_fit, "runs_away", lambda project: len(project.network.layers) > 2)
    project, model = fitted(TUNED["saturating sensor"].record(0, 200))
    assert model.key == LINEAR
    assert "runs away" in project.model_table.model(BEST).method[-1]


def test_a_network_learns_a_dead_zone_and_training_again_gives_the_same_weights():
    project, model = fitted(TUNED["valve with a dead zone"].record(0, 600), seed=3)
    curve = steady_outputs(project)
    assert model.key == BEST
    true = 5 * np.sign(curve.levels) * (abs(curve.levels) - 0.4).clip(0)
    assert curve.outputs == pytest.approx(true, abs=0.25)
    for each in project.model_table.models:
        again = train(untrained(project, project.model_table, each))
        assert np.array_equal(again.weights, each.weights)


def test_the_user_s_lags_are_kept():
    project, _model = fitted(log(), lags={"u": [2, 3], "y": 3})
    for key in LINEAR, BEST:
        assert project.model_table.model(key).lags == {"u": (2, 3), "y": (1, 2, 3)}


def test_each_input_gets_its_own_delay_and_a_useless_one_is_dropped():
    rows, random = log(), np.random.default_rng(5)
    is_open = steps(random, 600, 0, 1, 20) < 0.5
    rows |= {"valve": np.where(is_open, "open", "shut").tolist(), "idle": log(seed=9)["u"]}
    rows["y"] = rows["y"] + lfilter([0] * 7 + [0.3], [1, -0.8], is_open)
    _project, model = fitted(rows)
    assert model.lags == {"u": (3,), "y": (1,), "valve": (7,), "idle": ()}
    assert "does not use idle" in model.method[-1]


def test_two_targets_of_several_experiments_with_gaps_train_one_model():
    parts = [log(150, seed=seed) for seed in range(4)]
    rows = {name: np.concatenate([part[name] for part in parts]) for name in "uy"}
    rows["z"] = np.concatenate([lfilter([0, -0.5], [1, -0.5], part["u"]) for part in parts])
    rows["run"] = np.repeat(list("abcd"), 150).tolist()
    rows["y"][[40, 41, 200, *range(330, 345)]] = np.nan
    project, _model = fitted(rows, ["y", "z"], group="run")
    assert step_response(project, "u", "y").gain == pytest.approx(2, rel=0.05)
    assert step_response(project, "u", "z").gain == pytest.approx(-1, rel=0.05)


def test_a_table_that_is_no_sequence_gets_a_model_without_a_past():
    u, v, noise = np.random.default_rng(0).uniform(-1, 1, (3, 300))
    project, model = fitted({"u": u, "v": v, "y": u * v + 0.02 * noise})
    assert (model.key, model.lags) == (BEST, {"u": (0,), "v": (0,), "y": ()})
    assert project.predict({"u": [0.5], "v": [-0.8]}) == pytest.approx([-0.4], abs=0.03)


@pytest.mark.parametrize("constant", ["u", "y"])
def test_a_constant_column_gives_a_model_that_stays_at_the_mean(constant):
    rows = log(200) | {constant: np.full(200, 1.5)}
    _project, model = fitted(rows, inputs=["u"])
    assert model.key == LINEAR
    assert np.median(model.answers) == pytest.approx(rows["y"].mean(), abs=0.2)


@pytest.mark.parametrize("n_rows", [3, 5, 12, 25])
def test_very_few_rows_give_a_linear_model(n_rows):
    rows = {name: values[20:] for name, values in log(n_rows + 20, delay=1).items()}
    project, model = fitted(rows)
    assert model.key == LINEAR
    assert project.model_table.model(BEST) is None
