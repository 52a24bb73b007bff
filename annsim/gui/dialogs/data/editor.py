"""The project's data as a table to edit. Each edit is a step of the project's own undo."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from annsim.data.dataset import Dataset
from annsim.data.split import SUBSET_TITLES, Subset
from annsim.data.typed_cells import Block
from annsim.errors import InputError
from annsim.gui.dialogs.data.roles import cell_look, value_text
from annsim.gui.panels.data_panel import role_text
from annsim.gui.state.data_changes import change_data
from annsim.gui.state.document import Document
from annsim.gui.widgets import dialogs
from annsim.gui.widgets.basic import button, column, label, row
from annsim.gui.widgets.tables.spreadsheet import Spreadsheet
from annsim.i18n import _
from annsim.project.edits.rows import has_outgrown_coding, remove_rows, write_cells
from annsim.project.edits.setup import Edit


class _RowNames(Sequence[str]):
    """Each row's number, and its subset if it is held out. Only those in sight are made."""

    def __init__(self, data: Dataset) -> None:
        self._subsets = data.subsets

    def __len__(self) -> int:
        return self._subsets.size

    def __getitem__(self, row: int) -> str:  # type: ignore[override]
        subset = Subset(self._subsets[row])
        return f"{row + 1}  {_(SUBSET_TITLES[subset.name])}" if subset else str(row + 1)


class DataEditor(QDialog):
    """A spreadsheet of the project's data.

    It stays open beside the main window, so that a network can be watched as rows change.
    """

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._document = document
        self._shown: Dataset | None = None
        self.sheet = Spreadsheet(_("The data"))
        self.problem = label(look="alarm", wrap=True)
        self.sheet.written.connect(self._write)
        self.sheet.rows_deleted.connect(self._delete)
        self.sheet.undone.connect(document.undo)
        self.sheet.redone.connect(document.redo)
        self.sheet.refused.connect(self.problem.setText)
        self.summary, self.gaps = label(look="strong"), label(look="muted")
        self.outgrown = label(
            _("Some training rows lie outside the range that the scaling was fitted on."),
            "caption",
            wrap=True,
        )
        self.refit = button(_("Split and scale again"), self._prepare_again, "small")
        self.refit.setToolTip(_("Training starts again. You can undo this."))
        advice = row(self.refit)
        advice.insertWidget(0, self.outgrown, 1)
        last_row = row(button(_("Close"), self.close))
        last_row.insertWidget(0, self.problem, 1)
        top = row(self.summary, 10, self.gaps, None)
        parts = top, self.sheet.tools(), self.sheet, advice, last_row
        self.setLayout(column(*parts, margin=18, spacing=10))
        n_columns = len(data.table.columns) if (data := document.project.data) else 0
        dialogs.fit_to_screen(self, min(max(14 + 7 * n_columns, 52), 90), 44)
        document.setup_changed.connect(self._follow)
        document.state_changed.connect(self._follow)
        self._follow()
        self.sheet.setFocus()

    def _follow(self) -> None:
        data, history = self._document.project.data, self._document.history
        self.sheet.allow_steps(bool(history.past), bool(history.future))
        if data is None:
            self.close()
        elif data is not self._shown:
            self._shown, table, cells = data, data.table, self.sheet.cells
            self.setWindowTitle(table.name or _("The data"))
            self.problem.clear()
            self.sheet.names = [each.name for each in table.columns]
            cells.look = partial(cell_look, table, table.usable)
            cells.full_text = lambda row, place: table.columns[place].text_at(row)
            headings = [f"{each.title[:30]}\n{role_text(each)}" for each in table.columns]
            rows = _RowNames(data)
            if cells.show_cells(headings, rows, lambda r, c: value_text(table.columns[c], r)):
                self.sheet.fit_columns()
            self.summary.setText(table.summary(int(table.usable.sum())))
            self.gaps.setText("   ·   ".join(table.gaps()))
            self.outgrown.setVisible(has_outgrown_coding(data))
            self.refit.setHidden(self.outgrown.isHidden())

    def _edit(self, title: str, edit: Edit) -> None:
        """Apply an edit, or show here why it is refused, as the status line may be hidden."""
        try:
            after = edit(self._document.project)
        except InputError as error:
            self.problem.setText(str(error))
        else:
            self.problem.clear()
            self._document.edit(title, lambda _before: after)

    def _write(self, top: int, block: Block) -> None:
        write = partial(write_cells, top=top, block=block)
        self._edit(_("Edit cells"), write)

    def _delete(self, rows: range) -> None:
        self._edit(_("Delete rows"), partial(remove_rows, rows=rows))

    def _prepare_again(self) -> None:
        change_data(self._document, _("Split again"), lambda data: data.with_table(data.table))
