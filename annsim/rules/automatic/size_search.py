"""The three ways to train a small network: on quantities, on a teacher, and on a truth table.

Each tries the sizes in turn, and returns the smallest that is about as good. With `fixed`, it
returns the last size whatever its error, with the weights that it would have had if chosen.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from annsim.job_control import JobControl
from annsim.rules.automatic.growing import (
    SIZES,
    SizeTrial,
    TansigWeights,
    smallest_good,
    trials_by_size,
)
from annsim.rules.automatic.leaving_out import left_out_errors, sample_of
from annsim.rules.automatic.mean import constant_net_inputs
from annsim.rules.automatic.penalised import cross_entropies
from annsim.rules.automatic.plain import Examples
from annsim.rules.automatic.training import trained_weights
from annsim.rules.base import Rule
from annsim.rules.second_order.bayesian import SMALLEST_PENALTY, BayesianRegularisation
from annsim.rules.second_order.limited_memory import LimitedMemoryBfgs

BAYESIAN_EPOCHS, IMITATING_EPOCHS, EXACT_EPOCHS = 50, 100, 500
IMITATING_PENALTY, EXACT_PENALTY = 0.1, 1e-4  # beside the summed cross-entropy
MOST_WEIGHTS = 300  # for trainbr, whose work grows as their square, unless 2 neurons have more
MOST_SEARCHED, MOST_LEARNED = 2000, 20_000  # rows × outputs, for trainbr
NEGLIGIBLE_SHARE = 1e-6  # of the targets' variance: an RMSE of a thousandth of their deviation
NEGLIGIBLE_DIVERGENCE = 0.005  # from the teacher, which the log loss would hardly show


@dataclass(frozen=True)
class SizeSearch:
    """The search for one small network. A `fixed_size` gets the weights it would have if chosen."""

    fixed_size: int | None
    seed: int
    control: JobControl

    def for_quantities(self, examples: Examples) -> TansigWeights:
        """Train by trainbr, and judge each size by the error of its rows if they were left out."""
        examples = _with_repeats_averaged(examples)
        n_inputs, n_outputs = examples.inputs.shape[1], examples.targets.shape[1]
        some = examples.take(sample_of(examples.groups, MOST_SEARCHED // n_outputs, self.seed))
        some = self._thinned(some, 2 * MOST_SEARCHED // n_outputs)  # if the groups are large
        rule = BayesianRegularisation()

        def train(start: TansigWeights) -> SizeTrial:
            weights = self._trained(start, rule, some, BAYESIAN_EPOCHS)
            return SizeTrial(weights, linearised_left_out_errors(weights, some, self.seed))

        largest = max(MOST_WEIGHTS // (n_inputs + 1 + n_outputs), SIZES[0])
        trials = trials_by_size(
            self._sizes(largest), _empty(some), some.inputs, 1, train, self.seed
        )
        rows_in_group = len(some) / np.unique(some.groups).size
        negligible = NEGLIGIBLE_SHARE * some.targets.var(axis=0).sum() * rows_in_group
        weights = self._chosen(trials, negligible)
        if len(some) == len(examples):
            return weights
        more = self._thinned(examples, MOST_LEARNED // n_outputs)
        return self._trained(weights, rule, more, BAYESIAN_EPOCHS // 3)

    def for_teacher(self, learned: Examples, judged: Examples) -> TansigWeights:
        """Learn a teacher's probabilities, and judge each size by its divergence from them."""
        rule = LimitedMemoryBfgs(perf="crossentropy", decay=IMITATING_PENALTY / len(learned))
        floor = _entropies(judged)

        def train(start: TansigWeights) -> SizeTrial:
            weights = self._trained(start, rule, learned, IMITATING_EPOCHS)
            net = weights.net_inputs(judged.inputs).T
            errors = cross_entropies(net, judged.targets.T, judged.activation)[0]
            return SizeTrial(weights, errors - floor)

        trials = trials_by_size(
            self._sizes(8), _empty(learned), learned.inputs, 0, train, self.seed
        )
        return self._chosen(trials, NEGLIGIBLE_DIVERGENCE)

    def for_every_case(self, examples: Examples) -> TansigWeights:
        """Learn the classes as they are, until every row's own class is the likeliest."""
        rule = LimitedMemoryBfgs(perf="crossentropy", decay=EXACT_PENALTY / len(examples))

        def train(start: TansigWeights) -> SizeTrial:
            weights = self._trained(start, rule, examples, EXACT_EPOCHS)
            net = weights.net_inputs(examples.inputs).T
            errors = cross_entropies(net, examples.targets.T, examples.activation)[0]
            return SizeTrial(weights, errors)

        sizes = self._sizes(SIZES[-1])
        for trial in trials_by_size(sizes, _empty(examples), examples.inputs, 2, train, self.seed):
            if self.fixed_size is None and trial.errors.max() < -np.log(0.9):
                break
        return trial.weights

    def _sizes(self, largest: int) -> list[int]:
        if self.fixed_size is None:
            return [size for size in SIZES if size <= largest]
        return [*(size for size in SIZES if size < self.fixed_size), self.fixed_size]

    def _chosen(self, trials: Iterator[SizeTrial], negligible: float) -> TansigWeights:
        return (list(trials)[-1] if self.fixed_size else smallest_good(trials, negligible)).weights

    def _thinned(self, examples: Examples, n_rows: int) -> Examples:
        return examples.take(sample_of(np.arange(len(examples)), n_rows, self.seed))

    def _trained(
        self, start: TansigWeights, rule: Rule, examples: Examples, epochs: int
    ) -> TansigWeights:
        network, rows = start.network(examples.activation), (examples.inputs, examples.targets)
        return start.with_flat(
            trained_weights(network, rule, start.flat, *rows, epochs, self.control)
        )


def _empty(examples: Examples) -> TansigWeights:
    return TansigWeights.without_neurons(examples.inputs.shape[1], constant_net_inputs(examples))


def _with_repeats_averaged(examples: Examples) -> Examples:
    """One example for each run. trainbr would take the agreement of repeats for a lack of noise."""
    if np.unique(examples.groups).size == len(examples):
        return examples
    keys = np.column_stack([examples.groups, examples.inputs.round(9)])
    _keys, first, run_of, counts = np.unique(keys, True, True, True, axis=0)
    sums = np.zeros((first.size, examples.targets.shape[1]))
    np.add.at(sums, run_of.ravel(), examples.targets)
    return replace(examples.take(first), targets=sums / counts[:, None])


def _entropies(examples: Examples) -> np.ndarray:
    """The least cross-entropy that each row's probabilities allow."""
    shares = examples.targets
    if examples.activation == "logsig":
        shares = np.hstack([shares, 1 - shares])
    return -(shares * np.log(np.maximum(shares, 1e-300))).sum(axis=1)


def linearised_left_out_errors(weights: TansigWeights, examples: Examples, seed: int) -> np.ndarray:
    """Each group's squared error if it were left out, for a network that trainbr has trained.

    Near its weights w the network is a ridge regression on its Jacobian J, whose targets are
    e + J·w. Monari and Dreyfus (2002), Neural Computation 14, 1481-1506.
    """
    jacobian, w = _jacobian(weights, examples.inputs), weights.flat
    residuals = (examples.targets - weights.net_inputs(examples.inputs)).ravel()
    curvatures, axes = np.linalg.eigh(jacobian.T @ jacobian)
    is_kept = curvatures > 1e-14 * curvatures[-1]
    curvatures, basis = curvatures[is_kept], jacobian @ axes[:, is_kept]

    penalty, ratio = 1.0, residuals @ residuals / max(w @ w, 1e-100)
    for _round in range(20):  # the penalty α/β that trainbr has come to, with γ effective weights
        gamma = (curvatures / (curvatures + penalty)).sum()
        penalty = max(ratio * gamma / max(residuals.size - gamma, 1), SMALLEST_PENALTY)
    kept = curvatures / (curvatures + penalty)
    targets, groups = residuals + jacobian @ w, examples.groups.repeat(len(weights.second))
    errors = left_out_errors(
        basis / np.sqrt(curvatures), kept[None], targets[:, None], groups, seed
    )
    return errors.ravel()


def _jacobian(weights: TansigWeights, inputs: np.ndarray) -> np.ndarray:
    """∂n/∂w, with a row for each output of each row of inputs."""
    hidden, own = weights.hidden(inputs), np.eye(len(weights.second))
    deltas = weights.second * (1 - hidden**2)[:, None]  # (rows, outputs, hidden neurons)
    parts = [
        deltas[..., None] * inputs[:, None, None],
        deltas,
        own[..., None] * hidden[:, None, None],
        np.tile(own, (len(inputs), 1)),
    ]
    return np.hstack([part.reshape(len(inputs) * len(own), -1) for part in parts])
