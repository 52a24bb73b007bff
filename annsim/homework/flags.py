"""Signs that a handed-in file was altered or borrowed. They are flagged, and change no mark."""

import hashlib
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from annsim.data.column import plain
from annsim.errors import InputError
from annsim.homework.edits import assignment_of, work_of
from annsim.homework.numbers import readings_of
from annsim.homework.wording import question_label
from annsim.i18n import N_, _, listing
from annsim.project.lessons.variants import are_same_rows, have_same_variants
from annsim.project.project import Project
from annsim.project.values.assignment import HomeworkAssignment, NumberQuestion, WrittenQuestion

FlagKind = Literal["missing", "doubled", "damaged", "altered", "borrowed", "unlisted", "other"]
FLAG_TITLES = {
    "missing": N_("missing work"),
    "doubled": N_("doubled"),
    "damaged": N_("damaged"),
    "altered": N_("altered"),
    "borrowed": N_("borrowed"),
    "unlisted": N_("not as on the roster"),
    "other": N_("wrong file"),
}
SHORTEST_COPIED = 60  # bytes of UTF-8: shorter written answers can be alike by chance
FEWEST_COPIED = 2  # wrong numbers that must all be right for one other student
TYPED_SEEDS = 10_000  # a seed below this may well have been typed
MOST_NAMED = 5


class Flag(NamedTuple):
    """Something for the lecturer to look at."""

    kind: FlagKind
    number: str | None  # of the student, if that is known
    file: str | None
    sentence: str


class Version(NamedTuple):
    """A copy of the homework that differs from the lecturer's."""

    questions: str  # a digest of them and of the options
    has_same_start: bool


@dataclass(frozen=True)
class Traits:
    """Digests of a handed-in file's weights and answers, by which copied work is recognised."""

    version: Version | None  # of its copy of the homework, unless that is the lecturer's
    has_own_data: bool
    given_start: str  # a digest of the start weights of the student's variant
    used_start: str  # and one of those that the file's run began from
    trained: str  # a digest of its trained weights, or "" if equal ones would mean nothing
    exact: dict[int, float]  # the right numbers, by question
    wrong: dict[int, float]  # the numbers that were typed and are wrong
    written: dict[int, str]  # digests of the longer written answers


Marked = Sequence[tuple[str, str, Traits]]  # each student's number, file and traits


def traits_of(
    assignment: HomeworkAssignment,
    variant: Project,
    project: Project,
    exact: dict[int, float],
    wrong: set[int],
) -> Traits:
    work, run = work_of(project), project.run
    typed = {each.key: plain(work.answer_to(each)) for each in assignment.questions}
    essays = [each.key for each in assignment.questions if isinstance(each, WrittenQuestion)]
    begun_from = run.checkpoints[0].weights if run and run.checkpoints else project.start_weights
    return Traits(
        version=_version(assignment, assignment_of(project)),
        has_own_data=not are_same_rows(variant.dataset, project.data),
        given_start=_digest(variant.weights.tobytes()),
        used_start="" if begun_from is None else _digest(begun_from.tobytes()),
        trained=_trained_digest(variant, project) if assignment.varies_weights else "",
        exact=exact,
        wrong={key: numbers[0] for key in wrong if (numbers := readings_of(typed[key]))},
        written={
            key: _digest(text)
            for key in essays
            if len(text := typed[key].encode()) >= SHORTEST_COPIED
        },
    )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _version(assignment: HomeworkAssignment, own: HomeworkAssignment) -> Version | None:
    has_same_start = have_same_variants(assignment, own)
    questions = own.but(start=None)
    if has_same_start and questions == assignment.but(start=None):
        return None
    return Version(_digest(questions.model_dump_json().encode()), has_same_start)


def _trained_digest(variant: Project, project: Project) -> str:
    """A digest of the trained weights and their seed, or "" if equal ones would mean nothing.

    Many rules end at the same weights from any start. So it takes the seed too, which is each
    student's own, unless it is one that several may have typed.
    """
    is_telling = project.trained and (project.seed == variant.seed or project.seed >= TYPED_SEEDS)
    return _digest(project.kept_weights.tobytes() + b"%d" % project.seed) if is_telling else ""


def alterations(marked: Marked) -> Iterator[Flag]:
    """The files whose questions or rows are not the lecturer's.

    If most have one other version, then it is the lecturer who has changed the homework since.
    """
    versions = Counter(traits.version for *_who, traits in marked)
    usual = next((each for each, n in versions.items() if 2 * n > len(marked) > 2), None)
    if usual is not None and usual.has_same_start:
        sentence = _(
            "Most files were made from another version of this homework. They are marked by yours."
        )
        yield Flag("altered", None, None, sentence)
    for number, file, traits in marked:
        if traits.version is not None and not traits.version.has_same_start:
            sentence = _("It has another start than your homework. It is marked by yours.")
            yield Flag("altered", number, file, sentence)
        elif traits.version not in (None, usual):
            sentence = _("Its copy of the homework was changed. It is marked by yours.")
            yield Flag("altered", number, file, sentence)
        elif traits.has_own_data:
            sentence = _("Its rows or their split were changed. It is scored on yours.")
            yield Flag("altered", number, file, sentence)


def check_same_start(marked: Marked) -> None:
    """Raise an `InputError` if most of a class was given another start, which no mark would fit."""
    others = [each for *_who, each in marked if each.version and not each.version.has_same_start]
    if 2 * len(others) > len(marked) > 2:
        message = _(
            "Most files start from another network, data or settings than this homework, so their "
            "marks would be wrong. Mark them with the file that you gave out."
        )
        raise InputError(message)


def borrowings(assignment: HomeworkAssignment, marked: Marked) -> Iterator[Flag]:
    """The files that hold another student's start, weights, numbers or words."""
    owners: dict[tuple[object, str], list[str]] = defaultdict(list)  # by what it is, and its digest
    for number, _file, traits in marked:
        weights = ("start", traits.given_start), ("trained", traits.trained)
        for what, digest in (*weights, *traits.written.items()):
            owners[what, digest] += [number] if digest else []
    answer_key = _AnswerKey(assignment, marked)
    labels = {each.key: question_label(place) for place, each in enumerate(assignment.questions)}
    for number, file, traits in marked:
        is_own_start = traits.used_start == traits.given_start
        signs = [
            (
                _("It began from the start weights of {others}."),
                [] if is_own_start else owners["start", traits.used_start],
            ),
            (
                _("Its trained weights are the same as those of {others}."),
                owners["trained", traits.trained],
            ),
            (
                _("Its wrong numbers are the right ones of {others}."),
                answer_key.right_for(traits.wrong),
            ),
        ]
        for key, digest in traits.written.items():
            same = _("{question} has the same words as the answer of {others}.")
            signs.append(
                (same.format(question=labels[key], others="{others}"), owners[key, digest])
            )
        for sentence, numbers in signs:
            if others := [other for other in numbers[: MOST_NAMED + 2] if other != number]:
                yield Flag(
                    "borrowed", number, file, sentence.format(others=listing(others, MOST_NAMED))
                )


class _AnswerKey:
    """Each question's right numbers in order, to look up for whom an answer would be right."""

    def __init__(self, assignment: HomeworkAssignment, marked: Marked) -> None:
        asked = [each for each in assignment.questions if isinstance(each, NumberQuestion)]
        self._tolerances = {each.key: each.tolerance for each in asked}
        self._n_students = len(marked)
        self._exact = {
            key: sorted(
                (t.exact[key], number) for number, _file, t in marked if np.isfinite(t.exact[key])
            )
            for key in self._tolerances
        }

    def right_for(self, wrong: dict[int, float]) -> list[str]:
        """The students for whom all of some wrong numbers are right, if chance would find none.

        A number that is right for k of n students fits any one of them by chance with odds of
        about k/n. So whole numbers, which many variants share, are never taken as evidence.
        """
        if len(wrong) < FEWEST_COPIED:
            return []
        fitting = [self._near(key, number) for key, number in wrong.items()]
        shares = [(len(each) + 1) / self._n_students for each in fitting]
        by_chance = self._n_students * float(np.prod(shares))
        return sorted(set.intersection(*fitting)) if by_chance < 0.1 else []

    def _near(self, key: int, number: float) -> set[str]:
        exact, tolerance = self._exact[key], self._tolerances[key]
        low = bisect_left(exact, number - tolerance, key=lambda each: each[0])
        high = bisect_right(exact, number + tolerance, key=lambda each: each[0])
        return {student for _value, student in exact[low:high]}
