"""Whether a table has anything to learn, and whether a model has learned any of it."""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.diagnosis.symptoms import nearest_classes, some_rows
from annsim.analysis.scores.held_out import CLEAR, LEAST_GAIN
from annsim.data.coding import ClassCoding
from annsim.data.split import Subset
from annsim.engine.evaluate import outputs_at
from annsim.project.project import Project

MOST_ROWS = 2000
MOST_CELLS = 200_000  # of the inputs
SLIGHT_GAIN, LARGE_GAIN = 0.2, 0.5  # of the mean's loss
NEIGHBOURS = (1, 8)  # the first shows a fine pattern, and the second a faint one
CHANCE = 0.02  # with which each test may see a pattern in pure noise


@dataclass(frozen=True)
class GainOverMean:
    """How much better a model does than always answering the mean of the training rows."""

    share: float  # of the mean's loss; negative if the model does worse
    is_clear: bool  # whether it is more than chance would explain, and large enough to matter

    @classmethod
    def of(cls, losses: np.ndarray, losses_of_mean: np.ndarray) -> "GainOverMean":
        """The gain, from the two losses of each row. There is none to make on a constant."""
        gains, whole = losses_of_mean - losses, losses_of_mean.mean()
        error = gains.std() / np.sqrt(gains.size)
        share = np.nan_to_num(gains.mean() / whole, nan=-np.inf) if whole else 1.0
        return cls(float(share), bool(share > LEAST_GAIN and gains.mean() > CLEAR * error))


def gain_over_mean(project: Project, subset: Subset) -> GainOverMean:
    """The gain of the kept weights in squared error or, if that is larger, in right classes."""
    network, data = project.network, project.dataset
    rows, coded = some_rows(data, subset, MOST_ROWS), data.targets(network.output_ranges())
    targets, outputs = coded[rows], outputs_at(network, project.kept_weights, data.inputs, rows)
    training = coded[data.rows(Subset.training)]
    answers = outputs, np.broadcast_to(training.mean(axis=0), targets.shape)
    with np.errstate(over="ignore", invalid="ignore"):  # nearly diverged weights can overflow
        gains = [GainOverMean.of(*(np.square(targets - each).sum(axis=1) for each in answers))]
        for coding, units in data.coding.target_units():
            if isinstance(coding, ClassCoding):
                codes = np.unique(training[:, units], axis=0)
                actual, *said = (nearest_classes(it[:, units], codes) for it in (targets, *answers))
                gains.append(GainOverMean.of(*(1.0 * (each != actual) for each in said)))
    return max(gains, key=lambda each: each.share)


def has_learned(project: Project) -> bool:
    """Whether the model beats the mean on the validation rows, or else on the training rows."""
    if not project.dataset.rows(Subset.validation).size:
        return gain_over_mean(project, Subset.training).share > SLIGHT_GAIN
    gain = gain_over_mean(project, Subset.validation)
    return gain.is_clear or gain.share > LARGE_GAIN


def shows_pattern(project: Project) -> bool:
    """Whether the training rows' targets depend on their inputs, along a line or locally."""
    data = project.dataset
    most = int(np.clip(MOST_CELLS // data.coding.n_inputs, 100, MOST_ROWS))
    rows = some_rows(data, Subset.training, most)
    inputs = _standardised(data.inputs[rows])
    targets = _standardised(data.targets(project.network.output_ranges())[rows])
    if not (inputs.size and targets.size) or rows.size <= 2 * max(NEIGHBOURS):
        return True  # there is no telling
    return _follows_a_line(inputs, targets) or _follows_neighbours(inputs, targets)


def _standardised(values: np.ndarray) -> np.ndarray:
    """The columns that vary, each with a mean of 0 and a deviation of 1."""
    varying = values[:, np.ptp(values, axis=0) > 0]
    return np.asarray((varying - varying.mean(axis=0)) / varying.std(axis=0))


def _is_beyond_chance(scores: np.ndarray) -> bool:
    """Whether any of some standard scores is too far from 0 for chance, by Bonferroni's bound."""
    from scipy.special import ndtri

    return bool(np.abs(scores).max() > -ndtri(CHANCE / 2 / scores.size))


def _follows_a_line(inputs: np.ndarray, targets: np.ndarray) -> bool:
    """Whether a target goes with one input, or with all of them by the F test of least squares."""
    from scipy.special import fdtrc

    n_rows = len(inputs)
    if _is_beyond_chance(inputs.T @ targets / np.sqrt(n_rows)):
        return True
    slopes, _sums, rank, _sizes = np.linalg.lstsq(inputs, targets)
    if (freedom := n_rows - rank - 1) < 1:
        return False
    left = np.square(targets - inputs @ slopes).mean(axis=0).clip(1e-12, 1)
    chances = fdtrc(rank, freedom, (1 - left) / rank / (left / freedom))
    return bool(chances.min() < CHANCE / chances.size)


def _follows_neighbours(inputs: np.ndarray, targets: np.ndarray) -> bool:
    """Whether a row's targets go with those of the nearest rows, or against them as in parity.

    This is Moran's test. Under chance, the sum of t_i·t_j over the links from each row to its
    neighbours has a variance of 1 for each link, or 2 if the link goes both ways.
    """
    from scipy.spatial.distance import cdist

    distances = cdist(inputs, inputs, "sqeuclidean")
    np.fill_diagonal(distances, np.inf)
    scores = []
    for count in NEIGHBOURS:
        nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
        is_link = np.zeros(distances.shape, bool)
        np.put_along_axis(is_link, nearest, True, axis=1)
        variance = is_link.sum() + (is_link & is_link.T).sum()
        scores.append((targets * targets[nearest].sum(axis=1)).sum(axis=0) / np.sqrt(variance))
    return _is_beyond_chance(np.array(scores))
