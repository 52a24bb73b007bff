"""BP networks whose start weights are found by a global search."""

from dataclasses import replace
from functools import partial

from annsim.data.dataset import Dataset
from annsim.i18n import N_
from annsim.network.model import Network
from annsim.project.templates.backpropagation import BP, suitable_recipe
from annsim.project.templates.base import Recipe
from annsim.project.values.recipe import in_one_measure, leading_stage


def _search_first(search: str, network: Network, data: Dataset, rule: str | None) -> Recipe:
    """A recipe of the global search `search`, followed by the usual BP training."""
    trainers = suitable_recipe(network, data, rule)
    return in_one_measure([leading_stage(search), *trainers], trainers[-1].rule.measure.name)


TEMPLATES = (
    replace(
        BP,
        name="ga-bp",
        title=N_("GA-BP"),
        summary=N_("A genetic algorithm finds the start weights of a BP network."),
        chapter="faster",
        order=450,
        recipe=partial(_search_first, "ga"),
        textbook_recipe=None,
    ),
    replace(
        BP,
        name="pso-bp",
        title=N_("PSO-BP"),
        summary=N_("A particle swarm finds the start weights of a BP network."),
        chapter="faster",
        order=460,
        recipe=partial(_search_first, "pso"),
        textbook_recipe=None,
    ),
)
