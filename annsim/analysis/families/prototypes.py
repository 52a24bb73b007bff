"""A competing layer's units among the rows, laid out on a plane for drawing."""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.contours import contour
from annsim.analysis.families.single_layer import ProjectedSamples, sample_projection
from annsim.analysis.model.response import InputGrid, free_axes, input_grid
from annsim.analysis.scores.clustering import components
from annsim.data.coding import ClassCoding, unit_names
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.i18n import _
from annsim.network.competition import is_complement_coded
from annsim.network.layout import Layout
from annsim.network.model import Layer, Network
from annsim.project.model import Model, learned_targets
from annsim.project.prediction.clusters import box_corners, two_nearest, unit_weights
from annsim.project.project import Project

MARGIN = 0.08
MOST_POINTS_ON_A_PATH = 60


@dataclass(frozen=True)
class InputProjection:
    """The plane on which the rows and the prototypes are drawn.

    Two inputs give the axes, and more give their two principal components. With one input, the
    vertical axis is the unit's number.
    """

    data: Dataset
    cloud: ProjectedSamples | None
    names: tuple[str, str]
    ranges: np.ndarray  # across and up

    @property
    def is_exact(self) -> bool:
        """Whether each point of the plane is one input to the network."""
        return free_axes(self.data) == 2

    def place(self, coded: np.ndarray, units: np.ndarray) -> np.ndarray:
        """Where to draw points that belong to these units."""
        if self.is_exact:
            columns = components(self.data, coded.reshape(-1, 2)).values()
            return np.column_stack(list(columns)).reshape(coded.shape)
        if self.cloud is not None:
            return self.cloud.place(coded)
        (across,) = components(self.data, coded.reshape(-1, 1)).values()
        return np.stack(np.broadcast_arrays(across.reshape(coded.shape[:-1]), units + 1.0), axis=-1)


def input_projection(data: Dataset, rows: np.ndarray) -> InputProjection:
    """A projection whose ranges include these rows."""
    names = unit_names(data.coding.inputs)
    if len(names) == 1:
        (across,) = components(data, data.inputs[rows]).values()
        padding = MARGIN * np.ptp(across) or 1.0
        ranges = np.array([[across.min() - padding, across.max() + padding], [0, 1]])
        return InputProjection(data, None, (names[0], _("neuron")), ranges)
    cloud = sample_projection(data)
    if free_axes(data) == 2:
        return InputProjection(
            data, cloud, (names[0], names[1]), np.array(input_grid(data, 2, MARGIN).axes)
        )
    points = cloud.place(data.inputs[rows])
    middles, sides = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0)
    sides = np.maximum(sides, sides.max() / 2 or 1.0)
    ranges = middles[:, None] + np.outer(sides, [-0.5 - MARGIN, 0.5 + MARGIN])
    return InputProjection(data, cloud, (_("component 1"), _("component 2")), ranges)


def extents(network: Network, weights: np.ndarray, layer: Layer) -> tuple[np.ndarray, np.ndarray]:
    """The units that are placed, and their low and high corners, which coincide for a prototype."""
    units = np.flatnonzero(Layout(network).placed(layer.name, weights))
    if layer.is_choice and is_complement_coded(network):
        return units, box_corners(network, weights)[:, units]
    return units, np.array([unit_weights(network, weights, layer)[units]] * 2)


def paths(project: Project, layer: Layer, until: int) -> np.ndarray:
    """The prototypes through the run up to the epoch `until`, as (epochs, units, inputs)."""
    past = project.run.trail.until(until).weights if project.run else project.weights[None][:0]
    chosen = np.unique(np.geomspace(1, len(past) or 1, MOST_POINTS_ON_A_PATH).astype(int)) - 1
    moments = [*past[chosen[: len(past)]], project.shown_model[0]]
    return np.array([unit_weights(project.network, weights, layer) for weights in moments])


def unit_classes(project: Project, layer: Layer) -> np.ndarray | None:
    """The class that each prototype gives, if the next layer turns the winner into a class."""
    network, targets = project.network, learned_targets(project)
    if len(targets) != 1 or not isinstance(targets[0], ClassCoding) or network.order[-2] != layer:
        return None
    given = unit_weights(network, project.shown_model[0], network.order[-1])
    return Model.of(project).decode(given.T)[0]


def territories(
    network: Network, weights: np.ndarray, layer: Layer, grid: InputGrid
) -> tuple[np.ndarray, np.ndarray]:
    """The winner at each point of a grid, and the borders between winners."""
    units, distances = two_nearest(network, weights, grid.coded, layer)
    across, up = grid.axes
    won_by = units[0].reshape(up.size, across.size)
    # This is linear across a border, so that the contours are straight.
    lead = np.nan_to_num(distances[1] ** 2 - distances[0] ** 2).reshape(won_by.shape)
    borders = [
        contour(across, up, np.where(won_by == unit, lead, -lead - 1e-12), 0)
        for unit in np.unique(won_by)
    ]
    return won_by, np.concatenate(borders)


def next_row(project: Project) -> int | None:
    """The row that is to be presented next, if that is known."""
    run, data = project.run, project.data
    if run is not None and run.part_epoch is not None:
        return int(run.part_epoch.order[run.part_epoch.cursor])
    is_in_order = project.stage.settings().get("order") == "trainc"
    is_over = run.is_finished if run else project.trained
    if data is None or is_over or not is_in_order:
        return None
    return next(iter(data.rows(Subset.training)[:1].tolist()), None)
