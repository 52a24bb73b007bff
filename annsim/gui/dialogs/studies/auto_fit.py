"""The Fit my data dialog, which shows the models as they are tried, and then the winner."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QGridLayout, QHeaderView, QProgressBar, QWidget

from annsim.analysis.auto_fit_summary import (
    auto_fit_sentences,
    error_title,
    model_title,
    training_title,
)
from annsim.analysis.diagnosis.time_series import time_series_hint, with_past_values
from annsim.data.writer import as_pasteable
from annsim.export.report.tables import Headline, headlines, scores_of
from annsim.formatting import short_number
from annsim.gui.jobs.jobs import Job, Queue
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import Slot, boxed, button, column, label, restyle, row
from annsim.gui.widgets.dialogs import fit_to_screen
from annsim.gui.widgets.tables.model import CellStyle
from annsim.gui.widgets.tables.spreadsheet import CopyableTable
from annsim.i18n import _, paragraph_of
from annsim.job_control import JobControl
from annsim.project.project import Project
from annsim.project.runs import trainer
from annsim.project.runs.precompile import FORWARD
from annsim.project.values.auto_fit import CandidateScore
from annsim.studies.fitting.search import RULES_USED, SearchProgress, choose, with_candidate

SEARCH_SHARE = 0.75  # of the progress bar; training the winner has the rest
BAR_STEPS = 1000

Fitted = tuple[Project, list[Headline]]  # the trained project, and its main scores


@dataclass(frozen=True)
class FitProgress:
    """How far the fit has got. `is_chosen` is true once the winner is being trained."""

    scores: tuple[CandidateScore, ...]
    share_done: float
    is_chosen: bool = False


def _fit(project: Project, adds_lags: bool, control: JobControl) -> Fitted:
    """Choose a model and train it. This runs off the window's thread."""

    def report(progress: FitProgress) -> None:
        control.check()
        control.report(progress)

    def on_search(progress: SearchProgress) -> None:
        report(FitProgress(progress.scores, SEARCH_SHARE * progress.share_done))

    def on_training(snapshot: Project) -> None:
        assert snapshot.choice is not None
        share = SEARCH_SHARE + (1 - SEARCH_SHARE) * snapshot.epoch / snapshot.stage.stop.epochs
        report(FitProgress(snapshot.choice.trials, share, is_chosen=True))

    if adds_lags and project.data is not None:
        project = project.but(data=with_past_values(project.data))
    report(FitProgress((), 0))
    fitted = trainer.train(choose(project, on_progress=on_search), on_training)
    return fitted, list(headlines(fitted, *scores_of(fitted)))


def _fit_other(project: Project, score: CandidateScore, control: JobControl) -> Fitted:
    """Train a candidate that the user has picked. This runs off the window's thread."""
    fitted = trainer.train(with_candidate(project, score.candidate), lambda _now: control.check())
    return fitted, list(headlines(fitted, *scores_of(fitted)))


class FitDialog(QDialog):
    """A dialog that runs the automatic fit, and puts the trained model into the project."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(_("Fit my data"))
        self._document = document
        self._rows: list[list[str]] = []
        self._ranked: list[CandidateScore] = []
        self._in_use: CandidateScore | None = None
        self._build()
        self._job = Job()
        self.finished.connect(self._cancel)
        document.stopping.connect(self.reject)
        document.setup_changed.connect(self._start_again)
        document.training.pause()
        self._start()

    def _start(self, adds_lags: bool | None = None) -> None:
        """Start the fit, or first ask whether a time series should use its past values.

        Only the user can say whether past values will be at hand when the model is used.
        `adds_lags` is the answer, or None if the question has not been asked.
        """
        project = self._document.project
        self._headings = [_("model"), _("trained by"), error_title(project.dataset)]
        self._show_candidates(())
        warning = time_series_hint(project.dataset) if adds_lags is None else None
        for each in (self.with_lags, self.without_lags):
            each.setVisible(warning is not None)
        for other in (self.bar, self.table):
            other.setVisible(warning is None)
        default_button, middle = (
            self.with_lags if warning else self.closer,
            self.frameGeometry().center(),
        )
        default_button.setDefault(True)
        default_button.setFocus()
        fit_to_screen(self, 48, 13 if warning else 42)
        if self.isVisible():  # it grows about its middle, and so stays on the screen
            self.move(self.pos() + middle - self.frameGeometry().center())
        if warning:
            self._job.cancel()
            self.title.setText(_("Should the model use past values?"))
            self.account.setText(warning)
            return
        self.title.setText(_("Trying models on held-out rows…"))
        self.account.setText(
            _("Linear models and networks of several sizes are compared. Test rows take no part.")
        )
        self._run(partial(_fit, project, bool(adds_lags)), self._use)

    def _run(self, work: Callable[[JobControl], Fitted], then: Callable[[Fitted], object]) -> None:
        self._cancel()
        control = JobControl()
        self._job = self._document.jobs.start(
            partial(work, control),
            then,
            self._refuse,
            queue=Queue.STUDIES,
            owner=self,
            needs=[FORWARD, *RULES_USED],
            control=control,
            on_tick=self._show_progress,
        )

    def _cancel(self) -> None:
        self._job.cancel()

    def _start_again(self) -> None:
        """Restart the fit, because data or a project that was being prepared has arrived."""
        if self._document.project.data is None:
            self.reject()
        elif self._job.is_running or not self.with_lags.isHidden():
            self._start()

    def _build(self) -> None:
        self.title, self.account = label(look="strong"), label(wrap=True)
        self.account.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.bar = QProgressBar(textVisible=False, maximum=BAR_STEPS)
        self.table = CopyableTable(_("The models that were tried"))
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.copier = button(_("Copy the table"), self._copy, "link")
        self.copier.hide()
        self.adopter = button(_("Use this model"), self._train_other)
        self.adopter.hide()
        self.table.setSelectionBehavior(CopyableTable.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(CopyableTable.SelectionMode.SingleSelection)
        self.table.selectionModel().selectionChanged.connect(self._follow_selection)
        self.closer = button(_("Cancel"), self.reject)
        self.with_lags = button(_("Use past values"), lambda: self._start(True), "primary")
        self.without_lags = button(_("Take each row by itself"), lambda: self._start(False))
        self.scores = Slot()
        self.scores.hide()
        layout = column(self.title, self.scores, self.account, self.bar, margin=18, spacing=10)
        layout.addWidget(self.table, 1)
        answers = self.adopter, self.closer, self.without_lags, self.with_lags
        layout.addLayout(row(self.copier, None, *answers))
        self.setLayout(layout)

    def _show_progress(self) -> None:
        if compiling := self._document.jobs.compiling_message:
            self.title.setText(compiling)
        elif progress := self._job.control.take_progress():
            self.bar.setValue(round(progress.share_done * BAR_STEPS))
            self._show_candidates(progress.scores)
            trying, finishing = _("Trying models on held-out rows…"), _("Training the winner…")
            self.title.setText(finishing if progress.is_chosen else trying)

    def _show_candidates(
        self, scores: tuple[CandidateScore, ...], winner: CandidateScore | None = None
    ) -> None:
        """Fill the table with the candidates that have been tried, the best first."""
        ranked = sorted(scores, key=lambda score: (score.error is None, score.error))
        self._ranked, self._in_use = ranked, winner
        self._rows = rows = [
            [model_title(each.candidate), training_title(each.candidate), short_number(each.error)]
            for each in ranked
        ]
        chosen = CellStyle(theme.current().accent, reason=_("This one was chosen."))
        self.table.cells.look = lambda place, _column: chosen if ranked[place] is winner else None
        self.table.cells.show_cells(self._headings, range(len(rows)), lambda r, c: rows[r][c])
        if winner is not None:
            self.table.scrollTo(self.table.cells.index(ranked.index(winner), 0))

    def _show_scores(self, scores: list[Headline]) -> None:
        across, grid = 2 if len(scores) == 4 else 3, QGridLayout()
        grid.setVerticalSpacing(0)
        grid.setContentsMargins(0, 0, 0, 0)
        for place, score in enumerate(scores):
            value, beside = label(score.value, "figure"), label(score.beside, "caption")
            card = column(
                None, label(score.title, "caption", wrap=True), value, beside, 8, spacing=0
            )
            grid.addLayout(card, *divmod(place, across))
            grid.setColumnStretch(place % across, 1)
        self.scores.hold(boxed(grid))
        self.scores.show()

    def _use(self, outcome: Fitted, picked: CandidateScore | None = None) -> None:
        """Put a trained model into the project. `picked` is its candidate, if the user chose it."""
        fitted, scores = outcome
        self._show_scores(scores)
        self._document.replace_model(_("Fit my data"), lambda _old: fitted)
        if picked is None:
            assert fitted.choice is not None
            self._show_candidates(fitted.choice.trials, fitted.choice.winner)
        else:
            self._show_candidates(tuple(self._ranked), picked)
        own = _("You chose this model yourself. Go by the table, and not by the test rows.")
        self._end(
            _("The model is on the canvas"),
            own if picked else paragraph_of(auto_fit_sentences(fitted)),
        )
        self.copier.show()
        self.adopter.show()
        self.table.clearSelection()
        self._follow_selection()

    def _selected(self) -> CandidateScore | None:
        """The selected candidate, unless it failed or is already in use."""
        rows = self.table.selectionModel().selectedRows()
        score = self._ranked[rows[0].row()] if rows else None
        return score if score and score.error is not None and score is not self._in_use else None

    def _follow_selection(self) -> None:
        self.adopter.setEnabled(self._selected() is not None and not self._job.is_running)

    def _train_other(self) -> None:
        if (score := self._selected()) is not None:
            job = partial(_fit_other, self._document.project, score)
            self._run(job, partial(self._use, picked=score))
            self.title.setText(_("Training…"))
            self._follow_selection()

    def _refuse(self, sentence: str) -> None:
        self._end(_("No model could be fitted"), sentence)
        restyle(self.account, "alarm")

    def _end(self, title: str, sentences: str) -> None:
        self.bar.hide()
        self.title.setText(title)
        self.account.setText(sentences)
        self.closer.setText(_("Close"))
        restyle(self.closer, "primary")

    def _copy(self) -> None:
        QApplication.clipboard().setText(as_pasteable([self._headings, *self._rows]))
