"""Widths that are measured with the window's font, which differs from one computer to another."""

from PySide6.QtGui import QFontMetricsF
from PySide6.QtWidgets import QWidget

from annsim.gui.system import theme


def digits_width(count: float, font_size: int | None = None) -> int:
    """The width of `count` digits in pixels, by default at the normal font size."""
    font = theme.font(font_size or theme.current().normal)
    return round(count * QFontMetricsF(font).horizontalAdvance("0"))


def text_width(widget: QWidget, *texts: str) -> int:
    """The width in pixels of the widest of `texts`, in the widget's font."""
    widget.ensurePolished()  # which takes the font from the style sheet
    return max(widget.fontMetrics().size(0, text).width() for text in texts)
