"""The first section of the Inputs tab: how much each input matters on held-out rows."""

from collections.abc import Callable

from PySide6.QtWidgets import QStackedWidget, QWidget

from annsim.gui.files.figures import FigureCommands
from annsim.gui.pages.results.findings import FindingsFollower
from annsim.gui.pages.results.importance_bars import ImportanceCard
from annsim.gui.pages.results.notice import ResultsNotice
from annsim.gui.widgets.basic import boxed, column, label, row
from annsim.i18n import _


class InputsSection(QStackedWidget):
    """The finding in a sentence, over a bar for each input."""

    def __init__(
        self, figures: FigureCommands, findings: FindingsFollower, to_summary: Callable[[], object]
    ) -> None:
        super().__init__()
        self._findings, self.card = findings, ImportanceCard(figures)
        self.sentence = label(look="verdict", wrap=True)
        how = _(
            "Each input was shuffled among the held-out rows, and the longer its bar, the more "
            "that hurt. The lines are 90% intervals. A grey bar is not clearly more than chance."
        )
        words = column(self.sentence, label(how, "muted", wrap=True), spacing=4)
        parts = column(row(4, words), self.card, spacing=12)
        parts.setStretchFactor(self.card, 1)
        self._blank, self._bars = QWidget(), boxed(parts)
        text = _("Fit your data, or score your own network on held-out folds, from the summary.")
        answers = {_("Summary"): to_summary}
        self._notice = ResultsNotice(_("This needs a model with held-out scores"), text, answers)
        for part in (self._blank, self._bars, self._notice):
            self.addWidget(part)
        findings.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        chosen = self._findings.chosen
        if chosen is None or chosen.matters is None:
            self.setCurrentWidget(self._notice if self._findings.found else self._blank)
        else:
            self.sentence.setText(chosen.matters.sentence)
            self.card.show_inputs(chosen.matters, chosen.unit)
            self.setCurrentWidget(self._bars)
