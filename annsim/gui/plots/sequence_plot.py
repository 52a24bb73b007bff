"""`SequencePlot`, which draws a `SequenceChart` for a view, a card or a report."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph
from PySide6.QtCore import QEvent, QObject, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainterPath, QPolygonF, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsPathItem, QWidget

from annsim.analysis.sequences.chart import ChartTrace, SequenceChart, TraceLook
from annsim.analysis.summary import rounded_alike
from annsim.formatting import short_number
from annsim.gui.plots.figure import LEAST_SIZE, Figure, figure_of_widget
from annsim.gui.plots.legend import Legend
from annsim.gui.plots.plot import Plot, range_of, right_margin, some_rows
from annsim.gui.system import theme
from annsim.gui.system.graphics_items import delete_items
from annsim.gui.widgets.basic import column, row
from annsim.gui.widgets.painting import translucent
from annsim.i18n import _

MOST_DRAWN = 1200  # points of one curve
MOST_STRIPS = 3  # of inputs
FEWEST_SHOWN = 10  # time steps, when zoomed in
ZOOM_PER_NOTCH = 1.3
ROUNDING = 1e-12  # of a value
STRIP_SHARE = 0.17  # of the height, for each input
LOW = 16  # font sizes: a chart of less height has no room for the title of its time axis
BAND_OPACITY, WIDER_FOR_ESTIMATES = 0.18, 0.06
RIVALS = ("linear", "mean", "last_value", "last_season")
MOST_JOINED = 200  # points of a line that is drawn whole; a longer one is quicker in pieces


def colour_of(look: TraceLook) -> str:
    colours = theme.current()
    return {
        "measured": colours.muted,
        "model": colours.accent,
        "linear": colours.negative,
        "mean": colours.runs[3],
        "last_value": colours.runs[5],
        "last_season": colours.validation,
        "training": colours.accent,
        "validation": colours.validation,
        "test": colours.test,
        "other": colours.validation,
    }[look]


def _in_sight(trace: ChartTrace, low: float, high: float) -> np.ndarray:
    """The points of a curve to draw: those in a range and one at each side, or a sample of them."""
    first = max(int(np.searchsorted(trace.x, low)) - 1, 0)
    y = trace.y[first : np.searchsorted(trace.x, high, "right") + 1]
    return first + some_rows(y.size, y, most=MOST_DRAWN)


class _TraceItems:
    """The line, the dots and the band of one curve. They are kept from one frame to the next."""

    def __init__(self, plot: Plot, look: TraceLook, is_limit: bool) -> None:
        colour = colour_of(look)
        self.band = plot.add(QGraphicsPathItem())
        self.band.setPen(pyqtgraph.mkPen(None))
        self.band.setBrush(translucent(colour, BAND_OPACITY))
        width = 1 if is_limit or look in ("measured", "other") else 1.5
        self.line = plot.add_curve(colour, width, dashed=is_limit or look in RIVALS)
        self.dots = plot.add_points(colour, 5, colour)

    def show(self, trace: ChartTrace, points: np.ndarray, limits: tuple[float, float]) -> None:
        x, y = trace.x[points], trace.y[points].clip(*limits)
        joins = np.isfinite(y) & np.append(np.isfinite(y[1:]), False)  # each point to the next
        if trace.parts is not None:
            joins[:-1] &= np.diff(trace.parts[points]) == 0
        is_alone = ~joins & ~np.roll(joins, 1) & (not trace.is_limit)
        dotted = np.isfinite(y) & (trace.has_dots | is_alone)
        self.dots.place(x[dotted], y[dotted])
        if trace.low is not None and trace.high is not None:
            self._show_band(x, trace.low[points].clip(*limits), trace.high[points].clip(*limits))
        else:
            self.band.setPath(QPainterPath())
        if trace.is_held:
            x, y, joins = x.repeat(2)[1:], y.repeat(2)[:-1], joins.repeat(2)[:-1]
        self.line.setSegmentedLineMode("on" if x.size > MOST_JOINED else "off")
        self.line.setData(x, y, connect=joins, skipFiniteCheck=False)

    def _show_band(self, x: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
        known, path = np.isfinite(low + high), QPainterPath()
        corners = np.vstack([np.c_[x, low][known], np.c_[x, high][known][::-1]])
        path.addPolygon(QPolygonF([QPointF(*corner) for corner in corners.tolist()]))
        self.band.setPath(path)


class _Strip(Plot):
    """One plot of a chart: the main one, or that of an input."""

    def __init__(self) -> None:
        super().__init__()
        self.curves: list[_TraceItems] = []
        self._styles: list[tuple[TraceLook, bool]] = []  # of those
        self.setMinimumSize(150, 30)

    def show_traces(
        self,
        traces: Sequence[ChartTrace],
        across: tuple[float, float],
        starts_at_zero: bool = False,
    ) -> None:
        points = [_in_sight(each, *across) for each in traces]
        heights = [np.zeros(int(starts_at_zero))]
        for trace, own in zip(traces, points, strict=True):
            edges = (trace.y, trace.low, trace.high) if trace.sets_range else ()
            is_inside = (across[0] <= trace.x[own]) & (trace.x[own] <= across[1])
            heights += [values[own[is_inside]] for values in edges if values is not None]
        low, high = range_of(*heights)
        if high - low < ROUNDING * abs(high):  # a constant
            low, high = range_of(np.array([high]))
        room = 0 if all(each.sets_range for each in traces) else WIDER_FOR_ESTIMATES * (high - low)
        limits = 0 if starts_at_zero else low - room, high + room
        if (styles := [(trace.look, trace.is_limit) for trace in traces]) != self._styles:
            for old in self.curves:
                delete_items(self, [old.band, old.line, old.dots])
            self.curves, self._styles = [_TraceItems(self, *each) for each in styles], styles
        for items, trace, own in zip(self.curves, traces, points, strict=True):
            items.show(trace, own, limits)
        self.show_range(across, limits)

    def show_input(self, trace: ChartTrace, across: tuple[float, float]) -> None:
        """Draw an input. The strip is low, so only its lowest and highest values are labelled."""
        self.show_traces([trace], across)
        y = trace.y[_in_sight(trace, *across)]
        ends = np.unique(y[np.isfinite(y)])
        ends = np.unique(ends[[0, -1]] if ends.size else ends)
        is_round = ends.size < 2 or not (ends % 1).any()
        labels = map(short_number, ends) if is_round else rounded_alike([*ends], np.ptp(ends))
        ticks = list(zip(ends.tolist(), labels, strict=True))
        self.left.setTicks([ticks])
        self.left.fit_width_to(text for _at, text in ticks)


class SequencePlot(QWidget):
    """A chart's curves under their legend, and over a strip for each input, on one x axis.

    If that is time, the wheel zooms in it, and a double click shows all of it.
    """

    drawn = Signal()

    def __init__(self, chart: SequenceChart | None = None, has_legend: bool = True) -> None:
        super().__init__()
        self.chart, self.legend, self.plot = chart, Legend(), _Strip()
        self.strips: list[_Strip] = []
        self.zoom: tuple[float, float] | None = None
        self.in_sight = (0.0, 1.0)
        self.top_row = row(6, self.legend)  # to which a control may be added
        self.top_row.setStretchFactor(self.legend, 1)
        self._parts = column(self.top_row, spacing=0)
        self._parts.addWidget(self.plot, 1)
        self.setLayout(self._parts)
        self.legend.setVisible(has_legend)
        self.plot.viewport().installEventFilter(self)
        self._draw()

    def show_chart(self, chart: SequenceChart | None) -> None:
        """Draw a chart, or nothing. Any zoom is kept while the time axis stays the same."""
        if self.chart is None or chart is None or self.chart.scale is not chart.scale:
            self.zoom = None
        self.chart = chart
        self._draw()

    def figure(self) -> Figure:
        """What is in sight, as a figure."""
        assert self.chart is not None
        return figure_of_sequence(self.chart.but(x_range=self.in_sight), self.size())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._draw()

    def _whole_range(self) -> tuple[float, float]:
        assert self.chart is not None
        x = np.concatenate(
            [each.x[[0, -1]] for each in self.chart.traces if each.x.size] or [np.zeros(1)]
        )
        margin = 0.01 * np.ptp(x) or 1.0
        return float(x.min() - margin), float(x.max() + margin)

    def _draw(self) -> None:
        for plot in (self.plot, *self.strips):
            plot.setVisible(self.chart is not None)
        if (chart := self.chart) is None:
            self.legend.show_entries([])
            return
        across = self.in_sight = self.zoom or chart.x_range or self._whole_range()
        inputs = chart.inputs[:MOST_STRIPS]
        self._make_strips(len(inputs))
        self.plot.show_traces(chart.traces, across, chart.starts_at_zero)
        for strip, trace in zip(self.strips, inputs, strict=True):
            strip.show_input(trace, across)
        plots, names = [self.plot, *self.strips], [chart.y_title, *(t.name for t in inputs)]
        is_low = bool(inputs) and self.height() < LOW * theme.current().normal
        for plot, name in zip(plots, names, strict=True):
            plot.setAccessibleName(name or chart.title)
            plot.name_axes(chart.x_title if plot is plots[-1] and not is_low else "", name)
            plot.showAxis("bottom", plot is plots[-1])
            plot.getPlotItem().layout.setRowFixedHeight(4, 0 if plot is plots[-1] else 6)
        widest = max(plot.left.maximumWidth() for plot in plots)
        for plot in plots:  # so that a time lies at the same place in each
            plot.left.setWidth(widest)
        self._share_height()
        self._label_axis(chart, plots[-1], self.width() - widest)
        self._show_legend(chart)
        self.drawn.emit()

    def _make_strips(self, count: int) -> None:
        while len(self.strips) > count:
            self.strips[-1].hide()
            self.strips.pop().deleteLater()
        while len(self.strips) < count:
            self.strips.append(strip := _Strip())
            strip.viewport().installEventFilter(self)
            self._parts.addWidget(strip)

    def _share_height(self) -> None:
        """Give each strip room for its two labels, and the last one room for the axis too."""
        room = self.height() - self.top_row.sizeHint().height()
        each = round(max(STRIP_SHARE * room, 2.6 * theme.current().normal))
        for strip in self.strips:
            own = each + (round(strip.bottom.maximumHeight()) if strip is self.strips[-1] else 0)
            self._parts.setStretchFactor(strip, own)
            room -= own
        self._parts.setStretchFactor(self.plot, max(room, each))

    def _label_axis(self, chart: SequenceChart, plot: Plot, room: float) -> None:
        """Label the x axis with as many dates or names as fit, if it has any."""
        plot.bottom.is_time = chart.scale is not None
        plot.bottom.in_whole_numbers = not (chart.traces[0].x[:2] % 1).any()
        metrics = QFontMetrics(theme.font(small := theme.current().small))
        for most in 12, 8, 6, 4, 3, 2:
            ticks = chart.ticks(*self.in_sight, most)
            widest = max((metrics.horizontalAdvance(text) for _at, text in ticks), default=0)
            closest = np.diff([at for at, _text in ticks]).min(initial=np.inf)
            if closest / np.ptp(self.in_sight) * room >= widest + 1.5 * small:
                break
        last = self.in_sight[1] - (widest / 2 - right_margin()) / max(room, 1) * np.ptp(
            self.in_sight
        )
        uncut = [(at, text) for at, text in ticks if at <= last or chart.x_labels]
        plot.bottom.setTicks([uncut] if ticks else None)

    def _show_legend(self, chart: SequenceChart) -> None:
        entries, shapes = [], []
        for trace in chart.traces:
            colour = colour_of(trace.look)
            if trace.name:
                entries.append((colour, trace.name))
                shapes.append("line")
            if trace.low is not None and trace.name:
                shade = translucent(colour, BAND_OPACITY).name(QColor.NameFormat.HexArgb)
                entries.append((shade, _("90% interval")))
                shapes.append("square")
        self.legend.show_entries(entries, shapes)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self.chart is None or self.chart.scale is None:
            return False
        if event.type() == QEvent.Type.MouseButtonDblClick:
            self.zoom = None if self.zoom else self.chart.x_range and self._whole_range()
        elif isinstance(event, QWheelEvent) and event.modifiers() == Qt.KeyboardModifier.NoModifier:
            self._zoom_at(self.plot.value_at(event.position())[0], event.angleDelta().y() / 120)
        else:
            return False
        self._draw()
        return True

    def _zoom_at(self, at: float, notches: float) -> None:
        assert self.chart is not None and self.chart.scale is not None
        (low, high), (first, last) = self.in_sight, self._whole_range()
        narrowest = (last - first) * FEWEST_SHOWN / max(self.chart.scale.x.size, FEWEST_SHOWN)
        factor, at = max(ZOOM_PER_NOTCH**-notches, narrowest / (high - low)), np.clip(at, low, high)
        self.zoom = max(at + (low - at) * factor, first), min(at + (high - at) * factor, last)


def figure_of_sequence(chart: SequenceChart, size: QSize = LEAST_SIZE) -> Figure:
    """A chart as a figure, which can be drawn without a window."""

    def make() -> QWidget:
        widget = SequencePlot(chart)
        for plot in (widget.plot, *widget.strips):
            plot.set_export_mode(True)
        return widget

    return figure_of_widget(chart.title, size.expandedTo(LEAST_SIZE), make)
