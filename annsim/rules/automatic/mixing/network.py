"""The one network that holds every member of the mix, side by side."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np

from annsim.data.coding import Coding
from annsim.i18n import N_, _
from annsim.network.layout import Layout
from annsim.network.model import Layer, Link, Network
from annsim.rules.automatic.base import FittedNetwork
from annsim.rules.automatic.mixing.features import Features
from annsim.rules.building import COLUMN_SPACING, input_layer, output_layer

ROW_SPACING = 330.0
WIDE_SPACING = 2 * COLUMN_SPACING  # leaves room for the pictures of several links
ENDLESS_WIDTH = 1e12  # of a Gaussian, along a feature that it ignores

# What a layer is for. A member that has no hidden layer is part of the output layer.
Role = Literal["input", "ramps", "tansig", "gaussian", "poslin", "ramp_gaussian", "output"]


class _Place(NamedTuple):
    name: str
    activation: str
    sources: tuple[Role, ...]
    column: int
    row: float


_HIDDEN: dict[Role, _Place] = {
    "ramps": _Place(N_("Ramps"), "satlin", ("input",), 1, 1),
    "tansig": _Place(N_("Smooth"), "tansig", ("input",), 2, -1.5),
    "gaussian": _Place(N_("Gaussians"), "exp", ("input",), 2, -0.5),
    "poslin": _Place(N_("Rectifiers"), "poslin", ("input", "ramps"), 2, 0.5),
    "ramp_gaussian": _Place(N_("Gaussians on ramps"), "exp", ("input", "ramps"), 2, 1.5),
}


@dataclass(frozen=True)
class MixMember:
    """One model in the mix. It takes the first so many features, and gives the net inputs."""

    role: Role
    outgoing: np.ndarray  # a row for each output, and a column for each neuron or feature
    intercepts: np.ndarray
    incoming: np.ndarray | None = None  # a row for each neuron: its weights, or its centre
    own: np.ndarray | None = None  # each neuron's bias, or the width along each feature

    def net_inputs(self, features: np.ndarray) -> np.ndarray:
        """The output layer's net inputs, with a row for each row of `features`."""
        if self.incoming is None or self.own is None:
            return features[:, : self.outgoing.shape[1]] @ self.outgoing.T + self.intercepts
        taken = features[:, : self.incoming.shape[1]]
        if _HIDDEN[self.role].activation == "exp":
            hidden = gaussians(taken / self.own, self.incoming / self.own)
        else:
            net = taken @ self.incoming.T + self.own
            hidden = np.tanh(net) if self.role == "tansig" else np.maximum(net, 0)
        return hidden @ self.outgoing.T + self.intercepts

    def widened(self, is_seen: np.ndarray) -> Self:
        """This member of the features that `is_seen` marks, rewritten to take the others too."""
        places = np.append(np.flatnonzero(is_seen), is_seen.size)

        def spread(array: np.ndarray, fill: float) -> np.ndarray:
            count = array.shape[-1]
            # It ends where the first feature that the member does not take begins.
            whole = np.full((*array.shape[:-1], places[count] if count else 0), fill)
            whole[..., places[:count]] = array
            return whole

        if self.incoming is None or self.own is None:
            return replace(self, outgoing=spread(self.outgoing, 0.0))
        is_radial = _HIDDEN[self.role].activation == "exp"
        own = spread(self.own, ENDLESS_WIDTH) if is_radial else self.own
        return replace(self, incoming=spread(self.incoming, 0.0), own=own)


def gaussians(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """exp(−‖point − centre‖²/2), with a row for each point and a column for each centre."""
    exponents = points @ centres.T
    exponents -= (points**2).sum(axis=1)[:, None] / 2
    exponents -= (centres**2).sum(axis=1) / 2
    return np.exp(exponents.clip(-60, 0))  # far smaller numbers would slow every product down


def mix_network(coding: Coding, sizes: dict[Role, int]) -> Network:
    """The network with hidden layers of the given sizes. One of size 0 is left out."""
    layers: dict[Role, Layer] = {"input": input_layer(coding)}
    for role, place in _HIDDEN.items():
        if sizes.get(role):
            layer = Layer(
                name=_(place.name),
                size=sizes[role],
                activation=place.activation,
                position=(place.column * WIDE_SPACING, place.row * ROW_SPACING),
            )
            is_radial = place.activation == "exp"
            radial = {"kind": "distance", "widths": "input", "start": "vacant"}
            layers[role] = layer.but(**radial) if is_radial else layer
    layers["output"] = output_layer(coding).but(position=(3 * WIDE_SPACING, 0.0))
    links = (Link(source=source, target=target) for source, target in _link_ends(layers))
    return Network.checked(layers=tuple(layers.values()), links=tuple(links))


def _sources(role: Role, layers: dict[Role, Layer]) -> list[Layer]:
    wanted: Iterable[Role] = ("input", *_HIDDEN) if role == "output" else _HIDDEN[role].sources
    return [layers[source] for source in wanted if source in layers]


def _link_ends(layers: dict[Role, Layer]) -> list[tuple[str, str]]:
    targets = [role for role in layers if role != "input"]
    return [
        (source.name, layers[role].name) for role in targets for source in _sources(role, layers)
    ]


def layers_by_role(network: Network) -> dict[Role, Layer] | None:
    """The layers of a mix's network, whatever their names and sizes. None for another network."""
    if len(network.inputs) != 1 or len(network.outputs) != 1 or network.is_recurrent:
        return None
    layers: dict[Role, Layer] = {"input": network.inputs[0], "output": network.outputs[0]}
    for role, place in _HIDDEN.items():
        for layer in network.order[1:-1]:
            is_radial = layer.is_distance and layer.widths == "input"
            is_like = is_radial if place.activation == "exp" else layer.has_bias
            is_like &= len(network.links_into(layer.name)) == len(_sources(role, layers))
            if is_like and layer.activation == place.activation and layer not in layers.values():
                layers.setdefault(role, layer)
    is_mix = (
        len(layers) == len(network.layers)
        and "poslin" in layers
        and {link.ends for link in network.links} == set(_link_ends(layers))
        and layers["output"].activation in ("purelin", "logsig", "softmax")
        and layers["output"].has_bias
        and not any(layer.off for layer in network.layers)
    )
    return layers if is_mix else None


def merged(
    network: Network, features: Features, members: Iterable[tuple[MixMember, np.ndarray]]
) -> FittedNetwork:
    """The network whose net inputs are Σ share·member, given each member's share of each output.

    It takes coded inputs, so the features' centres and factors are folded into its weights. Neurons
    that are left over have no weights.
    """
    layers, layout, weights = layers_by_role(network), Layout(network), np.zeros(network.n_weights)
    assert layers is not None
    output, used = layers["output"], dict.fromkeys(layers, 0)

    def add(role: Role, units: slice, matrix: np.ndarray) -> None:
        """Add to some units' weights from the inputs, and from the ramps if `matrix` has those."""
        parts = np.hsplit(matrix, [features.n_inputs])
        for source, part in zip(_sources(role, layers), parts, strict=False):
            if part.size:
                layout.links[source.name, layers[role].name].of(weights)[units] += part

    def add_sums(role: Role, units: slice, matrix: np.ndarray, biases: np.ndarray) -> None:
        matrix = matrix * features.factors[: matrix.shape[1]]
        add(role, units, matrix)
        offsets = matrix @ features.centres[: matrix.shape[1]]
        layout.biases[layers[role].name].of(weights)[units] += biases - offsets

    if "ramps" in layers:
        add("ramps", slice(None), features.ramp_weights)
        layout.biases[layers["ramps"].name].of(weights)[:] = features.ramp_biases
    for member, shares in members:
        outgoing, role = shares[:, None] * member.outgoing, member.role
        if member.incoming is None or member.own is None:
            add_sums("output", slice(None), outgoing, shares * member.intercepts)
            continue
        units = slice(used[role], used[role] + len(member.incoming))
        used[role], taken = units.stop, slice(member.incoming.shape[1])
        layout.links[layers[role].name, output.name].of(weights)[:, units] = outgoing
        layout.biases[output.name].of(weights)[:] += shares * member.intercepts
        if layers[role].is_distance:
            add(role, units, member.incoming / features.factors[taken] + features.centres[taken])
            layout.widths[layers[role].name].of(weights)[units] = (
                member.own / features.factors[taken]
            )
        else:
            add_sums(role, units, member.incoming, member.own)
    return FittedNetwork(network, weights)
