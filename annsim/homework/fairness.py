"""Trying a homework on sixty variants, to find questions that are trivial, unsolvable or tied."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal

from annsim.analysis.diagnosis.symptoms import hidden_layers
from annsim.errors import InputError
from annsim.homework.goals import goal_outcome
from annsim.homework.numbers import WorkedSteps, is_within
from annsim.homework.wording import question_label
from annsim.i18n import N_, _
from annsim.job_control import JobControl
from annsim.project.edits import setup, wiring
from annsim.project.lessons.variants import variant_of
from annsim.project.project import Project
from annsim.project.runs.trainer import train
from annsim.project.values.assignment import GoalQuestion, HomeworkAssignment, NumberQuestion
from annsim.project.values.recipe import Stage

N_VARIANTS, N_STARTS = 60, 5
SIZE_DIVISORS = 1, 5  # a goal may call for a smaller network
USUAL_RULE = "trainlm"  # which is tried too, for a goal that allows any rule
MOST_ALIKE = 0.5  # the share of a class for which one answer may be right

UnfairKind = Literal[
    "zero", "unmoved", "no_value", "random", "tied", "alike", "met_at_start", "out_of_reach"
]
SENTENCES = {
    "zero": N_(
        "Trivial in {count} of {all} variants: an answer of 0 is within the tolerance. Lower the "
        "tolerance, or ask for another number."
    ),
    "unmoved": N_(
        "Trivial in {count} of {all} variants: the start weight is within the tolerance. Lower the "
        "tolerance, or ask for another number."
    ),
    "no_value": N_("Unsolvable in {count} of {all} variants: that step has no such number."),
    "random": N_(
        "Unsolvable by hand in {count} of {all} variants: it hangs on a random order. Take the "
        "rows in the table's order, or ask for another number."
    ),
    "tied": N_(
        "Tied in {count} of {all} variants: it hangs on a net input or a distance that is just on "
        "a boundary. Either side of the tie is marked right."
    ),
    "alike": N_("One answer is right in {count} of {all} variants, so it can be copied."),
    "met_at_start": N_("Trivial in {count} of {all} variants: the start already meets the goal."),
    "out_of_reach": N_(
        "Unsolved in {count} of {all} variants: neither your settings nor the defaults of the "
        "rules that are allowed reached the goal, from any of five starts."
    ),
}


@dataclass(frozen=True)
class Unfairness:
    """One way in which a question fails some of the variants."""

    place: int  # of the question
    kind: UnfairKind
    count: int

    @property
    def sentence(self) -> str:
        caption = _(SENTENCES[self.kind]).format(count=self.count, all=N_VARIANTS)
        return _("{title}. {caption}").format(title=question_label(self.place), caption=caption)


def try_variants(
    assignment: HomeworkAssignment, control: JobControl | None = None
) -> list[Unfairness]:
    """What is unfair in the variants of the students 1 to 60. `control` is told the count."""
    control = control or JobControl()
    kinds: list[list[UnfairKind]] = [[] for _question in assignment.questions]
    answers: list[list[float]] = [[] for _question in assignment.questions]
    for student in range(N_VARIANTS):
        control.check()
        steps = WorkedSteps(variant_of(assignment, str(student + 1)))
        for place, question in enumerate(assignment.questions):
            if isinstance(question, NumberQuestion):
                answers[place].append(steps.value_of(question.quantity))
                kinds[place] += _faults_of_number(question, steps)
            elif isinstance(question, GoalQuestion):
                kinds[place] += _faults_of_goal(question, steps.start, control)
        control.report(student + 1)
    found = []
    for place, question in enumerate(assignment.questions):
        found += [Unfairness(place, k, kinds[place].count(k)) for k in dict.fromkeys(kinds[place])]
        if isinstance(question, NumberQuestion) and "zero" not in kinds[place]:
            own = answers[place]
            most = max(sum(is_within(question, guess, exact) for exact in own) for guess in own)
            found += [Unfairness(place, "alike", most)] if most > MOST_ALIKE * N_VARIANTS else []
    return found


def rules_tried(assignment: HomeworkAssignment) -> list[str]:
    """The rules that `try_variants` may train by, besides the homework's own."""
    goals = [each for each in assignment.questions if isinstance(each, GoalQuestion)]
    return [name for goal in goals for name in goal.rules or [USUAL_RULE]]


def _faults_of_number(question: NumberQuestion, steps: WorkedSteps) -> Iterator[UnfairKind]:
    quantity = question.quantity
    exact, *nudged = steps.right_answers(quantity)
    if not math.isfinite(exact):
        yield "no_value"
    elif not is_within(question, steps.reseeded.value_of(quantity), exact):
        yield "random"
    elif not all(is_within(question, other, exact) for other in nudged):
        yield "tied"
    elif is_within(question, 0, exact):
        yield "zero"
    elif quantity.symbol in ("w", "w + Δw") and is_within(
        question, steps.start.weights[quantity.place], exact
    ):
        yield "unmoved"


def _faults_of_goal(
    question: GoalQuestion, variant: Project, control: JobControl
) -> Iterator[UnfairKind]:
    if goal_outcome(question.but(rules=()), variant, variant).is_met:
        yield "met_at_start"
    elif solution(question, variant, control) is None:
        yield "out_of_reach"


def solution(
    question: GoalQuestion, variant: Project, control: JobControl | None = None
) -> Project | None:
    """A trained project that meets a goal, if a few plain attempts find one."""
    control = control or JobControl()
    recipes = [variant.recipe, *((Stage.of(name),) for name in question.rules or [USUAL_RULE])]
    for start, divisor, recipe in product(range(N_STARTS), SIZE_DIVISORS, recipes):
        if divisor > 1 and not hidden_layers(variant.network):
            continue
        try:
            attempt = _narrowed(variant, divisor).but(recipe=recipe)
            attempt = setup.with_seed(attempt, start) if start or divisor > 1 else attempt
            trained = train(attempt, lambda _snapshot: control.check())
        except InputError:  # the rule does not suit this network
            continue
        if goal_outcome(question, variant, trained).is_met:
            return trained
    return None


def _narrowed(project: Project, divisor: int) -> Project:
    """The project with the size of each hidden layer divided."""
    for layer in hidden_layers(project.network) if divisor > 1 else ():
        project = wiring.change_layer(project, layer.name, size=math.ceil(layer.size / divisor))
    return project
