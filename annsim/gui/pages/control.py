"""The Results page of a control project: the verdict, every score, and each step response."""

from types import MappingProxyType

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from annsim.analysis.families.control import ControlResult
from annsim.analysis.families.control_tables import jumps_table
from annsim.gui.files.figures import FigureCommands
from annsim.gui.pages.base import Page
from annsim.gui.pages.results.card import GAP, Commands, ResultCard, table_commands
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import ViewUpdater
from annsim.gui.system import theme
from annsim.gui.views.control.picture import TrialPicture, TrialPictures, verdict_or_state
from annsim.gui.views.control.scores import MEANINGS, ControllerTable
from annsim.gui.views.control.trial import TrialView
from annsim.gui.widgets.basic import column, label, row
from annsim.gui.widgets.tables.model import RIGHT, CellStyle
from annsim.gui.widgets.tables.view import TextTable
from annsim.i18n import N_, _, paragraph_of
from annsim.project.project import Project
from annsim.project.suitability import is_on_bench


class JumpsCard(ResultCard):
    """How one controller followed each jump of the reference."""

    def __init__(self, figures: FigureCommands) -> None:
        table = TextTable(_("Step responses"))
        super().__init__("", "", table, self._menu)
        self.table, self._figures = table, figures
        self._lines: list[list[str]] = []
        table.cell_padding = table.heading_padding = 8
        table.setProperty("look", "bare")
        table.setProperty("numbers", True)
        table.show_as_list(theme.current().small + 8)
        table.cells.heading_look = lambda _column: CellStyle(alignment=RIGHT)

    def show_result(self, title: str, result: ControlResult) -> None:
        headings, rows = jumps_table(result)
        self._lines = [headings, *rows]
        self.title.setText(title.upper())
        self.table.cells.show_cells(
            [heading.replace("（", "\n（") for heading in headings],  # a Chinese unit is wide
            range(len(rows)),
            lambda line, place: rows[line][place],
            lambda _line, _place: CellStyle(alignment=RIGHT),
        )
        self.table.fit_columns(self.table.viewport().width())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.table.fit_columns(self.table.viewport().width())

    def _menu(self) -> Commands:
        lines = self._lines
        return table_commands(self._figures, _("Step responses"), lambda: lines, lambda: lines)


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
            4 * self.scores.verticalHeader().defaultSectionSize() + 4 * theme.current().normal
        )
        self.jumps = [JumpsCard(figures) for _each in range(3)]
        remark = _(
            "Below is the response to each jump of the reference. The rise is from 10% to 90%, "
            "and settling is to within 2%."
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
            numbers = [result.as_json().get(name) for name in list(MEANINGS)[2:]]
            exact.append([*texts[:2], *("" if each is None else each for each in numbers)])
        return table_commands(self._figures, _("Scores"), lambda: shown, lambda: exact)
