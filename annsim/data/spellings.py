"""Decides which spellings in a column are one category: Male and male, but not Co and CO."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import Literal

from annsim.data.column import plain

# Whether no spellings are merged, those that differ in letter case too, or only ordinary words.
Merging = Literal["exact", "any_case", "words"]
# Any other word of one or two letters is a symbol, such as an element, an allele or a unit.
SHORT_WORDS = {"y", "n", "m", "f", "t", "no", "ok", "on", "up", "ja"}
_LETTERS = re.compile(r"[^\W\d_]+")


def alike_spellings(forms: Mapping[str, str]) -> list[list[str]]:
    """Each set of several texts that share their `plain` form, given the form of each text."""
    by_form: dict[str, list[str]] = {f: [] for f, n in Counter(forms.values()).items() if n > 1}
    for text, form in forms.items():
        if form in by_form:
            by_form[form].append(text)
    return list(by_form.values())


def categories_among(alike: list[str], merging: Merging) -> list[list[str]]:
    """The spellings of each category among some `alike` ones."""
    if merging == "any_case" or (merging == "words" and _are_one_word(alike)):
        return [alike]
    by_letters: dict[str, list[str]] = {}
    for text in alike:
        key = text if merging == "exact" else "".join(_words(text))
        by_letters.setdefault(key, []).append(text)
    return [by_letters[key] for key in sorted(by_letters)]


def _are_one_word(alike: list[str]) -> bool:
    """Whether texts of one `plain` form spell an ordinary word, in which case means nothing."""
    words = [word for text in alike for word in _words(text)]
    is_usual = all(word in (word.lower(), word.upper(), word.title()) for word in words)
    is_long = any(len(word) > 2 and len(set(word.lower())) > 1 for word in words)
    return is_usual and (is_long or plain(alike[0]) in SHORT_WORDS)


def _words(text: str) -> list[str]:
    return _LETTERS.findall(unicodedata.normalize("NFKC", text))
