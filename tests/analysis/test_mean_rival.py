"""The mean is a rival of every sequence's model, and each score says what run it is of."""

import numpy as np
import pytest

import annsim
from annsim.analysis.scores.all_scores import all_scores
from annsim.analysis.scores.horizon import horizon_scores
from annsim.analysis.sequences.free_runs import free_run_results
from annsim.analysis.sequences.time_scale import TimeScale
from annsim.data.split import Subset
from annsim.project.prediction.forecast import forecast
from annsim.project.values.model_table import MEAN
from annsim.studies.fitting.choosing import with_model_chosen
from annsim.studies.fitting.fit import build

NOISE = np.random.default_rng(0).normal(50, 5, 300)


@pytest.fixture(scope="module")
def fitted():
    return annsim.fit({"y": NOISE}, lags="auto")


def test_a_back_test_s_mean_is_that_of_earlier_rows_only(fitted):
    table = fitted.model_table
    for fold, starts in enumerate(table.fold_rows()):
        answers = table.model(MEAN).answers[table.folds == fold]
        assert answers == pytest.approx(NOISE[1 : starts.min()].mean())
    assert free_run_results(fitted)[0].main_scores[0].beside.startswith("Mean: ")


def test_the_mean_can_be_chosen_and_forecasts_itself(fitted):
    (ahead,) = forecast(with_model_chosen(fitted, MEAN), 3).parts
    assert ahead.values == pytest.approx(NOISE[1:].mean())


def test_a_hand_built_network_on_noise_is_not_praised_for_beating_the_last_value():
    project = build({"y": NOISE}, lags=2, hidden=3).train()
    training, test = (NOISE[project.data.rows(each)] for each in (Subset.training, Subset.test))
    (scores,) = horizon_scores(project)
    assert scores.by_step[MEAN][0] == pytest.approx(np.sqrt(np.mean((test - training.mean()) ** 2)))
    assert "no pattern was found" in free_run_results(project)[0].sentence


def test_the_table_of_all_scores_tells_forecasts_from_single_steps(fitted):
    subsets = {line.subset for line in all_scores(fitted).lines}
    assert subsets == {"held out, forecasts", "training, one step"}


def test_a_log_of_two_hours_has_times_of_day_on_its_axis():
    times = np.datetime64("2026-05-04T08:00:00") + 5 * np.arange(1500)
    table = build({"time": times.astype(str), "y": np.resize(NOISE, 1500)}, lags=1).data.table
    scale = TimeScale.of(table.timeline)
    labels = [label for _x, label in scale.ticks(scale.x[0], scale.x[-1], 6)]
    assert [label[-5:] for label in labels] == ["08:00", "08:30", "09:00", "09:30", "10:00"]
