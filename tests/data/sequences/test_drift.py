import numpy as np
import pytest
from scipy.signal import lfilter

import annsim
from annsim.analysis.verdict import folds_sentence
from annsim.data.folds import usual_folds
from annsim.data.split import Subset
from annsim.export.report.split import split_sentences
from annsim.studies.fitting.fit import build

pytestmark = pytest.mark.filterwarnings("ignore::annsim.CheckWarning")


def unrelated(n_rows=400, memory=0.97, seed=0):
    """Daily columns that each wander slowly, and have nothing to do with each other."""
    noise = np.random.default_rng(seed).normal(size=(4, n_rows))
    dates = (np.datetime64("2020-01-01") + np.arange(n_rows)).astype(str)
    return {"date": dates} | dict(zip("abcy", lfilter([1], [1, -memory], noise), strict=True))


def test_nothing_is_found_between_columns_that_only_drift_side_by_side():
    project = annsim.fit(unrelated(), "y")
    assert annsim.metrics(project)["y"]["test"]["r2"] < 0.1
    assert "10 stretches of time" in folds_sentence(project)
    shuffled = annsim.fit(unrelated(), "y", separate_repeats=True)
    assert annsim.metrics(shuffled)["y"]["test"]["r2"] > 0.5


def test_a_true_link_between_drifting_columns_is_still_found():
    table = unrelated()
    table["y"] = table["a"] + np.abs(table["b"]) + np.random.default_rng(1).normal(0, 0.3, 400)
    project = annsim.fit(table, "y", hidden=5, cross_validate=True)
    assert project.data.stretches is not None
    assert annsim.metrics(project)["y"]["validation"]["r2"] > 0.9


@pytest.mark.parametrize("n_rows", [400, 2500])
@pytest.mark.parametrize("order", ["oldest first", "newest first", "shuffled"])
def test_no_stretch_is_divided_however_the_rows_lie(order, n_rows):
    days = {
        "oldest first": np.arange(n_rows),
        "newest first": np.arange(n_rows)[::-1],
        "shuffled": np.random.default_rng(0).permutation(n_rows),
    }[order]
    data = build({k: v[days] for k, v in unrelated(n_rows).items()}, "y", hidden=2).data
    tenths = days * 10 // n_rows
    assert np.array_equal(data.stretches, tenths)
    for rows in (*map(data.rows, Subset), *usual_folds(data)):
        assert rows.size == np.isin(tenths, tenths[rows]).sum() > 0
    assert "whole stretches" in " ".join(split_sentences(data))


def test_dated_rows_that_do_not_drift_are_held_out_singly():
    assert np.unique(build(unrelated(memory=0), "y", hidden=2).data.groups).size == 400


def test_repeats_stay_together_at_the_end_of_a_stretch():
    table = unrelated(402)
    table |= {name: table[name][::3].repeat(3) for name in "abc"}
    data = build(table, "y", hidden=2).data
    assert np.unique(data.stretches).size == 10
    assert not np.ptp(data.groups.reshape(-1, 3), axis=1).any()


@pytest.mark.parametrize("has_classes", [False, True])
def test_a_log_with_no_clock_drifts_in_the_order_of_its_rows(has_classes):
    table = {name: values for name, values in unrelated(600, 0.98).items() if name != "date"}
    if has_classes:
        table["y"] = np.where(table["y"] > np.median(table["y"]), "fault", "sound")
    assert np.array_equal(build(table, "y", hidden=2).data.stretches, np.arange(600) // 60)


def test_a_grid_and_a_table_that_is_sorted_by_its_target_do_not_drift():
    a, b = np.mgrid[0:3:0.1, 0:3:0.1].reshape(2, -1)
    x = np.random.default_rng(0).normal(size=(2, 300))
    x = x[:, np.argsort(x[0])]
    by_target = {"a": x[0] + x[1] / 10, "b": x[1]}
    for table in (
        {"a": a, "b": b, "y": np.sin(a * b)},
        by_target | {"y": x[0]},
        by_target | {"y": np.repeat(["low", "middle", "high"], 100)},
    ):
        assert build(table, "y", hidden=2).data.stretches is None
