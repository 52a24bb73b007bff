"""The grid of the Data page, which shows the table's rows in some order and keeps the selection."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter, QPaintEvent, QResizeEvent

from annsim.data.column_edits import blank_table
from annsim.data.dataset import Dataset
from annsim.gui.pages.data import paint
from annsim.gui.pages.data.grid_painter import GridPainter
from annsim.gui.pages.data.header import ColumnHeader
from annsim.gui.pages.data.margins import Corner, MarkedScrollBar, RowNumbers
from annsim.gui.pages.data.row_order import RowOrder
from annsim.gui.pages.data.shown_table import ShownTable
from annsim.gui.widgets.tables.model import CellStyle
from annsim.gui.widgets.tables.spreadsheet import Spreadsheet
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _

Select = QItemSelectionModel.SelectionFlag
Modifier = Qt.KeyboardModifier
ROWS_MEASURED = 30
USUAL_WIDTH, WIDEST_STRETCHED = 14, 22  # of a column, in digits


class _Numbers(Sequence[int]):
    """The numbers of some rows, counted from 1. Only those that are asked for are made."""

    def __init__(self, rows: np.ndarray) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return self._rows.size

    def __getitem__(self, line: int) -> int:  # type: ignore[override]
        return int(self._rows[line]) + 1


class DataGrid(Spreadsheet):
    """A *line* is counted down the grid, and a *row* is an index in the table.

    The grid changes nothing itself: its owner supplies `commands`, and answers its signals.
    """

    selected = Signal()
    menu_wanted = Signal(QPoint)  # for the selected cells, at a position on the screen
    narrowest, widest, most_fitted = 12, 30, 60

    def __init__(self) -> None:
        super().__init__(_("The data"))
        self.shown = ShownTable(Dataset.prepare(blank_table()))
        self.order, self.rows = RowOrder(), np.zeros(0, int)  # the row on each line
        self.blocks: list[tuple[range, range]] = []  # the selection's lines and places
        self.commands: dict[str, Callable[[], object]] = {}  # "copy", "paste" and "delete"
        self._groups: np.ndarray | None = None  # by line, if rules are drawn between them
        self._anchor = 0  # where a run of whole columns or lines began
        self._is_sized_by_hand = self._is_fitting = False
        self.header, self.numbers = ColumnHeader(self), RowNumbers(self)
        self.scroll_bar, self._corner = MarkedScrollBar(), Corner(self)
        self.setHorizontalHeader(self.header)
        self.setVerticalHeader(self.numbers)
        self.setVerticalScrollBar(self.scroll_bar)
        self.setCornerButtonEnabled(False)
        for each in self.header, self.numbers:
            each.setSectionsClickable(False)
        self.header.setDefaultSectionSize(digits_width(USUAL_WIDTH))
        self.header.sectionResized.connect(self._note_resizing)
        self.numbers.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.numbers.customContextMenuRequested.connect(
            lambda at: self.menu_wanted.emit(self.numbers.mapToGlobal(at))
        )
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setShowGrid(False)
        self.setStyleSheet(self.styleSheet() + "QTableView { border: none; border-radius: 0; }")
        cells = self.cells
        cells.full_text = lambda line, place: self.shown.columns[place].text_at(self.rows[line])
        cells.look = lambda line, place: CellStyle(
            reason=self.shown.about_cell(self.row_at(line), place)
        )
        cells.heading_look = lambda place: _told(
            self.shown.about_column(place), _("Drag across several headers to set them at once.")
        )
        cells.row_name_look = lambda line: _told(self.shown.about_row(self.row_at(line)))

    def show_table(self, shown: ShownTable, order: RowOrder, rows: np.ndarray) -> None:
        names = [column.name for column in shown.columns]
        is_renamed, here = names != self.names, self.currentIndex()
        line, place, is_reshaped = here.row(), here.column(), len(names) != len(self.names)
        if is_reshaped:
            self.clearSelection()
        self.shown, self.order, self.rows, self.names = shown, order, rows, names
        self.cells.show_cells(names, _Numbers(rows), lambda at, c: shown.text(rows[at], c))
        if is_reshaped and line >= 0:  # the model was reset, which lost the cursor
            index = self.cells.index(min(line, rows.size), min(place, len(names) - 1))
            self.selectionModel().setCurrentIndex(index, Select.NoUpdate)
        self._read_selection()
        if is_renamed or not self._is_sized_by_hand:
            self.fit_columns(only_widen=not is_renamed)
        self.updateGeometries()
        self.show_findings()

    def show_findings(self) -> None:
        """Mark the checks, and rule off the groups if their rows mostly stand together."""
        found, rows = self.shown.findings, self.rows
        groups = None if found.groups is None else found.groups[rows]
        are_together = groups is not None and 4 * (groups[1:] == groups[:-1]).sum() >= rows.size
        self._groups = groups if are_together else None
        lines = np.flatnonzero(np.isin(rows, list(found.rows))) if found.rows else np.zeros(0)
        self.scroll_bar.show_marks((lines + 0.5) / (rows.size + 1))
        self._repaint()

    def row_at(self, line: int) -> int:
        """The row on a line. The lines past the last stand for rows that are yet to be added."""
        past = line - self.rows.size
        return int(self.rows[line]) if past < 0 else self.shown.table.n_rows + past

    def has_rule_under(self, line: int) -> bool:
        if self._groups is None or line >= self.rows.size - 1:
            return line >= self.rows.size - 1 or self.shown.is_typed
        return bool(self._groups[line] != self._groups[line + 1])

    def lines_in_sight(self) -> range:
        last = self.rowAt(self.viewport().height())
        return range(max(self.rowAt(0), 0), self.cells.rowCount() if last < 0 else last + 1)

    def places_in_sight(self) -> range:
        last = self.columnAt(self.viewport().width())
        return range(max(self.columnAt(0), 0), self.cells.columnCount() if last < 0 else last + 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            GridPainter(painter, self).paint()

    def _repaint(self) -> None:
        for each in self, self.horizontalHeader(), self.verticalHeader():
            each.viewport().update()

    # The widths of the columns

    def fit_columns(self, room: int = 0, only_widen: bool = False) -> None:
        """Fit the first columns to their text, and let them share the room that is left."""
        shown, metrics, widths = self.shown, QFontMetrics(self.font()), []
        rows = self.rows[max(self.rowAt(0), 0) :][:ROWS_MEASURED].tolist()
        earlier = dict(enumerate(self.fitted_widths)) if only_widen else {}
        least, most = digits_width(self.narrowest), digits_width(self.widest)
        for place in range(len(shown.columns))[: self.most_fitted]:
            profile = shown.profile(place)
            texts = [
                *(shown.text(row, place) for row in rows),
                *map(profile.text_of, profile.ends or ()),
            ]
            longest = sorted(texts, key=len)[-3:]
            cell = max(map(metrics.horizontalAdvance, longest), default=0) + 2 * paint.cell_margin()
            needed = max(cell + 2, self.header.width_for(place), least, earlier.get(place, 0))
            widths.append(min(needed, most))
        self.fitted_widths, self._is_sized_by_hand = widths, False
        self._stretch_columns()

    def _stretch_columns(self) -> None:
        """Widen the narrowest columns alike, until the table fills the view."""
        needed, room = np.array(self.fitted_widths), self.viewport().width()
        room -= round(self.header.adder().width()) if self.shown.is_typed else 0
        levels = np.arange(digits_width(WIDEST_STRETCHED) + 1)
        level = levels[np.maximum(needed, levels[:, None]).sum(axis=1) <= room].max(initial=0)
        widths = np.maximum(needed, level)
        if 0 < level < levels[-1]:
            widths[np.flatnonzero(widths == level)[: room - widths.sum()]] += 1
        self._is_fitting = True
        for place, width in enumerate(widths.tolist()):
            self.setColumnWidth(place, width)
        self._is_fitting = False

    def _note_resizing(self) -> None:
        self._is_sized_by_hand |= not self._is_fitting

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.fitted_widths and not self._is_sized_by_hand:
            self._stretch_columns()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        if corner := getattr(self, "_corner", None):  # Qt also calls this while the grid is built
            corner.setGeometry(0, 0, self.numbers.width(), self.header.height())
            corner.raise_()

    # The selection, which is kept as blocks, since it may hold a million cells

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        self._read_selection()
        self._repaint()
        self.selected.emit()

    def _read_selection(self) -> None:
        selection = self.selectionModel().selection()
        parts = (selection.at(i) for i in range(selection.count()))
        self.blocks = [
            (range(part.top(), part.bottom() + 1), range(part.left(), part.right() + 1))
            for part in parts
            if part.isValid()
        ]

    def is_column_selected(self, place: int) -> bool:
        """Whether the whole of a column is selected."""
        return any(place in places and self._is_tall(lines) for lines, places in self.blocks)

    def _is_tall(self, lines: range) -> bool:
        return lines.start == 0 and lines.stop > self.rows.size

    def is_line_selected(self, line: int) -> bool:
        """Whether any cell of a line is selected, other than as part of a whole column."""
        return any(line in lines and not self._is_tall(lines) for lines, _places in self.blocks)

    def selected_places(self) -> list[int]:
        return sorted({place for _lines, places in self.blocks for place in places})

    def selected_rows(self) -> np.ndarray:
        """The rows that have a selected cell, from the top of the grid down."""
        is_selected = np.zeros(self.rows.size, bool)
        for lines, _places in self.blocks:
            is_selected[lines.start : lines.stop] = True
        return self.rows[is_selected]

    def select_line(self, at: int, is_column: bool, keys: Qt.KeyboardModifier) -> None:
        """Select a whole column or line. Shift extends the selection, and Ctrl adds to it."""
        cells, model = self.cells, self.selectionModel()
        self.setFocus()
        if not keys & Modifier.ShiftModifier:
            self._anchor = at
        n_lines, n_places = cells.rowCount(), cells.columnCount()
        first, last = sorted((min(self._anchor, (n_places if is_column else n_lines) - 1), at))
        if is_column:
            corners = cells.index(0, first), cells.index(n_lines - 1, last)
            here = cells.index(max(self.rowAt(0), 0), at)
        else:
            corners = cells.index(first, 0), cells.index(last, n_places - 1)
            here = cells.index(at, max(self.columnAt(0), 0))
        how = Select.Toggle if keys & Modifier.ControlModifier else Select.ClearAndSelect
        model.setCurrentIndex(here, Select.NoUpdate)
        model.select(QItemSelection(*corners), how)

    def go_to(self, line: int, place: int | None = None) -> None:
        """Select a cell, or a whole line, and bring it to the middle of the view."""
        is_in_sight = line in self.lines_in_sight()[:-1]
        if place is None:
            self.select_line(line, False, Modifier.NoModifier)
        else:
            self.setFocus()
            self.selectionModel().setCurrentIndex(
                self.cells.index(line, place), Select.ClearAndSelect
            )
        if not is_in_sight:
            self.scrollTo(self.currentIndex(), self.ScrollHint.PositionAtCenter)

    def start_at_the_top(self) -> None:
        """Show another table from its first cell. In an empty one, that is where typing begins."""
        how = Select.Clear if self.rows.size else Select.ClearAndSelect
        self.selectionModel().setCurrentIndex(self.cells.index(0, 0), how)
        self.scrollTo(self.currentIndex())
        self.fit_columns()

    # The keys and the menu

    def copy(self) -> None:
        self.commands["copy"]()

    def paste(self) -> None:
        self.commands["paste"]()

    def clear_cells(self) -> None:
        self.commands["delete"]()

    def _command_for(self, event: QKeyEvent) -> Callable[[], object] | None:
        here, keys = self.currentIndex(), event.modifiers()
        if here.isValid() and event.key() == Qt.Key.Key_Down and keys == Modifier.AltModifier:
            at = self.header.chip_of(here.column()).bottomLeft().toPoint()
            return lambda: self.header.menu_wanted.emit(here.column(), self.header.mapToGlobal(at))
        if here.isValid() and event.key() == Qt.Key.Key_Space and keys:
            is_column = keys == Modifier.ControlModifier
            line = here.column() if is_column else here.row()
            return lambda: self.select_line(line, is_column, Modifier.NoModifier)
        return super()._command_for(event)

    def _show_menu(self, at: QPoint) -> None:
        self.menu_wanted.emit(self.viewport().mapToGlobal(at))


def _told(text: str, hint: str = "") -> CellStyle:
    """The style that gives a header its tooltip, and its words for a screen reader."""
    return CellStyle(reason=f"{text}\n{hint}".strip(), spoken=text)
