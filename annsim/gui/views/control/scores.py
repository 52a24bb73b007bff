"""The table of controllers and their scores."""

from collections.abc import Sequence

from PySide6.QtGui import QResizeEvent

from annsim.analysis.families.control import ControlResult
from annsim.analysis.scores.control import STATUS_TITLES
from annsim.formatting import percent, short_number
from annsim.gui.system import theme
from annsim.gui.widgets.tables.model import LEFT, RIGHT, CellStyle
from annsim.gui.widgets.tables.view import TextTable
from annsim.i18n import N_, _

# Each column's heading, and what it means.
COLUMNS = {
    "title": (N_("controller"), ""),
    "status": (N_("loop"), N_("Whether y is still swinging late in the trial.")),
    "cost": (N_("cost"), N_("The mean of |r − y| + 0.5·|Δu|, scaled. Lower is better.")),
    "cost_ratio": (N_("× best PID"), N_("The cost as a multiple of the best fixed PID's.")),
    "iae": ("IAE", N_("The integral of |r − y|.")),
    "ise": ("ISE", N_("The integral of (r − y)².")),
    "itae": ("ITAE", N_("The integral of t·|r − y|, with t counted from the latest change.")),
    "effort": (N_("effort"), N_("The sum of |Δu|.")),
    "saturated": (N_("at a limit"), N_("The share of the steps with u at a limit.")),
}
MAIN_COLUMNS = ("title", "status", "cost", "iae", "effort")
N_TEXT_COLUMNS = 2


def title_of(result: ControlResult, is_reference: bool) -> str:
    """A row's name. The tuned PID differs from a chosen fixed PID, whose gains may be typed."""
    return _("Tuned PID") if is_reference and result.controller == "pid" else result.title


def score_text(result: ControlResult, column: str) -> str:
    scores = result.scores
    if column == "status":
        return _(STATUS_TITLES[scores.status]) if scores and result.trace.is_complete else "–"
    if column == "cost_ratio":
        return "–" if result.cost_ratio is None else f"{result.cost_ratio:.2f}"
    value = getattr(scores, column, None)
    return percent(value) if column == "saturated" and value is not None else short_number(value)


class ControllerTable(TextTable):
    """A row for each controller, of which the last two are the fixed PIDs."""

    cell_padding, heading_padding = 16, 16

    def __init__(self, columns: Sequence[str] = tuple(COLUMNS)) -> None:
        super().__init__(_("Scores"))
        self._columns = columns
        self.texts: list[list[str]] = []
        self.setProperty("look", "bare")
        self.horizontalHeader().setStyleSheet("QHeaderView::section { padding: 4px 3px }")
        self.show_as_list(theme.current().normal + 10)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.cells.heading_look = lambda column: CellStyle(
            reason=_(COLUMNS[columns[column]][1]) if column else "",
            alignment=LEFT if column < N_TEXT_COLUMNS else RIGHT,
        )

    def show_results(self, results: Sequence[ControlResult], lit: int = 0) -> None:
        """Show the results, with the row `lit` picked out."""
        colours = theme.current()
        texts = self.texts = [
            [title_of(result, place >= len(results) - 2)]
            + [score_text(result, column) for column in self._columns[1:]]
            for place, result in enumerate(results)
        ]

        def look(row: int, column: int) -> CellStyle:
            is_bad = column == 1 and results[row].trace.is_complete and not results[row].is_stable
            return CellStyle(
                colours.accent if row == lit else "",
                colours.alarm if is_bad else "",
                strength=0.12,
                alignment=LEFT if column < N_TEXT_COLUMNS else RIGHT,
            )

        headings = [_(COLUMNS[column][0]) for column in self._columns]
        self.cells.show_cells(headings, range(len(texts)), lambda r, c: texts[r][c], look)
        self.fit_columns(self.viewport().width(), only_widen=True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns(self.viewport().width())
