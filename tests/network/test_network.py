import numpy as np
import pytest

from annsim.errors import InputError
from annsim.network.initialise import initial_weights
from annsim.network.layout import Layout
from annsim.network.model import Layer, Link, Network


def two_layers(inputs=3, **hidden):
    layers = (Layer(name="in", kind="input", size=inputs), Layer(name="h", **hidden))
    return Network(layers=layers, links=(Link(source="in", target="h"),))


def start(network, ranges=None):
    weights, layout = initial_weights(network, 1, ranges), Layout(network)
    return layout.links["in", "h"].of(weights), layout.biases["h"].of(weights)


@pytest.mark.parametrize(("activation", "half_width"), [("tansig", 2), ("logsig", 4)])
def test_nguyen_widrow_rows_all_have_the_published_length(activation, half_width):
    matrix, biases = start(two_layers(size=8, activation=activation))
    length = half_width * 0.7 * 8 ** (1 / 3)
    assert np.linalg.norm(matrix, axis=1) == pytest.approx(length)
    assert biases == pytest.approx(length * np.linspace(-1, 1, 8) * np.sign(matrix[:, 0]))


def test_nguyen_widrow_gives_the_same_net_inputs_whatever_the_inputs_range():
    network = two_layers(size=5, activation="tansig")
    ranges = np.array([[0, 10], [-3, 1], [100, 101.0]])
    (unit_matrix, unit_biases), (matrix, biases) = start(network), start(network, ranges)
    assert matrix @ ranges[:, 1] + biases == pytest.approx(unit_matrix.sum(axis=1) + unit_biases)
    assert matrix @ ranges[:, 0] + biases == pytest.approx(unit_biases - unit_matrix.sum(axis=1))


def test_a_constant_input_starts_with_no_weight():
    matrix, _ = start(two_layers(size=4, activation="tansig"), np.array([[0, 1], [5, 5], [0, 1.0]]))
    assert not matrix[:, 1].any() and matrix[:, [0, 2]].all()


@pytest.mark.parametrize(("name", "bound"), [("rands", 1), ("small", 0.1), ("zeros", 0)])
def test_uniform_starts_fill_their_range(name, bound):
    matrix, _ = start(two_layers(inputs=50, size=50, start=name))
    assert 0.99 * bound <= np.abs(matrix).max() <= bound


def test_midpoint_starts_at_the_centre_of_each_input():
    matrix, _ = start(two_layers(inputs=2, size=2, start="midpoint"), np.array([[0, 4], [1, 2.0]]))
    assert matrix.tolist() == [[2, 1.5], [2, 1.5]]


def test_a_loop_needs_a_delay():
    network = two_layers()
    with pytest.raises(InputError, match="needs a delay"):
        network.but(links=(*network.links, Link(source="h", target="h")))
    assert network.but(links=(*network.links, Link(source="h", target="h", delay=1))).is_recurrent


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        (Link(source="h", target="in"), "no link can enter"),
        (Link(source="in", target="h"), "already linked"),
        (Link(source="nowhere", target="h"), "no layer nowhere"),
        (Link(source="h", target="h", delay=1, mask=np.ones((2, 2))), "does not match"),
    ],
)
def test_a_bad_link_is_refused_with_its_cause(link, cause):
    network = two_layers()
    with pytest.raises(InputError, match=cause):
        network.but(links=(*network.links, link))


def test_too_many_weights_are_refused_before_any_is_made():
    network = two_layers()
    with pytest.raises(InputError, match="10,000,000 weights"):
        network.but(layers=tuple(layer.but(size=4000) for layer in network.layers))
