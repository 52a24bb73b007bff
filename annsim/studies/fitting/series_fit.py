"""The automatic fit of a series: a few lagged networks, compared on the same back-tests."""

from collections.abc import Callable, Sequence

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import is_plant
from annsim.data.steps.apply import shaping_steps
from annsim.data.steps.kinds import Differences, Season, Shaping
from annsim.data.table import LagsByName
from annsim.i18n import _
from annsim.project.compared_models import table_data, with_lags_and_shaping
from annsim.project.project import Project
from annsim.project.values.model_table import (
    BEST,
    LAST_SEASON,
    LAST_VALUE,
    LINEAR,
    ComparedModel,
    ModelTable,
)
from annsim.project.values.recipe import Stage
from annsim.rules.automatic.base import DoTasks, one_by_one
from annsim.studies.fitting.sequence_rows import back_tested

# Is told of the table so far, and of the key of the model in hand. It may raise, to cancel.
OnModel = Callable[[ModelTable, str], object]


def with_rivals(project: Project, table: ModelTable) -> ModelTable:
    """The table with the forecasts that repeat the last value and, if there is one, last season."""
    data = table_data(project.dataset, table, "mapstd")
    rivals = [(LAST_VALUE, _("Last value"), 1)]
    if period := _period(data):
        rivals.append((LAST_SEASON, _("Last season"), round(period)))
    for key, title, lag in rivals:
        shaped = with_lags_and_shaping(data, _own_past(data, [lag]), ())
        row = back_tested(key, title, Stage.of("repeat"), shaped, table, project.seed)
        table = table.with_model(row)
    return table


def with_series_models(
    project: Project,
    table: ModelTable,
    do_tasks: DoTasks = one_by_one,
    on_model: OnModel = lambda _table, _key: None,
) -> tuple[ModelTable, str]:
    """The table with the models of a series, and the key of the one to deliver."""
    table = with_rivals(project, table)
    data = table_data(project.dataset, table, "mapstd")
    forms = [data] if data.table.lags else _forms(data)

    def error(model: ComparedModel) -> float:
        actual = np.column_stack([column.values[table.rows] for column in data.table.targets])
        return float(np.nan_to_num(np.abs(model.answers - actual).sum(), nan=np.inf))

    def row(key: str, title: str, rule: str, form: Dataset) -> ComparedModel:
        return back_tested(key, title, Stage.of(rule), form, table, project.seed, do_tasks)

    on_model(table, LINEAR)
    rows = [row(LINEAR, _("Linear"), "ar", form) for form in forms]
    linear = rows[-1] if error(rows[-1]) < 0.8 * error(rows[0]) else rows[0]
    table = table.with_model(linear)
    on_model(table, BEST)
    best = row(BEST, _("Network {sizes}"), "nar", forms[-1])
    return table.with_model(best), BEST if error(best) < 0.8 * error(linear) else LINEAR


def _period(data: Dataset) -> float:
    timeline = data.table.timeline
    if is_plant(data.table) or not timeline.spacing:
        return 0
    length = np.bincount(timeline.series).max()
    return next((each for each in timeline.spacing.periods if 2 * each < length), 0)


def _own_past(data: Dataset, lags: Sequence[int]) -> LagsByName:
    modelled = (column for column in data.table.columns if column.is_modelled)
    return {column.name: tuple(lags) if column.role == "target" else () for column in modelled}


def _forms(data: Dataset) -> list[Dataset]:
    steps: list[Shaping] = list(shaping_steps(data.table))
    length, targets = int(np.bincount(data.table.timeline.series).max()), data.table.targets
    if (period := _period(data)) and not any(isinstance(step, Season) for step in steps):
        steps += [
            Season(column=c.name, period=period, is_multiplicative=bool(np.nanmin(c.values) > 0))
            for c in targets
        ]
    changes = [step for c in targets if (step := Differences(column=c.name)) not in steps]
    lags = _own_past(data, range(1, max(min(12, length - 2), 1) + 1))
    forms = [with_lags_and_shaping(data, lags, [*steps, *changes])]
    return [*forms, with_lags_and_shaping(data, lags, steps)] if length >= 60 else forms
