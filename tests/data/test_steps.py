"""Steps lie over a table's cells, can be taken off again, and reach new rows."""

import numpy as np
import pytest

import annsim
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.readers.read import as_table
from annsim.data.sequences.lags import with_lags
from annsim.data.split import Subset
from annsim.data.steps.apply import derivation, exclusion_where, with_step, without_step
from annsim.data.steps.kinds import ExcludedRows, MissingCode, Transformation
from annsim.data.steps.typed import as_options, with_typed_steps
from annsim.data.table import Table
from annsim.data.typed_cells import table_with, table_without
from annsim.errors import InputError
from annsim.project.edits import setup
from annsim.project.edits.table import with_edited_table

pytestmark = pytest.mark.filterwarnings("ignore::annsim.CheckWarning")


def mixes(n=80, seed=0):
    random = np.random.default_rng(seed)
    cells = {
        "cement": random.uniform(250, 450, n),
        "water": random.uniform(120, 220, n),
        "fly ash": random.uniform(0, 30, n),
        "age": random.choice([3.0, 7, 28, 90], n),
    }
    cells["strength"] = 60 - 70 * cells["water"] / cells["cement"] + 8 * np.log(cells["age"])
    return cells


ALL_STEPS = {
    "correct": {"2:fly ash": 15},
    "missing": {"age": 90},
    "derive": {"w/c": "water ÷ cement", "twice": "2 * [w/c] + fly ash"},
    "exclude": [5, "cement > 440"],
    "transform": {"age": "log"},
}


def test_taking_every_step_off_gives_back_the_table_as_it_was_read():
    read = as_table(mixes())
    table = with_typed_steps(read, **ALL_STEPS)
    assert len(table.steps) == 7 and table.columns_as_read() == list(read.columns)
    while table.steps:
        table = without_step(table, 0)
    assert table == read


def test_the_options_of_a_step_give_that_step_again():
    read = as_table(mixes())
    table = with_typed_steps(read, **ALL_STEPS)
    again = read
    for step in table.steps:
        for option, value in as_options(step):
            again = with_typed_steps(again, **{option: value})
    assert again == table


def test_a_derived_column_follows_a_later_correction():
    table = with_typed_steps(as_table(mixes()), derive="w/c=water/cement")
    corrected = table_with(table, 0, {1: ["100"]})
    assert corrected.column("w/c").values[0] == 100 / mixes()["cement"][0]
    assert table_with(corrected, 0, {1: [repr(float(mixes()["water"][0]))]}) == table


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("T - t", [9, 18]),
        ("[T [K]] + 温度/2", [102, 204]),
        ("exp(0) * exp + [2020] + 2020", [2028, 2030]),
        ("a-b * 2", [8, 10]),
        ("sqrt(t - 2) + 1/(T - 10)", [np.nan, 0.1]),
    ],
)
def test_a_formula_takes_names_as_people_write_them(formula, expected):
    cells = {"T": [10, 20], "t": [1, 2], "T [K]": [100, 200], "温度": [4, 8], "exp": [3, 4]}
    cells |= {"2020": [5, 6], "a-b": [4, 5]}
    table = Table(columns=tuple(Column(name=name, values=v) for name, v in cells.items()))
    found = with_step(table, derivation(table, "new", formula)).column("new").values
    np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("age > 7", [2]),
        ("age != 7", [0, 2]),
        ("3 < age <= 28 AND kiln = b", [1]),
        ('kiln = "salt and sand" or age*2 = 6', [0, 2]),
        ("age ＞ 3 且 kiln <> B", [2]),
    ],
)
def test_a_condition_picks_its_rows_and_never_a_missing_cell(condition, rows):
    kilns = ["A", "B", "salt and sand", "B"]
    table = as_table({"age": [3, 7, 28, np.nan], "kiln": kilns, "y": [1.5, 2.5, 3.5, 4.5]})
    table = with_step(table, exclusion_where(table, condition))
    assert np.flatnonzero(table.excluded).tolist() == rows


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"derive": "r=watr/2"}, "names no column"),
        ({"derive": "r=water/cemnt"}, "not a formula"),
        ({"derive": "r=water.__class__"}, "not a formula"),
        ({"derive": "age=water*2"}, "already"),
        ({"derive": "r=log(-water)"}, "in no row"),
        ({"exclude": "age"}, "no condition"),
        ({"exclude": "age > 0"}, "every row"),
        ({"exclude": "81"}, "no row 81"),
        ({"correct": "3:age=0", "transform": "age=log"}, "Row 3 has 0"),
        ({"transform": "age=cube"}, "must be 'log'"),
        ({"correct": "age=3"}, "ROW:COLUMN"),
        ({"missing": -999}, "No column holds"),
    ],
)
def test_a_step_that_cannot_work_is_refused_with_its_cause(options, words):
    with pytest.raises(InputError, match=words):
        with_typed_steps(as_table(mixes()), **options)


def test_steps_make_an_exact_law_linear_and_new_rows_go_through_them(tmp_path):
    steps = {"derive": {"w/c": "water/cement"}, "transform": {"age": "log"}}
    project = annsim.fit(mixes(), hidden=0, ignore=["water", "cement"], **steps)
    project.save(tmp_path / "model.annsim", model_only=True)
    new = {name: values * 0.5 + values.mean() * 0.5 for name, values in mixes(9, 1).items()}
    law = 60 - 70 * new["water"] / new["cement"] + 8 * np.log(new["age"])
    for model in project, annsim.load(tmp_path / "model.annsim"):
        assert model.predict(new) == pytest.approx(law, abs=1e-7)


def test_a_logged_target_is_predicted_and_scored_in_its_own_units():
    x = np.linspace(0, 5, 60) ** 1.1
    project = annsim.fit({"x": x, "y": 3 * np.exp(x)}, hidden=0, transform="y")
    assert project.predict({"x": [2.0]}) == pytest.approx(3 * np.exp(2))
    assert annsim.metrics(project)["y"]["test"]["rmse"] < 1e-6


def test_a_new_row_without_a_log_gets_no_answer_and_a_missing_code_is_filled_in():
    cells = mixes()
    cells["water"][::9] = -999
    project = annsim.fit(cells, hidden=0, transform="age", missing="water=-999")
    new = {"cement": [300] * 3, "water": [-999, np.nan, 150], "fly ash": [5] * 3, "age": [7, 7, 0]}
    with pytest.warns(UserWarning, match="no answer"):
        coded, blank, undefined = project.predict(new)
    assert coded == blank and np.isnan(undefined)


def test_excluding_a_row_keeps_every_number_and_moves_no_other_row():
    data = Dataset.prepare(as_table(mixes()))
    fewer = data.with_table(table_without(data.table, [3, 10]))
    assert fewer.table.n_rows == 80 and fewer.usable.sum() == 78
    assert (fewer.subsets == data.subsets).all() and fewer.fingerprint != data.fingerprint


def test_an_excluded_time_step_is_no_later_row_s_past():
    table = with_lags(as_table({"y": np.sin(np.arange(12.0))}), 2)
    table = with_step(table, ExcludedRows(rows=(5,)))
    assert np.flatnonzero(~table.usable).tolist() == [0, 1, 5, 6]


def test_excluding_a_test_row_after_a_fit_keeps_the_model_and_is_recorded():
    project = annsim.fit(mixes(), hidden=0)
    tested, trained = (int(project.data.rows(each)[0]) for each in (Subset.test, Subset.training))
    step = ExcludedRows(rows=tuple(sorted([tested, trained])))
    edited = with_edited_table(project, with_step(project.data.table, step))
    assert edited.trained and (edited.weights == project.weights).all()
    assert edited.data.table.steps[0].seen_test_rows == (tested,)
    scores = [annsim.metrics(each)["strength"]["test"]["rmse"] for each in (project, edited)]
    assert scores[0] != scores[1]
    untrained = setup.reset(project)
    before = with_edited_table(untrained, with_step(untrained.data.table, step))
    assert before.data.table.steps[0].seen_test_rows == ()


def test_training_again_after_a_correction_scales_the_corrected_cells():
    cells = mixes(30)
    cells["water"][4] = 15000
    project = annsim.fit(cells, hidden=0)
    edited = with_edited_table(project, table_with(project.data.table, 4, {1: ["150"]}))
    assert edited.data.coding.inputs[1].highest == 15000  # which the kept weights expect
    assert setup.reset(edited).data.coding.inputs[1].highest < 221


def test_a_step_that_changes_the_inputs_starts_again_with_a_network_that_fits():
    project = annsim.fit(mixes(), hidden=3, epochs=2)
    table = project.data.table
    for step in derivation(table, "w/c", "water/cement"), Transformation(column="age"):
        edited = with_edited_table(project, with_step(table, step))
        assert not edited.trained and edited.train(epochs=1).trained


def test_a_missing_code_among_classes_is_no_class():
    table = as_table({"x": [1.5, 2.5, 3.5, 4.5], "y": [0, 1, -9, 1]})
    table = table.with_roles(["y"], task="classification")
    assert with_step(table, MissingCode(column="y", code=-9)).column("y").labels == ("0", "1")
