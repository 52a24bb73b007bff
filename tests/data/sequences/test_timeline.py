"""Lags along a timeline: groups, gaps, seasons and differences."""

from datetime import date, timedelta

import numpy as np
import pytest

from annsim.data.dataset import Dataset
from annsim.data.folds import fold, usual_folds
from annsim.data.sequences.back_tests import back_test, horizon_of
from annsim.data.split import Split
from annsim.data.steps.apply import with_step
from annsim.data.steps.kinds import Differences, Season, Transformation
from annsim.project.model import Model
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.project import Project
from annsim.project.templates.backpropagation import multilayer
from annsim.studies.fitting.set_up import set_up

NAN, ALL = np.nan, Split(validation=0, test=0)


def days(numbers):
    return [str(date(2024, 1, 1) + timedelta(int(n))) for n in numbers]


def months(count):
    return [f"{2001 + k // 12}-{k % 12 + 1:02}-01" for k in range(count)]


def series(columns, lags, **options):
    return set_up(columns, "y", task="regression", lags=lags, **options)


def past(table):
    return table.inputs[0].values.tolist()


@pytest.mark.parametrize("order", [[0, 1, 2, 3, 4, 5], [0, 3, 1, 4, 2, 5]])
def test_a_lag_stays_in_its_own_series_however_the_rows_are_mixed(order):
    y, shop = np.array([1.5, 2, 3, 10, 20, 30])[order], np.array(list("aaabbb"))[order]
    table = series({"shop": shop.tolist(), "y": y}, 1, group="shop")
    assert past(table) == pytest.approx(np.array([NAN, 1.5, 2, NAN, 10, 20])[order], nan_ok=True)


def test_a_clock_that_starts_again_begins_a_new_series():
    table = series({"date": days([*range(8), *range(8)]), "y": np.arange(16) + 0.5}, 1)
    assert np.flatnonzero(~table.usable).tolist() == [0, 8]


def test_a_long_gap_is_never_crossed_and_a_short_one_costs_one_row():
    times = np.array([*range(10), *range(12, 30), *range(50, 70)])
    table = series({"date": days(times), "y": times + 0.5}, 5)
    assert times[~table.usable].tolist() == [0, 1, 2, 3, 4, 12, 50, 51, 52, 53, 54]
    for lag, column in enumerate(table.inputs, 1):
        assert column.values[table.usable] == pytest.approx(times[table.usable] + 0.5 - lag)


def test_a_filled_step_never_gives_the_answer_away():
    times = np.array([*range(10), *range(11, 30)])
    one, other = (
        series({"date": days(times), "y": np.where(times == 11, y, 0.5 * times)}, 3)
        for y in (1, 99)
    )
    for first, second in zip(one.inputs, other.inputs, strict=True):
        assert first.values[10] == pytest.approx(second.values[10], nan_ok=True)


@pytest.mark.parametrize(
    ("dates", "periods"),
    [
        (months(30), (12,)),
        (months(60)[::3], (4,)),
        ([f"1/{k % 12 + 1}/{2001 + k // 12}" for k in range(30)], (12,)),
        (days(range(0, 210, 7)), (365.25 / 7,)),
        (days(range(30)), (7, 365.25)),
        (days([k for k in range(42) if k % 7 < 5]), (5, 365.25 / 7 * 5)),
    ],
)
def test_the_dates_give_the_periods_and_leave_no_gap(dates, periods):
    timeline = series({"date": dates, "y": np.sqrt(np.arange(len(dates)))}, 1).timeline
    assert timeline.spacing.periods == pytest.approx(periods)
    assert timeline.slots.tolist() == list(range(len(dates)))


def growing(n_rows=72):
    k = np.arange(n_rows)
    return 100 * 1.02**k * np.exp(0.3 * np.sin(2 * np.pi * k / 12))


def shaped(y):
    table = series({"date": months(y.size), "y": y}, 2)
    season = Season(column="y", period=12, is_multiplicative=True)
    for step in season, Transformation(column="y"), Differences(column="y"):
        table = with_step(table, step)
    return Dataset.prepare(table, ALL, "mapstd")


def test_season_log_and_differences_leave_the_growth_rate_and_are_undone_in_a_free_run():
    data = shaped(growing())
    assert data.table.outputs[0].values[1:] == pytest.approx(np.log(1.02))
    network = multilayer(data.coding, [])
    project = Project(data=data, network=network, weights=np.zeros(network.n_weights))
    run = SequenceRecord.of(data).run_free(Model.of(project), np.array([30]), np.array([40]))
    assert run.ravel() == pytest.approx(growing()[30:70])
    later = {"date": months(90)[77:], "y": growing(90)[77:]}
    assert project.predict(later)[2:] == pytest.approx(later["y"][2:])


def test_a_back_test_knows_nothing_of_the_rows_that_it_predicts():
    y = growing() * np.random.default_rng(0).lognormal(0, 0.05, 72)
    rows = usual_folds(shaped(y))[0]
    changed = np.where(np.arange(72) >= rows[0], y[::-1], y)
    runs = []
    for data in (fold(shaped(each), rows) for each in (y, changed)):
        network = multilayer(data.coding, [])
        model = Model.of(Project(data=data, network=network, weights=np.array([0.3, -0.2, 0.1])))
        test = back_test(data, rows)
        assert test.steps_ahead.max() == horizon_of(data.table) == 12
        runs.append(SequenceRecord.of(data).back_test_answers(model, test)[:12])
    assert runs[0] == pytest.approx(runs[1], rel=1e-12)
