"""The forecast as two cards: its chart, and its numbers with the planned inputs."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import shiboken6
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSpinBox, QWidget

from annsim.analysis.sequences.chart import SequenceChart
from annsim.analysis.sequences.forecast_table import ForecastCells
from annsim.analysis.sequences.series_charts import forecast_chart
from annsim.analysis.sequences.time_scale import series_titles
from annsim.data.table import Table
from annsim.data.writer import save_rows
from annsim.errors import InputError
from annsim.gui.pages.results.card import GAP, Commands, ResultCard
from annsim.gui.pages.results.findings import FindingsFollower, sequence_kernels
from annsim.gui.pages.results.sequences.chart_card import ChartCard
from annsim.gui.pages.results.sequences.forecast_sheet import ForecastSheet, Plans
from annsim.gui.state.view_updater import ViewUpdater
from annsim.gui.system import theme
from annsim.gui.widgets.basic import ShortLabel, Slider, button, label, row
from annsim.gui.widgets.controls import SmallChoice, small_button
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _, paragraph_of
from annsim.limits import MAX_FORECAST
from annsim.project.prediction.forecast import Forecast, forecast
from annsim.project.project import Project

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow

LONGEST_SLIDE, MOST_NOTES = 100, 3
CHART_SHARE = 2  # the chart is this many times as wide as the table, if the table then fits
TABLE_MARGINS = 3 * GAP  # for the card's edges and a scroll bar


class ForecastRequest(NamedTuple):
    """What the user has asked for. The first three are the arguments of `forecast`."""

    steps: int | None
    rows: Table | None  # a file's rows to go on from, in place of the data
    plans: Plans
    series: int
    target: str


class ShownForecast(NamedTuple):
    """A request with its forecast, and any reason why there is none or it is worthless."""

    request: ForecastRequest
    found: Forecast | None = None
    chart: SequenceChart | None = None
    problem: str = ""


def _shown(project: Project, request: ForecastRequest) -> ShownForecast:
    try:
        found = forecast(project, *request[:3])
    except InputError as error:
        return ShownForecast(request, problem=str(error))
    part = found.parts[min(request.series, len(found.parts) - 1)]
    names = [target.name for target in part.history.targets]
    place = names.index(request.target) if request.target in names else 0
    chart = forecast_chart(part, place, project.dataset.table)
    is_trained = project.trained or project.run is not None
    problem = "" if is_trained else _("This network has not been trained.")
    return ShownForecast(request, found, chart, problem)


class ForecastCards(QWidget):
    """Follows the project's model, and keeps the steps and the plan while the rows stay."""

    drawn = Signal()

    def __init__(self, window: "MainWindow", findings: FindingsFollower) -> None:
        super().__init__()
        self._window, self._findings = window, findings
        self._request = ForecastRequest(None, None, {}, 0, findings.target)
        self._cells_key = self._key_of_cells()
        self._refusal = ""  # why the last edit of the plan was taken back
        self.found: Forecast | None = None
        self.chart, self.sheet = ChartCard(_("Forecast"), window.figures), ForecastSheet()
        self._add_controls()
        self.notes, self.problem = label(look="caption", wrap=True), label(look="alarm", wrap=True)
        for text in (self.notes, self.problem):
            text.setIndent(8)
            text.hide()
            self.chart.add_below(text)
        self.numbers = ResultCard(_("Numbers"), "", self.sheet, self._table_commands)
        self.copier = button(_("Copy table"), self._copy, "small")
        self.saver = button(_("Save for Excel…"), partial(self._save, ".xlsx"), "small")
        self.numbers.add_controls(self.copier, self.saver)
        self._hint = ShortLabel(_("Type or paste the inputs that you plan."), "caption")
        self._hint.setIndent(8)
        self.numbers.add_below(self._hint)
        self._cards = row(self.chart, self.numbers, spacing=GAP)
        self.setLayout(self._cards)
        self.sheet.planned.connect(lambda steps: self._ask(steps=steps))
        self.sheet.refused.connect(self._show_problem)
        document = window.document
        self._updater = ViewUpdater(self, document, self._compute, self._draw, sequence_kernels)
        document.setup_changed.connect(self._follow_data)
        findings.changed.connect(self._follow_target)

    def _add_controls(self) -> None:
        self.steps = QSpinBox(minimum=1, maximum=MAX_FORECAST)
        self.steps.setKeyboardTracking(False)
        self.steps.setAccessibleName(_("Steps ahead"))
        self.steps.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.steps.setFixedWidth(digits_width(8))
        self.steps.setStyleSheet("padding: 2px 4px")
        self.steps.valueChanged.connect(lambda steps: self._ask(steps=steps))
        self._slider = Slider(_("Steps ahead"), LONGEST_SLIDE)
        self._slider.setFixedWidth(9 * theme.current().normal)
        self._slider.valueChanged.connect(self.steps.setValue)
        self.series = SmallChoice(_("Series"), 10)
        self.series.activated.connect(lambda number: self._ask(series=number))
        self.opener = small_button(
            _("Go on from a file…"),
            _("It may hold newer rows, the inputs that you plan, or both."),
        )
        self.opener.clicked.connect(self._choose_rows)
        caption = label(_("Steps ahead"), "caption")
        self.chart.add_controls(self.opener, self.series, caption, self.steps, self._slider)
        self.series.hide()
        self.setFocusProxy(self._slider)

    def _ask(self, **changes: object) -> None:
        self._request = self._request._replace(plans=self.sheet.plans, **changes)  # type: ignore[arg-type]
        self._updater.refresh()

    def _key_of_cells(self) -> object:
        """What stays the same while only the model changes."""
        data = self._window.document.project.data
        return self._window.document.opening, data and data.cells_key

    def _follow_data(self) -> None:
        if (key := self._key_of_cells()) != self._cells_key:
            self._cells_key = key
            self._go_on_from(None)

    def _follow_target(self) -> None:
        if self._findings.target != self._request.target:
            self._ask(target=self._findings.target)

    def _choose_rows(self) -> None:
        self._window.data.choose_rows(self, _("Choose the rows to go on from"), self._go_on_from)

    def _go_on_from(self, rows: Table | None) -> None:
        if shiboken6.isValid(self):
            self.sheet.forget_plans()
            self._ask(steps=None, rows=rows, series=0)

    def _compute(self, project: Project) -> ShownForecast:
        return _shown(project, self._request)

    def _draw(self, shown: ShownForecast | None) -> None:
        if shown is None or shown.request is not self._request:
            return  # the answer to the newer request follows
        if shown.found is None and self.sheet.take_back():  # what was just typed is the cause
            self._refusal = shown.problem
            self._ask()
            return
        found = self.found = shown.found
        self._show_problem(shown.problem or self._refusal)
        self._refusal = ""
        self.notes.setText(paragraph_of(found.notes[:MOST_NOTES]) if found else "")
        self.notes.setVisible(bool(self.notes.text()))
        self.chart.show_chart(shown.chart)
        self.chart.remark.setText(shown.request.rows.name if shown.request.rows else "")
        for control in (self.copier, self.saver, self.numbers.more):
            control.setEnabled(found is not None)
        self._hint.setVisible(bool(found and found.parts[0].inputs))
        if found is None:
            self.sheet.show_forecast(None)
        else:
            self._show_numbers(found, min(shown.request.series, len(found.parts) - 1))
        self.drawn.emit()

    def _show_numbers(self, found: Forecast, series: int) -> None:
        part = found.parts[series]
        self.sheet.show_forecast(ForecastCells.of(part), series)
        self._share_width()
        self.series.offer(series_titles([each.name for each in found.parts]))
        self.series.setCurrentIndex(series)
        self.series.setVisible(len(found.parts) > 1)
        for control in (self.steps, self._slider):
            with QSignalBlocker(control):
                if control.value() != len(part.values):
                    control.setValue(len(part.values))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_width()

    def _share_width(self) -> None:
        """Give the table the room that its columns and its buttons need, up to half."""
        room = max(self.width() - GAP, 0)
        needed = sum(self.sheet.fitted_widths) + self.sheet.verticalHeader().sizeHint().width()
        needed = max(needed, self.numbers.top_row.sizeHint().width())
        table = min(max(needed + TABLE_MARGINS, round(room / (1 + CHART_SHARE))), room // 2)
        self._cards.setStretch(0, room - table)
        self._cards.setStretch(1, table)

    def _show_problem(self, sentence: str) -> None:
        self.problem.setText(sentence)
        self.problem.setVisible(bool(sentence))

    def _table_commands(self) -> Commands:
        return {_("Save as CSV…"): partial(self._save, ".csv")}

    def _copy(self) -> None:
        if self.found is not None:
            self._window.figures.copy_rows(self.found.rows(bool(self._request.plans)))

    def _save(self, suffix: str) -> None:
        """Save what has been asked for, although it may not be on show yet."""
        project, request, files = self._window.document.project, self._request, self._window.files

        def write(path: Path) -> None:  # with any typed inputs, which are kept nowhere else
            save_rows(path, forecast(project, *request[:3]).rows(bool(request.plans)))

        name = files.suggestion("-forecast").with_suffix(suffix).name
        files.export(_("Save the forecast"), name, write)
