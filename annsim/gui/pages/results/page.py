"""The frame of the Results page: its tabs, and what it puts in the top bar and the status line."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from annsim.data.sequences.back_tests import is_back_tested, is_plant
from annsim.data.split import Subset
from annsim.data.steps.kinds import Season
from annsim.gui.pages.base import Page
from annsim.gui.pages.results.card import GAP
from annsim.gui.pages.results.findings import FindingsFollower
from annsim.gui.pages.results.inputs_section import InputsSection
from annsim.gui.pages.results.predict_tab import PredictTab
from annsim.gui.pages.results.scores_section import ScoresSection
from annsim.gui.pages.results.sections import SectionedTab
from annsim.gui.pages.results.sequences.back_tests_tab import BackTestsTab
from annsim.gui.pages.results.sequences.forecast_cards import ForecastCards
from annsim.gui.pages.results.study_section import StudySection
from annsim.gui.pages.results.summary import SummaryTab, has_scores
from annsim.gui.widgets.basic import boxed, column, label, row
from annsim.gui.widgets.controls import SmallChoice
from annsim.i18n import N_, _, listing, ngettext
from annsim.project.model import learned_targets
from annsim.project.values.study_specs import SPECS, Spec

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow

TAB_TITLES = {
    "summary": N_("Summary"),
    "forecast": N_("Forecast"),
    "back_tests": N_("Back-tests"),
    "models": N_("Models"),
    "inputs": N_("Inputs"),
    "response": N_("Response"),
    "optimise": N_("Best inputs"),
    "predict": N_("Predict"),
}
# The tab of each study that shares one.
STUDY_TABS = {"sweep": "models", "compare": "models", "crossval": "models", "importance": "inputs"}
TABS_OF_ONE_TARGET = ("summary", "forecast", "back_tests", "inputs")
# The tabs and the top bar's buttons, by what the rows are. A series' summary is its forecast.
TABS = {
    "table": ("summary", "models", "inputs", "response", "optimise", "predict"),
    "series": ("summary", "back_tests", "models", "predict"),
    "series without rows": ("summary", "forecast", "models", "predict"),
    "plant": ("summary", "forecast", "models", "predict"),
}
BUTTONS = {
    "table": {"predict_typed": N_("Predict…"), "Export": N_("Report…")},
    "series": {"Export": N_("Report…")},
    "series without rows": {"Export": N_("Report…")},
    "plant": {"close_loop": N_("Close the loop"), "Export": N_("Report…")},
}
MOST_TARGETS_NAMED = 2


class ResultsPage(Page):
    """A row of tabs over cards that say how good the model is, and what it predicts."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window.document)
        self.setObjectName("page")
        self._window, self.findings = window, FindingsFollower(self, window.document)
        self._kind = ""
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
    def kind(self) -> str:
        """What the rows are, as a key of TABS."""
        data = self.document.project.data
        if data is None or not is_back_tested(data.table):
            return "table"
        if is_plant(data.table):
            return "plant"
        return "series" if data.table.n_rows else "series without rows"

    @property
    def tab(self) -> str:
        """The name of the tab on show."""
        return list(TAB_TITLES)[self.tabs.currentIndex()]

    def show_part(self, name: str) -> QWidget:
        """Turn to a tab or to a kind of study, and return what shows it."""
        has_forecast = self.kind == "series" and has_scores(self.document.project)
        name = "summary" if name == "forecast" and has_forecast else name
        self.tabs.setTabVisible(list(TAB_TITLES).index(STUDY_TABS.get(name, name)), True)
        self.tabs.setCurrentIndex(list(TAB_TITLES).index(STUDY_TABS.get(name, name)))
        content = self.contents[self.tab]
        if isinstance(content, SectionedTab) and name in STUDY_TABS:
            return content.show_section(name)
        if isinstance(content, PredictTab):
            content.setFocus()
        return content

    def run_study(self, spec: Spec) -> None:
        """Show a study with these options, and run it."""
        self._window.studying.specs[spec.kind] = spec
        section = self.show_part(spec.kind)
        assert isinstance(section, StudySection)
        section.show_options()
        if not spec.is_instant:
            self._window.studying.start(spec)

    def summary(self) -> str:
        size, data = super().summary(), self.document.project.data
        if data is not None and self.kind != "table":  # whose models each have their own inputs
            n_rows = data.table.n_rows
            size = ngettext("{count:,} row", "{count:,} rows", n_rows).format(count=n_rows)
        names = [target.name for target in learned_targets(self.document.project)]
        targets = ngettext("target {names}", "targets {names}", len(names))
        parts = [targets.format(names=listing(names, MOST_TARGETS_NAMED))] if names else []
        return listing([size, *parts])

    def sentence(self) -> str:
        project, found = self.document.project, self.findings.found
        if found is not None and found.is_in_table:
            return found.method
        if found is None or found.is_out_of_date or not has_scores(project):
            return " "
        training, validation, test = (project.dataset.rows(subset).size for subset in Subset)
        if not test:
            return _("There are no test rows, so these scores may flatter the model.")
        sentence = _("Rows: {training:,} training, {validation:,} validation and {test:,} test.")
        return sentence.format(training=training, validation=validation, test=test)

    def _turn(self) -> None:
        if self.tab not in self.contents:
            self.contents[self.tab] = self._make_tab(self.tab)
            self._stack.addWidget(self.contents[self.tab])
        self._stack.setCurrentWidget(self.contents[self.tab])
        self._follow()

    def _follow(self) -> None:
        found = self.findings.found
        self.target.offer(found.target_names if found else [])
        if (kind := self.kind) != self._kind:
            self._kind, self.buttons = kind, BUTTONS[kind]
            if self.tab not in TABS[kind]:
                self.tabs.setCurrentIndex(0)
        for place, name in enumerate(TAB_TITLES):
            is_wanted = name in TABS[kind] or name == self.tab  # a command may lead to any
            if is_wanted != self.tabs.isTabVisible(place):
                self.tabs.setTabVisible(place, is_wanted)
        data = self.document.project.data
        has_season = data is not None and any(isinstance(s, Season) for s in data.table.steps)
        title = _("Back-tests and season") if has_season else _(TAB_TITLES["back_tests"])
        self.tabs.setTabText(list(TAB_TITLES).index("back_tests"), title)
        self.target.setCurrentIndex(self.target.findText(self.findings.target))
        self._chooser.setVisible(self.target.count() > 1 and self.tab in TABS_OF_ONE_TARGET)
        self.described.emit()

    def _make_tab(self, name: str) -> QWidget:
        window, document, figures = self._window, self.document, self._window.figures

        def study(kind: str, title: str = "") -> tuple[str, Callable[[], QWidget]]:
            return title or _(SPECS[kind].title), partial(self._make_study, kind)

        if name == "summary":
            summary = SummaryTab(window, self.findings)
            summary.study_wanted.connect(self.show_part)
            return summary
        if name == "forecast":
            return ForecastCards(window, self.findings)
        if name == "back_tests":
            return BackTestsTab(figures, self.findings)
        if name == "models":
            scores = _("All scores"), partial(ScoresSection, document, figures, window.fitting)
            studies = {kind: study(kind) for kind, tab in STUDY_TABS.items() if tab == name}
            return SectionedTab({"scores": scores, **studies})
        if name == "inputs":
            bars = partial(
                InputsSection, figures, self.findings, partial(self.show_part, "summary")
            )
            classical = study("importance", _("Garson and mean impact value"))
            return SectionedTab(
                {"held_out": (_("On held-out rows"), bars), "importance": classical}
            )
        if name == "predict":
            rows = window.rows_to_predict
            return PredictTab(document, figures, window.files, rows, window.predict_file)
        return self._make_study(name)

    def _make_study(self, kind: str) -> QWidget:
        window = self._window
        made = StudySection(self.document, window.figures, window.studying, window.fitting, kind)
        made.summary_wanted.connect(partial(self.show_part, "summary"))
        return made
