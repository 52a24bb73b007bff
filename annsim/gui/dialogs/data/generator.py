"""The dialog for generating example data."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from annsim.data.examples.generators import Generator
from annsim.gui.jobs.jobs import Job, Jobs, Queue
from annsim.gui.plots.plot import Plot, range_of
from annsim.gui.system import theme
from annsim.gui.widgets.basic import column
from annsim.gui.widgets.dialogs import ValueDialog, fit_to_screen
from annsim.i18n import _

MOST_DRAWN = 1000


class GeneratorDialog(ValueDialog[Generator]):
    """A generator's settings, beside a preview of its signals if it has any."""

    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        generator: Generator,
        then: Callable[[Generator], object],
    ) -> None:
        super().__init__(parent, _(generator.title), _("Generate"), generator, then)
        self._jobs, self._job = jobs, Job()
        self.plots = [Plot() for _name in generator.previewed]
        self.curves = [plot.add_curve(theme.current().accent, 1.5) for plot in self.plots]
        for plot, name in zip(self.plots, generator.previewed, strict=True):
            plot.bottom.is_time = True
            plot.name_axes(_("time step") if plot is self.plots[-1] else "", name)
        if self.plots:
            self.middle.setStretch(0, 1)
            self.middle.addLayout(column(*self.plots), 1)
            fit_to_screen(self, 72, 30)
            self._preview()

    def _change(self, name: str, value: Any, _gesture: object) -> None:
        super()._change(name, value, _gesture)
        if self.plots:
            self._preview()
            # The Enter that ends a field shows its curves, and only the next one generates.
            self.accept_button.setDefault(False)
            QTimer.singleShot(0, self, lambda: self.accept_button.setDefault(True))

    def _preview(self) -> None:
        self._job.cancel()
        if self._invalid:  # the curves would be those of the last valid settings
            self._draw(())
        else:
            self._job = self._jobs.start(
                partial(self._value.preview, MOST_DRAWN),
                self._draw,
                self._refuse,
                queue=Queue.PREVIEWS,
                owner=self,
            )

    def _refuse(self, reason: str) -> None:
        self.problem.setText(reason)
        self._draw(())

    def _draw(self, curves: tuple[np.ndarray, ...]) -> None:
        for curve in self.curves:
            curve.setVisible(bool(curves))
        for plot, curve, values in zip(self.plots, self.curves, curves, strict=False):
            curve.setData(np.arange(1, values.size + 1), values)
            plot.show_range((0, values.size), range_of(values))
