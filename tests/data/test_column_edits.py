"""Renaming, inserting and deleting columns, and carrying the user's work over to a new reading."""

import pytest

from annsim.data import column_edits
from annsim.data.carrying_over import carried_over, is_reading_of
from annsim.data.column import Column
from annsim.data.readers.read import read
from annsim.data.readers.source import DataFile, ReadOptions
from annsim.data.steps.apply import derivation, with_step
from annsim.data.steps.kinds import Correction, ExcludedRows
from annsim.data.typed_cells import table_with
from annsim.errors import InputError

TEXT = "a,b,c,y\n" + "".join(
    f"{i * 7 % 11 + 1},{i % 3 + 1},{i % 4}.5,{i * i}.5\n" for i in range(12)
)


def table_of(text=TEXT, **options):
    return read(DataFile("mixes", text), ReadOptions(**options)).table


@pytest.fixture
def edited():
    table = with_step(table_of(), Correction(column="a", rows=(2,), cells=(9.0,)))
    table = with_step(table, derivation(table, "ratio", "a / b"))
    return column_edits.with_transform(table, ["ratio"], "log")


def names_of(table):
    return [column.name for column in table.columns]


def test_steps_follow_a_renamed_column(edited):
    table = column_edits.with_column_named(edited, "a", "fly ash", "kg")
    table = table_with(table, 0, {0: ["8"]})
    assert table.column("fly ash").title == "fly ash (kg)"
    assert table.column("ratio").values[[0, 2]].tolist() == [8, 3]
    with pytest.raises(InputError, match="already"):
        column_edits.with_column_named(table, "b", "y", "")


def test_a_deleted_column_takes_its_steps_with_it(edited):
    table = column_edits.without_columns(edited, ["b"])
    assert names_of(table) == ["a", "c", "y"] and table.steps == edited.steps[:1]
    assert names_of(column_edits.without_columns(edited, ["ratio"])) == ["a", "b", "c", "y"]


def test_a_column_is_inserted_where_it_is_asked_for_among_derived_ones(edited):
    assert names_of(column_edits.with_column_inserted(edited, 4)) == [
        *"ab",
        "ratio",
        "c",
        "x1",
        "y",
    ]


def test_a_column_that_becomes_classes_loses_its_transform(edited):
    table = column_edits.with_changed_columns(edited, ["ratio"], Column.as_category)
    assert table.column("ratio").is_text and table.steps == edited.steps[:2]


def test_all_work_is_carried_over_to_a_reading_of_the_same_rows(edited):
    edited = with_step(edited.with_roles(["c"]), ExcludedRows(rows=(4,)))
    table, lost = carried_over(table_of(), edited, table_of(categories=("b",)))
    assert not lost and table.steps == edited.steps and table.column("b").is_text
    assert [column.name for column in table.targets] == ["c"]


def test_steps_on_rows_are_never_put_on_other_rows(edited):
    first = table_of(last_row=12)
    edited = with_step(first, ExcludedRows(rows=(4,)))
    table, lost = carried_over(first, edited, table_of(first_row=3))
    assert table.n_rows == first.n_rows and not table.steps and lost == ["Exclude row 5"]


def test_a_table_is_told_from_another_file_of_the_same_name_and_shape(edited):
    assert is_reading_of(table_of(), edited.turned_round())
    assert not is_reading_of(table_of(TEXT.replace(".5", ".6")), edited)
