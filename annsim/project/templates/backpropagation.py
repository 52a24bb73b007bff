"""Backpropagation networks."""

from collections.abc import Sequence
from functools import partial

from annsim.data.coding import Coding
from annsim.data.dataset import Dataset
from annsim.data.examples.generators import Spirals, TypedFunction
from annsim.data.split import Subset
from annsim.i18n import N_
from annsim.network.model import Network
from annsim.project.templates.base import Hidden, Recipe, Template, is_ordinary_table
from annsim.project.values.recipe import INITIAL_MU, Stage
from annsim.project.values.textbook import plain_descent
from annsim.rules.base import Effect
from annsim.rules.building import (
    chain,
    hidden_layer,
    input_layer,
    output_activation,
    output_layer,
)

# A Levenberg–Marquardt epoch costs about rows × outputs × weights² operations.
COSTLIEST_LM_EPOCH = 4e9
# A global search that no other rule follows has to finish the fit itself. That takes it far longer,
# and it gets further among weights that leave the neurons unsaturated.
SEARCH_ALONE = {"epochs": 500, "bound": 1.5}


def multilayer(coding: Coding, hidden: Sequence[int]) -> Network:
    """A feedforward network for this coding, with tansig hidden layers of these sizes."""
    between = [hidden_layer(number, size) for number, size in enumerate(hidden, 1)]
    return chain([input_layer(coding), *between, output_layer(coding)])


def _network(usual: Sequence[int], data: Dataset, hidden: Hidden) -> Network:
    return multilayer(data.coding, usual if hidden is None else hidden)


def suitable_recipe(network: Network, data: Dataset, rule: str | None = None) -> Recipe:
    """A recipe of the named rule, or else of trainlm or adam, whichever suits the problem.

    Classes are trained on the cross-entropy, if the rule offers it.
    """
    gives_probabilities = output_activation(data.coding) != "purelin"
    cost = data.rows(Subset.training).size * network.n_outputs * network.n_weights**2
    use_lm = cost <= COSTLIEST_LM_EPOCH and network.n_weights <= 1000 and not gives_probabilities
    stage = Stage.of(rule or ("trainlm" if use_lm else "adam"))
    if gives_probabilities and "crossentropy" in stage.rule.choices_for("perf"):
        stage = stage.with_settings({"perf": "crossentropy"})
    if stage.rule.name == "trainlm" and data.rows(Subset.validation).size:
        stage = stage.with_settings({"mu": INITIAL_MU})
    is_search = stage.rule.effect is Effect.FINDS_START and "bound" in stage.settings()
    if is_search and is_ordinary_table(data):
        stage = stage.with_settings(SEARCH_ALONE)
    return (stage,)


BP = Template(
    name="bp",
    is_main=True,
    title=N_("BP"),
    summary=N_("One hidden layer of ten tansig neurons: the usual first try."),
    chapter="bp",
    order=110,
    example=lambda: TypedFunction().generate(),
    network=partial(_network, [10]),
    recipe=suitable_recipe,
    textbook_recipe=plain_descent,
)
TEMPLATES = (
    BP,
    Template(
        name="deep",
        title=N_("Deep BP"),
        summary=N_("Two hidden layers, for winding boundaries."),
        chapter="bp",
        order=120,
        example=lambda: Spirals().generate(),
        network=partial(_network, [8, 6]),
        recipe=suitable_recipe,
        textbook_recipe=plain_descent,
    ),
)
