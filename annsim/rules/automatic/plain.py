"""What the plain automatic rules share: each makes every model by one function of its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import ClassVar, Self, TypeVar

import numpy as np

from annsim.data.coding import Scaling
from annsim.data.dataset import Dataset
from annsim.data.folds import fold
from annsim.data.split import Subset
from annsim.engine.blas_threads import blas_threads
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.network.layout import Layout
from annsim.network.model import Network
from annsim.rules.automatic.base import AutomaticRule, DesignRequest, FittedNetwork
from annsim.rules.building import chain, input_layer, output_layer
from annsim.rules.refusal import Refusal

Made = TypeVar("Made")


class PlainRule(AutomaticRule):
    """Base class of the automatic rules whose model can be written as a short equation."""

    hidden_activation: ClassVar[str | None] = None  # None if there is no hidden layer
    has_direct_link: ClassVar[bool] = False  # beside the hidden layer

    @classmethod
    def scaling_for(cls, data: Dataset) -> Scaling:
        """A scaling along straight lines, which can be folded into the equation."""
        return "mapstd"

    @classmethod
    def network_for(cls, data: Dataset) -> Network:
        return chain([input_layer(data.coding), output_layer(data.coding)])

    def check_network(self, network: Network, n_rows: int) -> Refusal | None:
        if self._can_fill(network):
            return None
        sentence = _("{rule} needs the network of its own template.")
        return Refusal(sentence.format(rule=self.name), rebuild=True)

    def check_data(self, data: Dataset) -> Refusal | None:
        if self.suits(data):
            return super().check_data(data)
        sentence = _("The table is too large for {rule}.")
        return Refusal(sentence.format(rule=self.name), other_rule="ridge")

    def _can_fill(self, network: Network) -> bool:
        hidden = [self.hidden_activation] if self.hidden_activation else []
        if [layer.kind for layer in network.order] != ["input", "sum", *["sum"] * len(hidden)]:
            return False
        first, *between, last = network.order
        ends = set(pairwise(layer.name for layer in network.order))
        if self.has_direct_link:
            ends.add((first.name, last.name))
        return (
            [layer.activation for layer in between] == hidden
            and last.activation in ("purelin", "logsig", "softmax")
            and {link.ends for link in network.links if not link.delay} == ends
            and all(layer.has_bias for layer in (*between, last))
            and not (network.is_recurrent or any(layer.off for layer in network.layers))
        )


@dataclass(frozen=True)
class Examples:
    """The rows that one model learns from: coded inputs and targets, and each row's group."""

    inputs: np.ndarray
    targets: np.ndarray
    groups: np.ndarray
    activation: str  # of the outputs: "purelin", or "logsig" or "softmax" for probabilities

    @classmethod
    def of(cls, data: Dataset, network: Network) -> Self:
        """Every row of a data set, coded for a network's outputs."""
        targets = data.targets(network.output_ranges())
        return cls(data.inputs, targets, data.groups, network.outputs[0].activation)

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def are_classes(self) -> bool:
        return self.activation != "purelin"

    def take(self, rows: np.ndarray) -> Self:
        inputs, targets = self.inputs[rows], self.targets[rows]
        return replace(self, inputs=inputs, targets=targets, groups=self.groups[rows])

    def with_inputs(self, is_kept: np.ndarray) -> Self:
        """These examples with only the inputs that are marked."""
        return self if is_kept.all() else replace(self, inputs=self.inputs.compress(is_kept, 1))

    def dealt(self, n_folds: int, seed: int) -> np.ndarray:
        """Each row's fold, from 0 up, when the groups are shuffled and dealt out like cards.

        They are first sorted by their first target, so that each fold has its share of each class.
        """
        _ids, first, group_of = np.unique(self.groups, return_index=True, return_inverse=True)
        order = np.random.default_rng(seed).permutation(first.size)
        if self.are_classes:
            order = order[np.lexsort(self.targets[first[order]].T)]
        return np.argsort(order)[group_of] % n_folds


def learning_rows(request: DesignRequest) -> list[np.ndarray]:
    """The rows that each model learns from: first the whole model's, and then each fold's."""
    rows = request.data.rows(Subset.training)
    if request.data.is_sequence:
        folds = (fold(request.data, held_out).subsets for held_out in request.folds)
        return [rows, *(rows[subsets[rows] != Subset.test] for subsets in folds)]
    return [rows, *(np.setdiff1d(rows, held_out) for held_out in request.folds)]


def made_for_each(
    request: DesignRequest, network: Network, make: Callable[[Examples, JobControl], Made]
) -> list[Made]:
    """What `make` gives for the whole model's rows, and then for each fold's."""
    examples = Examples.of(request.data, network)
    return request.do_tasks(partial(_made, make, examples, rows) for rows in learning_rows(request))


def _made(
    make: Callable[[Examples, JobControl], Made],
    examples: Examples,
    rows: np.ndarray,
    control: JobControl,
) -> Made:
    control.check()
    with blas_threads():
        return make(examples.take(rows), control)


def standardising(inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each input's mean, and the factor that then standardises it, which is 0 for a constant.

    An input with two values is scaled to a range of 2, so that a rare category is not magnified.
    """
    lowest, highest = inputs.min(axis=0), inputs.max(axis=0)
    spreads = np.where(has_two_values(inputs), (highest - lowest) / 2, inputs.std(axis=0))
    return inputs.mean(axis=0), 1 / np.where(spreads > 0, spreads, np.inf)


def has_two_values(inputs: np.ndarray) -> np.ndarray:
    """True for each input that takes no more than two values."""
    return ((inputs == inputs.min(axis=0)) | (inputs == inputs.max(axis=0))).all(axis=0)


def filled(network: Network, *layers: Sequence[np.ndarray]) -> FittedNetwork:
    """A network with given weights: for each layer of neurons, its links' matrices and its biases.

    The links into a layer are in the order of their sources.
    """
    layout, weights = Layout(network), np.zeros(network.n_weights)
    for layer, arrays in zip(network.order[1:], layers, strict=True):
        ends = [(source.name, layer.name) for source in network.order]
        blocks = [layout.links[pair] for pair in ends if pair in layout.links]
        for block, array in zip([*blocks, layout.biases[layer.name]], arrays, strict=True):
            block.of(weights)[:] = array
    return FittedNetwork(network, weights)
