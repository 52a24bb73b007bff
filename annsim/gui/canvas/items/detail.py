"""The level of detail of the network's drawing, and the painting helpers that its items share."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem

from annsim.gui.system import theme
from annsim.gui.widgets.painted_text import write
from annsim.gui.widgets.painting import centred
from annsim.i18n import _

SHORTEST_COLUMN, TALLEST_COLUMN = 140.0, 330.0
LEGEND_SIZE = QSizeF(150, 32)  # the most room that the colour legend takes
LARGEST_FONT = 17  # the largest font size that fits a card's header


@dataclass
class DrawingStyle:
    """The zoom and the level of detail, shared by every item of one drawing."""

    column: float = TALLEST_COLUMN  # the most height that a layer's neurons may take
    zoom: float = 1.0
    is_figure: bool = False  # for a page: no ports, buttons or cached pixels
    is_presented: bool = False  # for a class to look at: no ports or buttons, and large text
    busiest: int = 0  # the most weights in any one link

    @property
    def has_controls(self) -> bool:
        return not (self.is_figure or self.is_presented)

    @property
    def small(self) -> int:
        """The small font's size in the scene. A card holds no larger, so larger text needs zoom."""
        return min(theme.current().small, theme.PROJECTOR.small)

    @property
    def normal(self) -> int:
        return min(theme.current().normal, theme.PROJECTOR.normal)

    @property
    def legible_zoom(self) -> float:
        """The zoom at which text is as large as the theme asks."""
        return theme.current().small / self.small

    @property
    def shows_numbers(self) -> bool:
        """Whether weights are labelled with their values.

        A network small enough to work by hand shows them at once, and a larger one when zoomed in.
        """
        zoom = self.zoom / self.legible_zoom
        return self.busiest <= 6 * zoom**2 + 60 * max(zoom - 1.5, 0) or zoom > 3

    def font_size(self, usual: int) -> int:
        """The font size to draw in, which grows as the drawing shrinks so as to stay legible."""
        if self.is_presented:
            legible = math.ceil(theme.current().small / self.zoom)
        else:
            legible = round((usual - 1) / self.zoom)
        return max(usual, min(legible, LARGEST_FONT))

    def cache(self, item: QGraphicsItem) -> None:
        """Cache an item's pixels, so that a change to its neighbours does not draw it again."""
        if not self.is_figure:
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    @property
    def _tag_scale(self) -> float:
        return 1 / max(self.zoom, 0.75 * self.legible_zoom)

    @property
    def _tag_font_size(self) -> int:
        return theme.current().small - (not self.is_presented)

    def tag_size(self, text: str) -> QSizeF:
        size = self._tag_font_size
        width = QFontMetricsF(theme.font(size)).horizontalAdvance(text)
        return QSizeF(width + 8, size + 4) * self._tag_scale

    def tag(self, painter: QPainter, middle: QPointF, text: str, edge: str | None = None) -> None:
        """Draw a short label in a box, which keeps its size on screen when zoomed in."""
        colours = theme.current()
        plate = centred(QPointF(), self.tag_size(text) / self._tag_scale)
        painter.save()
        painter.translate(middle)
        painter.scale(self._tag_scale, self._tag_scale)
        painter.setPen(QPen(QColor(edge or colours.border), 1))
        painter.setBrush(QColor(colours.surface))
        painter.drawRoundedRect(plate, 4, 4)
        painter.setFont(theme.font(self._tag_font_size))
        painter.setPen(QColor(colours.text))
        painter.drawText(plate, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
        painter.restore()


def brief(number: float) -> str:
    """A number as text of about five characters."""
    size = abs(number)
    text = f"{number:z.2f}" if size < 100 else f"{number:.0f}" if size < 1e5 else f"{number:.1e}"
    return text.replace("-", "−")


def strengths(weights: np.ndarray) -> np.ndarray:
    """Weights on a scale from −1 to 1, on which a few huge ones do not wash out the rest."""
    sample = np.abs(weights.ravel()[:: max(1, weights.size // 2000)])
    typical = float(np.sort(sample)[sample.size // 2]) if sample.size else 0.0
    # Many inputs, small weights.
    least = min(0.5, 8 / max(weights.shape[-1], 1)) if weights.ndim == 2 else 0.5
    return np.tanh(weights / max(least, 1.7 * typical))


def paint_legend(painter: QPainter, top_right: QPointF) -> None:
    """Paint the legend of the weights' colours, from inhibitory to excitatory."""
    colours = theme.current()
    width = 10.5 * colours.small
    bar = QRectF(top_right.x() - width, top_right.y(), width, 7)
    painter.drawImage(bar, theme.signed_image(np.linspace(-1, 1, 64)[None]))
    words = QRectF(bar.left(), bar.bottom() + 2, width, colours.small + 6)
    for text, side in (
        (_("inhibits"), Qt.AlignmentFlag.AlignLeft),
        (_("excites"), Qt.AlignmentFlag.AlignRight),
    ):
        write(painter, words, text, colours.muted, colours.small, align=side)
