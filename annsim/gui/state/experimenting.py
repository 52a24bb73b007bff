"""`Experimenting`, which runs a lesson's experiments and knows which of them have been run."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from annsim.gui.state.training_thread import TrainingRequest
from annsim.i18n import _
from annsim.project.lessons import experiments
from annsim.project.project import Project
from annsim.project.runs.trainer import NEVER
from annsim.project.values.lesson import Experiment
from annsim.project.values.study_specs import Spec
from annsim.project.values.words import in_current_language

if TYPE_CHECKING:
    from annsim.gui.state.document import Document


class Experimenting(QObject):
    """Makes an experiment's edit, does what the experiment then asks, and says when it is done.

    An experiment is done when its run, study or fit has ended. A run that is paused has not.
    """

    changed = Signal()  # an experiment has begun or is done, or all have been forgotten
    finished = Signal(object)  # the experiment that is now done
    study_wanted = Signal(object)  # the window is to show the study of this `Spec`, and run it
    fit_wanted = Signal()

    def __init__(self, document: "Document") -> None:
        super().__init__(document)
        self._document = document
        self.current: Experiment | None = None  # begun, and not yet done
        self._done: list[Experiment] = []
        self._has_own_set_up = False  # whether the user has changed what a button will replace
        document.training.ended.connect(self._take_end_of_training)

    def is_done(self, experiment: Experiment) -> bool:
        """Whether an experiment has been run, so that its outcome may be shown."""
        return experiment in self._done

    @property
    def awaits_result(self) -> bool:
        """Whether the current experiment ends with the result of a study or of a fit."""
        then = self.current and self.current.then
        return isinstance(then, Spec) or then == "fit"

    def note_work(self, before: Project, after: Project) -> None:
        """Note whether the user's edit is one that a button replaces, as notes are not."""
        is_alike = (
            before.data is after.data
            and before.network is after.network
            and before.weights is after.weights
            and before.bench is after.bench
            and before.recipe == after.recipe
        )
        self._has_own_set_up |= not is_alike

    def run(self, experiment: Experiment) -> bool:
        """Begin an experiment and return True, unless its edit is refused."""
        document, then = self._document, experiment.then
        document.stop_all()  # so that an earlier study's result is not taken for this one's
        edit = partial(experiments.with_experiment_setup, experiment=experiment)
        if not document.edit(in_current_language(experiment.label), edit, is_work=False):
            return False
        if self._has_own_set_up and not experiment.from_here:
            self._has_own_set_up = False
            document.told.emit(_("The lesson's set-up has replaced yours. Undo brings yours back."))
        self.current = experiment
        self.changed.emit()
        if isinstance(then, Spec):
            self.study_wanted.emit(then)
            if then.is_instant or document.project.bench:  # neither adds a result to the project
                self.finish()
        elif then == "fit":
            self.fit_wanted.emit()
        elif then == "train":
            document.training.start()
        elif then == "epoch":
            document.training.step()
        elif then == "sample":
            document.training.step_sample()
        else:
            self.finish()
        return True

    def restore(self) -> None:
        """Put the project back as it was when the lesson began, with no experiment run."""
        document = self._document
        document.stop_all()
        if document.edit(_("Restore the lesson"), experiments.with_lesson_start, is_work=False):
            self.forget()
            document.hover.started_over.emit()

    def forget(self) -> None:
        """Count no experiment as begun or done."""
        self.current, self._done, self._has_own_set_up = None, [], False
        self.changed.emit()

    def finish(self) -> None:
        """Count the current experiment as done."""
        experiment, self.current = self.current, None
        if experiment is not None:
            self._done.append(experiment)
            self.changed.emit()
            self.finished.emit(experiment)

    def _take_end_of_training(self, request: TrainingRequest) -> None:
        then = self.current and self.current.then
        run = self._document.project.run
        was_a_step = min(request.steps, request.until_epoch) < NEVER
        has_trained = not was_a_step or (run is not None and run.is_finished)
        if then in ("sample", "epoch") or (then == "train" and has_trained):
            self.finish()
