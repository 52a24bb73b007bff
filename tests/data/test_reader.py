"""Files as people save them must read like the clean one."""

import datetime

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from annsim.data.reader import as_table, read_table
from annsim.errors import InputError

NAMES = ["温度", "load", "kind", "yield"]
ROWS = [
    [20.5, 1200.0, "soft", -0.25],
    [21.25, 980.0, "hard", 0.5],
    [19.0, 1450.5, "soft", 0.125],
    [23.75, 1010.0, "firm", -1.5],
    [18.5, 2300.0, "hard", 0.75],
    [22.0, 760.0, "soft", 1.25],
]


def text(separator=",", number=str, end="\n", before=(), after_header=(), after=(), tail=""):
    rows = [[cell if isinstance(cell, str) else number(cell) for cell in row] for row in ROWS]
    header, *body = (separator.join(row) + tail for row in [NAMES, *rows])
    return end.join([*before, header, *after_header, *body, *after]) + end


def read(tmp_path, content, **reading):
    path = tmp_path / "data.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, **reading)


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


FULL_WIDTH = str.maketrans("0123456789.-", "０１２３４５６７８９．－")
AS_SAVED = {
    "gbk": text().encode("gbk"),
    "utf-16": text("\t").encode("utf-16"),
    "bom": text().encode("utf-8-sig"),
    "crlf": text(end="\r\n"),
    "bare cr": text(end="\r"),
    "semicolons": text(";"),
    "blanks": text("   "),
    "spaces after commas": text(", "),
    "decimal commas": text(";", lambda number: str(number).replace(".", ",")),
    "quoted decimal commas": text(",", lambda number: f'"{number}"'.replace(".", ",")),
    "european thousands": text(";", european),
    "thousands": text(",", lambda number: f'"{number:,}"'),
    "percent": text(",", lambda number: f"{number * 100}%"),
    "full width": text(",", lambda number: str(number).translate(FULL_WIDTH)),
    "units in the cells": text(",", lambda number: f"{number} kg/m3"),
    "unicode minus": text(",", lambda number: str(number).replace("-", "−")),
    "trailing minus": text(",", lambda number: f"{-number}-" if number < 0 else str(number)),
    "full stop": text().replace("soft,1.25", "soft.,1.25"),
    "title": text(before=["Trial results, May", "", "Lab 3,,,"]),
    "excel's separator hint": text(";", before=["sep=;"]),
    "units": text(after_header=["°C,N,,%"]),
    "empty rows": text(after_header=["", ",,,"], after=[",,,", ""]),
    "trailing separators": text(tail=",,"),
    "total": text(after=["Total,7700.5,,0.875"]),
    "remark": text(after=["", "Measured twice"]),
    "case and spaces": text().replace("hard,0.75", " HARD ,0.75"),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, form):
    clean = read(tmp_path, text())
    assert [column.name for column in clean.columns] == NAMES
    assert clean.column("load").values.tolist() == [row[1] for row in ROWS]
    assert read(tmp_path, AS_SAVED[form]).columns == clean.columns


def test_a_workbook_is_read_from_the_sheet_that_has_the_data(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Cover").write("A1", "Results of 2026")
        sheet = book.add_worksheet("Trials")
        sheet.write("B1", "Trial results")
        for offset, row in enumerate([[*NAMES, "day"], *ROWS]):
            sheet.write_row(2 + offset, 1, row)
        dates = [datetime.date(2026, 5, day) for day in range(1, 7)]
        sheet.write_column(3, 5, dates, book.add_format({"num_format": "yyyy-mm-dd"}))
    table = read_table(tmp_path / "book.xlsx")
    assert table.columns[:4] == read(tmp_path, text()).columns
    assert (table.column("day").kind, table.column("day").role) == ("date", "ignored")
    with pytest.raises(InputError, match="the sheets are Cover, Trials"):
        read_table(tmp_path / "book.xlsx", sheet="Sheet1")


def test_a_grade_with_a_minus_is_not_a_negative_number(tmp_path):
    table = read(tmp_path, "grade,y\n1,5\n2-,3\n2,4\n1-,7\n3,2\n2-,6\n")
    assert table.column("grade").labels == ("1", "1-", "2", "2-", "3")


def test_a_file_with_no_header_keeps_its_first_row(tmp_path):
    table = read(tmp_path, text().split("\n", 1)[1])
    assert (table.n_rows, table.has_names, table.columns[0].values[0]) == (6, False, 20.5)


def test_the_header_and_the_orientation_can_be_overruled(tmp_path):
    assert read(tmp_path, "1,2\n3,4\n5,6\n", header=1).column("2").values.tolist() == [4, 6]
    assert read(tmp_path, "x,1,2,4\ny,5,6,8\n", transpose=True).column("y").values[2] == 8


def test_missing_marks_and_one_stray_word_leave_a_column_numeric(tmp_path):
    table = read(tmp_path, "a,b\n1.5,1\n?,3\nNA,2\n#N/A,7\nbroken,4\n2.5,9\n4,8\n")
    assert np.array_equal(table.column("a").values, [1.5, *[np.nan] * 4, 2.5, 4], equal_nan=True)
    assert "“broken” in row 5" in table.notes[0]


def test_row_numbers_and_names_are_not_inputs(tmp_path):
    rows = [f"{i},sample {i},{i * i % 7},{i / 3}" for i in range(1, 9)]
    table = read(tmp_path, "\n".join(["n,label,x,y", *rows]))
    assert [column.role for column in table.columns] == ["ignored", "ignored", "input", "target"]


def test_counting_numbers_are_the_input_when_there_is_no_other(tmp_path):
    table = read(tmp_path, "x,y\n" + "".join(f"{i},{i * i}\n" for i in range(9)))
    assert [column.role for column in table.columns] == ["input", "target"]


def test_an_ambiguous_comma_is_asked_about_and_can_be_settled(tmp_path):
    content = "a;b\n1,250;3\n2,500;5\n"
    with pytest.raises(InputError, match="1,250 could mark decimals or thousands"):
        read(tmp_path, content)
    assert read(tmp_path, content, decimal=",").column("a").values[0] == 1.25
    assert read(tmp_path, content, decimal=".").column("a").values[0] == 1250


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows of data"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cells"),
        ('a,b\n1,2\n3,"4\n6,7\n', "quotation marks from row 3"),
        (bytes(range(256)) * 4, "not a table"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


def test_a_damaged_workbook_is_refused(tmp_path):
    (tmp_path / "book.xlsx").write_bytes(b"PK\x03\x04 and no more")
    with pytest.raises(InputError, match="damaged"):
        read_table(tmp_path / "book.xlsx")


def test_a_data_frame_reads_like_its_file(tmp_path):
    assert as_table(pd.DataFrame(ROWS, columns=NAMES)).columns == read(tmp_path, text()).columns


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("as-saved/西瓜数据集3.0.csv", (17, 10)),
        ("as-saved/棉花产量预测.xlsx", (18, 7)),
        ("as-saved/蚜虫DATA6.xls", (12, 23)),
        ("as-saved/adaline-learning-set.txt", (824, 9)),
        ("regression/auto-mpg.data", (398, 9)),
        ("timeseries/dryer.dat", (1000, 2)),
        ("timeseries/gas-furnace-cr-line-ends.csv", (296, 2)),
    ],
)
def test_real_files_have_the_shape_that_their_sources_state(shared_data, name, shape):
    table = read_table(shared_data / name)
    assert (table.n_rows, len(table.columns)) == shape
