"""Rows of buttons whose texts hold the user's own words, and so may be of any length."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QVBoxLayout, QWidget

from annsim.gui.system import theme
from annsim.gui.widgets.basic import column, row


def flowing(widgets: Iterable[QWidget], width: int, spacing: int) -> QVBoxLayout:
    """A layout of widgets from left to right, on as many lines as they need in `width` pixels."""
    lines: list[list[QWidget]] = []
    left = 0
    for widget in widgets:
        widget.ensurePolished()
        if widget.sizeHint().width() > left:
            lines.append([])
            left = width
        lines[-1].append(widget)
        left -= widget.sizeHint().width() + spacing
    return column(*(row(*line, None, spacing=spacing) for line in lines), spacing=4)


def shortened(text: str, width: int) -> str:
    """A text that ends in … if it is wider than `width` pixels in the window's font."""
    metrics = QFontMetrics(theme.font(theme.current().normal))
    return metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
