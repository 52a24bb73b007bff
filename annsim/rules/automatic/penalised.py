"""Linear and logistic regression with a ridge penalty, which is chosen by leaving rows out.

The penalty λ multiplies the sum of the squared slopes, and is added to the summed squared error or
cross-entropy. Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, 3.4.1.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from annsim.job_control import JobControl
from annsim.rules.automatic.leaving_out import (
    MOST_LEFT_OUT,
    left_out_errors,
    sample_of,
    standard_error,
)
from annsim.rules.automatic.many_categories import CategoryRidge, category_inputs, sparse_inputs
from annsim.rules.automatic.plain import Examples

# For quantities, as shares of the inputs' mean sum of squares. The first stands for no penalty.
RELATIVE_PENALTIES = np.array([1e-10, *10 ** np.arange(-6, 2.1, 0.25)])
CLEAR_GAIN = 0.2  # the share of the left-out error that a penalty must remove, or else
CLEAR_STANDARD_ERRORS = 2  # how many standard errors its gain must be
CLASS_PENALTIES = 4.0 ** np.arange(4, -7, -1)  # in the order of trying
BIAS_PENALTY = 1e-3  # keeps the net input of a class that no row has from falling without end
INNER_FOLDS = 5
# The work grows with the classes. Above this many, fewer penalties are tried, they are judged on
# one inner fold, and each search is cut short.
MANY_CLASSES = 30
STEPS, STEPS_FOR_MANY_CLASSES = 300, 60


class LinearFit(NamedTuple):
    """Net inputs = slopes·inputs + intercepts, with a row and a penalty for each output."""

    slopes: np.ndarray
    intercepts: np.ndarray
    penalties: np.ndarray


def penalised_fit(examples: Examples, chooses: bool, seed: int, control: JobControl) -> LinearFit:
    """The linear model of some examples. Unless it `chooses`, it has the least penalty."""
    chooses = chooses and np.unique(examples.groups).size > 1
    if chooses and not examples.are_classes and (categories := category_inputs(examples)):
        return _category_ridge(examples, categories, seed, control)
    if examples.are_classes and (found := sparse_inputs(examples.inputs)):
        matrix, offsets = found
        fit = _logistic(replace(examples, inputs=matrix), chooses, seed, control)
        return fit._replace(intercepts=fit.intercepts - fit.slopes @ offsets)
    centre = examples.inputs.mean(axis=0)
    left, singular, right = _decomposed(examples.inputs - centre)
    control.check()
    chooses = chooses and singular.size > 0
    if examples.are_classes:  # on the principal components: the same problem, in fewer columns
        fit = _logistic(replace(examples, inputs=left * singular), chooses, seed, control)
    else:
        fit = _ridge(replace(examples, inputs=left), singular, chooses, seed)
    slopes = fit.slopes @ right
    return LinearFit(slopes, fit.intercepts - slopes @ centre, fit.penalties)


def _decomposed(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The singular value decomposition U·diag(s)·Vᵀ, without the directions that hold nothing."""
    left, singular, right = np.linalg.svd(centred, full_matrices=False)
    # Coding rounds each cell, so inputs that sum to a constant do so only to about 12 digits.
    is_kept = singular > 1e-11 * singular[0]
    return left[:, is_kept], singular[is_kept], right[is_kept]


def _ridge(examples: Examples, singular: np.ndarray, chooses: bool, seed: int) -> LinearFit:
    """Ridge regression on the principal components, given as U in place of the inputs, and s."""
    means = examples.targets.mean(axis=0)
    penalties = np.zeros(means.size)
    if chooses:
        tried = RELATIVE_PENALTIES * np.mean(singular**2)
        # The intercept is one more column of U, which no penalty shrinks.
        basis = np.column_stack([examples.inputs, np.full(len(examples), len(examples) ** -0.5)])
        kept = np.column_stack([singular**2 / (singular**2 + tried[:, None]), np.ones(tried.size)])
        errors = left_out_errors(basis, kept, examples.targets - means, examples.groups, seed)
        penalties = _best_penalties(tried, errors, singular.size >= len(examples) - 1)
    projections = (examples.targets - means).T @ examples.inputs
    return LinearFit(projections * singular / (singular**2 + penalties[:, None]), means, penalties)


def _category_ridge(
    examples: Examples, categories: slice, seed: int, control: JobControl
) -> LinearFit:
    """The same fit as `_ridge` chooses, where the inputs are mostly one column's categories."""
    ridge = CategoryRidge.of(examples.inputs, categories)
    rank = ridge.rank()
    tried = RELATIVE_PENALTIES * examples.inputs.var(axis=0).sum() * len(examples) / rank
    errors = ridge.left_out_errors(examples, tried, seed)
    control.check()
    penalties = _best_penalties(tried, errors, rank >= len(examples) - 1)
    slopes = np.empty((penalties.size, examples.inputs.shape[1]))
    intercepts = np.empty(penalties.size)
    for penalty in np.unique(penalties):
        own = penalties == penalty
        slopes[own], intercepts[own] = ridge.fit(examples.targets[:, own], penalty or tried[0])
    return LinearFit(slopes, intercepts, penalties)


def _best_penalties(tried: np.ndarray, errors: np.ndarray, can_interpolate: bool) -> np.ndarray:
    """Each output's penalty, by the left-out errors as (penalties, groups, outputs)."""
    if can_interpolate:  # least squares would pass through every row
        return tried[1 + errors[1:].sum(axis=1).argmin(axis=0)]
    return np.append(0, tried[1:])[[_chosen(each) for each in errors.T]]


def _chosen(errors: np.ndarray) -> int:
    """The place of the best penalty if it is clearly better than none, and otherwise 0.

    `errors` has a row for each group and a column for each penalty.
    """
    best = int(errors.sum(axis=0).argmin())
    gains = errors[:, 0] - errors[:, best]
    is_large = gains.mean() > CLEAR_GAIN * errors[:, 0].mean()
    is_sure = gains.mean() > CLEAR_STANDARD_ERRORS * standard_error(gains)
    return best if is_large or is_sure else 0


def _logistic(examples: Examples, chooses: bool, seed: int, control: JobControl) -> LinearFit:
    """Logistic or softmax regression, for inputs that are hardly correlated. They may be sparse."""
    penalty = _class_penalty(examples, seed, control) if chooses else CLASS_PENALTIES[-1]
    start = np.zeros((1, examples.targets.shape[1], examples.inputs.shape[1] + 1))
    everything = np.ones((1, len(examples)), bool)
    (matrix,) = logistic_weights(examples, everything, penalty, start, 1e-12, control)
    return LinearFit(matrix[:, :-1], matrix[:, -1], np.full(len(matrix), penalty))


def _class_penalty(examples: Examples, seed: int, control: JobControl) -> float:
    """Lower the penalty for as long as the cross-entropy of held-out rows falls."""
    examples = examples.take(sample_of(examples.groups, MOST_LEFT_OUT, seed))
    fold_of = examples.dealt(INNER_FOLDS, seed)
    learns, tried = fold_of != np.arange(fold_of.max() + 1)[:, None], CLASS_PENALTIES
    if examples.targets.shape[1] > MANY_CLASSES:
        learns, tried = learns[:1], tried[3::2]
    matrices = np.zeros((len(learns), examples.targets.shape[1], examples.inputs.shape[1] + 1))
    best, least = tried[0], np.inf
    for penalty in tried:
        matrices = logistic_weights(examples, learns, penalty, matrices, 1e-5, control)
        net = np.array([each[:, :-1] @ examples.inputs.T + each[:, -1:] for each in matrices])
        error = cross_entropies(net, examples.targets.T, examples.activation)[0][~learns].sum()
        if error >= least:
            break
        best, least = penalty, error
    return best


def logistic_weights(
    examples: Examples,
    learns: np.ndarray,
    penalty: float,
    start: np.ndarray,
    tolerance: float,
    control: JobControl,
) -> np.ndarray:
    """[W b] of several models, found together by L-BFGS, as (models, outputs, inputs + 1).

    `learns` has a row for each model, which is True for the examples that it learns from.
    """
    from scipy import sparse  # slow to import, as is the next
    from scipy.optimize import minimize

    ones = np.ones((len(examples), 1))
    if sparse.issparse(examples.inputs):
        inputs = sparse.hstack([examples.inputs, sparse.csr_array(ones)], "csr")
    else:
        inputs = np.hstack([examples.inputs, ones])
    targets = np.ascontiguousarray(examples.targets.T)
    penalties = np.append(np.full(inputs.shape[1] - 1, penalty), BIAS_PENALTY)
    # The search is quickest in units in which the error curves about equally along every weight.
    units = (0.1 * (inputs**2).sum(axis=0) + 2 * penalties) ** -0.5

    def error_and_gradient(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        control.check()
        weights = scaled.reshape(-1, units.size) * units
        net = (weights @ inputs.T).reshape(len(learns), *targets.shape)
        errors, deltas = cross_entropies(net, targets, examples.activation)
        deltas -= targets
        deltas *= learns[:, None]
        gradient = deltas.reshape(len(weights), -1) @ inputs + 2 * penalties * weights
        return errors[learns].sum() + (penalties * weights**2).sum(), (gradient * units).ravel()

    steps = STEPS_FOR_MANY_CLASSES if len(targets) > MANY_CLASSES else STEPS
    options = {"ftol": tolerance, "gtol": 1e-8, "maxiter": steps}
    scaled = (start / units).ravel()
    found = minimize(error_and_gradient, scaled, jac=True, method="L-BFGS-B", options=options)
    return found.x.reshape(start.shape) * units


def cross_entropies(
    net: np.ndarray, targets: np.ndarray, activation: str
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's cross-entropy, and the probabilities, for net inputs as (…, outputs, rows)."""
    if activation == "softmax":
        net = net - net.max(axis=-2, keepdims=True)
        own = np.einsum("...ij,...ij->...j", targets, net)
        powers = np.exp(net, out=net)  # in place, as with many classes new arrays take the time
        totals = powers.sum(axis=-2, keepdims=True)
        return np.log(totals[..., 0, :]) - own, np.divide(powers, totals, out=powers)
    log_totals = np.maximum(net, 0) + np.log1p(np.exp(-np.abs(net)))  # ln(1 + eⁿ)
    return (log_totals - targets * net).sum(axis=-2), np.exp(net - log_totals)
