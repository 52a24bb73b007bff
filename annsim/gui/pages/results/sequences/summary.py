"""What the summaries of a series and of a plant share: a headline, scores and rivals."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from annsim.analysis.sequences.free_runs import FreeRunResults
from annsim.analysis.summary import MainScore
from annsim.gui.pages.results.card import ResultCard, ScoreCard
from annsim.gui.pages.results.findings import FindingsFollower
from annsim.gui.pages.results.models_card import ModelsCard
from annsim.gui.system import theme
from annsim.gui.widgets.basic import boxed, button, column, label, row
from annsim.gui.widgets.tables.model import LEFT, RIGHT, CellStyle
from annsim.gui.widgets.tables.spreadsheet import CopyableTable
from annsim.i18n import _, joined, paragraph_of
from annsim.project.values.model_table import BEST

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow


class RivalsCard(ResultCard):
    """The errors of the model and of its simple rivals, in runs that are not the table's."""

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
        rows = results.errors

        def look(line: int, place: int) -> CellStyle:
            tint = theme.current().accent if line == len(rows) - 1 else ""
            return CellStyle(tint, strength=0.1, alignment=RIGHT if place else LEFT)

        headings = [_("model"), results.score_title]
        self.table.cells.show_cells(headings, range(len(rows)), lambda r, c: rows[r][c], look)
        self.table.fit_columns()
        self.remark.setText(results.runs.remark)


class SequenceSummary(QWidget):
    """The headline, the main scores and the models. A subclass lays them out among its charts."""

    def __init__(self, window: "MainWindow", findings: FindingsFollower, n_models: int) -> None:
        """There is always room for `n_models` lines of the table of models."""
        super().__init__()
        self._window, self._findings = window, findings
        self.verdict = label(look="verdict", wrap=True)
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.warnings, self.gain = label(look="alarm", wrap=True), label(look="muted")
        self.to_hidden = button("", partial(window.fitting.choose, BEST), "link")
        self._offer = boxed(row(self.gain, self.to_hidden, None))
        self.headline = row(4, column(self.verdict, self._offer, self.warnings, spacing=1))
        self.scores = [ScoreCard(), ScoreCard()]
        self.models, self.rivals = ModelsCard(window.figures), RivalsCard(window)
        self.models.footer.hide()
        self.models.list.chosen.connect(window.fitting.choose)
        self.compared = QStackedWidget()
        self.compared.addWidget(self.models)
        self.compared.addWidget(self.rivals)
        self.models.setSizePolicy(self.rivals.sizePolicy())
        self.compared.setMinimumHeight(self.models.height_for(n_models))

    def show_headline(self, results: FreeRunResults, warnings: Sequence[str] = ()) -> None:
        """Say how good some runs were, and offer hidden neurons if the model has none."""
        found, chosen, lines = self._findings.found, self._findings.chosen, self._findings.lines
        assert found is not None
        is_own = results is self._findings.free_runs
        self.verdict.setText(chosen.verdict.sentence if chosen and is_own else results.sentence)
        self.gain.setText(found.hidden_neurons)
        self._offer.setVisible(bool(found.hidden_neurons))
        for line in lines.lines if lines else ():
            if line.key == BEST:
                self.to_hidden.setText(_("Use {value}").format(value=line.title))
        unsaid = [each for each in warnings if each not in self.verdict.text()]
        self.warnings.setText(paragraph_of(filter(None, [found.disclosure, *unsaid])))
        self.warnings.setVisible(bool(self.warnings.text()))

    def show_scores(self, scores: Sequence[MainScore]) -> None:
        for card, score in zip(self.scores, scores, strict=False):
            card.show_score(score)
        self.scores[1].setVisible(len(scores) > 1)

    def show_models(self, results: FreeRunResults) -> None:
        """Show the table of models if some runs are its own, and otherwise their rivals."""
        chosen, lines = self._findings.chosen, self._findings.lines
        if chosen and lines and results is self._findings.free_runs:
            self.models.show_lines(lines)
            self.models.remark.setText(
                joined(filter(None, [results.score_title, results.pool]), " · ")
            )
            self.compared.setCurrentWidget(self.models)
        else:
            self.rivals.show_results(results)
            self.rivals.scorer.setVisible(results is self._findings.free_runs)
            self.compared.setCurrentWidget(self.rivals)
