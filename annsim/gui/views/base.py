"""What every view declares."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, ClassVar

from PySide6.QtWidgets import QWidget

from annsim.data.cells import Cell
from annsim.data.coding import ClassCoding, NumberCoding
from annsim.discovery import modules_of
from annsim.gui.background import Feed
from annsim.gui.document import Document
from annsim.i18n import _
from annsim.project.faults import is_runnable, learned_targets
from annsim.project.project import Project


class View(QWidget):
    name: ClassVar[str]
    title: ClassVar[str]
    help: ClassVar[str]  # how to read it and work it, for F1
    order: ClassVar[int]  # among the tabs
    shows_fit: ClassVar[bool] = False  # the first such view that applies goes into the overview
    stands_in: ClassVar[bool] = False  # for the canvas, where there is no network; it has no tab
    is_wide: ClassVar[bool] = False  # so a picture of the fit makes do with less room beside it
    in_report: ClassVar[bool] = False  # as is every view that shows the fit

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.drawn: Any = None  # what `work_out` gave for the picture on show
        self.setAccessibleName(_(self.title))
        self.feed = Feed(self, document, self._work_out_if_it_applies, self._draw_if_any)

    @classmethod
    def applies(cls, project: Project) -> bool:
        """Whether this view has anything to show. It may depend on the set-up only, not the run."""
        raise NotImplementedError

    @classmethod
    def is_reported(cls, project: Project) -> bool:
        return (cls.in_report or cls.shows_fit or cls.stands_in) and cls.applies(project)

    def work_out(self, project: Project) -> Any:
        """Compute what to draw. This runs off the window's thread, so it touches no widget."""
        raise NotImplementedError

    def draw(self, picture: Any) -> None:
        raise NotImplementedError

    def rows(self, picture: Any) -> Iterable[Sequence[Cell]]:
        """The numbers in a picture, headings first, for saving as CSV. It touches no widget."""
        raise NotImplementedError

    def pose(self, is_figure: bool) -> None:
        """Hide, for a picture, whatever is only there to be worked, beyond buttons and sliders."""

    def _work_out_if_it_applies(self, project: Project) -> Any:
        return self.work_out(project) if self.applies(project) else None

    def _draw_if_any(self, picture: Any) -> None:
        self.drawn = picture
        if picture is not None:
            self.draw(picture)


@cache
def all_views() -> list[type[View]]:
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
