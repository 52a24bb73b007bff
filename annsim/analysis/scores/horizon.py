"""A sequence's headline: the error of free runs over the horizon, beside that of simpler models."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from annsim.analysis.scores.baseline import is_affordable, linear_model
from annsim.analysis.scores.formulas import finite_scores
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import BackTest, back_test, horizon_of, latest_rows
from annsim.data.sequences.periods import periods_of
from annsim.data.split import Subset
from annsim.data.steps.kinds import Season
from annsim.i18n import N_
from annsim.project.compared_models import current_table, model_in_use, untrained
from annsim.project.model import Model
from annsim.project.prediction.forecast import can_run_free
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.project import Project
from annsim.project.values.model_table import LAST_SEASON, LAST_VALUE, LINEAR, MEAN, OWN

RIVAL_TITLES = {
    MEAN: N_("Mean"),
    LAST_VALUE: N_("Last value"),
    LAST_SEASON: N_("Last season"),
    LINEAR: N_("Linear model"),
}
MOST_STEPS = 60  # past this many, and for a plant's few long runs, steps are gathered in bands

ROUNDING = 1e-13  # an error under this share of its value counts as none


@dataclass(frozen=True)
class StepErrors:
    """The RMSE by step ahead. Many steps are gathered in bands, each named by its last step."""

    steps: np.ndarray
    rmse: np.ndarray  # [step, target]; NaN where a run has overflowed

    @classmethod
    def of(cls, errors: np.ndarray, steps_ahead: np.ndarray, horizon: int) -> "StepErrors":
        """The summary of some errors, which are [row, target]."""
        if not 0 < horizon <= MOST_STEPS:
            ends = 2 ** np.ceil(np.log2(steps_ahead)).astype(int)
            steps_ahead = np.minimum(ends, steps_ahead.max(initial=0))
        steps, places, counts = np.unique(steps_ahead, return_inverse=True, return_counts=True)
        with np.errstate(over="ignore"):
            sums = np.column_stack([np.bincount(places, own**2) for own in errors.T])
        return cls(steps, np.where(np.isfinite(sums), np.sqrt(sums / counts[:, None]), np.nan))


@dataclass(frozen=True)
class HorizonScores:
    """One target's errors in free runs. The model's are under OWN, and then come its rivals'."""

    target: str
    horizon: int  # as far as any run reached; 0 for a plant, which runs through whole stretches
    subset: Subset | None  # of the rows; None for the back-tests of a table, and for new rows
    n_rows: int  # each counted once
    n_runs: int
    rmse: dict[str, float | None]  # None if a run has overflowed
    steps: np.ndarray
    by_step: dict[str, np.ndarray]  # the RMSE at each of `steps`
    is_linear: bool = False  # whether the model is itself the linear model of its table

    @property
    def best_rival(self) -> str | None:
        """The key of the rival with the least error."""
        return self.best_of(RIVAL_TITLES)

    @property
    def plain_rival(self) -> str | None:
        """The key of the best of the rivals that learn no pattern."""
        return self.best_of((LAST_VALUE, LAST_SEASON, MEAN))

    def best_of(self, keys: Iterable[str]) -> str | None:
        errors = {key: e for key in keys if (e := self.rmse.get(key)) is not None}
        return min(errors, key=errors.__getitem__, default=None)

    def as_json(self) -> dict[str, Any]:
        def named(key: str) -> str:
            return "model" if key == OWN else key

        by_step = {
            named(key): [error if np.isfinite(error) else None for error in own.tolist()]
            for key, own in self.by_step.items()
        }
        return {
            "steps": self.horizon or None,
            "rows": self.n_rows,
            "runs": self.n_runs,
            "rmse": {named(key): error for key, error in self.rmse.items()},
            "rmse_by_step": {"step": self.steps.tolist(), **by_step},
        }


def horizon_scores(project: Project) -> list[HorizonScores]:
    """Each target's scores, or none if the model cannot run free.

    They are those of the back-tests if the model is a row of a table of models. Any other model
    is run on the test rows or, if there are none, on the validation or the training rows.
    """
    if not (can_run_free(project) and project.dataset.rows(Subset.training).size):
        return []
    data, table, model = project.dataset, current_table(project), model_in_use(project)
    record = SequenceRecord.of(data)
    if table is None or model is None or not table.steps_ahead.size:
        subset, rows = latest_rows(data)
        return run_scores(project, record, back_test(data, rows), horizon_of(data.table), subset)
    test = BackTest.of(record.timeline, table.rows, table.steps_ahead)
    rivals = {key: rival.answers for key in RIVAL_TITLES if (rival := table.model(key))}
    answers = {OWN: model.answers} | rivals
    return _scored(record, test, table.horizon, None, answers, model.key == LINEAR)


def by_target(found: Iterable[HorizonScores]) -> dict[str, dict[str, Any]]:
    return {each.target: each.as_json() for each in found}


def horizon_metrics(project: Project) -> dict[str, dict[str, Any]]:
    """A sequence's headline by target: its RMSE in free runs and its rivals', also by step ahead.

    It is empty if the model cannot run free.
    """
    return by_target(horizon_scores(project))


def run_scores(
    project: Project,
    record: SequenceRecord,
    test: BackTest,
    horizon: int,
    subset: Subset | None = None,
) -> list[HorizonScores]:
    """The scores of the kept weights and their rivals, in some runs along a record."""
    data, n_steps = project.dataset, test.is_scored.shape[1]
    answers = {OWN: record.back_test_answers(Model.of(project), test)}
    if (rows := data.rows(Subset.training)).size:
        means = [np.nanmean(target.values[rows]) for target in data.table.targets]
        answers[MEAN] = np.broadcast_to(means, answers[OWN].shape)
    answers[LAST_VALUE] = repeated(record, test.starts, n_steps)[test.is_scored]
    if period := season_of(data):
        answers[LAST_SEASON] = repeated(record, test.starts, n_steps, period)[test.is_scored]
    model = model_in_use(project)
    if is_linear := model is not None and model.key == LINEAR:
        answers[LINEAR] = answers[OWN]
    elif linear := _linear_rival(project, record, test):
        signals = {
            name: own._replace(column=given.column, values=given.values)
            for name, own in linear.dataset.table.signals.items()
            if (given := record.signals.get(name))
        }
        on_record = SequenceRecord(linear.dataset, record.timeline, signals)
        answers[LINEAR] = on_record.back_test_answers(Model.of(linear, linear.weights), test)
    return _scored(record, test, horizon, subset, answers, is_linear)


def _linear_rival(project: Project, record: SequenceRecord, test: BackTest) -> Project | None:
    """The linear model that the model was compared with, or else least squares on its inputs.

    The first has lags of its own, which the record must hold before every run.
    """
    data, table = project.dataset, current_table(project)
    row = table.model(LINEAR) if table and model_in_use(project) else None
    if table and row and row.weights is not None:
        linear = untrained(project, table, row).but(weights=row.weights)
        needed, n_known = (
            linear.dataset.table,
            test.starts - record.timeline.stretch_starts[test.starts],
        )
        if needed.signals.keys() <= record.signals.keys() and (n_known >= needed.longest_lag).all():
            return linear
    return linear_model(data) if data.rows(Subset.training).size and is_affordable(data) else None


def season_of(data: Dataset) -> int:
    """The steps in a season: that of the model's own steps, or else of its rows. 0 if none fits."""
    table = data.table
    periods = [step.period for step in table.steps if isinstance(step, Season)]
    if not periods and (rows := np.flatnonzero(~table.excluded)).size:
        periods = periods_of(table, rows)
    return round(periods[0]) if periods else 0


def repeated(
    record: SequenceRecord, starts: np.ndarray, n_steps: int, period: int = 1
) -> np.ndarray:
    """The last `period` values before each run, over and over, as [run, step, target].

    A value that is missing gives way to the one before it in its series.
    """
    values, series = record.measured, record.timeline.series
    places = np.where(np.isnan(values), 0, np.arange(len(values))[:, None])
    latest = np.maximum.accumulate(places)
    filled = np.take_along_axis(values, latest, axis=0)
    starts, firsts = starts[:, None], np.searchsorted(series, series[starts])[:, None]
    sources = starts - period + np.arange(n_steps) % period
    sources = np.where(sources < firsts, starts - 1, sources)
    is_unknown = (sources < firsts)[..., None] | (latest[sources] < firsts[..., None])
    return np.where(is_unknown, np.nan, filled[sources])


def _scored(
    record: SequenceRecord,
    test: BackTest,
    horizon: int,
    subset: Subset | None,
    answers: Mapping[str, np.ndarray],
    is_linear: bool,
) -> list[HorizonScores]:
    if not test.rows.size:
        return []
    actual = record.measured[record.timeline.slots[test.rows]]
    errors = {key: actual - own for key, own in answers.items()}
    for own in errors.values():  # so that rounding does not decide between two exact models
        own[np.abs(own) <= ROUNDING * np.abs(actual)] = 0
    by_step = {key: StepErrors.of(own, test.steps_ahead, horizon) for key, own in errors.items()}
    with np.errstate(over="ignore"):
        pooled = {key: np.sqrt(np.mean(own**2, axis=0)) for key, own in errors.items()}
    return [
        HorizonScores(
            target.name,
            min(horizon, int(test.lengths.max())),
            subset,
            np.unique(test.rows).size,
            test.starts.size,
            finite_scores({key: own[at] for key, own in pooled.items()}),
            by_step[OWN].steps,
            {key: own.rmse[:, at] for key, own in by_step.items()},
            is_linear,
        )
        for at, target in enumerate(record.data.table.targets)
    ]
