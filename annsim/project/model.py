"""`Model`: a network with its weights and its coding, which turns raw inputs into raw answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from annsim.data.coding import (
    UNBOUNDED,
    ClassCoding,
    Coding,
    ColumnCoding,
    NumberCoding,
    with_units,
)
from annsim.data.column import Column
from annsim.engine.passes.art_choice import NOBODY
from annsim.network.activations import ActivationForm
from annsim.network.competition import clustering_layer
from annsim.network.model import Layer, Network
from annsim.project.prediction.clusters import winners
from annsim.project.project import Project
from annsim.rules.base import Rule

LEAST_SHARE = 1e-3  # for a class whose output is at or past "no", unless that is a probability


def needs_targets(project: Project) -> bool:
    """Whether any stage of the recipe learns from target columns."""
    return any(stage.rule.problem.needs_targets for stage in project.recipe)


def learned_targets(project: Project) -> tuple[ColumnCoding, ...]:
    """The targets that the outputs stand for. A recipe that needs none leaves the data's unused."""
    return project.data.coding.targets if project.data and needs_targets(project) else ()


def cluster_layer(project: Project) -> Layer | None:
    """The layer whose winner is the model's answer, if the model sorts rows into clusters."""
    return None if learned_targets(project) else clustering_layer(project.network)


def class_weights(project: Project, target: ColumnCoding) -> np.ndarray | None:
    """The weight of each of a target's classes, or None if they all count alike."""
    given = project.class_weights.get(target.name)
    if not given or not isinstance(target, ClassCoding):
        return None
    return np.array([given.get(label, 1.0) for label in target.classes])


def decided(probabilities: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """The class to answer in each row: the one whose probability times its weight is greatest."""
    return (probabilities if weights is None else probabilities * weights).argmax(axis=1)


@dataclass(frozen=True)
class Model:
    """A network with all that it needs to predict. Every raw answer comes from here.

    raw inputs → `encode` → coded inputs → `outputs` → coded outputs → `decode` → raw answers.
    `predict` takes the last two steps together. There is one answer for each of `answer_codings`:
    a number in the data's units, or the index of a class.
    """

    network: Network
    weights: np.ndarray
    coding: Coding
    rule: Rule  # it may run the network in its own way, as an associative memory does
    targets: tuple[ColumnCoding, ...]  # those that were learned; none if it is unsupervised
    cluster_layer: Layer | None
    class_weights: Mapping[str, np.ndarray] = field(
        default_factory=dict
    )  # by target, if it has any

    @classmethod
    def of(cls, project: Project, weights: np.ndarray | None = None) -> Self:
        """A project's model, with its kept weights unless others are given."""
        targets = learned_targets(project)
        by_target = {each.name: class_weights(project, each) for each in targets}
        return cls(
            project.network,
            project.kept_weights if weights is None else weights,
            project.dataset.coding,
            project.stage.rule,
            targets,
            cluster_layer(project),
            {name: own for name, own in by_target.items() if own is not None},
        )

    @property
    def recalls_rows(self) -> bool:
        """Whether the model answers with each row's own inputs, as a memory recalls them."""
        return not self.targets and self.rule.problem.answers_with_inputs(self.network)

    @property
    def answer_codings(self) -> tuple[ColumnCoding, ...]:
        """What the answers stand for: targets, recalled inputs, a cluster, or plain outputs."""
        if self.recalls_rows:
            return self.coding.inputs
        if self.targets:
            return self.targets
        names = [f"output_{number}" for number in range(1, self.network.n_outputs + 1)]
        return tuple(map(_unscaled, ["cluster"] if self.cluster_layer else names))

    def encode(self, inputs: Sequence[Column]) -> np.ndarray:
        """The coded inputs for one raw column per input."""
        return self.rule.problem.encode_new_rows(self.coding, inputs)

    def outputs(self, coded: np.ndarray) -> np.ndarray:
        """The coded outputs, with a row for each row of coded inputs."""
        return self.rule.answers(self.network, self.weights, coded, self.coding)

    def decode(self, outputs: np.ndarray) -> list[np.ndarray]:
        """The raw answers that rows of coded outputs stand for."""
        if self.recalls_rows:
            return self.decode_inputs(outputs)
        if not self.targets:
            return list(outputs.T)
        with np.errstate(over="ignore", invalid="ignore"):  # nearly diverged weights can overflow
            answers = self.coding.decode(outputs, self.network.output_ranges())
        for place, target in enumerate(self.targets):
            if isinstance(target, ClassCoding) and target.name in self.class_weights:
                weights = self.class_weights[target.name]
                answers[place] = decided(self.probabilities(target, outputs), weights)
        return answers

    @cached_property
    def _units(self) -> dict[str, tuple[slice, Layer]]:
        """By target, its output units and the layer of the first of them."""
        layers = [layer for layer in self.network.outputs for _unit in range(layer.size)]
        return {each.name: (at, layers[at.start]) for each, at in with_units(self.targets)}

    @property
    def has_probabilities(self) -> bool:
        """Whether the outputs come in degrees. A step or a winner only says yes or no."""
        hard = (ActivationForm.STEP, ActivationForm.WINNER)
        return not any(layer.function.form in hard for layer in self.network.order[-2:])

    @property
    def graded_targets(self) -> list[ClassCoding]:
        """The targets whose classes get probabilities that are worth showing."""
        classes = [each for each in self.targets if isinstance(each, ClassCoding)]
        return classes if self.has_probabilities else []

    def least_share(self, target: ClassCoding) -> float:
        """The floor under a class's share. Softmax and logsig give probabilities as they stand."""
        is_probability = self._units[target.name][1].activation in ("softmax", "logsig")
        return 1e-300 if is_probability else LEAST_SHARE

    def probabilities(self, target: ClassCoding, outputs: np.ndarray) -> np.ndarray:
        """Each class's probability: how far its output is from "no" to "yes", as a share of all."""
        if len(target.classes) == 1:
            return np.ones((len(outputs), 1))
        at, layer = self._units[target.name]
        no, yes = target.levels(layer.output_range)
        with np.errstate(all="ignore"):
            shares = (outputs[:, at] - no) / (yes - no)
            shares = shares if target.width > 1 else np.hstack([1 - shares, shares])
            shares = np.maximum(shares, self.least_share(target))
            return shares / shares.sum(axis=1, keepdims=True)

    def decode_inputs(self, coded: np.ndarray) -> list[np.ndarray]:
        """The raw values, or class indices, that rows of coded inputs stand for."""
        with np.errstate(over="ignore", invalid="ignore"):
            inputs = with_units(self.coding.inputs)
            return [coding.decode(coded[:, units], UNBOUNDED) for coding, units in inputs]

    def predict(self, coded: np.ndarray) -> list[np.ndarray]:
        """The raw answers for rows of coded inputs. Clusters are numbered from 1, like neurons."""
        if self.cluster_layer:
            won_by = winners(self.network, self.weights, coded, self.cluster_layer)
            return [np.where(won_by == NOBODY, np.nan, won_by + 1)]
        return self.decode(self.outputs(coded))


def _unscaled(name: str) -> NumberCoding:
    """The coding of an output that is reported as it is, with no scaling."""
    no_statistics = {"lowest": 0, "highest": 0, "mean": 0, "deviation": 0, "fill": 0}
    return NumberCoding.checked(name=name, scaling="none", **no_statistics)
