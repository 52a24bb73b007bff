"""A view whose plot keeps its shape, with its caption and controls at the side."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QFontMetrics, QResizeEvent

from annsim.gui.plots.plot import Plot
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.base import View
from annsim.gui.widgets.basic import ShortLabel, boxed, column, row
from annsim.gui.widgets.controls import stack
from annsim.i18n import _

WORTH_STACKING = 1.15  # how much larger the plot must be, with its controls below it
STRIP = 2.9  # the height of the controls when below, in units of the font size
ANY = 100_000  # pixels


class SquareView(View):
    """The base class of views whose plot keeps its aspect, with a panel beside or below it."""

    def __init__(self, document: Document, side_width: float, grid: bool = True) -> None:
        """`side_width` is the panel's width in units of the font size, if the caption fits it."""
        super().__init__(document)
        self.plot, self.caption = Plot(grid), ShortLabel(look="caption")
        self.aspect = 1.0  # the plot's width over its height
        self.may_stack = True  # whether the panel may go below the plot in a narrow space
        self.side = column(4, self.caption, spacing=4)
        small = theme.current().small
        caption = _("Epoch {epoch:,}").format(epoch=100_000)
        needed = QFontMetrics(theme.font(small)).horizontalAdvance(caption) + 4
        self._side_width = max(int(side_width * small), needed)
        self.side_panel = boxed(self.side)
        self.side_panel.setFixedWidth(self._side_width)
        self.across = row(None, self.plot, self.side_panel, None, spacing=2)
        # It has no alignment, as Qt would hold an aligned plot to the height that it last had.
        self.across.setStretchFactor(self.plot, 1000)
        self.parts = column(spacing=2)
        self.parts.addLayout(self.across, 1)
        self.setLayout(self.parts)
        self._is_stacked = False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.keep_in_proportion()

    @property
    def side_width(self) -> int:
        return 0 if self.side_panel.isHidden() else self._side_width

    def room(self) -> QSize:
        """The size that is available for the plot and its panel."""
        return self.size()

    def keep_in_proportion(self) -> None:
        """Size the plot, and put its panel beside or below it.

        Call this too when the aspect or the ticks have changed.
        """
        width, height = self.room().width(), self.room().height()
        strip = int(STRIP * theme.current().small)
        beside, above = (width - self.side_width - 6, height), (width, height - strip - 6)
        axes = 4 * theme.current().small
        is_stacked = self.may_stack and min(above) - axes > WORTH_STACKING * (min(beside) - axes)
        if is_stacked != self._is_stacked:
            self._is_stacked = is_stacked
            self.lay_side_flat(is_stacked)
        self.plot.keep_in_proportion(*(above if is_stacked else beside), self.aspect)

    def lay_side_flat(self, is_flat: bool) -> None:
        """Lay the panel out as a strip under the plot, or else as a column beside it."""
        stack(self.across, is_flat)
        stack(self.side, not is_flat)
        self.side.setSpacing(12 if is_flat else 4)
        strip = int(STRIP * theme.current().small)
        self.side_panel.setMinimumSize(QSize(1, strip) if is_flat else QSize(self._side_width, 0))
        self.side_panel.setMaximumSize(
            QSize(ANY, strip) if is_flat else QSize(self._side_width, ANY)
        )
