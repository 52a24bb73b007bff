"""The summary of a model that has been scored on held-out rows."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from annsim.gui.files.figures import FigureCommands
from annsim.gui.pages.results.card import GAP, Commands, ResultCard, ScoreCards, figure_commands
from annsim.gui.pages.results.classes import ClassesCard, ClassResults
from annsim.gui.pages.results.findings import FindingsFollower
from annsim.gui.pages.results.held_out_plot import HeldOutPlot
from annsim.gui.pages.results.importance_bars import ImportanceCard
from annsim.gui.pages.results.models_card import ModelsCard
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import boxed, column, label, row
from annsim.i18n import _

LEAST_BARS_HEIGHT = 10  # of the card of what matters, in units of the font size


class HeldOutSummary(QWidget):
    """The verdict, over the predictions, the main scores, the models and what matters."""

    def __init__(
        self, document: Document, figures: FigureCommands, findings: FindingsFollower
    ) -> None:
        super().__init__()
        self._findings, self._figures = findings, figures
        self.verdict, self.disclosure = (
            label(look="verdict", wrap=True),
            label(look="alarm", wrap=True),
        )
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.plot, self.classes = HeldOutPlot(document), ClassesCard(document, figures)
        title, remark = _("Predicted against actual"), _("by models that had not seen the row")
        self.plot_card = ResultCard(title, remark, self.plot, self._plot_commands)
        self.scores, self.models = ScoreCards(), ModelsCard(figures)
        self.importance, self._left = ImportanceCard(figures), QStackedWidget()
        self._left.addWidget(self.plot_card)
        self._left.addWidget(self.classes)
        self._right = column(self.scores, self.models, self.importance, spacing=GAP)
        self._right.setStretchFactor(self.importance, 1)
        cards = row(self._left, self._right, spacing=GAP)
        cards.setStretch(0, 11)
        cards.setStretch(1, 12)
        self._cards = boxed(cards)
        layout = column(row(4, column(self.verdict, self.disclosure, spacing=2)), spacing=13)
        layout.addWidget(self._cards, 1)
        self.setLayout(layout)
        findings.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        found, chosen, lines = self._findings.found, self._findings.chosen, self._findings.lines
        if found is None or chosen is None or lines is None:
            return
        self.verdict.setText(chosen.verdict.sentence)
        self.disclosure.setText(found.disclosure)
        self.disclosure.setVisible(bool(found.disclosure))
        self.scores.show_scores(chosen.scores)
        self.models.show_lines(lines)
        self.importance.show_inputs(chosen.matters, chosen.unit)
        if isinstance(chosen.detail, ClassResults):
            self.classes.show_results(chosen.detail)
            self._left.setCurrentWidget(self.classes)
        elif chosen.detail is not None:
            self.plot.show_points(chosen.detail)
            self._left.setCurrentWidget(self.plot_card)
        self._share_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_height()

    def _share_height(self) -> None:
        """Give the models the height that they need, as far as that leaves room for the bars."""
        if (lines := self._findings.lines) is not None:
            others = self.scores.sizeHint().height() + LEAST_BARS_HEIGHT * theme.current().normal
            most = max(self._cards.height() - others - 2 * GAP, self.models.height_for(2))
            self.models.setFixedHeight(min(self.models.height_for(len(lines.lines)), most))

    def _plot_commands(self) -> Commands:
        figure, points = self.plot.figure(), self.plot.points
        assert points is not None
        save = {_("Save data as CSV…"): lambda: self._figures.save_rows(figure.name, points.rows)}
        return {**figure_commands(self._figures, figure), **save}
