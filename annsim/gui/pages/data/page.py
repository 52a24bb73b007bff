"""The Data page, which keeps the grid, the checks and the steps in step with the project."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QFrame, QSplitter, QStackedLayout, QWidget

from annsim.data.checks.check import Check
from annsim.data.dataset import Dataset
from annsim.data.table import Table
from annsim.gui.dialogs.data.commands import DataCommands
from annsim.gui.jobs.jobs import Job, Queue
from annsim.gui.pages.base import Page
from annsim.gui.pages.data.cell_edits import CellEdits
from annsim.gui.pages.data.drop_zone import DropZone
from annsim.gui.pages.data.findings import Findings, columns_at_fault
from annsim.gui.pages.data.grid import DataGrid
from annsim.gui.pages.data.menus import TableMenus
from annsim.gui.pages.data.order_bar import OrderBar
from annsim.gui.pages.data.row_order import RowOrder
from annsim.gui.pages.data.scatter import ColumnScatter
from annsim.gui.pages.data.series_plot import SeriesPlot, series_targets
from annsim.gui.pages.data.shown_table import ShownTable
from annsim.gui.pages.data.side import DataSide
from annsim.gui.state.data_changes import is_large
from annsim.gui.state.document import Document
from annsim.gui.widgets.basic import boxed, column, row
from annsim.i18n import N_, _, listing, ngettext
from annsim.value import are_same

BUTTONS = {
    "fit_data": N_("Fit my data"),
    "open_data": N_("Replace data…"),
    "scatter": N_("Scatter plot"),
}
BUTTONS_WITH_NO_DATA = {"open_data": N_("Open data…")}
PLOT_PERCENT = 46  # of the height, for a plot under the table


class DataPage(Page):
    """The project's table, with its checks and steps beside it."""

    def __init__(
        self, document: Document, data: DataCommands, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__(document)
        self.data, self.buttons = data, BUTTONS_WITH_NO_DATA
        self._shown_data: Dataset | None = None
        self._opening = document.opening
        self._checking, self._ordering = Job(), Job()
        self.grid, self.side, self.drop_zone = DataGrid(), DataSide(data), DropZone(actions)
        self.cell_edits, self.menus = CellEdits(self.grid, document, data), TableMenus(self)
        self.order_bar = OrderBar(self.menus.exclude_filtered, self._clear_order)
        self.scatter = ColumnScatter(document, self.grid)
        self.series_plot = SeriesPlot(self.menus.ask_for_series_steps, self._close_series_plot)
        self._wants_series_plot = True
        self._splitter = QSplitter(
            Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1
        )
        self._splitter.addWidget(self.grid)
        self._splitter.addWidget(self.scatter)
        self._splitter.addWidget(self.series_plot)
        self.scatter.hide()
        self.series_plot.hide()
        edge = QFrame()
        edge.setObjectName("rule")
        edge.setFixedWidth(1)
        left = column(self.order_bar, spacing=0)
        left.addWidget(self._splitter, 1)
        self._table_part = boxed(row(left, edge, self.side, spacing=0), "panel")
        self._parts = QStackedLayout(self)
        self._parts.addWidget(self.drop_zone)
        self._parts.addWidget(self._table_part)
        self.grid.header.menu_wanted.connect(self.menus.offer_for_columns)
        self.grid.header.name_clicked.connect(self.menus.ask_for_name)
        self.grid.menu_wanted.connect(self.menus.offer_for_cells)
        self.side.steps.menu_wanted.connect(self.menus.offer_steps)
        self.side.checks.place_wanted.connect(self._go_to_check)
        self.side.checks.column_wanted.connect(self._go_to_column)
        self.grid.header.column_wanted.connect(self.menus.insert_column)
        self.setFocusProxy(self.grid)
        document.setup_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        data, earlier = self.document.project.data, self._shown_data
        if data is earlier or not self.isVisible():
            return
        self._shown_data = data
        self.buttons = BUTTONS_WITH_NO_DATA if data is None else BUTTONS
        self._checking.cancel()
        self._parts.setCurrentWidget(self.drop_zone if data is None else self._table_part)
        if data is not None:
            is_same_opening, self._opening = (
                self._opening == self.document.opening,
                self.document.opening,
            )
            is_edit = (
                earlier is not None and is_same_opening and _is_edit_of(earlier.table, data.table)
            )
            self._show_table(data, is_edit)
            self._wants_series_plot |= not is_edit
            self._follow_with_series_plot()
            self.side.steps.show_steps(data.table)
            self.side.checks.await_checks(is_large(data.table), is_edit)
            self._checking = self.document.jobs.start(
                partial(Findings.of, data), self._show_findings, queue=Queue.PREVIEWS, owner=self
            )
        self.described.emit()

    def _show_table(self, data: Dataset, is_edit: bool) -> None:
        """Show the table. As in a spreadsheet, an edit moves no row and hides none."""
        grid, table = self.grid, data.table
        order, n_before = grid.order if is_edit else RowOrder(), grid.shown.table.n_rows
        shown = ShownTable(data, grid.shown if is_edit else None)
        self._ordering.cancel()
        if is_edit and _has_rows_of(grid.shown.table, table) and order.suits(table):
            self._show_rows(shown, order, np.append(grid.rows, np.arange(n_before, table.n_rows)))
            return
        self._show_rows(shown, RowOrder(), np.arange(table.n_rows))
        if not is_edit:
            grid.start_at_the_top()
        elif order != RowOrder() and order.suits(table):
            self.arrange(order)

    def _show_rows(self, shown: ShownTable, order: RowOrder, rows: np.ndarray) -> None:
        self.grid.show_table(shown, order, rows)
        self.order_bar.show_order(order, rows.size, shown.table.n_rows)
        self.scatter.follow_grid()

    def _show_findings(self, found: Findings) -> None:
        self.grid.shown.findings = found
        self.grid.show_findings()
        self.side.checks.show_checks(self.grid.shown.data, found)
        self.described.emit()

    # Sorting, filtering and going to a place

    def arrange(self, order: RowOrder, then: Callable[[], object] | None = None) -> None:
        """Sort and filter the rows on show, and call `then`, or else go to the top."""
        table, jobs, refuse = self.grid.shown.table, self.document.jobs, self.document.refused.emit

        def show(rows: np.ndarray) -> None:
            self.grid.clearSelection()
            self._show_rows(self.grid.shown, order, rows)
            (then or self.grid.scrollToTop)()

        self._ordering.cancel()
        self._ordering = jobs.start(
            partial(order.rows_of, table), show, refuse, description=_("Sorting…"), owner=self
        )

    def _clear_order(self) -> None:
        order = self.grid.order
        self.arrange(order.without_filters() if order.is_filtered else RowOrder())

    def show_row(self, row: int, place: int | None = None) -> None:
        """Select a row, or one cell of it, after clearing any filter that hides it."""
        self._follow()
        if (lines := np.flatnonzero(self.grid.rows == row)).size:
            self.grid.go_to(int(lines[0]), place)
        elif self.grid.order.is_filtered:
            self.arrange(self.grid.order.without_filters(), partial(self.show_row, row, place))

    def _go_to_check(self, check: Check) -> None:
        """Go to a check's column or first row. From one of its rows, go on to the next."""
        grid, cells = self.grid, self.grid.shown.findings.cells
        names = [name for name in columns_at_fault(check, grid.shown.table) if name in grid.names]
        if check.rows:
            here = int(rows[0]) if (rows := grid.selected_rows()).size == 1 else -1
            following = check.rows.index(here) + 1 if here in check.rows else 0
            row = check.rows[following % len(check.rows)]
            marked = (grid.names.index(name) for name in names if row in cells.get(name, ()))
            self.show_row(row, next(marked, None))
        elif names:
            self._go_to_column(names[0])

    def _go_to_column(self, name: str) -> None:
        if name in self.grid.names:
            self.grid.select_line(self.grid.names.index(name), True, Qt.KeyboardModifier.NoModifier)

    def show_scatter(self, names: Sequence[str] = ()) -> None:
        """Open the scatter plot, of the named columns or else of those that are selected."""
        grid = self.grid
        if self.scatter.isHidden():
            self._open_plot(self.scatter)
        whole = filter(grid.is_column_selected, grid.selected_places())
        self.scatter.choose(names or [grid.names[place] for place in whole])

    def _open_plot(self, plot: QWidget) -> None:
        """Show one of the two plots under the table, in place of the other."""
        plots, height = (self.scatter, self.series_plot), self.height() * PLOT_PERCENT // 100
        for each in plots:
            each.setVisible(each is plot)
        self._splitter.setSizes([self.height() - height, *(height * (p is plot) for p in plots)])

    def show_series_plot(self) -> None:
        self._wants_series_plot = True
        self.scatter.hide()
        self._follow_with_series_plot()

    def _close_series_plot(self) -> None:
        self._wants_series_plot = False
        self.series_plot.hide()

    def _follow_with_series_plot(self) -> None:
        """A sequence is drawn over time, unless the user has closed that or opened the scatter."""
        table = self.grid.shown.table
        if not (self._wants_series_plot and self.scatter.isHidden() and series_targets(table)):
            self.series_plot.hide()
            return
        self.series_plot.show_table(table)
        if self.series_plot.isHidden():
            self._open_plot(self.series_plot)

    def toggle_scatter(self) -> None:
        if self.scatter.isHidden():
            self.show_scatter()
        else:
            self.scatter.hide()

    # What the window asks of a page

    def edit_commands(self) -> Mapping[str, Callable[[], object]]:
        if self.document.project.data is None:
            return {"paste": self.data.paste_data}
        return self.cell_edits.commands

    def summary(self) -> str:
        if (data := self.document.project.data) is None:
            return ""
        n_rows, n_derived = data.table.n_rows, len(data.table.derivations)
        n_read = len(data.table.columns) - n_derived
        rows = ngettext("{count:,} row", "{count:,} rows", n_rows).format(count=n_rows)
        columns = ngettext("{count:,} column", "{count:,} columns", n_read).format(count=n_read)
        if n_derived:
            columns = _("{columns} + {count:,} derived").format(columns=columns, count=n_derived)
        return listing([rows, columns])

    def sentence(self) -> str:
        if (data := self.document.project.data) is None:
            return _("Drop a file anywhere in the window, or paste cells with Ctrl+V.")
        table, n_groups = data.table, self.grid.shown.findings.n_groups
        n_inputs, n_targets = len(table.inputs), len(table.targets)
        counts = [
            ngettext("{count:,} input", "{count:,} inputs", n_inputs).format(count=n_inputs),
            ngettext("{count:,} target", "{count:,} targets", n_targets).format(count=n_targets),
        ]
        if table.lags == {} and not n_inputs:  # a series, whose lags are yet to be chosen
            del counts[0]
        if n_groups:
            groups = ngettext("{count:,} group", "{count:,} groups", n_groups)
            counts.append(groups.format(count=n_groups))
        sentence = _("{count:,} of {total:,} rows are used: {counts}.")
        return sentence.format(
            count=int(data.usable.sum()), total=table.n_rows, counts=listing(counts)
        )


def _is_edit_of(earlier: Table, table: Table) -> bool:
    """Whether a table is an edited copy of an earlier one, and not another altogether."""
    n_shared = len({c.name for c in earlier.columns} & {c.name for c in table.columns})
    is_alike = (earlier.name, earlier.is_reversed) == (table.name, table.is_reversed)
    is_same_file = earlier.read_rows == table.read_rows and earlier.notes == table.notes
    return (
        is_alike and is_same_file and 2 * n_shared >= min(len(earlier.columns), len(table.columns))
    )


def _has_rows_of(earlier: Table, table: Table) -> bool:
    """Whether an edited table still has each earlier row in its place, as some column shows."""
    now = {column.name: column.values[: earlier.n_rows] for column in table.columns}
    return any(are_same(each.values, now.get(each.name)) for each in earlier.columns)
