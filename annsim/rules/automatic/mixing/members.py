"""The members of the mix that are weighted sums: the mean, lines, curves and small networks.

Each function makes a `MixMember` from examples whose inputs are `Features`.
"""

from dataclasses import replace

import numpy as np

from annsim.job_control import JobControl
from annsim.network.layout import Layout
from annsim.network.model import Layer
from annsim.rules.automatic.mean import constant_net_inputs
from annsim.rules.automatic.mixing.features import Features, sampled
from annsim.rules.automatic.mixing.network import MixMember, Role
from annsim.rules.automatic.penalised import penalised_fit
from annsim.rules.automatic.plain import Examples
from annsim.rules.automatic.training import trained_weights
from annsim.rules.base import Rule
from annsim.rules.building import chain
from annsim.rules.committee import small_start
from annsim.rules.second_order.bayesian import BayesianRegularisation
from annsim.rules.second_order.limited_memory import LimitedMemoryBfgs

Random = np.random.Generator

POSLIN_EPOCHS, LOGISTIC_EPOCHS = 100, 60
TANSIG_EPOCHS, TANSIG_EPOCHS_IF_CHEAP = 60, 150
# The most work in one epoch, beyond which a network learns from a sample of the rows.
POSLIN_WORK = 2e7  # rows × weights
TANSIG_WORK = 1.2e8  # rows × outputs × weights²
EVIDENCE_ROUNDS = 10
SHARED_WEIGHTS = 3  # how many weights' worth of evidence says that all inputs matter alike
LOGIT_SCALE = 6  # a change in a probability is about this much larger in its net input


def mean_member(examples: Examples, _random: Random, _control: JobControl) -> MixMember:
    intercepts = constant_net_inputs(examples)
    return MixMember("output", np.zeros((intercepts.size, 0)), intercepts)


def linear_member(
    n_inputs: int, chooses: bool, examples: Examples, random: Random, control: JobControl
) -> MixMember:
    """The linear model, so that the mix is never much worse than that."""
    plain = replace(examples, inputs=examples.inputs[:, :n_inputs])
    fit = penalised_fit(plain, chooses, int(random.integers(2**31)), control)
    return MixMember("output", fit.slopes, fit.intercepts)


def additive_member(
    features: Features, examples: Examples, _random: Random, control: JobControl
) -> MixMember:
    """A sum of one curve for each input: ridge regression with a penalty for each input's columns.

    The penalties are those that make the data most probable (MacKay, 1992), so an input that does
    not matter gets a flat curve.
    """
    columns, owners = examples.inputs * features.balance, features.owners
    centre, means = columns.mean(axis=0), examples.targets.mean(axis=0)
    centred, targets = columns - centre, examples.targets - means
    gram, products = centred.T @ centred, centred.T @ targets
    penalties, noise = np.full(owners.size, 10.0), 1.0
    for _round in range(EVIDENCE_ROUNDS):
        control.check()
        root = inverse_root(gram + np.diag(penalties))
        slopes = root.T @ (root @ products)
        # For each input: γ, the number of its weights that the data decide, and their squares.
        gammas = np.bincount(owners, 1 - penalties * (root**2).sum(axis=0)).clip(1e-12)
        squares = np.bincount(owners, (slopes**2).mean(axis=1)) + 1e-30
        errors = ((targets - centred @ slopes) ** 2).mean(axis=1).sum() + 1e-30
        noise = errors / max(len(examples) - 1 - gammas.sum(), 1)
        usual_square = squares.sum() / gammas.sum()
        variances = (squares + SHARED_WEIGHTS * usual_square) / (gammas + SHARED_WEIGHTS)
        penalties = (noise / variances).clip(1e-9 * len(examples), 1e6)[owners]
    if examples.are_classes:
        deviations = np.sqrt(noise / penalties)
        slopes, means = logistic_on(centred * deviations, examples, control)
        slopes = slopes * deviations
    else:
        slopes = np.linalg.solve(gram + np.diag(penalties), products).T
    return MixMember("output", slopes * features.balance, means - slopes @ centre)


def inverse_root(matrix: np.ndarray) -> np.ndarray:
    """L⁻¹ for a positive definite matrix L·Lᵀ. The inverse of the matrix is L⁻ᵀ·L⁻¹."""
    from scipy.linalg.lapack import dtrtri  # slow to import

    return dtrtri(np.linalg.cholesky(matrix), lower=True)[0]


def logistic_on(
    columns: np.ndarray, examples: Examples, control: JobControl
) -> tuple[np.ndarray, np.ndarray]:
    """The slopes and intercepts of a logistic regression.

    The columns are scaled so that a fit to the probabilities would expect slopes of about ±1.
    """
    rule = _penalised_rule(examples, 1 / (2 * LOGIT_SCALE**2))
    slopes, intercepts = _trained(replace(examples, inputs=columns), rule, LOGISTIC_EPOCHS, control)
    return slopes, intercepts


def poslin_member(
    size: int,
    penalty: float,
    axes: np.ndarray,
    examples: Examples,
    random: Random,
    control: JobControl,
    epochs: int = POSLIN_EPOCHS,
) -> MixMember:
    """A layer of rectifiers, trained by L-BFGS with a weight penalty."""
    n_weights = size * (len(axes) + examples.targets.shape[1])
    examples = examples.take(sampled(len(examples), max(POSLIN_WORK / n_weights, 2000), random))
    rule = _penalised_rule(examples, penalty)
    return _network_member("poslin", size, rule, epochs, axes, examples, random, control)


def tansig_rows(size: int, n_axes: int, n_outputs: int) -> float:
    """How many rows trainbr can afford for a network. 0 if they are fewer than its weights."""
    n_weights = size * (n_axes + 1) + n_outputs * (size + 1)
    n_rows = TANSIG_WORK / (n_outputs * n_weights**2)
    return min(n_rows, 20_000) if n_rows >= n_weights else 0


def tansig_member(
    size: int, axes: np.ndarray, examples: Examples, random: Random, control: JobControl
) -> MixMember:
    """A few tansig neurons, trained by Bayesian regularisation."""
    most = tansig_rows(size, len(axes), examples.targets.shape[1])
    examples, rule = examples.take(sampled(len(examples), most, random)), BayesianRegularisation()
    epochs = TANSIG_EPOCHS_IF_CHEAP if 8 * len(examples) <= most else TANSIG_EPOCHS
    return _network_member("tansig", size, rule, epochs, axes, examples, random, control)


def _penalised_rule(examples: Examples, penalty: float) -> Rule:
    """L-BFGS with a penalty on the summed error. The rule's own decay is added to the mean."""
    if examples.are_classes:
        return LimitedMemoryBfgs(perf="crossentropy", decay=penalty / len(examples))
    return LimitedMemoryBfgs(perf="mse", decay=penalty / examples.targets.size)


def _network_member(
    role: Role,
    size: int,
    rule: Rule,
    epochs: int,
    axes: np.ndarray,
    examples: Examples,
    random: Random,
    control: JobControl,
) -> MixMember:
    """A network that is trained on the features' components along `axes`, and multiplied back."""
    components = replace(examples, inputs=examples.inputs[:, : axes.shape[1]] @ axes.T)
    hidden = Layer(name="hidden", size=size, activation=role)
    incoming, biases, outgoing, intercepts = _trained(
        components, rule, epochs, control, hidden, random
    )
    return MixMember(role, outgoing, intercepts, incoming @ axes, biases)


def _trained(
    examples: Examples,
    rule: Rule,
    epochs: int,
    control: JobControl,
    hidden: Layer | None = None,
    random: Random | None = None,
) -> list[np.ndarray]:
    """W and b of each layer of a trained network. Without `random`, it starts from zeros."""
    inputs, targets = examples.inputs, examples.targets
    first = Layer(name="input", kind="input", size=inputs.shape[1])
    last = Layer(name="output", size=targets.shape[1], activation=examples.activation)
    network = chain([first, hidden, last] if hidden else [first, last])
    start = small_start(network, random) if random else np.zeros(network.n_weights)
    if examples.are_classes:  # a trace of every class keeps the net inputs of a missing one finite
        even = 1 / targets.shape[1] if examples.activation == "softmax" else 1 / 2
        targets = targets + (even - targets) / (4 * len(examples))
    weights, layout = (
        trained_weights(network, rule, start, inputs, targets, epochs, control),
        Layout(network),
    )
    blocks = [(layout.links[link.ends], layout.biases[link.target]) for link in network.links]
    return [block.of(weights) for pair in blocks for block in pair]
