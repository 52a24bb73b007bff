"""One kind of study on the Results page: its options, its progress and its results."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStackedWidget

from annsim.errors import InputError
from annsim.gui.files.figures import FigureCommands
from annsim.gui.pages.results.card import GAP, ResultCard
from annsim.gui.pages.results.notice import ResultsNotice
from annsim.gui.pages.results.study_forms import StudyForm, form_for
from annsim.gui.pages.results.study_results import StudyResultsCard
from annsim.gui.state.document import Document
from annsim.gui.state.fitting import FitJobs
from annsim.gui.state.studying import Studying, can_study
from annsim.gui.state.view_updater import ViewUpdater
from annsim.gui.widgets.basic import Slot, boxed, button, column, label, restyle, row
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _
from annsim.project.compared_models import current_table
from annsim.project.project import Project
from annsim.project.values.study import Study
from annsim.project.values.study_specs import SPECS, Spec, Sweep
from annsim.stored_text import retranslated
from annsim.studies.run import have_one_subject, is_stale, run_study, with_study
from annsim.studies.runner.variants import with_value

OPTIONS_WIDTH = 46  # in digits


class _Found(NamedTuple):
    """The study that goes with the options: one that the project keeps, or an instant one."""

    study: Study | None = None
    is_kept: bool = False
    is_stale: bool = False
    problem: str = ""


def _latest(project: Project, kind: str, spec: Spec | None = None) -> Study | None:
    """The project's study on the subject of `spec`, or else its latest of that kind."""
    for study in reversed(project.studies):
        if have_one_subject(project, study.spec, spec) if spec else study.spec.kind == kind:
            return study
    return None


def _find(project: Project, spec: Spec) -> _Found:
    kept = _latest(project, spec.kind, spec)
    is_out_of_date = kept is not None and is_stale(project, kept)
    if not spec.is_instant or (kept is not None and kept.spec == spec and not is_out_of_date):
        return _Found(kept, kept is not None, is_out_of_date)
    try:
        return _Found(run_study(project, spec))
    except InputError as error:
        return _Found(problem=str(error))


class StudySection(QStackedWidget):
    """A card of options beside a card of results. An instant study follows its options at once."""

    summary_wanted = Signal()

    def __init__(
        self,
        document: Document,
        figures: FigureCommands,
        studying: Studying,
        fitting: FitJobs,
        kind: str,
    ) -> None:
        super().__init__()
        self._document, self._studying, self.kind = document, studying, kind
        self._fitting = fitting
        self.study: Study | None = None  # the one on show
        self._found, self._refusal = _Found(), ""
        self._spec: Spec | None = None  # the form's, for reading off the window's thread
        self._build(figures)
        self._updater = ViewUpdater(self, document, self._compute, self._take)
        document.setup_changed.connect(self._follow_setup)
        studying.changed.connect(self._follow)

    def _build(self, figures: FigureCommands) -> None:
        declared = SPECS[self.kind]
        self.results, self._form_slot = StudyResultsCard(figures), Slot()
        self.news, self._progress = label(wrap=True), QProgressBar(textVisible=False)
        self._progress.setAccessibleName(_(declared.title))
        self.adopter, self.starter = (
            button("", self._adopt),
            button("", self._start_or_stop, "primary"),
        )
        last_row = row(self.starter, self.adopter, None)
        summary = label(_(declared.summary), "muted", wrap=True)
        parts = column(
            summary, self._form_slot, self._progress, self.news, last_row, spacing=10, margin=8
        )
        parts.setStretchFactor(self._form_slot, 1)
        options = ResultCard(_(declared.title), "", boxed(parts))
        options.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)
        options.setFixedWidth(digits_width(OPTIONS_WIDTH))
        self._cards = boxed(row(options, self.results, spacing=GAP))
        text = _("Fit your data, or build a network for it on the Network page.")
        self._notice = ResultsNotice(_("This study needs a model that suits it"), text, {})
        self.addWidget(self._cards)
        self.addWidget(self._notice)

    def showEvent(self, event: QShowEvent) -> None:
        if self._spec is None:
            self.show_options()

    def _follow_setup(self) -> None:
        self._spec, self._found = None, _Found()
        if self.isVisible():
            self.show_options()

    def show_options(self, spec: Spec | None = None) -> None:
        """Build the form for the project as it is now, by default with the last options."""
        project, kept = self._document.project, _latest(self._document.project, self.kind)
        if not (project.data and can_study(self.kind, self._document)):
            self.setCurrentWidget(self._notice)
            return
        usual = kept.spec if kept else SPECS[self.kind].checked()
        self.form: StudyForm = form_for(project, spec or self._studying.specs.get(self.kind, usual))
        self.form.changed.connect(self._take_options)
        self.form.refused.connect(self._take_refusal)
        self._form_slot.hold(self.form)
        self.setCurrentWidget(self._cards)
        self._spec, self._refusal = self.form.spec, ""
        self._updater.refresh()
        self._follow()

    def _take_options(self) -> None:
        self._spec = self._studying.specs[self.kind] = self.form.spec
        self._studying.problems.pop(self.kind, None)
        self._updater.refresh()
        self._take_refusal("")

    def _take_refusal(self, sentence: str) -> None:
        self._refusal = sentence
        self._follow()

    def _compute(self, project: Project) -> _Found | None:
        return _find(project, spec) if (spec := self._spec) else None

    def _take(self, found: _Found | None) -> None:
        self._found = found or _Found()
        self._follow()

    @property
    def _is_running(self) -> bool:
        return self._studying.running is not None and self._studying.running.kind == self.kind

    def _follow(self) -> None:
        if self._spec is None:
            return
        found, is_running, is_instant = self._found, self._is_running, self._spec.is_instant
        study = self._studying.so_far if is_running else found.study
        if study is not None and study.finished:
            if study is not self.study:
                self.results.show_results(retranslated(study.results))
        else:
            waits = not (is_running or is_instant)
            self.results.show_hint(
                _("The results appear here once you press Run.") if waits else ""
            )
        self.study = study
        if is_running and self._form_slot.isEnabled() and self.isVisible():
            self.starter.setFocus()  # or Qt would move it out of the form to any other control
        self._form_slot.setEnabled(not is_running)
        self._progress.setVisible(is_running)
        self._progress.setRange(0, study.planned if study and study.planned > 1 else 0)
        self._progress.setValue(study.finished if study else 0)
        self.starter.setText(self._start_text())
        self.starter.setEnabled(not is_instant or (study is not None and not found.is_kept))
        self._offer_best()
        sentence, is_alarm = self._news()
        self.news.setText(sentence)
        self.news.setVisible(bool(sentence))
        restyle(self.news, "alarm" if is_alarm else "muted")

    def _start_text(self) -> str:
        study, spec = self.study, self.form.spec
        if spec.is_instant:
            return _("Keep for the report")
        if self._is_running:
            return _("Stop")
        can_resume = study and study.runs and study.spec == spec and not self._found.is_stale
        return _("Resume") if can_resume else _("Run")

    def _offer_best(self) -> None:
        study = None if self._is_running else self.study
        best = study.results.best if study else None
        is_size = study and isinstance(study.spec, Sweep) and study.spec.setting == "hidden"
        text = _("Use {value} neurons") if is_size and best != "1" else _("Use {value}")
        self.adopter.setText(text.format(value=best))
        self.adopter.setVisible(best is not None)
        self.adopter.setEnabled(not self._found.is_stale)

    def _news(self) -> tuple[str, bool]:
        """The sentence above the buttons, and whether it is a warning."""
        study, found = self.study, self._found
        counts = {"finished": study.finished, "planned": study.planned} if study else {}
        if self._is_running:
            so_far = _("{finished:,} of {planned:,} runs have finished.")
            news = so_far.format(**counts) if study and study.planned > 1 else _("Working…")
            return self._document.jobs.compiling_message or news, False
        if problem := self._refusal or found.problem or self._studying.problems.get(self.kind):
            return problem, True
        if found.is_stale:
            return _("The project has changed since these results; run it again."), True
        if study and not study.is_complete:
            stopped = _("Stopped after {finished:,} of {planned:,} runs, which are kept.")
            return stopped.format(**counts), False
        if study and study.folds_key and self.kind != "crossval":
            return _(
                "These models have joined the table of models, where any can be chosen."
            ), False
        return _("The results are kept in the project.") if found.is_kept else "", False

    def _start_or_stop(self) -> None:
        self._refusal = ""
        if self._is_running:
            self._studying.stop()
        elif not self.form.spec.is_instant:
            self._studying.start(self.form.spec)
        elif self.study is not None:
            self._document.edit(_(self.study.spec.title), partial(with_study, study=self.study))

    def _adopt(self) -> None:
        """Use the model that a sweep recommends or, if the table of models lacks it, its value."""
        assert self.study is not None and isinstance(self.study.spec, Sweep)
        setting, value = self.study.spec.setting, self.study.results.best or ""
        table, key = current_table(self._document.project), f"{setting}:{value}"
        edit = partial(with_value, setting=setting, value=value)
        if table and table.folds_key == self.study.folds_key and table.model(key):
            self._fitting.choose(key)
            self.summary_wanted.emit()
        elif self._document.edit(_("Use {value}").format(value=value), edit):
            self._document.page_requested.emit("network")
            self._document.told.emit(_("The project has that value now; press Train."))
