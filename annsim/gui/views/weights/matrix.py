"""A link's weights as a table that can be typed into, copied and pasted."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QWidget,
)

from annsim.data.cells import Cell
from annsim.data.column import number_text
from annsim.data.readers.matrix_text import as_cells, as_matlab, parse_matrix
from annsim.gui.state.document import Document
from annsim.gui.state.selection import Selection
from annsim.gui.system import theme
from annsim.gui.views.weights.page import WeightPage, letter_of, relative_sizes
from annsim.gui.widgets.basic import new_menu, tip
from annsim.gui.widgets.controls import Switch, small_button
from annsim.gui.widgets.tables.model import Index
from annsim.gui.widgets.tables.view import TextTable
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import N_, _, paragraph_of
from annsim.notation import symbol
from annsim.project.edits.weight_table import Area, WeightTable, pasted
from annsim.project.project import Project

TINT = 0.5  # the strength of the largest weight's tint, which leaves its number easy to read
MILLISECONDS_TO_READ = 150  # numbers that change at every frame are a blur, and slow to write
COLUMN_DIGITS = (7, 14)  # the narrowest and the widest column
ROW_HEIGHT = 22  # pixels
EVERYTHING = (slice(None), slice(None))


def weight_text(number: float) -> str:
    """A weight as text, with as many digits as a cell has room for."""
    is_plain = number == 0 or 1e-3 <= abs(number) < 1e4
    text = f"{number + 0.0:.{4 if abs(number) < 10 else 2}f}" if is_plain else f"{number:.1e}"
    return (text.rstrip("0").rstrip(".") if is_plain else text).replace("-", "−")


class CellPainter(QStyledItemDelegate):
    """Paints and edits the cells of the weight matrix.

    It takes one call for each cell, where Qt's own delegate would ask the model seven questions.
    """

    def __init__(self, grid: "MatrixTable") -> None:
        super().__init__(grid)
        self._grid = grid

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        grid, colours, cell = self._grid, theme.current(), (index.row(), index.column())
        assert grid.table is not None
        box = QRectF(option.rect).adjusted(1, 1, -1, -1)
        is_cut = not grid.table.exists[cell]
        if not is_cut:
            painter.fillRect(box, theme.signed_colour(grid.tints[cell]))
        if not (is_cut or grid.table.is_free[cell]):  # frozen: a folded corner
            corner = option.rect.topLeft()
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.text))
            painter.drawPolygon([corner + QPoint(*step) for step in ((1, 1), (8, 1), (1, 8))])
        painter.setPen(QColor(colours.faint if is_cut else colours.text))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, grid.text_at(*cell))
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(QColor(colours.accent), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box)
        elif grid.lit[cell]:
            painter.setPen(QPen(QColor(colours.text), 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box.adjusted(0, 0, -1, -1))

    def createEditor(self, parent: QWidget, option: Any, index: Index) -> QWidget:
        editor = QLineEdit(parent)
        editor.setAccessibleName(_("Weight"))
        editor.setStyleSheet("padding: 0 2px; border-radius: 0")
        editor.setText(number_text(self._grid.values[index.row(), index.column()]))
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Do nothing, so that training does not overwrite what is being typed."""

    def setModelData(self, editor: Any, model: Any, index: Index) -> None:
        if editor.isModified():
            row, column = index.row(), index.column()
            self._grid.typed.emit((slice(row, row + 1), slice(column, column + 1)), editor.text())


class MatrixTable(TextTable):
    """A link's weights in cells that are tinted by sign and size."""

    typed = Signal(object, str)  # an area, and the text for it
    hovered = Signal(object)  # a neuron, or None

    def __init__(self) -> None:
        super().__init__(_("Weight matrix"))
        small = theme.current().small
        self.table: WeightTable | None = None
        self.fills_its_room = False  # with taller rows
        self.values = self.tints = self.lit = np.zeros((0, 0))
        self.commands: dict[QKeySequence.StandardKey, Callable[[], object]] = {}
        self._repaint = QTimer(self, singleShot=True, interval=MILLISECONDS_TO_READ)
        self._repaint.timeout.connect(self.viewport().update)
        self.cells.can_edit = lambda row, column: True
        self.setItemDelegate(CellPainter(self))
        self.setProperty("look", "bare")
        self.setStyleSheet(
            f"* {{ font-size: {small}px }}QHeaderView::section {{ padding: 1px 6px; border: none }}"
        )
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setMinimumHeight(50)
        self.setSelectionMode(self.SelectionMode.ContiguousSelection)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # names differ at both ends
            header.setMinimumSectionSize(small)
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().setDefaultSectionSize(round(theme.scaled(ROW_HEIGHT)))
        self.verticalHeader().setMaximumWidth(digits_width(18, small))

    def show_numbers(self, table: WeightTable, values: np.ndarray, at_once: bool) -> None:
        """Show new weights. Unless `at_once`, repainting waits so that they can be read."""
        self.values, self.tints = values, TINT * relative_sizes(values)
        if table is not self.table:
            self.table, self.lit = table, table.cells_of(None)
            names = table.column_names, table.row_names
            if names != (self.cells.headings, self.cells.row_names):
                self.reset()  # the selection, and any typing, were meant for other weights
            self.cells.show_cells(*names, self.text_at)
            self._share_width()
        if at_once:
            self.viewport().update()
        elif not self._repaint.isActive():
            self._repaint.start()

    def text_at(self, row: int, column: int) -> str:
        assert self.table is not None
        return weight_text(self.values[row, column]) if self.table.exists[row, column] else _("cut")

    def chosen_area(self) -> Area:
        """The selected block of cells, or the whole matrix if none is selected."""
        if not self.selectionModel().hasSelection():
            return EVERYTHING
        block = self.selectionModel().selection().first()
        return slice(block.top(), block.bottom() + 1), slice(block.left(), block.right() + 1)

    def _share_width(self) -> None:
        """Give all columns one width, which does not depend on the ever-changing numbers."""
        least, most = (digits_width(count, theme.current().small) for count in COLUMN_DIGITS)
        share = self.viewport().width() // max(self.values.shape[1], 1)
        self.horizontalHeader().setDefaultSectionSize(min(max(share, least), most))
        if self.fills_its_room:
            share = self.viewport().height() // max(self.values.shape[0], 1)
            height = min(max(share, round(theme.scaled(ROW_HEIGHT))), most)
            self.verticalHeader().setDefaultSectionSize(height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def event(self, event: QEvent) -> bool:
        # The window has the same shortcuts for the layers on the canvas.
        is_key = event.type() in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress)
        if is_key and isinstance(event, QKeyEvent):
            for keys, command in self.commands.items():
                if event.matches(keys):
                    if event.type() == QEvent.Type.KeyPress:
                        command()
                    event.accept()
                    return True
        return super().event(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        index = self.indexAt(event.position().toPoint())
        table = self.table if index.isValid() else None
        self.hovered.emit(table and table.neuron_at(index.row(), index.column()))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.hovered.emit(None)
        return super().viewportEvent(event)


class MatrixPage(WeightPage):
    """The page of the Weights tab in which weights are typed, copied and pasted."""

    title = N_("Matrix")

    def __init__(self, document: Document) -> None:
        grid = MatrixTable()
        super().__init__(document, grid)
        self.grid = grid
        self._shown: tuple[Project, WeightTable, np.ndarray] | None = None
        self._transposed: tuple[WeightTable, WeightTable] | None = None
        product = f"W{symbol('p')}"
        self.orientation = Switch({"Wp": product, "XW": "XW"})
        meaning = _("{product} has a row for each neuron, and XW a column.")
        self.orientation.setToolTip(tip(meaning.format(product=product)))
        self.copy_button = small_button(_("Copy"), _("Copy the chosen cells, or else all"))
        self.paste_button = small_button(_("Paste"), _("Paste cells, or text like [1 2; 3 4]"))
        for control in (self.orientation, self.copy_button, self.paste_button):
            self.footer.addWidget(control)
        keys = QKeySequence.StandardKey
        grid.commands = {
            keys.Copy: lambda: self._copy(grid.chosen_area(), as_cells),
            keys.Paste: self._paste,
            keys.SelectAll: grid.selectAll,
            keys.Delete: lambda: self._enter(grid.chosen_area(), "0"),
        }
        grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        grid.customContextMenuRequested.connect(self._show_menu)
        grid.typed.connect(self._enter)
        grid.hovered.connect(document.hover.point_at)
        grid.clicked.connect(self._select_on_canvas)
        self.copy_button.clicked.connect(lambda: self._copy(self._block_or_all(), as_cells))
        self.paste_button.clicked.connect(self._paste)
        self.orientation.switched.connect(lambda: self._shown and self.draw(*self._shown))
        document.hover.neuron_changed.connect(self._light)
        document.selection_changed.connect(self._follow_selection)

    def draw(self, project: Project, table: WeightTable, picture: np.ndarray) -> None:
        self._shown = project, table, picture
        table, values = self._oriented(table, picture)
        is_new = table is not self.grid.table
        self.grid.show_numbers(table, values, at_once=not self.document.training.is_running)
        if is_new:
            self._light()
            self._follow_selection()
        rows, columns = table.oriented(table.target_title, table.source_title)
        notes = [
            _("Rows: {layer}.").format(layer=rows),
            _("Columns: {layer}.").format(layer=columns),
        ]
        if project.shown_model[1] != project.epoch:
            notes.append(_("Kept epoch {epoch:,}.").format(epoch=project.kept_epoch))
        if (table.exists & ~table.is_free).any():
            notes.append(_("◤ marks a frozen weight."))
        letter = letter_of(project.network, table.link)
        title = f"{letter}{table.title} · " if letter else ""
        self.caption.setText(title + paragraph_of(notes))

    def rows(self, table: WeightTable, picture: np.ndarray) -> Iterable[Sequence[Cell]]:
        return super().rows(*self._oriented(table, picture))

    def prepare_for_presenting(self) -> None:
        self.grid.fills_its_room = True
        for control in (self.orientation, self.copy_button, self.paste_button):
            control.hide()

    def _oriented(self, table: WeightTable, values: np.ndarray) -> tuple[WeightTable, np.ndarray]:
        if self.orientation.chosen == "Wp":
            return table, values
        if self._transposed is None or self._transposed[0] is not table:
            self._transposed = table, table.transposed()
        return self._transposed[1], values.T

    def _light(self) -> None:
        grid = self.grid
        if grid.table is None or not self.isVisible():
            return
        grid.lit = grid.table.cells_of(self.document.hover.neuron)
        if grid.lit.any() and not grid.underMouse():
            row, column = np.unravel_index(grid.lit.argmax(), grid.lit.shape)
            grid.scrollTo(grid.model().index(int(row), int(column)))
        grid.viewport().update()

    def _follow_selection(self) -> None:
        grid = self.grid
        cell = grid.table and grid.table.cell_of(self.document.selection.part)
        if cell and not grid.hasFocus():
            grid.setCurrentIndex(grid.model().index(*cell))

    def _select_on_canvas(self, index: Index) -> None:
        number = self.grid.table and self.grid.table.number_at(index.row(), index.column())
        if number and number.is_in(self.document.project.network):
            self.document.select(Selection.of(number))

    def _block_or_all(self) -> Area:
        area = self.grid.chosen_area()
        return area if self.grid.values[area].size > 1 else EVERYTHING

    def _copy(self, area: Area, as_text: Callable[[np.ndarray], str]) -> None:
        values = self.grid.values[area]
        QApplication.clipboard().setText(as_text(values))
        message = _("Copied {rows} × {columns} numbers.")
        self.document.told.emit(message.format(rows=values.shape[0], columns=values.shape[1]))

    def _paste(self) -> None:
        self._enter(self.grid.chosen_area(), QApplication.clipboard().text())

    def _enter(self, area: Area, text: str) -> None:
        table = self.grid.table
        # For a moment after a change of structure, the table on show is the old network's.
        if table and self._shown and self._shown[0].network is self.document.project.network:
            self.document.edit(
                _("Set weights"), lambda project: pasted(project, table, area, parse_matrix(text))
            )

    def _show_menu(self, where: QPoint) -> None:
        area, menu = self._block_or_all(), new_menu(self)
        menu.addAction(_("Copy as cells"), partial(self._copy, area, as_cells))
        menu.addAction(_("Copy for MATLAB"), partial(self._copy, area, as_matlab))
        menu.addAction(_("Paste"), self._paste)
        menu.popup(self.grid.viewport().mapToGlobal(where))
