"""A network whose inputs feed its outputs directly, seen as the one matrix [W b].

It may be drawn as one layer or as several side by side, and with one input layer or several.
"""

import numpy as np

from annsim.network.layout import Layout
from annsim.network.model import Layer, Network


def first_unsuitable_layer(network: Network) -> Layer | None:
    """The first layer that keeps the network from being a single layer, or None.

    That is a hidden layer, one that is not a weighted sum, or one that a delayed link enters.
    """
    for layer in network.layers:
        if not layer.is_input and (layer.kind != "sum" or layer not in network.outputs):
            return layer
    return next((network.layer(link.target) for link in network.links if link.delay), None)


def is_single_layer(network: Network) -> bool:
    return bool(network.outputs) and first_unsuitable_layer(network) is None


def as_matrix(network: Network, flat: np.ndarray, absent: float = 0) -> np.ndarray:
    """Arrange a vector that is laid out like w as [W b], with a row for each output.

    `absent` fills the places of links and biases that the network does not have.
    """
    layout = Layout(network)

    def part(source: Layer, target: Layer) -> np.ndarray:
        if block := layout.links.get((source.name, target.name)):
            return block.of(flat)
        return np.full((target.size, source.size), absent, flat.dtype)

    def biases(layer: Layer) -> np.ndarray:
        if layer.has_bias:
            return layout.biases[layer.name].of(flat)[:, None]
        return np.full((layer.size, 1), absent, flat.dtype)

    return np.block(
        [
            [*(part(source, target) for source in network.inputs), biases(target)]
            for target in network.outputs
        ]
    )


def is_on(layers: tuple[Layer, ...]) -> np.ndarray:
    """True for each unit of some layers, side by side, that is not switched off."""
    return np.concatenate([~np.isin(np.arange(layer.size), layer.off) for layer in layers])


def acting_matrix(network: Network, weights: np.ndarray) -> np.ndarray:
    """[W b], with zeros for the inputs and neurons that are switched off."""
    acts = np.outer(is_on(network.outputs), np.append(is_on(network.inputs), True))
    return as_matrix(network, weights) * acts
