"""Each question in words, which follow from what it is marked by."""

import numpy as np

from annsim.analysis.scores.titles import SCORE_TITLES, SHARES
from annsim.analysis.unit_numbering import Units
from annsim.homework.numbers import WEIGHT_SYMBOLS
from annsim.i18n import N_, _, listing, ngettext, paragraph_of
from annsim.notation import symbol
from annsim.project.lessons.variants import variant_of
from annsim.project.project import Project
from annsim.project.values.assignment import (
    AnyQuestion,
    GoalQuestion,
    HomeworkAssignment,
    NumberQuestion,
    Quantity,
)
from annsim.project.values.words import in_current_language

KIND_TITLES = {"number": N_("A number"), "goal": N_("A goal"), "written": N_("Written")}
SUBSET_TITLES = {"training": N_("training rows"), "validation": N_("validation rows")}
SUBSET_TITLES["test"] = N_("test rows")
QUANTITIES = {
    "n": N_("the net input {n} of {part}"),
    "a": N_("the output {a} of {part}"),
    "e": N_("the error e of {part}"),
    "δ": N_("the local gradient δ of {part}"),
    "next": N_("the new state of {part}"),
    "w": N_("the weight {part}, before any change"),
    "Δw": N_("the change Δw of the weight {part}"),
    "w + Δw": N_("the new value of the weight {part}"),
    "g": N_("the gradient g of the weight {part}"),
}


def question_label(place: int) -> str:
    return _("Question {number}").format(number=place + 1)


def points_text(points: float) -> str:
    return ngettext("{points:g} point", "{points:g} points", 1 if points == 1 else 2).format(
        points=points
    )


def question_text(assignment: HomeworkAssignment, question: AnyQuestion) -> str:
    """The lecturer's prompt, and then exactly what is asked for."""
    return paragraph_of(
        filter(None, [in_current_language(question.prompt), task_text(assignment, question)])
    )


def task_text(assignment: HomeworkAssignment, question: AnyQuestion) -> str:
    """What a number or a goal question asks for. A written question has only its prompt."""
    if isinstance(question, NumberQuestion):
        start = variant_of(assignment, "")
        return paragraph_of([_number_text(Units(start), question), *_conventions(start, question)])
    return _goal_text(question) if isinstance(question, GoalQuestion) else ""


def _number_text(units: Units, question: NumberQuestion) -> str:
    quantity = question.quantity
    sentence = _("In step {step}, find {quantity}, to within {tolerance}.")
    if quantity.row is not None:
        sentence = _("In step {step}, for row {row}, find {quantity}, to within {tolerance}.")
    return sentence.format(
        step=quantity.after_steps + 1,
        row=(quantity.row or 0) + 1,
        quantity=_(QUANTITIES[quantity.symbol]).format(
            part=_part_name(units, quantity), n=symbol("n"), a=symbol("a")
        ),
        tolerance=np.format_float_positional(question.tolerance, trim="-"),
    )


def _conventions(start: Project, question: NumberQuestion) -> list[str]:
    """What the answer hangs on, and neither the rule's formula nor its settings would tell."""
    quantity = question.quantity
    follows_a_change = quantity.after_steps > 0 or quantity.symbol in ("Δw", "w + Δw")
    if follows_a_change and start.stage.settings().get("mc"):
        return [_("Step 1 has no earlier step to keep, so take mc = 0 in it.")]
    return []


def _part_name(units: Units, quantity: Quantity) -> str:
    """The name of the neuron or the weight, or "?" if the network no longer has it."""
    if quantity.symbol not in WEIGHT_SYMBOLS:
        return units.name(quantity.place) if quantity.place < units.count else "?"
    entries = (entry for entry in units.entries() if entry.place == quantity.place)
    return next((units.entry_name(entry) for entry in entries), "?")


def _goal_text(question: GoalQuestion) -> str:
    sentence = _("Hand in a network with {score} {sign} {bound} on the {rows}.").format(
        score=_(SCORE_TITLES[question.score]),
        sign="≥" if question.is_higher_better else "≤",
        bound=f"{100 * question.bound:g}%" if question.score in SHARES else f"{question.bound:g}",
        rows=_(SUBSET_TITLES[question.subset]),
    )
    size = ngettext(
        "It may have {count:,} neuron, not counting the inputs.",
        "It may have up to {count:,} neurons, not counting the inputs.",
        question.most_neurons,
    )
    limits = [size.format(count=question.most_neurons)] if question.most_neurons else []
    if question.rules:
        limits.append(_("The rules allowed: {rules}.").format(rules=listing(question.rules)))
    return paragraph_of([sentence, *limits])
