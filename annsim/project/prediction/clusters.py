"""The winning unit of a competitive layer for each row, and the units' places in input space."""

from collections.abc import Iterator

import numpy as np

from annsim.engine.evaluate import activity
from annsim.engine.passes.art_choice import NOBODY
from annsim.network.competition import is_complement_coded
from annsim.network.layout import Layout
from annsim.network.model import Layer, Network

CELLS_AT_ONCE = 500_000  # rows × units, so that a long table takes little memory


def _in_parts(
    network: Network, weights: np.ndarray, coded: np.ndarray, layer: Layer
) -> Iterator[np.ndarray]:
    """The layer's outputs, for a block of rows at a time."""
    at_once = max(CELLS_AT_ONCE // layer.size, 1024)
    for first in range(0, max(len(coded), 1), at_once):
        yield activity(network, weights, coded[first : first + at_once], (layer,))


def winners(network: Network, weights: np.ndarray, coded: np.ndarray, layer: Layer) -> np.ndarray:
    """The unit that outputs 1 for each row, or NOBODY."""
    parts = _in_parts(network, weights, coded, layer)
    return np.concatenate([np.where(a.any(axis=1), a.argmax(axis=1), NOBODY) for a in parts])


def two_nearest(
    network: Network, weights: np.ndarray, coded: np.ndarray, layer: Layer
) -> tuple[np.ndarray, np.ndarray]:
    """The nearest and second nearest prototype of each row, and the distances to them.

    Both arrays have the shape (2, rows).
    """
    plain = layer.but(activation="purelin")  # whose outputs are the net inputs, n = −½·distance²
    network = network.but(layers=tuple(plain if it == layer else it for it in network.layers))
    units, net_inputs = [], []
    for n in _in_parts(network, weights, coded, plain):
        rows, first = np.arange(len(n)), n.argmax(axis=1)
        highest, n[rows, first] = n[rows, first], -np.inf
        second = n.argmax(axis=1)
        units.append([first, second])
        net_inputs.append([highest, n[rows, second]])
    return np.hstack(units), np.sqrt(abs(2 * np.hstack(net_inputs)))


def unit_weights(network: Network, weights: np.ndarray, layer: Layer) -> np.ndarray:
    """The weight matrix of a layer with one incoming link: a prototype or template in each row."""
    (link,) = network.links_into(layer.name)
    return Layout(network).links[link.ends].of(weights)


def box_corners(network: Network, weights: np.ndarray) -> np.ndarray:
    """The corners of Fuzzy ART's boxes in coded inputs, by corner (low, high), unit and input.

    A template is (u, 1 − v) for the box from u to v, so this undoes the complement layer.
    """
    assert is_complement_coded(network)
    _inputs, complement, categories = network.order
    coding = unit_weights(network, weights, complement)
    slopes = np.append(np.diag(coding), np.diag(coding, -network.n_inputs))
    offsets = Layout(network).biases[complement.name].of(weights)
    ends = (unit_weights(network, weights, categories) - offsets) / np.where(slopes, slopes, 1)
    return np.array(np.hsplit(ends, 2))
