"""The open project, with its undo history and its run. Every change goes through here."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from annsim.errors import InputError
from annsim.gui.jobs.background import Background
from annsim.gui.jobs.latest import Errand
from annsim.gui.state.current_errors import CurrentErrors
from annsim.gui.state.hover import HoverState
from annsim.gui.state.selection import Selection
from annsim.gui.state.training_thread import TrainingRequest, TrainingWorker
from annsim.i18n import _
from annsim.project.edits import setup
from annsim.project.faults import Fault, find_faults
from annsim.project.project import Project, blank_project
from annsim.project.runs import past_runs, rewind
from annsim.project.undo import UndoHistory
from annsim.project.values.lesson import in_our_language
from annsim.project.values.run_state import Position

FRAME_MILLISECONDS = 17


class Document(QObject):
    changed = Signal()  # the project is another: after an edit, or a frame of training
    setup_changed = Signal()  # and its network, data, recipe or seed is another too
    ticked = Signal()  # a frame's time has passed in a run, with nothing new to show
    state_changed = Signal()  # training began or ended, or the undo history or the file changed
    selection_changed = Signal()
    opened = Signal()  # a whole new project has taken the old one's place
    refused = Signal(str)  # why an edit was not made
    told = Signal(str)  # news for the status line
    stopping = Signal()  # whatever is at work on this project must hand over what it has, now

    def __init__(self) -> None:
        super().__init__()
        self.project = self._saved = blank_project()  # as it is on show, which may be rewound
        self.path: Path | None = None
        self.stamp = ""  # of that file, when it was last read or written here
        self.opening = 0  # counts the projects that have been opened
        self.history = UndoHistory()
        self.pending_result: setup.Edit | None = (
            None  # adds what a study under way has found so far
        )
        self.selection = Selection()
        self.faults: list[Fault] = find_faults(self.project)
        self.hover = HoverState()
        self.background = Background()
        self.errors = CurrentErrors(self.background)
        self.worker = TrainingWorker(self.background.compiler)
        self.worker.start()
        self._order: TrainingRequest | None = None
        self._frames = QTimer(
            self, interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer
        )
        self._frames.timeout.connect(self._take_report)
        self._whole: Project | None = None  # while rewound, the project with all of its run
        self.rewind_target: Position | None = None  # while what is on show is only a glimpse
        self.replayed_epoch = 0  # how far the replay towards it has got
        self._replays = Errand(self.background, "replay")
        self._once_exact: Callable[[], object] | None = None
        self._steps_by_sample = False

    def close(self) -> None:
        self.pause()
        self.background.close()
        self._replays.close()
        self.errors.close()
        self.worker.shut_down()

    # The file

    @property
    def is_modified(self) -> bool:
        return self.whole is not self._saved

    @property
    def name(self) -> str:
        """Its file's, or else its lesson's, if it has either."""
        if self.path is not None:
            return self.path.stem
        lesson = self.project.lesson
        return in_our_language(lesson.title) if lesson else ""

    @property
    def is_blank(self) -> bool:
        project = self.project
        return not (self.is_modified or self.path or project.network.layers or project.data)

    def open(self, project: Project, path: Path | None = None, stamp: str = "") -> None:
        self.pause()
        self.opening += 1
        self.history = UndoHistory()
        self._cancel_rewind()
        self._show(project)
        self.mark_saved(project, path, stamp)
        self.opened.emit()

    def mark_saved(self, project: Project, path: Path | None, stamp: str) -> None:
        self._saved, self.path, self.stamp = project, path, stamp
        self.state_changed.emit()

    # Editing

    def edit(self, label: str, edit: setup.Edit, gesture: object = None) -> bool:
        """Make an undoable edit, or say why not. A run in progress carries on from the result.

        A run that the edit ends, or branches from, becomes a past run.
        """
        before, whole, order = self.project, self.whole, self._order
        if self.rewind_target is not None:
            self.refused.emit(_("Still rewinding; try that again in a moment."))
            return False
        try:
            after = edit(before)
        except InputError as error:
            self.refused.emit(str(error))
            return False
        if after == before:
            return True
        self._end_stretch(gesture)
        if self.is_rewound and rewind.is_same_run(before, after):
            self._whole = rewind.with_run_of(after, whole)
        elif self.is_rewound or past_runs.ends_run(before, after):
            after, self._whole = self._keeping(after, whole), None
        self.history.record(label, whole, self._whole or after, gesture)
        self._show(after)
        if order is not None and not self.faults:
            self._begin_stretch(replace(order, project=after))
        self.state_changed.emit()
        return True

    def _keeping(self, project: Project, left: Project) -> Project:
        return past_runs.keep(project, left, (step.project for step in self.history.past[::-1]))

    def undo(self) -> None:
        self.pause()
        self._show(self.history.undo(self._cancel_rewind()))
        self.state_changed.emit()

    def redo(self) -> None:
        self.pause()
        self._show(self.history.redo(self._cancel_rewind()))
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
            self.setup_changed.emit()
        self.errors.follow(project, is_trainable=not self.faults, is_training=self.is_training)
        self.changed.emit()

    # Training

    @property
    def is_training(self) -> bool:
        return self._order is not None

    def train(self) -> None:
        if setup.has_settled(self.project):
            self.edit(_("Run again"), lambda project: project.but(run=None))
        if self._make_ready(self.train):
            self._begin_stretch(TrainingRequest(self.project))
            self.state_changed.emit()

    def step(self) -> None:
        """Train for one epoch."""
        if self._make_ready(self.step):
            self._begin_stretch(TrainingRequest(self.project, until_epoch=self.project.epoch + 1))
            self.state_changed.emit()

    def step_sample(self) -> None:
        """Take the rule's smallest step: a sample, a batch, or else an epoch."""
        if self._make_ready(self.step_sample):
            self._begin_stretch(TrainingRequest(self.project, steps=1))
            self.state_changed.emit()

    def pause(self) -> None:
        """Stop at the state on show. The worker may be ahead, but resuming retraces its steps."""
        if self.is_training:
            self._end_stretch()
            self.errors.follow(self.project, is_trainable=not self.faults, is_training=False)
        self.state_changed.emit()

    def stop_all(self) -> None:
        """Bring the run and any study into the project, before it is closed or replaced."""
        self.pause()
        self.stopping.emit()

    def reset(self) -> None:
        self.pause()
        self.edit(_("Reset"), setup.reset)

    def _make_ready(self, command: Callable[[], object]) -> bool:
        """Whether `command` can train now. During a replay, it is called again at the end."""
        self.pause()
        if self.rewind_target is not None:
            self._once_exact = command
            return False
        if self.faults:
            self.refused.emit(self.faults[0].sentence)
            return False
        self.branch()
        # To ask for more of a finished run is to lift the limit that ended it.
        lifted = setup.settings_past_stop(self.project)
        return self.edit(_("Train on"), lambda project: setup.with_settings(project, lifted))

    def _begin_stretch(self, order: TrainingRequest) -> None:
        self._order = order
        self._steps_by_sample = order.steps == 1
        self.worker.give(order)
        self._frames.start()

    def _end_stretch(self, gesture: object = None) -> None:
        if self._order is None:
            return
        start, self._order = self._order.project, None
        self.worker.give(None)
        self._frames.stop()
        if self.project is not start:
            # Training that goes on under a dragged slider belongs to that drag's one undo step.
            joined = gesture if self.history.is_continuing(gesture) else None
            self.history.record(_("Training"), start, self.project, joined)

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

    # Rewinding, which changes what is on show and loses nothing

    @property
    def whole(self) -> Project:
        """The project with all of its run, however far it is rewound. This is what is saved."""
        return self._whole or self.project

    @property
    def is_rewound(self) -> bool:
        return self._whole is not None

    def preview_epoch(self, epoch: int) -> None:
        """Show the stored weights nearest to an epoch at once, until `rewind_to` is called."""
        if self.project.stage.rule.problem.has_states:  # which the stored weights do not tell
            self.rewind_to((epoch, 0))
            return
        self._head_for((epoch, 0))
        try:
            shown = rewind.preview_epoch(self.whole, epoch)
        except InputError:  # the stored weights came from a damaged file
            shown = self.project
        self._show(shown)
        self.state_changed.emit()

    def rewind_to(self, wanted: Position, *, or_earlier: bool = False) -> None:
        """Show the run exactly as it was, once that has been replayed."""
        self._head_for(wanted)
        whole = self.whole
        position = rewind.nearest_exact(whole, wanted, or_earlier=or_earlier)

        def replay(abandoned: Event) -> Project:
            def go_on(epoch: int) -> bool:
                self.replayed_epoch = epoch
                return not abandoned.is_set()

            for checkpoint in whole.run.checkpoints if whole.run else ():
                for stage in checkpoint.recipe:
                    self.background.compiler.ensure(stage.rule.name)
            return rewind.replay(whole, position, go_on)

        def arrive(project: Project) -> None:
            command = self._once_exact
            self._cancel_rewind()
            self._whole = None if project is whole else whole
            self._show(project)
            self.state_changed.emit()
            if project.epoch != wanted[0] and wanted < whole.position:
                news = _("Epoch {wanted:,} can no longer be had exactly; this is epoch {epoch:,}.")
                self.told.emit(news.format(wanted=wanted[0], epoch=project.epoch))
            elif command is not None:
                command()

        def give_up(sentence: str) -> None:
            self._once_exact = None
            arrive(whole)
            self.refused.emit(sentence)

        if position == whole.position:
            arrive(whole)
        else:
            self._replays.start(replay, arrive, give_up)
            self.state_changed.emit()

    def step_back(self) -> None:
        """Go back an epoch, or a sample if the run is inside an epoch or was stepped by samples."""
        self.pause()
        here = self.rewind_target or self.project.position
        before = rewind.step_before(self.project, here, by_sample=self._steps_by_sample)
        self.rewind_to(before, or_earlier=True)

    def branch(self) -> None:
        """Make the moment on show the end of the run, and the whole of it a past run."""
        if self.rewind_target is not None:
            self._once_exact = self.branch
        elif self.is_rewound:
            whole = self._cancel_rewind()
            after = self._keeping(self.project, whole)
            self.history.record(_("Branch"), whole, after)
            self._show(after)
            self.state_changed.emit()

    def _head_for(self, position: Position) -> None:
        self.pause()
        self._whole = self._cancel_rewind()
        self.rewind_target, self.replayed_epoch = position, 0

    def _cancel_rewind(self) -> Project:
        """Abandon any replay, and return the whole project for the caller to show or keep."""
        whole = self.whole
        self._replays.abandon()
        self._whole = self.rewind_target = self._once_exact = None
        return whole
