"""The whole network for a page or a slide: vectors, with no marks of the editor."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from annsim.gui.canvas.items.detail import KEY_SIZE, DrawingStyle, paint_key
from annsim.gui.canvas.scene import NetworkScene
from annsim.project.project import Project

MARGIN = 12


class NetworkFigure:
    def __init__(self, project: Project, on_screen: NetworkScene) -> None:
        # Numbers are on the page if they are on the screen, and are then as small beside the cards.
        zoom = max(on_screen.look.zoom, 1) if on_screen.look.shows_numbers else 1
        self._drawing = drawing = NetworkScene(DrawingStyle(is_figure=True, zoom=zoom))
        drawing.show_network(project)
        drawing.show_notes(project.stickies)
        drawing.show_activity(on_screen.activity)
        whole = drawing.extent()
        self._key = QRectF(QPointF(), KEY_SIZE)
        self._key.moveTopRight(whole.topRight())
        if project.network.is_recurrent or drawing.inside(self._key.adjusted(0, 0, 0, MARGIN)):
            self._key.moveBottom(whole.top())
        self.extent = (whole | self._key).adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)

    def render(self, painter: QPainter, target: QRectF) -> None:
        """As large as fits, in the middle of `target`."""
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
            paint_key(painter, self._key.topRight())
        painter.restore()
