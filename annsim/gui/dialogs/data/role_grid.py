"""A line for each column of a table, on which its kind and its role are chosen."""

from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem

from annsim.data.table import Column, Role
from annsim.gui.system import theme
from annsim.gui.widgets.basic import new_menu, tip
from annsim.gui.widgets.tables.model import FLUSH_LEFT, Index, TextModel, TextTable
from annsim.i18n import _, ngettext

NAME, KIND = 0, 1
ROLES: dict[int, Role] = {2: "input", 3: "target", 4: "ignored"}  # by place in the grid


def kind_text(column: Column) -> str:
    if column.kind == "category":
        count = len(column.labels)
        if column.role == "ignored" and count > column.values.size / 2:
            return _("names")
        return ngettext("{count:,} class", "{count:,} classes", count).format(count=count)
    return _("dates") if column.is_text else _("numbers")


class _RoleModel(TextModel):
    columns: tuple[Column, ...] = ()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        column = self.columns[index.row()]
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return FLUSH_LEFT
        if role == Qt.ItemDataRole.ToolTipRole and index.column() == NAME:
            return tip(column.name)
        if role == Qt.ItemDataRole.AccessibleTextRole and index.column() in ROLES:
            return _("chosen") if ROLES[index.column()] == column.role else _("not chosen")
        if role == Qt.ItemDataRole.ForegroundRole:
            is_plain = index.column() == NAME and column.role != "ignored"
            return QColor(theme.current().text if is_plain else theme.current().muted)
        return super().data(index, role)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole and section not in ROLES:
            return FLUSH_LEFT
        return super().headerData(section, orientation, role)


class _Dots(QStyledItemDelegate):
    """Draws the roles as radio buttons, and the keyboard's place as a frame."""

    def __init__(self, grid: "RoleGrid") -> None:
        super().__init__(grid)
        self._grid = grid

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, area = theme.current(), self._grid.visualRect(index)
        super().paint(painter, option, index)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._grid.is_keyed and self._grid.hasFocus() and index == self._grid.currentIndex():
            painter.setPen(QColor(colours.accent))
            painter.drawRoundedRect(area.adjusted(1, 1, -1, -1), 4, 4)
        if (role := ROLES.get(index.column())) is not None:
            is_chosen = role == self._grid.cells.columns[index.row()].role
            inks = {"input": colours.accent, "target": colours.validation, "ignored": colours.muted}
            ink, radius = QColor(inks[role] if is_chosen else colours.faint), colours.normal / 2
            centre = QPointF(area.center()) + QPointF(1, 1)
            painter.setPen(QPen(ink, 1.3))
            painter.drawEllipse(centre, radius, radius)
            if is_chosen:
                painter.setBrush(ink)
                painter.drawEllipse(centre, radius - 3, radius - 3)
        painter.restore()


class RoleGrid(TextTable):
    role_chosen = Signal(object, str)  # the places of some columns, and their role
    kind_chosen = Signal(str, str)  # a column's name, and its kind
    pointed = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.cells: _RoleModel = _RoleModel()
        self.setModel(self.cells)
        self.setItemDelegate(_Dots(self))
        self.setAccessibleName(_("The kind and role of each column"))
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setStyleSheet("QHeaderView::section { padding: 4px 3px; }")
        self.setFixedWidth(30 * theme.current().normal)
        self.is_keyed = False
        self._anchor = QModelIndex()  # the last dot chosen, from which a drag or Shift reaches

    def show_columns(self, columns: tuple[Column, ...]) -> None:
        def text(row: int, place: int) -> str:
            column = columns[row]
            return {NAME: column.name, KIND: f"{kind_text(column)} ▾"}.get(place, "")

        self.cells.columns = columns
        headings = [_("Column"), _("Holds"), _("Input"), _("Target"), _("Ignore")]
        if self.cells.show_cells(headings, range(len(columns)), text):
            self._anchor = QModelIndex()
            header = self.horizontalHeader()
            header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
            self.setColumnWidth(KIND, int(7 * theme.current().normal))
            for place in ROLES:
                self.setColumnWidth(place, header.sectionSizeHint(place) + 4)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.is_keyed = False
        super().mousePressEvent(event)
        is_reaching = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self._choose(self.indexAt(event.position().toPoint()), is_reaching)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        index = self.indexAt(event.position().toPoint())
        if event.buttons() and index.column() == self._anchor.column() and index != self._anchor:
            self._choose(index, is_reaching=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.is_keyed = True
        if event.key() == Qt.Key.Key_Space:
            is_reaching = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._choose(self.currentIndex(), is_reaching)
        else:
            super().keyPressEvent(event)

    def _choose(self, index: QModelIndex, is_reaching: bool) -> None:
        if not index.isValid():
            return
        self.pointed.emit(index.row())
        if index.column() == KIND:
            choose = partial(self.kind_chosen.emit, self.cells.columns[index.row()].name)
            kinds = {_("Numbers"): "number", _("Classes"): "category"}
            menu = new_menu(self, {text: partial(choose, kind) for text, kind in kinds.items()})
            menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))
        elif index.column() in ROLES:
            start = self._anchor if is_reaching and self._anchor.isValid() else index
            first, last = sorted((start.row(), index.row()))
            self._anchor = index
            self.role_chosen.emit(range(first, last + 1), ROLES[index.column()])
