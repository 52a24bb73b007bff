"""The travelling salesman, whose rules need cities and no network."""

from dataclasses import replace
from functools import partial

from annsim.data.cities import as_cities
from annsim.data.dataset import Dataset
from annsim.data.generators import RandomCities
from annsim.i18n import N_
from annsim.network.model import Network
from annsim.project.recipe import Stage
from annsim.project.templates.base import Recipe, Template


def _recipe(usual: str, network: Network, data: Dataset, rule: str | None) -> Recipe:
    return (Stage.of(rule or usual),)


BY_HOPFIELD = Template(
    name="salesman",
    title=N_("Salesman"),
    summary=N_("A Hopfield network finds a short tour of cities that you click or load."),
    section=11.3,
    example=lambda: RandomCities().generate(),
    network=lambda data, hidden: Network(),
    recipe=partial(_recipe, "tsp_hopfield"),
    recode=lambda data: as_cities(data.table),
)
BY_ANNEALING = replace(
    BY_HOPFIELD,
    name="salesman-annealing",
    title=N_("Annealed tour"),
    summary=N_("Simulated annealing finds a short tour of cities that you click or load."),
    section=12.12,
    example=lambda: RandomCities(cities=30).generate(),
    recipe=partial(_recipe, "tsp_annealing"),
)
TEMPLATES = (BY_HOPFIELD, BY_ANNEALING)
