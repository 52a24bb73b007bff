"""A line of mathematics that is drawn with a painter, at once and in any colour.

Letters are italic, except in a word such as tansig. _{…} is a subscript and ^{…} a superscript.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from annsim.gui.system import theme

SERIF_FAMILIES = ("Cambria", "Noto Serif", "Times New Roman", "DejaVu Serif")
SCRIPT_SHARE = 0.66  # of the font size
_PARTS = re.compile(
    r"_\{(?P<low>[^}]*)\}|\^\{(?P<high>[^}]*)\}"
    r"|(?P<letter>(?<![A-Za-z\d])(?:net|lr|[A-Za-z])(?![A-Za-z])|δ)|(?P<upright>.)"
)


class _Piece(NamedTuple):
    text: str
    font: QFont
    offset: QPointF  # from the start of the baseline


@lru_cache(maxsize=2048)
def _set(text: str, size: int, bold: bool, least_size: int) -> tuple[list[_Piece], float]:
    """The pieces of a line, and its width."""
    pieces: list[_Piece] = []
    width, previous = 0.0, None
    for part in _PARTS.finditer(text):
        kind = part.lastgroup or ""
        font, left = theme.font(size, bold), width
        if kind == "letter":
            font = QFont(SERIF_FAMILIES, italic=True)
            font.setPixelSize(size)
        elif kind != "upright":
            font = theme.font(max(round(SCRIPT_SHARE * size), least_size))
        if (previous, kind) == ("low", "high"):  # one above the other
            left = pieces[-1].offset.x()
        drop = {"low": 0.26, "high": -0.42}.get(kind, 0) * size
        pieces.append(_Piece(part[kind], font, QPointF(left, drop)))
        width, previous = max(width, left + QFontMetricsF(font).horizontalAdvance(part[kind])), kind
    return pieces, width


def forget_lines() -> None:
    """Free the lines that have been set, which hold a font for each of their pieces."""
    _set.cache_clear()


def _least_size() -> int:
    """The size of the smallest script. Only a projector cannot show what is below `small`."""
    colours = theme.current()
    return colours.small if colours is theme.PRESENTING else colours.small - 2


def math_width(text: str, size: int, bold: bool = False) -> float:
    return _set(text, size, bold, _least_size())[1]


def write_math(
    painter: QPainter, place: QRectF, text: str, colour: str, size: int, bold: bool = False
) -> None:
    """Draw a line in the middle of `place`."""
    pieces, width = _set(text, size, bold, _least_size())
    start = place.center() + QPointF(-width / 2, 0.34 * size)
    painter.setPen(QColor(colour))
    for piece in pieces:
        painter.setFont(piece.font)
        painter.drawText(start + piece.offset, piece.text)
