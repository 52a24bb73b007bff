"""The measurements that a diagnosis rests on. None of them looks at a test row."""

import math

import numpy as np

from annsim.analysis.sampling import even_sample
from annsim.data.coding import ClassCoding
from annsim.data.dataset import Dataset
from annsim.data.split import FEWEST_ROWS_TO_SPLIT, Subset
from annsim.engine.buffers import trace_passes
from annsim.engine.evaluate import outputs_at
from annsim.engine.passes.plan import TILE, units_of
from annsim.network.activations import ActivationForm
from annsim.network.model import Layer, Network
from annsim.network.single_layer import is_single_layer
from annsim.project.project import Project
from annsim.rules.least_squares import shortest_solution

MOST_ROWS = 500
FLAT_SLOPE = 0.01
STILL_FALLING = 0.02  # of the error, in the last quarter of a stage
RELAPSED = 3  # times the lowest error of a stage
BEHIND = 0.05  # of the targets' variance
FEW_WRONG = 0.1  # of the rows, for classes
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


def some_rows(data: Dataset, subset: Subset, most: int) -> np.ndarray:
    """At most `most` of a subset's rows, evenly spread."""
    rows = data.rows(subset)
    return rows[even_sample(rows.size, most)]


def _some_samples(project: Project, subset: Subset, most: int) -> tuple[np.ndarray, np.ndarray]:
    rows = some_rows(project.dataset, subset, most)
    return project.dataset.inputs[rows], project.dataset.targets(project.network.output_ranges())[
        rows
    ]


def _share_of_variance(residuals: np.ndarray, targets: np.ndarray) -> float:
    variance = targets.var(axis=0).sum()
    with np.errstate(over="ignore", invalid="ignore"):  # nearly diverged weights can overflow
        share = np.square(residuals).mean(axis=0).sum() / variance if variance else 0.0
    return float(np.nan_to_num(share, nan=math.inf))


def unexplained(
    project: Project, weights: np.ndarray, subset: Subset = Subset.training, most: int = MOST_ROWS
) -> float:
    """1 − R² at the output units: 0 for a perfect fit, and 1 for always answering the mean."""
    network, data = project.network, project.dataset
    rows = some_rows(data, subset, most)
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
    """Whether the latest weights leave much more unexplained than noise accounts for.

    What a season and differences leave of a series is mostly noise, so no fit of it counts as poor.
    """
    table = project.dataset.table
    if table.is_sequence and all(map(table.series_steps, table.targets)):
        return False
    missed = unexplained(project, project.weights)
    if missed > 0.9:
        return True
    return missed > 0.15 and missed > 2 * noise(project) and not _tells_classes_apart(project)


def _tells_classes_apart(project: Project) -> bool:
    """Whether every target has classes, and few rows of each class get the wrong one.

    The outputs may then be far from 0 and 1, and no harm is done.
    """
    network, data = project.network, project.dataset
    rows = some_rows(data, Subset.training, MOST_ROWS)
    targets = data.targets(network.output_ranges())[rows]
    outputs = outputs_at(network, project.weights, data.inputs, rows)
    for coding, units in data.coding.target_units():
        if not isinstance(coding, ClassCoding):
            return False
        codes, actual = np.unique(targets[:, units], axis=0, return_inverse=True)
        nearest = nearest_classes(outputs[:, units], codes)
        if (np.bincount(actual, nearest != actual) > FEW_WRONG * np.bincount(actual)).any():
            return False
    return True


def nearest_classes(outputs: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each row of outputs, the number of the class whose code is nearest."""
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(outputs, codes).argmin(axis=1))


def unexplained_by_line(inputs: np.ndarray, targets: np.ndarray, has_bias: bool = True) -> float:
    """The 1 − R² of a least-squares fit."""
    terms = np.column_stack([inputs, np.full(len(inputs), float(has_bias))])
    return _share_of_variance(targets - terms @ shortest_solution(terms, targets), targets)


def is_linear_layer(network: Network) -> bool:
    """Whether the network is one layer of linear neurons, which least squares would solve."""
    forms = {layer.function.form for layer in network.outputs}
    return is_single_layer(network) and forms == {ActivationForm.LINE}


def is_behind_least_squares(project: Project) -> bool:
    """Whether the model is a linear layer that fits clearly worse than least squares would."""
    network = project.network
    if not is_linear_layer(network):
        return False
    # Least squares on a sample of the rows is too hopeful, unless they far outnumber the inputs.
    inputs, targets = _some_samples(project, Subset.training, max(MOST_ROWS, 20 * network.n_inputs))
    least = unexplained_by_line(inputs, targets, any(it.has_bias for it in network.outputs))
    missed = unexplained(project, project.kept_weights, most=len(inputs))
    return missed > least + BEHIND


def is_sorted_by_target(data: Dataset) -> bool:
    """Whether neighbouring training rows have much the same targets, as in a sorted table."""
    rows = data.rows(Subset.training)
    if data.table.n_rows < FEWEST_ROWS_TO_SPLIT or rows.size < 2:
        return False
    # In random order, half the mean square of a step is the variance.
    values = (column.values[rows] for column in data.table.targets)
    return any(np.mean(np.diff(each) ** 2) / 2 < 0.5 * each.var() for each in values)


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
