"""Networks that store patterns and recall them."""

from collections.abc import Sequence

import numpy as np

from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.patterns import (
    as_pairs,
    as_patterns,
    inputs_only_data,
    parse_images,
    pattern_data,
    picture_shape,
    training_signs,
)
from annsim.i18n import N_, _
from annsim.network.layout import Layout
from annsim.network.model import Grid, Layer, Link, Network
from annsim.project.project import Project
from annsim.project.templates.base import Hidden, Recipe, Template, fixed_recipe
from annsim.project.values.recipe import Stage
from annsim.rules.building import chain
from annsim.rules.feedback.bidirectional import BidirectionalMemory
from annsim.rules.feedback.hopfield import HopfieldStorageRule

WEIGHTS_PER_FLIP = 2**16  # a step reads all of W, so a large network makes more flips per step
PICTURE_SPACING = 400.0

NAMES = "中XTS"
CHARACTERS = parse_images("""
    ....##.... ##......## ########## .########.
    ....##.... ###....### ########## ##########
    ########## .###..###. ....##.... ##........
    ########## ..######.. ....##.... ##........
    ##..##..## ...####... ....##.... #########.
    ##..##..## ...####... ....##.... .#########
    ########## ..######.. ....##.... ........##
    ########## .###..###. ....##.... ........##
    ....##.... ###....### ....##.... ##########
    ....##.... ##......## ....##.... .########.
""")
ORTHOGONAL_CODES = parse_images("""
    #.#.#. ###### #.#.#. ###...
    #.#.#. ...... .#.#.# ###...
    #.#.#. ###### #.#.#. ...###
    #.#.#. ...... .#.#.# ...###
""")
SIMILAR_DIGITS = parse_images("""
    ### ### ### ###
    ..# #.. #.# #.#
    ### ### ### ###
    ..# #.# #.# ..#
    ### ### ### ###
""")


def picture_layer(name: str, columns: Sequence[Column], size: int, **fields: object) -> Layer:
    """A layer with a unit for each column, arranged as a grid if the columns are pixels."""
    shape = picture_shape(columns) if size == len(columns) else None
    grid = Grid(rows=shape[0], columns=shape[1]) if shape else None
    return Layer.checked(name=name, size=max(size, 1), grid=grid, start="zeros", **fields)


def all_linked(data: Dataset, activation: str, *, bias: bool) -> Network:
    """A network of one layer, in which each pair of units shares a symmetric weight."""
    columns, size = data.table.inputs, data.coding.n_inputs
    layer = picture_layer(_("Units"), columns, size, activation=activation, bias=bias)
    link = Link(source=layer.name, target=layer.name, delay=1, symmetric=True)
    network = Network.checked(layers=(layer,), links=(link,))  # checks the limits, before the mask
    return network.but(links=(link.but(pattern="others", mask=~np.eye(layer.size, dtype=bool)),))


def _memory_recipe(usual_rule: str, network: Network, rule: str | None) -> Recipe:
    stage = Stage.of(rule or usual_rule)
    wanted = {"flips": max(network.n_weights // WEIGHTS_PER_FLIP, 1)}
    return (stage.with_settings(wanted if "flips" in stage.settings() else {}),)


def with_patterns_stored(project: Project) -> Project:
    """A faultless memory with the weights that its run will store. Reset empties it again."""
    rule, data = project.stage.rule, project.dataset
    if isinstance(rule, HopfieldStorageRule):
        matrix = rule.matrix_for(training_signs(data))
    else:
        assert isinstance(rule, BidirectionalMemory)
        matrix = rule.matrix_for(data)
    layout, weights = Layout(project.network), project.weights.copy()
    (block,) = layout.links.values()
    np.copyto(block.of(weights), matrix, where=block.of(layout.trainable()))
    return project.but(weights=weights)


def _two_picture_layers(first: Layer, second: Layer) -> Network:
    """A network of two linked layers, drawn far enough apart for their pictures and matrix."""
    return chain([first, second]).but(layers=(first, second.but(position=(PICTURE_SPACING, 0.0))))


def _bam_network(data: Dataset, _hidden: Hidden) -> Network:
    table, coding, units = data.table, data.coding, {"activation": "hardlims", "bias": False}
    x = picture_layer("x", table.inputs, coding.n_inputs, **units)
    network = _two_picture_layers(x, picture_layer("y", table.targets, coding.n_outputs, **units))
    return network.but(links=(network.links[0].but(symmetric=True),))


def _associator_network(data: Dataset, _hidden: Hidden) -> Network:
    keys = picture_layer(_("Key"), data.table.inputs, data.coding.n_inputs, kind="input")
    values = picture_layer(_("Value"), data.table.targets, data.coding.n_outputs, bias=False)
    return _two_picture_layers(keys, values)


def _associator_recipe(_network: Network, data: Dataset, rule: str | None) -> Recipe:
    stage = Stage.of(rule or "associator")
    if "normalised" in stage.settings() and not np.allclose((data.inputs**2).sum(axis=1), 1):
        stage = stage.with_settings({"normalised": True})
    return (stage,)


def _mutual_inhibition(network: Network, middle: float) -> np.ndarray:
    """Weights by which each unit inhibits the others.

    The biases cancel the inhibition when every output is `middle`.
    """
    size = network.layers[0].size
    return np.append(np.eye(size) - 1, np.full(size, middle * (size - 1)))


TEMPLATES = (
    Template(
        name="associator",
        title=N_("Linear associator"),
        summary=N_("Stores pairs in one matrix. A blend of keys recalls a blend of their values."),
        chapter="feedback",
        order=290,
        example=lambda: pattern_data(
            _("Orthonormal keys"), NAMES, ORTHOGONAL_CODES / np.sqrt(24), CHARACTERS
        ),
        network=_associator_network,
        recipe=_associator_recipe,
        recode=as_pairs,
        has_own_kind_of_data=True,
    ),
    Template(
        name="associator_pinv",
        title=N_("Pseudo-inverse associator"),
        summary=N_("Stores pairs in one matrix, even where their keys are alike."),
        chapter="feedback",
        order=300,
        example=lambda: pattern_data(_("Similar keys"), NAMES, SIMILAR_DIGITS, CHARACTERS),
        network=_associator_network,
        recipe=lambda network, data, rule: _associator_recipe(
            network, data, rule or "associator_pinv"
        ),
        recode=as_pairs,
        has_own_kind_of_data=True,
        is_offered=False,
    ),
    Template(
        name="bam",
        title=N_("BAM"),
        summary=N_("Stores pairs of pictures, and recalls either one from the other."),
        chapter="feedback",
        order=310,
        example=lambda: pattern_data(
            _("Characters and codes"), NAMES, CHARACTERS, ORTHOGONAL_CODES
        ),
        network=_bam_network,
        recipe=lambda network, _data, rule: _memory_recipe("bam", network, rule),
        recode=as_pairs,
        has_own_kind_of_data=True,
    ),
    Template(
        name="hopfield",
        title=N_("Hopfield"),
        summary=N_("Stores pictures, and recalls a whole one from a noisy or partial cue."),
        chapter="feedback",
        order=320,
        example=lambda: pattern_data(_("Characters"), NAMES, CHARACTERS),
        network=lambda data, _hidden: all_linked(data, "hardlims", bias=False),
        recipe=lambda network, _data, rule: _memory_recipe("hopfield", network, rule),
        recode=as_patterns,
        has_own_kind_of_data=True,
        is_main=True,
    ),
    Template(
        name="hopfield_small",
        title=N_("Small Hopfield"),
        summary=N_("Four units, so few that every state can be drawn by its energy."),
        chapter="feedback",
        order=325,
        example=lambda: pattern_data(_("Two patterns"), "AB", parse_images("##.. #.#.")),
        network=lambda data, _hidden: all_linked(data, "hardlims", bias=False),
        recipe=fixed_recipe("hopfield", noise=25),
        recode=as_patterns,
        has_own_kind_of_data=True,
    ),
    Template(
        name="rivals",
        title=N_("Two rivals"),
        summary=N_("Hopfield units that inhibit each other. Updated together, they cycle."),
        chapter="feedback",
        order=330,
        example=lambda: inputs_only_data(
            _("Starting states"), "s", [[1, 1], [1, -1], [-1, 1], [-1, -1]]
        ),
        network=lambda data, _hidden: all_linked(data, "hardlims", bias=True),
        recipe=fixed_recipe("hopfield_drawn", noise=0),
        recode=as_patterns,
        has_own_kind_of_data=True,
        weights=lambda network: _mutual_inhibition(network, middle=0),
        is_offered=False,
    ),
    Template(
        name="hopfield_continuous",
        title=N_("Continuous Hopfield"),
        summary=N_("Two graded units that roll down an energy landscape into one of its valleys."),
        chapter="feedback",
        order=340,
        example=lambda: inputs_only_data(
            _("Starting states"), "v", [[0.95, 0.9], [0.85, 0.97], [0.1, 0.04], [0.03, 0.2]]
        ),
        network=lambda data, _hidden: all_linked(data, "logsig", bias=True),
        # A gentler activation than usual puts the energy minima inside the plot, not in its
        # corners.
        recipe=lambda _network, _data, _rule: (Stage.of("hopfield_continuous", u0=0.3),),
        recode=as_patterns,
        has_own_kind_of_data=True,
        weights=lambda network: _mutual_inhibition(network, middle=0.5),
    ),
)
