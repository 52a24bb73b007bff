"""A read-only table of text for Qt's views, which asks only for the cells that are in sight."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView

from annsim.gui.system import theme

Index = QModelIndex | QPersistentModelIndex
FLUSH_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class TextModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self._headings: Sequence[str] = ()
        self._row_names: Sequence[object] = ()
        self._cell: Callable[[int, int], str] = lambda row, column: ""

    def show_cells(
        self, headings: Sequence[str], row_names: Sequence[object], cell: Callable[[int, int], str]
    ) -> bool:
        """Returns whether the table has changed shape."""
        is_reshaped = (headings, row_names) != (self._headings, self._row_names)
        if is_reshaped:
            self.beginResetModel()
        self._headings, self._row_names, self._cell = headings, row_names, cell
        if is_reshaped:
            self.endResetModel()
        elif len(headings) and len(row_names):
            last = self.index(len(row_names) - 1, len(headings) - 1)
            self.dataChanged.emit(self.index(0, 0), last)
        return is_reshaped

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._row_names)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self._cell(index.row(), index.column())
        return Qt.AlignmentFlag.AlignCenter if role == Qt.ItemDataRole.TextAlignmentRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        names = self._headings if orientation == Qt.Orientation.Horizontal else self._row_names
        return str(names[section]) if role == Qt.ItemDataRole.DisplayRole else None


class TextTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.cells = TextModel()
        self.setModel(self.cells)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().setDefaultSectionSize(2 * theme.current().normal)
        self.horizontalHeader().setResizeContentsPrecision(20)
        self.horizontalHeader().setHighlightSections(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
