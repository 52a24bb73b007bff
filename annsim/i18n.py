"""Translation of everything that users read, for the window and the Qt-free core alike."""

import gettext
from collections.abc import Iterable, Sequence
from importlib.resources import files

LANGUAGES = {"en": "English", "zh_CN": "中文"}

_language = "en"
_catalogue: gettext.NullTranslations = gettext.NullTranslations()


def language() -> str:
    """The current language, as a key of `LANGUAGES`."""
    return _language


def set_language(wanted: str) -> None:
    """Switch to whichever of `LANGUAGES` is nearest to a locale name, such as "zh-Hans-CN"."""
    global _catalogue, _language
    _language = "zh_CN" if wanted.lower().startswith(("zh", "chinese")) else "en"
    folder = str(files("annsim.resources") / "translations")
    _catalogue = gettext.translation("annsim", folder, [_language], fallback=True)


def _(message: str) -> str:
    """Translate a message now."""
    return _catalogue.gettext(message) if message else ""


def ngettext(singular: str, plural: str, count: int) -> str:
    """Translate a message whose wording depends on a count."""
    return _catalogue.ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a message for translation, and return it unchanged. Call `_` on it when it is shown."""
    return message


def listing(names: Iterable[str], most: int | None = None) -> str:
    """Join names with the list comma of the current language.

    If there are more than `most` names, an ellipsis replaces the rest.
    """
    shown = list(names)
    if most is not None and len(shown) > most:
        shown[most:] = ["…"]
    return ("、" if _language == "zh_CN" else ", ").join(shown)


def short_listing(names: Sequence[str], most: int = 12) -> str:
    """A `listing` that shows at most 12 names by default."""
    return listing([*names[:most], "…"] if len(names) > most else names)


def paragraph_of(sentences: Iterable[str]) -> str:
    """Join sentences into a paragraph. Chinese needs no space after its full stop."""
    return ("" if _language == "zh_CN" else " ").join(sentences)
