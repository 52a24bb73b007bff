"""Translation of everything that users read, for the window and the Qt-free core alike."""

import gettext
from collections.abc import Iterable, Sequence
from importlib.resources import files

LANGUAGES = {"en": "English", "zh_CN": "中文"}

_language = "en"
_catalogue: gettext.NullTranslations = gettext.NullTranslations()


def language() -> str:
    return _language


def set_language(wanted: str) -> None:
    """Speak the nearest of `LANGUAGES` to a locale's name, such as "zh-Hans-CN"."""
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
    """Mark a message in a declaration; `_` translates it when it is shown."""
    return message


def listing(names: Iterable[str], most: int | None = None) -> str:
    """Names within a sentence, parted as the language does it. An ellipsis follows the `most`."""
    shown = list(names)
    if most is not None and len(shown) > most:
        shown[most:] = ["…"]
    return ("、" if _language == "zh_CN" else ", ").join(shown)


def short_listing(names: Sequence[str], most: int = 12) -> str:
    return listing([*names[:most], "…"] if len(names) > most else names)


def paragraph_of(sentences: Iterable[str]) -> str:
    """Sentences as a paragraph. A Chinese full stop brings its own space."""
    return ("" if _language == "zh_CN" else " ").join(sentences)
