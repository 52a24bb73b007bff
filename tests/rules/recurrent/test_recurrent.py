import numpy as np
import pytest

from annsim.analysis.step.weights import next_step
from annsim.analysis.step.worked_formula import worked
from annsim.analysis.unit_numbering import Units
from annsim.data.dataset import Dataset
from annsim.data.examples.generators import Plant
from annsim.data.sequences.lags import with_lags
from annsim.engine.evaluate import outputs
from annsim.engine.passes.error import ErrorFunction, error_and_gradient
from annsim.engine.passes.jacobian import jacobian_room, normal_equations
from annsim.engine.passes.plan import Samples, make_plan
from annsim.errors import InputError
from annsim.network.layout import Layout, carry_over
from annsim.network.model import Layer, Link, Network
from annsim.project.edits import setup, wiring
from annsim.project.edits.rows import change_row
from annsim.project.faults import find_faults
from annsim.project.file import load
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.registry import TEMPLATES
from annsim.rules.gradient import GradientRule
from annsim.rules.registry import RULES
from tests.support import UNSPLIT, dataset, errors, timeless, wavy_project


def looped(*loops, hidden=None, output=None):
    layers = (
        Layer(name="x", kind="input", size=2),
        Layer(name="h", size=3, **(hidden or {"activation": "tansig"})),
        Layer(name="y", size=2, **(output or {})),
    )
    forward = Link(source="x", target="h"), Link(source="h", target="y")
    delayed = (Link(source=source, target=target, delay=1) for source, target in loops)
    return Network(layers=layers, links=(*forward, *delayed))


NETWORKS = {
    "Elman": looped("hh"),
    "Jordan": looped("yh", "yy"),
    "a delayed input": looped("xy", "hh"),
    "a softmax fed back": looped("yh", "hh", output={"activation": "softmax"}),
    "distances": looped("hh", hidden={"kind": "distance", "activation": "exp", "widths": "input"}),
    "a neuron off": looped("hh", hidden={"activation": "logsig", "off": (1,)}),
}
STEPS = 150  # more than a tile
ROWS = np.r_[3:60, 70:145]  # with gaps, in which time passes unscored


def problem(network):
    random = np.random.default_rng(0)
    weights = random.uniform(0.3, 0.9, network.n_weights) * random.choice(
        [-1, 1], network.n_weights
    )
    share = random.uniform(size=(STEPS, 1))
    return weights, Samples(random.normal(size=(STEPS, 2)), np.hstack([share, 1 - share]))


def by_differences(function, weights):
    nudges = 1e-6 * np.eye(weights.size)
    return np.array([(function(weights + d) - function(weights - d)) / 2e-6 for d in nudges])


def gradient_of(network, weights, samples, measure=ErrorFunction.mse):
    gradient = np.zeros(weights.size)
    plan = make_plan(network, STEPS)
    error = error_and_gradient(plan, weights, samples, ROWS[::-1].copy(), int(measure), gradient)
    return error, gradient


def test_an_elman_network_follows_its_equation():
    network = NETWORKS["Elman"]
    (weights, samples), layout = problem(network), Layout(network)
    w, v, d = (layout.links[tuple(ends)].of(weights) for ends in ("xh", "hy", "hh"))
    h, expected = np.zeros(3), []
    for x in samples.inputs:
        h = np.tanh(w @ x + d @ h + layout.biases["h"].of(weights))
        expected.append(v @ h + layout.biases["y"].of(weights))
    assert outputs(network, weights, samples.inputs) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("name", NETWORKS)
def test_gradients_and_jacobians_through_time_equal_central_differences(name):
    network = NETWORKS[name]
    (weights, samples), free = problem(network), Layout(network).trainable()
    misses = (samples.targets - outputs(network, weights, samples.inputs))[ROWS].ravel()
    jacobian = by_differences(lambda w: outputs(network, w, samples.inputs)[ROWS].ravel(), weights)
    jacobian *= free[:, None]

    error, gradient = gradient_of(network, weights, samples, ErrorFunction.sse)
    assert error == pytest.approx(misses @ misses)
    assert gradient == pytest.approx(-2 * jacobian @ misses, rel=1e-5, abs=1e-6)

    jtj, jte = np.zeros((weights.size, weights.size)), np.zeros(weights.size)
    room, plan = np.zeros(jacobian_room(weights.size)), make_plan(network, STEPS)
    assert normal_equations(plan, weights, samples, ROWS, jtj, jte, room) == pytest.approx(error)
    assert np.triu(jtj) == pytest.approx(np.triu(jacobian @ jacobian.T), rel=1e-5, abs=1e-6)
    assert jte == pytest.approx(jacobian @ misses, rel=1e-5, abs=1e-6)


def test_cross_entropy_is_exact_through_an_output_that_is_fed_back():
    network = NETWORKS["a softmax fed back"]
    weights, samples = problem(network)

    def entropy(w):
        return -(samples.targets * np.log(outputs(network, w, samples.inputs)))[ROWS].sum()

    _error, gradient = gradient_of(network, weights, samples, ErrorFunction.crossentropy)
    assert gradient * ROWS.size == pytest.approx(by_differences(entropy, weights), abs=1e-6)


def plant(rows=60, scaling="none", template="drnn", rule=None, **settings):
    data = Dataset.prepare(Plant(rows=rows).generate().table, UNSPLIT, scaling)
    return setup.with_settings(TEMPLATES[template].build(Project(), data, rule), settings)


def test_with_weights_frozen_v_p_and_v_q_are_the_derivatives_of_y():
    project = plant(lr=1e-300)
    trainer = Trainer(project)
    trainer.advance(20)
    layout, inputs = Layout(project.network), project.data.inputs
    exact = by_differences(lambda w: outputs(project.network, w, inputs)[20, 0], project.weights)
    carried = trainer.snapshot().run.memory.vectors["p, q"]
    into, out_of, loop = (layout.links[link.ends] for link in project.network.links)
    v = out_of.of(project.weights)[0]
    assert v * loop.of(carried).diagonal() == pytest.approx(loop.of(exact).diagonal())
    assert v[:, None] * into.of(carried) == pytest.approx(into.of(exact))
    assert v * layout.biases["Hidden 1"].of(carried) == pytest.approx(
        layout.biases["Hidden 1"].of(exact)
    )


def test_with_d_at_0_a_drnn_is_a_feedforward_network():
    project = plant()
    loop, weights = project.network.links[-1].ends, project.weights.copy()
    Layout(project.network).links[loop].of(weights)[:] = 0
    plain, inputs = project.network.but(links=project.network.links[:-1]), project.data.inputs
    kept = carry_over(Layout(project.network), weights, Layout(plain), np.zeros(plain.n_weights))
    assert outputs(project.network, weights, inputs) == pytest.approx(outputs(plain, kept, inputs))


def test_a_diagonal_mask_on_an_elman_network_gives_the_drnn_s_gradient():
    online = plant(lr=1e-9, epochs=1)
    batch = plant(rule="traingd", lr=1e-9, perf="sse", grad_scale=0.5, epochs=1, min_grad=0)
    steps = [(each.train().weights - each.weights) / 1e-9 for each in (online, batch)]
    assert np.abs(steps[0]).max() > 1
    assert steps[0] == pytest.approx(steps[1], abs=1e-4)


def test_descent_in_the_order_trains_is_the_drnn_s_rule():
    general = plant(rule="traingd", order="trains", lr=0.02, grad_scale=0.5, epochs=2).train()
    assert general.weights == pytest.approx(plant(lr=0.02, epochs=2).train().weights, abs=1e-12)


@pytest.mark.parametrize("adaptive", [False, True])
def test_the_drnn_tracks_the_plant_within_4_percent_of_its_variance(adaptive):
    project = plant(5001, adaptive=adaptive)
    trainer, y, misses = Trainer(project), project.data.table.targets[0].values, []
    trainer.advance(4499)
    for row in range(4500, 5000):
        trainer.advance(1)
        misses.append(y[row] - trainer.run.plan.a[trainer.run.plan.output_units[0]])
    assert np.mean(np.square(misses)) < 0.04 * y.var()


def test_the_adaptive_rate_takes_half_of_a_small_error_away():
    project = plant(adaptive=True)
    first = project.data.rows(0)[0]
    before = outputs(project.network, project.weights, project.data.inputs)[first, 0]
    trainer = Trainer(change_row(project, first, {"y": before + 1e-4}))
    trainer.advance(1)
    after = outputs(project.network, trainer.run.weights, project.data.inputs)[first, 0]
    assert after - before == pytest.approx(0.5e-4, rel=1e-3)


def test_self_weights_are_clipped():
    trained = plant(300, lr=0.4, epochs=3).train()
    loop = Layout(trained.network).links[trained.network.links[-1].ends]
    assert np.abs(loop.of(trained.weights)).max() <= 0.99
    start = trained.weights.copy()
    loop.of(start)[0, 0] = 1.5
    trainer = Trainer(setup.with_weights(setup.reset(trained), start))
    trainer.advance(1)
    assert loop.of(trainer.run.weights)[0, 0] == 0.99


GRADIENT_RULES = [name for name, rule in RULES.items() if issubclass(rule, GradientRule)]


@pytest.mark.parametrize("rule", GRADIENT_RULES)
def test_a_batch_trainer_learns_an_elman_network_or_says_why_not(rule):
    project = setup.with_rule(plant(100, "mapminmax", "elman"), rule)
    if faults := find_faults(project):
        assert RULES[rule].effect.replaces_weights or not RULES[rule].follows_loops
        assert find_faults(faults[0].fix.edit(project)) == []
        return
    trained = project.train(epochs=40, perf="mse")
    network, data = trained.network, trained.data
    misses = data.targets(network.output_ranges()) - outputs(network, trained.weights, data.inputs)
    assert trained.run.error == pytest.approx(np.mean(misses[data.usable] ** 2))
    assert trained.run.error < errors(trained)[0] / 2


def test_an_elman_network_learns_a_delay_that_it_is_not_given():
    table = Plant(equation="y(k) = u(k-2)", signal="steps", hold=1, rows=300).generate().table
    data = Dataset.prepare(table.but(lags={}))
    assert TEMPLATES["elman"].build(Project(), data, None).train(epochs=60).run.test < 1e-3


def test_learning_after_each_time_step_survives_a_save(tmp_path):
    project = plant(template="elman", rule="traingdm", order="trains", lr=0.02, epochs=3)
    trainer = Trainer(project)
    trainer.advance(75)
    trainer.snapshot().save(tmp_path / "p.annsim")
    assert timeless(load(tmp_path / "p.annsim").train()) == timeless(project.train())


def test_shuffled_rows_are_refused_for_a_loop():
    with pytest.raises(InputError, match="time order"):
        plant(template="elman", rule="traingd", order="trainr").train()


def test_a_loop_drawn_over_unordered_rows_asks_to_take_them_as_time_steps():
    project = wiring.connect(wavy_project(), "Hidden 1", "Hidden 1")
    (fault,) = find_faults(project)
    cured = fault.fix.edit(project)
    assert (np.diff(cured.data.subsets) >= 0).all()
    assert cured.train(epochs=3).epoch == 3


def test_the_arithmetic_of_an_online_step_shows_the_state_that_was_carried():
    trainer = Trainer(plant())
    trainer.advance(30)
    step = next_step(trainer.snapshot())
    trainer.advance(1)
    units = Units(step.project)
    assert step.at_neurons(step.rows[0])["a"] == pytest.approx(trainer.run.plan.a[: units.count])
    assert all(worked(step, entry, 0) for entry in units.entries_of(2))


def test_the_drnn_template_lowers_its_rate_for_standardised_data():
    random, level = np.random.default_rng(0), [0.0]
    valve = np.repeat(random.uniform(0, 1, 10) ** 3, 30)
    for opening in valve[:-1]:
        level.append(0.9 * level[-1] + 0.1 * opening)
    table = with_lags(dataset(valve[:, None], np.array(level)[:, None]).table, 2)
    data = Dataset.prepare(table, UNSPLIT, "mapstd")
    project = TEMPLATES["drnn"].build(Project(), data, None)
    own, usual = (project.train(epochs=200, **rate).run.error for rate in ({}, {"lr": 0.1}))
    assert own < usual / 2
