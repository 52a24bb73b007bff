"""What a student should hear before handing in: the questions that would earn nothing."""

from annsim.homework.edits import assignment_of, work_of
from annsim.homework.goals import goal_outcome
from annsim.homework.numbers import readings_of
from annsim.homework.wording import question_label
from annsim.i18n import _, listing
from annsim.project.lessons.variants import variant_of
from annsim.project.project import Project
from annsim.project.values.assignment import GoalQuestion, NumberQuestion


def unfinished_work(project: Project) -> list[str]:
    """A sentence for the questions without an answer, and one for each goal that is not met."""
    assignment, work = assignment_of(project), work_of(project)
    unanswered, unmet = [], []
    for place, question in enumerate(assignment.questions):
        title, answer = question_label(place), work.answer_to(question).strip()
        if isinstance(question, GoalQuestion):
            outcome = goal_outcome(question, variant_of(assignment, work.number), project)
            if not outcome.is_met:
                unmet.append(_("{title}. {caption}").format(title=title, caption=outcome.sentence))
        elif not (readings_of(answer) if isinstance(question, NumberQuestion) else answer):
            unanswered.append(title)
    sentence = _("Not answered: {questions}.").format(questions=listing(unanswered))
    return [sentence, *unmet] if unanswered else unmet
