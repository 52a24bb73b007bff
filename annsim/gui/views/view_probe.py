"""Lets a view show its inputs flowing through the canvas, for as long as it is visible."""

import numpy as np
from PySide6.QtCore import QEvent, QObject

from annsim.gui.state.hover import Probe
from annsim.gui.views.base import View


class ViewProbe(QObject):
    """A view's handle on the probe that the canvas shows.

    When two views probe side by side, the canvas follows the one that last changed.
    """

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._view, self._hover = view, view.document.hover
        self._probe: Probe | None = None
        view.installEventFilter(self)

    def show(self, inputs: np.ndarray, row: int | None, past: np.ndarray | None = None) -> None:
        """Probe the network with coded inputs, which come from `row` if that is given."""
        old = self._probe
        is_new = old is None or old.row != row or not np.array_equal(old.inputs, inputs)
        is_new |= past is not None  # which changes with the weights
        if (is_new or self._hover.probe is None) and self._view.isVisible():
            self._probe = Probe(inputs, row, past)
            self._hover.show_probe(self._probe)

    def clear(self) -> None:
        if self._hover.probe is self._probe:
            self._hover.show_probe(None)
        self._probe = None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide:
            self.clear()
        elif event.type() == QEvent.Type.Show:
            self._view.updater.refresh()  # so that the probe returns with the view
        return False
