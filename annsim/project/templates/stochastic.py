"""Networks for simulated annealing, and the Boltzmann machine."""

import math

import numpy as np

from annsim.data.coding import NumberCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.examples.generators import Xor
from annsim.data.patterns import as_patterns, pattern_data, unsplit
from annsim.data.table import Table
from annsim.i18n import N_, _
from annsim.network.model import Layer, Link, Network
from annsim.project.templates.backpropagation import multilayer
from annsim.project.templates.base import (
    Hidden,
    Recipe,
    Template,
    fixed_recipe,
    is_ordinary_table,
    n_training_rows,
)
from annsim.project.templates.feedback import all_linked, picture_layer
from annsim.project.values.recipe import Stage
from annsim.rules.building import COLUMN_SPACING

HIDDEN_UNITS = 4
PROPOSALS_PER_WEIGHT = 10  # at each temperature
MOST_WORK_PER_TEMPERATURE = 1e8  # proposals × rows × weights


def _spin_glass(data: Dataset, _hidden: Hidden) -> Network:
    """A fully connected layer of ±1 units with random symmetric weights.

    The weights conflict with each other, so the energy has many local minima.
    """
    network = all_linked(data, "hardlims", bias=False)
    return network.but(layers=(network.layers[0].but(start="rands"),))


def _starting_states() -> Dataset:
    rows, columns = np.indices((8, 8))
    pictures = np.where([rows < 0, rows % 2, (rows + columns) % 2], 1.0, -1.0)
    return pattern_data(_("Starting states"), [_("blank"), _("stripes"), _("checks")], pictures)


def _annealing_recipe(network: Network, _data: Dataset, rule: str | None) -> Recipe:
    """An annealing recipe whose first temperature grows as √n for n units, as net inputs do."""
    size = network.layers[0].size
    settings = {"t_start": math.ceil(math.sqrt(size) / 2), "proposals": max(50, 5 * size)}
    return (Stage.of(rule or "anneal_states", **settings),)


def _step_network(data: Dataset, hidden: Hidden) -> Network:
    """A multilayer network of step neurons, which have no slope for backpropagation to follow.

    A few steps cannot follow a measured quantity, so for that the neurons stay smooth.
    """
    network = multilayer(data.coding, [6] if hidden is None else hidden)
    has_quantity = any(isinstance(target, NumberCoding) for target in data.coding.targets)
    if has_quantity and is_ordinary_table(data):
        return network
    first, *between, last = network.layers
    stepped = [layer.but(activation="hardlims", start="rands") for layer in between]
    return network.but(layers=(first, *stepped, last))


def _weight_annealing_recipe(network: Network, data: Dataset, rule: str | None) -> Recipe:
    """An annealing recipe that, on an ordinary table, tries each weight often at a temperature."""
    stage = Stage.of(rule or "anneal", deviation=0.5, t_start=0.1)
    if not is_ordinary_table(data):
        return (stage,)
    affordable = int(MOST_WORK_PER_TEMPERATURE / (n_training_rows(data) * network.n_weights))
    proposals = min(PROPOSALS_PER_WEIGHT * network.n_weights, affordable)
    settings = {"proposals": max(proposals, stage.settings()["proposals"]), "deviation": 0.2}
    return (stage.with_settings(settings),)


def _parity() -> Dataset:
    """The three-bit patterns in which the third bit is the XOR of the other two.

    Any two bits are independent, so learning the patterns takes hidden units.
    """
    patterns = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]])
    columns = [Column(name=f"v{i}", values=bits) for i, bits in enumerate(patterns.T, 1)]
    return unsplit(Table(name=_("Even parity"), columns=tuple(columns)))


def _boltzmann_machine(data: Dataset, hidden: Hidden) -> Network:
    """A Boltzmann machine, in which every unit is linked to every other."""
    fields = {"activation": "logsig", "start": "half"}
    visible = picture_layer(_("Visible"), data.table.inputs, data.coding.n_inputs).but(**fields)
    layers = [visible]
    if size := HIDDEN_UNITS if hidden is None else sum(hidden):
        position = (1.3 * COLUMN_SPACING, 0.0)
        layers.append(Layer.checked(name=_("Hidden"), size=size, position=position, **fields))
    own = [Link(source=each.name, target=each.name, delay=1, symmetric=True) for each in layers]
    between = [Link(source=visible.name, target=each.name, symmetric=True) for each in layers[1:]]
    # The limits are checked before any mask is made.
    network = Network.checked(layers=tuple(layers), links=(*own, *between))
    masked = [
        link.but(pattern="others", mask=~np.eye(layer.size, dtype=bool))
        for link, layer in zip(own, layers, strict=True)
    ]
    return network.but(links=(*masked, *between))


TEMPLATES = (
    Template(
        name="annealed-states",
        title=N_("Annealing"),
        summary=N_("Slow cooling finds a low energy for units with random, conflicting weights."),
        chapter="stochastic",
        order=360,
        example=_starting_states,
        network=_spin_glass,
        recipe=_annealing_recipe,
        recode=as_patterns,
    ),
    Template(
        name="annealed-weights",
        title=N_("Annealed net"),
        summary=N_("Annealing follows no slope, so it can train even a network of step neurons."),
        chapter="stochastic",
        order=380,
        example=lambda: Xor().generate(),
        network=_step_network,
        recipe=_weight_annealing_recipe,
    ),
    Template(
        name="boltzmann",
        title=N_("Boltzmann"),
        summary=N_("Units that turn on at random learn how often each pattern occurs."),
        chapter="stochastic",
        order=390,
        example=_parity,
        network=_boltzmann_machine,
        recipe=fixed_recipe("boltzmann"),
        recode=as_patterns,
    ),
)
