"""The base class of views, and the list of them all."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, ClassVar

import shiboken6
from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QWidget

from annsim.data.cells import Cell
from annsim.data.coding import ClassCoding, NumberCoding
from annsim.discovery import modules_of
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import ViewUpdater, model_kernels
from annsim.gui.widgets.basic import release_focus
from annsim.gui.widgets.walkthrough import Walkthrough
from annsim.i18n import _
from annsim.project.faults import is_runnable
from annsim.project.model import learned_targets
from annsim.project.project import Project

MOST_SIDE_BY_SIDE = 3  # views, in the overview
WAIT_MILLISECONDS = 400  # how long a view keeps its old pixels while it awaits a picture


class View(QWidget):
    """A plot or a table of the project: `compute` makes a picture, and `draw` shows it.

    A view takes no input until it has a picture of the open project, so its handlers can use
    `drawn`.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    help: ClassVar[str]  # how to read it and work it, for F1
    order: ClassVar[int]  # among the tabs
    shows_fit: ClassVar[bool] = False  # the first such view that applies goes into the overview
    replaces_canvas: ClassVar[bool] = False  # covers the canvas if there is no network; has no tab
    # For a diagram that replaces the canvas: the share of the window's height that it needs.
    diagram_share: ClassVar[float | None] = None
    hides_canvas: ClassVar[bool] = False  # it draws the network itself, so its tab is enlarged
    names_overview: ClassVar[bool] = False  # alone in the overview, it gives that tab its title
    needs_run: ClassVar[bool] = False  # it is empty until there is one
    is_wide: ClassVar[bool] = False  # so a view of the fit beside it gets less room
    in_report: ClassVar[bool] = False  # a view that shows the fit is reported anyway

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.drawn: Any = None  # what `compute` gave for the picture on show
        self.walkthrough: Walkthrough | None = None  # of a view that goes through a mechanism
        self.setAccessibleName(_(self.title))
        self.updater = ViewUpdater(
            self, document, self._compute_if_it_applies, self._draw_if_any, self.needs
        )
        self._outline = _outline(document)
        self._focused: QWidget | None = None
        self._wait_timer = QTimer(self, singleShot=True, interval=WAIT_MILLISECONDS)
        self._wait_timer.timeout.connect(self._paint_again)
        document.setup_changed.connect(self._expire_if_outdated)
        self._block_input()

    @classmethod
    def applies(cls, project: Project) -> bool:
        """Whether this view has anything to show. It may depend on the set-up only, not the run."""
        raise NotImplementedError

    @classmethod
    def is_reported(cls, project: Project) -> bool:
        """Whether the report has a figure of this view."""
        return (cls.in_report or cls.shows_fit or cls.replaces_canvas) and cls.applies(project)

    @classmethod
    def needs(cls, project: Project) -> Iterable[str]:
        """The kernels that `compute` calls, which are compiled before it runs.

        By default they are those that run the model. A view that trains gives `training_kernels`.
        """
        return model_kernels(project)

    def compute(self, project: Project) -> Any:
        """Compute what to draw. This runs off the window's thread, so it touches no widget."""
        raise NotImplementedError

    def draw(self, picture: Any) -> None:
        """Show a picture that `compute` gave. This runs on the window's thread."""
        raise NotImplementedError

    def rows(self, picture: Any) -> Iterable[Sequence[Cell]]:
        """The numbers in a picture, headings first, for saving as CSV. It touches no widget."""
        raise NotImplementedError

    def set_export_mode(self, is_figure: bool) -> None:
        """Hide, for a figure, the controls and hints other than buttons, lists and sliders."""

    def prepare_for_presenting(self) -> None:
        """Hide what the presenting screen shows itself: a walkthrough's caption and buttons."""

    def showEvent(self, event: QShowEvent) -> None:
        if not self.isEnabled():
            self.setUpdatesEnabled(False)
            self._wait_timer.start()

    def _compute_if_it_applies(self, project: Project) -> Any:
        return self.compute(project) if self.applies(project) else None

    def _draw_if_any(self, picture: Any) -> None:
        self.drawn = picture
        if picture is None:
            self._block_input()
            return
        self.draw(picture)
        if self.updater.is_current and not self.isEnabled():
            self.setEnabled(True)
            self._paint_again()
            if self._focused is not None and shiboken6.isValid(self._focused):
                self._focused.setFocus()

    def _expire_if_outdated(self) -> None:
        """Discard the picture if the project's structure has changed, or the view is hidden.

        Smaller changes leave a visible view alone, as it may be in the drag that makes them.
        """
        before, self._outline = self._outline, _outline(self.document)
        if before != self._outline or not self.isVisible():
            self.updater.expire()
            self._block_input()

    def _block_input(self) -> None:
        """Disable the view until `compute` has given it something new to draw."""
        if self.isEnabled():
            focused = QApplication.focusWidget()
            self._focused = focused if focused and self.isAncestorOf(focused) else None
            release_focus(self)
            self.setUpdatesEnabled(False)  # or its controls would flicker to grey
            self.setEnabled(False)
            self._wait_timer.start()

    def _paint_again(self) -> None:
        self._wait_timer.stop()
        self.setUpdatesEnabled(True)


def _outline(document: Document) -> object:
    """Which project is open, and the layers and columns that a picture of it refers to."""
    network, data = document.project.network, document.project.data
    columns = [(each.name, each.role) for each in data.table.columns] if data else []
    return document.opening, [(layer.name, layer.size) for layer in network.layers], columns


@cache
def all_views() -> list[type[View]]:
    """Every view class in this package, in the order of the tabs."""
    found: list[type[View]] = []
    for module in modules_of("annsim.gui.views"):
        members = vars(module).values()
        found += [
            member
            for member in members
            if isinstance(member, type) and issubclass(member, View) and "name" in vars(member)
            if member.__module__ == module.__name__
        ]
    return sorted(found, key=lambda view: view.order)


def has_rows(project: Project) -> bool:
    """Whether the network can be run, and there are rows to run it on."""
    return is_runnable(project) and project.data is not None and bool(project.data.usable.any())


def predicts(project: Project, kind: type[NumberCoding | ClassCoding]) -> bool:
    """Whether there are rows, and some target is of this kind."""
    targets = learned_targets(project)
    return has_rows(project) and any(isinstance(target, kind) for target in targets)
