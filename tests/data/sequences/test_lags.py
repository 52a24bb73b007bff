import numpy as np
import pytest

import annsim
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.sequences.lags import parse_steps, steps_text, with_lags
from annsim.data.split import Subset
from annsim.data.table import Table
from annsim.errors import InputError


def logged(n=100, **more):
    u = np.random.default_rng(0).normal(size=n)
    y = np.zeros(n)
    for k in range(2, n):
        y[k] = 0.6 * y[k - 1] + 2 * u[k - 2]
    columns = [Column(name=name, values=values) for name, values in (more | {"u": u}).items()]
    return Table(columns=(*columns, Column(name="y", role="target", values=y)))


def names(table):
    return [column.name for column in table.inputs]


def test_one_number_gives_the_past_of_every_column_and_no_present():
    table = with_lags(logged(), 2)
    assert names(table) == ["u(k-1)", "u(k-2)", "y(k-1)", "y(k-2)"]
    assert table.inputs[3].values[2:] == pytest.approx(table.column("y").values[:-2])


@pytest.mark.parametrize(
    ("lags", "expected"),
    [
        (["U=3，4", "y=1"], ["u(k-3)", "u(k-4)", "y(k-1)"]),
        ({"u": [0, 2], "y": 1}, ["u", "u(k-2)", "y(k-1)"]),
        ("y=1-2", ["u", "y(k-1)", "y(k-2)"]),
        (["1", "u="], ["y(k-1)"]),
    ],
)
def test_each_column_can_have_its_own_lags(lags, expected):
    assert names(with_lags(logged(), lags)) == expected


def test_lags_read_back_as_they_are_written():
    assert steps_text(parse_steps("9 1 - 4;6,7")) == "1-4, 6, 7, 9"


def test_a_sequence_is_split_in_time_order_after_its_history():
    data = Dataset.prepare(with_lags(logged(103), 3))
    in_turn = np.concatenate([data.rows(subset) for subset in Subset])
    assert in_turn.tolist() == list(range(3, 103))
    assert data.rows(Subset.test).size == 15


def test_a_column_that_counts_time_is_no_input_unless_it_is_asked_for():
    table = logged(year=np.arange(1900, 2000))
    assert names(with_lags(table, 1)) == ["u(k-1)", "y(k-1)"]
    assert names(with_lags(table, 1, keep=["year"]))[0] == "year(k-1)"


@pytest.mark.parametrize(
    ("table", "lags", "cause"),
    [
        (logged(), "y=0,1", "lag 0 would be the answer"),
        (logged(), "u=one", "whole numbers"),
        (logged(), "3,4", "one number"),
        (logged(), -1, "one number"),
        (logged(), {"u": -1}, "from 0 to"),
        (logged(), "u=1-999999999", "from 0 to"),
        (logged(), 100, "shorter lags"),
        (logged(), "v=1", "no column v"),
    ],
)
def test_bad_lags_get_a_sentence(table, lags, cause):
    with pytest.raises(InputError, match=cause):
        with_lags(table, lags)


@pytest.mark.filterwarnings("ignore:.*outside the training range")
def test_a_saved_model_predicts_one_step_wherever_the_past_is_known(tmp_path):
    table = logged()
    annsim.fit(table, lags=2, hidden=0, rule="trainlm").save(tmp_path / "m.annsim", model_only=True)
    y = table.column("y").values.copy()
    y[[50, 99]] = np.nan
    rows = np.column_stack([table.column("u").values, y])
    predicted = annsim.load(tmp_path / "m.annsim").predict(rows)
    known = np.isfinite(predicted)
    assert np.flatnonzero(~known).tolist() == [0, 1, 51, 52]
    assert predicted[known] == pytest.approx(table.column("y").values[known], abs=1e-5)


def test_a_bare_series_is_its_own_target():
    series = np.sin(0.3 * np.arange(80))[:, None]
    project = annsim.fit(series, lags=2, hidden=0, rule="trainlm")
    (scores,) = annsim.metrics(project).values()
    assert scores["test"]["rmse"] < 1e-5
