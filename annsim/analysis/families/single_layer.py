"""A single layer's weights as lines and vectors among the samples, for drawing."""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.model.equation import in_raw_inputs
from annsim.analysis.model.response import free_axes
from annsim.analysis.sampling import even_sample
from annsim.data.coding import unit_lines
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.data.unit_transforms import unit_transforms
from annsim.network.activations import ActivationForm
from annsim.network.model import Layer
from annsim.network.single_layer import acting_matrix, as_matrix
from annsim.project.project import Project

MOST_NEURONS = 10
MOST_CELLS = 400_000  # of the rows that the principal axes are found from


@dataclass(frozen=True)
class Boundary:
    """A neuron's decision boundary: the line where it turns on, in the data's units."""

    output: int
    ends: np.ndarray  # (2 ends, 2 coordinates)
    normal: np.ndarray  # its weights, which point to the side where it is on


def has_straight_axes(data: Dataset) -> bool:
    """Whether there are two inputs to draw as axes, on which straight coded lines stay straight."""
    return free_axes(data) == 2 and not any(unit_transforms(data.coding.inputs))


def boundaries(
    project: Project, weights: np.ndarray, across: np.ndarray, up: np.ndarray
) -> list[Boundary]:
    """The decision boundaries that cross a plot of two inputs, whose axes are `across` and `up`.

    There are none if an input has a transform, which bends them.
    """
    network = project.network
    if not has_straight_axes(project.dataset):
        return []
    thresholds = [_threshold(layer) for layer in network.outputs for _unit in range(layer.size)]
    corners = np.column_stack([across[[0, -1, -1, 0, 0]], up[[0, 0, -1, -1, 0]]])
    found = []
    with np.errstate(all="ignore"):  # nearly diverged weights can overflow
        rows = in_raw_inputs(acting_matrix(network, weights), project.dataset.coding.inputs)
        for output, (row, threshold) in enumerate(
            zip(rows[:MOST_NEURONS], thresholds, strict=False)
        ):
            heights = corners @ row[:2] + row[2] - threshold
            edges = np.flatnonzero(np.diff(heights >= 0))  # the sides of the box that it crosses
            if edges.size == 2 and np.isfinite(heights).all():
                share = heights[edges] / (heights[edges] - heights[edges + 1])
                ends = corners[edges] + share[:, None] * (corners[edges + 1] - corners[edges])
                found.append(Boundary(output, ends, row[:2]))
    return found


def _threshold(layer: Layer) -> float:
    """The net input at which a neuron's output is half way from "no" to "yes"."""
    first, second, third = layer.constants
    match layer.function.form:
        case ActivationForm.STEP:
            return first
        case ActivationForm.LINE:
            return (0.5 - second) / first if first else np.nan
        case ActivationForm.CLIPPED_LINE:
            return ((second + third) / 2 if np.isfinite(third) else 0.5) / first
        case ActivationForm.SIGMOID | ActivationForm.TANH:
            return 0.0
    return np.nan  # competing neurons have a boundary for each pair, not for each neuron


@dataclass(frozen=True)
class ProjectedSamples:
    """A projection of samples onto a plane: two numeric inputs, or else two principal axes."""

    is_projected: bool
    origin: np.ndarray  # where coded inputs of 0 are drawn
    onto: np.ndarray  # (inputs, 2), which takes coded inputs to the plane
    axis: np.ndarray  # the unit vector of greatest variance, in coded inputs
    middle: np.ndarray  # the mean of the training rows, in coded inputs

    def place(self, coded: np.ndarray) -> np.ndarray:
        """The points on the plane for rows of coded inputs."""
        return self.origin + coded @ self.onto

    def angle_to_axis(self, vector: np.ndarray) -> float:
        """The angle between a vector and the first principal axis, from 0 to 90 degrees."""
        along = vector @ self.axis
        return float(np.degrees(np.arctan2(np.linalg.norm(vector - along * self.axis), abs(along))))


def sample_projection(data: Dataset) -> ProjectedSamples:
    """The projection onto a plane that suits the training rows."""
    rows = data.rows(Subset.training)
    coded = data.inputs[rows[even_sample(rows.size, max(MOST_CELLS // data.coding.n_inputs, 2))]]
    middle = coded.mean(axis=0)
    axes = np.linalg.svd(coded - middle, full_matrices=False).Vh[:2]
    # An axis has no sign, so make its largest component positive.
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    if has_straight_axes(data):
        centres, spreads = unit_lines(data.coding.inputs)
        return ProjectedSamples(False, centres, np.diag(spreads), axes[0], middle)
    onto = np.pad(axes, ((0, 2 - len(axes)), (0, 0))).T  # one row has only one axis
    return ProjectedSamples(True, np.zeros(2), onto, axes[0], middle)


def weight_vectors(project: Project, weights: np.ndarray) -> np.ndarray:
    """The weight vectors of the first few neurons, as rows."""
    return acting_matrix(project.network, weights)[:MOST_NEURONS, :-1]


def weight_paths(project: Project, most: int = 200) -> np.ndarray:
    """The weight vectors through the run, as (times, neurons, inputs), ending at the present."""
    past = project.run.trail.weights if project.run else np.zeros((0, project.weights.size))
    past = past[np.unique(np.geomspace(1, len(past), most).astype(int)) - 1] if len(past) else past
    # Where no link joins two layers there is no weight, so that place reads an appended 0.
    places = as_matrix(project.network, np.arange(project.weights.size), absent=-1)
    all_weights = np.pad(np.vstack([past, project.weights]), ((0, 0), (0, 1)))
    return all_weights[:, places[:MOST_NEURONS, :-1]]
