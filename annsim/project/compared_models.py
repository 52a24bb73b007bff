"""How a project stands to its table of models, and making a row of that table the model."""

from collections.abc import Sequence

import numpy as np

from annsim.data.adapting import adapted
from annsim.data.coding import Scaling
from annsim.data.dataset import Dataset, fitted_to_training_rows
from annsim.data.steps.apply import shaping_steps, with_shaping_steps
from annsim.data.steps.kinds import Shaping
from annsim.data.table import LagsByName
from annsim.project.prediction.answers import answer_count
from annsim.project.prediction.reliability import measured_reliability
from annsim.project.project import Project
from annsim.project.runs.checkpoints import with_positions_of
from annsim.project.runs.trainer import as_designed
from annsim.project.values.model_table import ComparedModel, ModelTable
from annsim.rules.automatic.base import AutomaticRule


def current_table(project: Project) -> ModelTable | None:
    """The project's table of models, or None if there is none or the data has changed since."""
    table, data = project.model_table, project.data
    if table is None or data is None or table.data_key != data.cells_key:
        return None
    width = answer_count(data.coding.targets)
    fits = all(each.answers.shape[1] == width for each in table.models)
    return table if fits and table.subsets.size == data.table.n_rows else None


def model_in_use(project: Project) -> ComparedModel | None:
    """The row of the table that the project's present model is, if any."""
    table = current_table(project)
    for model in table.models if table and project.trained else ():
        if (
            model.weights is not None
            and np.array_equal(model.weights, project.kept_weights)
            and model.scaling == project.dataset.scaling
            and has_own_lags(project.dataset, model)
            and with_positions_of(model.network, project.network) == project.network
        ):
            return model
    return None


def table_data(data: Dataset, table: ModelTable, scaling: Scaling) -> Dataset:
    """The data as the models of a table learn from it: with its split, and in some scaling."""
    is_split_alike = data.split == table.split and np.array_equal(data.subsets, table.subsets)
    if is_split_alike and data.scaling == scaling and not data.is_edited:
        return data
    return adapted(
        data, lambda it: it.but(split=table.split, subsets=table.subsets).recoded(scaling)
    )


def has_own_lags(data: Dataset, model: ComparedModel) -> bool:
    """Whether the data has the lags and the shaping steps of a compared model, if that has any."""
    return model.lags is None or (model.lags, model.shaping) == (
        data.table.lags,
        shaping_steps(data.table),
    )


def with_lags_and_shaping(data: Dataset, lags: LagsByName, shaping: Sequence[Shaping]) -> Dataset:
    """A sequence as one of its models is given it. Every row keeps its subset."""

    def change(data: Dataset) -> Dataset:
        table = with_shaping_steps(data.table, shaping).but(lags=lags)
        table, coding = fitted_to_training_rows(table, data.subsets, data.scaling)
        return data.but(table=table, coding=coding, is_edited=False)

    return adapted(data, change)


def untrained(project: Project, table: ModelTable, model: ComparedModel) -> Project:
    """The project set up to make one of the table's models, which it keeps."""
    if model.split is None or model.subsets is None:
        divided = table
    else:
        divided = table.but(split=model.split, subsets=model.subsets)
    data = table_data(project.dataset, divided, model.scaling)
    if model.lags is not None and not has_own_lags(data, model):
        data = with_lags_and_shaping(data, model.lags, model.shaping)
    return project.but(
        data=data,
        seed=model.seed,
        network=model.network,
        recipe=model.recipe,
        weights=np.zeros(model.network.n_weights),
        start_weights=model.start_weights,
        trained=False,
        run=None,
        choice=None,
        model_table=table,
    )


def with_table_model(project: Project, key: str) -> Project | None:
    """The project with another of its table's models, if that has learned from all the rows."""
    table = current_table(project)
    if table is None or (model := table.model(key)) is None or model.weights is None:
        return None
    return untrained(project, table, model).but(weights=model.weights, trained=True)


def with_learned_weights(start: Project, weights: np.ndarray) -> Project:
    """An `untrained` project with the weights that its recipe has already been found to give."""
    if isinstance(start.stage.rule, AutomaticRule):
        return with_reliability(as_designed(start, weights))
    return with_reliability(start.but(weights=weights, trained=True))


def with_reliability(project: Project) -> Project:
    """The project with its intervals made from the held-out predictions of the model in use."""
    table, model = current_table(project), model_in_use(project)
    if table is None or model is None:
        return project
    # Errors further ahead are no measure of a prediction from the measured past.
    is_next = table.steps_ahead == 1 if table.steps_ahead.size else slice(None)
    held_out = table.rows[is_next], model.answers[is_next]
    return project.but(reliability=measured_reliability(project, held_out))
