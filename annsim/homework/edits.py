"""Edits to a homework: the lecturer's, and a student's."""

import unicodedata
import uuid

from annsim.errors import InputError
from annsim.homework.goals import scores_on_offer
from annsim.i18n import _
from annsim.project.faults import check_trainable
from annsim.project.lessons.experiments import with_lesson_start
from annsim.project.lessons.starts import slider_settings, starting_point
from annsim.project.lessons.variants import (
    have_same_variants,
    student_key,
    variant_of,
    with_example_weights,
)
from annsim.project.project import Project
from annsim.project.runs.past_runs import settings_of
from annsim.project.values.assignment import (
    MOST_RECORDS,
    GoalQuestion,
    HomeworkAssignment,
    NumberQuestion,
    Quantity,
    Question,
    RecordedFigure,
    StudentWork,
    WrittenQuestion,
)
from annsim.project.values.lesson import Lesson
from annsim.project.values.recipe import recipe_name


def assignment_in(project: Project) -> HomeworkAssignment | None:
    """The project's assignment, if it is a homework."""
    assignment = project.lesson and project.lesson.assignment
    return assignment if assignment and assignment.start else None


def assignment_of(project: Project) -> HomeworkAssignment:
    """The project's assignment. Raises an `InputError` if it has none."""
    if (assignment := assignment_in(project)) is None:
        raise InputError(_("The project is not a homework; set one from the Lessons menu."))
    return assignment


def work_of(project: Project) -> StudentWork:
    return project.work or StudentWork()


def is_arithmetic_covered(project: Project) -> bool:
    """Whether the project is a student's variant of a homework that hides the next step."""
    assignment = assignment_in(project)
    return bool(assignment and assignment.covers_arithmetic and work_of(project).number)


def homework_draft(project: Project) -> Lesson:
    """The project's lesson, with an assignment that starts from the project as it stands.

    A student's variant is never made the start: while a number is typed in, the old start stays.
    """
    lesson, old = project.lesson or Lesson(), assignment_in(project)
    if old and work_of(project).number:
        return lesson
    check_trainable(project)
    assignment = old or HomeworkAssignment(key=uuid.uuid4().hex)
    # The lesson's own start goes, as it may hold the weights of a solution.
    return lesson.but(start=None, assignment=assignment.but(start=starting_point(project)))


def start_note(project: Project, draft: HomeworkAssignment) -> str:
    """What the lecturer must know of where a draft of the project's homework starts, or ""."""
    if (old := assignment_in(project)) is None:
        return ""
    if work_of(project).number:
        return _("The start stays as it was. To change it, first clear the student number.")
    if have_same_variants(old, draft):
        return ""
    return _(
        "The start will be your changed network, data or settings. Work on the earlier file cannot "
        "be marked with this one; to keep that start, cancel and press Restore."
    )


def with_new_question(assignment: HomeworkAssignment, kind: str) -> HomeworkAssignment:
    """Add a "number", "goal" or "written" question that suits the homework's start."""
    key = max((each.key for each in assignment.questions), default=0) + 1
    start = variant_of(assignment, "")
    question: Question = WrittenQuestion(key=key)
    if kind == "number":
        if not start.network.n_units:
            raise InputError(_("This project has no neurons, so no number to ask for."))
        output = Quantity(symbol="n", place=start.network.n_units - 1)
        question = NumberQuestion(key=key, quantity=output)
    elif kind == "goal":
        scores, subsets = scores_on_offer(start)
        if not scores:
            raise InputError(_("A goal needs targets or known classes to score the network on."))
        question = GoalQuestion.checked(key=key, score=scores[0], subset=subsets[-1])
        question = question.but(bound=0.9) if question.is_higher_better else question
    return assignment.but(questions=(*assignment.questions, question))


def for_students(project: Project) -> Project:
    """The file that every student gets. It has no answers, runs or trained weights."""
    assignment = with_example_weights(assignment_of(project))
    # A button that stores a whole project would replace the student's variant with the lecturer's.
    lesson = project.lesson and project.lesson.without_stored_rows().but(assignment=assignment)
    bare = Project(lesson=lesson, notes=project.notes, stickies=project.stickies)
    return with_lesson_start(bare)


def with_student(project: Project, number: str, name: str) -> Project:
    """Say whose work it is. Another number gives another variant, and keeps what was typed."""
    old, number = work_of(project), unicodedata.normalize("NFKC", number)  # no full-width digits
    project = project.but(work=old.but(number=number.strip(), name=name.strip()))
    is_same_variant = student_key(number) == student_key(old.number)
    return project if is_same_variant else with_lesson_start(project)


def with_answer(project: Project, question: Question, text: str) -> Project:
    work = work_of(project)
    return project.but(work=work.but(answers=work.answers | {str(question.key): text}))


def with_analysis(project: Project, text: str) -> Project:
    return project.but(work=work_of(project).but(analysis=text))


def with_record(project: Project, title: str, png: str) -> Project:
    """Add a figure, as a PNG in base64, with the network, the settings and the epoch on show."""
    work, run = work_of(project), project.run
    if len(work.records) == MOST_RECORDS:
        message = _("A lab report holds {count} figures; remove one first.")
        raise InputError(message.format(count=MOST_RECORDS))
    record = RecordedFigure.checked(
        title=title,
        png=png,
        network=project.network.sizes,
        settings=settings_text(project),
        epoch=project.epoch,
        measure=project.stage.rule.measure.title,
        error=run.error if run else None,
    )
    return project.but(work=work.but(records=(*work.records, record)))


def without_record(project: Project, place: int) -> Project:
    work = work_of(project)
    return project.but(work=work.but(records=work.records[:place] + work.records[place + 1 :]))


def settings_text(project: Project) -> str:
    """The rule with those of its settings that the panel shows first, or that were changed."""
    stage, shown = project.stage, settings_of(project)
    usual = stage.of(stage.rule.name).settings()
    main = slider_settings(project)
    names = [
        name for name, value in stage.settings().items() if name in main or value != usual[name]
    ]
    return ", ".join([recipe_name(project.recipe), *(f"{name} = {shown[name]}" for name in names)])
