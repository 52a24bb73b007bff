import numpy as np
import pytest

from annsim.analysis.families.plants import steady_outputs
from annsim.analysis.scores.metrics import metrics
from annsim.analysis.summary import model_lines
from annsim.project.compared_models import model_in_use
from annsim.project.values.model_table import BEST, LAST_SEASON, LINEAR


def on_test_rows(project):
    return metrics(project)["y"]["test"]


def test_lagged_forecast(lesson):
    right, last_only, radial = (on_test_rows(lesson.press(button)) for button in range(3))
    assert right["rmse"] < right["linear_rmse"] / 5
    assert right["free_run_rmse"] < right["linear_free_run_rmse"] / 5
    assert last_only["r2"] > 0.95
    assert last_only["rmse"] == pytest.approx(last_only["repeat_last_rmse"], rel=0.05)
    assert radial["rmse"] == pytest.approx(right["rmse"], rel=0.25)


def test_elman_memory(lesson):
    full, diagonal, plain = (on_test_rows(lesson.press(button)) for button in range(3))
    assert full["rmse"] == pytest.approx(0.01, rel=0.25)
    assert 10 * full["rmse"] < diagonal["rmse"] < plain["rmse"]
    assert plain["rmse"] > plain["repeat_last_rmse"]


def test_drnn_plant(lesson):
    projects = [lesson.press(button) for button in range(4)]
    once, usual, slow, batch = map(on_test_rows, projects)
    assert once["rmse"] < once["repeat_last_rmse"]
    assert usual["rmse"] < usual["linear_rmse"]
    assert usual["free_run_rmse"] > usual["linear_free_run_rmse"]
    assert projects[2].epoch > projects[1].epoch
    assert slow["free_run_rmse"] < slow["linear_free_run_rmse"]
    assert batch["rmse"] < slow["rmse"] / 5


def test_seasonal_sales(lesson):
    raw, season, changes = (metrics(lesson.press(button))["sales"]["test"] for button in range(3))
    assert raw["free_run_rmse"] > raw["repeat_last_free_run_rmse"]
    assert season["linear_free_run_rmse"] < season["free_run_rmse"] < raw["free_run_rmse"] / 2
    assert changes["free_run_rmse"] < raw["free_run_rmse"] / 5
    fitted = lesson.press(3)
    errors = {line.key: line.error for line in model_lines(fitted)[0].lines}
    assert model_in_use(fitted).key == LINEAR and fitted.model_table.horizon == 12
    assert errors[LINEAR] < errors[LAST_SEASON]


def test_free_run_training(lesson):
    projects = [lesson.press(button) for button in range(3)]
    one_step, free, linear = map(on_test_rows, projects)
    assert one_step["free_run_rmse"] > 0.4
    assert free["rmse"] > one_step["rmse"]
    assert free["free_run_rmse"] == pytest.approx(0.3, rel=0.1)
    assert len(projects[2].network.layers) == 2
    assert 1.15 * free["free_run_rmse"] < linear["free_run_rmse"] < one_step["free_run_rmse"]
    fitted = lesson.press(3)
    assert fitted.stage.rule.runs_free and model_in_use(fitted).key == BEST
    steady = steady_outputs(fitted)
    assert steady.outputs == pytest.approx(2 * np.tanh(3 * steady.levels), abs=0.25)
