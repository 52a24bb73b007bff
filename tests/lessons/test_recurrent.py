import pytest

from annsim.analysis.scores.metrics import metrics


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
