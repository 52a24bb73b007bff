"""Rectangles and colours for widgets that paint themselves."""

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor


def centred(middle: QPointF, size: QSizeF) -> QRectF:
    rect = QRectF(QPointF(), size)
    rect.moveCenter(middle)
    return rect


def translucent(colour: str, opacity: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(opacity)
    return made
