"""The genetic algorithm and the particle swarm."""

import numpy as np
import pytest

from annsim.data.examples.generators import Xor
from annsim.data.split import Subset
from annsim.engine.evaluate import outputs
from annsim.errors import InputError
from annsim.project.edits import setup, wiring
from annsim.project.runs.trainer import Trainer
from tests.support import errors, project_for, wavy_project

each_search = pytest.mark.parametrize("rule", ["ga", "pso"])


def training_mse(project, weights):
    rows = project.data.rows(Subset.training)
    targets = project.data.targets(project.network.output_ranges())[rows]
    return np.mean((outputs(project.network, weights, project.data.inputs[rows]) - targets) ** 2)


@each_search
def test_the_best_never_worsens_and_the_mean_follows_it_down(rule):
    trained = wavy_project(rule).train()
    best, mean = errors(trained, "best_fitness")[1:], errors(trained, "mean_fitness")[1:]
    assert trained.epoch == 50
    assert (np.diff(errors(trained)) <= 0).all()
    assert np.array_equal(best, errors(trained)[1:])
    assert (mean >= best).all()
    assert mean[-1] < mean[0] / 3


@each_search
def test_members_stay_within_the_bound_and_their_fitness_is_their_training_error(rule):
    trained = setup.with_weights(wavy_project(rule, bound=0.5), np.full(25, 0.4)).train()
    members = trained.run.memory.table[:40]
    assert np.abs(trained.run.memory.table[:, :-1]).max() <= 0.5
    assert members[:, -1] == pytest.approx([training_mse(trained, w) for w in members[:, :-1]])
    assert trained.run.memory.numbers["mean_fitness"] == pytest.approx(members[:, -1].mean())


@each_search
def test_held_out_rows_do_not_steer_the_search(rule):
    project = wavy_project(rule)
    plain, spoilt = Trainer(project), Trainer(project)
    for subset in (Subset.validation, Subset.test):
        spoilt.run.samples.targets[project.data.rows(subset)] = 99
    plain.advance()
    spoilt.advance()
    assert spoilt.snapshot().run.test > 1000 > plain.snapshot().run.test
    assert np.array_equal(plain.run.table, spoilt.run.table)


@each_search
def test_step_activations_learn_xor(rule):
    project = project_for(Xor().generate(), [4], rule, epochs=500)
    for layer in project.network.order[1:]:
        project = wiring.change_layer(project, layer.name, activation="hardlim")
    assert project.train().run.error == 0


@each_search
def test_decay_leads_to_smaller_weights(rule):
    plain, decayed = (wavy_project(rule, decay=decay).train().weights for decay in (0, 0.1))
    assert np.linalg.norm(decayed[:12]) < np.linalg.norm(plain[:12]) / 2


@each_search
def test_weights_typed_in_between_generations_join_the_search(rule):
    good = wavy_project("trainlm").train().weights
    searching = setup.with_weights(wavy_project(rule).train(epochs=3), good)
    assert searching.train(epochs=4).run.error <= training_mse(searching, good) * (1 + 1e-9)


@each_search
def test_the_population_can_be_resized_during_a_run(rule):
    paused = wavy_project(rule).train(epochs=5)
    resumed = paused.train(population=10, epochs=10)
    assert len(resumed.run.memory.table) == len(paused.run.memory.table) // 4
    assert resumed.run.error <= paused.run.error


@each_search
def test_a_population_too_large_to_hold_is_refused(rule):
    project = project_for(Xor().generate(), [100], rule, population=100_000)
    with pytest.raises(InputError, match="With a population of 100,000"):
        project.train()


def test_the_two_fittest_pass_into_the_next_generation():
    parents = wavy_project("ga").train(epochs=3)
    before, after = parents.run.memory.table, parents.train(epochs=4).run.memory.table
    assert np.array_equal(after[:2], before[np.argsort(before[:, -1], kind="stable")[:2]])


def test_without_crossover_a_child_is_a_parent_with_about_one_gene_mutated():
    settings = {"population": 600, "crossover": 0, "bound": 3, "tournament": 1}
    parents = wavy_project("ga", **settings).train(epochs=1)
    before, after = parents.run.memory.table, parents.train(epochs=2).run.memory.table
    # Relatives share genes, so each child is set against the one whose genes it has most of.
    differences = after[2:, None, :-1] - before[None, :, :-1]
    nearest = np.count_nonzero(differences, axis=2).argmin(axis=1)
    mutations = differences[np.arange(598), nearest]
    assert np.count_nonzero(mutations) / 598 == pytest.approx(1, abs=0.15)
    assert mutations[mutations != 0].std() == pytest.approx(0.3, rel=0.2)


def test_a_particle_s_velocity_is_its_inertia_and_two_random_pulls():
    flying = wavy_project("pso", bound=3).train(epochs=4)
    w, v, own = np.split(flying.run.memory.table, 3)
    new_w, new_v, _own = np.split(flying.train(epochs=5).run.memory.table[:, :-1], 3)
    leader = own[own[:, -1].argmin()]
    pulls = 1.494 * np.array([own - w, leader - w])[..., :-1]
    lowest, highest = (
        np.clip(0.729 * v[:, :-1] + extreme(pulls, 0).sum(axis=0), -3, 3)
        for extreme in (np.minimum, np.maximum)
    )
    assert ((lowest - 1e-12 <= new_v) & (new_v <= highest + 1e-12)).all()
    within = (new_v - lowest)[highest > lowest] / (highest - lowest)[highest > lowest]
    assert within.mean() == pytest.approx(0.5, abs=0.05)
    assert new_w == pytest.approx(np.clip(w[:, :-1] + new_v, -3, 3))
