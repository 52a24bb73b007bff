"""A sequence's model as a row of the table of models, designed afresh for each back-test."""

from functools import partial

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.folds import fold
from annsim.data.steps.apply import shaping_steps
from annsim.job_control import JobControl
from annsim.project.model import Model
from annsim.project.values.model_table import ComparedModel, ModelTable
from annsim.project.values.recipe import Stage
from annsim.rules.automatic.base import AutomaticRule, Design, DesignRequest, DoTasks, one_by_one
from annsim.studies.fitting.held_out import FoldModel, joined_answers


def back_tested(
    key: str,
    title: str,
    stage: Stage,
    data: Dataset,
    table: ModelTable,
    seed: int,
    do_tasks: DoTasks = one_by_one,
) -> ComparedModel:
    """The row for an automatic rule, on data that has the model's own lags and shaping steps.

    Each fold measures its season and scaling again. `title` may name the network's {sizes}.
    """
    rule = stage.rule
    assert isinstance(rule, AutomaticRule)
    whole = partial(_designed, rule, data, seed)
    folds = [partial(_fold_answers, rule, data, rows, seed) for rows in table.fold_rows()]
    design, *answers = do_tasks([whole, *folds])
    network, weights = design.whole
    return ComparedModel(
        key=key,
        title=title.format(sizes=network.sizes),
        network=network,
        recipe=(stage,),
        scaling=data.scaling,
        lags=data.table.lags,
        shaping=shaping_steps(data.table),
        seed=seed,
        weights=weights,
        answers=joined_answers(data, table, answers),
        method=tuple(design.method),
        choices=dict(design.choices),
    )


def _designed(rule: AutomaticRule, data: Dataset, seed: int, control: JobControl) -> Design:
    return rule.design(
        DesignRequest(data, (), seed, lambda tasks: [task(control) for task in tasks])
    )


def _fold_answers(
    rule: AutomaticRule, data: Dataset, rows: np.ndarray, seed: int, control: JobControl
) -> np.ndarray:
    data = fold(data, rows)
    fitted = _designed(rule, data, seed, control).whole
    model = Model(*fitted, data.coding, rule, data.coding.targets, None)
    return FoldModel(model, data, rows).answers()
