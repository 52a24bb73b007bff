"""An output as a sum: its bias, and a share from each unit that feeds it."""

from dataclasses import dataclass

import numpy as np

from annsim.data.coding import NumberCoding
from annsim.engine.evaluate import activation_curve, activity
from annsim.network.activations import ActivationForm
from annsim.network.layout import Layout
from annsim.project.edits.neurons import Neuron
from annsim.project.model import Model
from annsim.project.project import Project


@dataclass(frozen=True)
class Basis:
    """An output split into terms, in the data's units: output = bias + the sum of the shares."""

    neurons: list[Neuron]
    shares: np.ndarray  # a row for each neuron, and a column for each row of inputs
    bias: float


def basis(project: Project, weights: np.ndarray, coded: np.ndarray, target: int) -> Basis | None:
    """A numeric target's output split into a share for each unit that feeds its neuron.

    None unless that neuron is linear and the target has no transform, since only then do the
    shares add up to the output.
    """
    network, layout = project.network, Layout(project.network)
    coding, units = list(project.dataset.coding.target_units())[target]
    output, unit = [(each, i) for each in network.outputs for i in range(each.size)][units.start]
    is_linear = output.kind == "sum" and output.function.form == ActivationForm.LINE
    if (
        not (is_linear and isinstance(coding, NumberCoding))
        or unit in output.off
        or coding.transform
    ):
        return None
    links = network.links_into(output.name)
    sources = tuple(network.layer(link.source) for link in links)
    incoming = np.concatenate([layout.links[link.ends].of(weights)[unit] for link in links])
    bias = layout.biases[output.name].of(weights)[unit] if output.has_bias else 0.0
    # The activation and the decoding are both linear, so two points determine them together.
    ends = np.tile(activation_curve(output, np.array([0.0, 1.0]))[:, None], network.n_outputs)
    at_zero, at_one = Model.of(project).decode(ends)[target]
    slope = at_one - at_zero
    with np.errstate(over="ignore", invalid="ignore"):  # nearly diverged weights can overflow
        shares = slope * incoming[:, None] * activity(network, weights, coded, sources).T
        neurons = [Neuron(layer.name, i) for layer in sources for i in range(layer.size)]
        return Basis(neurons, shares, float(at_zero + slope * bias))
