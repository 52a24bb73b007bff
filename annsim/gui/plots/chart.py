"""A study's chart, drawn in the window or as a figure."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics
from PySide6.QtWidgets import QWidget

from annsim.analysis.contours import contour
from annsim.gui.plots.figure import LEAST_SIZE, Figure, figure_of_widget
from annsim.gui.plots.legend import ColourBar, Legend
from annsim.gui.plots.plot import Plot, range_of
from annsim.gui.plots.surface_3d import Surface3D, SurfaceMesh
from annsim.gui.system import theme
from annsim.gui.widgets.basic import column, row
from annsim.i18n import _
from annsim.project.values.study import Chart, Series

MOST_LABELS = 12  # along the x axis
MOST_IN_LEGEND = 24  # entries in the legend
CONTOURS = np.linspace(-1, 1, 9)[1:-1]


class ChartWidget(QWidget):
    """A widget that draws a study's chart: points, curves, bars or a map."""

    def __init__(self, chart: Chart, in_relief: bool = False) -> None:
        """`in_relief` draws a map as a surface in three dimensions."""
        super().__init__()
        self.chart, self.relief = chart, Surface3D() if in_relief else None
        self.plot = Plot(grid=chart.kind in ("points", "curves"))
        self.plot.setAccessibleName(chart.title)
        self._body = row(self.relief or self.plot)
        named = zip(_colours(chart.series), (each.name for each in chart.series), strict=True)
        entries, legend = [(colour, name) for colour, name in named if name], Legend()
        caption = [("", chart.caption)] if chart.caption else []
        legend.show_entries(caption + entries[:MOST_IN_LEGEND])
        layout = column(row(6, legend), spacing=0)
        layout.addLayout(self._body, 1)
        self.setLayout(layout)
        if chart.kind == "map":
            self._draw_map()
        elif chart.kind == "bars":
            self._draw_bars()
        else:
            self._draw_series()

    def figure(self) -> Figure:
        return figure_of_chart(self.chart, self.size(), self.relief)

    def _draw_series(self) -> None:
        chart, plot = self.chart, self.plot
        across = _scaled(np.concatenate([each.x for each in chart.series]), chart.log_x)
        if not np.isfinite(across).any():
            return
        low, high = np.nanmin(across), np.nanmax(across)
        margin = 0.5 if chart.labels or low == high else (high - low) * 0.03
        width, colours, heights = high - low + 2 * margin, _colours(chart.series), []
        for place, (series, colour) in enumerate(zip(chart.series, colours, strict=True)):
            x, y = _scaled(series.x, chart.log_x), _scaled(series.y, chart.log_y)
            below, above = (_scaled(ends, chart.log_y) for ends in (series.below, series.above))
            heights += [y, below, above]
            if below.size:  # offset sideways, so that error bars do not hide each other
                offset = 0 if series.is_mark else place - (len(chart.series) - 1) / 2
                x = x + offset * width * 0.012
                bars = _error_bars(x, below, above, width * 0.004)
                plot.add_segments(colour, 1.4).place(bars)
            if not (chart.labels or series.is_mark):
                order = np.argsort(x)
                plot.add_curve(colour).setData(x[order], y[order], connect="finite")
            if chart.kind == "points" or series.is_mark:
                size = 11 if series.is_mark else 9
                plot.add_points(colour, size, theme.current().surface).place(x, y)
        plot.left.in_decades, plot.bottom.in_decades = chart.log_y, chart.log_x
        own = sorted(set(chart.series[0].x))
        plot.bottom.in_whole_numbers = all(x.is_integer() for x in own) and high - low > 0.5
        if chart.labels:
            stride = math.ceil(len(chart.labels) / MOST_LABELS)
            # On two lines, as they would otherwise collide in a figure one column wide.
            texts = [text[:24].replace(" ", "\n", 1) for text in chart.labels]
            plot.bottom.setTicks([list(enumerate(texts))[::-stride]])
            lines = 1 + any("\n" in text for text in texts) + bool(chart.x_title)
            plot.bottom.setHeight(lines * 1.5 * theme.current().small + 6)
        elif chart.kind == "points" and np.diff(np.unique(across)).min(initial=width) > width / 30:
            plot.bottom.setTicks([[(math.log10(x) if chart.log_x else x, f"{x:g}") for x in own]])
        plot.name_axes(chart.x_title, chart.y_title)
        up = (-0.04, 1.04) if chart.is_share else range_of(*heights, in_decades=chart.log_y)
        plot.show_range((low - margin, high + margin), up)
        if chart.is_share:
            plot.left.setTicks([[(step / 5, f"{step / 5:.0%}") for step in range(6)]])
            plot.left.fit_width_to(["100%"])

    def _draw_bars(self) -> None:
        """Draw horizontal bars, the first at the top, and negative ones in the negative colour."""
        chart, plot, colours = self.chart, self.plot, theme.current()
        series = chart.series[0]
        places, lengths = -_scaled(series.x), np.nan_to_num(_scaled(series.y))
        below, above = _scaled(series.below), _scaled(series.above)
        brushes = [QColor(colours.negative if each < 0 else colours.positive) for each in lengths]
        bars = {"x0": np.minimum(lengths, 0), "width": np.abs(lengths), "height": 0.62}
        no_pen = pyqtgraph.mkPen(None)
        plot.addItem(pyqtgraph.BarGraphItem(y=places, brushes=brushes, pen=no_pen, **bars))
        if below.size:
            ends = _error_bars(places, below, above, 0.14)[..., ::-1]
            plot.add_segments(colours.text, 1.2).place(ends)
        metrics = QFontMetrics(theme.font(colours.small))
        shorten = Qt.TextElideMode.ElideRight, 14 * colours.small
        names = [metrics.elidedText(text, *shorten) for text in chart.labels]
        plot.left.setTicks([list(zip(places.tolist(), names, strict=False))])
        plot.bottom.setGrid(255)
        plot.bottom.setZValue(-1000)
        plot.name_axes(chart.y_title)
        plot.show_range(range_of(lengths, below, above, np.zeros(1)), (0.4 - len(places), 0.6))
        plot.left.setWidth(max(map(metrics.horizontalAdvance, names), default=0) + 14)

    def _draw_map(self) -> None:
        chart, plot = self.chart, self.plot
        assert chart.heights is not None
        across, up = _scaled(chart.series[0].x), _scaled(chart.series[0].y)
        known = chart.heights[np.isfinite(chart.heights)]
        low, high = (known.min(), known.max()) if known.size else (0.0, 0.0)
        signed = (2 * chart.heights - low - high) / (high - low or 1)  # NaN where it is blank
        shown = np.nan_to_num(signed)
        if self.relief is not None:
            shades = [theme.signed_colour(value).getRgb() for value in shown.ravel()]
            colours = np.array(shades, float)[:, :3].reshape(*signed.shape, 3)
            axes, names = np.array([across, up]), (chart.x_title, chart.y_title)
            no_path = np.full((1, 3), np.nan)
            self.relief.setAccessibleName(_("Response surface in 3-D; the arrow keys turn it"))
            self.relief.show_mesh(SurfaceMesh((signed + 1) / 2, colours, no_path, axes, names))
        else:
            plot.add_image().place(theme.signed_image(shown), across, up)
            lines = [contour(across, up, signed, level) for level in CONTOURS]
            plot.add_segments(theme.current().muted, 0.8).place(np.concatenate(lines))
            plot.name_axes(chart.x_title, chart.y_title)
            plot.show_range(across[[0, -1]], up[[0, -1]])
        bar = ColourBar(theme.signed_image(np.linspace(1, -1, 128)[:, None]))
        bar.show_values(np.linspace(low, high, 3).tolist())
        bar.setFixedWidth(bar.upright_width())
        side = column(8, None)
        side.insertWidget(1, bar, 100)
        self._body.addLayout(side)


def figure_of_chart(
    chart: Chart, size: QSize = LEAST_SIZE, seen_as: Surface3D | None = None
) -> Figure:
    """A chart as a figure, which can be drawn without a window.

    With `seen_as`, a map is drawn as a 3-D surface, from the same angles as that widget.
    """
    angles = None if seen_as is None else (seen_as.turn, seen_as.tilt)

    def make() -> QWidget:
        widget = ChartWidget(chart, angles is not None)
        if widget.relief is not None and angles is not None:
            widget.relief.turn, widget.relief.tilt = angles
        widget.plot.set_export_mode(True)
        return widget

    return figure_of_widget(chart.title, size, make)


def _colours(series: Sequence[Series]) -> list[str]:
    colours = theme.current()
    if len(series) > 2:
        return [colours.classes[place % len(colours.classes)] for place in range(len(series))]
    second = colours.negative if series[-1].is_mark else colours.validation
    return [colours.accent, second][: len(series)]


def _scaled(numbers: Any, is_log: bool = False) -> np.ndarray:
    """Numbers as plotted: their log10 on a logarithmic axis, or else clipped to a safe size."""
    values = np.array(numbers, float)
    return np.log10(np.where(values > 0, values, np.nan)) if is_log else values.clip(-1e150, 1e150)


def _error_bars(at: np.ndarray, below: np.ndarray, above: np.ndarray, cap: float) -> np.ndarray:
    """Upright bars with a cap at each end, as (lines, 2 ends, 2 coordinates)."""
    lines = [
        [(at, below), (at, above)],
        [(at - cap, below), (at + cap, below)],
        [(at - cap, above), (at + cap, above)],
    ]
    ends = np.array(lines).transpose(0, 3, 1, 2).reshape(-1, 2, 2)
    return ends[np.isfinite(ends).all(axis=(1, 2))]
