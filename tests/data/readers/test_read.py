"""Files as people save them must read like the clean one."""

import csv
import datetime
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from annsim.data.cells import parse_number
from annsim.data.dataset import Dataset
from annsim.data.missing_notes import gap_counts
from annsim.data.parsing import read_column
from annsim.data.readers import read as reader
from annsim.data.readers.read import as_table, read_table
from annsim.data.readers.source import DataFile, ReadOptions
from annsim.data.sequences.lags import with_lags
from annsim.data.writer import save_csv
from annsim.errors import InputError
from annsim.project.file import load
from annsim.project.project import Project
from tests.data.readers.test_damage import repacked

FILES = Path(__file__).parent / "files"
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
    "utf-16 without a bom": text("\t").encode("utf-16-le"),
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
    "chinese points": text(",", lambda number: str(number).replace(".", "。")),
    "one chinese point": text().replace("1.25", "1。25"),
    "units in the cells": text(",", lambda number: f"{number} kg/m3"),
    "unicode minus": text(",", lambda number: str(number).replace("-", "−")),
    "trailing minus": text(",", lambda number: f"{-number}-" if number < 0 else str(number)),
    "full stop": text().replace("soft,1.25", "soft.,1.25"),
    "title": text(before=["Trial results, May", "", "Lab 3,,,"]),
    "excel's separator hint": text(";", before=["sep=;"]),
    "units": text(after_header=["°C,N,,%"]),
    "units of 1": text(after_header=["°C,N,,1"]),
    "dashes for units": text(after_header=["-,-,,-"]),
    "a title with commas": text(before=["Trials, May, lab 3, Li", ""]),
    "settings above": text(before=["rate,100,gain,2", "by,Li,on,Monday", ""]),
    "every other row empty": text(end="\r\r\n", after_header=["°C,N,type,%"]),
    "a title above blanks": text(" ", before=["Results of the trials in May"]),
    "comments above blanks": "# Trials\n# of the first week in May\n# " + text(" "),
    "fortran's exponents": text(" ", lambda number: f"{number:.6E}".replace("E", "D")),
    "mean and spread": text(after=["Mean,1283,,0.15", "SD,550,,0.9", "Max,2300,,1.25"]),
    "a second header": text(after_header=["temperature,P,type,Y"]),
    "a header of groups above": text(before=["Settings,,,Result"]),
    "names in two rows": text().replace("温度,load,kind,yield", "温度,Setting,,yield\n,load,kind,"),
    "the header again": text().replace("23.75", ",".join(NAMES) + "\n23.75"),
    "blank rows above": text(before=["", ""]),
    "empty columns": text(",,"),
    "tabs and blanks": text(" \t "),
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
    assert without_units(read(tmp_path, AS_SAVED[form])) == clean.columns


def without_units(table):
    return tuple(column.but(unit="", is_fraction=False) for column in table.columns)


@pytest.mark.parametrize(
    ("content", "titles"),
    [
        (AS_SAVED["units"], "温度 (°C), load (N), kind, yield (%)"),
        (text(after_header=["(°C),[N],-,1"]), "温度 (°C), load (N), kind, yield"),
        (text(after_header=["T,P,k,Y", "°C,kN,,"]), "温度 (°C), load (kN), kind, yield"),
        ("a,b\n1.5 mm,2\n2.5 mm,3\n", "a (mm), b"),
        ("a (mm),b\nmm,%\n1.5,2%\n2.5,3%\n", "a (mm), b"),
        ("age,mix,,y\n(d),sand,ash,MPa\n1,2,3,4\n5,6,7,9\n", "age (d), sand, ash, y (MPa)"),
    ],
)
def test_units_reach_the_titles_and_leave_the_names_bare(tmp_path, content, titles):
    assert ", ".join(column.title for column in read(tmp_path, content).columns) == titles


def test_units_survive_a_chosen_first_row_lags_and_saving_the_model_alone(tmp_path):
    table = with_lags(read(tmp_path, AS_SAVED["units"], first_row=3), {"load": [1]})
    Project(data=Dataset.prepare(table)).save(tmp_path / "p.annsim", model_only=True)
    title_of = load(tmp_path / "p.annsim").data.table.title_of
    assert [title_of(name) for name in ("load(k-1)", "yield", "n")] == [
        "load(k-1) (N)",
        "yield (%)",
        "n",
    ]


@pytest.mark.parametrize("n_rows", [497, 499, 1200])
def test_a_long_file_is_read_like_a_short_one_across_its_parts(tmp_path, n_rows):
    rows = [f"{row / 4},{row % 7}" for row in range(n_rows)]
    rows[450] += ",,"
    lines = ["a,b", "mm,N", *rows[:480], "a,b", "mm,N", *rows[480:], "Total,9", "Max,9"]
    found = reader.read(DataFile("pasted", "\n".join(lines)), ReadOptions())
    assert found.table.column("a").values.tolist() == [row / 4 for row in range(n_rows)]
    cells = found.body.cells_of("b")
    assert list(cells) == cells[:] == [str(row % 7) for row in range(n_rows)]
    for at in (495, 496, 497):
        assert read(tmp_path, "\n".join(["a,b", *rows[:at], "", "", "c,d", *rows])).n_rows == at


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


def test_the_first_and_last_rows_can_be_overruled(tmp_path):
    ends = "kind,y\nfirst,lost\na,1\nb,2\na,4\nTotal,9\n"
    assert read(tmp_path, ends).n_rows == 3
    assert read(tmp_path, ends, first_row=2, last_row=6).n_rows == 5
    two = "a,b\n1,2\n3,4\n5,7\n\nc,d\n10,20\n30,40\n"
    assert read(tmp_path, two, last_row=4).column("b").values.tolist() == [2, 4, 7]
    assert read(tmp_path, two, header=6).column("d").values.tolist() == [20, 40]


def test_a_column_reads_the_same_in_bulk_as_cell_by_cell():
    cells = ["1.234,5", "-0,25", "7,1%", "1,5E3", " 3,5 ", "(2,5)", "５,５", "12 €", "10³", "1e999"]
    expected = [1234.5, -0.25, 0.071, 1500, 3.5, -2.5, 5.5, 12, None, None]
    assert [parse_number(cell, ",") for cell in cells] == expected
    np.testing.assert_array_equal(read_column("a", cells, None).values, np.array(expected, float))


def test_missing_marks_and_one_stray_word_leave_a_column_numeric(tmp_path):
    table = read(tmp_path, "a,b\n1.5,1\n?,3\nNA,2\n#N/A,7\nbroken,4\n2.5,9\n4,8\n")
    assert np.array_equal(table.column("a").values, [1.5, *[np.nan] * 4, 2.5, 4], equal_nan=True)
    assert "“broken” in row 5" in table.guesses[0].sentence
    assert "b has no value in rows 1, 3." in read(tmp_path, "a,b\n1,\n5,2\n3,#N/A\n9,7\n").notes[0]


def test_row_numbers_and_names_are_not_inputs(tmp_path):
    rows = [f"{i},sample {i},{i * i % 7},{i / 3}" for i in range(1, 9)]
    table = read(tmp_path, "\n".join(["n,label,x,y", *rows]))
    assert [column.role for column in table.columns] == ["ignored", "ignored", "input", "target"]


def test_counting_numbers_are_the_input_when_there_is_no_other(tmp_path):
    table = read(tmp_path, "x,y\n" + "".join(f"{i},{i * i}\n" for i in range(9)))
    assert [column.role for column in table.columns] == ["input", "target"]


@pytest.mark.parametrize(
    ("content", "by_comma", "by_point"),
    [
        ("a;b\n1,250;3\n2,500;5\n", 1.25, 1250),
        ("a;b\n1.250;3\n980;5\n", 1250, 1.25),
        ("level\n1,5\n2,25\n3,5\n", 1.5, 1),
    ],
)
def test_an_ambiguous_mark_is_asked_about_and_can_be_settled(tmp_path, content, by_comma, by_point):
    with pytest.raises(InputError, match=r"could mark decimals or .*--decimal"):
        read(tmp_path, content)
    assert read(tmp_path, content, decimal=",").columns[0].values[0] == by_comma
    assert read(tmp_path, content, decimal=".").columns[0].values[0] == by_point


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("water content  sand  fc 28", ["water content", "sand", "fc 28"]),
        ("Temp (C) Load [N] y", ["Temp (C)", "Load [N]", "y"]),
        ("water content sand strength", ["x1", "x2", "x3"]),
    ],
)
def test_blanks_within_names_never_shift_them_onto_other_columns(tmp_path, header, names):
    table = read(tmp_path, header + "\n1.5 2 3\n2.5 3 4\n3.5 4 9\n")
    assert [column.name for column in table.columns] == names and table.n_rows == 3


def test_ids_day_numbers_remarks_and_constants_are_not_taken_for_the_target(tmp_path):
    rows = [f"{i * 7 % 11},{46000 + 2 * i},{i * 5 % 11},{i / 3},20,ok" for i in range(8)]
    table = read(tmp_path, "\n".join(["SampleID,Date,acid,rate,room,备注", *rows]))
    roles = ["ignored", "ignored", "input", "target", "input", "ignored"]
    assert [column.role for column in table.columns] == roles


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows of data"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3 has 3 cells"),
        ('a,b\n1,2\n3,"4\n6,7\n', "quotation marks from line 3"),
        (bytes(range(256)) * 4, "not a table"),
        ('[{"a":1,"y":2},\n{"a":3,"y":5}]', "not a table"),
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
    frame = pd.DataFrame(ROWS, columns=NAMES)
    assert (as_table(frame["load"]).n_rows, as_table(frame.iloc[0]).n_rows) == (6, 1)


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_each_kind_of_workbook_reads_like_the_clean_file_whatever_it_is_called(tmp_path, suffix):
    book = FILES / f"trials.{suffix}"
    assert without_units(read_table(book)) == read(tmp_path, text()).columns
    assert read(tmp_path, book.read_bytes()).columns == read_table(book, sheet=2).columns


def test_text_that_is_called_a_workbook_is_read_as_text(tmp_path):
    (tmp_path / "export.xls").write_text(text("\t"), "utf-8")
    assert read_table(tmp_path / "export.xls").columns == read(tmp_path, text()).columns


def test_a_cell_merged_down_holds_for_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:A2", "age")
        sheet.merge_range("B1:C1", "mix")
        sheet.write_row("B2", ["sand", "water"])
        for top, age in ((2, 7), (4, 28)):
            sheet.merge_range(top, 0, top + 1, 0, age)
        for row in range(2, 6):
            sheet.write_row(row, 1, [row / 2, row / 3])
    table = read_table(tmp_path / "book.xlsx")
    assert [column.name for column in table.columns] == ["age", "sand", "water"]
    assert table.column("age").values.tolist() == [7, 7, 28, 28]


def test_a_cell_merged_down_in_an_ods_file_does_too(tmp_path):
    def span(_name, xml):
        cell = rb"<table:table-cell( [^>]*><text:p>soft<)"
        return re.sub(cell, rb'<table:table-cell table:number-rows-spanned="2"\1', xml, count=1)

    kinds = read(tmp_path, repacked((FILES / "trials.ods").read_bytes(), span)).column("kind")
    assert [kinds.text_at(row) for row in range(4)] == ["soft", "soft", "soft", "firm"]


def test_a_long_cover_durations_and_formulas_without_results(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet().write_column("A1", ["Notes", *[None] * 1500, "end"])
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["after", "a", "y"])
        for row in range(1, 5):
            sheet.write(row, 0, row / 2, book.add_format({"num_format": "[h]:mm"}))
            sheet.write(row, 1, row * row)
            sheet.write_formula(row, 2, "=1+1", None, "")
    table = read_table(tmp_path / "book.xlsx")
    assert (table.column("after").kind, table.column("after").text_at(2)) == ("date", "36:00:00")
    assert "no saved result" in table.notes[0]


@pytest.mark.parametrize(
    "day", ["2026-05-0{}", "{}/5/2026", "2026年5月{}日", "0{} May 2026", "9:0{}"]
)
def test_dates_are_known_however_they_are_spelled_and_are_not_inputs(tmp_path, day):
    header, *rows = text(";").splitlines()
    dated = [f"day;{header}", *(f"{day.format(i % 3 + 1)};{row}" for i, row in enumerate(rows))]
    first, *rest = read(tmp_path, "\n".join(dated)).columns
    assert (first.kind, first.role) == ("date", "ignored")
    assert tuple(rest) == read(tmp_path, text()).columns


def test_a_first_row_with_a_stray_word_or_only_categories_is_not_taken_for_names(tmp_path):
    assert read(tmp_path, "4.5,oops,1,7\n2.5,3,4,1\n1.5,2,8,2\n3.5,6,2,2\n").n_rows == 4
    assert read(tmp_path, "sun,yes\nrain,no\nsun,yes\nrain,yes\n").n_rows == 4


def test_the_separator_the_encoding_and_a_column_s_kind_can_be_overruled(tmp_path):
    assert read(tmp_path, "1,5\n2,5\n", separator="tab").columns[0].values.tolist() == [1.5, 2.5]
    assert read(tmp_path, "溫度,y\n1,2\n".encode("big5"), encoding="big5").columns[0].name == "溫度"
    content = "lab,dose,y\n1,low,2\n2,low,3\n1,4,5\n"
    table = read(tmp_path, content, categories=["LAB"], numbers=["dose"])
    assert table.column("lab").labels == ("1", "2") and table.column("dose").values[2] == 4
    with pytest.raises(InputError, match="no column labs"):
        read(tmp_path, content, categories=["labs"])


def test_a_transposed_table_may_have_a_title(tmp_path):
    lines = [",".join(map(str, cells)) for cells in zip(NAMES, *ROWS, strict=True)]
    table = read(tmp_path, "\n".join(["Trials", "", *lines]), transpose=True)
    assert table.columns == read(tmp_path, text()).columns


@pytest.mark.parametrize(
    ("names", "targets"),
    [("y,x1,x2", ["y"]), ("x1,y1,y2", ["y1", "y2"]), ("class,a,b", ["class"]), ("x,y,z", ["z"])],
)
def test_the_target_is_guessed_from_the_names(tmp_path, names, targets):
    assert [c.name for c in read(tmp_path, f"{names}\n1,5,2\n7,3,9\n").targets] == targets


def test_filled_inputs_and_left_out_rows_are_counted(tmp_path):
    table = read(tmp_path, "a,b,y\n1,,2\n?,4,\n3,NA,5\n2,2,2\n")
    assert [sentence[-3:] for sentence in gap_counts(table)] == [": 1", ": 2"]


def test_text_that_we_write_is_no_formula_and_reads_back_the_same(tmp_path):
    words = ["=1+1", "+cmd", "-x", "@sum", "'=kept", "'plain", "a,b"]
    save_csv(tmp_path / "out.csv", [["=name", "y"], *([word, -1.5] for word in words)])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        written = list(csv.reader(stream))
    assert not any(row[0][0] in "=+-@" for row in written) and written[1][1] == "-1.5"
    column = read_table(tmp_path / "out.csv").column("=name")
    assert [column.text_at(row) for row in range(len(words))] == words


def test_an_input_that_never_changes_is_named(tmp_path):
    rows = [f"{x},5,{x * x}" for x in (0.5, 1.5, 2.25, 3, 7, 9)]
    (tmp_path / "flat.csv").write_text("\n".join(["a,pressure,y", *rows]))
    (guess,) = read_table(tmp_path / "flat.csv").guesses
    assert (guess.kind, guess.columns) == ("constant_input", ("pressure",))
