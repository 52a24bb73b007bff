"""Redraws a view that depends on something beside the project, such as whether a run is on."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from annsim.gui.views.base import View


class Watch(QObject):
    """Refreshes a view whenever a condition turns true or false."""

    def __init__(self, view: View, condition: Callable[[], bool]) -> None:
        super().__init__(view)
        self._updater, self._condition, self._was_true = view.updater, condition, condition()
        view.document.state_changed.connect(self._check)
        view.document.training.ticked.connect(self._check)  # the speed has no signal of its own

    def _check(self) -> None:
        if self._was_true != self._condition():
            self._was_true = not self._was_true
            self._updater.refresh()
