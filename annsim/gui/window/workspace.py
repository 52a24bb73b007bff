"""The splitters that divide the window among the side panels, the canvas and the views."""

from functools import partial
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from annsim.gui.panels.fault_banner import FaultBanner
from annsim.gui.panels.lesson_settings import LessonSettings, is_lesson
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.base import all_views
from annsim.gui.widgets.basic import boxed, button, column, release_focus, row
from annsim.i18n import _
from annsim.network.model import Layer, Network
from annsim.project.project import Project

Side = Literal["left", "right"]

LEAST_MIDDLE_WIDTH = 24.0  # in units of the font size
USUAL_CANVAS_SHARE = 0.55
CANVAS_SHARES = {1: 0.3, 2: 0.34, 3: 0.42, 4: 0.48}  # by the rows of the tallest layer
# In a lesson whose subject is a view, the canvas gives up some of its share, and has no more than:
LESSON_SHRINKAGE, MOST_LESSON_SHARE = 0.86, 0.38


def canvas_share(project: Project) -> float:
    """The share of the height that the canvas gets. A lesson gives more to its subject."""
    share = _network_share(project.network)
    if not (is_lesson(project) and project.lesson and project.network.layers):
        return share
    if project.lesson.subject == "network":
        return USUAL_CANVAS_SHARE
    return min(LESSON_SHRINKAGE * share, MOST_LESSON_SHARE)


def _network_share(network: Network) -> float:
    """The share of the height that a network needs. A small one leaves more to the views."""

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
    """The left panel, the canvas above the views, and the right panel, with movable dividers.

    A lesson opens without the right panel. Its few settings stand beside the canvas instead, and
    its views take the whole width.
    """

    def __init__(
        self, document: Document, left: QWidget, canvas: QWidget, views: QWidget, right: QWidget
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal, handleWidth=1, childrenCollapsible=False)
        self._document = document
        self._middle = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        show_or_hide_all = partial(self.toggle, "right")
        self.lesson_settings = LessonSettings(document, show_or_hide_all)
        self.fewer_settings = button(_("Fewer settings"), show_or_hide_all, "link")
        self._way_back = boxed(row(None, self.fewer_settings, 14), "panel")
        right = boxed(column(self._way_back, right, spacing=0))
        self._canvas, self._canvas_row = canvas, row(self.lesson_settings, spacing=1)
        self._canvas_row.insertWidget(0, canvas, 1)
        self._views_row = row(spacing=1)
        self._views_row.addWidget(views, 1)
        self._upper = boxed(self._canvas_row)
        self._middle.addWidget(self._upper)
        self.fault_banner = FaultBanner(document)
        self.fault_banner.hide()
        lower = column(self.fault_banner, spacing=0)
        lower.addLayout(self._views_row, 1)
        self._middle.addWidget(boxed(lower))
        for part in (left, self._middle, right):
            self.addWidget(part)
        # Views that want more room are squeezed, as they would push the window off a small screen.
        self._middle.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._middle.setMinimumWidth(int(LEAST_MIDDLE_WIDTH * theme.current().normal))
        self._sides = {"left": left, "right": right}
        self.setStretchFactor(self.indexOf(self._middle), 1)
        self._opened = document.opening, is_lesson(document.project)
        self._show_right(not is_lesson(document.project))
        self._share: float | None = None  # None once the user has moved the divider
        self._share_height()
        self._middle.splitterMoved.connect(lambda: setattr(self, "_share", None))
        document.changed.connect(self._follow_lesson)
        document.model_replaced.connect(self._share_height)
        document.setup_changed.connect(self._make_room)

    def narrow_the_sides(self) -> None:
        """Give both side panels their least width."""
        self.setSizes([1, 10_000, 1])

    def shows(self, side: Side) -> bool:
        return not self._sides[side].isHidden()

    def toggle(self, side: Side) -> None:
        self._sides[side].setHidden(self.shows(side))
        self._show_right(self.shows("right"))

    def hide_canvas(self, is_hidden: bool) -> None:
        """Give the canvas's room to the views, or take it back. A lesson's settings stay."""
        if is_hidden:
            release_focus(self._upper)
        for part in (self._canvas, self._upper):
            part.setHidden(is_hidden)
        self.fault_banner.setVisible(is_hidden)
        (self._views_row if is_hidden else self._canvas_row).addWidget(self.lesson_settings)

    def _show_right(self, is_shown: bool) -> None:
        """Show the right panel, or hide it. A lesson then has its few settings instead."""
        in_lesson = is_lesson(self._document.project)
        self._sides["right"].setVisible(is_shown)
        self._way_back.setVisible(in_lesson)
        self.lesson_settings.setVisible(in_lesson and not is_shown)
        self.narrow_the_sides()

    def _follow_lesson(self) -> None:
        """Hide the right panel when a lesson is opened, and bring it back when it is left."""
        opening, was_lesson = self._opened
        in_lesson = is_lesson(self._document.project)
        self._opened = self._document.opening, in_lesson
        if in_lesson != was_lesson or (in_lesson and opening != self._document.opening):
            self._show_right(not in_lesson)

    def divide_as(self, other: "Workspace") -> None:
        """Give the canvas the share of the height that it has in another workspace."""
        if all(sizes := other._middle.sizes()) and other._opened == self._opened:
            self._share = other._share
            self._middle.setSizes([10_000 * size // sum(sizes) for size in sizes])

    def _share_height(self) -> None:
        project = self._document.project
        self._diagram_share = diagram_share(project)
        self._share = share = self._diagram_share or canvas_share(project)
        self._middle.setSizes([int(10_000 * share), int(10_000 * (1 - share))])

    def _make_room(self) -> None:
        """Enlarge the canvas when its network grows, unless the user has moved the divider.

        The canvas never shrinks here, as that would move things under the pointer.
        """
        project = self._document.project
        has_grown = self._share is not None and canvas_share(project) > self._share
        if diagram_share(project) != self._diagram_share or (has_grown and not self._diagram_share):
            self._share_height()
