"""The gradebook: a workbook of a class's marks, which also keeps what the lecturer has typed.

A hidden sheet says what each column is, and which marks were automatic. So a second marking can
tell the lecturer's own marks and columns from the rest, however the rows have been sorted.
"""

import io
from collections.abc import Iterable, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

from annsim.data.cells import Cell, cell_text, is_blank, typed_number
from annsim.data.readers.source import ZIP_MAGIC
from annsim.data.readers.workbook import Workbook
from annsim.data.writer import is_workbook, write_cell, write_text
from annsim.errors import InputError
from annsim.files import read_bytes, replacing
from annsim.homework.flags import FLAG_TITLES, Flag
from annsim.homework.marking import MarkedClass, MarkedStudent
from annsim.homework.wording import KIND_TITLES, question_label, question_text
from annsim.i18n import _, listing
from annsim.outputs import unused_name_beside
from annsim.project.lessons.variants import student_key

LEGEND = "annsim"  # the name of the hidden sheet
FIRST_MARK = 2  # the column, after the number and the name
CENTRED = 13  # the width of a column of numbers
MIDDLE: dict[str, object] = {"align": "center", "valign": "top"}
HEADING = {"bold": True, "bottom": 1}


def check_gradebook_name(path: Path) -> None:
    if not is_workbook(path):
        raise InputError(_("A gradebook is a workbook, so end its name with .xlsx."))


def _name_for_previous(path: Path) -> Path:
    """A new file for a gradebook's last version. An older one may hold a lecturer's sheets."""
    previous = path.with_suffix(".previous.xlsx")
    return unused_name_beside(previous) if previous.exists() else previous


def save_gradebook(marked: MarkedClass, path: Path) -> None:
    """Write the gradebook. Call `take_manual_marks` first, or those in an older one are lost."""
    import xlsxwriter

    check_gradebook_name(path)
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        n_questions = len(marked.assignment.questions)
        widths = [16, 16, *[CENTRED] * (n_questions + 1), 22, 32]
        marks = _add_sheet(book, _("Marks"), mark_rows(marked), widths)
        for row, student in enumerate(marked.students, 1):  # so that a total follows a typed mark
            cells = xlsxwriter.utility.xl_range(row, FIRST_MARK, row, FIRST_MARK + n_questions - 1)
            marks.write_formula(
                row, FIRST_MARK + n_questions, f"=SUM({cells})", None, student.total
            )
        widths = [14, 12, CENTRED, CENTRED, 90]
        questions = _add_sheet(book, _("Questions"), _question_rows(marked), widths)
        questions.set_column(3, 3, CENTRED, book.add_format(MIDDLE | {"num_format": "0%"}))
        _add_sheet(book, _("Answers"), _answer_rows(marked), [16, 16, 14, 60, 50])
        _add_sheet(book, _("Flags"), flag_rows(marked), [16, 16, 18, 36, 90])
        _add_sheet(book, LEGEND, _legend_rows(marked), []).hide()
    if path.is_file():
        with replacing(_name_for_previous(path)) as stream:
            stream.write(read_bytes(path))
    with replacing(path) as stream:
        stream.write(packed.getbuffer())


def _add_sheet(book: Any, name: str, rows: Iterable[Sequence[Cell]], widths: list[int]) -> Any:
    """A sheet that prints one page wide, with its headings on every page."""
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    headings, *body = rows
    for place, heading in enumerate(headings):
        width = widths[place] if place < len(widths) else 16
        look = MIDDLE if width == CENTRED else {"valign": "top", "text_wrap": True}
        sheet.set_column(place, place, width, book.add_format(look))
        write_text(sheet, 0, place, cell_text(heading), book.add_format(look | HEADING))
    for row, cells in enumerate(body, 1):
        for place, cell in enumerate(cells):
            write_cell(sheet, row, place, cell)
    return sheet


def _columns(marked: MarkedClass) -> dict[str, str]:
    """The headings of the sheet of marks, by what the columns hold."""
    questions = enumerate(marked.assignment.questions)
    columns = {"number": _("Student number"), "name": _("Student's name")}
    columns |= {f"question {each.key}": question_label(place) for place, each in questions}
    return columns | {"total": _("Total points"), "flags": _("Flags"), "file": _("File")}


def mark_rows(marked: MarkedClass) -> Iterable[Sequence[Cell]]:
    """The sheet of marks: its headings, and a row for each student."""
    own = list(dict.fromkeys(heading for each in marked.students for heading in each.own_cells))
    yield [*_columns(marked).values(), *own]
    for each in marked.students:
        marks = [each.marks.get(question.key) for question in marked.assignment.questions]
        kinds = listing(dict.fromkeys(_(FLAG_TITLES[flag.kind]) for flag in marked.flags_of(each)))
        yield [
            each.number,
            each.name,
            *marks,
            each.total,
            kinds,
            each.file,
            *map(each.own_cells.get, own),
        ]


def _question_rows(marked: MarkedClass) -> Iterable[Sequence[Cell]]:
    yield [_("Question"), _("Kind"), _("Points in all"), _("Pass rate"), _("Wording")]
    for place, each in enumerate(marked.assignment.questions):
        text = question_text(marked.assignment, each)
        yield [
            question_label(place),
            _(KIND_TITLES[each.kind]),
            each.points,
            marked.pass_rate(each),
            text,
        ]


def _answer_rows(marked: MarkedClass) -> Iterable[Sequence[Cell]]:
    yield [
        _("Student number"),
        _("Student's name"),
        _("Question"),
        _("Student's answer"),
        _("Remark"),
    ]
    for each in marked.students:
        for place, question in enumerate(marked.assignment.questions if each.file else ()):
            said = each.answers.get(question.key), each.remarks.get(question.key)
            yield [each.number, each.name, question_label(place), *said]


def flag_rows(marked: MarkedClass) -> Iterable[Sequence[Cell]]:
    """The sheet of flags: its headings, and a row for each flag."""
    names: dict[str | None, str] = {each.number: each.name for each in marked.students}
    yield [_("Student number"), _("Student's name"), _("Kind"), _("File"), _("Remark")]
    for kind, number, file, sentence in marked.flags:
        yield [number, names.get(number), _(FLAG_TITLES[kind]), file, sentence]


def _legend_rows(marked: MarkedClass) -> Iterable[Sequence[Cell]]:
    yield ["homework", marked.assignment.key, None, None]
    yield from (["column", role, heading] for role, heading in _columns(marked).items())
    for each in marked.students:
        for key, mark in each.automatic.items():
            if key not in each.manual:
                yield ["automatic", f"question {key}", student_key(each.number), mark]


def take_manual_marks(marked: MarkedClass, path: Path) -> None:
    """Bring the lecturer's own marks and columns from an earlier gradebook, if there is one.

    Raises an `InputError` for any other file, which must not be replaced.
    """
    check_gradebook_name(path)
    if not path.is_file():
        return
    headings, rows, automatic = _read(marked, path)
    students = {student_key(each.number): each for each in marked.students}
    known, seen = {*students, *(key for _role, key in automatic)}, set()
    for cells in rows:
        by_role = {role: cells.pop(heading, None) for role, heading in headings.items()}
        number, name = cell_text(by_role["number"]), cell_text(by_role["name"])
        key, manual = student_key(number), {}
        if key not in known and not any(map(str.isdigit, key)):
            continue  # a row of the lecturer's own, such as the means
        if key in seen:
            message = _("{file} lists the number {number} twice.")
            raise InputError(message.format(file=path.name, number=number))
        seen.add(key)
        for place, question in enumerate(marked.assignment.questions):
            cell = by_role.get(role := f"question {question.key}")
            if is_blank(cell):
                continue
            if (mark := typed_number(cell)) is None:
                message = _("In {file}, the mark of {number} for {question} is not a number.")
                raise InputError(
                    message.format(file=path.name, number=number, question=question_label(place))
                )
            if mark != automatic.get((role, key)):
                manual[question.key] = mark
        if key not in students and (manual or not all(map(is_blank, cells.values()))):
            marked.students.append(students.setdefault(key, MarkedStudent(number, name)))
            sentence = _("There is no file now, but what you had typed is kept.")
            marked.flags.append(Flag("missing", number, None, sentence))
        if key in students:
            students[key].manual, students[key].own_cells = manual, cells


def gradebook_in(path: Path, homework_key: str) -> Workbook | None:
    """The workbook in a file, if it is a gradebook of this homework."""
    raw = read_bytes(path) if path.is_file() else b""
    book = Workbook(raw, path.name) if raw.startswith(ZIP_MAGIC) else None
    legend = book.read(LEGEND)[1] if book and LEGEND in book.sheets else []
    return book if legend and legend[0][:2] == ["homework", homework_key] else None


def _read(
    marked: MarkedClass, path: Path
) -> tuple[dict[str, str], list[dict[str, Cell]], dict[tuple[str, str], Cell]]:
    """A gradebook's headings by role, its rows by heading, and its automatic marks."""
    book = gradebook_in(path, marked.assignment.key)
    legend = book.read(LEGEND)[1] if book else []
    headings = {str(row[1]): str(row[2]) for row in legend if row[0] == "column"}
    if book is None or not {"number", "name"} <= set(headings):
        message = _(
            "{file} is not a gradebook of this homework, so it is left as it is; "
            "choose another name."
        )
        raise InputError(message.format(file=path.name))
    automatic = {
        (str(row[1]), cell_text(row[2])): row[3] for row in legend if row[0] == "automatic"
    }
    for sheet in book.sheets:
        rows = book.read(sheet)[1]
        for top, cells in enumerate(rows):  # the lecturer may have put a title above them
            if set(headings.values()) <= set(found := list(map(cell_text, cells))):
                return headings, _by_heading(found, rows[top + 1 :]), automatic
    message = _("{file} must keep the headings {headings}, so that your marks can be read.")
    raise InputError(message.format(file=path.name, headings=listing(headings.values())))


def _by_heading(headings: list[str], rows: Sequence[Sequence[Cell]]) -> list[dict[str, Cell]]:
    """Each row's cells by heading. A column with none, or with a repeated one, gets its own."""
    places: dict[str, int] = {}
    for place, heading in enumerate(headings):
        if heading or not all(is_blank(row[place]) for row in rows):
            name = heading or _("Remark")
            names = chain([name], (f"{name} {n}" for n in count(2)))
            places[next(each for each in names if each not in places)] = place
    return [{heading: row[place] for heading, place in places.items()} for row in rows]
