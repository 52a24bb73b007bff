"""A view whose plot keeps its shape, with its caption and controls at the side."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from annsim.gui import theme
from annsim.gui.document import Document
from annsim.gui.views.base import View
from annsim.gui.views.controls import stack
from annsim.gui.views.plot import Plot
from annsim.gui.widgets import ShortLabel, column, row

WORTH_STACKING = 1.15  # how much larger the plot must be, with its controls below it


class SquareView(View):
    def __init__(self, document: Document, side_width: float, grid: bool = True) -> None:
        """`side_width` is in units of the type size."""
        super().__init__(document)
        self.plot, self.caption = Plot(grid), ShortLabel(look="caption")
        self.aspect = 1.0  # the plot's width over its height
        self.may_stack = True  # the plot above its controls, in a narrow room
        self.side = column(4, self.caption, spacing=4)
        self._panel = QWidget()
        self._panel.setLayout(self.side)
        self._panel.setFixedWidth(int(side_width * theme.current().small))
        self.across = row(None, self.plot, self._panel, None, spacing=2)
        # It has no alignment, as Qt would hold an aligned plot to the height that it last had.
        self.across.setStretchFactor(self.plot, 1000)
        self.setLayout(self.across)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.keep_in_proportion()

    def keep_in_proportion(self) -> None:
        """Call this too when the aspect or the ticks have changed."""
        beside = self.width() - self._panel.width() - 6, self.height()
        above = self.width(), self.height() - self._panel.sizeHint().height() - 6
        is_stacked = self.may_stack and min(above) > WORTH_STACKING * min(beside)
        stack(self.across, is_stacked)
        self.plot.keep_in_proportion(*(above if is_stacked else beside), self.aspect)
