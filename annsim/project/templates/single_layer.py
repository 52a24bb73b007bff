"""Networks of one layer: the perceptron, ADALINE, and those that learn without a target."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from annsim.data.coding import Scaling
from annsim.data.dataset import Dataset
from annsim.data.examples.generators import (
    And,
    Clusters,
    CuedPatterns,
    GaussianCloud,
    Separable,
    TypedFunction,
)
from annsim.data.patterns import unsplit
from annsim.data.split import Subset
from annsim.i18n import N_, _
from annsim.network.model import Initialiser, Layer, Network
from annsim.project.templates.base import (
    Hidden,
    Recipe,
    Template,
    fixed_recipe,
    is_ordinary_table,
    n_training_rows,
)
from annsim.project.values.recipe import Stage
from annsim.rules.building import chain, hidden_layer, input_layer

STEPS_TO_FIND_AXIS, FEWEST_EPOCHS = 20_000, 20
# Steps that each remove the share α of a row's error leave the fit α/(2 − α) above least squares.
SHARE_FOR_NOISY_ROWS = 0.05


@dataclass(frozen=True)
class _SingleLayer:
    """Builds a template's single-layer network when called.

    The layer has a neuron for each output of the data, unless `size` is given, as it is for rules
    with no target.
    """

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
    """A recipe builder for rules that find principal axes.

    Their learning rate falls with every sample, so the epochs are chosen to present a fixed number
    of samples.
    """

    def recipe(network: Network, data: Dataset, rule: str | None) -> Recipe:
        epochs = math.ceil(STEPS_TO_FIND_AXIS / n_training_rows(data))
        return (Stage.of(rule or usual_rule, epochs=max(epochs, FEWEST_EPOCHS)),)

    return recipe


def _linear_recipe(network: Network, data: Dataset, rule: str | None) -> Recipe:
    """The ADALINE recipe, with lr lowered until no sample's step overshoots: lr·‖x̃‖² ≤ 1.

    No line fits every row of an ordinary table, so there a step removes only a little of the error.
    """
    stage = Stage.of(rule or "learnwh")
    rows = data.rows(Subset.training)
    share = SHARE_FOR_NOISY_ROWS if is_ordinary_table(data) else 1
    if share < 1 and "alpha" in stage.settings():
        stage = stage.with_settings({"alpha": share})
    if (lr := stage.settings().get("lr")) and rows.size and data.coding.inputs:
        with np.errstate(over="ignore"):
            safe = 1 / (1 + np.square(data.inputs[rows]).sum(axis=1).max())
        # A rule that follows the gradient averages over the rows, and so needs no smaller steps.
        safe *= share if stage.settings().get("order") == "trainc" else 1
        if 0 < safe < lr:
            stage = stage.with_settings({"lr": float(f"{safe:.2g}")})
    return (stage,)


def _unsplit(scaling: Scaling) -> Callable[[Dataset], Dataset]:
    return lambda data: unsplit(data.table, scaling)


def _unlisted_template(name: str, title: str, summary: str, **parts: Any) -> Template:
    """A template that is not in the palette, and is reached only through its rule."""
    return Template(name, title, summary, is_offered=False, **parts)


TEMPLATES = (
    Template(
        name="perceptron",
        is_main=True,
        title=N_("Perceptron"),
        summary=N_("Step neurons, each of which separates two classes with a straight line."),
        chapter="perceptron",
        order=80,
        example=lambda: Separable().generate(),
        network=_SingleLayer("hardlim", "small"),
        recipe=fixed_recipe("learnp"),
    ),
    Template(
        name="adaline",
        is_main=True,
        title=N_("ADALINE"),
        summary=N_("Linear neurons, which fit a straight line or a plane."),
        chapter="perceptron",
        order=100,
        example=lambda: TypedFunction(formula="0.8*x + 0.5", rows=40, start=0, end=2).generate(),
        network=_SingleLayer("purelin", "zeros"),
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
        network=_SingleLayer("purelin", "small", bias=False, size=1),
        recipe=fixed_recipe("hebb"),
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
        network=_SingleLayer("purelin", "small", bias=False, size=1),
        recipe=_axis_recipe("oja"),
        recode=_unsplit("centre"),
    ),
    _unlisted_template(
        "sanger",
        N_("Sanger"),
        N_("Neurons with no target, which find the principal components in order."),
        chapter="learning",
        order=50,
        example=lambda: GaussianCloud().generate(),
        network=_SingleLayer("purelin", "small", bias=False, size=2),
        recipe=_axis_recipe("sanger"),
        recode=_unsplit("centre"),
    ),
    _unlisted_template(
        "oja_nonlinear",
        N_("Nonlinear Oja"),
        N_("One saturating neuron with no target, which finds the main axis."),
        chapter="learning",
        order=60,
        example=lambda: GaussianCloud().generate(),
        network=_SingleLayer("tansig", "small", bias=False, size=1),
        recipe=_axis_recipe("oja_nonlinear"),
        recode=_unsplit("centre"),
    ),
    _unlisted_template(
        "instar",
        N_("Instar"),
        N_("Competing neurons with no target, each of which comes to stand for a cluster."),
        chapter="learning",
        order=10,
        example=lambda: Clusters().generate(),
        network=_SingleLayer("compet", "small", bias=False, size=3),
        recipe=fixed_recipe("instar"),
        recode=_unsplit("centre"),
    ),
    _unlisted_template(
        "outstar",
        N_("Outstar"),
        N_("Each input learns to recall a pattern."),
        chapter="learning",
        order=20,
        example=lambda: CuedPatterns().generate(),
        network=_SingleLayer("purelin", "zeros", bias=False),
        recipe=fixed_recipe("outstar"),
        recode=lambda data: data.with_scaling("none"),
    ),
    _unlisted_template(
        "reward_penalty",
        N_("Reward-penalty"),
        N_("A neuron that acts at random, and learns from being told right or wrong."),
        chapter="learning",
        order=70,
        example=lambda: And().generate(),
        network=_SingleLayer("logsig", "zeros"),
        recipe=fixed_recipe("reward_penalty"),
    ),
    _unlisted_template(
        "continuous_perceptron",
        N_("Continuous perceptron"),
        N_("Logistic neurons, which separate two classes with a soft linear boundary."),
        chapter="perceptron",
        order=90,
        example=lambda: Separable().generate(),
        network=_SingleLayer("logsig", "small"),
        recipe=fixed_recipe("learnp_continuous"),
    ),
)
