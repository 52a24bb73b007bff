"""Scores of a sequence model and its baselines, one step ahead and running free."""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.scores.baseline import linear_model
from annsim.analysis.scores.formulas import finite_scores
from annsim.analysis.scores.horizon import HorizonScores, repeated
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import unbroken_runs
from annsim.data.split import Subset
from annsim.i18n import N_
from annsim.project.model import Model
from annsim.project.prediction.free_run import SequenceRecord, in_own_units
from annsim.project.project import Project
from annsim.project.values.model_table import LAST_VALUE, LINEAR, OWN
from annsim.rules.online_table import estimates

MODEL_TITLES = {"network": N_("network"), "linear": N_("linear"), "repeat_last": N_("last value")}
# The names of the scores, by the model and by whether it runs free.
SCORE_NAMES = {
    ("network", True): "free_run_rmse",
    ("linear", False): "linear_rmse",
    ("linear", True): "linear_free_run_rmse",
    ("repeat_last", False): "repeat_last_rmse",
    ("repeat_last", True): "repeat_last_free_run_rmse",
    ("network", False): "rmse",
}

Tracks = dict[str, np.ndarray]  # by model: a row for each row of the data, a column for each target


def measured(data: Dataset) -> np.ndarray:
    """The raw target values, with a column for each target. An excluded row has none."""
    values = np.column_stack([column.values for column in data.table.targets])
    return np.where(data.table.excluded[:, None], np.nan, values)


def tracks(project: Project, weights: np.ndarray, is_free: bool) -> Tracks:
    """The estimates of the network and of each baseline, with NaN in the rows that are left out.

    Running free, a model sees the measured targets only up to the start of each subset.
    """
    own = _track(Model.of(project, weights), project.dataset, is_free)
    return {"network": own, **_baselines(project.dataset, is_free)}


def _track(model: Model, data: Dataset, is_free: bool) -> np.ndarray:
    if not is_free:
        return _on_usable_rows(data, model.predict(data.inputs))
    record = SequenceRecord.of(data)
    slots = record.timeline.slots
    track = np.full((record.timeline.n_slots, model.network.n_outputs), np.nan)
    for subset in Subset:
        starts, lengths = unbroken_runs(record.timeline, np.sort(slots[data.rows(subset)]))
        runs = record.run_free(model, starts, lengths)
        for start, length, run in zip(starts, lengths, runs, strict=True):
            track[start : start + length] = run[:length]
    return np.where(data.usable[:, None], track[slots], np.nan)


def _on_usable_rows(data: Dataset, answers: list[np.ndarray]) -> np.ndarray:
    answers = in_own_units(data, answers, np.arange(data.table.n_rows))
    return np.where(data.usable[:, None], np.column_stack(answers), np.nan)


@dataclass
class _CachedBaselines:
    """The baselines' estimates for one data set."""

    data: Dataset
    tracks: Tracks


_recent_baselines: dict[bool, _CachedBaselines] = {}


def _baselines(data: Dataset, is_free: bool) -> Tracks:
    """The estimates of the two baselines: a linear model, and repeating the last value.

    They are cached, since they depend on the data alone and every frame of a run asks for them.
    """
    recent = _recent_baselines.get(is_free)
    if recent is None or recent.data is not data:
        found = {"linear": _linear(data, is_free), "repeat_last": _repeated(data, is_free)}
        recent = _recent_baselines[is_free] = _CachedBaselines(data, found)
    return recent.tracks


def _linear(data: Dataset, is_free: bool) -> np.ndarray:
    linear = linear_model(data)
    return _track(Model.of(linear, linear.weights), linear.dataset, is_free)


def _repeated(data: Dataset, is_free: bool) -> np.ndarray:
    """The last measured value of its series before each row or, running free, before its run."""
    record = SequenceRecord.of(data)
    timeline = record.timeline
    starts = np.arange(timeline.n_slots)
    for subset in Subset if is_free else ():
        runs = unbroken_runs(timeline, np.sort(timeline.slots[data.rows(subset)]))
        for start, length in zip(*runs, strict=True):
            starts[start : start + length] = start
    track = repeated(record, starts[timeline.slots], 1)[:, 0]
    return np.where(data.usable[:, None], track, np.nan)


def online_estimates(project: Project, track: np.ndarray) -> np.ndarray | None:
    """`track`, with the estimates that an online rule made for the training rows as it learned.

    None unless such a run is in progress.
    """
    run, data, network = project.run, project.data, project.network
    if run is None or run.is_finished or not project.stage.rule.carries_state(network):
        return None
    if data is None or run.memory is None or run.memory.table is None:
        return None
    outputs = estimates(run.memory.table, *track.shape)
    made = _on_usable_rows(data, Model.of(project).decode(outputs))
    rows, track = data.rows(Subset.training), track.copy()
    if run.memory.steps < rows.size:  # in the first pass, later rows have no estimate yet
        made[rows[project.position[1] :]] = np.nan
    track[rows] = made[rows]
    return track


def rmse(actual: np.ndarray, estimate: np.ndarray) -> float | None:
    """The root mean square error, or None if there are no rows or the model has overflowed."""
    with np.errstate(over="ignore", invalid="ignore"):
        error = np.sqrt(np.mean((actual - estimate) ** 2)) if actual.size else np.nan
    return float(error) if np.isfinite(error) else None


def track_errors(
    data: Dataset, found: Tracks, rows: np.ndarray, target: int
) -> dict[str, float | None]:
    """Each model's RMSE for one target on some rows.

    The "repeat_last" baseline skips rows that have no earlier value to repeat.
    """
    actual = measured(data)[:, target]
    scored = dict.fromkeys(found, rows)
    scored["repeat_last"] = rows[~np.isnan(found["repeat_last"][rows, target])]
    return {name: rmse(actual[at], found[name][at, target]) for name, at in scored.items()}


def sequence_scores(project: Project) -> dict[str, dict[str, dict[str, float | None]]]:
    """The kept weights' scores of `SCORE_NAMES`, by target and then by subset."""
    data = project.dataset
    subsets = {subset.name: rows for subset in Subset if (rows := data.rows(subset)).size}
    scores: dict[str, dict[str, dict[str, float | None]]] = {
        target.name: {name: {} for name in subsets} for target in data.coding.targets
    }
    for is_free in (False, True) if "training" in subsets else ():
        found = tracks(project, project.kept_weights, is_free)
        for target, by_subset in enumerate(scores.values()):
            for name, rows in subsets.items():
                errors = track_errors(data, found, rows, target)
                by_subset[name] |= {SCORE_NAMES[model, is_free]: errors[model] for model in errors}
    return scores


def back_test_scores(scores: HorizonScores) -> dict[str, float | None]:
    """The scores of `SCORE_NAMES` that back-tests give, but for the model's own "rmse"."""
    found: dict[str, float | None] = {}
    for model, key in {"network": OWN, "linear": LINEAR, "repeat_last": LAST_VALUE}.items():
        found[SCORE_NAMES[model, True]] = scores.rmse.get(key)
        first = scores.by_step[key][0] if scores.horizon and key in scores.by_step else np.nan
        if key != OWN:
            found |= finite_scores({SCORE_NAMES[model, False]: first})
    return found
