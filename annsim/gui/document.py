"""The open project, with its undo history and its run. Every change goes through here."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from annsim.errors import InputError
from annsim.gui.attention import Attention
from annsim.gui.background import Background
from annsim.gui.selection import Selection
from annsim.gui.worker import Order, TrainingWorker
from annsim.i18n import _
from annsim.project import edits
from annsim.project.faults import Fault, find_faults
from annsim.project.project import Project
from annsim.project.undo import UndoHistory

FRAME_MILLISECONDS = 28


class Document(QObject):
    changed = Signal()  # the project is another: after an edit, or a frame of training
    set_up_changed = Signal()  # and its network, data, recipe or seed is another too
    ticked = Signal()  # a frame's time has passed in a run, with nothing new to show
    state_changed = Signal()  # training began or ended, or the undo history or the file changed
    selection_changed = Signal()
    opened = Signal()  # a whole new project has taken the old one's place
    refused = Signal(str)  # why an edit was not made
    told = Signal(str)  # news for the status line

    def __init__(self) -> None:
        super().__init__()
        self.project = self._saved = Project()
        self.path: Path | None = None
        self.history = UndoHistory()
        self.selection = Selection()
        self.faults: list[Fault] = find_faults(self.project)
        self.attention = Attention()
        self.background = Background()
        self.worker = TrainingWorker(self.background.compiler)
        self.worker.start()
        self._order: Order | None = None
        self._stretch_start = self.project
        self._frames = QTimer(
            self, interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer
        )
        self._frames.timeout.connect(self._take_report)

    def close(self) -> None:
        self.pause()
        self.background.close()
        self.worker.shut_down()

    # The file

    @property
    def is_modified(self) -> bool:
        return self.project is not self._saved

    def open(self, project: Project, path: Path | None = None) -> None:
        self.pause()
        self.history = UndoHistory()
        self._show(project)
        self.mark_saved(project, path)
        self.opened.emit()

    def mark_saved(self, project: Project, path: Path | None) -> None:
        self._saved, self.path = project, path
        self.state_changed.emit()

    # Editing

    def edit(self, label: str, edit: edits.Edit, gesture: object = None) -> bool:
        """Make an undoable edit, or say why not. A run in progress carries on from the result."""
        before, order = self.project, self._order
        try:
            after = edit(before)
        except InputError as error:
            self.refused.emit(str(error))
            return False
        if after == before:
            return True
        self._end_stretch(gesture)
        self.history.record(label, before, after, gesture)
        self._show(after)
        if order is not None and not self.faults:
            self._begin_stretch(replace(order, project=after))
        self.state_changed.emit()
        return True

    def undo(self) -> None:
        self.pause()
        self._show(self.history.undo(self.project))
        self.state_changed.emit()

    def redo(self) -> None:
        self.pause()
        self._show(self.history.redo(self.project))
        self.state_changed.emit()

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def _show(self, project: Project) -> None:
        old, self.project = self.project, project
        self.select(self.selection.within(project))
        if not (
            old.network is project.network
            and old.data is project.data
            and old.seed == project.seed
            and old.stage_index == project.stage_index
            and old.recipe == project.recipe
        ):
            self.faults = find_faults(project)
            self.set_up_changed.emit()
        self.changed.emit()

    # Training

    @property
    def is_training(self) -> bool:
        return self._order is not None

    def train(self) -> None:
        if self._make_ready():
            self._begin_stretch(Order(self.project))
            self.state_changed.emit()

    def step(self) -> None:
        """Train for one epoch."""
        if self._make_ready():
            self._begin_stretch(Order(self.project, until_epoch=self.project.epoch + 1))
            self.state_changed.emit()

    def step_sample(self) -> None:
        """Take the rule's smallest step: a sample, a batch, or else an epoch."""
        if self._make_ready():
            self._begin_stretch(Order(self.project, steps=1))
            self.state_changed.emit()

    def pause(self) -> None:
        """Stop at the state on show. The worker may be ahead, but resuming retraces its steps."""
        self._end_stretch()
        self.state_changed.emit()

    def reset(self) -> None:
        self.pause()
        self.edit(_("Reset"), edits.reset)

    def _make_ready(self) -> bool:
        self.pause()
        if self.faults:
            self.refused.emit(self.faults[0].sentence)
            return False
        # To ask for more of a finished run is to lift the limit that ended it.
        lifted = edits.settings_past_stop(self.project)
        return self.edit(_("Train on"), lambda project: edits.with_settings(project, lifted))

    def _begin_stretch(self, order: Order) -> None:
        self._stretch_start, self._order = self.project, order
        self.worker.give(order)
        self._frames.start()

    def _end_stretch(self, gesture: object = None) -> None:
        if self._order is None:
            return
        self._order = None
        self.worker.give(None)
        self._frames.stop()
        if self.project is not self._stretch_start:
            # Training that goes on under a dragged slider belongs to that drag's one undo step.
            joined = gesture if self.history.is_continuing(gesture) else None
            self.history.record(_("Training"), self._stretch_start, self.project, joined)

    def _take_report(self) -> None:
        report = self.worker.take_report()
        if report is None or report.order is not self._order:
            self.ticked.emit()
            return
        if report.error is None:
            self._show(report.project)
        if report.is_last:
            self.pause()
        if isinstance(report.error, InputError):
            self.refused.emit(str(report.error))
        elif report.error is not None:
            raise report.error
