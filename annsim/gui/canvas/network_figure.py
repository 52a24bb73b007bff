"""The whole network as a figure: vector shapes, with no editing controls."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from annsim.gui.canvas.items.detail import LEGEND_SIZE, DrawingStyle, paint_legend
from annsim.gui.canvas.scene import NetworkScene
from annsim.project.project import Project

MARGIN = 12


class NetworkFigure:
    """A drawing of the network and its colour legend, for a page or a slide."""

    def __init__(self, project: Project, on_screen: NetworkScene) -> None:
        # The figure shows numbers if the screen does, and at the same size relative to the cards.
        zoom = max(on_screen.look.zoom, 1) if on_screen.look.shows_numbers else 1
        self._drawing = drawing = NetworkScene(DrawingStyle(is_figure=True, zoom=zoom))
        drawing.show_network(project)
        drawing.show_notes(project.stickies)
        drawing.show_activity(on_screen.activity)
        whole = drawing.extent()
        self._legend = QRectF(QPointF(), LEGEND_SIZE)
        self._legend.moveTopRight(whole.topRight())
        if project.network.is_recurrent or drawing.inside(self._legend.adjusted(0, 0, 0, MARGIN)):
            self._legend.moveBottom(whole.top())
        self.extent = (whole | self._legend).adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)

    def render(self, painter: QPainter, target: QRectF) -> None:
        """Paint the network as large as fits, in the middle of `target`."""
        size = self.extent.size().scaled(target.size(), Qt.AspectRatioMode.KeepAspectRatio)
        scale = size.width() / self.extent.width()
        painter.save()
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        painter.translate(target.center())
        painter.scale(scale, scale)
        painter.translate(-self.extent.center())
        self._drawing.render(painter, self.extent, self.extent)
        if self._drawing.links:
            paint_legend(painter, self._legend.topRight())
        painter.restore()
