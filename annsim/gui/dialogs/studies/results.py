"""The results of a study: one of its charts, what was found, and its table."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QHeaderView, QWidget

from annsim.data.writer import as_pasteable
from annsim.gui.files.figures import FigureCommands
from annsim.gui.plots.chart import ChartWidget
from annsim.gui.system import theme
from annsim.gui.widgets.basic import (
    ComboBox,
    Slot,
    boxed,
    button,
    column,
    label,
    new_menu,
    row,
    under,
)
from annsim.gui.widgets.controls import Switch
from annsim.gui.widgets.tables.view import TextTable
from annsim.i18n import _, paragraph_of
from annsim.project.values.study import Results

MOST_ROWS_IN_SIGHT = 10
LONG_TABLE, ROWS_OF_A_LONG_TABLE = 30, 4  # a long table is for saving, so few rows are shown


class ResultsPanel(QWidget):
    """Shows a study's results, and offers to copy or save the chart and the table."""

    told = Signal(str)

    def __init__(self, figures: FigureCommands) -> None:
        super().__init__()
        self._figures = figures
        self.results: Results | None = None
        self.picture: ChartWidget | None = None
        self.charts = ComboBox(_("Chart"))
        self.charts.setMinimumContentsLength(26)
        self.charts.currentIndexChanged.connect(self._draw)
        self.relief = Switch({"map": _("Heat map"), "relief": _("3-D")})
        self.relief.switched.connect(self._draw)
        self._menu_buttons = [
            button(_("Picture") + " ▾", self._show_figure_menu, "small"),
            button(_("Table") + " ▾", self._show_table_menu, "small"),
        ]
        self._slot, self.findings, self.table = Slot(), label(wrap=True), TextTable(_("Results"))
        self.table.show_as_list(theme.current().normal + 9)
        self.table.setSelectionMode(TextTable.SelectionMode.ExtendedSelection)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        copying = QShortcut(QKeySequence.StandardKey.Copy, self.table, self.copy_table)
        copying.setContext(Qt.ShortcutContext.WidgetShortcut)
        layout = column(row(self.charts, self.relief, None, *self._menu_buttons))
        layout.addWidget(self._slot, 1)
        layout.addLayout(column(self.findings, self.table))
        self.setLayout(layout)

    def show_hint(self, hint: str) -> None:
        """Show a sentence in place of the results."""
        self.results = self.picture = None
        for part in (self.charts, self.relief, *self._menu_buttons, self.findings, self.table):
            part.hide()
        words = label(hint, "muted", wrap=True)
        words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        place = boxed(column(words))
        place.setProperty("look", "well")
        self._slot.hold(place)

    def show_results(self, results: Results) -> None:
        self.results = results
        for part in (*self._menu_buttons, self.table):
            part.show()
        self.findings.setText(paragraph_of(results.findings))
        self.findings.setVisible(bool(results.findings))
        titles = [chart.title for chart in results.charts]
        if titles != [self.charts.itemText(place) for place in range(self.charts.count())]:
            with QSignalBlocker(self.charts):
                chosen = self.charts.currentText()
                self.charts.clear()
                self.charts.addItems(titles)
                self.charts.setCurrentIndex(titles.index(chosen) if chosen in titles else 0)
        self.charts.setVisible(len(titles) > 1)
        self._fill_table(results)
        self._draw()

    def _fill_table(self, results: Results) -> None:
        headings, *rows = results.texts()
        self.table.cells.show_cells(headings, range(len(rows)), lambda r, c: rows[r][c])
        self._share_width()
        most = ROWS_OF_A_LONG_TABLE if len(rows) > LONG_TABLE else MOST_ROWS_IN_SIGHT
        self.table.setFixedHeight(self.table.height_for(most) + 11)

    def _share_width(self) -> None:
        self.table.fit_columns(room=self.width() - 14)

    def resizeEvent(self, event: object) -> None:
        self._share_width()

    def _draw(self) -> None:
        charts = self.results.charts if self.results else ()
        chart = charts[self.charts.currentIndex()] if charts else None
        is_map = chart is not None and chart.kind == "map"
        self.relief.setVisible(is_map)
        in_relief = is_map and self.relief.chosen == "relief"
        self.picture = ChartWidget(chart, in_relief) if chart else None
        self._slot.hold(self.picture or QWidget())
        self._menu_buttons[0].setEnabled(chart is not None)

    def _show_menu(self, opener: QWidget, commands: Mapping[str, Callable[[], object]]) -> None:
        self.menu = new_menu(self, commands)
        self.menu.popup(under(opener))

    def _show_figure_menu(self) -> None:
        assert self.picture is not None
        figure = self.picture.figure()

        def copy() -> None:
            self._figures.copy(figure)
            self.told.emit(_("Copied the picture."))

        save = partial(self._figures.save, figure)
        self._show_menu(self._menu_buttons[0], {_("Copy picture"): copy, _("Save picture…"): save})

    def _show_table_menu(self) -> None:
        assert self.results is not None
        save = partial(self._figures.save_rows, self.results.title, self.results.cells)
        self._show_menu(
            self._menu_buttons[1], {_("Copy table"): self.copy_table, _("Save data as CSV…"): save}
        )

    def copy_table(self) -> None:
        """Copy the table as it is shown, for a paper.

        A saved file differs: it has every digit, and the spreads in columns of their own.
        """
        assert self.results is not None
        QApplication.clipboard().setText(as_pasteable(self.results.texts()))
        self.told.emit(_("Copied the table."))
