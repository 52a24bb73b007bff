"""A view that covers the canvas when the rule has no network to draw by hand."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame

from annsim.gui.canvas.canvas import Canvas
from annsim.gui.files.figures import FigureCommands
from annsim.gui.views.base import View, all_views
from annsim.gui.views.dock import Dock
from annsim.gui.widgets.basic import column, restyle


class CanvasCover(QFrame):
    """A frame that holds the view that replaces the canvas, if one applies.

    The canvas stays underneath, so that layers and templates can still be dropped on it.
    """

    def __init__(self, canvas: Canvas, figures: FigureCommands) -> None:
        super().__init__(canvas)
        self.setObjectName("panel")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self._canvas, self._figures = canvas, figures
        self._docks: dict[str, Dock] = {}
        self.view: View | None = None
        self._layout = column(margin=6)
        self.setLayout(self._layout)
        canvas.viewport().installEventFilter(self)
        canvas.document.setup_changed.connect(self._follow)
        self._follow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._canvas.viewport().geometry())
        return False

    def _follow(self) -> None:
        document, self.view = self._canvas.document, None
        for kind in (each for each in all_views() if each.replaces_canvas):
            applies = kind.applies(document.project)
            if applies and kind.name not in self._docks:
                self._docks[kind.name] = Dock(kind(document), self._figures)
                self._layout.addWidget(self._docks[kind.name])
            if dock := self._docks.get(kind.name):
                dock.setVisible(applies)
                self.view = dock.view if applies else self.view
        restyle(self, "diagram" if self.view and self.view.diagram_share else "")
        self.setVisible(self.view is not None)
        self._canvas.viewport().setUpdatesEnabled(self.view is None)  # no one could see it
