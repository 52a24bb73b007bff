"""Backpropagation in each presentation order, against the batch gradient of one row at a time."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from annsim.engine.passes.error import ErrorFunction
from annsim.engine.passes.plan import Samples
from annsim.network.layout import Layout
from annsim.project.edits import setup
from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.registry import TEMPLATES, example_for
from annsim.project.values.recipe import Stage
from tests.engine.passes.test_passes import WITH_SLOPE, engine_gradient, problems
from tests.support import dataset, errors, project_for, wavy_project

X = np.array([[0.5, -1.0], [1.0, 0.25], [-0.75, 0.5]])
T = np.array([[1.0], [-0.5], [0.25]])


def by_hand(network, weights, samples, rows, lr, mc=0.0, decay=0.0, perf="mse"):
    """Two copies of a row have its own mean error, and go through the engine's tiled products."""
    layout, step = Layout(network), None
    penalised = layout.in_links() * layout.trainable()
    for row in rows:
        twice = Samples(samples.inputs[[row, row]], samples.targets[[row, row]])
        gradient = engine_gradient(network, weights, twice, ErrorFunction[perf])[1]
        if perf == "sse":  # one row of a sum, with its part of the penalty
            gradient = gradient / 2 + 2 * decay * penalised * weights / len(samples.inputs)
        else:
            gradient = gradient + 2 * decay * penalised * weights
        step = -lr * gradient if step is None else mc * step - (1 - mc) * lr * gradient
        weights = weights + step
    return weights


def one_epoch_agrees(project, **settings):
    trainer = Trainer(project)
    run = trainer.run
    expected = by_hand(project.network, project.weights, run.samples, run.rows, **settings)
    trainer.advance(until_epoch=1)
    return trainer.epoch == 1 and run.weights == pytest.approx(expected, rel=1e-9, abs=1e-12)


@given(problems(WITH_SLOPE), st.sampled_from([0, 0.5]), st.sampled_from([0, 0.1]), st.booleans())
def test_each_step_follows_its_own_sample_s_gradient_on_any_graph(problem, mc, decay, summed):
    network, weights, samples = problem
    settings = {"lr": 1e-3, "mc": mc, "decay": decay, "perf": "sse" if summed else "mse"}
    data = dataset(samples.inputs[:6], samples.targets[:6])
    recipe = (Stage.of("traingdm", order="trainc", **settings),)
    project = Project(network=network, weights=weights, data=data, recipe=recipe)
    assume(not find_faults(project))  # such as an input that feeds nothing
    assert one_epoch_agrees(project, **settings)


@pytest.mark.parametrize("sizes", [(8, 20, 1), (5, 9, 6), (3, 4, 4), (35, 33, 5)])
def test_the_products_for_one_sample_hold_for_short_long_and_ragged_rows(sizes):
    random = np.random.default_rng(0)
    data = dataset(random.normal(size=(7, sizes[0])), random.normal(size=(7, sizes[2])))
    assert one_epoch_agrees(
        project_for(data, [sizes[1]], "traingd", order="trainc", lr=0.01), lr=0.01
    )


@pytest.mark.parametrize(("example", "perf"), [("deep", "crossentropy"), ("rbf", "mse")])
def test_cross_entropy_and_distance_layers_learn_sample_by_sample(example, perf):
    start = example_for("newrb").train(epochs=3) if example == "rbf" else spirals()
    stage = Stage.of("traingd", order="trainc", lr=1e-3, perf=perf)
    assert one_epoch_agrees(start.but(recipe=(stage,), run=None), lr=1e-3, perf=perf)


def spirals():
    return TEMPLATES["deep"].apply(Project())


@pytest.mark.parametrize("rule", ["traingd", "traingdm"])
@pytest.mark.parametrize("order", ["trainc", "trainr", "trains"])
def test_with_one_sample_all_four_orders_agree(rule, order):
    project = project_for(dataset(X[:1], T[:1]), [3], rule, lr=0.01, epochs=20, min_grad=0)
    assert errors(project.train(order=order)) == pytest.approx(errors(project.train()), rel=1e-9)


def test_the_random_order_is_a_fresh_permutation_each_epoch():
    project = project_for(dataset(X, T), [3], "traingd", order="trainr", lr=0.05)
    trainer, seen = Trainer(project), set()
    for epoch in range(1, 41):
        before = trainer.run.weights.copy()
        trainer.advance(until_epoch=epoch)
        order = tuple(trainer.run.order.tolist())
        expected = by_hand(project.network, before, Samples(X, T), order, 0.05)
        assert trainer.run.weights == pytest.approx(expected)
        seen.add(order)
    assert seen == set(permutations(range(3)))


def test_the_recorded_error_is_the_whole_set_s_after_the_epoch():
    trained = project_for(dataset(X, T), [3], "traingd", order="trainc").train(epochs=2)
    assert errors(trained)[2] == pytest.approx(np.mean((trained.predict(X) - T[:, 0]) ** 2))


@pytest.mark.parametrize("decay", [0, 0.01])
def test_a_step_leaves_its_sample_s_n_a_and_delta_in_the_plan(decay):
    project = project_for(dataset(X, T), [3], "traingd", order="trainc", decay=decay)
    w1, b1, w2, b2 = np.split(project.weights, [6, 9, 12])
    n = w1.reshape(3, 2) @ X[0] + b1
    output = w2 @ np.tanh(n) + b2
    e = T[0] - output
    trainer = Trainer(project)
    trainer.advance(1)
    plan = trainer.run.plan
    assert trainer.position == (0, 1)
    assert plan.n[2:6] == pytest.approx([*n, *output])
    assert plan.a[:6] == pytest.approx([*X[0], *np.tanh(n), *output])
    assert plan.delta[2:6] == pytest.approx([*(e * w2 / np.cosh(n) ** 2), *e])


@pytest.mark.parametrize(("rule", "settings"), [("traingd", {"order": "trainr"}), ("adam", {})])
def test_small_batches_of_a_summed_error_find_the_same_ridge_solution(rule, settings):
    settings = settings or {"batch_size": 1}
    project = project_for(dataset(X, T), [], rule, perf="sse", decay=1, lr=5e-4, **settings)
    design = np.column_stack([X, np.ones(3)])
    ridge = np.linalg.solve(design.T @ design + np.diag([1, 1, 0]), design.T @ T[:, 0])
    assert project.train(epochs=20000).weights == pytest.approx(ridge, abs=5e-3)


@pytest.mark.parametrize("rule", ["traingd", "traingdm"])
@pytest.mark.parametrize(("old", "new"), [("trainr", "trainb"), ("trainb", "trainc")])
def test_a_change_of_order_carries_on_from_the_present_weights(rule, old, new):
    trainer = Trainer(wavy_project(rule, order=old, lr=0.01))
    trainer.advance(5)
    changed = setup.with_settings(trainer.snapshot(), {"order": new})
    afresh = changed.but(run=None).train(epochs=2)
    assert np.array_equal(changed.train(epochs=changed.epoch + 2).weights, afresh.weights)


def test_divergence_within_an_epoch_keeps_the_last_whole_one():
    project = wavy_project("traingd", order="trainc", lr=50)
    trained = project.train()
    assert trained.run.stopped_by == "diverged"
    assert np.array_equal(trained.weights, project.train(epochs=trained.epoch).weights)
