"""The themes: colours and font sizes.

Orange and blue show a number's sign, as they can be told apart with any colour blindness.
"""

from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template

import numpy as np
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontInfo, QImage, QPalette
from PySide6.QtWidgets import QApplication

from annsim.i18n import N_


@dataclass(frozen=True)
class Theme:
    """The colours and font sizes of the window."""

    title: str
    surface: str  # panels and cards
    well: str  # the canvas, and boxes set into a panel
    track: str  # behind the segments of a switch
    border: str
    faint: str
    muted: str
    text: str
    accent: str
    accent_hover: str
    on_accent: str
    alarm: str
    negative: str = "#ee821c"
    positive: str = "#1f77c4"
    validation: str = "#1b9e77"
    test: str = "#b565c9"
    small: int = 12  # font sizes, in pixels
    normal: int = 13
    large: int = 19
    least: int = 9  # to which text may shrink in order to fit

    @property
    def subsets(self) -> tuple[str, str, str]:
        """The colours of the training, validation and test rows."""
        return self.accent, self.validation, self.test

    @property
    def runs(self) -> tuple[str, ...]:
        """The colours of past runs, which differ from the colours of the subsets."""
        others = ("#8a93a6", "#56b4e9", "#c9b400", "#d9434e", "#a9745f", "#ee9bc8", "#127a8a")
        return (self.negative, *others)

    @property
    def classes(self) -> tuple[str, ...]:
        """The colours of the classes in a classification problem."""
        others = ("#1b9e77", "#cc79a7", "#c9b400", "#56b4e9", "#8c564b", "#7a5cd6", "#8a93a6")
        return (self.negative, self.positive, *others, "#d9434e")


LIGHT = Theme(
    title=N_("Light"),
    surface="#ffffff",
    well="#f5f7fa",
    track="#eceff5",
    border="#e0e5ed",
    faint="#b3bccb",
    muted="#5d6a82",
    text="#1f2430",
    accent="#4353d9",
    accent_hover="#3443c4",
    on_accent="#ffffff",
    alarm="#cf3340",
)
DARK = Theme(
    title=N_("Dark"),
    surface="#1e232e",
    well="#161a23",
    track="#12151d",
    border="#333b4b",
    faint="#5b667c",
    muted="#9ba7bd",
    text="#e8ecf3",
    accent="#8c98ff",
    accent_hover="#a5aeff",
    on_accent="#12151d",
    alarm="#ff7b84",
    positive="#3f9bea",
    validation="#35c79a",
    test="#d592e6",
)
PROJECTOR = replace(
    LIGHT,
    title=N_("Projector"),
    well="#f1f3f7",
    border="#aab3c2",
    faint="#8590a3",
    muted="#333c4d",
    text="#000000",
    small=14,
    normal=16,
    large=22,
)
# While a lesson is presented. No menu offers it.
PRESENTING = replace(PROJECTOR, well=LIGHT.well, small=20, normal=22, large=32, least=20)
THEMES = {"light": LIGHT, "dark": DARK, "projector": PROJECTOR}
FONT_FAMILIES = ("Segoe UI", "Microsoft YaHei UI", "Noto Sans")  # tried before the system's font
CHINESE_FAMILIES = ("PingFang SC", "Noto Sans CJK SC")  # after it, or Qt may pick a Japanese face

_current = LIGHT


def current() -> Theme:
    return _current


def scaled(pixels: float) -> float:
    """A line's width or a marker's size, enlarged as much as the theme's type is."""
    return pixels * _current.small / Theme.small


def resource(name: str) -> Path:
    """The path of a file in the package's resources."""
    return Path(str(files("annsim.resources"))) / name


def apply(theme: Theme) -> None:
    """Restyle the application. Widgets that paint themselves change when they are rebuilt."""
    global _current
    _current = theme
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    palette = QPalette(QColor(theme.surface))
    palette.setColor(QPalette.ColorRole.Base, QColor(theme.surface))
    palette.setColor(QPalette.ColorRole.Highlight, QColor(theme.accent))
    palette.setColor(QPalette.ColorRole.PlaceholderText, QColor(theme.muted))
    sheet = Template(resource("window.qss").read_text(encoding="utf-8"))
    rules = sheet.substitute(asdict(theme), icons=resource("icons").as_posix())
    application.setStyleSheet("")  # replacing one sheet by another is much slower
    application.setFont(font(theme.normal))
    application.setPalette(palette)
    application.setStyleSheet(rules)


@cache
def _system_family() -> str:
    """The family that the system's font comes to. Its own name may be a mere "Sans Serif"."""
    return QFontInfo(QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)).family()


def font(pixels: int, bold: bool = False) -> QFont:
    """The window's font, at a size in pixels."""
    chosen = QFont([*FONT_FAMILIES, _system_family(), *CHINESE_FAMILIES])
    chosen.setPixelSize(pixels)
    chosen.setBold(bold)
    return chosen


def rgb(colour: str) -> np.ndarray:
    """A colour's red, green and blue, each from 0 to 255."""
    parsed = QColor(colour)
    return np.array([parsed.red(), parsed.green(), parsed.blue()], float)


def mixed(colour: str, background: str, opacity: float) -> str:
    """The colour that a translucent one has over a background."""
    return QColor(
        *np.rint(opacity * rgb(colour) + (1 - opacity) * rgb(background)).astype(int).tolist()
    ).name()


@cache
def _scale(theme: Theme) -> np.ndarray:
    """255 colours as 0xAARRGGBB, from negative through the background to positive."""
    strength = np.linspace(-1, 1, 255)[:, None]
    ends = np.where(strength < 0, rgb(theme.negative), rgb(theme.positive))
    shades = rgb(theme.well) + np.abs(strength) ** 0.8 * (ends - rgb(theme.well))
    return (0xFF000000 + shades.astype(np.uint32) @ [1 << 16, 1 << 8, 1]).astype(np.uint32)


def signed_colour(value: float) -> QColor:
    """The colour of a value from −1 to 1."""
    return QColor(int(_scale(_current)[round(127 * (1 + min(max(value, -1), 1)))]))


def signed_image(values: np.ndarray) -> QImage:
    """A matrix of values from −1 to 1 as a heat map, with its first row at the top."""
    pixels = _scale(_current)[np.rint(127 * (1 + np.clip(values, -1, 1))).astype(np.intp)]
    pixels = np.ascontiguousarray(pixels)
    height, width = pixels.shape
    return QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGB32).copy()
