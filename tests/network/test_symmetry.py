"""Symmetric links stay symmetric, whatever is done to them, and a grid fits its layer."""

import numpy as np
import pytest

from annsim.errors import InputError
from annsim.network.layout import Layout
from annsim.network.model import Grid, Layer, Link, Network
from annsim.network.symmetry import coupling
from annsim.project.edits import neurons, wiring
from annsim.project.edits.neurons import Neuron, Weight
from annsim.project.project import Project

ENDS = ("s", "s")
ONE = Weight(Neuron("s", 0), Neuron("s", 2))


def looped(**changes):
    network = Network(
        layers=(Layer(name="s", size=4, start="rands"),),
        links=(Link(source="s", target="s", delay=1),),
    )
    project = wiring.with_network(Project(), network)
    return wiring.change_link(project, ENDS, **{"symmetric": True, "pattern": "others"} | changes)


def matrix(project):
    return Layout(project.network).links[ENDS].of(project.weights)


@pytest.mark.parametrize("pattern", ["full", "others", "random", "one-to-one"])
def test_a_symmetric_link_starts_and_grows_symmetric(pattern):
    for project in (
        looped(pattern=pattern),
        wiring.change_layer(looped(pattern=pattern), "s", size=9),
    ):
        assert matrix(project).any() and np.array_equal(matrix(project), matrix(project).T)


def test_an_edit_to_a_weight_is_an_edit_to_its_twin():
    typed = neurons.set_value(looped(), ONE, 7.0)
    assert matrix(typed)[0, 2] == matrix(typed)[2, 0] == 7
    cut = neurons.cut(typed, ONE)
    assert matrix(cut)[0, 2] == matrix(cut)[2, 0] == 0
    assert np.array_equal(neurons.join(cut, ONE).network.links[0].mask, ~np.eye(4, dtype=bool))
    frozen = neurons.set_frozen(typed, ONE, True)
    assert np.argwhere(frozen.network.links[0].frozen_weights).tolist() == [[0, 2], [2, 0]]
    assert not neurons.frozen_cells(*_link(neurons.set_frozen(frozen, ONE, False))).any()


def _link(project):
    return project.network, project.network.links[0]


def test_making_a_link_symmetric_averages_its_twins_and_cuts_both_of_a_pair():
    one_way = neurons.cut(neurons.set_value(looped(symmetric=False), ONE, 1.0), ONE)
    before, after = matrix(one_way), matrix(wiring.change_link(one_way, ENDS, symmetric=True))
    assert after[0, 2] == after[2, 0] == 0
    assert after[0, 1] == after[1, 0] == pytest.approx((before[0, 1] + before[1, 0]) / 2)


def test_a_symmetric_link_between_two_layers_couples_them_both_ways():
    layers = Layer(name="x", size=2, bias=False), Layer(name="y")
    network = Network(layers=layers, links=(Link(source="x", target="y", symmetric=True),))
    weights, biases = coupling(network, np.array([1.0, 2.0, 3.0]))
    assert weights.tolist() == [[0, 0, 1], [0, 0, 2], [1, 2, 0]] and biases.tolist() == [0, 0, 3]


def test_a_grid_sets_its_layer_s_size_and_goes_when_that_changes():
    project = wiring.change_layer(looped(), "s", grid=Grid(rows=2, columns=3))
    assert project.network.layers[0].size == 6
    assert wiring.change_layer(project, "s", size=7).network.layers[0].grid is None
    with pytest.raises(InputError, match="one place for each"):
        Layer.checked(name="s", size=5, grid=Grid(rows=2, columns=3))
