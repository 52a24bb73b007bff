"""The Studies dialog: setting up a study, watching it run, and reading its results."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QProgressBar, QTabBar

from annsim.gui.dialogs.studies.forms import StudyForm, form_for
from annsim.gui.dialogs.studies.race import offer_race
from annsim.gui.dialogs.studies.results import ResultsPanel
from annsim.gui.files.figures import FigureCommands
from annsim.gui.jobs.jobs import Job, Queue
from annsim.gui.system import theme
from annsim.gui.widgets.basic import Slot, boxed, button, column, divider, label, restyle, row
from annsim.gui.widgets.dialogs import fit_to_screen
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.project.project import Project
from annsim.project.runs.precompile import FORWARD
from annsim.project.values.study import Study
from annsim.project.values.study_specs import SPECS, Race, Spec, Sweep
from annsim.stored_text import retranslated
from annsim.studies.run import is_stale, plan_of, run_study, with_study
from annsim.studies.runner.variants import with_value

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow

KINDS = [kind for kind, spec in SPECS.items() if spec is not Race]  # a race has its own dialog


def open_study(window: "MainWindow", spec: Spec) -> None:
    """Show a study of the open project, and run it at once."""
    if isinstance(spec, Race):
        offer_race(window, window.document, spec)
    else:
        dialog = StudyDialog(window, spec.kind, spec)
        dialog.open()
        dialog.start()


def _study_kernels(project: Project, spec: Spec) -> Iterator[str]:
    """The kernels that a study calls. Being a generator, it plans the study on the job's thread."""
    yield FORWARD
    yield from plan_of(project, spec).rules


class StudyDialog(QDialog):
    """A dialog with a tab for each kind of study but the race."""

    def __init__(self, window: "MainWindow", kind: str, spec: Spec | None = None) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(_("Studies"))
        self.document = document = window.document
        document.training.pause()
        self.study: Study | None = None  # the one on show
        self._specs: dict[str, Spec] = {kind: spec} if spec else {}  # the last options, by kind
        self._closes_at_end = self._was_on_tabs = False
        self._job = Job()
        document.model_replaced.connect(self._discard_and_close)
        document.stopping.connect(self._keep_and_close)
        document.setup_changed.connect(self._follow_set_up)
        self.panel = ResultsPanel(FigureCommands(self, document, window.files))
        self.panel.told.connect(self._tell)
        self._build(kind)
        fit_to_screen(self, 88, 53)
        self._show_kind(may_start=spec is None)

    def _build(self, kind: str) -> None:
        self.tabs = QTabBar(expanding=False)
        self.tabs.setAccessibleName(_("Kind of study"))
        for each in KINDS:
            self.tabs.addTab(_(SPECS[each].title))
        self.tabs.setCurrentIndex(KINDS.index(kind))
        self.tabs.currentChanged.connect(lambda: self._show_kind())
        self._summary, self._form_slot = label(wrap=True), Slot()
        self.method = label(look="caption", wrap=True)
        self.method.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        choices = column(self._summary, 4, self.method)
        choices.insertWidget(2, self._form_slot, 1)
        left = boxed(choices)
        left.setFixedWidth(22 * theme.current().normal)
        self.news, self._progress = label(wrap=True), QProgressBar(textVisible=False)
        self._progress.setFixedWidth(12 * theme.current().normal)
        self.adopter = button("", self._adopt)
        self.starter = button(_("Run"), self._start_or_stop, "primary")
        self.starter.setDefault(True)
        last_row = row(self._progress, self.adopter, button(_("Close"), self.reject), self.starter)
        last_row.insertWidget(0, self.news, 1)
        parts = row(left, spacing=20)
        parts.addWidget(self.panel, 1)
        layout = column(column(self.tabs, divider(), spacing=0), 4, 4, last_row, margin=16)
        layout.insertLayout(2, parts, 1)
        layout.setContentsMargins(16, 4, 16, 14)
        self.setLayout(layout)
        self._progress.hide()

    def _kept(self, spec: Spec | None, kind: str) -> Study | None:
        """The project's study on the subject of `spec`, or else its latest of that kind."""
        for study in reversed(self.document.project.studies):
            if study.spec.subject == spec.subject if spec else study.spec.kind == kind:
                return study
        return None

    def _show_kind(self, may_start: bool = True) -> None:
        kind = KINDS[self.tabs.currentIndex()]
        kept = self._kept(None, kind)
        spec = self._specs.get(kind) or (kept.spec if kept else SPECS[kind].checked())
        self.form: StudyForm = form_for(self.document.project, spec)
        self.form.changed.connect(self._follow_form)
        self.form.refused.connect(partial(self._tell, look="alarm"))
        self._form_slot.hold(self.form)
        self._summary.setText(_(spec.summary))
        self._follow_form(may_start)

    def _follow_set_up(self) -> None:
        """Rebuild the form, because data that was being prepared has arrived with its inputs."""
        if self.isVisible() and self.document.project.data and not self._job.is_running:
            self._show_kind()

    def _follow_form(self, may_start: bool = True) -> None:
        """Show the kept study that matches the form, and run an instant study if it is needed."""
        spec = self._specs[self.form.spec.kind] = self.form.spec
        kept = self._kept(spec, spec.kind)
        if kept is not self.study or kept is None:
            self._show(kept)
        is_out_of_date = kept is not None and is_stale(self.document.project, kept)
        self.adopter.setEnabled(not is_out_of_date)
        if spec.is_instant and may_start and (kept is None or kept.spec != spec or is_out_of_date):
            self.start()
        elif is_out_of_date:
            self._tell(_("The project has changed since these results; run it again."), "alarm")
        elif kept is not None and not kept.is_complete:
            self._tell_stopped(kept)
        else:
            self._tell("")

    def _show(self, study: Study | None) -> None:
        self.study = study
        has_results = study is not None and study.finished > 0
        results = retranslated(study.results) if study and has_results else None
        self.method.setText(results.method if results else "")
        if results is not None:
            self.panel.show_results(results)
        elif self._job.is_running or self.form.spec.is_instant:
            self.panel.show_hint("")
        else:
            self.panel.show_hint(_("The results appear here once you press Run."))
        best = study.results.best if study and not self._job.is_running else None
        self.adopter.setVisible(best is not None)
        is_size = study and isinstance(study.spec, Sweep) and study.spec.setting == "hidden"
        text = _("Use {value} neurons") if is_size and best != "1" else _("Use {value}")
        self.adopter.setText(text.format(value=best))

    def _tell(self, sentence: str, look: str = "muted") -> None:
        self.news.setText(sentence)
        restyle(self.news, look)

    def _tell_stopped(self, study: Study) -> None:
        news = _("Stopped after {finished:,} of {planned:,} runs, which are kept.")
        self._tell(news.format(finished=study.finished, planned=study.planned))

    def _start_or_stop(self) -> None:
        if self._job.is_running:
            self._job.stop()  # the job then returns the runs that had finished
        else:
            self.start()

    def start(self) -> None:
        project, spec, control = self.document.project, self.form.spec, JobControl()
        self._job.cancel()
        self._job = self.document.jobs.start(
            partial(run_study, project, spec, on_progress=control.report, stop=control),
            self._end,
            self._refuse,
            queue=Queue.STUDIES,
            owner=self,
            needs=_study_kernels(project, spec),
            control=control,
            on_tick=self._show_latest,
        )
        self._set_running(True)
        if not self.form.spec.is_instant:
            self._show(None)
            self._show_latest()

    def _show_latest(self) -> None:
        if not self.form.spec.is_instant and (so_far := self._job.control.take_progress()):
            self._show(so_far)
            self.document.pending_result = partial(with_study, study=so_far)
        finished, planned = (self.study.finished, self.study.planned) if self.study else (0, 0)
        self._progress.setRange(0, planned)
        self._progress.setValue(finished)
        self._progress.setVisible(not self.form.spec.is_instant)
        if compiling := self.document.jobs.compiling_message:
            self._tell(compiling)
        elif planned > 1:
            news = _("{finished:,} of {planned:,} runs have finished.")
            self._tell(news.format(finished=finished, planned=planned))
        else:
            self._tell(_("Working…"))

    def _set_running(self, is_running: bool) -> None:
        had_focus = self.tabs.hasFocus()
        self._form_slot.setEnabled(not is_running or self.form.spec.is_instant)
        self.tabs.setEnabled(not is_running)
        self.starter.setText(_("Stop") if is_running else _("Run"))
        if is_running:
            self._was_on_tabs = had_focus
            if had_focus or not self._form_slot.isEnabled():
                self.starter.setFocus()
        else:
            if self._was_on_tabs:  # so that the arrow keys go on through the tabs
                self.tabs.setFocus()
            self.document.pending_result = None
            self._progress.hide()

    def _end(self, study: Study) -> None:
        self._set_running(False)
        # Browsing the response of a model is one step to undo, however many inputs are tried.
        gesture = self if study.spec.is_instant else None
        self.document.edit(_(study.spec.title), partial(with_study, study=study), gesture)
        self._show(study if study.finished else self._kept(study.spec, study.spec.kind))
        self.adopter.setEnabled(study.finished > 0)
        if study.is_complete:
            self._tell(_("The results are kept in the project."))
        elif study.finished:
            self._tell_stopped(study)
        else:
            self._tell(_("Stopped before any run had finished."))
        if self._closes_at_end:
            self.reject()

    def _refuse(self, sentence: str) -> None:
        self._set_running(False)
        self._show(None)
        self._tell(sentence, "alarm")
        if self._closes_at_end:
            self.reject()

    def _adopt(self) -> None:
        """Put the value that a sweep recommends into the project."""
        assert self.study is not None and isinstance(self.study.spec, Sweep)
        setting, value = self.study.spec.setting, self.study.results.best or ""
        self.accept()
        edit = partial(with_value, setting=setting, value=value)
        if self.document.edit(_("Use {value}").format(value=value), edit):
            self.document.told.emit(_("The project has that value now; press Train."))

    def _keep_and_close(self) -> None:
        """Keep a running study's results so far, and close without waiting for its job."""
        if self._job.is_running:
            self._show_latest()
            if self.document.pending_result is not None:
                self.document.edit(_(self.form.spec.title), self.document.pending_result)
            self._discard_and_close()

    def _discard_and_close(self) -> None:
        """Cancel the job and close, adding nothing more, as when another project is opened."""
        self._job.cancel()
        self._set_running(False)
        super().done(QDialog.DialogCode.Rejected)

    def done(self, result: int) -> None:
        """Close the dialog. A running study is stopped first, so its finished runs are kept."""
        if not self._job.is_running:
            super().done(result)
            return
        self._job.stop()
        self._closes_at_end = True
        self.hide()
