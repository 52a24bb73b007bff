"""Going through a mechanism a little at a time, as through the four phases of backpropagation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from annsim.gui.widgets.basic import button, row


@dataclass(frozen=True)
class Moment:
    """What one press of Next shows: the index of its phase, and a line that says what happens."""

    phase: int
    caption: str = ""


class Walkthrough(QObject):
    """The moments of a mechanism, grouped into phases, and which of them is on show.

    A view fills it and draws the moment `at`. The view's own buttons move it, or the clicker does
    while a lesson is presented.
    """

    changed = Signal()

    def __init__(self, parent: QObject, phases: Sequence[str]) -> None:
        super().__init__(parent)
        self.phases = tuple(phases)  # their titles
        self.moments: tuple[Moment, ...] = ()
        self.at = 0

    @property
    def moment(self) -> Moment | None:
        return self.moments[self.at] if self.moments else None

    def set_moments(self, moments: Sequence[Moment]) -> None:
        """Replace the moments, and stay at the same place as nearly as possible."""
        if tuple(moments) != self.moments:
            self.moments = tuple(moments)
            self.at = max(min(self.at, len(moments) - 1), 0)
            self.changed.emit()

    def go_to(self, index: int) -> bool:
        """Show the moment with this index. Return whether there is one."""
        if not 0 <= index < len(self.moments):
            return False
        self.at = index
        self.changed.emit()
        return True

    def forward(self) -> bool:
        return self.go_to(self.at + 1)

    def back(self) -> bool:
        return self.go_to(self.at - 1)

    def go_to_phase(self, phase: int) -> None:
        """Show the first moment of a phase, if it has any."""
        self.go_to(next((i for i, each in enumerate(self.moments) if each.phase == phase), -1))


class PhaseBar(QWidget):
    """A button for each phase of a walkthrough. The phase on show is lit."""

    def __init__(self, walkthrough: Walkthrough, is_numbered: bool = True) -> None:
        super().__init__()
        self._walkthrough, self._is_numbered, self._is_brief = walkthrough, is_numbered, False
        self.buttons: list[QPushButton] = []
        for phase, title in enumerate(walkthrough.phases):
            made = button(title, partial(walkthrough.go_to_phase, phase), "phase")
            made.setCheckable(True)
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.buttons.append(made)
        self.setLayout(row(*self.buttons, spacing=2))
        walkthrough.changed.connect(self._follow)
        self._follow()

    def fit_into(self, width: int) -> None:
        """If the numbered titles need more than `width`, show only the present phase's."""
        self._is_brief = False
        self._follow()
        self._is_brief = self.sizeHint().width() > width
        self._follow()

    def _follow(self) -> None:
        moment = self._walkthrough.moment
        present = {each.phase for each in self._walkthrough.moments}
        for phase, each in enumerate(self.buttons):
            each.setEnabled(phase in present)
            each.setChecked(moment is not None and moment.phase == phase)
            title = self._walkthrough.phases[phase]
            if self._is_numbered:
                is_titled = each.isChecked() or not self._is_brief
                each.setText(f"{phase + 1} {title}" if is_titled else f"{phase + 1}")
