"""Competing units on a plot: numbered discs or boxes, which keep their look at any scale."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from annsim.gui.plots.items import FAR_OFF, PixelItem
from annsim.gui.system import theme
from annsim.gui.widgets.painting import translucent

MOST_NUMBERED = 24


class UnitMarks(PixelItem):
    """A plot item that draws each competing unit as a numbered disc or box."""

    def __init__(self) -> None:
        super().__init__()
        self.units, self.corners = np.zeros(0, int), np.zeros((2, 0, 2))
        self._colours: Sequence[str] = ()
        self._are_boxes = False
        self.setZValue(50)

    def place(
        self, units: np.ndarray, corners: np.ndarray, colours: Sequence[str], are_boxes: bool
    ) -> None:
        """Set the units to draw. `corners` has the shape (low and high, units, 2 coordinates)."""
        self.units, self.corners, self._colours = units, corners, colours
        self._are_boxes = are_boxes
        self.update()

    def paint(self, painter: QPainter, *_style: Any) -> None:
        to_pixels = painter.transform()
        scales, shifts = (to_pixels.m11(), to_pixels.m22()), (to_pixels.dx(), to_pixels.dy())
        pixels = self.corners * scales + shifts
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(
            theme.font(max(theme.current().small - 2, theme.current().least), bold=True)
        )
        is_numbered = self.units.size <= MOST_NUMBERED
        lows, highs = pixels.clip(-FAR_OFF, FAR_OFF).tolist()
        for unit, low, high, colour in zip(self.units, lows, highs, self._colours, strict=True):
            box = QRectF(QPointF(*low), QPointF(*high)).normalized()
            paint = _paint_box if self._are_boxes else _paint_disc
            paint(painter, box, QColor(colour), str(unit + 1) if is_numbered else "")


def _paint_disc(painter: QPainter, box: QRectF, colour: QColor, number: str) -> None:
    colours = theme.current()
    radius = 0.7 * colours.small if number else 3.5
    painter.setPen(QPen(QColor(colours.text), 1.2))
    painter.setBrush(colour.darker(115))
    painter.drawEllipse(box.center(), radius, radius)
    painter.setPen(QColor("white"))
    painter.drawText(box.adjusted(-20, -20, 20, 20), Qt.AlignmentFlag.AlignCenter, number)


def _paint_box(painter: QPainter, box: QRectF, colour: QColor, number: str) -> None:
    """Paint a unit's box, a little enlarged so that a box round one point can be seen."""
    box = box.adjusted(-2.5, -2.5, 2.5, 2.5)
    painter.setPen(QPen(colour, 1.5))
    painter.setBrush(translucent(colour.name(), 0.14))
    painter.drawRect(box)
    painter.setPen(QColor(theme.current().text))
    painter.drawText(box.topRight() + QPointF(2, 6), number)
