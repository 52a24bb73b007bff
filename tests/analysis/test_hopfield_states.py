"""The state diagram of a small Hopfield network, against the engine and the mathematics."""

from itertools import pairwise

import numpy as np
import pytest

from annsim.analysis.families.hopfield_states import columns_for, state_diagram
from annsim.analysis.step.ready import unit_states, with_rule_state
from annsim.data.patterns import as_marks, inputs_only_data
from annsim.project.edits import neurons, setup
from annsim.project.edits.neurons import Neuron
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES


def memory(patterns):
    return TEMPLATES["hopfield_small"].apply(Project(data=inputs_only_data("", "s", patterns)))


def drawn(seed, size=4, **settings):
    """A network with random symmetric weights and biases."""
    project = TEMPLATES["rivals"].apply(Project(data=inputs_only_data("", "s", np.eye(size))))
    weights = np.random.default_rng(seed).normal(size=project.network.n_weights)
    return setup.with_settings(setup.with_weights(project, weights), settings)


def started_at(project, state):
    return setup.with_settings(project, {"cue": as_marks(state), "noise": 0})


def test_one_pattern_of_three_units_gives_two_attractors_that_one_flip_reaches():
    diagram = state_diagram(memory([[1, -1, 1]]))  # Haykin's example
    assert diagram.states[diagram.is_attractor].tolist() == [[-1, 1, -1], [1, -1, 1]]
    assert diagram.patterns[diagram.is_attractor].tolist() == [-1, 1]
    assert sorted(diagram.energies) == pytest.approx([-1] * 2 + [1 / 3] * 6)
    assert len(diagram.moves) == 6 and diagram.is_attractor[diagram.moves[:, 1]].all()


@pytest.mark.parametrize("order", ["in_turn", "together"])
def test_from_every_state_the_engine_has_the_same_energy_and_follows_the_arrows(order):
    project = drawn(3, order=order)
    diagram = state_diagram(project)
    arrows = set(map(tuple, diagram.moves.tolist()))
    for index, state in enumerate(diagram.states):
        start = started_at(project, state)
        assert with_rule_state(start).run.error == pytest.approx(diagram.energies[index])
        ended = start.train()
        path = state_diagram(ended).path
        assert path[0] == index and len(path) == ended.epoch + 1
        assert set(pairwise(path)) <= arrows
        assert np.array_equal(diagram.states[path[-1]], unit_states(ended)["Units"])
        assert diagram.is_attractor[path[-1]] == (ended.run.stopped_by == "stable")


@pytest.mark.parametrize("seed", range(5))
def test_a_flip_lowers_the_energy_by_twice_the_net_input(seed):
    diagram = state_diagram(drawn(seed, size=5))
    sources, targets = diagram.moves.T
    is_flipped = diagram.states[sources] != diagram.states[targets]
    assert (is_flipped.sum(axis=1) == 1).all()
    drops = diagram.energies[sources] - diagram.energies[targets]
    assert drops == pytest.approx(2 * np.abs(diagram.net_inputs[sources][is_flipped]))


def test_a_unit_that_is_off_halves_the_states_and_an_erased_cue_is_none_of_them():
    project = memory([[1, 1, -1, -1]])
    assert len(state_diagram(neurons.switch(project, Neuron("Units", 0), True)).states) == 8
    erased = setup.with_settings(project, {"erase": "left", "noise": 0})
    assert state_diagram(erased).path == []
    ended = state_diagram(erased.train())
    assert ended.patterns[ended.path].tolist() == [1]


@pytest.mark.parametrize("seed", range(5))
def test_no_state_is_drawn_in_the_way_of_another(seed):
    diagram = state_diagram(drawn(seed, size=5, order=["in_turn", "together"][seed % 2]))
    gaps = np.random.default_rng(seed).uniform(0.5, 3, 32)
    columns, count = columns_for(diagram, gaps, 2)
    assert columns.min() >= 0 and columns.max() < count
    for state, column in enumerate(columns):
        drops = diagram.energies[state] - diagram.energies[columns == column]
        assert ((drops >= 0) & (drops < gaps[state])).sum() == 1  # itself


def test_a_stored_pattern_that_a_damaged_file_has_made_no_state_is_left_out():
    project = memory([[1, -1, 1]]).train(epochs=1)
    table = project.run.memory.table.copy()
    table[-1, 0] = -2
    damaged = project.but(run=project.run.but(memory=project.run.memory.but(table=table)))
    assert state_diagram(project).patterns.any() and not state_diagram(damaged).patterns.any()
