"""Networks that store patterns and recall them."""

from collections.abc import Sequence

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.patterns import (
    as_numbers,
    drawn_side_by_side,
    pattern_data,
    picture_shape,
    unsplit,
)
from annsim.data.table import Column, Table
from annsim.i18n import N_, _
from annsim.network.model import Grid, Layer, Link, Network
from annsim.project.recipe import Stage
from annsim.project.templates.base import Hidden, Recipe, Template

WEIGHTS_PER_FLIP = 2**16  # each step reads all of W, so a large network takes more flips in one

CHARACTERS = """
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
"""


def _characters() -> Dataset:
    return pattern_data(_("Four characters"), "中XTS", drawn_side_by_side(CHARACTERS))


def picture_layer(name: str, columns: Sequence[Column], size: int, **fields: object) -> Layer:
    """A layer with a unit for each column, which stand in a grid if the columns are pixels."""
    shape = picture_shape(columns) if size == len(columns) else None
    grid = Grid(rows=shape[0], columns=shape[1]) if shape else None
    return Layer.checked(name=name, size=max(size, 1), grid=grid, start="zeros", **fields)


def all_linked(data: Dataset, activation: str, *, bias: bool) -> Network:
    """One layer, in which each pair of units shares a weight."""
    columns, size = data.table.inputs, data.coding.n_inputs
    layer = picture_layer(_("Units"), columns, size, activation=activation, bias=bias)
    link = Link(source=layer.name, target=layer.name, delay=1, symmetric=True)
    network = Network.checked(layers=(layer,), links=(link,))  # checks the limits, before the mask
    return network.but(links=(link.but(pattern="others", mask=~np.eye(layer.size, dtype=bool)),))


def as_patterns(data: Dataset) -> Dataset:
    return unsplit(as_numbers(data.table.without_targets()))


def _hopfield_network(data: Dataset, _hidden: Hidden) -> Network:
    return all_linked(data, "hardlims", bias=False)


def _hopfield_recipe(network: Network, _data: Dataset, rule: str | None) -> Recipe:
    stage = Stage.of(rule or "hopfield")
    wanted = {"noise": 20, "flips": max(network.n_weights // WEIGHTS_PER_FLIP, 1)}
    return (stage.with_settings({n: v for n, v in wanted.items() if n in stage.settings()}),)


def _rivals_weights(network: Network) -> np.ndarray:
    """Each unit inhibits the others, and none has a bias."""
    size = network.layers[0].size
    return np.append(np.eye(size) - 1, np.zeros(size))


TEMPLATES = (
    Template(
        name="hopfield",
        title=N_("Hopfield"),
        summary=N_("Stores pictures, and recalls a whole one from a noisy or partial cue."),
        section=11.1,
        example=_characters,
        network=_hopfield_network,
        recipe=_hopfield_recipe,
        recode=as_patterns,
        is_main=True,
    ),
    Template(
        name="rivals",
        title=N_("Two rivals"),
        summary=N_("Hopfield units that inhibit each other. Updated together, they cycle."),
        section=11.12,
        example=lambda: unsplit(
            Table(
                name=_("Starting states"),
                columns=(
                    Column(name="s1", values=np.array([1, 1, -1, -1])),
                    Column(name="s2", values=np.array([1, -1, 1, -1])),
                ),
            )
        ),
        network=lambda data, _hidden: all_linked(data, "hardlims", bias=True),
        recipe=lambda _network, _data, rule: (Stage.of(rule or "hopfield_drawn"),),
        recode=as_patterns,
        weights=_rivals_weights,
    ),
)
