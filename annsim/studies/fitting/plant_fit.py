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
from annsim.studies.fitting.plant_orders import EXACT, found_lags, longest_lag
from annsim.studies.fitting.sequence_rows import back_tested
from annsim.studies.fitting.series_fit import OnModel, with_rivals

CLEAR_GAIN = 0.9  # more weights must bring the error below this share
FEWEST_ROWS = 30  # for hidden neurons
STRONG_PENALTY, WEAK_PENALTY = 1.0, 0.01
SPREAD_LAGS = (1, 2, 4, 8, 16)


def with_plant_models(
    project: Project,
    table: ModelTable,
    do_tasks: DoTasks = one_by_one,
    on_model: OnModel = lambda _table, _key: None,
) -> tuple[ModelTable, str]:
    """The table with the models of a plant, and the key of the one to deliver."""
    table = with_rivals(project, table)
    data = table_data(project.dataset, table, "mapstd")
    own_lags, error = data.table.lags, partial(_free_run_error, data, table)

    def found(degree: int) -> LagsByName:
        return own_lags or _never_empty(data, do_tasks([partial(found_lags, data, degree)])[0])

    def row(rule: AutomaticRule, lags: LagsByName) -> ComparedModel:
        shaped = data if own_lags else with_lags_and_shaping(data, lags, shaping_steps(data.table))
        is_linear = isinstance(rule, ArxModel)
        key, title = (LINEAR, _("Linear")) if is_linear else (BEST, _("Network {sizes}"))
        stage = Stage.of(rule.name).but(rule=rule)
        model = back_tested(key, title, stage, shaped, table, project.seed, do_tasks)
        sentences = () if own_lags else _lag_sentences(data, lags)
        return model.but(method=(*model.method, *sentences))

    on_model(table, LINEAR)
    lags = found(degree=1)
    linear = row(ArxModel(), lags)
    if _feeds_back(data, lags):
        linear = min(linear, row(ArxModel(free_run=True), lags), key=error)
    table = table.with_model(linear)
    if data.usable.sum() < FEWEST_ROWS or not table.rows.size:
        return table, LINEAR

    on_model(table, BEST)
    lags = own_lags or _second_order(data, found(degree=3))
    best = row(NarxModel(), lags)
    if not own_lags and error(best) > EXACT and (wider := _wider(data, lags)) != lags:
        other = row(NarxModel(), wider)
        best, lags = (other, wider) if error(other) < CLEAR_GAIN * error(best) else (best, lags)
    penalty = WEAK_PENALTY if error(best) < CLEAR_GAIN * error(linear) else STRONG_PENALTY
    best = min(best, row(NarxModel(penalty=penalty), lags), key=error)
    return table.with_model(best), BEST if error(best) < CLEAR_GAIN * error(linear) else LINEAR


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
    spread = [lag for lag in SPREAD_LAGS if lag <= longest_lag(data.table.timeline)]
    return lags | {
        **{column.name: tuple(spread[:4]) for column in data.table.targets},
        **{
            name: tuple(sorted({lags[name][0], *(s for s in spread if s <= 2 * lags[name][-1])}))
            for name in varying
        },
    }


def _lag_sentences(data: Dataset, lags: LagsByName) -> Iterator[str]:
    """How the lags were found, for a paper's methods."""
    given = [f"{name} ({steps_text(own)})" for name, own in lags.items() if own]
    yield _(
        "Its lags, {lags}, were chosen by the error of free runs over each quarter of the log, "
        "from models that were fitted to the other three."
    ).format(lags=listing(given))
    if dropped := [name for name in _input_names(data) if not lags[name]]:
        yield _("It does not use {names}, which did not lower that error.").format(
            names=listing(dropped)
        )
    if not any(map(any, lags.values())):
        yield _("No past value lowered that error, so the rows may not be time steps at all.")
