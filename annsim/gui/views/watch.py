"""Redraws a view that depends on something beside the project, such as whether a run is on."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from annsim.gui.views.base import View


class Watch(QObject):
    def __init__(self, view: View, condition: Callable[[], bool]) -> None:
        super().__init__(view)
        self._updater, self._condition, self._held = view.updater, condition, condition()
        view.document.state_changed.connect(self._look)
        view.document.training.ticked.connect(self._look)  # the speed has no signal of its own

    def _look(self) -> None:
        if self._held != self._condition():
            self._held = not self._held
            self._updater.refresh()
