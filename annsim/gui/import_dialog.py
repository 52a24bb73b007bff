"""Shows how a table was read, and asks which columns are to be predicted."""

from collections.abc import Callable

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QListWidget, QWidget

from annsim.data.table import Column, Table
from annsim.errors import InputError
from annsim.gui.dialogs import Dialog
from annsim.gui.panels.data_panel import role_menu, role_text
from annsim.gui.table_model import TextTable
from annsim.gui.widgets import column, heading, label, row
from annsim.i18n import _

MOST_NOTES = 5


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget, table: Table, then: Callable[[Table], object]) -> None:
        super().__init__(parent, table.name, _("Use this data"))
        self.table = table
        self.accepted.connect(lambda: then(self.table))
        self.targets = QListWidget()
        self.targets.setAccessibleName(_("Columns to predict"))
        self.targets.setFixedWidth(200)
        self.targets.setSpacing(2)
        self.targets.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.targets.addItems([each.name for each in table.columns])
        for index, each in enumerate(table.columns):
            if each.role == "target":
                self.targets.item(index).setSelected(True)
                self.targets.scrollToItem(self.targets.item(index))
        self.targets.itemSelectionChanged.connect(self._choose_targets)
        self.preview = TextTable()
        self.preview.setAccessibleName(_("The table as it was read"))
        self.preview.horizontalHeader().sectionClicked.connect(self._offer_roles)
        self._summary = label(look="strong")

        notes = [*table.notes[:MOST_NOTES], *["…"] * (len(table.notes) > MOST_NOTES)]
        left = column(
            heading(_("Predict")), self.targets, label(_("Ctrl+click for several"), "caption")
        )
        hint = label(_("Click a column's name to change its role"), "caption")
        right = column(heading(_("As it was read")), self.preview, hint)
        top = column(self._summary, *[label(note, "muted", wrap=True) for note in notes], spacing=2)
        self.setLayout(
            column(top, row(left, right, spacing=14), self.last_row, margin=18, spacing=14)
        )
        self.resize(940, 520)
        self._show_table()

    def _choose_targets(self) -> None:
        names = [item.text() for item in self.targets.selectedItems()]
        if names:
            self.table = self.table.with_roles(names)
            self._show_table()

    def _offer_roles(self, index: int) -> None:
        header = self.preview.horizontalHeader()
        self.menu = role_menu(self.table.columns[index], self._change_column)
        self.menu.popup(
            header.mapToGlobal(QPoint(header.sectionViewportPosition(index), header.height()))
        )

    def _change_column(self, change: Callable[[], Column]) -> None:
        try:
            self.table = self.table.with_columns([change()])
        except InputError as error:
            self.problem.setText(str(error))
            return
        self.targets.blockSignals(True)
        for index, each in enumerate(self.table.columns):
            self.targets.item(index).setSelected(each.role == "target")
        self.targets.blockSignals(False)
        self._show_table()

    def _show_table(self) -> None:
        table = self.table
        self.problem.clear()
        headings = [f"{each.name[:30]}\n{role_text(each)}" for each in table.columns]
        rows = range(1, table.n_rows + 1)
        self.preview.cells.show_cells(headings, rows, lambda r, c: table.columns[c].text_at(r))
        for index in range(min(len(headings), 40)):
            self.preview.resizeColumnToContents(index)
        self._summary.setText(table.summary(table.n_rows))
