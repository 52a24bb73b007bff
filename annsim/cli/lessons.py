"""The command that lists the lessons."""

from typing import Any

from annsim.cli.options import AsJson
from annsim.cli.printing import print_json
from annsim.i18n import _


def lessons(query: str = "", /, *, as_json: AsJson = False) -> None:
    """List the lessons. A lesson's id can be given wherever a project is asked for.

    Parameters
    ----------
    query
        Words to search for, such as a topic or a MATLAB name.
    """
    from annsim.project.lessons import catalogue
    from annsim.project.values.words import in_current_language

    found = {
        lesson_id: catalogue.lesson_named(lesson_id)
        for lesson_id in catalogue.search_lessons(query)
    }
    listed: list[dict[str, Any]] = [
        {
            "id": lesson_id,
            "chapter": _(catalogue.CHAPTERS[lesson.chapter]),
            "title": in_current_language(lesson.title),
            "summary": in_current_language(lesson.summary),
            "homework": lesson.assignment is not None,
        }
        for lesson_id, lesson in found.items()
    ]
    if as_json:
        print_json({"lessons": listed})
        return
    chapter = ""
    for each in listed:
        if each["chapter"] != chapter:
            print(chapter := each["chapter"])
        print(f"  {each['id']:28}{each['title']}")
