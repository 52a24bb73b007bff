import numpy as np
import pytest

from annsim.data.examples.generators import GaussianCloud
from annsim.engine.evaluate import outputs
from annsim.project.edits import setup
from annsim.project.templates.registry import example_for
from tests.rules.single_layer import after_each_step, matrix, one_layer
from tests.support import errors

COVARIANCE, AXIS, VARIANCE = np.array([[3, 1], [1, 2]]), np.array([0.8507, 0.5257]), 3.618


def cloud(rows=2000, covariance=COVARIANCE):
    """Gaussian points with exactly this covariance."""
    points = np.random.default_rng(0).normal(size=(rows, len(covariance)))
    white = np.linalg.qr(points - points.mean(axis=0)).Q * np.sqrt(rows)
    return white @ np.linalg.cholesky(covariance).T


def test_the_delta_rule_moves_by_the_error_times_the_input():
    stepped = one_layer("delta", [[2, -1]], [[3]], start=[1, 1, 0.5]).train(epochs=1)
    assert stepped.weights == pytest.approx([1 + 0.15 * 2, 1 - 0.15, 0.5 + 0.15])


def test_the_outstar_s_gap_shrinks_by_one_minus_lr_and_only_for_the_input_that_is_on():
    project = one_layer("outstar", [[1, 0], [0, 1]], [[2, -1], [0, 0]], order="trainc")
    weights = after_each_step(project, 8).reshape(-1, 2, 2)
    gaps = [2, -1] - weights[::2, :, 0]
    assert gaps == pytest.approx(np.outer(0.9 ** np.arange(5), [2, -1]))
    assert not weights[:, :, 1].any()


def test_only_an_instar_that_fires_moves_towards_the_input():
    layer = {"size": 2, "activation": "hardlim"}
    trained = one_layer("instar", [[2, 1]], start=[1, 0, -1, 0], layer=layer).train(epochs=5)
    assert [2, 1] - trained.weights[:2] == pytest.approx([0.9**5, 0.9**5])
    assert trained.weights[2:].tolist() == [-1, 0]
    assert errors(trained) == pytest.approx(2 * 0.81 ** np.arange(6))


def test_hebb_s_weights_never_shrink_and_the_run_ends_cleanly_past_the_limit():
    project = setup.with_settings(example_for("hebb"), {"goal": 1})  # which it has no use for
    assert (np.diff(np.linalg.norm(after_each_step(project, 200), axis=1)) >= 0).all()
    trained = project.train()
    assert trained.run.stopped_by == "diverged"
    assert 1e11 < trained.run.error == pytest.approx(np.linalg.norm(trained.weights))
    assert trained.run.error <= 1e12


def test_hebb_s_decay_takes_a_share_of_the_weights():
    project = one_layer("hebb", [[2, 1]], start=[1, -1], layer={"bias": False}, dr=0.1)
    assert project.train(epochs=1).weights == pytest.approx([0.9 + 0.02, -0.9 + 0.01])


@pytest.mark.parametrize("lr", [0, 0.01])
@pytest.mark.parametrize("rule", ["oja", "oja_nonlinear"])
def test_oja_finds_the_principal_axis_at_length_one_in_20_000_steps(rule, lr):
    points = cloud()
    weights = one_layer(rule, points, start=[0.05, -0.03], lr=lr, epochs=10).train().weights
    assert np.linalg.norm(weights) == pytest.approx(1, abs=0.001)
    assert abs(weights @ AXIS) / np.linalg.norm(weights) > 0.999
    assert np.mean((points @ weights) ** 2) == pytest.approx(VARIANCE, abs=0.01)


def test_oja_s_rate_starts_at_a_hundredth_for_that_cloud_and_halves_in_1000_steps():
    trained = one_layer("oja", cloud(500), start=[0.05, -0.03], epochs=4).train()
    assert errors(trained, "lr") == pytest.approx(0.01 / (1 + np.arange(5) / 2))
    assert trained.run.error == pytest.approx(1 - VARIANCE / 5, abs=0.01)


@pytest.mark.parametrize("scale", [1e-3, 1e4])
@pytest.mark.parametrize("order", ["trainr", "trainb"])
@pytest.mark.parametrize("rule", ["oja", "oja_nonlinear", "sanger"])
def test_the_automatic_rate_suits_data_of_any_size(rule, order, scale):
    trained = one_layer(rule, scale * cloud(200), start=[0.05, -0.03], order=order).train()
    assert abs(trained.weights @ AXIS) == pytest.approx(1, abs=0.01)


def test_oja_s_step_is_normalised_hebb_s_to_second_order():
    x, w = np.array([2.0, -1.0]), np.array([0.6, 0.8])

    def difference(lr):
        oja = after_each_step(one_layer("oja", [x, -x], start=w, lr=lr, order="trainc"), 1)[1]
        hebb = w + lr * (w @ x) * x
        return np.linalg.norm(oja - hebb / np.linalg.norm(hebb))

    assert difference(1e-3) / difference(1e-4) == pytest.approx(100, rel=0.01)


def test_nonlinear_oja_with_a_linear_neuron_is_oja():
    given = {"inputs": cloud(50), "start": [0.05, -0.03], "epochs": 3}
    oja = one_layer("oja", **given).train().weights
    linear = one_layer("oja_nonlinear", layer={"activation": "purelin"}, **given).train().weights
    assert np.array_equal(linear, oja)
    stepped = after_each_step(one_layer("oja_nonlinear", **given, lr=0.1, order="trainc"), 1)
    x, w = cloud(50)[0], stepped[0]
    assert stepped[1] - w == pytest.approx(0.1 * np.tanh(w @ x) * (x - (w @ x) * w))


def test_sanger_follows_its_formula_and_finds_the_components_in_order():
    covariance = np.array([[4, 1, 0.5], [1, 2, 0.3], [0.5, 0.3, 0.7]])
    points, start = cloud(1000, covariance), np.random.default_rng(1).uniform(-0.1, 0.1, (3, 3))
    project = one_layer("sanger", points, start=start, layer={"size": 3})
    step = np.diff(after_each_step(setup.with_settings(project, {"lr": 1, "order": "trainc"}), 1).T)
    y = start @ points[0]
    assert step.reshape(3, 3) == pytest.approx(
        np.outer(y, points[0]) - np.tril(np.outer(y, y)) @ start
    )
    axes = np.linalg.eigh(covariance).eigenvectors[:, ::-1]
    assert abs(matrix(project.train())[:, :3] @ axes) == pytest.approx(np.eye(3), abs=0.03)


def test_the_example_cloud_has_the_course_s_covariance():
    assert np.cov(GaussianCloud(rows=100_000).generate().inputs.T) == pytest.approx(
        COVARIANCE, abs=0.03
    )


def test_reward_and_penalty_teach_and_in_2000_trials():
    for seed in range(20):
        trained = setup.with_seed(example_for("reward_penalty"), seed).train()
        assert trained.run.memory.steps == 2000
        chances = outputs(trained.network, trained.weights, trained.data.inputs)[:, 0]
        assert (abs(chances - [0, 0, 0, 1]) < 0.05).all(), seed


def test_reward_penalty_hears_only_right_or_wrong():
    sure, faint = (
        one_layer("reward_penalty", [[0], [1]], targets, epochs=20).train().weights
        for targets in ([[0], [1]], [[0.49], [0.51]])
    )
    assert np.array_equal(sure, faint)
    # From p = ½ a reward gives ρ/2 and a penalty λρ/2, both towards the right action.
    project = one_layer("reward_penalty", [[0]], [[1]], layer={"start": "zeros"}, epochs=1)
    steps = {setup.with_seed(project, seed).train().weights[1] for seed in range(12)}
    assert sorted(steps) == pytest.approx([0.05 * 0.25, 0.25])
