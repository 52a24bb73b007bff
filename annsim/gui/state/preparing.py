"""`Preparing`, which does a rule's slow preparation, such as tuning a PID, as soon as it is due."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from annsim.gui.jobs.jobs import Job, Queue
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.project.faults import Fault
from annsim.project.project import Project
from annsim.project.runs.preparing import is_prepared, prepared

if TYPE_CHECKING:
    from annsim.gui.state.document import Document


class Preparing:
    """Prepares the project on show in a job. The result is derived, so it is no step of Undo."""

    def __init__(self, document: "Document") -> None:
        self._document, self._job = document, Job()
        self._postponed: Callable[[], object] | None = None

    def follow(self) -> None:
        """Drop any work on an earlier project, and begin on this one if it needs it."""
        document, project = self._document, self._document.project
        if not self._job.is_running:  # it has ended, or the user has cancelled it
            self._postponed = None
        self._job.cancel()
        if document.faults or is_prepared(project):
            self._postponed = None
            return
        control = JobControl()
        self._job = document.jobs.start(
            partial(prepared, project, control),
            self._arrive,
            self._fail,
            description=_("Tuning the PID and preparing the controller…"),
            queue=Queue.PREPARATION,
            needs=[project.stage.rule.name],
            control=control,
        )

    def postpone(self, command: Callable[[], object]) -> bool:
        """If the project is not prepared, call `command` once it is, and return True."""
        if is_prepared(self._document.project):
            return False
        if not self._job.is_running:
            self.follow()
        self._postponed = command
        return True

    def drop_postponed(self) -> None:
        self._postponed = None

    def _arrive(self, project: Project) -> None:
        command = self._postponed
        self._document.show_derived(project)
        if command is not None:
            command()

    def _fail(self, reason: str) -> None:
        self._postponed = None
        self._document.faults = [Fault(reason)]
        self._document.state_changed.emit()
