"""The parts that a controller's network is made of, and their start weights.

Layers are found by their names, which are therefore translated only where they are shown.
"""

from typing import Any, NamedTuple

import numpy as np

from annsim.i18n import N_
from annsim.network.layout import Layout
from annsim.network.model import Layer, Link, Network
from annsim.rules.building import COLUMN_SPACING

MOST_HIDDEN = 50
ROW_SPACING = 300.0


class PartNames(NamedTuple):
    """The names of a part's three layers. A part may lack the first two."""

    inputs: str
    hidden: str
    output: str


PID = PartNames("x", "", "PID")  # a linear neuron whose weights are the scaled gains K
TUNER = PartNames(N_("tuner inputs"), N_("tuner hidden"), N_("tuner"))
IDENTIFIER = PartNames(N_("identifier inputs"), N_("identifier hidden"), N_("identifier"))
CONTROLLER = PartNames(N_("controller inputs"), N_("controller hidden"), N_("controller"))
PREDICTOR = PartNames(N_("model inputs"), N_("model hidden"), N_("model"))


def _inputs(names: PartNames, size: int) -> Layer:
    return Layer(name=names.inputs, kind="input", size=size)


def pid_neuron() -> Network:
    link = Link(source=PID.inputs, target=PID.output, frozen=True)
    output = Layer(name=PID.output, bias=False, start="zeros")
    return Network(layers=(_inputs(PID, 3), output), links=(link,))


def constant_tuner() -> Network:
    """Three units with no inputs, whose biases are θ."""
    return Network(layers=(Layer(name=TUNER.output, size=3, start="zeros"),))


def layered(
    names: PartNames, n_inputs: int, hidden: int, output: dict[str, Any] | None = None, **kind: Any
) -> Network:
    """A part with one hidden layer, by default of tansig neurons, and one linear output."""
    layers = (
        _inputs(names, n_inputs),
        Layer(name=names.hidden, size=hidden, **{"activation": "tansig", "start": "half"} | kind),
        Layer(name=names.output, start="zeros", **output or {}),
    )
    links = (
        Link(source=names.inputs, target=names.hidden),
        Link(source=names.hidden, target=names.output),
    )
    return Network(layers=layers, links=links)


def radial_identifier(hidden: int) -> Network:
    return layered(IDENTIFIER, 3, hidden, kind="distance", activation="exp")


def diagonal_part(names: PartNames, hidden: int) -> Network:
    """A part in which each hidden neuron feeds back to itself."""
    part, diagonal = layered(names, 3, hidden), np.eye(hidden, dtype=bool)
    loop = Link(
        source=names.hidden, target=names.hidden, delay=1, pattern="one-to-one", mask=diagonal
    )
    return part.but(links=(part.links[0], loop, part.links[1]))


def predictor(hidden: int) -> Network:
    """The model F: a linear link from six inputs to the output, beside any hidden layer."""
    part = layered(PREDICTOR, 6, max(hidden, 1))
    direct = Link(source=PREDICTOR.inputs, target=PREDICTOR.output)
    if not hidden:
        return Network(layers=part.layers[::2], links=(direct,))
    return part.but(links=(part.links[0], direct, part.links[1]))


def side_by_side(*parts: Network) -> Network:
    """One network of several parts, each drawn in a row of its own."""
    layers = [
        layer.but(position=(column * COLUMN_SPACING, row * ROW_SPACING))
        for row, part in enumerate(parts)
        for column, layer in enumerate(part.layers)
    ]
    return Network(layers=tuple(layers), links=tuple(link for part in parts for link in part.links))


def shape_of(network: Network) -> list[object]:
    """All that a controller's kernels assume about a network. Any weight may be frozen."""
    free = {"position", "start", "frozen_biases"}
    layers = [layer.model_dump(exclude=free) for layer in network.layers]
    links = [(link.ends, link.delay, link.symmetric) for link in network.links]
    return [layers, links, Layout(network).existing().tolist()]


def places_of(network: Network, *layers: str) -> np.ndarray:
    """The places in w of the weights into these layers, and of their biases or widths.

    A diagonal layer gives only its self-weights. A layer that the network lacks gives none.
    """
    layout = Layout(network)
    places, exists = np.arange(layout.size), layout.existing()
    found = [np.zeros(0, np.int64)]
    for name in layers:
        for link in network.links_into(name):
            block = layout.links[link.ends]
            found.append(block.of(places)[block.of(exists)] if link.delay else block.of(places))
        found += [block.of(places) for (layer, _kind), block in layout.own.items() if layer == name]
    return np.concatenate([each.ravel() for each in found])


def drawn_weights(network: Network, seed: int) -> np.ndarray:
    """The weights before any practice. Outputs start at 0, but for a DRNN identifier's."""
    random, layout = np.random.default_rng(seed), Layout(network)
    weights = np.zeros(layout.size)
    uniform = [TUNER.hidden, CONTROLLER.hidden, PREDICTOR.hidden]
    if widths := layout.widths.get(IDENTIFIER.hidden):
        centres = layout.links[IDENTIFIER.inputs, IDENTIFIER.hidden].of(weights)
        centres[:], widths.of(weights)[:] = random.uniform(-1, 1, centres.shape), 1
    else:
        uniform += [IDENTIFIER.hidden, IDENTIFIER.output]
    places = places_of(network, *uniform)
    weights[places] = random.uniform(-0.5, 0.5, places.size)
    return weights
