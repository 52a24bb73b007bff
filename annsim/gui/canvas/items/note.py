"""A note on the canvas."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from annsim.gui.canvas.items.detail import DrawingStyle
from annsim.gui.system import theme
from annsim.gui.widgets.painting import translucent
from annsim.project.project import Sticky

WIDTH, TALLEST, PADDING = 200.0, 600.0, 9.0
WRAPPED = int(Qt.TextFlag.TextWordWrap)


class NoteItem(QGraphicsItem):
    """A sticky note on the canvas. Its position is its top left corner."""

    def __init__(self, sticky: Sticky, look: DrawingStyle) -> None:
        super().__init__()
        self.sticky = sticky
        self._is_chosen = False
        self._font = theme.font(look.normal)
        room = QRectF(PADDING, PADDING, WIDTH - 2 * PADDING, TALLEST)
        self._text = QFontMetricsF(self._font).boundingRect(room, WRAPPED, sticky.text)
        self._text = self._text.adjusted(0, 0, 1, 0).intersected(room.adjusted(0, 0, WIDTH, 0))
        self.sheet = self._text.adjusted(-PADDING, -PADDING, PADDING, PADDING)
        self.setPos(*sticky.position)
        self.setZValue(2)
        look.cache(self)

    def choose(self, is_chosen: bool) -> None:
        self._is_chosen = is_chosen
        self.update()

    def boundingRect(self) -> QRectF:
        return self.sheet.adjusted(-2, -2, 2, 2)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        colours = theme.current()
        edge = QColor(colours.accent) if self._is_chosen else translucent(colours.negative, 0.45)
        painter.setPen(QPen(edge, 2 if self._is_chosen else 1))
        for filling in (QColor(colours.surface), translucent(colours.negative, 0.12)):
            painter.setBrush(filling)
            painter.drawRoundedRect(self.sheet, 6, 6)
        painter.setFont(self._font)
        painter.setPen(QColor(colours.text))
        painter.drawText(self._text, WRAPPED, self.sticky.text)
