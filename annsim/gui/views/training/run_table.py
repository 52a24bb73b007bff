"""A table with a row for each run, which starts with the run's colour and name."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from annsim.gui.plots.items import dot
from annsim.gui.system import theme
from annsim.gui.widgets.basic import tip
from annsim.i18n import _

RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def run_colour(number: int) -> str:
    colours = theme.current().runs
    return colours[(number - 1) % len(colours)]


class RunTable(QTreeWidget):
    def __init__(self, n_columns: int) -> None:
        super().__init__(columnCount=n_columns)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setObjectName("runs")
        self.setAccessibleName(_("Runs"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # names differ at both ends
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for place in range(1, n_columns):
            self.headerItem().setTextAlignment(place, RIGHT)
        self.items_in_order: list[QTreeWidgetItem] = []

    def set_row_count(self, n_rows: int) -> None:
        if n_rows != len(self.items_in_order):
            self.clear()
            self.items_in_order = [QTreeWidgetItem(self) for _row in range(n_rows)]

    def show_row(self, row: int, colour: str | None, cells: Sequence[str], more: str = "") -> None:
        """A run that is not drawn has no colour. `more` goes into its tooltip."""
        item, colours = self.items_in_order[row], theme.current()
        marker = dot(colour or colours.surface, 0.75 * colours.normal, colour or colours.faint)
        icon = QIcon(marker)
        icon.addPixmap(marker, QIcon.Mode.Selected)
        item.setIcon(0, icon)
        for place, text in enumerate(cells):
            item.setText(place, text)
            item.setToolTip(place, tip(f"{cells[0]}\n{more}".strip()))
            if place:
                item.setTextAlignment(place, RIGHT)

    def picked_rows(self) -> list[int]:
        return [row for row, item in enumerate(self.items_in_order) if item.isSelected()]
