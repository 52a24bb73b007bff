"""The summary of a plant's model: its runs, and what it says of the plant."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import shiboken6

from annsim.analysis.families.plants import plant_inputs, signal_warnings
from annsim.analysis.sequences.free_runs import FreeRunResults
from annsim.analysis.sequences.plant_charts import PlantCharts, plant_charts
from annsim.analysis.sequences.plant_runs import SecondRecord, one_step_results
from annsim.analysis.summary import MainScore
from annsim.data.split import Subset
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.gui.pages.results.card import GAP
from annsim.gui.pages.results.findings import FindingsFollower, sequence_kernels
from annsim.gui.pages.results.sequences.chart_card import ChartCard
from annsim.gui.pages.results.sequences.summary import SequenceSummary
from annsim.gui.state.view_updater import ViewUpdater
from annsim.gui.widgets.basic import button, column, row
from annsim.gui.widgets.controls import SmallChoice, Switch
from annsim.i18n import _
from annsim.project.prediction.forecast import can_run_free
from annsim.project.project import Project

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow

MOST_WARNINGS = 2


@dataclass(frozen=True)
class PlantPicture:
    """The charts of one input and one target, and the runs that the findings lack."""

    inputs: list[str]
    charts: PlantCharts | None  # None if no input drives the model
    warnings: list[str]
    one_step: list[FreeRunResults]
    second: SecondRecord | None


def _one_step_score(step: FreeRunResults, free: FreeRunResults) -> MainScore:
    """The score one step ahead, which names its rows if they are not those of the free run."""
    score = step.main_scores[0]
    if step.scores.subset == Subset.training != free.scores.subset:
        return replace(score, title=_("RMSE, one step, training rows"))
    return score


class PlantSummary(SequenceSummary):
    """The runs beside their scores, over the step response, steady output and residuals."""

    def __init__(self, window: "MainWindow", findings: FindingsFollower) -> None:
        super().__init__(window, findings, n_models=4)
        self._input, self._target = "", findings.target  # copies for the job to read
        self._record: Table | None = None
        self._opening = window.document.opening
        self.picture: PlantPicture | None = None
        titles = _("Free run"), _("Step response"), _("Steady output"), _("Residuals")
        self.run, self.step, self.steady, self.residuals = (
            ChartCard(each, window.figures) for each in titles
        )
        self._add_controls()
        scores = column(row(*self.scores, spacing=GAP), self.compared, spacing=GAP)
        top = row(self.run, scores, spacing=GAP)
        top.setStretch(0, 8)
        top.setStretch(1, 7)
        below = row(self.step, self.steady, self.residuals, spacing=GAP)
        layout = column(self.headline, top, below, spacing=GAP)
        layout.setStretchFactor(top, 3)
        layout.setStretchFactor(below, 2)
        self.setLayout(layout)
        self._updater = ViewUpdater(
            self, window.document, self._compute, self._draw, sequence_kernels
        )
        findings.changed.connect(self._follow)
        self._follow()

    def _add_controls(self) -> None:
        self.scorer = button(_("Score another record…"), self._choose_record, "small")
        self.closer = button(_("Back to the log"), lambda: self._take_record(None), "small")
        self.run.add_controls(self.closer, self.scorer)
        self.input = SmallChoice(_("Input"), 10)
        self.input.textActivated.connect(self._choose_input)
        self.mode = Switch({"step": _("One step"), "free": _("Free run")})
        self.mode.buttons["free"].setChecked(True)
        self.mode.switched.connect(self._follow)
        for control in (self.input, self.mode):
            self.run.plots.top_row.addWidget(control)
        self.closer.hide()
        self.input.hide()

    def _follow(self) -> None:
        if (free := self._findings.free_runs) is None:
            return
        if self._opening != self._window.document.opening:
            self._opening, self._record = self._window.document.opening, None
        if self._target != free.scores.target:
            self._target = free.scores.target
            self._updater.refresh()
        picture = self.picture
        one_step = picture.one_step if picture else []
        if picture and picture.second and self._record is not None:
            free, one_step = self._of_target(picture.second.free) or free, picture.second.one_step
        step = self._of_target(one_step)
        shown = step if step and self.mode.chosen == "step" else free
        self.show_headline(free, picture.warnings if picture else [])
        self.show_scores([free.main_scores[0], *([_one_step_score(step, free)] if step else [])])
        self.show_models(shown)
        self.closer.setVisible(self._record is not None)
        strips = [each for each in shown.runs.inputs if each.column == self.input.currentText()]
        self.run.show_chart(shown.runs.but(inputs=tuple(strips) or shown.runs.inputs[:1]))

    def _of_target(self, results: list[FreeRunResults]) -> FreeRunResults | None:
        return next((each for each in results if each.scores.target == self._target), None)

    def _compute(self, project: Project) -> PlantPicture | None:
        if not (project.trained and can_run_free(project)):
            return None
        inputs, record = plant_inputs(project), self._record
        targets = [each.name for each in project.dataset.table.targets]
        target = self._target if self._target in targets else targets[0]
        driving = self._input if self._input in inputs else next(iter(inputs), "")
        charts = plant_charts(project, driving, target) if driving else None
        warnings, second = signal_warnings(project), None
        try:
            if record is not None:
                second = SecondRecord.of(project, record)
                warnings.insert(0, second.warning)
        except InputError as error:
            warnings.insert(0, str(error))
        warnings = [*filter(None, warnings)][:MOST_WARNINGS]
        return PlantPicture(inputs, charts, warnings, one_step_results(project), second)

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
        title = _("Choose another record of the plant")
        self._window.data.choose_rows(self, title, self._take_record)

    def _take_record(self, record: Table | None) -> None:
        if shiboken6.isValid(self):
            self._record = record
            self._updater.refresh()
