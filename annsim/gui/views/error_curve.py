"""The error at each epoch, on a logarithmic axis."""

import math
from dataclasses import dataclass

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt

from annsim.data.dataset import Subset
from annsim.gui import theme
from annsim.gui.document import Document
from annsim.gui.views.plot import PlotView, round_ticks
from annsim.i18n import N_, _
from annsim.project.project import Project

SMALLEST_DRAWN = 1e-32  # an error of exactly 0 has no logarithm
MOST_SEGMENTS = 240


@dataclass(frozen=True)
class Curves:
    by_subset: dict[int, tuple[np.ndarray, np.ndarray]]  # epochs, and log10 of the error
    project: Project


def thinned(epochs: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fewer points with the same outline: the ends, and each short stretch's lowest and highest."""
    width = math.ceil(2 * values.size / MOST_SEGMENTS)
    if width <= 2:
        return epochs, values
    stretches = np.pad(values, (0, -values.size % width), mode="edge").reshape(-1, width)
    starts = np.arange(0, values.size, width)
    extremes = [starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1)]
    kept = np.unique(np.concatenate([[0, values.size - 1], *extremes]))
    return epochs[kept], values[kept]


def log_curve(project: Project, series: str) -> tuple[np.ndarray, np.ndarray]:
    assert project.run is not None
    epochs, values = project.run.history.curve(series)
    known = np.isfinite(values)
    return thinned(epochs[known], np.log10(np.maximum(values[known], SMALLEST_DRAWN)))


class ErrorCurve(PlotView):
    name = "error"
    title = N_("Error")
    order = 10

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        colours = theme.current()
        self.plot.left.in_decades = self.plot.bottom.in_whole_numbers = True
        self.plot.name_axes(_("epoch"))
        self.curves = {s: self.plot.add_curve(colours.subsets[s]) for s in reversed(Subset)}
        self._goal = self._marker(0, colours.alarm, _("goal"), 0.06)
        self._kept = self._marker(90, colours.validation, _("kept"), 0.94)

    def _marker(
        self, angle: int, colour: str, text: str, position: float
    ) -> pyqtgraph.InfiniteLine:
        pen = pyqtgraph.mkPen(colour, style=Qt.PenStyle.DashLine)
        options = {"color": colour, "position": position}
        line = pyqtgraph.InfiniteLine(angle=angle, pen=pen, label=text, labelOpts=options)
        line.label.setFont(theme.font(theme.current().small))
        line.hide()
        self.plot.addItem(line)
        return line

    @classmethod
    def applies(cls, project: Project) -> bool:
        return True

    def work_out(self, project: Project) -> Curves:
        run = project.run
        recorded = [subset for subset in Subset if run and run.history.has(subset.name)]
        return Curves({subset: log_curve(project, subset.name) for subset in recorded}, project)

    def draw(self, picture: Curves) -> None:
        project, nothing = picture.project, (np.zeros(0), np.zeros(0))
        for subset, curve in self.curves.items():
            curve.setData(*picture.by_subset.get(subset, nothing))
        levels = [
            level
            for _epochs, values in picture.by_subset.values()
            for level in (values.min(), values.max())
        ]
        goal = project.stage.stop.goal
        self._goal.setVisible(goal > 0)
        if goal > 0:
            self._goal.setValue(math.log10(goal))
            levels.append(math.log10(goal))
        self._kept.setVisible(project.kept_epoch != project.epoch)
        self._kept.setValue(project.kept_epoch)

        # The axes grow in round steps, so they hold still for most frames.
        low, high = math.floor(min(levels, default=-3)), math.ceil(max(levels, default=0))
        ticks = round_ticks(0, max(project.epoch, 10), 7)
        last_epoch = ticks[-1] if ticks[-1] >= project.epoch else ticks[-1] + ticks[1]
        self.plot.show_range((0, last_epoch), (low, max(high, low + 1)), padding=0.01)
        self.plot.show_hint(
            "" if project.run else _("The error appears here once you press Train.")
        )
        self.show_subsets(picture.by_subset)
        measure = project.stage.rule.measure_title
        is_scaled = project.data is not None and project.data.scales_targets
        self.caption.setText(
            _("{measure}, in scaled units").format(measure=measure) if is_scaled else measure
        )
