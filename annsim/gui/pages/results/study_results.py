"""The results of a study: one of its charts, what was found, and its table."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QHeaderView, QWidget

from annsim.gui.files.figures import FigureCommands
from annsim.gui.pages.results.card import (
    Commands,
    ResultCard,
    ScrolledText,
    figure_commands,
    table_commands,
)
from annsim.gui.plots.chart import ChartWidget
from annsim.gui.system import theme
from annsim.gui.widgets.basic import (
    Slot,
    boxed,
    column,
    label,
)
from annsim.gui.widgets.controls import SmallChoice, Switch, small_button
from annsim.gui.widgets.tables.view import TextTable
from annsim.i18n import _, paragraph_of
from annsim.project.values.study import Results

MOST_ROWS_IN_SIGHT = 6
LONG_TABLE, ROWS_OF_A_LONG_TABLE = 30, 4  # a long table is for saving, so few rows are shown


class StudyResultsCard(ResultCard):
    """Shows a study's results, and offers to copy or save the chart and the table."""

    def __init__(self, figures: FigureCommands) -> None:
        self._parts = column(margin=6)
        super().__init__(_("Results"), "", boxed(self._parts), self._menu_commands)
        self._figures = figures
        self.results: Results | None = None
        self.picture: ChartWidget | None = None
        self.charts = SmallChoice(_("Chart"), 22)
        self.charts.currentIndexChanged.connect(self._draw)
        self.relief = Switch({"map": _("Heat map"), "relief": _("3-D")})
        self.relief.switched.connect(self._draw)
        self.method = ScrolledText("muted")
        self.method.setAccessibleName(_("Method"))
        self.method.hide()
        self.part = Switch({"chart": _("Chart"), "table": _("Table"), "method": _("Method")})
        self.part.switched.connect(self._arrange)
        self.copier = small_button(_("Copy table"))
        self.copier.clicked.connect(self.copy_table)
        for part in (self.charts, self.relief, self.part, self.copier):
            self.top_row.insertWidget(self.top_row.indexOf(self.more), part)
        self._slot, self.findings, self.table = Slot(), label(wrap=True), TextTable(_("Results"))
        self.table.show_as_list(theme.current().normal + 9)
        self.table.setSelectionMode(TextTable.SelectionMode.ExtendedSelection)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        copying = QShortcut(QKeySequence.StandardKey.Copy, self.table, self.copy_table)
        copying.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.setProperty("look", "bare")
        self.table.cell_padding = 14
        self.findings.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._hint: str | None = None  # the one on show
        for each, share in ((self.findings, 0), (self._slot, 1), (self.method, 1), (self.table, 1)):
            self._parts.addWidget(each, share)

    def _arrange(self) -> None:
        """Show the chart over the first rows of the table, or the whole table, or the method."""
        if self.results is None:
            return
        part, charts, n_rows = self.part.chosen, self.results.charts, self.table.cells.n_rows
        has_chart = part == "chart" and bool(charts)
        self._slot.setVisible(has_chart)
        self.charts.setVisible(has_chart and len(charts) > 1)
        self.relief.setVisible(has_chart and charts[self.charts.currentIndex()].kind == "map")
        self.method.setVisible(part == "method")
        self.table.setVisible(part != "method")
        most = ROWS_OF_A_LONG_TABLE if n_rows > LONG_TABLE else MOST_ROWS_IN_SIGHT
        height = self.table.height_for(most) + 11
        self.table.setMinimumHeight(height if has_chart else 0)
        self.table.setMaximumHeight(height if has_chart else self.maximumHeight())

    def show_hint(self, hint: str) -> None:
        """Show a sentence in place of the results."""
        if hint == self._hint:
            return
        self.results, self.picture, self._hint = None, None, hint
        self._slot.show()
        self.remark.setText("")
        buttons = self.part, self.copier, self.more
        for part in (self.charts, self.relief, *buttons, self.method, self.findings, self.table):
            part.hide()
        words = label(hint, "muted", wrap=True)
        words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._slot.hold(words)

    def show_results(self, results: Results) -> None:
        self.results, self._hint = results, None
        self.remark.setText(results.title)
        self.method.text.setText(results.method)
        for part in (self.part, self.copier, self.more):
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
        self._fill_table(results)
        self._draw()

    def _fill_table(self, results: Results) -> None:
        headings, *rows = results.texts()
        self.table.cells.show_cells(headings, range(len(rows)), lambda r, c: rows[r][c])
        self._share_width()

    def _share_width(self) -> None:
        self.table.fit_columns(room=self.width() - 44)

    def resizeEvent(self, event: object) -> None:
        self._share_width()

    def _draw(self) -> None:
        charts = self.results.charts if self.results else ()
        chart = charts[self.charts.currentIndex()] if charts else None
        is_map = chart is not None and chart.kind == "map"
        in_relief = is_map and self.relief.chosen == "relief"
        self.picture = ChartWidget(chart, in_relief) if chart else None
        self._slot.hold(self.picture or QWidget())
        self._arrange()

    def _menu_commands(self) -> Commands:
        results, figures = self.results, self._figures
        assert results is not None
        picture = figure_commands(figures, self.picture.figure()) if self.picture else {}
        return {**picture, **table_commands(figures, results.title, results.texts, results.cells)}

    def copy_table(self) -> None:
        """Copy the table as it is shown, for a paper.

        A saved file differs: it has every digit, and the spreads in columns of their own.
        """
        assert self.results is not None
        self._figures.copy_rows(self.results.texts())
