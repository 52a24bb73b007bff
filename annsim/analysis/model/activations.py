"""The activity of every unit for one set of inputs, with the raw inputs and answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annsim.data.coding import ClassCoding, ColumnCoding
from annsim.engine.buffers import trace_passes
from annsim.engine.evaluate import activity
from annsim.network.model import Network
from annsim.project.faults import is_runnable
from annsim.project.model import Model
from annsim.project.project import Project

Raw = float | str | None  # a number in the data's units, or a class; None for a class that lost


@dataclass(frozen=True)
class Activations:
    """Every layer's outputs for one set of inputs, with the raw inputs and outputs."""

    activity: dict[str, np.ndarray]  # each layer's outputs
    inputs: list[Raw]  # one for each input unit
    outputs: list[Raw]  # one for each output unit that stands for a target


def earlier_outputs(network: Network, weights: np.ndarray, sequence: np.ndarray) -> np.ndarray:
    """What delayed links carry into each row: every unit's output of the row before, or 0."""
    outputs = activity(network, weights, sequence, network.order)
    return np.vstack([np.zeros_like(outputs[:1]), outputs[:-1]])


def can_pass(project: Project, coded: np.ndarray, past: np.ndarray | None) -> bool:
    """Whether `coded` fits the network's inputs, and `past` is what its delayed links need."""
    network = project.network
    n_past = network.n_units if network.is_recurrent else 0
    fits = coded.size == network.n_inputs and (0 if past is None else past.size) == n_past
    return fits and can_be_probed(project)


def can_be_probed(project: Project) -> bool:
    """Whether the network has inputs and outputs, and is run by a plain forward pass."""
    network, problem = project.network, project.stage.rule.problem
    return (
        bool(network.inputs and network.outputs) and problem.needs_data and not problem.has_states
    )


def activations_of(
    project: Project, coded: np.ndarray, past: np.ndarray | None = None
) -> Activations:
    """The activations of the shown model for one row of coded inputs.

    The raw values are empty if the network does not fit the data.
    """
    network = project.network
    values = trace_passes(network, project.shown_model[0], coded[None], past=past).a[:, 0]
    cuts = np.cumsum([layer.size for layer in network.order])[:-1]
    names = [layer.name for layer in network.order]
    by_layer = dict(zip(names, np.split(values, cuts), strict=True))
    if project.data is None or not is_runnable(project):
        return Activations(by_layer, [], [])
    outputs = np.concatenate([by_layer[layer.name] for layer in network.outputs])
    model = Model.of(project)
    raw_inputs = _by_unit(model.coding.inputs, model.decode_inputs(coded[None]))
    raw_outputs = _by_unit(model.targets, model.decode(outputs[None])) if model.targets else []
    return Activations(by_layer, raw_inputs, raw_outputs)


def _by_unit(codings: Sequence[ColumnCoding], decoded: list[np.ndarray]) -> list[Raw]:
    """One row's raw values, spread over the units that code them.

    A number has one unit. If a category has a unit for each class, the unit of the row's class gets
    the class's name, and the others get None.
    """
    raw: list[Raw] = []
    for coding, (value,) in zip(codings, decoded, strict=True):
        if not isinstance(coding, ClassCoding):
            raw.append(float(value))
        elif coding.width == 1:
            raw.append(coding.classes[value])
        else:
            raw += [label if i == value else None for i, label in enumerate(coding.classes)]
    return raw
