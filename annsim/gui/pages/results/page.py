"""The frame of the Results page: its tabs, and what it puts in the top bar and the status line."""

from collections.abc import Callable
from types import MappingProxyType
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from annsim.data.split import Subset
from annsim.gui.pages.base import Page
from annsim.gui.pages.results.card import GAP
from annsim.gui.pages.results.findings import FindingsFollower
from annsim.gui.pages.results.summary import SummaryTab, has_scores
from annsim.gui.widgets.basic import boxed, column, label, row
from annsim.gui.widgets.controls import SmallChoice
from annsim.i18n import N_, _, listing, ngettext, paragraph_of
from annsim.project.model import learned_targets

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow

TAB_TITLES = {
    "summary": N_("Summary"),
}
MOST_TARGETS_NAMED = 2


class ResultsPage(Page):
    """A row of tabs over cards that say how good the model is, and what it predicts."""

    buttons = MappingProxyType({"predict": N_("Predict…"), "export.html": N_("Report…")})

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window.document)
        self.setObjectName("page")
        self._window, self.findings = window, FindingsFollower(self, window.document)
        self.contents: dict[str, QWidget] = {}  # by tab; each is made when it is first shown
        self.tabs, self._stack = QTabBar(expanding=False), QStackedWidget()
        self.tabs.setAccessibleName(_("Results"))
        for title in TAB_TITLES.values():
            self.tabs.addTab(_(title))
        self.target = SmallChoice(_("Target"), 16)
        self.target.textActivated.connect(self.findings.choose_target)
        self._chooser = boxed(row(label(_("Target"), "caption"), self.target))
        bar = boxed(row(10, self.tabs, None, self._chooser, 16, spacing=0), "bar")
        layout = column(bar, spacing=0)
        layout.addLayout(column(self._stack, margin=GAP + 4), 1)
        self.setLayout(layout)
        self.tabs.currentChanged.connect(self._turn)
        self.findings.changed.connect(self._follow)
        self._turn()

    @property
    def tab(self) -> str:
        """The name of the tab on show."""
        return list(TAB_TITLES)[self.tabs.currentIndex()]

    def show_tab(self, name: str) -> QWidget:
        """Turn to a tab, and return what it holds."""
        self.tabs.setCurrentIndex(list(TAB_TITLES).index(name))
        return self.contents[name]

    def summary(self) -> str:
        names = [target.name for target in learned_targets(self.document.project)]
        targets = ngettext("target {names}", "targets {names}", len(names))
        parts = [targets.format(names=listing(names, MOST_TARGETS_NAMED))] if names else []
        return listing([super().summary(), *parts])

    def sentence(self) -> str:
        project, found = self.document.project, self.findings.found
        if found is not None and found.is_in_table:
            ranges = [_("Ranges are 90% intervals.")] if found.targets else []
            return paragraph_of([found.method, *ranges])
        if found is None or found.is_out_of_date or not has_scores(project):
            return " "
        training, validation, test = (project.dataset.rows(subset).size for subset in Subset)
        if not test:
            return _("There are no test rows, so these scores may flatter the model.")
        sentence = _("Rows: {training:,} training, {validation:,} validation and {test:,} test.")
        return sentence.format(training=training, validation=validation, test=test)

    def _turn(self) -> None:
        if self.tab not in self.contents:
            self.contents[self.tab] = self._makers()[self.tab]()
            self._stack.addWidget(self.contents[self.tab])
        self._stack.setCurrentWidget(self.contents[self.tab])
        self._follow()

    def _follow(self) -> None:
        found = self.findings.found
        self.target.offer(list(found.tables) if found else [])
        self.target.setCurrentIndex(self.target.findText(self.findings.target))
        self._chooser.setVisible(self.target.count() > 1)
        self.described.emit()

    def _makers(self) -> dict[str, Callable[[], QWidget]]:
        return {"summary": self._make_summary}

    def _make_summary(self) -> QWidget:
        window = self._window
        made = SummaryTab(self.document, window.figures, self.findings, window.fitting, window.fit)
        return made
