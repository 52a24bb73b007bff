"""`Model`: a network with its weights and its coding, which turns raw inputs into raw answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from annsim.data.coding import UNBOUNDED, Coding, ColumnCoding, NumberCoding, with_units
from annsim.data.column import Column
from annsim.engine.passes.art_choice import NOBODY
from annsim.network.competition import clustering_layer
from annsim.network.model import Layer, Network
from annsim.project.prediction.clusters import winners
from annsim.project.project import Project
from annsim.rules.base import Rule


def needs_targets(project: Project) -> bool:
    """Whether any stage of the recipe learns from target columns."""
    return any(stage.rule.problem.needs_targets for stage in project.recipe)


def learned_targets(project: Project) -> tuple[ColumnCoding, ...]:
    """The targets that the outputs stand for. A recipe that needs none leaves the data's unused."""
    return project.data.coding.targets if project.data and needs_targets(project) else ()


def cluster_layer(project: Project) -> Layer | None:
    """The layer whose winner is the model's answer, if the model sorts rows into clusters."""
    return None if learned_targets(project) else clustering_layer(project.network)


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

    @classmethod
    def of(cls, project: Project, weights: np.ndarray | None = None) -> Self:
        """A project's model, with its kept weights unless others are given."""
        return cls(
            project.network,
            project.kept_weights if weights is None else weights,
            project.dataset.coding,
            project.stage.rule,
            learned_targets(project),
            cluster_layer(project),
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
            return self.coding.decode(outputs, self.network.output_ranges())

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
