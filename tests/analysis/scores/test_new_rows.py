"""Scoring a model on rows that have the targets."""

import json

import numpy as np
import pandas
import pytest

import annsim
from annsim.analysis.model.equation import linear_equations
from annsim.cli import run

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def rows(n_rows, seed):
    x, noise = np.random.default_rng(seed).normal(size=(2, n_rows))
    return pandas.DataFrame({"x": x, "y": 2 * x + noise, "side": np.where(x > noise, "up", "down")})


def test_the_command_scores_what_predict_writes_and_counts_the_rows_it_learned(tmp_path, capsys):
    project = annsim.fit(rows(100, 0), "y", ignore=["side"])
    new = pandas.concat([rows(100, 0)[:7], rows(200, 1)], ignore_index=True)
    new.loc[50, "y"] = np.nan
    project.save(tmp_path / "p.annsim")
    new.to_csv(tmp_path / "new.csv", index=False)
    files = [str(tmp_path / "p.annsim"), str(tmp_path / "new.csv")]
    assert run(["predict", *files, "-o", str(tmp_path / "out.csv")]) == 0
    assert run(["score", *files, "--json"]) == 0
    report, out = json.loads(capsys.readouterr().out), pandas.read_csv(tmp_path / "out.csv")
    assert list(out)[3:] == ["y_predicted", "y_low", "y_high", "prediction_remarks"]
    out, scores = out.dropna(subset="y"), report["metrics"]["y"]
    assert scores["rows"] == 206 and report["learned_rows"] == 7 and "7 of" in report["notes"][0]
    assert scores["rmse"] == pytest.approx(np.sqrt(((out.y - out.y_predicted) ** 2).mean()))
    assert scores["coverage"] == pytest.approx(out.y.between(out.y_low, out.y_high).mean())
    assert run(["score", *files]) == 0 and "RMSE" in capsys.readouterr().out


def test_each_class_has_its_own_scores_and_an_unknown_class_counts_as_wrong():
    project = annsim.fit(rows(100, 0), "side", ignore=["y"], hidden=0)
    new = rows(100, 1)
    new.loc[:9, "side"] = "level"
    with pytest.warns(UserWarning, match="never saw side be level"):
        scores = annsim.score(project, new)["side"]
    is_right = project.predict(new) == new.side
    assert scores["accuracy"] == pytest.approx(is_right.mean())
    assert scores["recall"] == pytest.approx(is_right.groupby(new.side).mean().to_dict())


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("step", "horizon"), [("s", None), ("D", 14)])
def test_a_plant_runs_free_through_a_file_and_a_series_over_its_horizon(step, horizon, order):
    def series(seed):
        u, noise = np.random.default_rng(seed).normal(size=(2, 60))
        y = np.zeros(60)
        for k in range(1, 60):
            y[k] = 0.9 * y[k - 1] + u[k - 1] + 0.2 * noise[k]
        dates = pandas.date_range("2020", periods=60, freq=step)
        return pandas.DataFrame({"date": dates, "u": u, "y": y})

    project, new = annsim.fit(series(0), "y", lags=1, rule="newlind"), series(1)
    line, errors = linear_equations(project)["y"], []
    for start in range(1, 60) if horizon else [1]:
        fed = new.y[start - 1]
        for k in range(start, 60)[:horizon]:
            past = {"u(k-1)": new.u[k - 1], "y(k-1)": fed}
            fed = line.intercept + sum(line.coefficients[name] * past[name] for name in past)
            errors.append(fed - new.y[k])
    scores = annsim.score(project, new[::order])["y"]
    assert scores["free_run_rmse"] == pytest.approx(np.sqrt(np.mean(np.square(errors))))
    assert scores["rmse"] < scores["free_run_rmse"]


def test_a_derived_target_is_worked_out_and_a_missing_one_is_named():
    project = annsim.fit(rows(60, 0), "z", derive={"z": "3 * y"}, ignore=["y", "side"], hidden=0)
    new = rows(30, 1)
    errors = 3 * new.y - project.predict(new)
    assert annsim.score(project, new)["z"]["mae"] == pytest.approx(errors.abs().mean())
    with pytest.raises(annsim.InputError, match=r"\by\b"):
        annsim.score(project, new[["x"]])
