"""The Results page of a control project: the verdict, every score, and each step response."""

from types import MappingProxyType

import numpy as np
from PySide6.QtWidgets import QSizePolicy

from annsim.analysis.families.control import ControlResult
from annsim.formatting import in_seconds
from annsim.gui.files.figures import FigureCommands
from annsim.gui.pages.base import Page
from annsim.gui.pages.results.card import GAP, Commands, ResultCard, table_commands
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import ViewUpdater
from annsim.gui.system import theme
from annsim.gui.views.control.picture import TrialPicture, TrialPictures, verdict_or_state
from annsim.gui.views.control.scores import COLUMNS, ControllerTable
from annsim.gui.views.control.trial import TrialView
from annsim.gui.widgets.basic import column, label, row
from annsim.gui.widgets.tables.numbers import NumberTable
from annsim.i18n import N_, _, paragraph_of
from annsim.project.project import Project
from annsim.project.suitability import is_on_bench

JUMP_COLUMNS = {
    "overshoot": N_("overshoot, %"),
    "rise": N_("rise, s"),
    "settling": N_("settling, s"),
    "final_error": N_("final error"),
}


class JumpsCard(ResultCard):
    """How one controller followed each jump of the reference."""

    def __init__(self, figures: FigureCommands) -> None:
        table = NumberTable(_("Step responses"))
        super().__init__("", "", table, self._menu)
        self.table, self._figures = table, figures
        self.table.setProperty("look", "bare")
        self._rows: list[list[str | float]] = []

    def show_result(self, title: str, result: ControlResult) -> None:
        jumps = (result.scores and result.scores.steps) or ()
        times = [each.at * result.trace.bench.sample_time for each in jumps]
        columns = {
            _(heading): np.array([getattr(each, name) for each in jumps], float)
            for name, heading in JUMP_COLUMNS.items()
        }
        self.title.setText(title.upper())
        self.table.show_numbers(_("jump at"), lambda line: in_seconds(times[line]), columns)
        lines = zip(times, *(each.tolist() for each in columns.values()), strict=True)
        numbers = [["" if np.isnan(value) else value for value in line] for line in lines]
        self._rows = [[_("jump at"), *columns], *numbers]

    def _menu(self) -> Commands:
        rows = self._rows
        return table_commands(self._figures, _("Step responses"), lambda: rows, lambda: rows)


class ControlResultsPage(Page):
    """The chosen controller beside the two fixed PIDs."""

    buttons = MappingProxyType({"race": N_("Race controllers"), "Export": N_("Export…")})

    def __init__(self, document: Document, figures: FigureCommands) -> None:
        super().__init__(document)
        self.setObjectName("page")
        self._figures, self._pictures = figures, TrialPictures()
        self._picture: TrialPicture | None = None
        self.headline, self.detail = (
            label(look="verdict", wrap=True),
            label(look="muted", wrap=True),
        )
        self.warning, self.scores = label(look="alarm", wrap=True), ControllerTable()
        card = ResultCard(
            _("Scores"), _("in the plant's units, from its true output"), self.scores, self._menu
        )
        card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        card.setFixedHeight(
            4 * self.scores.verticalHeader().defaultSectionSize() + 5 * theme.current().normal
        )
        self.jumps = [JumpsCard(figures) for _each in range(3)]
        remark = _(
            "Below is the response to each jump of the reference. The rise is from 10% to 90%, "
            "settling is to within 2%, and a blank was never reached."
        )
        jumps = row(*self.jumps, spacing=GAP)
        words = column(self.headline, self.detail, self.warning, spacing=4)
        layout = column(
            words, card, label(remark, "caption", wrap=True), jumps, spacing=GAP, margin=GAP + 4
        )
        layout.setStretchFactor(jumps, 1)
        self.setLayout(layout)
        ViewUpdater(self, document, self._compute, self._draw, TrialView.needs)
        document.state_changed.connect(self._show_verdict)

    def _compute(self, project: Project) -> TrialPicture | None:
        return self._pictures.of(project) if is_on_bench(project) else None

    def _draw(self, picture: TrialPicture | None) -> None:
        self._picture = picture
        results = picture.scored if picture else ()
        self.scores.show_results(results)
        for card, texts, result in zip(self.jumps, self.scores.texts, results, strict=False):
            card.show_result(texts[0], result)
        for card in self.jumps:
            card.table.setVisible(bool(results))
        self.warning.setText(paragraph_of(picture.warnings) if picture else "")
        self.warning.setVisible(bool(self.warning.text()))
        self._show_verdict()

    def _show_verdict(self) -> None:
        if self._picture is not None:
            headline, detail = verdict_or_state(self._picture, self.document)
            self.headline.setText(headline)
            self.detail.setText(detail)

    def _menu(self) -> Commands:
        shown = [list(self.scores.cells.headings), *self.scores.texts]
        exact = [shown[0]]
        for texts, result in zip(
            shown[1:], self._picture.scored if self._picture else (), strict=True
        ):
            numbers = [result.as_json().get(name) for name in list(COLUMNS)[2:]]
            exact.append([*texts[:2], *("" if each is None else each for each in numbers)])
        return table_commands(self._figures, _("Scores"), lambda: shown, lambda: exact)
