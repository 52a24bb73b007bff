"""The race of controllers: each runs on the bench, and any of them can then be used."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from annsim.gui.jobs.jobs import Queue
from annsim.gui.plots.legend import Legend
from annsim.gui.plots.strips import StripChart
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.control.scores import ControllerTable
from annsim.gui.views.control.signals import marks_of, pid_colours, trial_strips
from annsim.gui.widgets.basic import button, column, label, restyle, row
from annsim.gui.widgets.dialogs import fit_to_screen
from annsim.i18n import _, listing, paragraph_of
from annsim.job_control import JobControl
from annsim.project.project import Project
from annsim.project.templates.control import CONTROLLERS, controller_named
from annsim.project.values.study_specs import Race
from annsim.studies.control_race import ControlRace, race_controllers, suitable_controllers


def offer_controller_race(parent: QWidget, document: Document, planned: Race | None = None) -> None:
    """Race the controllers that are `planned`, as by a lesson, or else all that suit the bench."""
    document.training.pause()
    ControllerRaceDialog(parent, document, planned or Race()).open()


def _handicaps(entrant: Project) -> list[str]:
    """Why a controller may have done badly: it does not suit the plant, or had too few trials."""
    rule = controller_named(entrant.stage.rule.name)
    if entrant.preparation and (warnings := rule.warnings(entrant.preparation)):
        return warnings
    usual = int(rule.stop_defaults["epochs"])
    sentence = _("{name} learns over many trials. For a fair race, set Trials to {count:,}.")
    is_early = entrant.stage.stop.epochs < usual
    return [sentence.format(name=_(rule.title), count=usual)] if is_early else []


class ControllerRaceDialog(QDialog):
    """The entrants by their cost, above the trial of the one that is selected."""

    def __init__(self, parent: QWidget, document: Document, planned: Race) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(_("Race controllers"))
        self._document, project = document, document.project
        self.race: ControlRace | None = None
        self._ranked: list[int] = []  # the entrants' places in the race, the best first
        self._names = list(planned.rules) or suitable_controllers(project)
        self.headline, self.detail = label(look="figure", wrap=True), label(look="muted", wrap=True)
        self.table, self.chart, self.legend = ControllerTable(), StripChart(), Legend()
        self.table.setSelectionMode(self.table.SelectionMode.SingleSelection)
        self.table.selectionModel().selectionChanged.connect(self._show_selected)
        self.table.doubleClicked.connect(self._use)
        self.news, self.handicaps = label(look="muted", wrap=True), label(look="warning", wrap=True)
        self.handicaps.hide()
        self.user = button(_("Use this controller"), self._use, "primary")
        self.user.setDefault(True)
        self.user.setEnabled(False)
        last_row = row(button(_("Close"), self.reject), self.user)
        last_row.insertWidget(0, self.news, 1)
        layout = column(
            self.headline,
            self.detail,
            self.table,
            self.handicaps,
            row(None, self.legend),
            self.chart,
            last_row,
            margin=16,
        )
        layout.setStretchFactor(self.chart, 1)
        self.setLayout(layout)
        n_rows = len(self._names) + 3  # with the two PIDs and the headings
        self.table.setFixedHeight(n_rows * self.table.verticalHeader().defaultSectionSize() + 10)
        fit_to_screen(self, 72, 50)
        document.stopping.connect(self.reject)
        document.model_replaced.connect(self.reject)
        settings, control = {"epochs": project.stage.stop.epochs} | planned.settings, JobControl()
        self.job = document.jobs.start(
            partial(race_controllers, project, self._names, settings, control),
            self._finish,
            self._fail,
            queue=Queue.STUDIES,
            owner=self,
            needs=self._names,
            control=control,
            on_tick=self._show_progress,
        )
        self._show_progress()

    def _show_progress(self) -> None:
        if race := self.job.control.take_progress():
            self._show(race)
        news = _("Racing: {finished} of {count} have finished.")
        self.headline.setText(news.format(finished=len(self._ranked), count=len(self._names)))
        self.news.setText(self._document.jobs.compiling_message)

    def _finish(self, race: ControlRace) -> None:
        self._show(race)
        headline, detail = race.verdict or ("", "")
        self.headline.setText(headline)
        self.detail.setText(detail)
        suitable = ["pid", *suitable_controllers(self._document.project)]
        refused = [_(rule.title) for name, rule in CONTROLLERS.items() if name not in suitable]
        self.news.setText(
            _("Not for this plant: {names}.").format(names=listing(refused))
            if refused
            else _("All met the same plant and the same noise.")
        )

    def _fail(self, reason: str) -> None:
        self._show_progress()
        self.headline.setText(_("The race has stopped."))
        self.detail.setText(reason)
        restyle(self.detail, "alarm")

    def _show(self, race: ControlRace) -> None:
        self.race, entrants = race, race.entrants
        self._ranked = sorted(
            range(len(entrants)), key=lambda i: (not entrants[i].holds, entrants[i].cost)
        )
        self.table.show_results([*(entrants[i] for i in self._ranked), *race.pids], lit=-1)
        self.table.selectRow(0)
        self._show_selected()

    def _selected_row(self) -> int:
        return max(self.table.currentIndex().row(), 0)

    def _show_selected(self) -> None:
        if (race := self.race) is None:
            return
        place, colours = self._selected_row(), theme.current()
        result = [*(race.entrants[i] for i in self._ranked), *race.pids][place]
        bench = result.trace.bench
        strips = trial_strips(bench, race.pids, result.trace, None)
        self.chart.show_strips(strips, bench.steps, bench.sample_time, marks_of(bench))
        names = _("reference r"), *(self.table.texts[each][0] for each in (place, -2, -1))
        inks = colours.text, colours.accent, *pid_colours()
        self.legend.show_entries(zip(inks, names, strict=True), "line")
        is_entrant = place < len(self._ranked)
        self.user.setEnabled(is_entrant)
        handicaps = _handicaps(race.projects[self._ranked[place]]) if is_entrant else []
        self.handicaps.setText(paragraph_of(handicaps))
        self.handicaps.setVisible(bool(handicaps))

    def _use(self) -> None:
        """Make the selected entrant the project's controller, with the run that it has had."""
        if self.race is not None and self._selected_row() < len(self._ranked):
            chosen: Project = self.race.projects[self._ranked[self._selected_row()]]
            self._document.edit(_("Change the rule"), lambda _project: chosen)
            self.accept()

    def done(self, result: int) -> None:
        self.job.cancel()
        super().done(result)
