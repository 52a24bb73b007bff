"""Any set-up as a row of the table of models: which table, whether it is there, and adding it."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from statistics import median_low
from typing import Any

import numpy as np

from annsim.data.adapting import adapted
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import is_back_tested
from annsim.data.split import Subset
from annsim.data.steps.apply import shaping_steps
from annsim.i18n import _
from annsim.project.compared_models import current_table, has_own_lags, untrained
from annsim.project.project import Project
from annsim.project.runs.checkpoints import with_positions_of
from annsim.project.values.model_table import LINEAR, MEAN, ComparedModel, ModelTable, Shuffling
from annsim.project.values.recipe import recipe_name
from annsim.project.values.run_result import RunResult
from annsim.studies.fitting.automatic import OnFitProgress, with_designs, with_sequence_models
from annsim.studies.fitting.held_out import empty_table, joined_answers, with_every_row
from annsim.studies.runner.study_run import Variant
from annsim.value import are_same

# The fields of a `Variant` that no recipe holds, and their defaults. A row has them as choices.
EXTRAS = {"start_scale": 1.0, "restart_passes": 0.0}


def table_for(project: Project) -> ModelTable:
    """The table on whose folds a project is scored: its own, or else a new one with no model.

    Its own will not do if the user has since set some of its held-out rows aside for testing.
    """
    data, table = project.dataset, current_table(project)
    if table and not (with_every_row(data).subsets[table.rows] == Subset.test).any():
        return table
    return empty_table(without_validation(data))


def with_baselines(
    project: Project,
    executor: Executor | None = None,
    on_progress: OnFitProgress = lambda _progress: None,
) -> Project:
    """The project with a table of models that has at least the mean and the linear model.

    A sequence also has the forecasts that repeat a past value.
    """
    table, rows = table_for(project), project.dataset.table
    if is_back_tested(rows):
        if table.model(LINEAR) is None:
            table = with_sequence_models(
                project, table, executor, on_progress, only_baselines=True
            )[0]
    elif missing := [key for key in (MEAN, LINEAR) if table.model(key) is None]:
        table = with_designs(project, table, missing, executor, on_progress)
    return project.but(model_table=table)


def without_validation(data: Dataset) -> Dataset:
    """The data with its validation rows made training rows."""
    subsets = np.where(data.subsets == Subset.validation, Subset.training, data.subsets)
    return redivided(data, subsets, validation=0)


def redivided(data: Dataset, subsets: np.ndarray, **shares: float) -> Dataset:
    """The data with its rows in other subsets, which make up these shares, and coded afresh."""
    if np.array_equal(subsets, data.subsets):
        return data
    return adapted(data, lambda it: it.but(subsets=subsets, split=it.split.but(**shares)).recoded())


def on_table(variant: Variant, table: ModelTable) -> Variant:
    """A set-up with the test rows of a table in place of its own. It keeps its validation rows."""
    data = variant.project.dataset
    own = np.where(data.subsets == Subset.test, Subset.training, data.subsets)
    subsets = np.where(table.subsets == Subset.test, Subset.test, own)
    data = redivided(data, subsets, test=table.split.test)
    return replace(variant, project=variant.project.but(data=data))


def variant_of(project: Project, table: ModelTable, model: ComparedModel) -> Variant:
    """The set-up that a row of the table stands for."""
    extras = {name: float(model.choices.get(name, usual)) for name, usual in EXTRAS.items()}
    return Variant(model.title, untrained(project, table, model), **extras)


def row_of(variant: Variant, table: ModelTable) -> ComparedModel | None:
    """The row of the table that has already scored this set-up, if any."""
    project, data = variant.project, variant.project.dataset

    def is_same(model: ComparedModel) -> bool:
        subsets = table.subsets if model.subsets is None else model.subsets
        return (
            (model.recipe, model.scaling, model.seed)
            == (project.recipe, data.scaling, project.seed)
            and all(
                model.choices.get(n, usual) == getattr(variant, n) for n, usual in EXTRAS.items()
            )
            and has_own_lags(data, model)
            and are_same(model.start_weights, project.start_weights)
            and np.array_equal(
                subsets[table.rows] == Subset.validation,
                data.subsets[table.rows] == Subset.validation,
            )
            and with_positions_of(model.network, project.network) == project.network
        )

    return next((each for each in table.models if each.is_complete and is_same(each)), None)


def as_row(
    key: str, title: str, variant: Variant, table: ModelTable, folds: Sequence[RunResult]
) -> ComparedModel:
    """A set-up as a row of the table, from its run on each of the table's folds."""
    project, data = variant.project, variant.project.dataset
    return ComparedModel(
        key=key,
        title=title,
        answers=joined_answers(data, table, [each.answers for each in folds]),
        shuffling=Shuffling.pooled([each.shuffling for each in folds if each.shuffling]),
        n_fold_weights=median_low(each.n_weights for each in folds),
        method=_method(variant),
        choices={n: getattr(variant, n) for n in EXTRAS if getattr(variant, n) != EXTRAS[n]},
        **set_up_fields(project, table),
    )


def with_table_made(project: Project, made: ModelTable) -> Project:
    """The project with the table that a study has made, unless its data or folds have changed.

    A row that was trained on all the rows in the meantime keeps its weights.
    """
    own = table_for(project)
    if own.folds_key != made.folds_key:
        return project
    for model in own.models:
        if model.weights is not None:
            made = made.with_model(model)
    return project.but(model_table=made)


def set_up_fields(project: Project, table: ModelTable) -> dict[str, Any]:
    """The fields of a `ComparedModel` that say how a project makes its model."""
    data = project.dataset
    is_divided_alike = np.array_equal(data.subsets, table.subsets)
    return {
        "network": project.network,
        "recipe": project.recipe,
        "scaling": data.scaling,
        "lags": data.table.lags,
        "shaping": shaping_steps(data.table) if data.is_sequence else (),
        "seed": project.seed,
        "start_weights": project.start_weights,
        "split": None if is_divided_alike else data.split,
        "subsets": None if is_divided_alike else data.subsets,
    }


def _method(variant: Variant) -> tuple[str, ...]:
    project = variant.project
    sentence = _("The network {sizes} was trained by {rules}, from new start weights in each fold.")
    sentences = [sentence.format(sizes=project.network.sizes, rules=recipe_name(project.recipe))]
    if variant.restart_passes:
        sentences.append(_("The best of several random starts was kept."))
    if project.dataset.rows(Subset.validation).size and project.recipe[-1].stop.max_fail:
        sentences.append(
            _("Its training was stopped early on validation rows, never on the held-out fold.")
        )
    return tuple(sentences)
