"""`Words`: a text that is stored in one language or several."""

from typing import Annotated

from pydantic import Field

from annsim.i18n import language

Words = Annotated[dict[str, str], Field(min_length=1)]  # by language: "en", "zh"


def in_current_language(words: Words | None) -> str:
    """The text in the current language, or else in English, or else in any language."""
    if words is None:
        return ""
    return words.get(language()[:2]) or words.get("en") or next(iter(words.values()))


def rewritten(words: Words | None, text: str) -> Words | None:
    """The words after an edit. A changed text stands alone, since its translations are stale."""
    if text.strip() == in_current_language(words).strip():
        return words
    return {language()[:2]: text.strip()} if text.strip() else None
