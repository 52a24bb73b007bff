"""The measurements that a diagnosis rests on. None of them looks at a test row."""

import math

import numpy as np

from annsim.analysis.sampling import even_sample
from annsim.data.dataset import Dataset
from annsim.data.split import FEWEST_ROWS_TO_SPLIT, Subset
from annsim.engine.buffers import trace_passes
from annsim.engine.evaluate import outputs_at
from annsim.engine.passes.plan import TILE, units_of
from annsim.network.activations import ActivationForm
from annsim.network.model import Layer, Network
from annsim.project.project import Project

MOST_ROWS = 500
FLAT_SLOPE = 0.01
STILL_FALLING = 0.02  # of the error, in the last quarter of a stage
RELAPSED = 3  # times the lowest error of a stage
BLOWN_UP = 10  # times the error at the start of a stage


def hidden_layers(network: Network) -> tuple[Layer, ...]:
    outer = {layer.name for layer in (*network.inputs, *network.outputs)}
    return tuple(layer for layer in network.order if layer.name not in outer)


def recent_fall(project: Project, series: str = "training") -> float:
    """The fraction by which the lowest error fell during the last quarter of the stage."""
    epochs, errors = _stage_curve(project, series)
    earlier = errors[epochs <= epochs[0] + 0.75 * (epochs[-1] - epochs[0])].min()
    return float(1 - errors.min() / earlier) if earlier > 0 else 0.0


def has_blown_up(project: Project) -> bool:
    """Whether the error has climbed far above where the stage began."""
    _epochs, errors = _stage_curve(project, "training")
    return bool(errors[-1] / BLOWN_UP > errors[0] > 0)


def has_relapsed(project: Project) -> bool:
    """Whether the error has climbed far above the lowest that the stage had reached."""
    _epochs, errors = _stage_curve(project, "training")
    return bool(errors[-1] > RELAPSED * errors.min())


def _stage_curve(project: Project, series: str) -> tuple[np.ndarray, np.ndarray]:
    assert project.run is not None
    epochs, errors = project.run.history.curve(series)
    # The epoch at which a later stage began was recorded in the measure of the one before.
    first = project.run.stage_start + (project.run.stage > 0)
    in_stage = epochs >= min(first, epochs[-1])
    return epochs[in_stage], errors[in_stage]


def _some_rows(data: Dataset, subset: Subset, most: int) -> np.ndarray:
    rows = data.rows(subset)
    return rows[even_sample(rows.size, most)]


def _some_samples(project: Project, subset: Subset, most: int) -> tuple[np.ndarray, np.ndarray]:
    rows = _some_rows(project.dataset, subset, most)
    return project.dataset.inputs[rows], project.dataset.targets(project.network.output_ranges())[
        rows
    ]


def _share_of_variance(residuals: np.ndarray, targets: np.ndarray) -> float:
    variance = targets.var(axis=0).sum()
    with np.errstate(over="ignore", invalid="ignore"):  # nearly diverged weights can overflow
        share = np.square(residuals).mean(axis=0).sum() / variance if variance else 0.0
    return float(np.nan_to_num(share, nan=math.inf))


def unexplained(project: Project, weights: np.ndarray, subset: Subset = Subset.training) -> float:
    """1 − R² at the output units: 0 for a perfect fit, and 1 for always answering the mean."""
    network, data = project.network, project.dataset
    rows = _some_rows(data, subset, MOST_ROWS)
    targets = data.targets(network.output_ranges())[rows]
    return _share_of_variance(targets - outputs_at(network, weights, data.inputs, rows), targets)


def noise(project: Project) -> float:
    """The share of the targets' variance that no model could explain, roughly.

    Rows with nearly the same inputs differ in their targets by noise alone, so half the mean
    square of that difference estimates it (Pi and Peterson's delta test).
    """
    from scipy.spatial.distance import cdist

    inputs, targets = _some_samples(project, Subset.training, MOST_ROWS)
    if len(inputs) < FEWEST_ROWS_TO_SPLIT // 2:  # too few to have near neighbours
        return 0.0
    distances = cdist(inputs, inputs)
    np.fill_diagonal(distances, math.inf)
    return _share_of_variance(targets - targets[distances.argmin(axis=1)], targets) / 2


def fits_poorly(project: Project) -> bool:
    """Whether the latest weights leave much more unexplained than noise accounts for."""
    missed = unexplained(project, project.weights)
    return missed > 0.9 or (missed > 0.15 and missed > 2 * noise(project))


def saturated_share(project: Project) -> float:
    """The share of hidden outputs, over units and training rows, at which f′ is under 0.01."""
    network = project.network
    flattening = (ActivationForm.TANH, ActivationForm.SIGMOID, ActivationForm.CLIPPED_LINE)
    layers = tuple(layer for layer in hidden_layers(network) if layer.function.form in flattening)
    is_on = [unit not in layer.off for layer in layers for unit in range(layer.size)]
    if not any(is_on):
        return 0.0
    inputs, _targets = _some_samples(project, Subset.training, TILE)
    slopes = trace_passes(
        network, project.weights, inputs, units=units_of(network, layers)[is_on]
    ).slope
    return float(np.mean(slopes < FLAT_SLOPE))
