"""The centres and widths of a distance layer that reads the inputs, in the data's units."""

from dataclasses import dataclass

import numpy as np

from annsim.data.coding import Coding, unit_lines
from annsim.errors import InputError
from annsim.i18n import _
from annsim.network.activations import NARROWEST
from annsim.network.layout import Block, Layout
from annsim.network.model import Network
from annsim.network.radial import centred_layer
from annsim.project.edits import setup
from annsim.project.faults import is_runnable
from annsim.project.project import Project
from annsim.rules.radial_basis.parts import SPREAD_PER_WIDTH


@dataclass(frozen=True)
class Centres:
    """The centres and spreads of a radial layer's units, in the data's units.

    `places` and `spreads` have a row for each unit that is placed, and a column for each input.
    """

    units: np.ndarray  # their numbers in the layer
    places: np.ndarray  # the centres
    spreads: np.ndarray  # how far from the centre the response has fallen to a half

    def responses(self, column: int, along: np.ndarray) -> np.ndarray:
        """Each unit's Gaussian in one input, at the values `along`."""
        offsets = (along - self.places[:, [column]]) / self.spreads[:, [column]]
        return 0.5 ** np.minimum(abs(offsets), 20) ** 2

    def rings(self, points: int) -> np.ndarray:
        """For two inputs, the ellipses where each response is ½, by unit, point and input."""
        angles = np.linspace(0, 2 * np.pi, points)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        return self.places[:, None] + self.spreads[:, None] * circle


def _lines(coding: Coding) -> tuple[np.ndarray, np.ndarray]:
    """For each coded input, the offset and the scale that give the data's units."""
    offsets, scales = unit_lines(coding.inputs)
    return offsets, np.where(scales > 0, scales, 1)


def _blocks(network: Network) -> tuple[Block, Block]:
    """The blocks of w that hold the radial layer's centres and its widths."""
    if (layer := centred_layer(network)) is None:
        raise InputError(_("The network has no radial layer."))
    layout = Layout(network)
    return layout.links[network.inputs[0].name, layer.name], layout.widths[layer.name]


def centres_of(project: Project) -> Centres:
    """The centres and spreads of the model that the views show."""
    centres, widths = (block.of(project.shown_model[0]) for block in _blocks(project.network))
    units, (offsets, scales) = np.flatnonzero(widths[:, 0]), _lines(project.dataset.coding)
    spreads = np.maximum(abs(widths[units]), NARROWEST) * SPREAD_PER_WIDTH
    return Centres(units, offsets + scales * centres[units], scales * spreads)


def move_centre(project: Project, unit: int, place: np.ndarray) -> Project:
    """Move a unit's centre to a point given in the data's units."""
    weights, (offsets, scales) = project.shown_model[0].copy(), _lines(project.dataset.coding)
    _blocks(project.network)[0].of(weights)[unit] = (place - offsets) / scales
    return _refitted(project, weights)


def set_spread(project: Project, unit: int, column: int, spread: float) -> Project:
    """Set a unit's spread along one input, or along all if it has only one width."""
    weights, scale = project.shown_model[0].copy(), _lines(project.dataset.coding)[1][column]
    widths = _blocks(project.network)[1].of(weights)[unit]
    widths[min(column, widths.size - 1)] = max(spread / scale / SPREAD_PER_WIDTH, NARROWEST)
    return _refitted(project, weights)


def _refitted(project: Project, weights: np.ndarray) -> Project:
    """The project with edited weights. A rule that solved for the output layer solves it again."""
    if project.trained and is_runnable(project):
        state = project.run.memory if project.run else None
        numbers = state.numbers if state else {}
        project.recipe[0].rule.refit(project.network, project.dataset, weights, numbers)
    return setup.with_weights(project, weights)
