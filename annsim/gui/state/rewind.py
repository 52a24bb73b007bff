"""`Rewind`: showing an earlier moment of the run, without losing the rest of it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from annsim.errors import InputError
from annsim.gui.jobs.jobs import Job, Queue
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.project.project import Project
from annsim.project.runs import rewind
from annsim.project.values.run_state import Position

if TYPE_CHECKING:
    from annsim.gui.state.document import Document


class Rewind:
    """Keeps the full project while the document shows an earlier epoch of it.

    An epoch is first previewed from the weight history, and then replayed exactly from a
    checkpoint. `project/runs/rewind.py` does the computing.
    """

    def __init__(self, document: "Document") -> None:
        self._document = document
        self.full_project: Project | None = None  # while rewound: the project with all of its run
        self.target: Position | None = None  # while what is on show is not yet exact
        self.replayed_epoch = 0  # how far the replay towards the target has got
        self._replay = Job()
        self._postponed: Callable[[], object] | None = None

    @property
    def is_rewound(self) -> bool:
        return self.full_project is not None

    def preview_epoch(self, epoch: int) -> None:
        """Show the stored weights nearest to an epoch at once, until `go_to` is called."""
        document = self._document
        rule = document.project.stage.rule
        if rule.problem.has_states or rule.clock.is_timed:  # the history has only the weights
            self.go_to((epoch, 0))
            return
        full = self._aim_at((epoch, 0))
        try:
            shown = rewind.preview_epoch(full, epoch)
        except InputError:  # the stored weights came from a damaged file
            shown = document.project
        document.show(shown)
        document.state_changed.emit()

    def go_to(self, wanted: Position, *, or_earlier: bool = False) -> None:
        """Show the run exactly as it was at a position, once that has been replayed."""
        full, control = self._aim_at(wanted), JobControl()
        position = rewind.nearest_exact(full, wanted, or_earlier=or_earlier)
        if position == full.position:
            self._arrive(wanted, full)
            return

        def go_on(epoch: int) -> bool:
            self.replayed_epoch = epoch
            return not control.is_set()

        def fail(reason: str) -> None:
            self._postponed = None
            self._arrive(wanted, full)
            self._document.refused.emit(reason)

        checkpoints = full.run.checkpoints if full.run else ()
        self._replay = self._document.jobs.start(
            partial(rewind.replay, full, position, go_on),
            partial(self._arrive, wanted),
            fail,
            queue=Queue.REPLAYS,
            needs=[stage.rule.name for checkpoint in checkpoints for stage in checkpoint.recipe],
            control=control,
        )
        self._document.state_changed.emit()

    def step_back(self) -> None:
        """Go back an epoch, or a sample if the run is inside an epoch or was stepped by samples."""
        training = self._document.training
        training.pause()
        project = self._document.project
        here = self.target or project.position
        by_sample = training.was_stepped_by_sample or project.stage.rule.clock.is_timed
        before = rewind.step_before(project, here, by_sample=by_sample)
        self.go_to(before, or_earlier=True)

    def branch(self) -> None:
        """Make the moment on show the end of the run, and keep the full run as a past run."""
        if self.postpone(self.branch) or not self.is_rewound:
            return
        document, full = self._document, self.cancel()
        after = document.with_past_run(document.project, full)
        document.history.record(_("Branch"), full, after)
        document.show(after)
        document.state_changed.emit()

    def follow_edit(self, before: Project, after: Project) -> Project:
        """The project to show after an edit that was made while rewound.

        An edit that does not affect the run, such as moving a layer, also goes into the full
        project. Any other branches the run.
        """
        full = self._document.full_project
        if rewind.is_same_run(before, after):
            self.full_project = rewind.with_run_of(after, full)
            return after
        self.full_project = None
        return self._document.with_past_run(after, full)

    def postpone(self, command: Callable[[], object]) -> bool:
        """If a replay is still to arrive, call `command` when it does, and return True."""
        if self.target is not None:
            self._postponed = command
        return self.target is not None

    def cancel(self) -> Project:
        """Cancel any replay and stop being rewound. Returns the full project, to show or keep."""
        full = self._document.full_project
        self._replay.cancel()
        self.full_project = self.target = self._postponed = None
        return full

    def _aim_at(self, position: Position) -> Project:
        self._document.training.pause()
        self.full_project = full = self.cancel()
        self.target, self.replayed_epoch = position, 0
        return full

    def _arrive(self, wanted: Position, project: Project) -> None:
        document, command = self._document, self._postponed
        full = self.cancel()
        self.full_project = None if project is full else full
        document.show(project)
        document.state_changed.emit()
        if project.epoch != wanted[0] and wanted < full.position:
            message = _("No checkpoint is left for epoch {wanted:,}; this is epoch {epoch:,}.")
            document.told.emit(message.format(wanted=wanted[0], epoch=project.epoch))
        elif command is not None:
            command()
