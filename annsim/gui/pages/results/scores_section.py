"""The first section of the Models tab: every score of every model, the equation and the method."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from annsim.analysis.scores.all_scores import AllScores, all_scores
from annsim.analysis.scores.disclosure import disclosure
from annsim.analysis.verdict import account
from annsim.export.writers.raw_equation import RawEquation, raw_equation
from annsim.gui.files.figures import FigureCommands
from annsim.gui.pages.results.card import GAP, Commands, ResultCard, ScrolledText, table_commands
from annsim.gui.pages.results.findings import in_present_language
from annsim.gui.pages.results.notice import ResultsNotice
from annsim.gui.pages.results.split_scores import Scores
from annsim.gui.state.document import Document
from annsim.gui.state.fitting import FitJobs
from annsim.gui.state.view_updater import ViewUpdater
from annsim.gui.system import theme
from annsim.gui.views.base import has_rows
from annsim.gui.views.scores.score_table import formula_tip
from annsim.gui.widgets.basic import boxed, button, column, label, row
from annsim.gui.widgets.tables.model import LEFT, RIGHT, CellStyle
from annsim.gui.widgets.tables.spreadsheet import CopyableTable
from annsim.i18n import _, paragraph_of
from annsim.project.compared_models import current_table, model_in_use, with_table_model
from annsim.project.project import Project
from annsim.project.values.model_table import SMALL

N_WORD_COLUMNS = 3


@dataclass(frozen=True)
class _Shown:
    scores: AllScores
    texts: list[list[str]]
    disclosure: str
    method: str
    equation: RawEquation | None
    whose: str  # the model that the equation is of


def _compute(project: Project) -> _Shown | None:
    project = in_present_language(project)
    if not (has_rows(project) and (scores := all_scores(project)).lines):
        return None
    method, note = paragraph_of(account(project)), disclosure(project)
    return _Shown(scores, scores.texts(), note, method, *_short_equation(project))


def _short_equation(project: Project) -> tuple[RawEquation | None, str]:
    """The formula of the model in use or, if that is too large, of the table's small network."""
    table, in_use = current_table(project), model_in_use(project)
    if project.trained and (own := raw_equation(project)):
        return own, in_use.title if in_use else project.network.sizes
    if table and (small := table.model(SMALL)) and (other := with_table_model(project, SMALL)):
        return raw_equation(other), _("{model}, which is not in use").format(model=small.title)
    return None, ""


class ScoresSection(QStackedWidget):
    """The full table of scores, beside the equation and the account of the method."""

    def __init__(self, document: Document, figures: FigureCommands, fitting: FitJobs) -> None:
        super().__init__()
        self._document, self._figures, self._fitting = document, figures, fitting
        self.shown: _Shown | None = None
        self.table, self.disclosure = CopyableTable(_("Scores")), label(look="alarm", wrap=True)
        self.table.setProperty("look", "bare")
        self.table.verticalHeader().hide()
        self.table.setTabKeyNavigation(False)
        self.table.narrowest, self.table.heading_padding, self.table.widest = 0, 18, 28
        self.table.selectionModel().currentChanged.connect(self._follow_selection)
        self.adopter = button(_("Use this model"), self._adopt, "small")
        parts = column(self.disclosure, self.table)
        self.card = ResultCard(
            _("Scores"), _("in the data's units"), boxed(parts), self._table_commands
        )
        self.card.add_controls(self.adopter, button(_("Copy table"), self._copy_table, "small"))
        self.equation, self.method = ScrolledText(), ScrolledText("muted")
        self.equation.setAccessibleName(_("Equation"))
        self.method.setAccessibleName(_("Method"))
        self.equation_card = ResultCard(_("Equation"), "", self.equation, self._equation_commands)
        self._method_card = ResultCard(_("Method"), "", self.method, self._method_commands)
        cards = row(
            self.card, column(self.equation_card, self._method_card, spacing=GAP), spacing=GAP
        )
        cards.setStretch(0, 7)
        cards.setStretch(1, 3)
        self._blank, self._cards = QWidget(), boxed(cards)
        text = _("Fit your data or train a network, and its scores appear here.")
        self._notice = ResultsNotice(_("There are no scores for the present data"), text, {})
        for page in (self._blank, self._cards, self._notice):
            self.addWidget(page)
        ViewUpdater(self, document, _compute, self._draw, Scores.needs)
        document.setup_changed.connect(self._hide_old_scores)

    def _hide_old_scores(self) -> None:
        self.setCurrentWidget(self._blank)

    def _draw(self, shown: _Shown | None) -> None:
        self.shown = shown
        self.setCurrentWidget(self._cards if shown else self._notice)
        if shown is None:
            return
        self._fill_table(shown)
        self.disclosure.setText(shown.disclosure)
        self.disclosure.setVisible(bool(shown.disclosure))
        self.method.text.setText(shown.method)
        self._method_card.setVisible(bool(shown.method))
        too_large = _(
            "This model is too large for a short formula; File > Export gives it in full."
        )
        lines = (
            [*shown.equation.lines, paragraph_of(shown.equation.remarks)]
            if shown.equation
            else [too_large]
        )
        self.equation.text.setText("\n\n".join(lines))
        self.equation_card.remark.setText(shown.whose if shown.equation else "")
        self.equation_card.more.setEnabled(shown.equation is not None)
        self._follow_selection()

    def _fill_table(self, shown: _Shown) -> None:
        (headings, *rows), lines, accent = shown.texts, shown.scores.lines, theme.current().accent

        def look(place: int, index: int) -> CellStyle:
            tint = accent if lines[place].is_in_use else ""
            return CellStyle(
                tint, strength=0.1, alignment=LEFT if index < N_WORD_COLUMNS else RIGHT
            )

        self.table.cells.heading_look = lambda index: CellStyle(
            reason=formula_tip(self.table.cells.headings[index]),
            alignment=LEFT if index < N_WORD_COLUMNS else RIGHT,
        )
        self.table.cells.show_cells(headings, range(len(rows)), lambda r, c: rows[r][c], look)
        self._share_width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_width()

    def _share_width(self) -> None:
        self.table.fit_columns(room=(self.width() - GAP) * 7 // 10 - 32)

    def _selected_key(self) -> str:
        """The key of the model whose line is selected, unless it is in use already."""
        place = self.table.currentIndex().row()
        line = self.shown.scores.lines[place] if self.shown and place >= 0 else None
        return line.key if line and not line.is_in_use else ""

    def _follow_selection(self) -> None:
        self.adopter.setVisible(
            self.shown is not None and any(line.key for line in self.shown.scores.lines)
        )
        self.adopter.setEnabled(bool(self._selected_key()))

    def _adopt(self) -> None:
        self._fitting.choose(self._selected_key())
        self.table.setCurrentIndex(self.table.cells.index(0, 0))
        self.table.clearSelection()

    def _copy_table(self) -> None:
        self._figures.copy_rows(self.shown.texts if self.shown else [])

    def _table_commands(self) -> Commands:
        assert self.shown is not None
        scores = self.shown.scores
        return table_commands(self._figures, _("Scores"), scores.texts, scores.cells)

    def _copy_text(self, text: str) -> None:
        QApplication.clipboard().setText(text)
        self._document.told.emit(_("Copied the text."))

    def _equation_commands(self) -> Commands:
        assert self.shown is not None and self.shown.equation is not None
        equation = self.shown.equation
        return {
            _("Copy as text"): partial(self._copy_text, "\n".join(equation.lines)),
            _("Copy as LaTeX"): partial(self._copy_text, equation.latex),
        }

    def _method_commands(self) -> Commands:
        return {_("Copy as text"): partial(self._copy_text, self.method.text.text())}
