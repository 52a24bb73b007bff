"""The Gaussian member of the mix: a radial-basis layer with a width for each input.

It is a Gaussian process on a few centres (the "subset of regressors"), whose widths and penalty are
those that make the data most probable. Rasmussen and Williams (2006), Gaussian Processes for
Machine Learning, 5.4.1 and 8.3.1.
"""

from dataclasses import dataclass

import numpy as np

from annsim.job_control import JobControl
from annsim.rules.automatic.mixing.features import sampled
from annsim.rules.automatic.mixing.members import Random, inverse_root, logistic_on
from annsim.rules.automatic.mixing.network import MixMember, Role, gaussians
from annsim.rules.automatic.plain import Examples

ROWS_IN_A_CENTRE = 3  # at least, so that no centre is one of the user's rows
ROWS_FOR_WIDTHS = 1000
EVALUATIONS = 20
WIDTH_SPREAD = 0.5  # the expected deviation of ln(width) among the inputs
JITTER = 1e-6  # keeps the matrix of two centres that nearly coincide invertible


def gaussian_member(
    role: Role,
    size: int,
    scales: np.ndarray,
    owners: np.ndarray,
    examples: Examples,
    random: Random,
    control: JobControl,
) -> MixMember:
    """A layer of `size` Gaussians on the first features, which start out multiplied by `scales`."""
    from scipy.optimize import minimize  # slow to import

    columns, means = examples.inputs[:, : scales.size], examples.targets.mean(axis=0)
    targets, rows = examples.targets - means, sampled(len(examples), ROWS_FOR_WIDTHS, random)
    scales = scales / max(np.sqrt((columns[rows] * scales).var(axis=0).sum()), 1)
    points = columns[rows] * scales
    centres = placed_centres(points, size, random)
    evidence = Evidence(points, targets[rows], centres, owners[: scales.size])

    def cost(settings: np.ndarray) -> tuple[float, np.ndarray]:
        control.check()
        return evidence.cost(settings)

    n_owners = evidence.owners.max() + 1
    starts = [np.array([steepness, -1.5, *np.zeros(n_owners)]) for steepness in (-0.5, 0.7, 2)]
    start = min(starts, key=lambda settings: cost(settings)[0])
    bounds = [(-4, 3.5), (-14, 6), *[(-5, 4)] * n_owners]
    options = {"maxfun": EVALUATIONS, "ftol": 1e-5}
    found = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x

    steepness, penalty = evidence.steepness(found), np.exp(found[1])
    root, basis = _basis(columns * scales * steepness, centres * steepness)
    slopes = np.linalg.solve(basis.T @ basis + penalty * np.eye(size), basis.T @ targets).T
    if examples.are_classes:
        deviation = np.sqrt(abs((targets * (targets - basis @ slopes.T)).mean()) / penalty)
        slopes, means = logistic_on(basis * deviation, examples, control)
        slopes = slopes * deviation
    return MixMember(role, slopes @ root, means, centres / scales, 1 / (scales * steepness))


def placed_centres(points: np.ndarray, size: int, random: Random) -> np.ndarray:
    """Centres that cover some points, and are none of them.

    Each is the mean of three or more distinct points: the farthest from the mean of those left,
    with its nearest (Domingo-Ferrer and Torra, 2005). It is moved a little at random, as a mean may
    land on a point. If there are too few such means, copies of them are scattered further.
    """
    left, groups = np.unique(points, axis=0), []
    for n_to_come in range(min(size, max(len(left) // ROWS_IN_A_CENTRE, 1)), 0, -1):
        farthest = left[((left - left.mean(axis=0)) ** 2).sum(axis=1).argmax()]
        by_distance = left[np.argsort(((left - farthest) ** 2).sum(axis=1), kind="stable")]
        group, left = np.split(by_distance, [len(left) // n_to_come])
        groups.append(group)
    means = np.array([group.mean(axis=0) for group in groups])
    spreads = np.sqrt(np.mean([group.var(axis=0) for group in groups], axis=0))
    copies = means[random.permutation(size - len(means)) % len(means)]
    reach = np.where(np.arange(size) < len(means), 0.1, 1.5)[:, None]
    return np.vstack([means, copies]) + reach * spreads * random.normal(size=(size, spreads.size))


def _basis(points: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A matrix R, and the Gaussians times Rᵀ, on which the process is a ridge regression."""
    root = inverse_root(gaussians(centres, centres) + JITTER * np.eye(len(centres)))
    return root, gaussians(points, centres) @ root.T


@dataclass(frozen=True)
class Evidence:
    """How probable some targets are, as a function of the settings of the Gaussian layer.

    The settings are ln(1/width) for all inputs, ln(penalty), and each input's own departure from
    that width, in units of `WIDTH_SPREAD`.
    """

    points: np.ndarray
    targets: np.ndarray  # with means of 0
    centres: np.ndarray
    owners: np.ndarray  # for each column, the input whose width it has

    def steepness(self, settings: np.ndarray) -> np.ndarray:
        """1/width, for each column."""
        return np.exp(settings[0] + WIDTH_SPREAD * settings[2:])[self.owners]

    def cost(self, settings: np.ndarray) -> tuple[float, np.ndarray]:
        """−ln(evidence × prior), but for a constant, and its gradient.

        With the basis U and the penalty λ, each target has the covariance σ²·(I + U·Uᵀ/λ), and σ²
        takes its most probable value.
        """
        steepness, penalty = self.steepness(settings), np.exp(settings[1])
        points, centres = self.points * steepness, self.centres * steepness
        n_outputs, identity = self.targets.shape[1], np.eye(len(centres))
        among_centres, at_points = gaussians(centres, centres), gaussians(points, centres)
        root = inverse_root(among_centres + JITTER * identity)
        basis = at_points @ root.T
        ridge_root = inverse_root(basis.T @ basis + penalty * identity)
        inverse = ridge_root.T @ ridge_root
        slopes = inverse @ (basis.T @ self.targets)
        errors = self.targets - basis @ slopes
        misfit = (errors**2).sum() + penalty * (slopes**2).sum() + 1e-30
        log_determinant = -2 * np.log(np.diag(ridge_root)).sum() - len(centres) * settings[1]
        cost = (self.targets.size * np.log(misfit) + n_outputs * log_determinant) / 2

        # The derivatives by the exponent of each Gaussian, at the points and among the centres.
        precision, weights = self.targets.size / misfit, root.T @ slopes
        by_points = basis @ (n_outputs * inverse @ root) - precision * errors @ weights.T
        by_centres = n_outputs * root.T @ (penalty * inverse - identity) @ root
        by_centres += precision * penalty * weights @ weights.T
        by_column = -_weighted_squares(by_points * at_points, points, centres)
        by_column -= _weighted_squares(by_centres * among_centres, centres, centres) / 2
        by_penalty = precision * penalty * (slopes**2).sum()
        by_penalty += n_outputs * (penalty * np.trace(inverse) - len(centres))
        by_input = WIDTH_SPREAD * np.bincount(self.owners, by_column)
        gradient = np.array([by_column.sum(), by_penalty / 2, *by_input])

        prior = np.array([1 / 4, 0, *np.ones(by_input.size)])  # 1/variance of each setting
        return cost + prior @ settings**2 / 2, gradient + prior * settings


def _weighted_squares(weights: np.ndarray, points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """For each column, Σ weights[i, j]·(points[i] − centres[j])²."""
    squares = weights.sum(axis=1) @ points**2 + weights.sum(axis=0) @ centres**2
    return squares - 2 * ((weights.T @ points) * centres).sum(axis=0)
