"""Logs that were made under feedback, and what the verdict says beside a model's error."""

import numpy as np
import pytest
from scipy.signal import chirp, lfilter

from annsim.analysis.families.control_verdict import control_warnings
from annsim.analysis.families.feedback_loops import feedback_loops
from annsim.analysis.families.plants import signal_warnings, step_response
from annsim.analysis.sequences.plant_charts import plant_charts
from annsim.analysis.verdict import verdicts
from annsim.data.dataset import Dataset
from annsim.data.split import Split
from annsim.errors import InputError
from annsim.job_control import JobControl
from annsim.project.values.model_table import LINEAR
from annsim.studies.bench_sources import open_bench
from annsim.studies.fitting.plant_orders import found_lags
from annsim.studies.fitting.set_up import set_up
from tests.studies.test_plant_fit import fitted, found, log

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
N_ROWS = 800


def controlled(levels=(0,), ki=0.05, late=0, dither=0, sign=1):
    """y(k) = 0.9·y(k−1) ± 0.2·u(k−3), whose gain is ±2, disturbed and under PI control."""
    normal = np.random.default_rng(0).normal
    r = np.repeat(levels, N_ROWS // len(levels)).astype(float)
    loads = lfilter([1], [1, -0.9], normal(0, 0.1, N_ROWS))
    (x, y, u), integral = np.zeros((3, N_ROWS)), 0
    for k in range(3, N_ROWS):
        x[k] = 0.9 * x[k - 1] + sign * 0.2 * u[k - 3] + loads[k]
        y[k] = x[k] + normal(0, 0.2)
        error = r[k] - y[k - late]
        integral += ki * error
        u[k] = sign * (0.6 * error + integral) + normal(0, dither)
    rows = {"u": u.round(2) + 50, "y": y.round(2) + 150}
    return rows, r + 150


def loops_in(rows):
    return feedback_loops(
        Dataset.prepare(set_up(rows, "y", lags="auto"), Split(validation=0, test=0))
    )


LEVELS = (0, 8, -5, 3, -9, 6, -2, 9)


@pytest.mark.parametrize("has_set_point", [False, True])
def test_steps_of_the_set_point_give_the_plant_and_not_the_controller(has_set_point):
    rows, r = controlled(LEVELS)
    project, model = fitted(rows | ({"r": r} if has_set_point else {}))
    assert (model.key, model.lags["u"][0], model.lags.get("r", ())) == (LINEAR, 3, ())
    assert step_response(project).gain == pytest.approx(2, rel=0.2)
    assert "u is set by feedback from y" in verdicts(project)[0].sentence
    assert "cannot identify" not in verdicts(project)[0].sentence


@pytest.mark.parametrize("sign", [1, -1])
def test_a_log_at_one_set_point_is_said_not_to_identify_the_plant(sign):
    project, model = fitted(controlled(sign=sign)[0])
    assert 0 not in model.lags["u"]
    assert sign * np.diff(step_response(project).outputs).sum() > 0
    assert "cannot identify the plant: u is set by feedback" in verdicts(project)[0].sentence
    assert "feedback" in plant_charts(project, "u", "y").step.remark
    assert "cannot identify" in control_warnings(open_bench(project))[0]


@pytest.mark.parametrize(
    "options", [{"late": 1}, {"dither": 1}, {"ki": 0, "levels": LEVELS}, {"ki": 0.005}], ids=str
)
def test_other_controllers_are_noticed(options):
    (loop,) = loops_in(controlled(**options)[0])
    assert (loop.input, loop.sign) == ("u", 1)


def test_a_lag_0_that_the_user_gives_is_kept_with_a_warning():
    project, model = fitted(controlled(LEVELS)[0], lags={"u": [0, 1], "y": [1]})
    assert model.lags["u"] == (0, 1)
    assert "learns the controller" in signal_warnings(project)[0]


@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.parametrize("signal", ["white", "slow", "walk", "chirp"])
def test_an_open_loop_keeps_a_true_lag_0(signal, noise):
    white, errors = np.random.default_rng(2).normal(size=(2, N_ROWS))
    u = {
        "white": white,
        "slow": lfilter([1], [1, -0.9], white),
        "walk": white.cumsum(),
        "chirp": chirp(np.arange(N_ROWS), 0.001, N_ROWS, 0.1),
    }[signal]
    y = lfilter([0.4], [1, -0.8], u)
    rows = {"u": u, "y": y + noise * y.std() * errors}
    assert loops_in(rows) == []
    assert found(rows)["u"][0] == 0


def test_an_input_with_no_effect_is_named_by_the_verdict_and_the_bench():
    project, _model = fitted(log(200) | {"y": np.sin(np.arange(200) / 5)})
    assert "no direct effect of u on y" in verdicts(project)[0].sentence
    with pytest.raises(InputError, match="no effect of u on y"):
        open_bench(project)


def test_a_second_target_gets_lag_1_in_place_of_lag_0():
    rows = controlled(LEVELS)[0]
    rows["z"] = lfilter([0.4], [1, -0.8], rows["u"] - 50)
    data = Dataset.prepare(set_up(rows, ["y", "z"], lags="auto"), Split(validation=0, test=0))
    assert found_lags(data.standardised(), 1, JobControl())["u"][0] == 1
