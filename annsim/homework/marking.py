"""Marking a class. Every mark is worked out from the lecturer's file and the student's number."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from annsim.data.column import plain
from annsim.errors import InputError
from annsim.homework.edits import assignment_in, work_of
from annsim.homework.flags import Flag, Traits, alterations, borrowings, check_same_start, traits_of
from annsim.homework.goals import goal_outcome
from annsim.homework.hand_ins import HandIn, is_unreadable_archive
from annsim.homework.numbers import WorkedSteps, is_right
from annsim.i18n import _, listing
from annsim.job_control import JobControl
from annsim.project.lessons.variants import student_key, variant_of
from annsim.project.project import Project
from annsim.project.values.assignment import (
    AnyQuestion,
    GoalQuestion,
    HomeworkAssignment,
    NumberQuestion,
)

PASS_SHARE = 0.5  # of a question's points


@dataclass
class MarkedStudent:
    """One line of the gradebook. Its dictionaries are by the key of the question."""

    number: str
    name: str
    file: str = ""  # "" if no file of the student's could be read
    answers: dict[int, str] = field(default_factory=dict)
    remarks: dict[int, str] = field(default_factory=dict)  # the right number, or the score reached
    automatic: dict[int, float] = field(default_factory=dict)
    manual: dict[int, float] = field(default_factory=dict)  # the lecturer's, which overrule those
    own_cells: dict[str, Any] = field(default_factory=dict)  # by the lecturer's own headings

    @property
    def marks(self) -> dict[int, float]:
        """The marks so far. A written answer has none until the lecturer gives it."""
        return self.automatic | self.manual

    @property
    def total(self) -> float:
        return math.fsum(self.marks.values())


@dataclass
class MarkedClass:
    """A class's marks, and whatever the lecturer should look at."""

    assignment: HomeworkAssignment
    students: list[MarkedStudent]
    flags: list[Flag]

    def flags_of(self, student: MarkedStudent) -> list[Flag]:
        return [flag for flag in self.flags if flag.number == student.number]

    def pass_rate(self, question: AnyQuestion) -> float | None:
        """Of those who handed in, the share with half its points or more, once all are marked."""
        marks = [each.marks.get(question.key) for each in self.students if each.file]
        given = [mark >= PASS_SHARE * question.points for mark in marks if mark is not None]
        return sum(given) / len(given) if given and None not in marks else None

    def as_json(self) -> dict[str, Any]:
        questions = self.assignment.questions
        students = [
            {"number": each.number, "name": each.name, "file": each.file or None}
            | {"marks": [each.marks.get(question.key) for question in questions]}
            | {"total": each.total}
            for each in self.students
        ]
        return {
            "questions": [
                {"kind": each.kind, "points": each.points, "pass_rate": self.pass_rate(each)}
                for each in questions
            ],
            "students": students,
            "flags": [flag._asdict() for flag in self.flags],
        }


def mark_class(
    assignment: HomeworkAssignment,
    files: Iterable[HandIn],
    roster: Sequence[tuple[str, str]] = (),
    control: JobControl | None = None,
) -> MarkedClass:
    """Mark every file. A bad one is flagged, and stops nothing. `control` is told the count."""
    control = control or JobControl()
    by_student: dict[str, list[tuple[MarkedStudent, Traits]]] = {}
    unread: list[Flag] = []
    other_files: list[str] = []
    for count, (name, project, problem) in enumerate(files, 1):
        control.check()
        if project is None and not problem:
            other_files.append(name)
        elif project is None:
            unread.append(Flag("damaged", None, name, problem))
        elif problem := _why_not_this_homework(assignment, project):
            unread.append(Flag("other", None, name, problem.format(file=name)))
        else:
            marked = _mark_file(assignment, name, project)
            by_student.setdefault(student_key(marked[0].number), []).append(marked)
        control.report(count)
    if not (by_student or unread or any(map(is_unreadable_archive, other_files))):
        raise InputError(_("There is no .annsim file there, so there is nothing to mark."))

    listed = {student_key(number): MarkedStudent(number, name) for number, name in roster}
    listed_names = {plain(name) for _number, name in roster if name}
    students, flags, traits = dict(listed), [], []
    for key in sorted(by_student, key=lambda key: (len(key), key)):
        student, own_traits = max(by_student[key], key=lambda each: _worth(each[0]))
        if known := listed.get(key):
            student.number = max(known.number, student.number, key=len)  # with its leading zeros
            name = plain(student.name)
            if name != plain(known.name) and name in listed_names:
                sentence = _("It has the name {name}, which the roster gives another number.")
                sentence = sentence.format(name=student.name)
                flags.append(Flag("unlisted", student.number, student.file, sentence))
            student.name = known.name or student.name
        elif roster:
            sentence = _("The number {number} is not on the roster.").format(number=student.number)
            flags.append(Flag("unlisted", student.number, student.file, sentence))
        if len(by_student[key]) > 1:
            flags.append(_doubled(student, [each.file for each, _traits in by_student[key]]))
        students[key] = student
        traits.append((student.number, student.file, own_traits))
    check_same_start(traits)
    flags += [flag._replace(number=_owner(flag.file or "", students)) for flag in unread]
    flags += _unopened(other_files, students)
    flags += _missing(other_files, students, {flag.number for flag in flags})
    flags += [*alterations(traits), *borrowings(assignment, traits)]
    return MarkedClass(assignment, list(students.values()), flags)


def _why_not_this_homework(assignment: HomeworkAssignment, project: Project) -> str:
    own = assignment_in(project)
    if own is None or own.key != assignment.key:
        return _("{file} is not this homework.")
    return "" if student_key(work_of(project).number) else _("{file} has no student's number.")


def _mark_file(
    assignment: HomeworkAssignment, name: str, project: Project
) -> tuple[MarkedStudent, Traits]:
    work = work_of(project)
    student = MarkedStudent(work.number, work.name, name)
    steps = WorkedSteps(variant_of(assignment, work.number))
    exact: dict[int, float] = {}
    for question in assignment.questions:
        key, answer = question.key, work.answer_to(question).strip()
        student.answers[key] = answer
        if isinstance(question, NumberQuestion):
            exact[key] = steps.value_of(question.quantity)
            if math.isfinite(exact[key]):
                student.automatic[key] = question.points * is_right(question, answer, steps)
                student.remarks[key] = _("The right answer is {number:.6g}.").format(
                    number=exact[key]
                )
            else:
                student.automatic[key] = question.points
                student.remarks[key] = _("This variant has no answer, so the points are given.")
        elif isinstance(question, GoalQuestion):
            is_met, student.remarks[key] = goal_outcome(question, steps.start, project)
            student.automatic[key] = question.points * is_met
        elif not answer:
            student.automatic[key] = 0.0
    wrong = {key for key in exact if not student.automatic[key]}
    return student, traits_of(assignment, steps.start, project, exact, wrong)


def _worth(student: MarkedStudent) -> tuple[float, int]:
    """How a student's files are ranked: by their points, and then by how much is written."""
    return student.total, sum(map(len, student.answers.values()))


def _doubled(student: MarkedStudent, files: list[str]) -> Flag:
    sentence = _("{count} files have this number: {files}. The best, {file}, is marked.")
    words = {"count": len(files), "files": listing(files), "file": student.file}
    return Flag("doubled", student.number, student.file, sentence.format(**words))


def _unopened(files: list[str], students: dict[str, MarkedStudent]) -> Iterator[Flag]:
    """The archives that annsim cannot open, but for those of students who have been marked."""
    marked = {each.number for each in students.values() if each.file}
    sentence = _("annsim opens no archive but a zip. Unpack {file} there, and mark again.")
    for name in filter(is_unreadable_archive, files):
        if (number := _owner(name, students)) not in marked:
            yield Flag("other", number, name, sentence.format(file=name))


def _missing(
    other_files: list[str], students: dict[str, MarkedStudent], flagged: set[str | None]
) -> Iterator[Flag]:
    """The students who have no project and no flag yet, with any other file of theirs."""
    by_owner = {_owner(name, students): name for name in other_files}
    for student in students.values():
        if not student.file and student.number not in flagged:
            sentence, name = _("Nothing was handed in."), by_owner.get(student.number)
            if name is not None:
                sentence = _("There is {file}, but no .annsim file to mark.").format(file=name)
            yield Flag("missing", student.number, name, sentence)


def _owner(file: str, students: dict[str, MarkedStudent]) -> str | None:
    """The number of the student who has it in a file's name, if any has."""
    name = plain(file)
    words = re.findall(r"[a-z0-9]+", name) + re.findall(r"\d+", name)
    known = [word for word in words if student_key(word) in students]
    return students[student_key(max(known, key=len))].number if known else None
