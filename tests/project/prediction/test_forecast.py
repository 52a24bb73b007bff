import json

import numpy as np
import pytest
from scipy.signal import lfilter

import annsim
from annsim.analysis.model.equation import model_equation
from annsim.analysis.scores.sequences import online_estimates, tracks
from annsim.cli import run
from annsim.data.examples.generators import Plant
from annsim.data.sequences.lags import with_lags
from annsim.errors import InputError
from annsim.project.prediction.forecast import forecast
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.registry import TEMPLATES
from tests.support import SHARED, wavy_project

pytestmark = pytest.mark.filterwarnings("ignore:.*training range")
U = np.random.default_rng(0).normal(size=140)


def response(u):
    return 10 + lfilter([0, 0, 0.3], [1, -1.2, 0.5], u)


def rows(n_known=100, n_rows=100):
    y = np.where(np.arange(n_rows) < n_known, response(U)[:n_rows], np.nan)
    return {"t": np.arange(n_rows) / 10, "u": U[:n_rows], "y": y}


@pytest.fixture(scope="module")
def exact():
    return annsim.fit(rows(), "y", lags={"u": [2], "y": 2}, hidden=0, rule="newlind")


def test_a_forecast_follows_the_planned_inputs(exact):
    assert exact.forecast(data=rows(100, 140)) == pytest.approx(response(U)[100:])


def test_a_forecast_says_when_it_holds_an_input_and_goes_on_counting_time(exact):
    found = forecast(exact, 30)
    held = np.append(U[:100], [U[99]] * 30)
    assert found.as_array() == pytest.approx(response(held)[100:])
    assert "From step 3 on" in found.notes[0]
    assert found.as_columns()["t"][[0, -1]].tolist() == [10, 12.9]
    assert forecast(exact, 2).notes == []


@pytest.mark.parametrize("template", ["elman", "drnn", "lagged_bp", "lagged_rbf"])
def test_a_forecast_is_one_step_prediction_on_its_own_answers(template):
    project = TEMPLATES[template].apply(Project()).train(epochs=3)
    u, y = (column.values[:44].copy() for column in project.data.table.columns)
    y[40:] = np.nan
    ahead = project.forecast(data={"u": u, "y": y})
    for row in range(40, 44):
        y[row] = project.predict({"u": u, "y": y})[row]
    assert ahead == pytest.approx(y[40:])


def test_a_forecast_that_cannot_be_made_gets_a_sentence(exact, tmp_path):
    gap = rows()
    gap["y"][94:99] = np.nan
    exact.save(tmp_path / "m.annsim", model_only=True)
    for attempt, cause in [
        (lambda: exact.forecast(0), "whole number of steps"),
        (lambda: exact.forecast(10**9), "whole number of steps"),
        (lambda: exact.forecast(3, gap), "y in row 99"),
        (lambda: exact.forecast(3, rows(1, 5)), "last 2 rows"),
        (lambda: annsim.load(tmp_path / "m.annsim").forecast(), "without its data"),
        (lambda: wavy_project().forecast(), "model with lags"),
    ]:
        with pytest.raises(InputError, match=cause):
            attempt()


def test_the_baselines_scores_are_those_of_their_definitions():
    table = Plant(noise=0.05, rows=200, signal="steps").generate().table
    project = annsim.fit(table, hidden=3, epochs=5)
    u, y = (column.values for column in table.columns)
    training, test = project.data.rows(0), project.data.rows(2)
    past = np.c_[u[training - 1], y[training - 1], np.ones(training.size)]
    a, b, c = np.linalg.lstsq(past, y[training])[0]
    free = [y[test[0] - 1]]
    for k in test:
        free.append(a * u[k - 1] + b * free[-1] + c)
    own = project.forecast(data={"u": u, "y": np.where(np.arange(200) < test[0], y, np.nan)})
    estimates = {
        "linear_rmse": a * u[test - 1] + b * y[test - 1] + c,
        "linear_free_run_rmse": free[1:],
        "repeat_last_rmse": y[test - 1],
        "repeat_last_free_run_rmse": y[test[0] - 1],
        "free_run_rmse": own,
        "rmse": project.predict(table)[test],
    }
    scores = annsim.metrics(project)["y"]["test"]
    for name, estimate in estimates.items():
        assert scores[name] == pytest.approx(np.sqrt(np.mean((y[test] - estimate) ** 2))), name


def test_an_online_rule_shows_the_estimate_that_it_made_before_learning_each_row():
    start = TEMPLATES["drnn"].apply(Project())
    trainer = Trainer(start)
    trainer.advance(50)
    now, first = trainer.snapshot(), tracks(start, start.weights, False)["network"]
    learned = online_estimates(now, tracks(now, now.weights, False)["network"])[:, 0]
    assert learned[1] == pytest.approx(first[1, 0])
    assert np.isfinite(learned[1:51]).all() and np.isnan(learned[51:280]).all()


def test_the_equation_lists_the_output_s_past_first():
    table = with_lags(Plant().generate().table, ["u=0,3-9", "y=1,2"])
    assert model_equation(table) == "y(k) = f( y(k−1), y(k−2), u(k), u(k−3), …, u(k−9) )"


def test_the_commands_fit_an_elman_network_and_forecast(tmp_path, capsys):
    series = SHARED / "data/timeseries/sunspots.csv"
    if not series.exists():
        pytest.skip("no shared data")
    model = str(tmp_path / "m.annsim")
    options = ["--lags", "3", "--template", "elman", "--hidden", "2", "--json", "-o", model]
    assert run(["fit", str(series), *options]) == 0
    result = json.loads(capsys.readouterr().out)
    test = result["metrics"]["sunspots"]["test"]
    assert result["network"] == "3-2-1" and annsim.load(model).network.is_recurrent
    assert test["rmse"] < test["repeat_last_rmse"]
    assert run(["forecast", model, "--steps", "3"]) == 0
    lines = capsys.readouterr().out.split()
    assert lines[0] == "step,year,sunspots_predicted,sunspots_low,sunspots_high"
    assert [line.split(",")[1] for line in lines[1:]] == ["2009", "2010", "2011"]
