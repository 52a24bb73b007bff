"""The timeline under the views, for rewinding a run, stepping back and branching."""

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QFrame

from annsim.gui.state.document import Document
from annsim.gui.widgets.basic import SteadyLabel, button, label, row, tip
from annsim.gui.widgets.scrubber import Scrubber
from annsim.i18n import _, ngettext

MOST_NOTCHES = 2**30  # Qt counts in 32 bits
PROGRESS_MILLISECONDS = 250


class RewindBar(QFrame):
    """A slider over the run's epochs, with the current position and the rewind buttons."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("timeline")
        self._document, self._is_needed = document, True
        self.slider = Scrubber(_("Rewind to an epoch"), 0)
        self.slider.sliderPressed.connect(document.training.pause)
        self.slider.valueChanged.connect(self._rewind_to_slider)
        self.slider.sliderReleased.connect(self._rewind_to_slider)
        position = _(document.project.stage.rule.clock.words.position)
        self.place = SteadyLabel("caption", position.format(epoch=88_888, last=88_888))
        self.back = button(_("Step back"), document.rewind.step_back)
        self.brancher = button(_("Branch here"), document.rewind.branch)
        self._caption = label(look="muted")
        layout = row(self._caption, self.place, self.back, self.brancher, spacing=8)
        layout.insertWidget(1, self.slider, 1)
        layout.setContentsMargins(14, 2, 10, 6)
        self.setLayout(layout)
        self._progress = QTimer(self, singleShot=True, interval=PROGRESS_MILLISECONDS)
        self._progress.timeout.connect(self._show_progress)
        document.setup_changed.connect(self._set_tips)
        self._set_tips()
        document.changed.connect(self._follow)
        document.state_changed.connect(self._follow)
        self._follow()

    def _set_tips(self) -> None:
        clock = self._document.project.stage.rule.clock
        words = clock.words
        self._caption.setText(_(words.counter) if clock.is_timed else _("Rewind"))
        rewind, back, branch = _(words.rewind_tip), _(words.back_tip), _(words.branch_tip)
        self.slider.setAccessibleName(rewind)
        self.back.setToolTip(tip(back))
        self.brancher.setToolTip(tip(branch))

    def _rewind_to_slider(self) -> None:
        """Preview the slider's epoch during a drag, and go there on release."""
        whole, notch, notches = (
            self._document.full_project,
            self.slider.value(),
            self.slider.maximum(),
        )
        if whole.run is None:
            return
        epoch = whole.epoch * notch // max(notches, 1)
        if self.slider.isSliderDown():
            self._document.rewind.preview_epoch(epoch)
        else:
            self._document.rewind.go_to(whole.position if notch == notches else (epoch, 0))

    def _follow(self) -> None:
        document = self._document
        last = document.full_project.epoch
        epoch, cursor = document.rewind.target or document.project.position
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(notches := min(last, MOST_NOTCHES))
                self.slider.setPageStep(max(notches // 10, 1))
                self.slider.setValue(epoch * notches // max(last, 1))
        self.slider.setEnabled(last > 0)
        self.back.setEnabled((epoch, cursor) > (0, 0))
        self.brancher.setEnabled(document.rewind.is_rewound)
        clock = document.project.stage.rule.clock
        if clock.is_timed:  # a trial has its own time axis, so this only chooses among trials
            epoch, last = epoch + (cursor > 0), last + (document.full_project.position[1] > 0)
        is_needed = not clock.is_timed or max(document.project.stage.stop.epochs, last) > 1
        if is_needed != self._is_needed:
            self._is_needed = is_needed
            self.setVisible(is_needed)
        is_at_rest = not (document.training.is_running or document.rewind.target)
        if cursor and is_at_rest and not clock.is_timed:
            place = ngettext(
                "{cursor:,} row into epoch {next:,}", "{cursor:,} rows into epoch {next:,}", cursor
            )
        else:
            place = _(clock.words.position if last < 10**5 else clock.words.long_position)
        self.place.setText(place.format(epoch=epoch, next=epoch + 1, cursor=cursor, last=last))
        self._progress.start()

    def _show_progress(self) -> None:
        document = self._document
        if document.rewind.target is not None and not self.slider.isSliderDown():
            self.place.setText(
                _("replaying {epoch:,}…").format(epoch=document.rewind.replayed_epoch)
            )
            self._progress.start()
