"""Checks are the same in the terminal, in --json and in Python, and their options fix them."""

import json
import shlex

import numpy as np
import pytest

import annsim
from annsim import cli


@pytest.fixture
def mistyped(tmp_path):
    random = np.random.default_rng(0)
    dose, heat = random.uniform(10, 20, (2, 40)).round(1)
    gain = (dose + 0.3 * heat + random.normal(size=40)).round(2)
    dose[21] = 1550
    rows = [f"{a},{b},{c}" for a, b, c in zip(dose, heat, gain, strict=True)]
    (tmp_path / "runs.csv").write_text("\n".join(["dose rate,heat,gain", *rows]))
    return tmp_path / "runs.csv"


def run(capsys, *words):
    assert not cli.run(list(map(str, words)))
    return capsys.readouterr()


def test_a_check_reads_the_same_everywhere(mistyped, capsys):
    (check,) = json.loads(run(capsys, "inspect", mistyped, "--json").out)["checks"]
    assert (check["kind"], check["columns"], check["rows"]) == ("far_value", ["dose rate"], [22])
    fitted = run(capsys, "fit", mistyped, "--hidden", 0, "--json")
    assert json.loads(fitted.out)["checks"] == annsim.checks(mistyped) == [check]
    assert check["sentence"] in fitted.err
    with pytest.warns(annsim.CheckWarning) as caught:
        annsim.fit(mistyped, hidden=0)
    assert [(str(each.message), each.filename) for each in caught] == [
        (check["sentence"], __file__)
    ]


def test_the_options_printed_under_a_check_make_it_go_away(mistyped, capsys):
    options = run(capsys, "inspect", mistyped).out.splitlines()[-1].partition(": ")[2]
    fitted = json.loads(
        run(capsys, "fit", mistyped, "--hidden", 0, "--json", *shlex.split(options)).out
    )
    assert fitted["checks"] == [] and fitted["steps"] == ["Change dose rate in row 22 to 15.5"]


def test_a_target_that_is_passed_over_does_not_become_an_input(tmp_path, capsys):
    rows = np.random.default_rng(0).normal(size=(12, 4)).round(3)
    np.savetxt(tmp_path / "two.csv", rows, delimiter=",", header="a,b,target1,target2", comments="")
    found = json.loads(
        run(capsys, "inspect", tmp_path / "two.csv", "--target", "target1", "--json").out
    )
    assert [each["role"] for each in found["columns"]] == ["input", "input", "target", "ignored"]


def test_a_last_row_that_happens_to_be_the_means_is_kept_above_a_total(tmp_path):
    rows = [f"2025-05-{day},{day * 7 % 5}.5,{day * 3 % 7}.5" for day in range(12, 0, -1)]
    (tmp_path / "days.csv").write_text("\n".join(["date,u,y", *rows, "Total,30,42"]))
    with pytest.warns(annsim.CheckWarning):
        assert annsim.read_table(tmp_path / "days.csv").n_rows == 12


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_forecast_goes_on_from_the_newest_row_whichever_end_it_is_at():
    days = {"date": [f"2025-05-{day:02}" for day in range(1, 31)], "y": np.sin(np.arange(30) / 2)}
    project = annsim.fit(days, "y", lags=2, hidden=0)
    turned = {name: cells[::-1] for name, cells in days.items()}
    assert project.forecast(3, turned) == pytest.approx(np.sin(np.arange(30, 33) / 2))
