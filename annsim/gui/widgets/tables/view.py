"""The widget that every table is built on, which fits its columns to their text."""

import math

from PySide6.QtGui import QFontMetricsF
from PySide6.QtWidgets import QHeaderView, QTableView

from annsim.gui.system import theme
from annsim.gui.widgets.tables.model import TableModel

FEWEST_ROWS_MEASURED = 20  # since a table that is not yet shown has no rows in sight


class TextTable(QTableView):
    """A view of a `TableModel`, which is its `cells`."""

    cell_padding, heading_padding = 6, 22  # pixels that a column needs beside the text
    narrowest, widest = 0, 200  # the limits of a fitted column, in digits
    most_fitted: int | None = None  # any further columns keep the default width

    def __init__(self, name: str) -> None:
        super().__init__()
        self.cells = TableModel(self)
        self.fitted_widths: list[int] = []  # what the columns need, without any spare room
        self.setModel(self.cells)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().setDefaultSectionSize(2 * theme.current().normal)
        self.horizontalHeader().setResizeContentsPrecision(FEWEST_ROWS_MEASURED)
        self.horizontalHeader().setHighlightSections(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)

    def show_as_list(self, row_height: int) -> None:
        """Hide the rows' names, select one whole row at a time, and let Tab leave the table."""
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(row_height)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)

    def height_for(self, most_rows: int) -> int:
        """The height of the headings and of up to `most_rows` rows, without the frame."""
        rows_height = min(self.cells.n_rows, most_rows) * self.rowHeight(0)
        return self.horizontalHeader().sizeHint().height() + rows_height

    def widen_columns(self) -> None:
        """Widen any column that is too narrow for the cells now in sight."""
        self.fit_columns(only_widen=True)

    def fit_columns(self, room: int = 0, only_widen: bool = False) -> None:
        """Make each column as wide as its heading and its cells in sight, in the table's font.

        The columns share whatever is left of `room` pixels. With `only_widen`, they stand still
        while their numbers change. Qt's own measuring would ask the model seven questions a cell.
        """
        self.ensurePolished()  # the style sheet may set the font
        cells, metrics = self.cells, QFontMetricsF(self.font())

        def width_of(text: str) -> int:
            return math.ceil(metrics.horizontalAdvance(text))

        first, digit = max(self.rowAt(0), 0), width_of("0")
        in_sight = self.viewport().height() // self.verticalHeader().defaultSectionSize() + 2
        rows = range(cells.n_rows)[first : first + max(in_sight, FEWEST_ROWS_MEASURED)]
        earlier, widths = dict(enumerate(self.fitted_widths)) if only_widen else {}, []
        for column, heading in enumerate(cells.headings[: self.most_fitted]):
            needs = [width_of(line) + self.heading_padding for line in heading.split("\n")]
            needs += [width_of(cells.shown_text(row, column)) + self.cell_padding for row in rows]
            needed = max(*needs, self.narrowest * digit, earlier.get(column, 0))
            widths.append(min(needed, self.widest * digit))
        self.fitted_widths, spare = widths, max(room - sum(widths), 0)
        for column, width in enumerate(widths):
            if self.horizontalHeader().sectionResizeMode(column) != QHeaderView.ResizeMode.Stretch:
                self.setColumnWidth(column, width + (spare + column) // len(widths))
