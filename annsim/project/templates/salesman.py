"""The travelling salesman, whose rules need cities and no network."""

from dataclasses import replace
from pathlib import Path

from annsim.data.cities import as_cities, read_cities
from annsim.data.dataset import Dataset
from annsim.data.examples.generators import RandomCities
from annsim.data.readers.source import ReadOptions
from annsim.i18n import N_
from annsim.network.model import Network
from annsim.project.edits import setup
from annsim.project.project import Project
from annsim.project.templates.base import Template, fixed_recipe
from annsim.rules.stochastic.salesman import TourProblem

MOST_CITIES_TO_PREFER_HOPFIELD = (
    20  # with more cities, its tours are clearly longer than annealing's
)


BY_HOPFIELD = Template(
    name="salesman",
    title=N_("Salesman"),
    summary=N_("A Hopfield network finds a short tour of cities that you click or load."),
    chapter="stochastic",
    order=350,
    example=lambda: RandomCities(seed=31).generate(),  # no two cities lie close together
    network=lambda data, hidden: Network(),
    recipe=fixed_recipe("tsp_hopfield"),
    recode=lambda data: as_cities(data.table),
)
BY_ANNEALING = replace(
    BY_HOPFIELD,
    name="salesman-annealing",
    title=N_("Annealed tour"),
    summary=N_("Simulated annealing finds a short tour of cities that you click or load."),
    chapter="stochastic",
    order=370,
    example=lambda: RandomCities(cities=30).generate(),
    recipe=fixed_recipe("tsp_annealing"),
)
TEMPLATES = (BY_HOPFIELD, BY_ANNEALING)


def open_cities(path: Path) -> Dataset:
    return as_cities(read_cities(path, ReadOptions()))


def with_cities(project: Project, data: Dataset) -> Project:
    """The project with these cities as its data.

    A travelling-salesman project keeps its rule and settings. Any other project is rebuilt from a
    salesman template.
    """
    if issubclass(project.stage.rule.problem, TourProblem):
        return setup.with_data(project, data)
    template = BY_HOPFIELD if data.table.n_rows <= MOST_CITIES_TO_PREFER_HOPFIELD else BY_ANNEALING
    return template.build(project, data, None)
