"""Translation of everything that users read, for the window and the Qt-free core alike."""

import gettext
from importlib.resources import files

_catalogue: gettext.NullTranslations = gettext.NullTranslations()


def set_language(language: str) -> None:
    """Speak `language` (such as "zh_CN") from now on; English stands in for what is missing."""
    global _catalogue
    folder = str(files("annsim.resources") / "translations")
    _catalogue = gettext.translation("annsim", folder, [language], fallback=True)


def _(message: str) -> str:
    """Translate a message now."""
    return _catalogue.gettext(message) if message else ""


def ngettext(singular: str, plural: str, count: int) -> str:
    """Translate a message whose wording depends on a count."""
    return _catalogue.ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a message in a declaration; `_` translates it when it is shown."""
    return message
