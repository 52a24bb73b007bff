"""What all the rules for a single layer must do, however it is drawn and whatever its data."""

import json

import numpy as np
import pytest

import annsim
from annsim.cli import run
from annsim.data.examples.generators import GaussianCloud, Moons, TypedFunction
from annsim.data.split import Subset
from annsim.network.model import Layer, Link, Network
from annsim.network.single_layer import as_matrix
from annsim.project.edits import setup, wiring
from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.registry import TEMPLATES, example_for
from annsim.rules.local import LocalRule, SingleLayerRule
from annsim.rules.registry import RULES
from tests.rules.single_layer import matrix, one_layer

SINGLE_LAYER = [name for name, rule in RULES.items() if issubclass(rule, SingleLayerRule)]
LOCAL = [name for name in SINGLE_LAYER if issubclass(RULES[name], LocalRule)]
RANDOM = np.random.default_rng(0)
INPUTS, TARGETS = RANDOM.uniform(0, 1, (12, 3)), RANDOM.integers(0, 2, (12, 2))


def small(rule, **settings):
    """Three inputs and two neurons, which do not compete."""
    inputs = INPUTS if RULES[rule].problem.is_supervised else INPUTS - INPUTS.mean(axis=0)
    layer = {"activation": "logsig"} if rule == "instar" else {}
    project = one_layer(rule, inputs, TARGETS, layer=layer, epochs=3, **settings)
    return setup.with_weights(project, np.linspace(-0.4, 0.5, project.weights.size))


@pytest.mark.parametrize("rule", ["delta", "learnp", "learnpn", "hebb", "nlms", "lms_order"])
def test_with_one_sample_the_four_orders_agree(rule):
    given = {"inputs": [[1, -2]], "targets": [[1]], "start": [0.1, 0.2, -0.1], "epochs": 3}
    batch, *others = (
        one_layer(rule, order=order, **given).train().weights
        for order in ("trainb", "trainc", "trainr", "trains")
    )
    assert not np.array_equal(batch, given["start"])
    assert np.array(others) == pytest.approx(np.tile(batch, (3, 1)))


def test_a_batch_sums_the_changes_at_the_same_weights_and_a_shuffle_changes_the_path():
    project = small("delta", order="trainb")
    augmented = np.column_stack([INPUTS, np.ones(12)])
    summed = 0.1 * (TARGETS - augmented @ matrix(project).T).T @ augmented
    assert matrix(project.train(epochs=1)) == pytest.approx(matrix(project) + summed)
    in_order, steps, shuffled = (project.train(order=o) for o in ("trainc", "trains", "trainr"))
    assert np.array_equal(in_order.weights, steps.weights)
    assert not np.allclose(in_order.weights, shuffled.weights)


def test_a_step_leaves_its_sample_in_the_buffers():
    trainer = Trainer(small("learnp_continuous"))
    trainer.advance(4)
    before = as_matrix(small("learnp_continuous").network, trainer.run.weights.copy())
    trainer.advance(1)
    plan, net = trainer.run.plan, before @ np.append(INPUTS[4], 1)
    assert plan.n[3:5] == pytest.approx(net)
    assert plan.a[:5] == pytest.approx([*INPUTS[4], *1 / (1 + np.exp(-net))])
    assert plan.delta[3:5] == pytest.approx(TARGETS[4] - plan.a[3:5])


@pytest.mark.parametrize("rule", SINGLE_LAYER)
def test_a_layer_that_is_drawn_unit_by_unit_learns_the_same(rule):
    whole = small(rule)
    inputs = [Layer(name=f"x{i}", kind="input") for i in range(3)]
    neurons = [whole.network.outputs[0].but(name=f"y{i}", size=1) for i in range(2)]
    links = tuple(Link(source=x.name, target=y.name) for x in reversed(inputs) for y in neurons)
    network = Network(layers=(*inputs, *neurons), links=links)
    places = as_matrix(network, np.arange(network.n_weights), absent=-1)
    weights = np.zeros(network.n_weights)
    weights[places[places >= 0]] = matrix(whole)[places >= 0]
    apart = whole.but(network=network, weights=weights, start_weights=None).train()
    assert matrix(apart) == pytest.approx(matrix(whole.train()))
    assert apart.run.error == pytest.approx(whole.train().run.error)


@pytest.mark.parametrize("rule", SINGLE_LAYER)
def test_what_is_switched_off_learns_nothing_and_sways_nothing(rule):
    project = wiring.change_layer(small(rule), "Output", off=(0,))
    project = wiring.change_layer(project, "Input", off=(1,))
    moved = matrix(project.train()) != matrix(project)
    assert moved[:, :3].tolist() == [[False, False, False], [True, False, True]]
    idle = np.isin(np.arange(project.weights.size), [0, 1, 2, 4])
    other = setup.with_weights(project, np.where(idle, 9, project.weights))
    assert other.train().weights[~idle] == pytest.approx(project.train().weights[~idle])


@pytest.mark.parametrize("rule", [rule for rule in SINGLE_LAYER if rule != "hebb"])
def test_default_rates_do_not_overshoot_on_hundreds_of_inputs(rule):
    inputs = np.random.default_rng(0).uniform(size=(3, 200))
    trained = annsim.fit(inputs, np.array([0, 1, 0]), rule=rule, epochs=200)
    assert trained.run.stopped_by != "diverged"
    assert np.isfinite(trained.predict(inputs)).all()


@pytest.mark.parametrize("rule", SINGLE_LAYER)
@pytest.mark.parametrize("data", [TypedFunction, Moons, GaussianCloud])
def test_from_a_multilayer_network_the_offered_cures_lead_to_one_that_trains(rule, data):
    project = setup.with_rule(TEMPLATES["bp"].apply(Project(data=data(rows=60).generate())), rule)
    assert find_faults(project)
    for _attempt in range(3):
        if faults := find_faults(project):
            project = faults[0].fix.edit(project)
    assert project.stage.rule.name == rule
    assert project.train(epochs=1).epoch == 1


def test_oja_asks_for_centred_inputs_and_the_cure_centres_them():
    project = one_layer("oja", INPUTS, start=[0.1, 0.1, 0.1])
    (fault,) = find_faults(project)
    assert "centred" in fault.sentence
    assert fault.fix.edit(project).data.inputs == pytest.approx(INPUTS - INPUTS.mean(axis=0))


def test_fit_and_predict_need_no_target(tmp_path, capsys):
    random = np.random.default_rng(0)
    numbers = random.normal(size=(80, 2)) @ [[30, 10], [0, 20]] + 500
    flags, kinds = random.integers(0, 2, 80), random.choice(list("abc"), 80)
    rows = [f"{k},{f},{x},{y}" for (x, y), f, k in zip(numbers, flags, kinds, strict=True)]
    source, model = tmp_path / "rows.csv", tmp_path / "model.annsim"
    source.write_text("\n".join(["kind,flag,x,y", *rows]))
    run(["fit", str(source), "--rule", "sanger", "--hidden", "2", "-o", str(model), "--json"])
    report, project = json.loads(capsys.readouterr().out), annsim.load(model)

    raw = np.column_stack([numbers, flags, kinds[:, None] == list("abc")])
    assert np.sort(project.data.inputs, axis=1) == pytest.approx(np.sort(raw - raw.mean(axis=0)))
    assert project.data.rows(Subset.training).size == 80
    variances = [scores["training"]["variance"] for scores in report["metrics"].values()]
    assert variances == pytest.approx(np.linalg.eigvalsh(np.cov(raw.T, ddof=0))[:-3:-1], rel=0.02)

    run(["predict", str(model), str(source)])
    heading, *lines = capsys.readouterr().out.splitlines()
    assert heading == "kind,flag,x,y,output_1,output_2"
    found = np.array([line.split(",")[-2:] for line in lines], float)
    assert found == pytest.approx(project.data.inputs @ matrix(project)[:, :-1].T)


def test_a_target_that_the_rule_has_no_use_for_changes_nothing():
    without = annsim.fit(INPUTS, rule="sanger")
    beside = annsim.fit(INPUTS, TARGETS[:, 0], rule="sanger")
    assert np.array_equal(beside.predict(INPUTS), without.predict(INPUTS))
    assert annsim.metrics(beside) == annsim.metrics(without)


@pytest.mark.parametrize("rule", LOCAL)
def test_shuffled_samples_can_be_taken_in_any_number_of_steps(rule):
    project = setup.with_settings(example_for(rule), {"order": "trainr", "epochs": 2})
    trainer = Trainer(project)
    while not trainer.is_finished:
        trainer = Trainer(trainer.snapshot())
        trainer.advance(37)
    assert np.array_equal(trainer.run.weights, project.train().weights)
