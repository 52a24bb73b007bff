"""The grid in which the kind and the role of each column of a table are chosen."""

from functools import partial

from PySide6.QtCore import QModelIndex, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem

from annsim.data.column import Column, Role
from annsim.gui.system import theme
from annsim.gui.widgets.basic import new_menu
from annsim.gui.widgets.tables.model import LEFT, CellStyle, Index
from annsim.gui.widgets.tables.view import TextTable
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _, ngettext

NAME, KIND = 0, 1
ROLES: dict[int, Role] = {2: "input", 3: "target", 4: "ignored"}  # by place in the grid


def kind_text(column: Column) -> str:
    """What a column holds, in a word or two: numbers, dates, names or so many classes."""
    if column.kind == "category":
        count = len(column.labels)
        if column.role == "ignored" and count > column.values.size / 2:
            return _("names")
        return ngettext("{count:,} class", "{count:,} classes", count).format(count=count)
    return _("dates") if column.is_text else _("numbers")


def _look(columns: tuple[Column, ...], row: int, place: int) -> CellStyle:
    column, colours = columns[row], theme.current()
    if place in ROLES:
        return CellStyle(spoken=_("chosen") if ROLES[place] == column.role else _("not chosen"))
    ink = colours.text if place == NAME and column.role != "ignored" else colours.muted
    return CellStyle(ink=ink, reason=column.name if place == NAME else "", alignment=LEFT)


class _RolePainter(QStyledItemDelegate):
    """Draws the roles as radio buttons, and a frame on the cell that has the keyboard focus."""

    def __init__(self, grid: "RoleGrid") -> None:
        super().__init__(grid)
        self._grid = grid

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, area = theme.current(), self._grid.visualRect(index)
        super().paint(painter, option, index)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if (
            self._grid.uses_keyboard
            and self._grid.hasFocus()
            and index == self._grid.currentIndex()
        ):
            painter.setPen(QColor(colours.accent))
            painter.drawRoundedRect(area.adjusted(1, 1, -1, -1), 4, 4)
        if (role := ROLES.get(index.column())) is not None:
            is_chosen = role == self._grid.columns[index.row()].role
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
    """A row for each column of the data, with a menu of kinds and a radio button for each role."""

    role_chosen = Signal(object, str)  # the places of some columns, and their role
    kind_chosen = Signal(str, str)  # a column's name, and its kind
    pointed = Signal(int)  # the place of the column whose row was clicked
    heading_padding = 14

    def __init__(self) -> None:
        super().__init__(_("The kind and role of each column"))
        self.columns: tuple[Column, ...] = ()
        left = CellStyle(alignment=LEFT)
        self.cells.heading_look = lambda place: None if place in ROLES else left
        self.setItemDelegate(_RolePainter(self))
        self.show_as_list(2 * theme.current().normal)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.horizontalHeader().setStyleSheet("QHeaderView::section { padding: 4px 3px; }")
        self.setFixedWidth(digits_width(52))
        self.verticalScrollBar().valueChanged.connect(self.widen_columns)
        self.uses_keyboard = False
        self._anchor = QModelIndex()  # the last role chosen, where a drag or Shift+click starts

    def show_columns(self, columns: tuple[Column, ...]) -> None:
        def text(row: int, place: int) -> str:
            column = columns[row]
            return {NAME: column.name, KIND: f"{kind_text(column)} ▾"}.get(place, "")

        if len(columns) != len(self.columns):
            self._anchor = QModelIndex()
        headings = [_("Column"), _("Holds"), _("Input"), _("Target"), _("Ignore")]
        self.cells.show_cells(headings, range(len(columns)), text, partial(_look, columns))
        self.columns = columns
        self.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.widen_columns()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.uses_keyboard = False
        super().mousePressEvent(event)
        extends = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self._choose(self.indexAt(event.position().toPoint()), extends)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        index = self.indexAt(event.position().toPoint())
        if event.buttons() and index.column() == self._anchor.column() and index != self._anchor:
            self._choose(index, extends=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.uses_keyboard = True
        if event.key() == Qt.Key.Key_Space:
            extends = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._choose(self.currentIndex(), extends)
        else:
            super().keyPressEvent(event)

    def _choose(self, index: QModelIndex, extends: bool) -> None:
        if not index.isValid():
            return
        self.pointed.emit(index.row())
        if index.column() == KIND:
            choose = partial(self.kind_chosen.emit, self.columns[index.row()].name)
            kinds = {_("Numbers"): "number", _("Classes"): "category"}
            menu = new_menu(self, {text: partial(choose, kind) for text, kind in kinds.items()})
            menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))
        elif index.column() in ROLES:
            start = self._anchor if extends and self._anchor.isValid() else index
            first, last = sorted((start.row(), index.row()))
            self._anchor = index
            self.role_chosen.emit(range(first, last + 1), ROLES[index.column()])
