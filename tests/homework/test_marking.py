"""Marking a class, and its gradebook."""

import json
import shutil
import zipfile

import pytest
from python_calamine import CalamineWorkbook

import annsim
from annsim import cli
from annsim.data.writer import save_rows
from annsim.homework import edits
from annsim.homework.hand_ins import read_roster
from annsim.i18n import set_language
from tests.homework.classroom import LAB, begun, finished, make_class, number_of


@pytest.fixture(scope="module")
def classroom(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    roster, marks, flags = make_class(folder)
    save_rows(folder / "roster.csv", [["学号", "姓名"], *roster])
    return folder, marks, flags


def sheets_of(path):
    book = CalamineWorkbook.from_path(str(path))
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    }


def edit_gradebook(path, change):
    """Save a workbook again with other cells on its first sheet, as a spreadsheet would."""
    import xlsxwriter

    sheets = sheets_of(path)
    change(next(iter(sheets.values())))
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, cells in enumerate(rows):
                sheet.write_row(at, 0, cells)


def test_a_class_of_sixty_gets_exactly_the_expected_gradebook(classroom, tmp_path, capsys):
    folder, marks, flags = classroom
    book = tmp_path / "marks.xlsx"
    options = ["-o", str(book), "--roster", str(folder / "roster.csv"), "--json"]
    assert cli.run(["mark", LAB, str(folder), *options]) == 0
    found = json.loads(capsys.readouterr().out)
    assert {each["number"]: each["marks"] for each in found["students"]} == marks
    assert {(each["kind"], each["number"]) for each in found["flags"]} == flags

    sheets = sheets_of(book)
    expected = [
        [
            number,
            f"学生{n}",
            *("" if mark is None else mark for mark in own),
            sum(filter(None, own)),
        ]
        for n, (number, own) in enumerate(marks.items())
    ]
    assert [row[:9] for row in sheets["Marks"][1:]] == expected
    rates = [row[3] for row in sheets["Questions"][1:]]
    assert rates == pytest.approx([52 / 57, 52 / 57, 52 / 57, 53 / 57, 53 / 57, 0])


def test_a_zip_of_zips_is_marked_like_the_folder(classroom, tmp_path):
    folder, marks, _flags = classroom
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as outer:
        for path in folder.glob("*.annsim"):
            with outer.open(f"{path.stem}.zip", "w") as stream, zipfile.ZipFile(stream, "w") as own:
                own.write(path, path.name)
            outer.writestr(f"__MACOSX/._{path.name}", b"\0")
    found = annsim.mark(LAB, tmp_path / "class.zip", roster=folder / "roster.csv")
    assert {each["number"]: each["marks"] for each in found["students"]} == marks


@pytest.fixture
def few(classroom, tmp_path):
    """A folder with the work of the students 13 to 15, who got everything right."""
    (tmp_path / "few").mkdir()
    for student in (13, 14, 15):
        shutil.copy(next(classroom[0].glob(f"{number_of(student)}-*")), tmp_path / "few")
    return tmp_path / "few"


def test_a_second_marking_keeps_what_the_lecturer_typed(few, tmp_path):
    book = tmp_path / "marks.xlsx"
    annsim.mark(LAB, few, book)

    def mark_by_hand(rows):
        rows[1][7], rows[2][2], rows[3][7] = 1.5, 0, 2
        for cells, own in zip(rows, ["Comment", "late", "", ""], strict=True):
            cells.append(own)
        rows[1:] = rows[:0:-1]
        rows.insert(0, ["Term 1"])

    edit_gradebook(book, mark_by_hand)
    next(few.glob(f"{number_of(15)}-*")).unlink()
    begun(number_of(14)).save(next(few.glob(f"{number_of(14)}-*")))
    set_language("zh_CN")
    try:
        annsim.mark(LAB, few, book)
    finally:
        set_language("en")
    found = annsim.mark(LAB, few, book)
    assert [each["marks"] for each in found["students"]] == [
        [1, 1, 2, 2, 2, 1.5],
        [0] * 6,
        [None] * 5 + [2],
    ]
    assert [row[-1] for row in sheets_of(book)["Marks"]] == ["Comment", "late", "", ""]


def test_a_workbook_that_is_not_this_gradebook_is_left_alone(few, tmp_path):
    save_rows(tmp_path / "own.xlsx", [["x"], [1.0]])
    annsim.mark(LAB, few, tmp_path / "marks.xlsx")
    for homework, path in ((LAB, tmp_path / "own.xlsx"), ("lab-rbf", tmp_path / "marks.xlsx")):
        before = path.read_bytes()
        with pytest.raises(annsim.InputError, match="not a gradebook of this homework"):
            annsim.mark(homework, few, path)
        assert path.read_bytes() == before


def test_names_stay_text_and_numbers_keep_their_zeros(tmp_path):
    finished("007", "=1+1").save(tmp_path / "a.annsim")
    save_rows(tmp_path / "roster.xlsx", [["Student ID", "Name"], [7.0, ""], [8.0, "<r>Bo</r>"]])
    annsim.mark(LAB, tmp_path, tmp_path / "marks.xlsx", tmp_path / "roster.xlsx")
    rows = sheets_of(tmp_path / "marks.xlsx")["Marks"]
    assert [row[:3] for row in rows[1:]] == [["007", "=1+1", 1], ["8", "<r>Bo</r>", ""]]


def test_a_lecturer_who_widens_a_tolerance_afterwards_accuses_nobody(few):
    homework = annsim.load(LAB)
    assignment = edits.assignment_of(homework)
    first, *others = assignment.questions
    assignment = assignment.but(questions=(*others, first.but(tolerance=0.1)))
    found = annsim.mark(homework.but(lesson=homework.lesson.but(assignment=assignment)), few)
    assert [flag["number"] for flag in found["flags"]] == [None]
    assert [each["marks"] for each in found["students"]] == [[1, 2, 2, 2, None, 1]] * 3


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("学号,姓名\n0012,张三\n0345,李四\n", "gbk"),
        (
            "2027 春季名单\n\n序号,姓名,学号,班级\n1,张三,0012,自动化1班\n2,李四,0345,自动化1班\n",
            "utf-8-sig",
        ),
        ("Name;E-mail;Student ID\r\n张三;a1@x.edu;0012\r\n李四;b2@x.edu;0345\r\n;;\r\n", "utf-16"),
        ("0012\t张三\n0345\t李四\n", "utf-8"),
    ],
)
def test_a_roster_is_read_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "roster.csv").write_bytes(text.encode(encoding))
    assert read_roster(tmp_path / "roster.csv") == [("0012", "张三"), ("0345", "李四")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a,b,who\n1,20,x\n2,30,y\n", "Which column"), ("id,name\n1,a\n2,b\n01,c\n", "twice")],
)
def test_an_unclear_roster_is_refused(tmp_path, text, cause):
    (tmp_path / "roster.csv").write_text(text)
    with pytest.raises(annsim.InputError, match=cause):
        read_roster(tmp_path / "roster.csv")


def test_bad_input_names_its_cause(tmp_path):
    with pytest.raises(annsim.InputError, match="nothing to mark"):
        annsim.mark(LAB, tmp_path)
    with pytest.raises(annsim.InputError, match="not a homework"):
        annsim.mark("bp-curve", tmp_path)
    with pytest.raises(annsim.InputError, match="no folder"):
        annsim.mark(LAB, tmp_path / "absent")
