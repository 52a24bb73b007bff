"""Fair rivals for a table of models: BP and RBF networks, sized and kept from overfitting."""

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.split import FEWEST_ROWS_TO_SPLIT, Split, Subset
from annsim.network.model import Network
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from annsim.project.values.recipe import Stage
from annsim.rules.automatic.base import AutomaticRule
from annsim.rules.building import output_activation
from annsim.studies.fitting.table_rows import redivided, without_validation

TARGETS_PER_WEIGHT, FEWEST_HIDDEN, MOST_HIDDEN = 3, 2, 10
EPOCHS = 150
COSTLIEST_BAYESIAN_EPOCH = 2e8  # which costs about rows × outputs × weights² operations
DECAY = 0.4  # times √inputs / rows: a prior on the weights, which more rows outweigh
MOST_ROWS_TO_GROW_ON = 2000  # newrb tries every row as a centre, so it costs rows² a neuron


def is_automatic(project: Project) -> bool:
    """Whether an automatic rule designs the project's model, which then has nothing to vary."""
    return any(isinstance(stage.rule, AutomaticRule) for stage in project.recipe)


def penalised_bp(project: Project) -> Project:
    """A network of one tansig layer for the project's data, with a penalty on its weights.

    The penalty does the job of early stopping, so it learns from the validation rows too.
    """
    data = without_validation(project.dataset)
    n_inputs, n_outputs = data.coding.n_inputs, sum(each.width for each in data.coding.targets)
    n_weights = data.rows(Subset.training).size * n_outputs // TARGETS_PER_WEIGHT
    size = min(max(n_weights // (n_inputs + 1 + n_outputs), FEWEST_HIDDEN), MOST_HIDDEN)
    return with_penalty(TEMPLATES["bp"].build(project, data, None, [size]))


def with_penalty(project: Project) -> Project:
    """The project under trainbr, or under lbfgs with a weight decay for classes or many weights."""
    return project.but(recipe=(_penalised_stage(project.network, project.dataset),))


def _penalised_stage(network: Network, data: Dataset) -> Stage:
    n_rows = max(data.rows(Subset.training).size, 1)
    are_classes = output_activation(data.coding) != "purelin"
    # trainbr's work grows as weights² for each row, and as weights³ for each step.
    cost = max(n_rows * network.n_outputs, network.n_weights) * network.n_weights**2
    if not are_classes and cost <= COSTLIEST_BAYESIAN_EPOCH:
        return Stage.of("trainbr", epochs=EPOCHS)
    perf = "crossentropy" if are_classes else "mse"
    decay = float(f"{DECAY * network.n_inputs**0.5 / n_rows:.2g}")
    return Stage.of("lbfgs", perf=perf, decay=decay, epochs=2 * EPOCHS, max_fail=0)


def early_stopped_rbf(project: Project) -> Project:
    """An RBF network for the project's data, which validation rows stop from growing."""
    data = _with_validation(project.dataset)
    is_long = data.rows(Subset.training).size > MOST_ROWS_TO_GROW_ON
    return TEMPLATES["rbf_kmeans" if is_long else "rbf"].build(project, data, None)


def _with_validation(data: Dataset) -> Dataset:
    """`data` with some training rows set aside for validation, if it has none and enough rows."""
    training = data.rows(Subset.training)
    if data.rows(Subset.validation).size or training.size < FEWEST_ROWS_TO_SPLIT // 2:
        return data
    subsets, split = np.array(data.subsets), Split(test=0, seed=data.split.seed)
    in_order = split.draw(training.size, in_order=True)
    subsets[training] = in_order if data.is_sequence else split.draw_groups(data.groups[training])
    return redivided(data, subsets, validation=split.validation * (1 - data.split.test / 100))


def tunable(project: Project) -> Project:
    """The project, or a penalised BP network in place of an automatic rule and its model."""
    return penalised_bp(project) if is_automatic(project) and project.data else project
