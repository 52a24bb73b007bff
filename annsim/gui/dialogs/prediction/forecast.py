"""The dialog that forecasts a sequence."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import shiboken6
from pyqtgraph import LinearRegionItem
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox

from annsim.analysis.sampling import even_sample
from annsim.data.sequences.time_axis import date_ticks, positions
from annsim.data.table import Table
from annsim.data.writer import save_rows
from annsim.gui.canvas.items.detail import translucent
from annsim.gui.dialogs.prediction.forecast_sheet import ForecastSheet
from annsim.gui.plots.legend import Legend
from annsim.gui.plots.plot import Plot
from annsim.gui.system import theme
from annsim.gui.widgets.basic import ComboBox, ShortLabel, Slider, button, column, label, row
from annsim.gui.widgets.dialogs import Dialog, fit_to_screen
from annsim.i18n import _, paragraph_of
from annsim.limits import MAX_FORECAST
from annsim.project.prediction.bands import USUAL_STEPS
from annsim.project.prediction.forecast import Forecast, SeriesForecast, forecast
from annsim.project.project import Project
from annsim.project.runs.precompile import SEQUENCE

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow

LONGEST_SLIDE = 200
FEWEST_PAST, MOST_DRAWN = 60, 2000


class ForecastDialog(Dialog):
    """A forecast as a curve after the sequence's last rows, and as a table of its steps."""

    def __init__(self, window: "MainWindow", project: Project) -> None:
        super().__init__(window, _("Forecast"), _("Save as CSV…"))
        self._window, self._project = window, project
        self._rows: Table | None = None  # a file's rows to forecast from, in place of the data
        self.found: Forecast | None = None
        self.steps = QSpinBox(minimum=1, maximum=MAX_FORECAST, value=USUAL_STEPS)
        self.steps.setAccessibleName(_("Steps ahead"))
        self.steps.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.steps.valueChanged.connect(self._update_forecast)
        self._slider = Slider(_("Steps ahead"), LONGEST_SLIDE)
        self._slider.setFixedWidth(12 * theme.current().normal)
        self._slider.valueChanged.connect(self.steps.setValue)
        self.target = ComboBox(_("Target"))
        self.target.addItems([each.name for each in project.dataset.coding.targets])
        self.target.activated.connect(lambda: self.found and self._draw(self.found.parts[0]))
        self._source = ShortLabel(look="caption")
        self.reject_button.setText(_("Close"))
        self.workbook_button = button(_("Save for Excel…"), partial(self._save_as, ".xlsx"))
        self.last_row.insertWidget(2, self.workbook_button)

        colours, legend = theme.current(), Legend()
        self.plot, self.table = Plot(), ForecastSheet()
        self.plot.bottom.is_time = True
        shade = translucent(colours.accent, 0.07)
        self._future = self.plot.add(LinearRegionItem(brush=shade, pen=shade, movable=False))
        self._past = self.plot.add_curve(colours.muted, 1.5)
        self.ahead = self.plot.add_curve(colours.accent)
        legend.show_entries(
            [(colours.muted, _("measured")), (colours.accent, _("forecast"))], "line"
        )
        self.table.planned.connect(self._update_forecast)
        self.table.refused.connect(self.problem.setText)
        hint = label(_("Type or paste the inputs that you plan."), "caption")
        self.notes = label(look="muted", wrap=True)
        other_rows = button(_("Go on from a file…"), self._choose_rows)
        other_rows.setToolTip(_("Rows at its end that have no target give the planned inputs."))
        controls = row(label(_("Steps ahead")), self.steps, self._slider, self.target, None)
        controls.addWidget(self._source)
        controls.addWidget(other_rows)
        results = row(spacing=14)
        results.addLayout(column(row(None, legend), self.plot, spacing=0), 3)
        results.addLayout(column(hint, self.table, spacing=2), 2)
        self.setLayout(column(controls, results, self.notes, self.last_row, margin=18, spacing=10))
        self.target.setVisible(self.target.count() > 1)
        hint.setVisible(any(each.role == "input" for each in project.dataset.table.sources))
        fit_to_screen(self, 80, 38)
        self._update_forecast(None)

    def _choose_rows(self) -> None:
        def use(table: Table) -> None:
            if shiboken6.isValid(self):
                self._rows = table
                self.table.forget_plan()
                self._source.setText(table.name)
                self._update_forecast(None)

        self._window.data.choose_rows(self, _("Choose the rows to go on from"), use)

    def _update_forecast(self, steps: int | None, refusal: str = "") -> None:
        """Start a job for the forecast. `refusal` is shown with it, if an edit was dropped."""
        self.recompute(
            self._window.document.jobs,
            _("Forecasting…"),
            partial(
                forecast,
                self._project,
                steps,
                self._rows,
                {0: self.table.plan} if self.table.plan else None,
            ),
            lambda found, reason: self._show(found, reason or refusal),
            needs=[SEQUENCE],
        )

    def _show(self, found: Forecast | None, reason: str) -> None:
        self.found = found
        self.problem.setText(reason)
        self.notes.setText(paragraph_of(found.notes[:4]) if found else "")
        self.notes.setVisible(bool(self.notes.text()))
        for item in (self._past, self.ahead, self._future):
            item.setVisible(found is not None)
        self.workbook_button.setEnabled(found is not None)
        if found is None:
            if self.table.take_back():  # what was just typed is the cause
                self._update_forecast(self.steps.value(), reason)
            else:
                self.table.show_forecast(None)
        else:
            self.table.show_forecast(found.parts[0])
            n_steps = len(found.parts[0].values)
            for control in (self.steps, self._slider):
                if control.value() != n_steps:
                    with QSignalBlocker(control):
                        control.setValue(n_steps)
            self._draw(found.parts[0])

    def _draw(self, found: SeriesForecast) -> None:
        target, n_known = self.target.currentIndex(), found.history.n_rows
        past = found.history.targets[target]
        values = np.concatenate([past.values, found.values[:, target]]).clip(-1e100, 1e100)
        times = positions(found.clock, values.size)
        first = max(n_known - max(FEWEST_PAST, 2 * len(found.values)), 0)
        spans = {self._past: (first, n_known), self.ahead: (n_known - 1, values.size)}
        for curve, (start, end) in spans.items():
            rows = start + even_sample(end - start, MOST_DRAWN)
            curve.setData(times[rows], values[rows], connect="finite")
        self._future.setRegion((times[n_known - 1], times[-1]))
        low, high = np.nanmin(values[first:]), np.nanmax(values[first:])
        room = 0.08 * (high - low) or 1.0
        self.plot.name_axes(found.clock.title if found.clock else _("time step"), past.title)
        ticks = date_ticks(found.clock, np.arange(first, values.size), 4)
        self.plot.bottom.setTicks([ticks] if ticks else None)
        self.plot.show_range((times[first], times[-1]), (low - room, high + room))

    def accept(self) -> None:
        self._save_as(".csv")

    def _save_as(self, suffix: str) -> None:
        if self.job.is_running:  # the click entered a cell, so wait for the new forecast
            self.after_job = partial(self._save_as, suffix)
        elif (found := self.found) is not None:
            with_inputs = bool(self.table.past)  # typed inputs are kept nowhere else

            def write(path: Path) -> None:
                save_rows(path, found.rows(with_inputs))

            files = self._window.files
            name = files.suggestion("-forecast").with_suffix(suffix).name
            files.export(_("Save the forecast"), name, write, self)
