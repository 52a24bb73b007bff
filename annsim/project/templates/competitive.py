"""Networks whose units compete: a competitive layer, LVQ, the feature map and ART."""

import math
from functools import partial

import numpy as np

from annsim.data.coding import ClassCoding, Scaling
from annsim.data.dataset import Dataset
from annsim.data.examples import clustering
from annsim.data.examples.generators import Clusters, Moons
from annsim.data.patterns import picture_shape, unsplit
from annsim.errors import InputError
from annsim.i18n import N_, _
from annsim.network.model import Grid, Layer, Network
from annsim.project.edits import wiring
from annsim.project.project import Project
from annsim.project.templates.base import Hidden, Recipe, Template, fixed_recipe, n_training_rows
from annsim.project.values.recipe import Stage
from annsim.rules.building import chain, input_layer, output_layer

USUAL_CLUSTERS, PROTOTYPES_PER_CLASS = 4, 2
FEWEST_CATEGORIES, MOST_CATEGORIES = 12, 1000
FEWEST_MAP_STEPS, MAP_EPOCHS, MOST_STEPS_PER_UNIT = 3000, 30, 500


def _one_size(hidden: Hidden, usual: int) -> int:
    if hidden is not None and len(hidden) != 1:
        raise InputError(_("This network has one competing layer; give one size, above 0."))
    return hidden[0] if hidden else usual


def prototypes(size: int) -> Layer:
    """A competitive layer of prototypes, which start on training rows."""
    return Layer.checked(
        name=_("Prototypes"),
        kind="distance",
        size=size,
        activation="compet",
        widths="none",
        start="samples",
    )


def feature_map(rows: int, columns: int) -> Layer:
    """The layer of a self-organising map: a line if it has one row, and otherwise a grid."""
    line = prototypes(rows * columns).but(name=_("Map"), start="knot", topology="line")
    if rows == 1:
        return line
    return line.but(topology="square", grid=Grid.checked(rows=rows, columns=columns))


def _competitive(data: Dataset, hidden: Hidden) -> Network:
    layer = prototypes(_one_size(hidden, USUAL_CLUSTERS)).but(start="spread")
    return chain([input_layer(data.coding), layer])


class CompetitiveTemplate(Template):
    """The template of a plain competitive layer."""

    def apply(self, project: Project, rule: str | None = None) -> Project:
        """Apply the template. With the example data, start the prototypes on random rows.

        The usual start, on rows far apart, is nearly the answer and would leave nothing to watch.
        """
        built = super().apply(project, rule)
        if project.data is not None:
            return built
        return wiring.change_layer(built, built.network.order[1].name, start="samples")


def _lvq(data: Dataset, hidden: Hidden) -> Network:
    counts = [len(each.classes) for each in data.coding.targets if isinstance(each, ClassCoding)]
    n_classes = counts[0] if counts else 2
    size = _one_size(hidden, PROTOTYPES_PER_CLASS * n_classes)
    if size < n_classes:
        message = _("LVQ needs a prototype for each of the {count:,} classes; give it more.")
        raise InputError(message.format(count=n_classes))
    output = output_layer(data.coding).but(activation="purelin", bias=False, start="classes")
    return _with_frozen_link(chain([input_layer(data.coding), prototypes(size), output]), 1)


def _with_frozen_link(network: Network, index: int, mask: np.ndarray | None = None) -> Network:
    links = list(network.links)
    links[index] = links[index].but(
        frozen=True, mask=mask, pattern="full" if mask is None else "custom"
    )
    return network.but(links=tuple(links))


def _sofm(data: Dataset, hidden: Hidden) -> Network:
    """A self-organising map. One size gives a line, and two give a grid.

    The default map has about 5·√rows units.
    """
    if hidden is None:
        side = min(max(round(math.sqrt(5 * math.sqrt(n_training_rows(data)))), 2), 20)
        hidden = (side, side) if data.coding.n_inputs > 1 else (2 * side,)
    if len(hidden) not in (1, 2):
        raise InputError(_("Give a map one size for a line, or two for its rows and columns."))
    return chain([input_layer(data.coding), feature_map(*[1, *hidden][-2:])])


def _map_recipe(network: Network, data: Dataset, rule: str | None) -> Recipe:
    """The map's recipe. Its schedule counts samples, so it is longer for a larger table."""
    stage = Stage.of(rule or "learnsom")
    if "steps" not in stage.settings():
        return (stage,)
    wanted = min(MAP_EPOCHS * n_training_rows(data), MOST_STEPS_PER_UNIT * network.n_outputs)
    return (stage.with_settings({"steps": max(wanted, FEWEST_MAP_STEPS)}),)


def _categories(data: Dataset, hidden: Hidden) -> Layer:
    """ART's category layer, by default with a unit for each training row, up to a limit."""
    size = _one_size(hidden, min(max(n_training_rows(data), FEWEST_CATEGORIES), MOST_CATEGORIES))
    return Layer.checked(
        name=_("Categories"), kind="choice", size=size, activation="compet", start="vacant"
    )


def _art1(data: Dataset, hidden: Hidden) -> Network:
    inputs, shape = input_layer(data.coding), picture_shape(data.table.inputs)
    if shape and math.prod(shape) == inputs.size:
        inputs = inputs.but(grid=Grid(rows=shape[0], columns=shape[1]))
    return chain([inputs, _categories(data, hidden)])


def _fuzzy_art(data: Dataset, hidden: Hidden) -> Network:
    inputs = input_layer(data.coding)
    complement = Layer.checked(
        name=_("Complement"),
        size=2 * inputs.size,
        activation="satlin",
        start="complement",
        frozen_biases=tuple(range(2 * inputs.size)),
    )
    network = chain([inputs, complement, _categories(data, hidden)])
    return _with_frozen_link(network, 0, np.tile(np.eye(inputs.size, dtype=bool), (2, 1)))


def _unsplit(data: Dataset, scaling: Scaling | None = None) -> Dataset:
    """The data with no rows held out, and scaled, since distances need inputs of similar size."""
    usual: Scaling = "mapstd" if data.scaling == "mapstd" else "mapminmax"
    return unsplit(data.table, scaling or usual)


def _cluster_example() -> Dataset:
    return _unsplit(Clusters(rows=200, clusters=USUAL_CLUSTERS, noise=0.12).generate())


TEMPLATES = (
    CompetitiveTemplate(
        name="competitive",
        title=N_("Compete"),
        summary=N_("Prototypes that compete for the rows, and so sort them into clusters."),
        chapter="competitive",
        order=400,
        example=_cluster_example,
        network=_competitive,
        recipe=fixed_recipe("learnk"),
        recode=_unsplit,
    ),
    Template(
        name="sofm",
        is_main=True,
        title=N_("SOFM"),
        summary=N_("A map that unfolds over the rows, so that like rows fall on nearby units."),
        chapter="competitive",
        order=410,
        example=clustering.square,
        network=_sofm,
        recipe=_map_recipe,
        recode=_unsplit,
    ),
    Template(
        name="lvq",
        title=N_("LVQ"),
        summary=N_("Prototypes with classes: a row takes the class of the nearest one."),
        chapter="competitive",
        order=420,
        example=lambda: Moons(rows=300, noise=0.08).generate(),
        network=_lvq,
        recipe=fixed_recipe("learnlv1"),
    ),
    Template(
        name="art1",
        title=N_("ART1"),
        summary=N_("Sorts binary patterns into as many categories as its vigilance asks for."),
        chapter="competitive",
        order=430,
        example=clustering.letters,
        network=_art1,
        recipe=fixed_recipe("art1"),
        recode=partial(_unsplit, scaling="none"),
    ),
    Template(
        name="fuzzy_art",
        is_main=True,
        title=N_("Fuzzy ART"),
        summary=N_("Covers the rows with boxes, as large as its vigilance allows."),
        chapter="competitive",
        order=440,
        example=_cluster_example,
        network=_fuzzy_art,
        recipe=fixed_recipe("fuzzy_art"),
        recode=_unsplit,
    ),
)
