"""The usual layers for some coded data, and a network of layers in a row."""

from collections.abc import Sequence
from itertools import pairwise

from annsim.data.coding import ClassCoding, Coding
from annsim.i18n import _
from annsim.network.model import Layer, Link, Network

COLUMN_SPACING = 250.0


def output_activation(coding: Coding) -> str:
    """The output activation that suits the targets: softmax or logsig for classes, else purelin."""
    if not all(isinstance(target, ClassCoding) for target in coding.targets) or not coding.targets:
        return "purelin"
    return "softmax" if len(coding.targets) == 1 and coding.n_outputs > 1 else "logsig"


def chain(layers: Sequence[Layer]) -> Network:
    """A network of these layers in a row, each feeding the next."""
    placed = [layer.but(position=(i * COLUMN_SPACING, 0.0)) for i, layer in enumerate(layers)]
    links = [Link(source=source.name, target=target.name) for source, target in pairwise(layers)]
    return Network.checked(layers=tuple(placed), links=tuple(links))


def input_layer(coding: Coding) -> Layer:
    return Layer.checked(name=_("Input"), kind="input", size=max(coding.n_inputs, 1))


def output_layer(coding: Coding) -> Layer:
    size = max(coding.n_outputs, 1)
    return Layer.checked(name=_("Output"), size=size, activation=output_activation(coding))


def hidden_layer(number: int, size: int) -> Layer:
    name = _("Hidden {number}").format(number=number)
    return Layer.checked(name=name, size=size, activation="tansig")
