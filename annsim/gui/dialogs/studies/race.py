"""The race dialog: choosing the entrants, and watching them train."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from annsim.data.column import number_text
from annsim.errors import InputError
from annsim.gui.jobs.jobs import Job, Queue
from annsim.gui.state.document import Document
from annsim.gui.views.training.run_comparison import ComparingDialog, RunCurves, curves_of_runs
from annsim.gui.views.training.run_table import entrant_colours
from annsim.gui.widgets.basic import (
    ComboBox,
    boxed,
    button,
    column,
    heading,
    label,
    restyle,
    row,
    tip,
)
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _, paragraph_of
from annsim.job_control import JobControl
from annsim.project.project import Project
from annsim.project.runs import past_runs
from annsim.project.values.recipe import recipe_name, rule_names
from annsim.project.values.run_state import PastRun
from annsim.project.values.study import Study
from annsim.project.values.study_specs import Race
from annsim.rules.registry import RULES
from annsim.rules.stop import Stop
from annsim.studies import race
from annsim.studies.race_results import shared_settings
from annsim.studies.run import run_study, with_study

NAME = Qt.ItemDataRole.UserRole


def offer_race(parent: QWidget, document: Document, planned: Race | None = None) -> None:
    """Open the race dialog. If a race is `planned`, as by a lesson, it starts at once.

    Otherwise the dialog has the choices of any race that was stopped, ready to resume.
    """
    document.training.pause()
    project = document.project
    chosen = planned or _race_to_resume(project)

    def find_rules() -> dict[str, bool]:
        own = [recipe_name(project.recipe)] if chosen and chosen.vary else []
        usual = list(chosen.rules if chosen else ()) or own or race.usual_rules(project)
        return {name: name in usual for name in (*usual, *race.suitable_rules(project))}

    def show(offered: dict[str, bool]) -> None:
        dialog = RaceDialog(parent, document, offered)
        dialog.open()
        if chosen is not None:
            dialog.fill_in(chosen)
        if planned is not None:
            dialog.start_or_stop()

    document.jobs.start(find_rules, show, description=_("Finding the rules that suit the network…"))


def _race_to_resume(project: Project) -> Race | None:
    """The race that was stopped, unless the project has changed so that none of its runs count."""
    with suppress(InputError):
        spec = race.stopped_race(project)
        if spec and any(map(race.has_finished, race.entrants_for(project, spec))):
            return spec
    return None


class RaceDialog(ComparingDialog):
    """A dialog that sets up a race, runs it, and draws the entrants' errors as they train."""

    def __init__(self, parent: QWidget, document: Document, offered: dict[str, bool]) -> None:
        """`offered` says of each rule whether it is ticked at first."""
        super().__init__(parent, document, _("Race"))
        self._colours: list[str] = []
        self._spec = Race()
        self._hidden_options = Race()  # those of a planned race that the dialog has no widget for
        self.entrants: Sequence[Project] = ()  # the entrants on show
        self._study: Study | None = None  # the race so far, once it has reported
        self.is_racing = False
        self._job = Job()
        document.stopping.connect(self.reject)
        document.model_replaced.connect(self._discard_and_close)
        self.news = label(wrap=True)
        self.starter = button(_("Start the race"), self.start_or_stop, "primary")
        self.starter.setDefault(True)
        self._choices = self._build_choices(offered)
        last_row = row(self.restorer, self.closer, self.starter)
        last_row.insertWidget(0, self.news, 1)
        parts = row(self._choices, spacing=18)
        parts.addWidget(self.comparison, 1)
        self.setLayout(column(parts, 4, last_row, margin=16))
        self._follow_rules()

    def _build_choices(self, offered: dict[str, bool]) -> QWidget:
        self.rules = QListWidget()
        self.rules.setAccessibleName(_("Rules to race"))
        self.rules.setUniformItemSizes(True)  # or a Latin title has a lower row than a Chinese one
        self.rules.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for name, is_usual in offered.items():
            stages = [RULES[each] for each in rule_names(name)]
            title = " → ".join(_(rule.title) for rule in stages)
            is_same = title.casefold().replace("-", "_") == name
            item = QListWidgetItem(title if is_same else f"{title} ({name})", self.rules)
            item.setData(NAME, name)
            item.setToolTip(tip(f"{name}: {_(stages[-1].summary)}"))
            item.setCheckState(Qt.CheckState.Checked if is_usual else Qt.CheckState.Unchecked)
        self.rules.itemChanged.connect(self._follow_rules)
        self.setting = ComboBox(_("Setting to vary"))
        self.setting.currentIndexChanged.connect(self._preview_entrants)
        self.values = QLineEdit(placeholderText=_("values, such as 0.01, 0.1, 1"))
        self.values.setAccessibleName(_("Values to try"))
        self.values.textChanged.connect(self._preview_entrants)
        self.limits: dict[str, QLineEdit] = {}
        layout = column(heading(_("Rules to race")), self.rules, 6, heading(_("Also vary")))
        layout.addLayout(column(self.setting, self.values, 6, heading(_("Stop when"))))
        for name in ("epochs", "goal"):
            title = _(Stop.model_fields[name].title or name)
            line = self.limits[name] = QLineEdit(
                number_text(getattr(self.document.project.recipe[-1].stop, name))
            )
            line.setAccessibleName(title)
            line.setFixedWidth(digits_width(12))
            line.textChanged.connect(self._preview_entrants)
            layout.addLayout(row(label(title), None, line))
        choices = boxed(layout)
        choices.setFixedWidth(digits_width(40))
        return choices

    def fill_in(self, planned: Race) -> None:
        """Fill in the choices from a race's specification."""
        vary, settings = dict(planned.vary), dict(planned.settings)
        shown = next((name for name in vary if self.setting.findData(name) > 0), None)
        if shown is not None:
            self.setting.setCurrentIndex(self.setting.findData(shown))
            self.values.setText(vary.pop(shown))
        for name, line in self.limits.items():
            line.setText(settings.pop(name, line.text()))
        self._hidden_options = Race(vary=vary, settings=settings)
        self._preview_entrants()

    def _ticked(self) -> list[str]:
        items = map(self.rules.item, range(self.rules.count()))
        return [item.data(NAME) for item in items if item.checkState() == Qt.CheckState.Checked]

    def _follow_rules(self) -> None:
        """Offer to vary the settings that the ticked rules have."""
        titles: dict[str, str] = {}
        for rule in (RULES[name] for ticked in self._ticked() for name in rule_names(ticked)):
            for name in rule.setting_names():
                titles.setdefault(name, f"{_(rule.model_fields[name].title or '')}  {name}")
        titles.pop("perf", None)  # runs in different measures could not be compared
        chosen = self.setting.currentData()
        with QSignalBlocker(self.setting):
            self.setting.clear()
            self.setting.addItem(_("nothing"), "")
            for name, title in titles.items():
                self.setting.addItem(title, name)
            self.setting.setCurrentIndex(max(self.setting.findData(chosen), 0))
        self._preview_entrants()

    def _preview_entrants(self) -> bool:
        """Show the entrants that the choices give and return True, or say why there are none."""
        varied = self.setting.currentData()
        self.values.setVisible(bool(varied))
        vary = self._hidden_options.vary | ({varied: self.values.text()} if varied else {})
        limits = self._hidden_options.settings | {
            name: line.text() for name, line in self.limits.items()
        }
        self._spec = Race(rules=tuple(self._ticked()), vary=vary, settings=limits)
        try:
            if not self._ticked():
                raise InputError(_("Tick the rules to race."))
            entrants = race.entrants_for(self.document.project, self._spec)
        except InputError as error:
            self._tell(str(error), "alarm")
            self.starter.setEnabled(False)
            return False
        self._colours = entrant_colours(self.document.project, entrants)
        self._show(entrants, self._curves_of(entrants))
        self.comparison.plot.show_hint(_("The curves appear here once you start the race."))
        same_start = _("Every run starts from the same weights, as after Reset.")
        self._tell(paragraph_of([same_start, *shared_settings(entrants)]))
        self.starter.setEnabled(True)
        self._offer_to_start(resumes=any(map(race.has_finished, entrants)))
        return True

    def _offer_to_start(self, resumes: bool) -> None:
        self.starter.setText(_("Resume") if resumes else _("Start the race"))

    def _curves_of(self, entrants: Sequence[Project]) -> list[RunCurves]:
        return curves_of_runs(entrants, self._colours, [""] * len(entrants), entrants[0].data)

    def _show(self, entrants: Sequence[Project], shown: list[RunCurves]) -> None:
        self.entrants = entrants
        self.comparison.show_runs(shown, entrants[0])
        self.follow_choice()

    def _tell(self, sentence: str, look: str = "muted") -> None:
        self.news.setText(sentence)
        restyle(self.news, look)

    def start_or_stop(self) -> None:
        if self.is_racing:
            self._end()
        elif self._preview_entrants():
            control, self._study = JobControl(), None
            self._job = self.document.jobs.start(
                partial(self._run, self.document.project, self._spec, control),
                lambda _none: self._end(),
                self._end,
                queue=Queue.STUDIES,
                owner=self,
                needs=[stage.rule.name for entrant in self.entrants for stage in entrant.recipe],
                control=control,
                on_tick=self._show_latest,
            )
            self._set_racing(True)
            self.comparison.plot.show_hint("")
            self._show_latest()

    def _run(self, project: Project, spec: Race, control: JobControl) -> None:
        """Run the race, and report it with its curves. This runs off the window's thread."""

        def report(study: Study) -> None:
            control.report((study, self._curves_of(study.entrants)))

        report(run_study(project, spec, on_progress=report, stop=control))

    def _show_latest(self) -> None:
        if progress := self._job.control.take_progress():
            study, curves = progress
            self._study = study
            self._show(study.entrants, curves)
            self.document.pending_result = partial(with_study, study=study)
        if compiling := self.document.jobs.compiling_message:
            self._tell(compiling)
        else:
            finished = sum(map(race.has_finished, self.entrants))
            news = _("Racing: {finished} of {count} have finished.")
            self._tell(news.format(finished=finished, count=len(self.entrants)))

    def _set_racing(self, is_racing: bool) -> None:
        self.is_racing = is_racing
        self._choices.setEnabled(not is_racing)
        if is_racing:
            self.starter.setText(_("Stop"))
        else:
            finished = [*map(race.has_finished, self.entrants)]
            self._offer_to_start(resumes=any(finished) and not all(finished))
            self._job.cancel()
            self.document.pending_result = None

    def _end(self, reason: str = "") -> None:
        """End the race, and keep it in the project. `reason` says why it failed, if it did."""
        self._show_latest()
        self._set_racing(False)
        if self._study is not None:
            self.document.add_result(_("Race"), partial(with_study, study=self._study))
        if reason:
            self._tell(reason, "alarm")
        elif all(map(race.has_finished, self.entrants)):
            self._tell(_("The race is over, and its runs are kept as past runs."))
        else:
            self._tell(_("Stopped. The runs that had finished are kept as past runs."))

    def run_in(self, place: int) -> PastRun | None:
        entrant = self.entrants[place]
        return past_runs.as_past_run(entrant) if race.has_finished(entrant) else None

    def _discard_and_close(self) -> None:
        """Close without keeping the race, because another project has been opened."""
        self._set_racing(False)
        self.reject()

    def done(self, result: int) -> None:
        if self.is_racing:
            self._end()
        super().done(result)
