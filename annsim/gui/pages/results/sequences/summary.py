"""The summary of a sequence's model: what a series and a plant share, and the series' own."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from annsim.analysis.scores.horizon import RIVAL_TITLES
from annsim.analysis.sequences.free_runs import FreeRunResults, linear_link_sentence
from annsim.gui.pages.results.card import GAP, ResultCard, ScoreCard
from annsim.gui.pages.results.findings import FindingsFollower
from annsim.gui.pages.results.models_card import ModelsCard
from annsim.gui.pages.results.sequences.chart_card import ChartCard
from annsim.gui.pages.results.sequences.forecast_cards import ForecastCards
from annsim.gui.system import theme
from annsim.gui.widgets.basic import boxed, button, column, label, row
from annsim.gui.widgets.tables.model import LEFT, RIGHT, CellStyle
from annsim.gui.widgets.tables.spreadsheet import CopyableTable
from annsim.i18n import _, paragraph_of
from annsim.project.values.model_table import BEST, OWN

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow

LINES_IN_SIGHT = 4  # of the models


class RivalsCard(ResultCard):
    """The errors of a network that is not in the table of models, and of its simple rivals."""

    def __init__(self, window: "MainWindow") -> None:
        self.table = CopyableTable(_("Models"))
        self.table.setProperty("look", "bare")
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.cells.heading_look = lambda place: CellStyle(alignment=RIGHT if place else LEFT)
        super().__init__(_("Models"), "", self.table)
        self.scorer = button(_("Score on back-tests"), window.fitting.score_own, "small")
        self.add_controls(self.scorer)

    def show_results(self, results: FreeRunResults) -> None:
        titles = {key: _(title) for key, title in RIVAL_TITLES.items()} | {OWN: _("This network")}
        rows = [(titles[key], results.text(key)) for key in titles if key in results.scores.rmse]

        def look(line: int, place: int) -> CellStyle:
            tint = theme.current().accent if line == len(rows) - 1 else ""
            return CellStyle(tint, strength=0.1, alignment=RIGHT if place else LEFT)

        headings = [_("model"), results.score_title]
        self.table.cells.show_cells(headings, range(len(rows)), lambda r, c: rows[r][c], look)
        self.table.fit_columns()
        self.remark.setText(results.runs.remark)


class SequenceSummary(QWidget):
    """The headline, the main scores and the models. A subclass lays them out among its charts."""

    def __init__(self, window: "MainWindow", findings: FindingsFollower) -> None:
        super().__init__()
        self._findings = findings
        self.verdict, self.warnings = (
            label(look="verdict", wrap=True),
            label(look="alarm", wrap=True),
        )
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.linear = label(look="muted")
        self.to_hidden = button("", partial(window.fitting.choose, BEST), "link")
        self._offer = boxed(row(self.linear, self.to_hidden, None))
        self.headline = row(4, column(self.verdict, self._offer, self.warnings, spacing=1))
        self.scores = [ScoreCard(), ScoreCard()]
        self.models, self.rivals = ModelsCard(window.figures), RivalsCard(window)
        self.models.footer.hide()
        self.models.list.chosen.connect(window.fitting.choose)
        self.compared = QStackedWidget()
        self.compared.addWidget(self.models)
        self.compared.addWidget(self.rivals)
        self.models.setFixedHeight(self.models.height_for(LINES_IN_SIGHT))
        self.compared.setFixedHeight(self.models.height())
        findings.changed.connect(self._follow)

    def show_results(self, results: FreeRunResults) -> list[str]:
        """Draw the subclass's own charts, and return its warnings."""
        raise NotImplementedError

    def _follow(self) -> None:
        findings = self._findings
        found, chosen, lines = findings.found, findings.chosen, findings.lines
        if found is None or (results := findings.free_runs) is None:
            return
        self.verdict.setText(chosen.verdict.sentence if chosen else results.sentence)
        self.linear.setText(linear_link_sentence(found.project))
        self._offer.setVisible(bool(self.linear.text()))
        for line in lines.lines if lines else ():
            if line.key == BEST:
                self.to_hidden.setText(_("Use {value}").format(value=line.title))
        for card in self.scores[1:]:
            card.setVisible(len(results.main_scores) > 1)
        for card, score in zip(self.scores, results.main_scores, strict=False):
            card.show_score(score)
        if chosen and lines:
            self.models.show_lines(lines)
            self.models.remark.setText(results.score_title)
        else:
            self.rivals.show_results(results)
        self.compared.setCurrentWidget(self.models if chosen else self.rivals)
        warnings = [found.disclosure, *self.show_results(results)]
        self.warnings.setText(paragraph_of(filter(None, warnings)))
        self.warnings.setVisible(bool(self.warnings.text()))


class SeriesSummary(SequenceSummary):
    """The forecast first, and under it the errors that say how far to trust it."""

    def __init__(self, window: "MainWindow", findings: FindingsFollower) -> None:
        super().__init__(window, findings)
        self.forecast = ForecastCards(window, findings)
        self.by_step = ChartCard(_("Error by step ahead"), window.figures)
        scores = column(*self.scores, spacing=GAP)
        for card in self.scores:
            card.setFixedHeight((self.compared.height() - GAP) // 2)
        below = row(scores, self.compared, self.by_step, spacing=GAP)
        for place, share in enumerate((7, 17, 12)):
            below.setStretch(place, share)
        layout = column(self.headline, self.forecast, below, spacing=GAP)
        layout.setStretchFactor(self.forecast, 1)
        self.setLayout(layout)
        self._follow()

    def show_results(self, results: FreeRunResults) -> list[str]:
        self.by_step.show_chart(results.by_step)
        return []
