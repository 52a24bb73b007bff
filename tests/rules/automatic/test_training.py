import numpy as np
import pytest

from annsim.job_control import JobControl
from annsim.network.model import Layer, Link, Network
from annsim.rules.automatic.training import trained_weights
from annsim.rules.second_order.bayesian import BayesianRegularisation
from annsim.rules.second_order.limited_memory import LimitedMemoryBfgs

LINE = Network(
    layers=(Layer(name="in", kind="input", size=3), Layer(name="out", bias=False)),
    links=(Link(source="in", target="out"),),
)
INPUTS = np.random.default_rng(0).normal(size=(40, 3))
TARGETS = INPUTS @ [[1.0], [-2.0], [0.5]] + np.random.default_rng(1).normal(0, 0.01, (40, 1))


def test_lbfgs_with_a_penalty_finds_the_ridge_solution():
    rule = LimitedMemoryBfgs(perf="sse", decay=7)
    weights = trained_weights(LINE, rule, np.zeros(3), INPUTS, TARGETS, 100, JobControl())
    ridge = np.linalg.solve(INPUTS.T @ INPUTS + 7 * np.eye(3), INPUTS.T @ TARGETS)
    assert weights == pytest.approx(ridge.ravel(), abs=1e-7)


def test_trainbr_finds_a_line_through_data_with_little_noise():
    rule = BayesianRegularisation()
    weights = trained_weights(LINE, rule, np.zeros(3), INPUTS, TARGETS, 30, JobControl())
    assert weights == pytest.approx([1, -2, 0.5], abs=0.01)


def test_a_cancelled_job_trains_no_further():
    control = JobControl()
    control.set()
    with pytest.raises(InterruptedError):
        trained_weights(LINE, LimitedMemoryBfgs(), np.zeros(3), INPUTS, TARGETS, 100, control)
