"""The table of controllers and their scores."""

from collections.abc import Sequence

from PySide6.QtGui import QResizeEvent

from annsim.analysis.families.control import ControlResult
from annsim.analysis.families.control_tables import score_headings, score_texts
from annsim.gui.system import theme
from annsim.gui.widgets.tables.model import LEFT, RIGHT, CellStyle
from annsim.gui.widgets.tables.view import TextTable
from annsim.i18n import N_, _

# What each of the columns of `score_headings` means, by its key in a result's JSON.
MEANINGS = {
    "controller": "",
    "status": N_("Whether y is still swinging late in the trial."),
    "cost": N_("The mean of |r − y| + 0.5·|Δu|, scaled. Lower is better."),
    "cost_ratio": N_("The cost as a multiple of the best fixed PID's."),
    "iae": N_("The integral of |r − y|."),
    "ise": N_("The integral of (r − y)²."),
    "itae": N_("The integral of t·|r − y|, with t counted from the latest change."),
    "effort": N_("The sum of |Δu|."),
    "saturated": N_("The share of the steps with u at a limit."),
}
MAIN_COLUMNS = ("controller", "status", "cost", "iae", "effort")
N_TEXT_COLUMNS = 2


class ControllerTable(TextTable):
    """A row for each controller, of which the last two are the fixed PIDs."""

    cell_padding, heading_padding = 16, 16

    def __init__(self, columns: Sequence[str] = tuple(MEANINGS)) -> None:
        super().__init__(_("Scores"))
        self._places = [list(MEANINGS).index(column) for column in columns]
        self._is_brief = len(columns) < len(MEANINGS)
        self._names: list[str] = []
        self.texts: list[list[str]] = []
        self.setProperty("look", "bare")
        self.horizontalHeader().setStyleSheet("QHeaderView::section { padding: 4px 3px }")
        self.show_as_list(theme.current().normal + 10)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.cells.heading_look = lambda column: CellStyle(
            reason=_(MEANINGS[columns[column]]) if column else "",
            alignment=LEFT if column < N_TEXT_COLUMNS else RIGHT,
        )

    def show_results(self, results: Sequence[ControlResult], lit: int = 0) -> None:
        """Show the results, with the row `lit` picked out."""
        colours = theme.current()
        texts = self.texts = [[row[i] for i in self._places] for row in map(score_texts, results)]
        for row_texts, result in zip(texts, results, strict=True) if self._is_brief else ():
            row_texts[0] = result.title  # without the count of its trials

        def look(row: int, column: int) -> CellStyle:
            is_bad = column == 1 and results[row].trace.is_complete and not results[row].holds
            return CellStyle(
                colours.accent if row == lit else "",
                colours.alarm if is_bad else "",
                strength=0.12,
                alignment=LEFT if column < N_TEXT_COLUMNS else RIGHT,
            )

        headings = [score_headings()[place] for place in self._places]
        self.cells.show_cells(headings, range(len(texts)), lambda r, c: texts[r][c], look)
        names = [row_texts[0] for row_texts in texts]
        self.fit_columns(self.viewport().width(), only_widen=names == self._names)
        self._names = names

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns(self.viewport().width(), only_widen=True)
