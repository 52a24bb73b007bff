"""A forecast's 90% band: simulated paths, widened or narrowed to fit the errors of back-tests.

Each path adds the shock σ·(e + g·DRIFT/√n) to the network's output at every step, before that is
fed back. σ is the size of the one-step errors, e is a new standard normal number at each step, and
g is one for the whole path, which stands for the error in the trend that n rows leave. σ may
rise and fall with the season, as it does for counts.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from annsim.data.adapting import as_set_up
from annsim.data.coding import ColumnCoding
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import BackTest, back_test, horizon_of, latest_rows
from annsim.data.split import Subset
from annsim.project.compared_models import current_table, model_in_use
from annsim.project.model import Model
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.prediction.intervals import COVERAGE, transformed, untransformed
from annsim.project.prediction.reliability import own_codings, reliability_of
from annsim.project.prediction.seasonal_noise import season_factors, season_slopes
from annsim.project.project import Project
from annsim.project.values.reliability import ForecastSpread

USUAL_STEPS = 20
MOST_PATHS, FEWEST_PATHS, MOST_PATH_STEPS, LONGEST_BAND = 1000, 100, 400_000, 10_000
DRIFT, FEW_ROWS = 2.0, 10  # σ is raised by the share FEW_ROWS/n, as a fit flatters its own rows
CHECKED_PATHS, LONGEST_CHECK = 300, 128
EVEN_TRUST = 12  # the number of independent errors at which back-tests count as much as the paths


def spread_of(project: Project) -> ForecastSpread | None:
    """The spread of a sequence model's forecasts: from its rows, or else as it was stored."""
    data = project.dataset
    if not data.usable.any():
        return reliability_of(project).spread
    model, timeline = Model.of(project), data.table.timeline
    squares = _squared_errors(model, data)
    noise = _noise_by_slot(squares, data)
    if not (project.trained and np.isfinite(noise).all()):
        return None
    drift = DRIFT / np.sqrt(data.usable.sum() / len(timeline.names))
    runs, slopes = _checking_runs(project, model), season_slopes(squares, data)
    by_season = season_factors(data.table, timeline, slopes)
    return ForecastSpread(
        series=timeline.names,
        noise=noise[np.cumsum(np.bincount(timeline.series)) - 1],
        season_slopes=slopes,
        drift=drift,
        widening=_widening(model, data, runs, noise, by_season, drift),
        usual_steps=usual_steps(data),
    )


def usual_steps(data: Dataset) -> int:
    """The length of a forecast: the horizon, unless the user gave lags and no horizon."""
    has_horizon = data.table.horizon or as_set_up(data).table.lags == {}
    return (horizon_of(data.table) if has_horizon else 0) or USUAL_STEPS


def forecast_band(
    model: Model,
    record: SequenceRecord,
    values: np.ndarray,
    spread: ForecastSpread,
    targets: Sequence[ColumnCoding],
) -> np.ndarray:
    """The band around the last steps of a one-series record, as [low or high, step, target]."""
    n_steps, name = min(len(values), LONGEST_BAND), record.timeline.names[0]
    is_own = np.array([each == name for each in spread.series])
    alike = is_own if is_own.any() else ~is_own
    slopes = spread.season_slopes[alike].mean(axis=0, keepdims=True)
    by_season = season_factors(record.data.table, record.timeline, slopes)[-len(values) :]
    noise = np.sqrt(np.mean(spread.noise[alike] ** 2, axis=0)) * by_season[:n_steps]
    n_paths = int(np.clip(MOST_PATH_STEPS // n_steps, FEWEST_PATHS, MOST_PATHS))
    starts = np.full(n_paths, record.timeline.n_slots - len(values))
    shocks = noise * _shocks(n_paths, n_steps, len(targets), spread.drift)
    paths = np.sort(record.run_free(model, starts, np.full(n_paths, n_steps), shocks), axis=0)
    tail = round(n_paths * (1 - COVERAGE) / 2)
    band, doublings = np.full((2, *values.shape), np.nan), np.log2(np.arange(1, n_steps + 1))
    for at, target in enumerate(targets):
        factors = np.interp(doublings, range(len(spread.widening)), spread.widening[:, at])
        middle = transformed(target, values[:n_steps, at])
        with np.errstate(all="ignore"):
            below, above = factors * (transformed(target, paths[[tail, -tail - 1], :, at]) - middle)
            ends = middle + np.array([np.minimum(below, 0), np.maximum(above, 0)])
        band[:, :n_steps, at] = untransformed(target, ends)
    return band


def _shocks(n_paths: int, n_steps: int, n_targets: int, drift: float) -> np.ndarray:
    """Shocks for σ = 1, as [path, step, target]. Half of the paths mirror the others.

    Each step deals out the same evenly spaced quantiles, so that the band wobbles less by chance.
    """
    count = (n_paths + 1) // 2
    quantiles = np.array([[NormalDist().inv_cdf((i + 0.5) / count)] for i in range(count)])
    dealt = np.tile(quantiles / quantiles.std(), (n_steps + 1, 1, n_targets))
    drawn = np.random.default_rng(0).permuted(dealt, axis=1)
    half = (drawn[1:] + drift * drawn[0]).swapaxes(0, 1)
    return np.concatenate([half, -half])[:n_paths]


def _squared_errors(model: Model, data: Dataset) -> np.ndarray:
    """The squares of the one-step errors in coded units, as [row, target]."""
    with np.errstate(all="ignore"):
        errors = model.outputs(data.inputs) - data.targets(model.network.output_ranges())
        return np.asarray(errors**2)


def _noise_by_slot(errors: np.ndarray, data: Dataset) -> np.ndarray:
    """σ as [slot, target], from the squared errors of its series so far, the i-th weighted by i².

    Before a series has any error, it is that of all the series together.
    """
    timeline, is_usable = data.table.timeline, data.usable
    with np.errstate(all="ignore"):
        squares, has_error = (
            np.zeros((timeline.n_slots, errors.shape[1])),
            timeline.slots[is_usable],
        )
        squares[has_error] = errors[is_usable]
        is_counted = np.isin(np.arange(timeline.n_slots), has_error)[:, None]
        ends, noise = np.cumsum(np.bincount(timeline.series))[:-1], []
        for own, counted in zip(np.split(squares, ends), np.split(is_counted, ends), strict=True):
            counts = counted.cumsum(axis=0, dtype=float)
            weights = counted * counts**2
            means = (weights * own).cumsum(axis=0) / weights.cumsum(axis=0)
            means = np.where(counts > 0, means, errors[is_usable].mean(axis=0))
            noise.append(np.sqrt(means) * (1 + FEW_ROWS / np.maximum(counts, 3)))
    return np.vstack(noise)


@dataclass(frozen=True)
class CheckingRuns:
    """Free runs whose errors the simulated paths are held against."""

    test: BackTest
    answers: np.ndarray  # for each of the test's rows
    growth: np.ndarray | float = 1.0  # for each target, the factor by which new rows err more


def _checking_runs(project: Project, model: Model) -> CheckingRuns:
    """The back-tests of the model in use, or else its own runs on the rows that it knows least.

    A plant's back-tests are a few long runs. They only say how much more it errs on new rows.
    """
    data, table, row = project.dataset, current_table(project), model_in_use(project)
    record, timeline = SequenceRecord.of(data), data.table.timeline
    has_answers = table and row and table.steps_ahead.size and row.is_complete
    if table and row and has_answers and table.horizon:
        return CheckingRuns(BackTest.of(timeline, table.rows, table.steps_ahead), row.answers)
    subset, rows = latest_rows(data)
    test = back_test(data, rows, horizon_of(data.table) or LONGEST_CHECK)
    answers = record.back_test_answers(model, test)
    if not (table and row and has_answers and subset == Subset.training):
        return CheckingRuns(test, answers)
    seen = record.back_test_answers(model, BackTest.of(timeline, table.rows, table.steps_ahead))
    actual = record.measured[timeline.slots[table.rows]]
    new, old = (np.linalg.norm(each - actual, axis=0) for each in (row.answers, seen))
    return CheckingRuns(test, answers, np.fmax(new / np.maximum(old, 1e-300), 1))


def _widening(
    model: Model,
    data: Dataset,
    runs: CheckingRuns,
    noise: np.ndarray,
    by_season: np.ndarray,
    drift: float,
) -> np.ndarray:
    """The real errors over the simulated ones at about 1, 2, 4, … steps ahead, as [i, target].

    A ratio is drawn towards 1 where few independent errors are behind it, and then averaged with
    its neighbours.
    """
    record, test, targets = SequenceRecord.of(data), runs.test, own_codings(data)
    if not test.rows.size:
        return np.ones((1, len(targets)))
    n_runs, n_steps = test.is_scored.shape
    copies = -(-CHECKED_PATHS // n_runs)
    sizes = noise[np.maximum(test.starts - 1, 0), None]  # [run, 1, target]
    sizes = sizes * by_season.take(test.starts[:, None] + np.arange(n_steps), axis=0, mode="clip")
    shocks = np.tile(sizes, (copies, 1, 1)) * _shocks(copies * n_runs, n_steps, len(targets), drift)
    paths = record.run_free(
        model, np.tile(test.starts, copies), np.tile(test.lengths, copies), shocks
    )
    paths = paths.reshape(copies, n_runs, n_steps, -1)[:, test.is_scored]
    middles = record.run_free(model, test.starts, test.lengths)[test.is_scored]
    actual = record.measured[record.timeline.slots[test.rows]]
    sizes = sizes[test.is_scored]
    doublings = np.log2(test.steps_ahead).round().astype(int)
    factors = np.ones((doublings.max() + 1, len(targets)))
    for at, target in enumerate(targets):
        with np.errstate(all="ignore"):
            real, simulated = (
                np.abs(transformed(target, a[..., at]) - transformed(target, b[:, at]))
                / sizes[:, at]
                for a, b in ((actual, runs.answers), (paths, middles))
            )
        real *= np.broadcast_to(runs.growth, len(targets))[at]
        for i in np.unique(doublings):
            is_in = (doublings == i) & np.isfinite(real)
            n_errors = min(np.unique(test.rows[is_in]).size / 2 ** (i / 2), is_in.sum())
            factors[i, at] = _factor(real[is_in], simulated[:, is_in], n_errors)
    padded = np.pad(factors, [(1, 1), (0, 0)], "edge")
    return np.asarray((padded[:-2] * factors**2 * padded[2:]) ** 0.25)


def _factor(real: np.ndarray, simulated: np.ndarray, n_errors: float) -> float:
    simulated = simulated[np.isfinite(simulated)]
    if not (real.size and simulated.size and (width := np.quantile(simulated, COVERAGE))):
        return 1.0
    ratio = np.quantile(real, COVERAGE) / width
    return float(ratio ** (n_errors / (n_errors + EVEN_TRUST)))
