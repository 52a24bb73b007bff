"""The automatic fit of a plant: a linear model and a network, compared on their free runs."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.sequences.lags import steps_text
from annsim.data.steps.apply import shaping_steps
from annsim.data.table import LagsByName
from annsim.i18n import _, listing
from annsim.project.compared_models import table_data, with_lags_and_shaping
from annsim.project.project import Project
from annsim.project.values.model_table import BEST, LINEAR, ComparedModel, ModelTable
from annsim.project.values.recipe import Stage
from annsim.rules.automatic.base import AutomaticRule, DoTasks, one_by_one
from annsim.rules.automatic.plants.arx import ArxModel
from annsim.rules.automatic.plants.narx import NarxModel
from annsim.studies.fitting.held_out import empty_table
from annsim.studies.fitting.plant_orders import (
    EXACT,
    found_lags,
    is_step_test,
    longest_delay,
    usual_reach,
)
from annsim.studies.fitting.sequence_rows import back_tested
from annsim.studies.fitting.series_fit import OnModel, with_rivals

CLEAR_GAIN = 0.9  # more weights must bring the error below this share
FEWEST_ROWS = 30  # for hidden neurons
STRONG_PENALTY, WEAK_PENALTY = 1.0, 0.01
HIGHEST_POWER = 3  # of an input, in the search for a network's lags
SPREAD_LAGS = (1, 2, 4, 8, 16)


def with_plant_models(
    project: Project,
    table: ModelTable,
    do_tasks: DoTasks = one_by_one,
    on_model: OnModel = lambda _table, _key: None,
) -> tuple[ModelTable, str]:
    """The table with the models of a plant, and the key of the one to deliver."""
    data = table_data(project.dataset, table, "mapstd")
    own_lags, is_step = data.table.lags, is_step_test(data)
    if own_lags:
        linear_lags = network_lags = own_lags
    else:
        found = do_tasks(partial(found_lags, data, degree) for degree in (1, HIGHEST_POWER))
        linear_lags, network_lags = (_never_empty(data, lags) for lags in found)
        network_lags = _second_order(data, network_lags)
        table = _with_known_past(table, data, linear_lags, network_lags)
    table = with_rivals(project, table)
    error = partial(_free_run_error, data, table)

    def row(rule: AutomaticRule, lags: LagsByName) -> ComparedModel:
        shaped = data if own_lags else _with_lags(data, lags)
        is_linear = isinstance(rule, ArxModel)
        key, title = (LINEAR, _("Linear")) if is_linear else (BEST, _("Network {sizes}"))
        stage = Stage.of(rule.name).but(rule=rule)
        model = back_tested(key, title, stage, shaped, table, project.seed, do_tasks)
        sentences = () if own_lags else _lag_sentences(data, lags)
        return model.but(method=(*model.method, *sentences))

    def linear_row(lags: LagsByName) -> ComparedModel:
        runs_free = _feeds_back(data, lags)
        settings = [runs_free] if is_step or not runs_free else [False, True]
        return min((row(ArxModel(free_run=each), lags) for each in settings), key=error)

    def beats(model: ComparedModel, plainer: ComparedModel) -> bool:
        return not is_step and error(model) < CLEAR_GAIN * error(plainer)

    on_model(table, LINEAR)
    linear = linear_row(linear_lags)
    if data.usable.sum() < FEWEST_ROWS or not table.rows.size:
        return table.with_model(linear), LINEAR

    on_model(table.with_model(linear), BEST)
    lags, best = network_lags, row(NarxModel(), network_lags)
    if not own_lags and error(best) > EXACT and (wider := _wider(data, lags)) != lags:
        other = row(NarxModel(), wider)
        best, lags = (other, wider) if beats(other, best) else (best, lags)
    penalty = WEAK_PENALTY if beats(best, linear) else STRONG_PENALTY
    best = min(best, row(NarxModel(penalty=penalty), lags), key=error)
    if beats(best, linear) and lags != linear_lags:  # its lead may be due to its lags alone
        other = linear_row(lags)
        if error(other) < error(linear):
            sentence = _("The simplest lags that fit, {lags}, ran free less well.")
            simplest = sentence.format(lags=_lags_text(linear_lags))
            linear = other.but(method=(*other.method, simplest))
    return table.with_model(linear).with_model(best), BEST if beats(best, linear) else LINEAR


def _with_lags(data: Dataset, lags: LagsByName) -> Dataset:
    return with_lags_and_shaping(data, lags, shaping_steps(data.table))


def _with_known_past(table: ModelTable, data: Dataset, *lags: LagsByName) -> ModelTable:
    """A table that has no model yet, with back-tests that begin once these lags are known."""
    longest = max(lags, key=lambda each: max(lag for own in each.values() for lag in own))
    if table.models or not (later := empty_table(_with_lags(data, longest))).rows.size:
        return table
    return table.but(rows=later.rows, folds=later.folds, steps_ahead=later.steps_ahead)


def _free_run_error(data: Dataset, table: ModelTable, model: ComparedModel) -> float:
    """The held-out RMSE in deviations of the targets. It is never below that of rounding."""
    actual = np.column_stack([column.values[table.rows] for column in data.table.targets])
    if not actual.size:
        return np.inf
    with np.errstate(all="ignore"):
        spreads = np.where(np.ptp(actual, axis=0) > 0, actual.std(axis=0), 1)
        error = np.sqrt(np.mean(((model.answers - actual) / spreads) ** 2))
    return max(float(error), EXACT) if np.isfinite(error) else np.inf


def _feeds_back(data: Dataset, lags: LagsByName) -> bool:
    return any(lags.get(column.name) for column in data.table.targets)


def _input_names(data: Dataset) -> list[str]:
    return [column.name for column in data.table.columns if column.role == "input"]


def _never_empty(data: Dataset, lags: LagsByName) -> LagsByName:
    """The lags or, if nothing was found to help, the present values of the inputs."""
    return lags if any(lags.values()) else lags | dict.fromkeys(_input_names(data), (0,))


def _second_order(data: Dataset, lags: LagsByName) -> LagsByName:
    """At least two lags of each column that has any, unless the plant has no memory at all."""
    if not _feeds_back(data, lags):
        return lags
    return {name: (*own, own[0] + 1) if len(own) == 1 else own for name, own in lags.items()}


def _wider(data: Dataset, lags: LagsByName) -> LagsByName:
    """More lags than a linear search can see the use of.

    An input that it dropped may act together with another. The state of a slow plant shows better
    in values that lie far apart.
    """
    has_memory = _feeds_back(data, lags)
    varying = [c.name for c in data.table.inputs if np.unique(c.values[~c.missing]).size > 1]
    if dropped := [name for name in varying if not lags[name]]:
        return lags | dict.fromkeys(dropped, (0, 1, 2) if has_memory else (0,))
    if not has_memory:
        return lags
    spread = [lag for lag in SPREAD_LAGS if lag <= usual_reach(data.table.timeline)]
    return lags | {
        **{
            c.name: tuple(sorted({*spread[:4], *lags[c.name][-1:]} - {3}))
            for c in data.table.targets
        },
        **{
            name: tuple(sorted({lags[name][0], *(s for s in spread if s <= 2 * lags[name][-1])}))
            for name in varying
        },
    }


def _lags_text(lags: LagsByName) -> str:
    return listing([f"{name} ({steps_text(own)})" for name, own in lags.items() if own])


def _lag_sentences(data: Dataset, lags: LagsByName) -> Iterator[str]:
    """How the lags were found, for a paper's methods."""
    sentence = _(
        "Its lags, {lags}, were chosen by the error of free runs over each quarter of the log, "
        "from models that were fitted to the other three."
    )
    if is_step_test(data):
        sentence = _(
            "Its lags, {lags}, were chosen by the error of a free run over the whole log. The "
            "inputs move in only one quarter of it, so that quarter could not be held out."
        )
    yield sentence.format(lags=_lags_text(lags))
    if dropped := [name for name in _input_names(data) if not lags[name]]:
        sentence = _(
            "It does not use {names}, which did not lower that error at any delay up to {steps:,}."
        )
        yield sentence.format(names=listing(dropped), steps=longest_delay(data.table.timeline))
    if not any(map(any, lags.values())):
        yield _("No past value lowered that error, so the rows may not be time steps at all.")
