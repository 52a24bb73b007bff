"""The Qt model behind every table. It holds no cells, and computes only those that are drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QIcon

from annsim.gui.system import theme
from annsim.gui.widgets.basic import tip
from annsim.gui.widgets.painting import translucent

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
CellText = Callable[[int, int], str]  # given a row and a column
CellLook = Callable[[int, int], "CellStyle | None"]
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class CellStyle:
    """How a cell, a column's heading or a row's name looks."""

    tint: str = ""  # the background colour
    ink: str = ""  # the text colour
    reason: str = ""  # the tooltip, as plain text
    strength: float = 0.2  # the tint's opacity
    bold: bool = False
    alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignCenter
    icon: QIcon | None = None
    spoken: str = ""  # what a screen reader says in place of the text


PLAIN = CellStyle()
# Qt asks for each part of a style by its role. None leaves that part to the style sheet.
STYLE_PARTS: dict[int, Callable[[CellStyle], object]] = {
    Role.BackgroundRole: lambda style: (
        translucent(style.tint, style.strength) if style.tint else None
    ),
    Role.ForegroundRole: lambda style: QColor(style.ink) if style.ink else None,
    Role.ToolTipRole: lambda style: tip(style.reason),
    Role.FontRole: lambda style: theme.font(theme.current().normal, True) if style.bold else None,
    Role.TextAlignmentRole: lambda style: style.alignment,
    Role.DecorationRole: lambda style: style.icon,
    Role.AccessibleTextRole: lambda style: style.spoken or None,
}


class TableModel(QAbstractTableModel):
    """A table whose text and styles come from functions that its owner supplies."""

    typed = Signal(int, int, str)  # a cell's row and column, and its new text

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.headings: Sequence[str] = ()
        self.row_names: Sequence[object] = ()
        self.shown_text: CellText = lambda row, column: ""
        self.full_text: CellText | None = None  # to edit and copy, if the shown text is rounded
        self.look: CellLook = lambda row, column: None
        self.heading_look: Callable[[int], CellStyle | None] = lambda column: None
        self.row_name_look: Callable[[int], CellStyle | None] = lambda row: None
        self.can_edit: Callable[[int, int], bool] = lambda row, column: False
        self.has_blank_row = False  # at the end, for typing a new row into

    def show_cells(
        self,
        headings: Sequence[str],
        row_names: Sequence[object],
        text: CellText,
        look: CellLook | None = None,
    ) -> bool:
        """Replace the table's contents, and return whether the headings have changed.

        A new `look` takes effect with the new rows, so it is never asked about the old rows.
        Only a new number of columns resets the model, since a reset ends the typing in a cell.
        """
        before, after = self.rowCount(), len(row_names) + self.has_blank_row
        is_reset, is_renamed = len(headings) != len(self.headings), headings != self.headings
        if is_reset:
            self.beginResetModel()
        elif after > before:
            self.beginInsertRows(QModelIndex(), before, after - 1)
        elif after < before:
            self.beginRemoveRows(QModelIndex(), after, before - 1)
        self.headings, self.row_names, self.shown_text = headings, row_names, text
        self.look = look or self.look
        if is_reset:
            self.endResetModel()
        elif after != before:
            (self.endInsertRows if after > before else self.endRemoveRows)()
        if after and headings and not is_reset:
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(headings) - 1)
            self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, after - 1)
            self.dataChanged.emit(self.index(0, 0), self.index(after - 1, len(headings) - 1))
        return is_renamed

    @property
    def n_rows(self) -> int:
        """The number of rows, without the blank row."""
        return len(self.row_names)

    def text(self, row: int, column: int) -> str:
        """A cell's full text, as it is edited and copied."""
        return (self.full_text or self.shown_text)(row, column) if row < self.n_rows else ""

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.row_names) + self.has_blank_row

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headings)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        if part_of := STYLE_PARTS.get(role):
            return part_of(self.look(row, column) or PLAIN) if row < self.n_rows else None
        if role == Role.DisplayRole and row < self.n_rows:
            return self.shown_text(row, column)
        return self.text(row, column) if role == Role.EditRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        is_column = orientation == Qt.Orientation.Horizontal
        names = self.headings if is_column else self.row_names
        if part_of := STYLE_PARTS.get(role):
            look = self.heading_look if is_column else self.row_name_look
            return part_of(style) if section < len(names) and (style := look(section)) else None
        if role == Role.DisplayRole:
            return str(names[section]) if section < len(names) else "+"
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags, can_edit = super().flags(index), self.can_edit(index.row(), index.column())
        return flags | Qt.ItemFlag.ItemIsEditable if can_edit else flags

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.text(index.row(), index.column()):
            self.typed.emit(index.row(), index.column(), value)
        return True
