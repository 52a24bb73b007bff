"""The tabs under the canvas: an overview of views side by side, and each view that applies."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QFrame, QMenu, QSplitter, QTabBar

from annsim.gui.files.figures import FigureCommands
from annsim.gui.panels.lesson_settings import is_lesson
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.base import MOST_SIDE_BY_SIDE, View, all_views
from annsim.gui.views.dock import Dock
from annsim.gui.views.square import SquareView
from annsim.gui.widgets.basic import button, column, new_menu, release_focus, row, tip, under
from annsim.gui.widgets.controls import small_button
from annsim.i18n import _
from annsim.project.values.lesson import Lesson
from annsim.project.values.words import in_current_language

OVERVIEW = "overview"
BESIDE_A_SQUARE = 11  # room for a square plot's axis, legend and menu, in units of the font size
SUBJECT_WEIGHT = 1.6  # the width of a lesson's subject, where each view beside it has 1


def is_named_in(lesson: Lesson | None, view: type[View]) -> bool:
    """Whether a lesson's text names a view in bold, as in "Look under **Weights**"."""
    texts = (
        [lesson.idea, lesson.notice, *(it.outcome for it in lesson.experiments)] if lesson else []
    )
    return any(f"**{_(view.title)}**" in in_current_language(text) for text in texts)


class Tabs(QTabBar):
    """The tab bar of the views. Dragging a tab down puts its view beside the views on show."""

    dropped = Signal(str, str)  # the view that was dragged, and the page that was on show

    def __init__(self) -> None:
        super().__init__(expanding=False, usesScrollButtons=True)
        self.setAccessibleName(_("Views"))
        self._pressed = -1

    def fit_into(self, width: int) -> None:
        """Use a smaller font and smaller gaps if the tabs would not all fit in `width`."""
        self.setStyleSheet("")
        if self.sizeHint().width() > width:
            small = theme.current().small
            self.setStyleSheet(f"QTabBar {{ font-size: {small}px }} ::tab {{ margin: 0 3px }}")

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().boundedTo(self.sizeHint())  # one tab needs no arrows

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.updateGeometry()  # Qt omits this for tabs that changed behind the start page

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # The page changes on release, so that a dragged tab leaves the present one in sight.
        is_left = event.button() == Qt.MouseButton.LeftButton
        self._pressed = self.tabAt(event.position().toPoint()) if is_left else -1

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        is_docking = self._pressed > 0 and event.position().y() > self.height()
        self.setCursor(Qt.CursorShape.DragCopyCursor if is_docking else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, -1
        self.unsetCursor()
        if pressed > 0 and event.position().y() > self.height():
            self.dropped.emit(self.tabData(pressed), self.tabData(self.currentIndex()))
        elif pressed >= 0:
            self.setCurrentIndex(pressed)


class ViewArea(QFrame):
    """The tab bar and, under it, the views of the current tab.

    A lesson has tabs only for the views that it shows or names, until the user asks for more.
    """

    def __init__(self, document: Document, figures: FigureCommands) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._document, self._figures = document, figures
        self.docks: dict[str, Dock] = {}  # each is made when it is first shown
        self._offered: dict[str, type[View]] = {}
        self._overview: list[str] = []
        self._arranged: tuple[str, ...] = ()
        self._hides_canvas = False  # whether a view on show asks for the canvas's room
        self._lesson: Lesson | None = None
        self.tabs = Tabs()
        self.more = small_button(_("More views"), _("Give every view a tab"), True)
        self.more.toggled.connect(self._show_tabs)
        self.add = button("+", self._offer_views, "icon")
        self.add.setAccessibleName(_("Choose the views in the overview"))
        self.add.setToolTip(tip(_("Show views side by side. You can also drag a tab down.")))
        self.enlarge = small_button(_("Enlarge"), _("Hide the canvas to enlarge the views"), True)
        self.enlarge.toggled.connect(
            lambda is_on: self.enlarge.setText(_("Shrink") if is_on else _("Enlarge"))
        )
        self._shelf = QSplitter(handleWidth=5, childrenCollapsible=False)
        self._shelf.setObjectName("shelf")
        self._shelf.setContentsMargins(6, 4, 2, 2)
        top = row(4, self.tabs, self.add, self.more, None, self.enlarge, 6, spacing=0)
        layout = column(top, spacing=0)
        layout.addWidget(self._shelf, 1)
        self.setLayout(layout)
        self.tabs.currentChanged.connect(self._show_tabs)
        self.tabs.dropped.connect(self._dock_beside)
        document.setup_changed.connect(self._follow)
        document.changed.connect(self._follow_arrangement)
        document.model_replaced.connect(self._start_afresh)
        self._follow()

    @property
    def views(self) -> dict[str, View]:
        return {name: dock.view for name, dock in self.docks.items()}

    @property
    def current_tab(self) -> str:
        return str(self.tabs.tabData(self.tabs.currentIndex()))

    @property
    def names_on_show(self) -> list[str]:
        return self._page(self.current_tab)

    def show_tab(self, name: str) -> None:
        """Turn to a view's tab, or to the overview if the view has no tab."""
        names = [self.tabs.tabData(index) for index in range(self.tabs.count())]
        self.tabs.setCurrentIndex(names.index(name) if name in names else 0)

    def _start_afresh(self) -> None:
        """Turn to the overview, and delete the hidden views.

        Their pictures would keep the last project in memory.
        """
        self.show_tab(OVERVIEW)
        self.more.setChecked(False)
        if QApplication.activeModalWidget() is None:  # a dialog may be saving a hidden view
            for name in [name for name, dock in self.docks.items() if dock.isHidden()]:
                self.docks.pop(name).deleteLater()

    def _follow_arrangement(self) -> None:
        project = self._document.project
        if project.views != self._arranged or project.lesson is not self._lesson:
            self._follow()

    def _follow(self) -> None:
        project = self._document.project
        tabbed = [view for view in all_views() if not view.replaces_canvas]
        offered = {view.name: view for view in tabbed if view.applies(project)}
        fit = [name for name, view in list(offered.items())[1:] if view.shows_fit]
        usual = [*list(offered)[:1], *fit[:1]]
        overview = [name for name in project.views if name in offered] or usual
        is_same_lesson = project.lesson is self._lesson
        self._arranged, self._lesson = project.views, project.lesson
        if is_same_lesson and (offered, overview) == (self._offered, self._overview):
            return
        self._offered, self._overview = offered, overview
        current = self.current_tab
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            first, *others = (offered[name] for name in overview)
            is_named = (first.names_overview or is_lesson(project)) and not others
            title = _(first.title) if is_named else _("Overview")
            self.tabs.setTabData(self.tabs.addTab(title), OVERVIEW)
            for name, view in offered.items():
                if name not in overview[:1]:  # the overview serves as its first view's tab
                    self.tabs.setTabData(self.tabs.addTab(_(view.title)), name)
            self.show_tab(current)
        self._show_tabs()

    def _show_tabs(self) -> None:
        """Show the tabs that are on offer, and the current tab's page."""
        in_lesson, current = is_lesson(self._document.project), self.tabs.currentIndex()
        shows_all = self.more.isChecked() or not in_lesson
        with QSignalBlocker(self.tabs):
            for index in range(1, self.tabs.count()):
                name = self.tabs.tabData(index)
                is_used = name in self._overview or is_named_in(self._lesson, self._offered[name])
                self.tabs.setTabVisible(index, shows_all or is_used or index == current)
        self.tabs.updateGeometry()
        self.more.setText(_("Fewer views") if shows_all else _("More views"))
        self.more.setVisible(in_lesson)
        self.add.setVisible(shows_all)
        self._show_page()

    def _page(self, tab: str) -> list[str]:
        """The names of the views that a tab shows."""
        return self._overview if tab == OVERVIEW else [tab]

    def _show_page(self) -> None:
        page = self._page(self.current_tab)
        for name, dock in self.docks.items():
            if name not in page:
                release_focus(dock)
                dock.hide()
        for position, name in enumerate(page):
            if name not in self.docks:
                view = self._offered[name](self._document)
                self.docks[name] = Dock(view, self._figures, self._add_placing)
            self._shelf.insertWidget(position, self.docks[name])
            self.docks[name].show()
        hides_canvas = any(self._offered[name].hides_canvas for name in page)
        if hides_canvas != self._hides_canvas:
            self._hides_canvas = hides_canvas
            self.enlarge.setChecked(hides_canvas)
        self._share_room()

    def resizeEvent(self, event: QResizeEvent) -> None:
        new, old = event.size(), event.oldSize()
        # A line of advice that comes and goes leaves the dividers where the user has put them.
        if new.width() != old.width() or abs(new.height() - old.height()) > 0.2 * old.height():
            self._share_room()

    def _share_room(self) -> None:
        """Divide the width among the views on show.

        A view of the fit is about square, and the other views share the rest. In a lesson, its
        subject has the most.
        """
        shown = [each for each in (self.add, self.more, self.enlarge) if not each.isHidden()]
        buttons = sum(each.sizeHint().width() for each in shown)
        self.tabs.fit_into(self.width() - buttons - 12)
        page = self._page(self.current_tab)
        even = self.width() / len(page)
        square = self.height() + BESIDE_A_SQUARE * theme.current().small
        fit = min(max(square, 0.8 * even), 1.2 * even)
        if any(self._offered[name].is_wide for name in page):
            fit = 0.7 * even
        views = [self._offered[name] for name in page]
        are_square = [view.shows_fit or issubclass(view, SquareView) for view in views]
        sizes = [fit if is_square else 2 * even - fit for is_square in are_square]
        if (
            self._lesson
            and is_lesson(self._document.project)
            and not any(view.is_wide for view in views)
        ):
            subject = self._lesson.subject if self._lesson.subject in page else page[-1]
            sizes = [even * (SUBJECT_WEIGHT if name == subject else 1) for name in page]
        self._shelf.setSizes([int(size) for size in sizes])

    def _arrange(self, names: list[str]) -> None:
        """Put the named views in the overview.

        The arrangement is part of the project, so that a saved exercise opens as it was left.
        """
        views = tuple(dict.fromkeys(names))[-MOST_SIDE_BY_SIDE:]
        self._document.edit(
            _("Arrange the views"), lambda project: project.but(views=views), is_work=False
        )
        self.show_tab(OVERVIEW)

    def _dock_beside(self, name: str, tab: str) -> None:
        self._arrange([*self._page(tab), name])

    def _toggled(self, name: str) -> list[str]:
        """The names in the overview, with `name` added or removed."""
        others = [shown for shown in self._overview if shown != name]
        return others if name in self._overview else [*others, name]

    def _offer_views(self) -> None:
        self.menu = menu = new_menu(self)
        for name, view in self._offered.items():
            action = menu.addAction(_(view.title), partial(self._arrange, self._toggled(name)))
            action.setCheckable(True)
            action.setChecked(name in self._overview)
        menu.addSeparator()
        menu.addAction(_("Default views"), partial(self._arrange, []))
        menu.popup(under(self.add))

    def _add_placing(self, menu: QMenu, name: str) -> None:
        """Add the entry to a view's menu that puts the view in the overview or takes it out."""
        text = _("Remove from the overview") if name in self._overview else _("Add to the overview")
        menu.addAction(text, partial(self._arrange, self._toggled(name)))
