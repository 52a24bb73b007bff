"""The lessons that ship with annsim, each a file in resources/lessons that is named by its id."""

import tomllib
from functools import cache
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from annsim.data.column import plain
from annsim.i18n import N_, _
from annsim.project import file
from annsim.project.lessons.experiments import with_lesson_start
from annsim.project.lessons.variants import starting_point
from annsim.project.project import Project
from annsim.project.values.lesson import Lesson

CHAPTERS = {
    "foundations": N_("Neurons and networks"),
    "learning": N_("Kinds of learning"),
    "perceptron": N_("The perceptron and the linear network"),
    "bp": N_("Backpropagation"),
    "faster": N_("Faster and better training"),
    "radial": N_("Radial basis networks"),
    "recurrent": N_("Networks that learn sequences"),
    "control": N_("Neural control"),
    "feedback": N_("Feedback and memory"),
    "stochastic": N_("Optimisation and stochastic networks"),
    "competitive": N_("Competition and self-organisation"),
    "labs": N_("Labs to hand in"),
}


def folder() -> Path:
    return Path(str(files("annsim.resources"))) / "lessons"


@cache
def lesson_ids() -> frozenset[str]:
    return frozenset(path.stem for path in folder().glob("*.toml"))


@cache
def lesson_named(lesson_id: str) -> Lesson:
    return Lesson.checked(**_read_lesson(lesson_id))


def _read_lesson(lesson_id: str) -> dict[str, Any]:
    """A lesson's TOML file as a dictionary.

    A start that is `like` another lesson's takes its missing entries from that lesson.
    """
    lesson = tomllib.loads((folder() / f"{lesson_id}.toml").read_text("utf-8"))
    if other := lesson["start"].pop("like", None):
        borrowed = _read_lesson(other)["start"]
        if "template" in lesson["start"]:  # another network, which the borrowed weights do not fit
            borrowed.pop("weights", None)
        lesson["start"] = borrowed | lesson["start"]
    return lesson


@cache
def lessons() -> dict[str, Lesson]:
    """All the lessons by id, in the order of the course."""

    def place(lesson_id: str) -> tuple[int, float, str]:
        lesson = lesson_named(lesson_id)
        return list(CHAPTERS).index(lesson.chapter), lesson.order, lesson_id

    return {lesson_id: lesson_named(lesson_id) for lesson_id in sorted(lesson_ids(), key=place)}


def open_lesson(lesson_id: str) -> Project:
    lesson = lesson_named(lesson_id)
    project = with_lesson_start(Project(lesson=lesson))
    if lesson.assignment is None:
        return project
    assignment = lesson.assignment.but(start=starting_point(project))
    return with_lesson_start(project.but(lesson=lesson.but(assignment=assignment)))


def names_a_lesson(path: Path) -> bool:
    """Whether a path is a lesson's id. An existing file of that name takes precedence."""
    return str(path) in lesson_ids() and not path.is_file()


def load(project: str | PathLike[str]) -> Project:
    """Open a project file, or a lesson by its id."""
    return open_lesson(str(project)) if names_a_lesson(Path(project)) else file.load(project)


def search_lessons(query: str) -> list[str]:
    """The ids of the lessons that match every word of the query, in any language."""

    def words_of(lesson_id: str, lesson: Lesson) -> str:
        texts = [*(lesson.title or {}).values(), *(lesson.summary or {}).values()]
        chapter = CHAPTERS[lesson.chapter]
        return plain(" ".join([lesson_id, *lesson.names, *texts, chapter, _(chapter)]))

    wanted = plain(query).split()
    return [
        lesson_id
        for lesson_id, lesson in lessons().items()
        if all(word in words_of(lesson_id, lesson) for word in wanted)
    ]
