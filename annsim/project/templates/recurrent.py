"""Networks that learn a sequence, from lagged values or through recurrent links."""

from dataclasses import replace
from functools import partial

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.examples.generators import Plant
from annsim.data.sequences.lags import with_lags
from annsim.errors import InputError
from annsim.i18n import N_, _
from annsim.network.model import Link, Network
from annsim.project.templates import backpropagation, radial_basis
from annsim.project.templates.base import Hidden, Recipe, Template
from annsim.project.values.recipe import Stage
from annsim.rules.recurrent.diagonal import DiagonalRecurrent

RECURRENT_NEURONS = 7


def _lagged(usual: int, data: Dataset) -> Dataset:
    """The data as a sequence with `usual` lags. A sequence whose lags are chosen keeps them."""
    return data if data.table.lags else data.with_table(with_lags(data.table, usual))


def _stepped_plant() -> Dataset:
    equation = "y(k+1) = y(k) * y(k-1) * (y(k) + 2.5) / (1 + y(k)^2 + y(k-1)^2) + u(k)"
    return Plant(equation=equation, signal="steps", rows=600, noise=0.02).generate()


def _elman(data: Dataset, hidden: Hidden) -> Network:
    """An Elman network, in which each hidden layer feeds back to itself, all to all."""
    if hidden is not None and not hidden:
        raise InputError(_("A recurrent network needs a hidden layer to keep its state in."))
    network = backpropagation.multilayer(data.coding, hidden or [RECURRENT_NEURONS])
    loops = [Link(source=each.name, target=each.name, delay=1) for each in network.layers[1:-1]]
    # The Nguyen–Widrow start saturates the neurons, and a saturated neuron passes no state on.
    inputs, *neurons = network.layers
    layers = (inputs, *(layer.but(start="half") for layer in neurons))
    return Network.checked(layers=layers, links=(*network.links, *loops))


def _diagonal(data: Dataset, hidden: Hidden) -> Network:
    """A diagonal recurrent network (DRNN): each hidden neuron feeds back only to itself."""
    if hidden is not None and len(hidden) != 1:
        raise InputError(_("A DRNN has exactly one hidden layer; give one size."))
    network = _elman(data, hidden)
    (inputs, neurons, output), (*forward, loop) = network.layers, network.links
    output = output.but(activation="purelin", bias=False)
    loop = loop.but(pattern="one-to-one", mask=np.eye(neurons.size, dtype=bool))
    return Network.checked(layers=(inputs, neurons, output), links=(*forward, loop))


def _diagonal_recipe(_network: Network, data: Dataset, named: str | None) -> Recipe:
    """The DRNN recipe, with a lower learning rate for large inputs.

    The default rate suits inputs within ±1. A stable rate falls with the square of their size.
    """
    stage = Stage.of(named or "drnn")
    largest = 1 if data.input_ranges is None else np.abs(data.input_ranges).max()
    if isinstance(stage.rule, DiagonalRecurrent) and largest > 1.5:
        rate = stage.rule.lr / min(largest, 10) ** 2  # for inputs far beyond 10, only scaling helps
        stage = Stage.of("drnn", lr=float(f"{rate:.1g}"))
    return (stage,)


_BP, _RBF = backpropagation.BP, next(t for t in radial_basis.TEMPLATES if t.name == "rbf")

TEMPLATES = (
    Template(
        name="drnn",
        is_main=True,
        title=N_("DRNN"),
        summary=N_("Each hidden neuron feeds back to itself, and learns after every time step."),
        chapter="recurrent",
        order=160,
        example=lambda: Plant().generate(),
        network=_diagonal,
        recipe=_diagonal_recipe,
        recode=partial(_lagged, 1),
        has_own_kind_of_data=True,
    ),
    Template(
        name="elman",
        title=N_("Elman"),
        summary=N_("The hidden layer sees its own last outputs, and so keeps a memory."),
        chapter="recurrent",
        order=170,
        example=_stepped_plant,
        network=_elman,
        recipe=backpropagation.suitable_recipe,
        recode=partial(_lagged, 1),
        has_own_kind_of_data=True,
    ),
    replace(
        _BP,
        name="lagged_bp",
        is_main=False,
        title=N_("Lagged BP"),
        summary=N_("A BP network that predicts the next value from the last few (NARX)."),
        chapter="recurrent",
        order=180,
        example=_stepped_plant,
        recode=partial(_lagged, 2),
        has_own_kind_of_data=True,
    ),
    replace(
        _RBF,
        name="lagged_rbf",
        is_main=False,
        title=N_("Lagged RBF"),
        summary=N_("An RBF network that predicts the next value from the last few."),
        chapter="recurrent",
        order=190,
        example=_stepped_plant,
        recode=partial(_lagged, 2),
        has_own_kind_of_data=True,
    ),
)
