"""The top bar: file and undo buttons, the training controls, the epoch and the errors."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QKeySequence, QPainter, QPixmap, QPolygonF
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QVBoxLayout

from annsim.data.split import Subset
from annsim.formatting import short_number
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import Slider, SteadyLabel, boxed, label, row, tip
from annsim.i18n import _
from annsim.project.edits.setup import has_settled
from annsim.project.project import Project

SPEED_STEPS = 100
SAMPLE_COUNT = "0,000,000"
SAMPLE_ERRORS = "0.000000", "0.00e+00", "0,000,000"  # the long forms of `short_number`


class ActionButton(QPushButton):
    """A button that triggers an action, and takes its text, tooltip and enabled state from it."""

    def __init__(self, action: QAction, look: str = "") -> None:
        super().__init__(action.iconText())
        self._action = action
        self.setProperty("look", look)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(action.trigger)
        action.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.setEnabled(self._action.isEnabled())
        keys = self._action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self.setToolTip(tip(f"{self._action.text()}  {keys}".replace("&&", "&").strip()))


class Readout(QVBoxLayout):
    """A number under its caption, with room for the widest of `samples`."""

    def __init__(self, *samples: str) -> None:
        super().__init__()
        self.caption, self.value = label(look="caption"), SteadyLabel("figure", *samples)
        self.setSpacing(0)
        self.addWidget(self.caption)
        self.addWidget(self.value)


class Toolbar(QFrame):
    """The main commands as buttons, the speed slider, and readouts of the epoch and the errors."""

    def __init__(self, document: Document, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.setObjectName("bar")
        self._document = document
        self.train = ActionButton(actions["train"], "primary")
        self.train.setObjectName("train")
        self.step, self.reset = ActionButton(actions["step"]), ActionButton(actions["reset"])
        self.speed = Slider(_("Speed"), SPEED_STEPS)
        self.speed.setValue(round(document.training.worker.speed * SPEED_STEPS))
        self.speed.setMinimumWidth(60)
        self.speed.setMaximumWidth(130)
        self.speed.valueChanged.connect(self._set_speed)
        self.epoch = Readout(SAMPLE_COUNT)
        self.training, self.validation = Readout(*SAMPLE_ERRORS), Readout(*SAMPLE_ERRORS)

        def flat(*names: str) -> list[ActionButton]:
            return [ActionButton(actions[name], "flat") for name in names]

        self.race = ActionButton(actions["race"])
        files = boxed(row(*flat("new", "open", "save"), 10, spacing=0))
        edits = boxed(row(*flat("undo", "redo"), 16, spacing=0))
        self._optional = [files, edits, self.race]  # which the menus also offer
        layout = row(
            row(files, edits, spacing=0),
            self.train,
            self.step,
            self.reset,
            self.race,
            12,
            label(_("slow"), "caption"),
            self.speed,
            label(_("full speed"), "caption"),
            20,
            row(self.epoch, self.training, self.validation, spacing=16),
            None,
        )
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        layout.setContentsMargins(6, 4, 12, 4)
        self.setLayout(layout)
        document.errors.changed.connect(self._show_readouts)
        document.changed.connect(self._show_readouts)
        document.state_changed.connect(self._show_state)
        self._show_readouts()
        for verb in (_("Pause"), _("Resume"), _(document.project.stage.rule.clock.words.extend)):
            self._show_verb(verb)  # so that the button is already wide enough for each
        self._show_state()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._fit_width()
        return super().event(event)

    def _fit_width(self) -> None:
        """Hide as many of the optional buttons as the bar has no room for."""
        hidden = sum(part.sizeHint().width() + 6 for part in self._optional if part.isHidden())
        excess = self.minimumSizeHint().width() + hidden - self.width()
        for part in self._optional:
            # A part returns only with room to spare, so that it cannot flicker at the limit.
            is_crowded = excess > (-20 if part.isHidden() else 0)
            part.setHidden(is_crowded)
            if is_crowded:
                excess -= part.sizeHint().width()

    def _set_speed(self, position: int) -> None:
        self._document.training.worker.speed = position / SPEED_STEPS

    def _show_state(self) -> None:
        document = self._document
        self._show_verb(_("Pause") if document.training.is_running else _verb(document.project))

    def _show_verb(self, verb: str) -> None:
        """Label the main button. It never shrinks, so that its neighbours stay where they are."""
        self.train.setText(f" {verb}")
        self.train.setIcon(_transport_icon(self._document.training.is_running))
        self.train.setMinimumWidth(max(self.train.minimumWidth(), self.train.sizeHint().width()))

    def _show_readouts(self) -> None:
        project = self._document.project
        errors, measure = self._document.errors, project.stage.rule.measure.title
        data, problem = project.data, project.stage.rule.problem
        self.epoch.value.setText(f"{project.epoch:,}")
        self.epoch.caption.setText(_(project.stage.rule.clock.words.counter))
        self.training.caption.setText(problem.measure_caption(measure))
        self.training.value.setText(short_number(errors.training))
        self.validation.caption.setText(_("Validation {measure}").format(measure=measure))
        self.validation.value.setText(short_number(errors.validation))
        is_validated = data is not None and problem.held_out_rows(data, Subset.validation).size > 0
        for part in (self.validation.caption, self.validation.value):
            part.setVisible(is_validated)


def _verb(project: Project) -> str:
    """The text of the main button while no run is going on."""
    words = project.stage.rule.clock.words
    if has_settled(project):
        return _("Run again")
    if project.run is not None and project.run.is_finished:
        return _(words.extend)
    return _("Resume") if any(project.position) else _(words.start)


def _transport_icon(is_pause: bool) -> QIcon:
    """The pause symbol, or else the play symbol."""
    picture = QPixmap(48, 48)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.current().on_accent))
        if is_pause:
            painter.drawRects([QRectF(9, 6, 11, 36), QRectF(28, 6, 11, 36)])
        else:
            painter.drawPolygon(QPolygonF([QPointF(10, 6), QPointF(42, 24), QPointF(10, 42)]))
    return QIcon(picture)
