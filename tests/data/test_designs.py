"""Designed experiments and notebooks, whose rows are in order for good reasons."""

from itertools import product

import numpy as np
import pytest

import annsim
from annsim.analysis.verdict import verdicts
from annsim.studies.fitting.fit import build

pytestmark = pytest.mark.filterwarnings("ignore::annsim.CheckWarning")


def test_a_central_composite_design_shows_its_peak():
    star = 1.414 * np.vstack([np.eye(2), -np.eye(2)])
    x = np.vstack([list(product((-1, 1), repeat=2)), star, np.zeros((5, 2))])
    y = 80 + x @ [2, 1] - x**2 @ [4, 3] + np.random.default_rng(0).normal(0, 0.2, 13)
    project = annsim.fit({"a": x[:, 0], "b": x[:, 1], "y": y}, "y")
    assert verdicts(project)[0].own.scores["r2"] > 0.9
    best = annsim.study(project, "optimise").results.records()[0]["best"]
    assert best == pytest.approx(80 + 1 / 4 + 1 / 12, abs=0.4)


def test_a_repeat_away_from_the_centre_stays_together():
    x = np.array([*product((-1, 0, 1), repeat=2), (1, 1), (1, 1)])
    groups = build({"a": x[:, 0], "b": x[:, 1], "y": np.sin(np.arange(11))}, "y").dataset.groups
    assert groups[8] == groups[9] == groups[10]


def test_a_last_run_at_the_centre_is_no_line_of_means(tmp_path):
    lines = ["a,b,c,y", "100,0,0,10.1", "0,100,0,12.0", "0,0,100,7.9", "50,50,0,11.2"]
    lines += ["50,0,50,8.8", "0,50,50,10.0"]
    for y, n_rows in ((12.3, 7), (10.0, 6)):
        (tmp_path / "t.csv").write_text("\n".join([*lines, f"33.3,33.3,33.3,{y}"]))
        assert annsim.read_table(tmp_path / "t.csv").n_rows == n_rows


def test_materials_that_were_tried_one_after_another_are_not_held_out_whole():
    random, dose = np.random.default_rng(3), np.tile(np.arange(1.0, 7), 10)
    effects = np.repeat([20, 25, 40, 42, 60, 55, 70, 50, 45, 30], 6)
    notebook = {
        "date": (np.datetime64("2024-01-01") + random.integers(1, 5, 60).cumsum()).astype(str),
        "material": np.repeat(list("ABCDEFGHIJ"), 6),
        "dose": dose,
        "y": effects + 0.8 * dose + random.normal(0, 0.3, 60),
    }
    assert verdicts(annsim.fit(notebook, "y"))[0].own.scores["r2"] > 0.99


@pytest.mark.parametrize("name", ["产率{}", "Yield {} (%)"])
def test_three_readings_of_one_result_are_all_targets(name):
    random = np.random.default_rng(0)
    heat, series = random.uniform(20, 90, 40), np.sin(np.arange(42) / 9)
    names = [name.format(number) for number in (1, 2, 3)]

    def targets(columns):
        table = {"heat": heat} | dict(zip(names, columns, strict=True))
        return [column.name for column in build(table).dataset.table.targets]

    assert targets(heat / 2 + random.normal(0, 1, (3, 40))) == names
    assert targets(random.normal(0, 1, (3, 40))) == names[-1:]
    assert targets([series[:-2], series[1:-1], series[2:]]) == names[-1:]
