"""Networks of one layer: the perceptron, ADALINE, and those that learn without a target."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from annsim.data.coding import Scaling
from annsim.data.dataset import Dataset, Subset
from annsim.data.examples.generators import (
    And,
    Clusters,
    CuedPatterns,
    GaussianCloud,
    Separable,
    TypedFunction,
)
from annsim.data.patterns import unsplit
from annsim.i18n import N_, _
from annsim.network.model import Initialiser, Layer, Network
from annsim.project.templates.base import (
    Hidden,
    Recipe,
    Template,
    chain,
    hidden_layer,
    input_layer,
    n_training_rows,
    usually,
)
from annsim.project.values.recipe import Stage

STEPS_TO_AN_AXIS, FEWEST_EPOCHS = 20_000, 20


@dataclass(frozen=True)
class Neurons:
    """The one layer. Where there is no target to set its size, `size` does."""

    activation: str
    start: Initialiser
    bias: bool = True
    size: int | None = None

    def __call__(self, data: Dataset, hidden: Hidden) -> Network:
        sizes = list(hidden or ())
        if self.size is None:
            size = max(data.coding.n_outputs, 1)
        else:
            size = sizes.pop() if sizes else self.size
        layer = Layer.checked(
            name=_("Output"),
            size=size,
            activation=self.activation,
            start=self.start,
            bias=self.bias,
        )
        # Hidden layers that were asked for are built, so that the rule can say why it refuses.
        between = [hidden_layer(number, units) for number, units in enumerate(sizes, 1)]
        return chain([input_layer(data.coding), *between, layer])


def _axis_recipe(usual_rule: str) -> Callable[[Network, Dataset, str | None], Recipe]:
    """The rate falls with every sample, so it is their number that decides how long to train."""

    def recipe(network: Network, data: Dataset, rule: str | None) -> Recipe:
        epochs = math.ceil(STEPS_TO_AN_AXIS / n_training_rows(data))
        return (Stage.of(rule or usual_rule, epochs=max(epochs, FEWEST_EPOCHS)),)

    return recipe


def _linear_recipe(network: Network, data: Dataset, rule: str | None) -> Recipe:
    """A fixed rate is lowered until no sample's step overshoots: lr·‖x̃‖² ≤ 1."""
    stage = Stage.of(rule or "learnwh")
    rows = data.rows(Subset.training)
    if (lr := stage.settings().get("lr")) and rows.size and data.coding.inputs:
        with np.errstate(over="ignore"):
            safe = 1 / (1 + np.square(data.inputs[rows]).sum(axis=1).max())
        if 0 < safe < lr:
            stage = stage.with_settings({"lr": float(f"{safe:.2g}")})
    return (stage,)


def _unsplit(scaling: Scaling) -> Callable[[Dataset], Dataset]:
    return lambda data: unsplit(data.table, scaling)


def _for_a_rule(name: str, title: str, summary: str, **parts: Any) -> Template:
    """A template that is reached through its rule, and has no chip in the palette."""
    return Template(name, title, summary, is_offered=False, **parts)


TEMPLATES = (
    Template(
        name="perceptron",
        is_main=True,
        title=N_("Perceptron"),
        summary=N_("Step neurons, each of which parts two classes with a straight line."),
        chapter="perceptron",
        order=80,
        example=lambda: Separable().generate(),
        network=Neurons("hardlim", "small"),
        recipe=usually("learnp"),
    ),
    Template(
        name="adaline",
        is_main=True,
        title=N_("ADALINE"),
        summary=N_("Linear neurons, which fit a straight line or a plane."),
        chapter="perceptron",
        order=100,
        example=lambda: TypedFunction(formula="0.8*x + 0.5", rows=40, start=0, end=2).generate(),
        network=Neurons("purelin", "zeros"),
        recipe=_linear_recipe,
    ),
    Template(
        name="hebb",
        title=N_("Hebb"),
        summary=N_("One neuron with no target, whose weights grow along the data's main axis."),
        chapter="learning",
        order=30,
        example=lambda: GaussianCloud(
            rows=30
        ).generate(),  # few rows, so the growth takes many epochs
        network=Neurons("purelin", "small", bias=False, size=1),
        recipe=usually("hebb"),
        recode=_unsplit("centre"),
    ),
    Template(
        name="oja",
        is_main=True,
        title=N_("Oja"),
        summary=N_("One neuron with no target, which finds the first principal component."),
        chapter="learning",
        order=40,
        example=lambda: GaussianCloud().generate(),
        network=Neurons("purelin", "small", bias=False, size=1),
        recipe=_axis_recipe("oja"),
        recode=_unsplit("centre"),
    ),
    _for_a_rule(
        "sanger",
        N_("Sanger"),
        N_("Neurons with no target, which find the principal components in order."),
        chapter="learning",
        order=50,
        example=lambda: GaussianCloud().generate(),
        network=Neurons("purelin", "small", bias=False, size=2),
        recipe=_axis_recipe("sanger"),
        recode=_unsplit("centre"),
    ),
    _for_a_rule(
        "oja_nonlinear",
        N_("Nonlinear Oja"),
        N_("One saturating neuron with no target, which finds the main axis."),
        chapter="learning",
        order=60,
        example=lambda: GaussianCloud().generate(),
        network=Neurons("tansig", "small", bias=False, size=1),
        recipe=_axis_recipe("oja_nonlinear"),
        recode=_unsplit("centre"),
    ),
    _for_a_rule(
        "instar",
        N_("Instar"),
        N_("Competing neurons with no target, each of which comes to stand for a cluster."),
        chapter="learning",
        order=10,
        example=lambda: Clusters().generate(),
        network=Neurons("compet", "small", bias=False, size=3),
        recipe=usually("instar"),
        recode=_unsplit("centre"),
    ),
    _for_a_rule(
        "outstar",
        N_("Outstar"),
        N_("Each input learns to recall a pattern."),
        chapter="learning",
        order=20,
        example=lambda: CuedPatterns().generate(),
        network=Neurons("purelin", "zeros", bias=False),
        recipe=usually("outstar"),
        recode=lambda data: data.with_scaling("none"),
    ),
    _for_a_rule(
        "reward_penalty",
        N_("Reward-penalty"),
        N_("A neuron that acts at random, and learns from being told right or wrong."),
        chapter="learning",
        order=70,
        example=lambda: And().generate(),
        network=Neurons("logsig", "zeros"),
        recipe=usually("reward_penalty"),
    ),
    _for_a_rule(
        "continuous_perceptron",
        N_("Continuous perceptron"),
        N_("Logistic neurons, which part two classes with a soft straight edge."),
        chapter="perceptron",
        order=90,
        example=lambda: Separable().generate(),
        network=Neurons("logsig", "small"),
        recipe=usually("learnp_continuous"),
    ),
)
