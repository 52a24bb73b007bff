"""The splitters that divide the window among the side panels, the canvas and the views."""

from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.base import all_views
from annsim.network.model import Layer, Network
from annsim.project.project import Project

Side = Literal["left", "right"]

LEAST_MIDDLE_WIDTH = 24.0  # in units of the font size
USUAL_CANVAS_SHARE = 0.55
CANVAS_SHARES = {1: 0.3, 2: 0.34, 3: 0.42, 4: 0.48}  # by the rows of the tallest layer


def canvas_share(network: Network) -> float:
    """The share of the height that the canvas gets. A small network leaves more to the views."""

    def rows_of(layer: Layer) -> int:
        if layer.grid is not None:  # it is drawn as one picture
            return 3
        is_hidden = layer not in (*network.inputs, *network.outputs)
        return layer.size + 1 if is_hidden else layer.size  # a hidden layer has a row of buttons

    if not network.layers:  # a view may stand in for the canvas
        return USUAL_CANVAS_SHARE
    largest = max(map(rows_of, network.layers))
    # The canvas can zoom out, while a plot's axes and legend grow with the font size.
    most = USUAL_CANVAS_SHARE * theme.LIGHT.normal / theme.current().normal
    return min(CANVAS_SHARES.get(largest, most), most)


def diagram_share(project: Project) -> float | None:
    """The share of the height for the diagram that replaces a project's canvas, if one does."""
    shares = (
        view.diagram_share for view in all_views() if view.diagram_share and view.applies(project)
    )
    return next(shares, None)


class Workspace(QSplitter):
    """The left panel, the canvas above the views, and the right panel, with movable dividers."""

    def __init__(
        self, document: Document, left: QWidget, canvas: QWidget, views: QWidget, right: QWidget
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal, handleWidth=1, childrenCollapsible=False)
        self._document = document
        self._middle = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        self._middle.addWidget(canvas)
        self._middle.addWidget(views)
        for part in (left, self._middle, right):
            self.addWidget(part)
        # Views that want more room are squeezed, as they would push the window off a small screen.
        self._middle.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._middle.setMinimumWidth(int(LEAST_MIDDLE_WIDTH * theme.current().normal))
        self._sides = {"left": left, "right": right}
        self.setStretchFactor(self.indexOf(self._middle), 1)
        self.narrow_the_sides()
        self._share: float | None = None  # None once the user has moved the divider
        self._share_height()
        self._middle.splitterMoved.connect(lambda: setattr(self, "_share", None))
        document.model_replaced.connect(self._share_height)
        document.setup_changed.connect(self._make_room)

    def narrow_the_sides(self) -> None:
        """Give both side panels their least width."""
        self.setSizes([1, 10_000, 1])

    def shows(self, side: Side) -> bool:
        return not self._sides[side].isHidden()

    def toggle(self, side: Side) -> None:
        self._sides[side].setHidden(self.shows(side))
        self.narrow_the_sides()

    def _share_height(self) -> None:
        project = self._document.project
        self._diagram_share = diagram_share(project)
        self._share = share = self._diagram_share or canvas_share(project.network)
        self._middle.setSizes([int(10_000 * share), int(10_000 * (1 - share))])

    def _make_room(self) -> None:
        """Enlarge the canvas when its network grows, unless the user has moved the divider.

        The canvas never shrinks here, as that would move things under the pointer.
        """
        project = self._document.project
        has_grown = self._share is not None and canvas_share(project.network) > self._share
        if diagram_share(project) != self._diagram_share or (has_grown and not self._diagram_share):
            self._share_height()
