"""The frame of the Results page: its tabs, and what it puts in the top bar and the status line."""

from types import MappingProxyType

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from annsim.data.split import Subset
from annsim.gui.files.figures import FigureCommands
from annsim.gui.pages.base import Page
from annsim.gui.pages.results.summary import GAP, ResultsSummary, card_of
from annsim.gui.state.document import Document
from annsim.gui.views.base import View, all_views
from annsim.gui.views.scores.confusion import Confusion
from annsim.gui.views.scores.regression import Regression
from annsim.gui.views.scores.residuals import Residuals
from annsim.gui.views.scores.scores import Scores
from annsim.gui.widgets.basic import boxed, column, row
from annsim.i18n import N_, _, listing, ngettext
from annsim.project.model import learned_targets
from annsim.project.project import Project

SUMMARY = "summary"
MOST_TARGETS_NAMED = 2


def summary_views(project: Project) -> list[type[View]]:
    """The views of the summary: one of the fit, the table of scores, and any residuals."""
    fits: list[type[View]] = [Regression, Confusion]
    fits += [view for view in all_views() if view.shows_fit]
    fit = [view for view in fits if view.applies(project)][:1]
    return [*fit, Scores, *([Residuals] if Residuals.applies(project) else [])]


def tabbed_views(project: Project) -> list[type[View]]:
    """The views that have a tab of their own: the summary's, and any other of the fit."""
    fits = [view for view in all_views() if view.shows_fit and view.applies(project)]
    return list(dict.fromkeys([*summary_views(project), *fits]))


class ResultsPage(Page):
    """A row of tabs over cards that say how good the trained model is."""

    buttons = MappingProxyType({"predict": N_("Predict…"), "export.html": N_("Report…")})

    def __init__(self, document: Document, figures: FigureCommands) -> None:
        super().__init__(document)
        self.setObjectName("page")
        self._figures = figures
        self._views: dict[str, type[View]] = {}
        self.contents: dict[str, QWidget] = {}  # by tab; each is made when it is first shown
        self.tabs, self._stack = QTabBar(expanding=False), QStackedWidget()
        self.tabs.setAccessibleName(_("Results"))
        layout = column(boxed(row(10, self.tabs, None, spacing=0), "bar"), spacing=0)
        layout.addLayout(column(self._stack, margin=GAP + 4), 1)
        self.setLayout(layout)
        self.tabs.currentChanged.connect(self._show_tab)
        document.setup_changed.connect(self._follow)

    def summary(self) -> str:
        names = [target.name for target in learned_targets(self.document.project)]
        targets = ngettext("target {names}", "targets {names}", len(names))
        parts = [targets.format(names=listing(names, MOST_TARGETS_NAMED))] if names else []
        return listing([super().summary(), *parts])

    def sentence(self) -> str:
        data = self.document.project.data
        if data is None:
            return ""
        training, validation, test = (data.rows(subset).size for subset in Subset)
        if not test:
            return _("There are no test rows, so these scores may flatter the model.")
        sentence = _("Rows: {training:,} training, {validation:,} validation and {test:,} test.")
        return sentence.format(training=training, validation=validation, test=test)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        """Offer the tabs that suit the project. The views follow it by themselves."""
        if not self.isVisible():
            return
        views = {view.name: view for view in tabbed_views(self.document.project)}
        if views == self._views:
            return
        self._views = views
        while self.contents:
            _name, content = self.contents.popitem()
            self._stack.removeWidget(content)
            content.deleteLater()
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            self.tabs.setTabData(self.tabs.addTab(_("Summary")), SUMMARY)
            for name, view in views.items():
                self.tabs.setTabData(self.tabs.addTab(_(view.title)), name)
        self._show_tab()

    def _show_tab(self) -> None:
        name, document = self.tabs.tabData(self.tabs.currentIndex()), self.document
        if name not in self.contents:
            self.contents[name] = (
                ResultsSummary(document, self._figures, summary_views(document.project))
                if name == SUMMARY
                else card_of(self._views[name], document, self._figures)
            )
            self._stack.addWidget(self.contents[name])
        self._stack.setCurrentWidget(self.contents[name])
