"""A scatter plot of any two columns, under the table."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from annsim.analysis.sampling import even_sample
from annsim.data.column import Column
from annsim.data.table import Table
from annsim.gui.pages.data.grid import DataGrid
from annsim.gui.plots.legend import Legend
from annsim.gui.plots.plot import Axis, Plot, range_of
from annsim.gui.plots.row_pointer import RowPointer, cell_lines
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import button, column, label, row, tip
from annsim.gui.widgets.controls import SmallChoice
from annsim.i18n import _

MOST_POINTS, MOST_RINGS = 10_000, 100
EXTREMES = 50  # points at each end of each axis, which are drawn however many are left out
MOST_TICK_LABELS = 12


class ColumnScatter(QWidget):
    """Plots the rows that the grid shows. Each class of a target has its colour."""

    def __init__(self, document: Document, grid: DataGrid) -> None:
        super().__init__()
        self._grid, colours = grid, theme.current()
        self.up, self.across = (
            SmallChoice(_("Vertical axis"), 14),
            SmallChoice(_("Horizontal axis"), 14),
        )
        self.plot, self._legend = Plot(), Legend()
        self.plot.setAccessibleName(_("Scatter plot"))
        self._excluded = self.plot.add_points(colours.faint, 6)
        self._plain = self.plot.add_points(colours.accent, 7)
        self._classes = [self.plot.add_points(colour, 7) for colour in colours.classes]
        self._rings = self.plot.add_rings(12)
        self._plotted: list[Column] = []
        self.pointer = RowPointer(self.plot, document, lambda row: cell_lines(self._plotted, row))
        self.closer = button("×", self.hide, "icon")
        self.closer.setAccessibleName(_("Close"))
        self.closer.setToolTip(tip(_("Close")))
        top = row(self.up, label(_("against"), "caption"), self.across, 10, self.closer)
        top.insertWidget(4, self._legend, 1)
        layout = column(top, spacing=2, margin=8)
        layout.addWidget(self.plot, 1)
        self.setLayout(layout)
        self._names: Sequence[str] = ()
        for choice in self.up, self.across:
            choice.activated.connect(self.redraw)
        grid.selected.connect(self._ring_the_selection)

    def choose(self, names: Sequence[str]) -> None:
        """Plot the first two of some columns, or else one of them against the target."""
        table = self._grid.shown.table
        if self._names != self._grid.names:
            self._names = self._grid.names
            for choice in self.up, self.across:
                choice.clear()
                choice.addItems(self._names)
        # A class target gives the colours, so it is of more use to plot two inputs.
        targets = [each.name for each in table.targets if not each.is_text][:1]
        inputs = [each.name for each in table.columns if each.role == "input"][:2]
        known = [name for name in names if name in self._names]
        across, up, *_others = [
            *dict.fromkeys([*(known or inputs[:1]), *targets, *inputs, *self._names[:2]]),
            self._names[0],
        ]
        if across in targets and len(known) < 2:
            across, up = up, across
        self.across.setCurrentText(across)
        self.up.setCurrentText(up)
        self.redraw()

    def follow_grid(self) -> None:
        if self.isVisible():
            chosen = [self.across.currentText(), self.up.currentText()]
            self.choose(chosen if set(chosen) <= set(self._grid.names) else [])

    def redraw(self) -> None:
        table, colours = self._grid.shown.table, theme.current()
        self._plotted = across, up = table.named([self.across.currentText(), self.up.currentText()])
        x, y, rows = across.values, up.values, self._grid.rows
        rows = rows[~np.isnan(x[rows] + y[rows])]
        drawn = _thinned(rows, x, y)
        is_excluded, (colouring, codes) = table.excluded[drawn], _colouring(table, drawn)
        codes = np.where(is_excluded, -2, codes)
        for code, points in enumerate([self._excluded, self._plain, *self._classes], -2):
            own = drawn[codes == code]
            points.place(x[own], y[own], own)
        entries = list(zip(colours.classes, colouring.labels if colouring else (), strict=False))
        entries += [(colours.faint, _("excluded"))] if is_excluded.any() else []
        if drawn.size < rows.size:
            sample = _("{count:,} of {total:,} rows").format(count=drawn.size, total=rows.size)
            entries.append(("", sample))
        self._legend.show_entries(entries)
        self.plot.name_axes(across.title, up.title)
        used = (
            drawn[~is_excluded] if not is_excluded.all() else drawn
        )  # a far value squeezes the rest
        self.plot.show_range(range_of(x[used]), range_of(y[used]))
        _label_classes(self.plot.bottom, across)
        if labels := _label_classes(self.plot.left, up):
            self.plot.left.fit_width_to(labels)
        self._ring_the_selection()

    def _ring_the_selection(self) -> None:
        if self.isVisible() and self._plotted:
            rows, (across, up) = self._grid.selected_rows(), self._plotted
            is_few = rows.size <= MOST_RINGS and rows.size < self._grid.rows.size
            rows = rows[rows < across.values.size] if is_few else rows[:0]
            rows = rows[~np.isnan(across.values[rows] + up.values[rows])]
            self._rings.setData(across.values[rows], up.values[rows])


def _thinned(rows: np.ndarray, *axes: np.ndarray) -> np.ndarray:
    """Few enough of the rows to draw: an even sample, and the extremes of each axis."""
    if rows.size <= MOST_POINTS:
        return rows
    kept = [even_sample(rows.size, MOST_POINTS)]
    for values in axes:
        order = np.argpartition(values[rows], [EXTREMES, -EXTREMES])
        kept += [order[:EXTREMES], order[-EXTREMES:]]
    return rows[np.unique(np.concatenate(kept))]


def _colouring(table: Table, rows: np.ndarray) -> tuple[Column | None, np.ndarray]:
    """The class target that colours the points, if any, and each row's class, or −1."""
    for target in table.targets:
        if target.is_text and len(target.labels) <= len(theme.current().classes):
            return target, np.nan_to_num(target.values[rows], nan=-1)
    return None, np.full(rows.size, -1)


def _label_classes(axis: Axis, plotted: Column) -> list[str]:
    """Write a text column's labels along its axis, and return them."""
    stride = len(plotted.labels) // MOST_TICK_LABELS + 1
    ticks = [(code, text[:12]) for code, text in list(enumerate(plotted.labels))[::stride]]
    axis.setTicks([ticks] if ticks else None)
    return [text for _code, text in ticks]
