"""`Document`: the open project, its file and its undo history. Every change goes through here."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from annsim.errors import InputError
from annsim.gui.jobs.jobs import Jobs
from annsim.gui.state.current_errors import CurrentErrors
from annsim.gui.state.experimenting import Experimenting
from annsim.gui.state.hover import HoverState
from annsim.gui.state.preparing import Preparing
from annsim.gui.state.rewind import Rewind
from annsim.gui.state.selection import Selection
from annsim.gui.state.training import Training
from annsim.i18n import _
from annsim.project.edits.setup import Edit
from annsim.project.faults import Fault, find_faults
from annsim.project.project import Project, blank_project
from annsim.project.runs import past_runs
from annsim.project.undo import UndoHistory
from annsim.project.values.words import in_current_language

# The `stamp` of a file that was opened as a lesson, which Save must leave as it is.
LESSON_STAMP = "lesson"


class Document(QObject):
    """The state that every widget follows. `training` runs the project, and `rewind` goes back."""

    changed = Signal()  # `project` is a new value: after an edit, or a frame of training
    setup_changed = Signal()  # its network, data, recipe or seed has changed as well
    state_changed = Signal()  # training began or ended, or the undo history or the file changed
    selection_changed = Signal()
    model_replaced = Signal()  # a project was opened, or an edit made a wholly new model
    refused = Signal(str)  # why an edit was not made
    told = Signal(str)  # a message for the status line
    stopping = Signal()  # any study under way must add its results to the project, now
    page_requested = Signal(str)  # the window is to show "data", "network" or "results"
    row_requested = Signal(int)  # the Data page is to show the row with this index in the table

    def __init__(self) -> None:
        super().__init__()
        self.project = self._saved = blank_project()  # as it is on show, which may be rewound
        self.path: Path | None = None
        self.stamp = ""  # of that file, when it was last read or written here
        self._has_worked = False  # whether an edit since the opening was the user's own work
        self.opening = 0  # counts the projects that have been opened
        self.history = UndoHistory()
        self.pending_result: Edit | None = None  # adds what a study under way has found so far
        self.selection = Selection()
        self.faults: list[Fault] = find_faults(self.project)
        self.hover = HoverState()
        self.jobs = Jobs()
        self.errors = CurrentErrors(self.jobs)
        self.training: Training = Training(self)
        self.rewind: Rewind = Rewind(self)
        self.preparing: Preparing = Preparing(self)
        self.experimenting: Experimenting = Experimenting(self)

    def close(self) -> None:
        """End every thread. A save that is under way is finished first."""
        self.training.pause()
        self.jobs.close()
        self.errors.close()
        self.training.worker.shut_down()

    def stop_all(self) -> None:
        """Bring the run and any study into the project, before it is closed or replaced."""
        self.training.pause()
        self.stopping.emit()

    # The file

    @property
    def full_project(self) -> Project:
        """The project with all of its run, however far it is rewound. This is what is saved."""
        return self.rewind.full_project or self.project

    @property
    def is_modified(self) -> bool:
        return self.full_project is not self._saved

    @property
    def has_own_file(self) -> bool:
        """Whether Save has a file to write. A file that was opened as a lesson is not one."""
        return self.path is not None and self.stamp != LESSON_STAMP

    @property
    def is_only_run(self) -> bool:
        """Whether this is a lesson with no file of its own, which has been run but not edited."""
        return self._saved.lesson is not None and not (self.has_own_file or self._has_worked)

    @property
    def has_unsaved_work(self) -> bool:
        """Whether leaving would lose something of the user's. A lesson is easily run again."""
        return self.is_modified and not self.is_only_run

    @property
    def name(self) -> str:
        """The name of the project's file, or else the title of its lesson, or else ""."""
        if self.path is not None:
            return self.path.stem
        if self.project.origin is not None:
            return Path(self.project.origin.file).stem
        lesson = self.project.lesson
        return in_current_language(lesson.title) if lesson else ""

    @property
    def is_blank(self) -> bool:
        """Whether nothing has been opened or made, so that replacing it would lose nothing."""
        project = self.project
        return not (self.is_modified or self.path or project.network.layers or project.data)

    def open(self, project: Project, path: Path | None = None, stamp: str = "") -> None:
        """Replace the project, and start a new undo history."""
        self.training.pause()
        self.opening += 1
        self.history, self._has_worked = UndoHistory(), False
        self.rewind.cancel()
        self.experimenting.forget()
        self.show(project)
        self.mark_saved(project, path, stamp)
        self.model_replaced.emit()

    def mark_saved(self, project: Project, path: Path | None, stamp: str) -> None:
        self._saved, self.path, self.stamp = project, path, stamp
        self._has_worked &= self.is_modified
        self.state_changed.emit()

    def mark_unsaved(self, path: Path | None = None, stamp: str = "") -> None:
        """Count the project just opened as unsaved work, which belongs in `path` if it has one."""
        self.mark_saved(Project(), path, stamp)

    # Editing

    def edit(self, label: str, edit: Edit, gesture: object = None, *, is_work: bool = True) -> bool:
        """Make an undoable edit and return True, or else emit `refused` and return False.

        Edits with the same `gesture`, such as one drag, are one undo step. A run in progress goes
        on from the result. A run that the edit ends, or branches from, becomes a past run.
        `is_work` is False for an edit that only runs or shows a lesson: see `has_unsaved_work`.
        """
        before, full = self.project, self.full_project
        if self.rewind.target is not None:
            self.refused.emit(_("Still rewinding; try that again in a moment."))
            return False
        try:
            after = edit(before)
        except InputError as error:
            self.refused.emit(str(error))
            return False
        if after == before:
            return True
        self._has_worked |= is_work
        if is_work:
            self.experimenting.note_work(before, after)
        interrupted = self.training.interrupt(gesture)
        if self.rewind.is_rewound:
            after = self.rewind.follow_edit(before, after)
        elif past_runs.ends_run(before, after):
            after = self.with_past_run(after, full)
        self.history.record(label, full, self.rewind.full_project or after, gesture)
        self.show(after)
        if interrupted is not None and not self.faults:
            self.training.resume(interrupted)
        self.state_changed.emit()
        return True

    def replace_model(self, label: str, edit: Edit) -> bool:
        """Make an edit that gives a wholly new model, which the window then brings into view."""
        if is_made := self.edit(label, edit):
            self.model_replaced.emit()
        return is_made

    def add_result(self, label: str, edit: Edit) -> bool:
        """Make the edit that adds what a study or a fit has found, which may end an experiment."""
        is_awaited = self.experimenting.awaits_result
        is_made = self.edit(label, edit, is_work=not is_awaited)
        if is_awaited:
            self.experimenting.finish()
        return is_made

    def with_past_run(self, project: Project, left: Project) -> Project:
        """`project`, with the run of `left` added to its past runs."""
        return past_runs.keep(project, left, (step.project for step in self.history.past[::-1]))

    def undo(self) -> None:
        self.training.pause()
        self.show(self.history.undo(self.rewind.cancel()))
        self.state_changed.emit()

    def redo(self) -> None:
        self.training.pause()
        self.show(self.history.redo(self.rewind.cancel()))
        self.state_changed.emit()

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def show_derived(self, project: Project) -> None:
        """Put on show the same project with more worked out. That is no edit, and needs no save."""
        if not self.is_modified:
            self._saved = project
        self.show(project)
        self.state_changed.emit()

    def show(self, project: Project) -> None:
        """Put a project on show, with no undo step. It is for `Training` and `Rewind` alone."""
        old, self.project = self.project, project
        self.select(self.selection.within(project))
        if not (
            old.network is project.network
            and old.data is project.data
            and old.bench is project.bench
            and old.preparation is project.preparation
            and old.seed == project.seed
            and old.stage_index == project.stage_index
            and old.recipe == project.recipe
        ):
            self.faults = find_faults(project)
            self.setup_changed.emit()
        self.preparing.follow()
        self.errors.follow(
            project, is_trainable=not self.faults, is_training=self.training.is_running
        )
        self.changed.emit()
