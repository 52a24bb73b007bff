"""The centres and widths of a distance layer that reads the inputs, in the data's units."""

from dataclasses import dataclass

import numpy as np

from annsim.data.coding import Coding, unit_lines
from annsim.data.unit_transforms import (
    UnitTransforms,
    raw_values,
    transformed_values,
    unit_transforms,
)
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

    `positions` and `spreads` have a row for each unit that is placed, and a column for each input.
    For an input with a transform, such as the log, both are on the transformed scale.
    """

    units: np.ndarray  # their numbers in the layer
    positions: np.ndarray  # the centres
    spreads: np.ndarray  # how far from the centre the response has fallen to a half
    transforms: UnitTransforms = (None,)  # of each input

    @property
    def places(self) -> np.ndarray:
        """The centres as raw values."""
        return raw_values(self.positions, self.transforms)

    def responses(self, column: int, along: np.ndarray) -> np.ndarray:
        """Each unit's Gaussian in one input, at the raw values `along`."""
        along = transformed_values(along[:, None], [self.transforms[column]])[:, 0]
        offsets = (along - self.positions[:, [column]]) / self.spreads[:, [column]]
        return 0.5 ** np.minimum(abs(offsets), 20) ** 2

    def rings(self, points: int) -> np.ndarray:
        """For two inputs, the curves where each response is ½, by unit, point and input."""
        angles = np.linspace(0, 2 * np.pi, points)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        return raw_values(self.positions[:, None] + self.spreads[:, None] * circle, self.transforms)

    def edge(self, row: int, side: int) -> np.ndarray:
        """For each input, the raw value one spread above a centre (`side` 1) or below it (−1)."""
        return raw_values(self.positions[row] + side * self.spreads[row], self.transforms)

    def spreads_to(self, row: int, place: np.ndarray) -> np.ndarray:
        """For each input, the spread that reaches from a centre to a raw value."""
        return abs(transformed_values(place, self.transforms) - self.positions[row])


def _lines(coding: Coding) -> tuple[np.ndarray, np.ndarray]:
    """For each coded input, the offset and the scale that give its (transformed) values."""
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
    transforms = unit_transforms(project.dataset.coding.inputs)
    return Centres(units, offsets + scales * centres[units], scales * spreads, transforms)


def move_centre(project: Project, unit: int, place: np.ndarray) -> Project:
    """Move a unit's centre to a point given in the data's units."""
    weights, (offsets, scales) = project.shown_model[0].copy(), _lines(project.dataset.coding)
    position = transformed_values(place, unit_transforms(project.dataset.coding.inputs))
    if not np.isfinite(position).all():  # as for a drag to below 0, along a log
        return project
    _blocks(project.network)[0].of(weights)[unit] = (position - offsets) / scales
    return _refitted(project, weights)


def set_spread(project: Project, unit: int, column: int, spread: float) -> Project:
    """Set a unit's spread along one input, or along all if it has only one width."""
    if not np.isfinite(spread):
        return project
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
