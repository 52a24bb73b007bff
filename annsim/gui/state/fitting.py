"""`FitJobs`, which runs the automatic fit and the other jobs that make a model or score one."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from annsim.analysis.diagnosis.time_series import time_series_hint, with_past_values
from annsim.data.sequences.lags import with_horizon
from annsim.gui.jobs.jobs import Job, Queue
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import training_kernels
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.project.project import Project
from annsim.project.runs.precompile import FORWARD

if TYPE_CHECKING:
    from annsim.analysis.summary import ModelLines

# What the user may change while a job runs, and the job's result must not take back.
UNTOUCHED_FIELDS = ("lesson", "work", "notes", "stickies", "views", "studies", "past_runs")

# The functions of `annsim.studies.fitting` are imported late, as they would delay the start.


class FitJobs(QObject):
    """The state of the fit, which the Results page shows. It outlasts the page's widgets.

    The project changes only when a job ends, and then by one undo step.
    """

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._job = document, Job()
        self._start = document.project  # from which the job in hand began
        self._again: Callable[[], object] = self.cancel  # starts that job afresh
        self.question = ""  # about past values, while it awaits an answer
        self.problem = ""  # why the last fit was refused
        self.is_fitting = False  # the automatic fit, and not some other job, is running
        self.is_delivering = False  # a new model is being put into the project
        self.share_done = 0.0
        self.so_far: ModelLines | None = None  # the models that the fit has finished
        document.setup_changed.connect(self._follow_setup)
        document.changed.connect(self._follow_weights)
        document.model_replaced.connect(self.cancel)
        document.stopping.connect(self.cancel)

    @property
    def is_running(self) -> bool:
        return self._job.is_running

    def fit(self, adds_lags: bool | None = None, horizon: int | None = None) -> None:
        """Start the fit, or first ask whether a time series should use its past values.

        Only the user can say whether past values will be at hand when the model is used.
        `adds_lags` is the answer, or None if the question has not been asked. `horizon` is a
        new number of steps ahead, over which a series' models are to be judged.
        """
        from annsim.studies.fitting.automatic import RULES_USED

        self._document.stop_all()
        self._start = project = self._document.project
        self._again = partial(self.fit, adds_lags, horizon)
        self.question = (time_series_hint(project.dataset) or "") if adds_lags is None else ""
        if not self.question:
            self.is_fitting = True
            work = partial(_fit, project, bool(adds_lags), horizon)
            self._run(_("Fit my data"), work, [FORWARD, *RULES_USED])
        self.changed.emit()

    def choose(self, key: str) -> None:
        """Make a row of the table of models the project's model."""
        from annsim.studies.fitting.choosing import with_model_chosen

        self._begin(partial(self.choose, key))
        table = self._start.model_table
        if table is not None and (model := table.model(key)) is not None:
            label = _("Use {value}").format(value=model.title)
            rules = [stage.rule.name for stage in model.recipe if model.weights is None]
            work = partial(with_model_chosen, self._start, key)
            if rules:
                self._run(label, work, [FORWARD, *rules], _("Training the model on all the rows…"))
            else:  # it is quick, and so need not wait for a study
                self._run(label, work, [FORWARD], queue=Queue.PREVIEWS)

    def score_own(self) -> None:
        """Score the network that the user has trained on the folds of the table of models."""
        from annsim.studies.fitting.automatic import RULES_USED
        from annsim.studies.fitting.choosing import with_own_model

        self._begin(self.score_own)
        work, needs = partial(with_own_model, self._start), training_kernels(self._start)
        waiting = _("Training this network once for each fold…")
        self._run(_("Score on held-out folds"), work, [*needs, *RULES_USED], waiting)

    def cancel(self) -> None:
        """Drop the job, the question or the refusal, and leave the project as it is."""
        self._job.cancel()
        self.question = self.problem = ""
        self.is_fitting, self.share_done, self.so_far = False, 0.0, None
        self.changed.emit()

    def _begin(self, again: Callable[[], object]) -> None:
        self.cancel()
        self._again = again
        self._document.training.pause()
        self._start = self._document.project

    def _run(
        self,
        label: str,
        work: Callable[[JobControl], Project],
        needs: Iterable[str],
        description: str = "",
        queue: Queue = Queue.STUDIES,
    ) -> None:
        control = JobControl()
        self._job = self._document.jobs.start(
            partial(work, control),
            partial(self._deliver, label),
            self._refuse,
            description=description,
            queue=queue,
            needs=needs,
            control=control,
            on_tick=self._take_progress,
        )

    def _take_progress(self) -> None:
        if self.is_fitting:
            if progress := self._job.control.take_progress():
                self.share_done, self.so_far = progress
            self.changed.emit()

    def _deliver(self, label: str, made: Project) -> None:
        def edit(now: Project) -> Project:
            return made.but(**{name: getattr(now, name) for name in UNTOUCHED_FIELDS})

        is_overtaken = self._document.project.model_table is not self._start.model_table
        self.cancel()
        if is_overtaken:  # a study has added rows meanwhile, which `made` lacks
            self._again()
        elif made.network is self._start.network:
            self._document.add_result(label, edit)
        else:
            self.is_delivering = True
            try:
                if self._document.add_result(label, edit):
                    self._document.model_replaced.emit()
            finally:
                self.is_delivering = False

    def _refuse(self, sentence: str) -> None:
        was_fitting = self.is_fitting
        self.cancel()
        if was_fitting:
            self.problem = sentence
            self.changed.emit()
        else:
            self._document.refused.emit(sentence)

    def _follow_setup(self) -> None:
        """Begin the fit again on new data. Any other change means that the job is not wanted."""
        data = self._document.project.data
        if (self.is_fitting or self.question) and data and data is not self._start.data:
            self.fit()
        else:
            self._give_up()

    def _follow_weights(self) -> None:
        if self.is_running and self._document.project.weights is not self._start.weights:
            self._give_up()

    def _give_up(self) -> None:
        if self.is_running:
            self._document.refused.emit(_("The network has changed, so the fit was cancelled."))
        self.cancel()


def _fit(project: Project, adds_lags: bool, horizon: int | None, control: JobControl) -> Project:
    """Make the automatic fit, and report each model as it is finished."""
    from annsim.analysis.summary import model_lines
    from annsim.studies.fitting.automatic import FitProgress, automatic_fit

    n_reported = 0

    def report(progress: FitProgress) -> None:
        nonlocal n_reported
        control.check()
        if (n_finished := len(progress.table.models)) > n_reported:
            n_reported = n_finished
            so_far = progress.project.but(model_table=progress.table, trained=False)
            lines = next(iter(model_lines(so_far)), None)  # a truth table has no folds to score
            control.report((n_finished / progress.n_planned, lines))

    if adds_lags:
        project = project.but(data=with_past_values(project.dataset))
    if horizon:
        data = project.dataset
        project = project.but(data=data.with_table(with_horizon(data.table, horizon)))
    return automatic_fit(project, on_progress=report)
