"""New rows are matched to a model's columns by what they mean, or else are refused."""

import numpy as np
import pytest

from annsim.data.own_test_rows import with_test_rows
from annsim.data.readers.read import read
from annsim.data.readers.source import DataFile, ReadOptions
from annsim.data.steps.apply import derivation, with_step
from annsim.data.steps.kinds import Transformation
from annsim.errors import InputError
from annsim.project.prediction import predict as predicting
from annsim.project.prediction.new_rows import predict_cells
from annsim.studies.fitting.fit import build


def table_of(text):
    return read(DataFile("pasted", text.replace("|", "\n")), ReadOptions()).table


def model_of(text, **choices):
    """An untrained network, whose random weights tell any two inputs apart."""
    return build(table_of(text) if isinstance(text, str) else text, hidden=3, **choices)


def predicted(model, text):
    cells = DataFile("pasted", text.replace("|", "\n")).cells(ReadOptions())
    return predict_cells(model, *cells).prediction


def answers(model, text):
    return predicted(model, text).as_array().tolist()


def test_columns_that_differ_in_case_are_neither_swapped_nor_shared():
    model = model_of("R,r,y|9,1,2.5|7,2,1.5|8,4,3.5")
    assert answers(model, "r,R|2,8") == answers(model, "R,r|8,2") != answers(model, "R,r|2,8")
    with pytest.raises(InputError, match="no column R"):
        answers(model, "r,z|2,8")
    assert answers(model_of("Load,y|1,2.5|3,1.5"), "LOAD,z|2,0")


IN_KILOGRAMS = ["m,b,y|1 kg,2,.5|5 kg,1,.7|9 kg,4,.2", "m,b,y|kg,,|1,2,.5|5,1,.7|9,4,.2"]
IN_KILOGRAMS += ["m (kg),b,y|1,2,.5|5,1,.7|9,4,.2"]
NEW_IN_UNITS = ["m,b|3 {},2", "m,b|3{0},2|4{0},2", "m,b|{},|3,2|4,2", "m [{}],b|3,2", "m/{},b|3,2"]


@pytest.mark.parametrize("training", IN_KILOGRAMS)
@pytest.mark.parametrize("new", NEW_IN_UNITS)
def test_another_unit_is_refused_and_another_spelling_passes(training, new):
    model = model_of(training)
    with pytest.raises(InputError, match=r"m is in lb here, but the model was trained on kg"):
        answers(model, new.format("lb"))
    for spelling in ("kg", "KG", "千克"):
        assert answers(model, new.format(spelling))[:1] == pytest.approx(model.predict([[3, 2]]))


def test_one_cell_in_another_unit_is_refused_and_milli_is_not_mega():
    with pytest.raises(InputError, match="in g here"):
        answers(model_of(IN_KILOGRAMS[0]), "m,b|3,2|4 kg,2|500 g,2")
    with pytest.raises(InputError, match="in MW here"):
        answers(model_of("p,y|1 mW,.5|5 mW,.7"), "p|3 MW|4 MW")


def test_percent_signs_mean_what_the_model_s_unit_meant():
    model = model_of("w,b,y|%,,|10,2,.5|50,1,.7|90,4,.2")
    assert answers(model, "w,b|30%,2") == answers(model, "w,b|30,2")


def test_the_model_s_classes_decide_which_spellings_are_one():
    model = model_of("metal,y|Sn,.5|SN,.7|Na,.2|Lead,.9|Sn,.4|Na,.1")
    first, second, sodium, lead, also_lead = answers(model, "metal|Sn|SN|Na|Lead|LEAD")
    assert len({first, second, sodium, lead}) == 4 and lead == also_lead
    (note,) = predicted(model_of("gas,y|Co,.5|Ni,.7|Co,.1"), "gas,b|Co,1|CO,2").notes
    assert note.startswith("Row 2: gas") and "letter case" in note


def test_only_guesses_about_the_model_s_own_columns_are_mentioned():
    model = model_of("a,y|0.01,.5|5,.7|9,.2")
    (note,) = predicted(model, "id,a,z|1,<0.5,1.5|2,3,oops|3,4,2.5|4,2,3.5|5,1,1").notes
    assert "“<0.5” in row 1" in note


def test_warnings_name_the_columns_behind_a_derived_or_transformed_input():
    table = table_of("w,c,age,y|1,2,3,.5|2,5,7,.7|3,4,28,.2")
    table = with_step(table, derivation(table, "ratio", "w / c"))
    table = with_step(table, Transformation(column="age")).with_roles(ignore=["w", "c"])
    model = model_of(table)
    found = predicted(model, "W,c,age|1,0,7|9,1,7|1,2,0")
    assert [(each.cause, each.columns) for each in found.input_warnings if each.columns] == [
        ("outside", ("W", "c")),
        ("missing", ("W", "c")),
        ("undefined", ("age",)),
    ]
    assert "ratio = w / c cannot be worked out" in found.notes[1] and "log" in found.notes[2]
    with pytest.raises(InputError, match="Column c holds text"):
        answers(model, "w,c,age|1,wet,7|2,dry,7")


def test_newest_first_rows_are_answered_in_their_own_order():
    rows = [f"2025-05-{day:02},{day * 7 % 5}.5,{day * 3 % 7}.5" for day in range(1, 13)]
    model = model_of("|".join(["date,u,y", *rows]), lags=2)
    forwards = answers(model, "|".join(["date,u,y", *rows]))
    backwards = predicted(model, "|".join(["date,u,y", *rows[::-1]]))
    np.testing.assert_array_equal(backwards.as_array()[::-1], forwards)
    assert np.isfinite(forwards[2:]).all() and "backwards" in backwards.notes[0]
    with_word = answers(model, "|".join(["date,u,y", *rows[::-1], "undated,1.5,0.5"]))
    assert with_word[:10] == forwards[:1:-1]


def test_unnamed_rows_may_still_have_their_one_hot_columns():
    rows = [f"{row}.5,{row % 4},{row % 2},{1 - row % 2}" for row in range(8)]
    model = model_of("|".join(rows))
    assert answers(model, "2.5,1,0,1|3.5,2,1,0") == answers(model, "2.5,1|3.5,2")


def test_more_rows_than_the_limit_allows_at_once_are_predicted_in_batches(monkeypatch):
    model = model_of("kind,a,y|oak,1,.5|ash,5,.7|elm,9,.2|oak,2,.1")
    new = "|".join(["kind,a", *(f"{kind},{a}" for a in range(1, 9) for kind in ("oak", "elm"))])
    at_once = answers(model, new)
    monkeypatch.setattr(predicting, "CELLS_AT_ONCE", 20)
    monkeypatch.setattr("annsim.data.coding.MAX_CELLS", 20)
    assert answers(model, new) == pytest.approx(at_once, abs=1e-12)


IN_PERCENT = ["w,b,y|%,,|10,2,.5|50,1,.7|90,4,.2", "w (%),b,y|10,2,.5|50,1,.7|90,4,.2"]
IN_PERCENT += ["w (%),b,y|10%,2,.5|50%,1,.7|90%,4,.2", "w (%),b,y|10%,2,.5|50,1,.7|90,4,.2"]


@pytest.mark.parametrize("training", IN_PERCENT)
@pytest.mark.parametrize("new", ["w (%),b,y|50%,1,.7|90%,4,.2", "w (%),b,y|50,1,.7|90,4,.2"])
def test_percentages_with_or_without_signs_are_put_on_the_model_s_scale(training, new):
    model = model_of(training)
    expected = np.array(answers(model, training)[1:])
    assert answers(model, new) == pytest.approx(expected)
    assert predicting.predict(model, table_of(new)).as_array() == pytest.approx(expected)


@pytest.mark.parametrize("training", IN_PERCENT[1:])
@pytest.mark.parametrize("cell", ["50%", "50"])
def test_own_test_rows_are_put_on_the_scale_of_the_table_s_percentages(training, cell):
    table = with_test_rows(table_of(training), table_of(f"w (%),b,y|{cell},3,.4|{cell},5,.3"))
    assert table.columns[0].values[3] == table.columns[0].values[1]


def test_a_workbook_s_fractions_under_a_percent_heading_are_not_divided_again():
    model = model_of(IN_PERCENT[2])
    assert answers(model, "w (%),b|0.5,1") == answers(model, "w (%),b|50%,1")


def test_a_row_under_other_names_is_refused_for_its_names():
    with pytest.raises(InputError, match="no column heat"):
        answers(model_of("heat,b,y|1,2,.5|5,1,.7|9,4,.2"), "Temperature,Pressure|50,3")
