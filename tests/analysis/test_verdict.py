"""The verdict claims only what the held-out rows, and the user's own test rows, bear out."""

import re

import numpy as np
import pytest

import annsim
from annsim.analysis.summary import interval_text
from annsim.analysis.verdict import verdicts
from annsim.cli import run
from annsim.data.column import Column
from annsim.data.table import Table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def sentence(project):
    (verdict,) = verdicts(project)
    return verdict.sentence


def line(n_rows=60, seed=0, shift=0.0):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, n_rows)
    return {"x": x, "y": x + shift + random.normal(0, 0.3, n_rows)}


def faults(n_rows=150):
    """A rare class that the input says nothing about, beside two that it decides."""
    x = np.random.default_rng(0).normal(size=n_rows)
    return {"x": x, "y": np.where(np.arange(n_rows) % 15, np.where(x > 0, "hi", "lo"), "bad")}


def test_a_logged_target_has_a_factor_that_holds_for_small_and_large_values():
    known, new = ({"x": d["x"], "y": np.exp(d["y"])} for d in (line(120), line(2000, seed=1)))
    project = annsim.fit(known, "y", transform={"y": "log"})
    factor = float(re.search(r"a factor of ([\d.]+) in", sentence(project))[1])
    is_within = np.abs(np.log(project.predict(new) / new["y"])) <= np.log(factor)
    for half in (new["x"] < 5, new["x"] >= 5):
        assert 0.82 < is_within[half].mean() < 0.97


def test_test_rows_that_refute_the_folds_are_in_the_verdict():
    assert "test rows" not in sentence(annsim.fit(line(), "y", test=line(30, seed=1)))
    shifted = annsim.fit(line(), "y", test=line(30, seed=1, shift=3))
    assert sentence(shifted).endswith("but in only 0 of the 30 test rows.")


def test_five_rows_promise_nothing_for_nine_in_ten():
    said = sentence(annsim.fit({"x": [1.0, 2, 3, 4, 5.5], "y": [2.1, 3.9, 6.2, 7.9, 11.1]}, "y"))
    assert "only 5 held-out rows" in said and "9 of 10" not in said


def test_a_linear_model_that_one_typo_ruins_is_not_called_as_good():
    data = line(30)
    data["x"][3] *= 1000
    (verdict,) = verdicts(annsim.fit(data, "y"))
    assert verdict.linear.scores["rmse"] > 10 * verdict.own.scores["rmse"]
    assert verdict.has_found_link and "as good" not in verdict.sentence


def test_a_model_that_finds_none_of_a_rare_class_is_not_praised():
    said = sentence(annsim.fit(faults(), "y"))
    assert "finds 0 of the 10" in said and "more weight" in said


def test_the_command_gives_each_class_of_any_network_and_never_calls_folds_test_rows(
    tmp_path, capsys
):
    path = tmp_path / "faults.csv"
    path.write_text(
        "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(*faults().values(), strict=True))
    )
    assert run(["fit", str(path), "--hidden", "2"]) == 0
    printed = capsys.readouterr().out
    assert re.search(r"^bad +\d +0\.0%", printed, re.M) and "commonest class gets" in printed
    assert run(["fit", str(path), "--hidden", "2", "--cross-validate"]) == 0
    printed = capsys.readouterr().out
    assert re.search(r"^held out +150", printed, re.M) and "\ntest" not in printed


def test_the_error_of_a_percentage_is_in_points_and_an_interval_has_two_ends():
    x = np.linspace(0, 1, 200)
    y = 80 * x + np.random.default_rng(0).normal(0, 2.2, 200)
    columns = Column(name="x", values=x), Column(name="yield", unit="%", role="target", values=y)
    project = annsim.fit(Table(columns=columns))
    (verdict,) = verdicts(project)
    assert re.search(r"within ±[\d.]+ percentage points in 9 of 10", verdict.sentence)
    assert interval_text("r2", (0.9864, 0.9903)) == "0.9864 to 0.9903"
