"""A rate for each weight, shrink-back, and the generalised criterion."""

import numpy as np
import pytest

from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.table import Table
from annsim.network.layout import Layout
from annsim.project.edits import setup
from annsim.project.file import load
from annsim.project.project import Project
from annsim.project.runs import past_runs
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.registry import TEMPLATES
from tests.engine.passes.test_passes import central_differences, reference_pass
from tests.support import dataset, errors, example_2_3, project_for

SUMMED = {"perf": "sse", "lr": 0.01, "goal": 0.02, "epochs": 3000}
COURSE = SUMMED | {"grad_scale": 0.5}


@pytest.mark.parametrize(
    ("rule", "settings"),
    [
        ("delta_delta", COURSE | {"gamma": 0}),
        ("delta_bar_delta", COURSE | {"a": 0, "b": 0}),
        ("gebp", SUMMED | {"lam": 1, "mu": 0}),
    ],
)
def test_an_improvement_that_is_switched_off_is_plain_descent(course, rule, settings):
    plain = example_2_3(course, "traingd", **COURSE).train()
    assert errors(example_2_3(course, rule, **settings).train()) == pytest.approx(errors(plain))


@pytest.mark.parametrize(
    ("rule", "settings", "key"),
    [
        ("delta_delta", COURSE, "delta_delta_grad_scale_0.5"),
        ("delta_bar_delta", COURSE, "delta_bar_delta_grad_scale_0.5"),
        ("gebp", SUMMED, "gebp"),
    ],
)
def test_each_takes_about_the_reference_number_of_epochs(course, rule, settings, key):
    trained = example_2_3(course, rule, **settings).train()
    expected = course["golden_trajectories"]["indicative_epochs_to_sse_0_02"][key]
    assert (trained.run.stopped_by, trained.epoch) == ("goal", pytest.approx(expected, rel=0.05))


def test_delta_delta_is_touchy_about_gamma(course):
    project = example_2_3(course, "delta_delta", **COURSE)
    assert project.train(gamma=1e-3).epoch == pytest.approx(157, rel=0.1)
    assert project.train(gamma=1e-2).run.stopped_by == "diverged"


def test_delta_bar_delta_s_rates_grow_linearly_shrink_geometrically_and_stay_positive(course):
    trainer = Trainer(example_2_3(course, "delta_bar_delta", **COURSE))
    rates = []
    for _ in range(120):
        trainer.advance(1)
        rates.append(trainer.snapshot().run.memory.vectors["lr"])
    before, after = np.array(rates[:-1]), np.array(rates[1:])
    grew, shrank = np.isclose(after, before + 0.001), np.isclose(after, 0.8 * before)
    assert grew.any() and shrank.any() and (grew | shrank).all() and after.min() > 0
    assert errors(trainer.snapshot(), "mean_lr")[1:] == pytest.approx(np.mean(rates, axis=1))


def test_the_rates_stay_within_their_bounds(course):
    trainer = Trainer(example_2_3(course, "delta_delta", gamma=1e6, **COURSE))
    trainer.advance(2)
    rates = trainer.snapshot().run.memory.vectors["lr"]
    assert (rates.min(), rates.max()) == (1e-6, 1)


def test_a_new_first_rate_starts_every_weight_s_rate_again(course):
    trained = example_2_3(course, "delta_bar_delta", **COURSE).train(epochs=20)
    assert (trained.train(lr=0.002, epochs=21).run.memory.vectors["lr"] == 0.002).all()


@pytest.mark.parametrize(("perf", "share"), [("sse", 1), ("mse", 1 / 300)])
def test_the_generalised_gradient_matches_central_differences(perf, share):
    inputs, targets = np.random.default_rng(0).normal(size=(2, 150, 2))
    project = project_for(dataset(inputs, targets), [3], "gebp", perf=perf, lam=0.3, mu=0)

    def criterion(weights):
        e = targets - reference_pass(project.network, weights, inputs)[1]
        return share * np.sum(0.3 * e**2 / 2 + 0.7 * 0.5 * np.log(np.cosh(e / 0.5)))

    run = Trainer(project).run
    assert run.progress[0].criterion == pytest.approx(criterion(project.weights))
    slopes = central_differences(criterion, project.network, project.weights)
    assert run.gradient == pytest.approx(slopes, rel=1e-5)


def test_lambda_falls_with_the_error(course):
    trained = example_2_3(course, "gebp", **SUMMED).train()
    blend = errors(trained, "lambda")
    assert blend == pytest.approx(np.exp(-1 / (errors(trained) / 2) ** 2))
    assert blend[0] > 0.9 and blend[-1] < 1e-9


@pytest.mark.parametrize("beta", [0.2, 0.1])
def test_a_narrow_beta_misses_the_goal(course, beta):
    assert example_2_3(course, "gebp", beta=beta, **SUMMED).train().run.stopped_by == "epochs"


def test_with_a_tiny_beta_the_criterion_is_the_absolute_error():
    project = project_for(dataset([[0.0], [1.0]], [[3.0], [-4.0]]), [], "gebp", perf="sse")
    project = setup.with_weights(project, np.zeros(2))
    project = setup.with_settings(project, {"lam": 0, "beta": 1e-9})
    assert Trainer(project).run.progress[0].criterion == pytest.approx(7)


def test_the_generalised_criterion_resists_an_outlier():
    x = np.linspace(-1, 1, 21)[:, None]
    data = dataset(x, 2 * x + 1 + 10 * (x == 1))
    project = project_for(data, [], "gebp", perf="sse", beta=0.1, lr=0.002, mu=0, epochs=5000)
    assert project.train(lam=0).weights[0] == pytest.approx(2.016, abs=1e-3)
    assert project.train(lam=1).weights[0] == pytest.approx(3.299, abs=1e-3)


def bits(inputs, targets):
    return dataset(np.array(inputs, float), np.array(targets, float))


CUBE = np.indices((2, 2, 2)).reshape(3, -1).T
PARITY = bits(CUBE, CUBE.sum(axis=1, keepdims=True) % 2)


def both_forms(data, seed=1):
    plain = TEMPLATES["logistic"].apply(Project(data=data, seed=seed))
    return plain, TEMPLATES["shrink_back"].apply(plain)


def test_the_shifted_net_is_the_plain_one_with_each_bias_raised_by_half_its_row():
    plain, shifted = both_forms(PARITY)
    plain = setup.with_weights(plain, np.random.default_rng(0).normal(size=plain.weights.size))
    weights, layout = plain.weights.copy(), Layout(plain.network)
    for link in plain.network.links:
        layout.biases[link.target].of(weights)[:] += layout.links[link.ends].of(weights).sum(1) / 2
    assert setup.with_weights(shifted, weights).predict(CUBE) == pytest.approx(plain.predict(CUBE))


def test_both_forms_start_as_the_same_function_and_then_part():
    plain, shifted = (errors(each.train(epochs=20)) for each in both_forms(PARITY))
    assert shifted[0] == pytest.approx(plain[0]) and shifted[20] != pytest.approx(plain[20])


def test_a_plain_run_can_be_drawn_beside_a_shifted_one_but_not_beside_a_rescaled_one():
    plain, shifted = both_forms(PARITY)
    past = past_runs.as_past_run(plain.train(epochs=2))
    assert past_runs.why_not_comparable(shifted, past) == ""
    rescaled = TEMPLATES["bp"].apply(plain.but(data=PARITY.with_scaling("mapminmax")))
    assert past_runs.why_not_comparable(rescaled, past) == "other scale"
    assert past_runs.why_not_comparable(both_forms(None)[1], past) == "other data"


def test_bits_and_classes_are_shifted_in_the_model_and_come_back_as_they_were(tmp_path):
    columns = (
        Column(name="bit", values=np.array([0, 1, 0, 1.0])),
        Column(name="word", values=np.array([0, 0, 1, 1.0]), labels=("no", "yes"), kind="category"),
        Column(name="xor", role="target", values=np.array([0, 1, 1, 0.0])),
    )
    _, shifted = both_forms(Dataset.prepare(Table(columns=columns)))
    coded = np.hstack(Trainer(shifted).run.samples)
    assert (coded == np.column_stack([column.values for column in columns]) - 0.5).all()
    shifted.train().save(tmp_path / "model.annsim", model_only=True)
    rows = [[0, "no"], [1, "no"], [0, "yes"], [1, "yes"]]
    assert load(tmp_path / "model.annsim").predict(rows) == pytest.approx([0, 1, 1, 0], abs=0.15)


def test_on_xor_shrinking_back_saves_less_than_the_course_s_30_per_cent():
    runs = [[each.train().run for each in both_forms(None, seed)] for seed in range(30)]
    assert np.mean([run.stopped_by == "goal" for pair in runs for run in pair]) > 0.9
    plain, shifted = np.median([[run.epoch for run in pair] for pair in runs], axis=0)
    assert 0.7 < shifted / plain < 1.1
