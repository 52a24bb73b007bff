"""Logistic BP networks, plain and shrink-back. With one seed, both start as the same function."""

from functools import partial

from annsim.data.dataset import Dataset
from annsim.data.examples.generators import Xor
from annsim.i18n import N_
from annsim.network.model import Network
from annsim.project.templates.backpropagation import multilayer
from annsim.project.templates.base import Hidden, Recipe, Template
from annsim.project.values.recipe import Stage
from annsim.rules.building import chain


def _network(activation: str, data: Dataset, hidden: Hidden) -> Network:
    first, *others = multilayer(data.coding, [4] if hidden is None else hidden).order
    return chain([first, *(layer.but(activation=activation) for layer in others)])


def _recipe(network: Network, data: Dataset, rule: str | None) -> Recipe:
    # The logistic's slope is at most ¼, so it takes a larger rate than tansig does.
    return (Stage.of(rule) if rule else Stage.of("traingd", lr=2, epochs=10000, goal=0.005),)


def _shifted(data: Dataset) -> Dataset:
    return data.with_scaling("shifted")


def _unshifted(data: Dataset) -> Dataset:
    """The data scaled so that logistic outputs can reach the targets. 0/1 inputs are not scaled."""
    return data.with_scaling("mapminmax")


TEMPLATES = (
    Template(
        name="logistic",
        title=N_("Logistic BP"),
        summary=N_("The classical network: logistic neurons, with outputs from 0 to 1."),
        chapter="bp",
        order=130,
        example=lambda: Xor().generate(),
        network=partial(_network, "logsig"),
        recipe=_recipe,
        recode=_unshifted,
    ),
    Template(
        name="shrink_back",
        title=N_("Shrink-back BP"),
        summary=N_(
            "Logistic BP with neurons, inputs and targets moved down by ½, since a weight learns "
            "nothing from a 0. Train one and then the other to compare them. The formula is "
            "reconstructed from a description."
        ),
        chapter="bp",
        order=140,
        example=lambda: _shifted(Xor().generate()),
        network=partial(_network, "shifted_logsig"),
        recipe=_recipe,
        recode=_shifted,
    ),
)
