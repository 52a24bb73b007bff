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
from annsim.project.edits import setup
from annsim.project.project import Project
from annsim.project.values.assignment import StudentWork
from tests.homework.classroom import LAB, answered, begun, finished, make_class, number_of, tampered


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
    assert rates == pytest.approx([52 / 57, 52 / 57, 52 / 57, 53 / 57, 53 / 57, ""])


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


def test_a_comment_with_no_heading_is_kept_and_a_row_of_means_is_no_student(few, tmp_path):
    annsim.mark(LAB, few, book := tmp_path / "marks.xlsx")

    def add_own(rows):
        rows[2].append("See me")
        rows.append(["Mean", "", 1, 1, 2, 2, 2, "#DIV/0!"])

    edit_gradebook(book, add_own)
    assert len(annsim.mark(LAB, few, book)["students"]) == 3
    assert [row[-1] for row in sheets_of(book)["Marks"]] == ["Remark", "", "See me", ""]
    edit_gradebook(book, lambda rows: rows.append(rows[1]))
    with pytest.raises(annsim.InputError, match="twice"):
        annsim.mark(LAB, few, book)


def flags_in(found):
    return [(flag["kind"], flag["number"]) for flag in found["flags"]]


@pytest.mark.parametrize("lab", ["lab-adaline", "lab-competitive"])
def test_honest_students_who_end_at_the_same_weights_are_not_accused(lab, tmp_path):
    given, ends = annsim.load(lab), set()
    for number in map(str, range(1, 41)):
        trained = edits.with_student(given, number, "").train()
        trained.save(tmp_path / f"{number}.annsim")
        ends.add(trained.weights.tobytes())
    assert len(ends) < 40 and flags_in(annsim.mark(lab, tmp_path)) == []


def test_of_two_files_with_equal_points_the_one_with_the_essay_is_marked(tmp_path):
    done = finished("5")
    answered(done, [*list(done.work.answers.values())[:5], ""]).save(tmp_path / "a.annsim")
    done.save(tmp_path / "b.annsim")
    assert annsim.mark(LAB, tmp_path)["students"][0]["file"] == "b.annsim"


def test_a_classmate_s_number_under_one_s_own_name_is_flagged(tmp_path):
    begun("1", "Bo").save(tmp_path / "a.annsim")
    begun("3", "Chen Wei").save(tmp_path / "b.annsim")
    save_rows(tmp_path / "r.csv", [["ID", "Name"], ["1", "Ann"], ["2", "Bo"], ["3", "陈伟"]])
    found = annsim.mark(LAB, tmp_path, roster=tmp_path / "r.csv")
    assert flags_in(found) == [("unlisted", "1"), ("missing", "2")]


def test_a_class_is_not_marked_by_a_student_s_file_or_from_another_start(few):
    with pytest.raises(annsim.InputError, match="work of 00240013"):
        annsim.mark(min(few.iterdir()), few)
    changed = setup.with_settings(annsim.load(LAB), {"lr": 0.2})
    lesson = edits.homework_draft(changed)
    assert "cannot be marked" in edits.start_note(changed, lesson.assignment)
    with pytest.raises(annsim.InputError, match="marks would be wrong"):
        annsim.mark(changed.but(lesson=lesson), few)


def test_a_homework_that_is_saved_again_in_another_language_has_the_same_start(few):
    set_language("zh_CN")
    try:
        trained = annsim.load(LAB).train(epochs=3)
    finally:
        set_language("en")
    lesson = edits.homework_draft(trained)
    assert edits.start_note(trained, lesson.assignment) == ""
    assert flags_in(annsim.mark(edits.for_students(trained.but(lesson=lesson)), few)) == []


def test_a_hand_in_of_any_other_kind_of_project_stops_nothing(tmp_path):
    given = annsim.load("lab-generalisation")  # whose goal allows any rule and size
    others = ["hopfield-memory", "lab-competitive", "lab-perceptron", "control-pid", "elman-memory"]
    others += ["simulated-annealing", "bam"]
    projects = [Project(), given.but(data=None), *map(annsim.load, others)]
    for number, project in enumerate(projects, 1):
        own = project.but(lesson=given.lesson, work=StudentWork(number=str(number)))
        own.save(tmp_path / f"{number}.annsim")
    found = annsim.mark(given, tmp_path)
    assert [each["total"] for each in found["students"]] == [0] * len(projects)


def test_a_workbook_that_is_not_this_gradebook_is_left_alone(few, tmp_path):
    save_rows(tmp_path / "own.xlsx", [["x"], [1.0]])
    annsim.mark(LAB, few, tmp_path / "marks.xlsx")
    for homework, path in ((LAB, tmp_path / "own.xlsx"), ("lab-rbf", tmp_path / "marks.xlsx")):
        before = path.read_bytes()
        with pytest.raises(annsim.InputError, match="left as it is"):
            annsim.mark(homework, few, path)
        assert path.read_bytes() == before
        annsim.mark(homework, few, path, force=True)
        assert path.with_suffix(".previous.xlsx").read_bytes() == before


def test_what_a_lecturer_added_to_a_gradebook_outlasts_any_number_of_markings(few, tmp_path):
    path = tmp_path / "marks.xlsx"
    annsim.mark(LAB, few, path)
    with zipfile.ZipFile(path, "a") as book:
        book.writestr("xl/worksheets/attendance.xml", "<worksheet/>")
    edited = path.read_bytes()
    for _marking in range(3):
        annsim.mark(LAB, few, path)
    assert (tmp_path / "marks.previous.xlsx").read_bytes() == edited
    assert (tmp_path / "marks.previous_3.xlsx").exists()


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

    tampered(min(few.iterdir()), lambda it: it["lesson"]["assignment"]["questions"].pop())
    found = annsim.mark(homework.but(lesson=homework.lesson.but(assignment=assignment)), few)
    assert flags_in(found) == [("altered", None), ("altered", number_of(13))]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("学号,姓名\n0012,张三\n0345,李四\n", "gbk"),
        (
            "2027 春季名单\n\n序号,姓名,学号,班级\n1,张三,0012,自动化1班\n2,李四,0345,自动化1班\n",
            "utf-8-sig",
        ),
        ("Name;E-mail;Student ID\r\n张三;a1@x.edu;0012\r\n李四;b2@x.edu;0345\r\n;;\r\n", "utf-16"),
        ("序号,学 号,姓 名\n1,0012,张三\n2,0345,李四\n,任课教师签名：,\n", "utf-8"),
        ('学号,姓名\n\'0012,张三\n="0345",李四\n合计,2人\n', "utf-8"),
        ("0012\t张三\n0345\t李四\n", "utf-8"),
    ],
)
def test_a_roster_is_read_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "roster.csv").write_bytes(text.encode(encoding))
    assert read_roster(tmp_path / "roster.csv") == [("0012", "张三"), ("0345", "李四")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,who\n1,20,x\n2,30,y\n", "Which one column"),
        ("学号,姓名,学号,姓名\n01,a,03,c\n02,b,04,d\n", "Which one column"),
        ("Candidate,Midterm,Name\n1001,71,a\n1002,82,b\n", "Which one column"),
        ("id,name\n1,a\n2,b\n01,c\n", "twice"),
        ("学号,姓名\n2.02301E+11,a\n2.02302E+11,b\n", "rounded"),
    ],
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


def test_work_that_cannot_be_opened_is_not_called_nothing(tmp_path):
    save_rows(
        tmp_path / "roster.csv", [["学号", "姓名"], *([f"10{n}", f"学生{n}"] for n in range(1, 5))]
    )
    (folder := tmp_path / "class").mkdir()
    begun("101").save(folder / "101.annsim")
    for name in (
        "101.rar",
        "101.docx",
        "１０２学生.rar",
        "103-report.docx",
        "late.7z",
        "notes.txt",
    ):
        (folder / name).write_bytes(b"Rar!")
    zipped = shutil.make_archive(tmp_path / "class", "zip", folder)
    for source in (folder, zipped):
        found = annsim.mark(LAB, source, roster=tmp_path / "roster.csv")
        assert {(flag["kind"], flag["number"], flag["file"]) for flag in found["flags"]} == {
            ("other", "102", "１０２学生.rar"),
            ("other", None, "late.7z"),
            ("missing", "103", "103-report.docx"),
            ("missing", "104", None),
        }


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
@pytest.mark.parametrize("name", ["101李小龙.annsim", "101毛毛.annsim"])
def test_a_name_in_a_zip_is_read_without_being_told_its_encoding(tmp_path, name, encoding):
    begun("101").save(tmp_path / "own.annsim")
    raw, path = name.encode(encoding), tmp_path / "class.zip"
    stand_in = ".annsim".rjust(len(raw), "x")
    with zipfile.ZipFile(path, "w") as archive:
        archive.write(tmp_path / "own.annsim", stand_in)
    path.write_bytes(path.read_bytes().replace(stand_in.encode(), raw))
    assert annsim.mark(LAB, path)["students"][0]["file"] == name
