"""The summary of a plant's model: its free run, and what it says of the plant."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import shiboken6

from annsim.analysis.families.plants import plant_inputs, signal_warnings
from annsim.analysis.sequences.chart import SequenceChart
from annsim.analysis.sequences.free_runs import FreeRunResults
from annsim.analysis.sequences.plant_charts import PlantCharts, plant_charts
from annsim.analysis.sequences.second_record import second_record_chart
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.gui.pages.results.card import GAP
from annsim.gui.pages.results.findings import FindingsFollower, sequence_kernels
from annsim.gui.pages.results.sequences.chart_card import ChartCard
from annsim.gui.pages.results.sequences.summary import SequenceSummary
from annsim.gui.state.view_updater import ViewUpdater
from annsim.gui.widgets.basic import button, column, row
from annsim.gui.widgets.controls import SmallChoice
from annsim.i18n import _
from annsim.project.prediction.forecast import can_run_free
from annsim.project.project import Project

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow

MOST_WARNINGS = 2


@dataclass(frozen=True)
class PlantPicture:
    """The charts of one input and one target, and the free run through any second record."""

    inputs: list[str]
    charts: PlantCharts | None  # None if no input drives the model
    warnings: list[str]
    second: SequenceChart | None


class PlantSummary(SequenceSummary):
    """The free run beside the models, over the step response, steady output and residuals."""

    def __init__(self, window: "MainWindow", findings: FindingsFollower) -> None:
        super().__init__(window, findings)
        self._window, figures = window, window.figures
        self._input, self._target = "", findings.target  # copies for the job to read
        self._record: Table | None = None
        self._opening = window.document.opening
        self.picture: PlantPicture | None = None
        self.run = ChartCard(_("Free run"), figures)
        self.scorer = button(_("Score another record…"), self._choose_record, "small")
        self.closer = button(_("Back to the log"), lambda: self._take_record(None), "small")
        self.run.add_controls(self.closer, self.scorer)
        titles = _("Step response"), _("Steady output"), _("Residuals")
        self.step, self.steady, self.residuals = (ChartCard(each, figures) for each in titles)
        self.input = SmallChoice(_("Input"), 6)
        self.input.textActivated.connect(self._choose_input)
        self.step.add_controls(self.input)
        for control in (self.closer, self.input):
            control.hide()
        # What is done next with the model, such as controlling it, goes beside the main score.
        self.next_steps = row(self.scores[0], spacing=GAP)
        top = row(self.run, column(self.next_steps, self.compared, None, spacing=GAP), spacing=GAP)
        top.setStretch(0, 3)
        top.setStretch(1, 2)
        self.scores = self.scores[:1]
        below = row(self.step, self.steady, self.residuals, spacing=GAP)
        layout = column(self.headline, top, below, spacing=GAP)
        layout.setStretchFactor(below, 1)
        self.setLayout(layout)
        self._updater = ViewUpdater(
            self, window.document, self._compute, self._draw, sequence_kernels
        )
        self._follow()

    def show_results(self, results: FreeRunResults) -> list[str]:
        if self._opening != self._window.document.opening:
            self._opening, self._record = self._window.document.opening, None
        if self._target != results.scores.target:
            self._target = results.scores.target
            self._updater.refresh()
        second = self.picture.second if self.picture and self._record else None
        self.run.show_chart(second or results.runs)
        self.closer.setVisible(self._record is not None)
        return self.picture.warnings if self.picture else []

    def _compute(self, project: Project) -> PlantPicture | None:
        if not (inputs := plant_inputs(project)) and not can_run_free(project):
            return None
        targets, record = [each.name for each in project.dataset.table.targets], self._record
        target = self._target if self._target in targets else targets[0]
        driving = self._input if self._input in inputs else next(iter(inputs), "")
        charts = plant_charts(project, driving, target) if driving else None
        warnings, second = signal_warnings(project), None
        try:
            if record is not None:
                second, note = second_record_chart(project, record, targets.index(target))
                warnings = [note, *warnings] if note else warnings
        except InputError as error:
            warnings.insert(0, str(error))
        return PlantPicture(inputs, charts, warnings[:MOST_WARNINGS], second)

    def _draw(self, picture: PlantPicture | None) -> None:
        self.picture, charts = picture, picture and picture.charts
        self.input.offer(picture.inputs if picture else [])
        self.input.setVisible(self.input.count() > 1)
        self.step.show_chart(charts.step if charts else None)
        self.steady.show_chart(charts.steady if charts else None)
        self.residuals.show_chart(charts.residuals if charts else None)
        self._follow()

    def _choose_input(self, name: str) -> None:
        self._input = name
        self._updater.refresh()

    def _choose_record(self) -> None:
        self._window.data.choose_rows(
            self, _("Choose another record of the plant"), self._take_record
        )

    def _take_record(self, record: Table | None) -> None:
        if shiboken6.isValid(self):
            self._record = record
            self._updater.refresh()
