"""One set of inputs on its way through a network: as given, at every neuron, and as an answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annsim.data.coding import UNBOUNDED, ClassCoding, ColumnCoding
from annsim.engine.evaluate import activity
from annsim.project.faults import learned_targets
from annsim.project.project import Project

Raw = float | str | None  # a number in the data's units, or a class; None for a class that lost


@dataclass(frozen=True)
class Flow:
    activity: dict[str, np.ndarray]  # each layer's outputs
    inputs: list[Raw]  # one for each input unit
    outputs: list[Raw]  # one for each output unit that stands for a target


def flow(project: Project, coded: np.ndarray) -> Flow:
    assert project.data is not None
    network, coding = project.network, project.data.coding
    values = activity(network, project.weights, coded[None], network.order)[0]
    cuts = np.cumsum([layer.size for layer in network.order])[:-1]
    names = [layer.name for layer in network.order]
    by_layer = dict(zip(names, np.split(values, cuts), strict=True))
    outputs = np.concatenate([by_layer[layer.name] for layer in network.outputs])
    return Flow(
        by_layer,
        _raw(coding.inputs, coded, np.tile(UNBOUNDED, (coded.size, 1))),
        _raw(learned_targets(project), outputs, network.output_ranges()),
    )


def _raw(codings: Sequence[ColumnCoding], units: np.ndarray, ranges: np.ndarray) -> list[Raw]:
    raw: list[Raw] = []
    for coding in codings:
        first = len(raw)
        with np.errstate(over="ignore", invalid="ignore"):  # weights on the brink of diverging
            (value,) = coding.decode(units[None, first : first + coding.width], ranges[first])
        if not isinstance(coding, ClassCoding):
            raw.append(float(value))
        elif coding.width == 1:
            raw.append(coding.classes[value])
        else:
            raw += [label if i == value else None for i, label in enumerate(coding.classes)]
    return raw
