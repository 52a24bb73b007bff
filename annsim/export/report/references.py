"""The works that a report cites, numbered in the order in which it first does."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from annsim.export.report.blocks import Paragraph
from annsim.i18n import language

# How the sentences of a rule cite a work, as in (Box and Wilson, 1951), in either language.
CITATION = re.compile(r" ?[(（]([A-Z][^\s,，、]+)[^()（）\d]*[,，] ?(\d{4})[)）]")


@cache
def known_works() -> dict[str, dict[str, Any]]:
    """Each work's "text", and the "rules" that come from it, by a key such as "Box 1951"."""
    return tomllib.loads((files("annsim.resources") / "references.toml").read_text("utf-8"))


def works_behind(rule: str) -> list[str]:
    """The keys of the works that a rule comes from."""
    return [key for key, work in known_works().items() if rule in work.get("rules", ())]


class References:
    """The list of the works that one report has cited so far."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def cited(self, sentence: str, *keys: str) -> str:
        """A sentence with the numbers of some works before its full stop."""
        return f"{sentence[:-1]}{self._mark(*keys)}{sentence[-1]}" if keys else sentence

    def numbered(self, text: str) -> str:
        """A text with a number in place of each known work that it cites by author and year."""

        def mark(found: re.Match[str]) -> str:
            key = f"{found[1]} {found[2]}"
            return self._mark(key) if key in known_works() else found[0]

        return CITATION.sub(mark, text)

    def listed(self) -> list[Paragraph]:
        return [
            Paragraph(known_works()[key]["text"], "reference", f"[{number}]", indent=1)
            for key, number in self._numbers.items()
        ]

    def _mark(self, *keys: str) -> str:
        numbers = sorted(self._numbers.setdefault(key, len(self._numbers) + 1) for key in keys)
        space = "" if language() == "zh_CN" else "\N{NO-BREAK SPACE}"
        return f"{space}[{', '.join(map(str, numbers))}]"
