"""What stands above a chart: its caption and its key, on as many lines as they need."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from annsim.gui import theme

MARGIN, GAP, DOT = 6, 16, 13  # pixels
MOST_ENTRIES = 24


class ChartHeading(QWidget):
    def __init__(self, caption: str, key: Sequence[tuple[str, str]]) -> None:
        """Each entry of the key is a colour and its meaning."""
        super().__init__()
        self._entries = [("", caption)] * bool(caption) + list(key[:MOST_ENTRIES])
        self._font = theme.font(theme.current().small)
        self.setAccessibleName("; ".join(text for _colour, text in self._entries))
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def _places(self, width: int) -> Iterator[QRect]:
        metrics, x, y = QFontMetrics(self._font), MARGIN, 0
        for colour, text in self._entries:
            needed = DOT * bool(colour) + metrics.horizontalAdvance(text)
            if x > MARGIN and x + needed > width - MARGIN:
                x, y = MARGIN, y + metrics.height()
            yield QRect(x, y, needed + GAP, metrics.height())
            x += needed + GAP

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 2 for place in self._places(width)), default=0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self._font)
            for (colour, text), place in zip(
                self._entries, self._places(self.width()), strict=True
            ):
                if colour:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(colour))
                    painter.drawEllipse(QPointF(place.x() + 4, place.center().y() + 1), 4, 4)
                painter.setPen(QColor(theme.current().muted))
                words = place.adjusted(DOT * bool(colour), 0, 0, 0)
                painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, text)
