"""The language of the window."""

from functools import cache

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from annsim import i18n
from annsim.gui.system.preferences import preferences


def preferred_language() -> str:
    """The language that the user last chose, or else the system's."""
    return str(preferences().value("language", "")) or [*QLocale.system().uiLanguages(), ""][0]


def set_window_language(language: str) -> None:
    """Set the language of all text that is made from now on, Qt's own included."""
    i18n.set_language(language)
    if i18n.language() == "en":
        QCoreApplication.removeTranslator(_qt_in_chinese())
    else:
        QCoreApplication.installTranslator(_qt_in_chinese())


@cache
def _qt_in_chinese() -> QTranslator:
    translator = QTranslator()
    translator.load("qtbase_zh_CN", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
    return translator
