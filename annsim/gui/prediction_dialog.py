"""Shows the predictions for a file's rows, before they are saved."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from annsim.data.cells import cell_text
from annsim.gui.dialogs import Dialog
from annsim.gui.table_model import TextTable
from annsim.gui.widgets import column, label
from annsim.i18n import _
from annsim.project.prediction import PredictedFile

MOST_NOTES = 5


class PredictionDialog(Dialog):
    def __init__(
        self, parent: QWidget, predicted: PredictedFile, epoch: int, save: Callable[[], object]
    ) -> None:
        super().__init__(parent, _("Predictions"), _("Save as CSV…"))
        self.accepted.connect(save)
        cells, n_rows = predicted.columns, len(predicted.columns[0])
        self.table = TextTable()
        rows = range(1, n_rows + 1)
        self.table.cells.show_cells(predicted.names, rows, lambda r, c: cell_text(cells[c][r]))
        for index in range(max(0, len(cells) - 40), len(cells)):
            self.table.resizeColumnToContents(index)
        summary = _("Rows predicted by the model of epoch {epoch:,}: {count:,}")
        title = label(summary.format(epoch=epoch, count=n_rows), "strong")
        notes = [*predicted.notes[:MOST_NOTES], *["…"] * (len(predicted.notes) > MOST_NOTES)]
        top = column(title, *[label(note, "muted", wrap=True) for note in notes], spacing=2)
        self.setLayout(column(top, self.table, self.last_row, margin=18, spacing=14))
        self.resize(940, 520)
        QTimer.singleShot(0, self, self._show_last_columns)

    def _show_last_columns(self) -> None:
        self.table.horizontalScrollBar().setValue(self.table.horizontalScrollBar().maximum())
