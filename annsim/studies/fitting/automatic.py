"""The automatic fit: designs a few models on the same folds, and delivers the best."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, wait
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from annsim.analysis.scores.held_out import held_out_predictions, lead
from annsim.analysis.scores.metrics import compare
from annsim.data.adapting import as_set_up
from annsim.data.coding import ClassCoding
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import is_back_tested, is_plant
from annsim.errors import InputError
from annsim.i18n import N_, _
from annsim.job_control import JobControl
from annsim.limits import MAX_CLASSES_FOR_FIT
from annsim.project.compared_models import table_data, untrained, with_learned_weights
from annsim.project.faults import check_trainable
from annsim.project.model import Model
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from annsim.project.values.model_table import (
    BEST,
    LAST_VALUE,
    LINEAR,
    MEAN,
    QUADRATIC,
    SMALL,
    ComparedModel,
    ModelTable,
    Shuffling,
)
from annsim.project.values.recipe import Stage
from annsim.rules.automatic.base import AutomaticRule, Design, DesignRequest, Task, Teacher
from annsim.studies.fitting.held_out import FoldModel, empty_table, joined_answers, with_every_row
from annsim.studies.fitting.plant_fit import with_plant_models
from annsim.studies.fitting.series_fit import with_series_models, with_small_network
from annsim.studies.runner.pool import make_run, workers

# The rule behind each row, in the order of designing: the small network learns from the best.
RULES = {MEAN: "mean", LINEAR: "ridge", QUADRATIC: "quadratic", BEST: "mix", SMALL: "small"}
RULES_USED = ("lbfgs", "trainbr", "trainlm")  # whose kernels those need
SHOWN_ORDER = (MEAN, LINEAR, QUADRATIC, SMALL, BEST)
TITLES = {
    MEAN: N_("Mean"),
    LINEAR: N_("Linear"),
    QUADRATIC: N_("Quadratic"),
    SMALL: N_("Network {sizes}"),
    BEST: N_("Mixed network"),
}
N_SEQUENCE_MODELS = 5  # as a rule: the mean, two that repeat a value, a linear one and a network
REPORT_SECONDS = 0.1


@dataclass(frozen=True)
class FitProgress:
    """How far the automatic fit has got."""

    project: Project  # with the data that is being fitted, which no template has adapted
    table: ModelTable  # with the models that are finished
    designing: str  # the key of the model in hand
    n_planned: int


OnFitProgress = Callable[[FitProgress], object]


def automatic_fit(
    project: Project,
    executor: Executor | None = None,
    *,
    small: bool = False,
    keeps_split: bool = False,
    on_progress: OnFitProgress = lambda _progress: None,
) -> Project:
    """The project with a table of models of its data, and the best of them as its trained model.

    `small` delivers the smallest network that is about as good. The work is shared among the cores,
    or else done on `executor`, with the same numbers. `on_progress` is called about ten times a
    second; to cancel the fit, raise an exception from it.
    """
    data = with_every_row(_own_data(project.dataset), keeps_split)
    _check_class_counts(data)
    blank = TEMPLATES["bp"].build(project, data, "lbfgs", [])
    if data.coding.inputs or not is_back_tested(data.table):  # a lone series has none as yet
        check_trainable(blank)
    if is_back_tested(data.table):
        table, key = with_sequence_models(blank, empty_table(data), executor, on_progress)
        table, key = with_small_network(blank, table, key) if small else (table, key)
        model = table.model(key)
    else:
        table = with_designs(blank, empty_table(data), list(RULES), executor, on_progress)
        model = table.model(SMALL) if small else _delivered(blank.but(model_table=table), table)
    assert model is not None and model.weights is not None
    return with_learned_weights(untrained(blank, table, model), model.weights)


def _own_data(data: Dataset) -> Dataset:
    """The data as the user set it up. Lags that are on show stay, even if a template chose them."""
    own = as_set_up(data)
    return data if data.is_sequence and not own.is_sequence else own


def _check_class_counts(data: Dataset) -> None:
    for target in data.coding.targets:
        if target.width > MAX_CLASSES_FOR_FIT:
            message = _(
                "The target {name} has {count:,} classes, and the automatic fit takes at most "
                "{limit}; merge some, choose another target, or train a network of your own."
            )
            raise InputError(
                message.format(name=target.name, count=target.width, limit=MAX_CLASSES_FOR_FIT)
            )


def with_sequence_models(
    project: Project,
    table: ModelTable,
    executor: Executor | None = None,
    on_progress: OnFitProgress = lambda _progress: None,
    *,
    only_baselines: bool = False,
) -> tuple[ModelTable, str]:
    """The table with the back-tested models of a sequence, and the key of the one to deliver.

    `only_baselines` ends it as soon as the linear model is there.
    """
    progress = FitProgress(project, table, LAST_VALUE, N_SEQUENCE_MODELS)

    def on_model(so_far: ModelTable, key: str) -> None:
        nonlocal progress
        progress = FitProgress(project, so_far, key, max(N_SEQUENCE_MODELS, len(so_far.models) + 1))
        if only_baselines and so_far.model(LINEAR):
            raise _BaselinesMadeError
        on_progress(progress)

    with workers(executor) as pool:
        do_tasks = partial(side_by_side, pool, lambda: on_progress(progress))
        try:
            with_models = (
                with_plant_models if is_plant(project.dataset.table) else with_series_models
            )
            return with_models(project, table, do_tasks, on_model)
        except _BaselinesMadeError:
            return progress.table, LINEAR


class _BaselinesMadeError(Exception):
    """Ends the fit of a sequence when only its baselines are wanted."""


def with_designs(
    project: Project,
    table: ModelTable,
    keys: Sequence[str],
    executor: Executor | None = None,
    on_progress: OnFitProgress = lambda _progress: None,
) -> ModelTable:
    """The table with the automatic models that `keys` name, as far as they suit the data."""
    rules = {key: Stage.of(RULES[key]).rule for key in keys}
    designs: dict[str, Teacher] = {}
    with workers(executor) as pool:
        for key, rule in rules.items():
            assert isinstance(rule, AutomaticRule)
            if not rule.suits(project.dataset):
                continue
            progress = FitProgress(project, table, key, len(rules))
            on_progress(progress)
            data = table_data(project.dataset, table, rule.scaling_for(project.dataset))
            do_tasks = partial(side_by_side, pool, partial(on_progress, progress))
            request = DesignRequest(
                data, table.fold_rows(), project.seed, do_tasks, teacher=designs.get(BEST)
            )
            designs[key] = Teacher(rule.design(request), data)
            table = table.with_model(_compared(key, rule, table, project.seed, *designs[key]))
    places = {key: place for place, key in enumerate(SHOWN_ORDER)}
    return table.but(
        models=tuple(sorted(table.models, key=lambda m: places.get(m.key, len(places))))
    )


def side_by_side(pool: Executor, on_wait: Callable[[], object], tasks: Iterable[Task]) -> list[Any]:
    """Do some tasks on an executor. If `on_wait` raises an exception, all of them are ended."""
    control = JobControl()
    futures = [pool.submit(make_run, task, control) for task in tasks]
    try:
        for future in futures:
            while wait([future], REPORT_SECONDS).not_done:
                on_wait()
        on_wait()
        return [future.result() for future in futures]
    finally:
        control.set()
        for future in futures:
            future.cancel()


def _compared(
    key: str, rule: AutomaticRule, table: ModelTable, seed: int, design: Design, data: Dataset
) -> ComparedModel:
    """A design as a row of the table."""
    network, weights = design.whole
    if not np.isfinite(weights).all():
        raise InputError(_("No model could be fitted; look for wild values in the data."))
    folds = [
        FoldModel(Model(*fitted, data.coding, rule, data.coding.targets, None), data, rows)
        for fitted, rows in zip(design.by_fold, table.fold_rows(), strict=True)
    ]
    shufflings = [each for fold in folds if (each := fold.shuffling())]
    is_majority = key == MEAN and all(isinstance(c, ClassCoding) for c in data.coding.targets)
    return ComparedModel(
        key=key,
        title=_("Majority") if is_majority else _(TITLES[key]).format(sizes=network.sizes),
        network=network,
        recipe=(Stage.of(rule.name),),
        scaling=data.scaling,
        seed=seed,
        weights=weights,
        n_fold_weights=design.n_coefficients,
        answers=joined_answers(data, table, [fold.answers() for fold in folds]),
        shuffling=Shuffling.pooled(shufflings),
        method=tuple(design.method),
        choices=dict(design.choices),
    )


def _delivered(project: Project, table: ModelTable) -> ComparedModel | None:
    """The model to deliver: the mixed network, unless a plainer one is clearly better.

    A sequence is fed its own errors in a forecast, so there the linear model must be beaten.
    """
    models = [each for each in table.models if each.key != MEAN]
    if not table.rows.size:
        return _plainest_that_fits(project, table, [m for m in models if m.key != QUADRATIC])
    data, usual = project.dataset, LINEAR if project.dataset.is_sequence else BEST
    found = {each.key: held_out_predictions(project, each) for each in models}
    leads = {m.key: lead(data, found[m.key], found[usual]) for m in models if m.is_complete}
    better = {key: each.gain for key, each in leads.items() if each.is_clear}
    return table.model(max(better, key=better.__getitem__, default=usual))


def _plainest_that_fits(
    project: Project, table: ModelTable, models: list[ComparedModel]
) -> ComparedModel:
    """Where no row can be held out: the first model that gets the most classes right."""

    def n_wrong(model: ComparedModel) -> int:
        assert model.weights is not None
        found = compare(untrained(project, table, model), model.weights)
        classes = [each for each in found if isinstance(each.coding, ClassCoding)]
        return sum(int((each.actual != each.predicted).sum()) for each in classes)

    return min(models, key=n_wrong)
