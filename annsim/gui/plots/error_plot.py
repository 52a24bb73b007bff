"""A plot of errors, on a logarithmic axis or as a count, for one run or for many."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph

from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.gui.plots.plot import Plot, epoch_range, plot_pen
from annsim.gui.system import theme
from annsim.i18n import _
from annsim.network.model import Network
from annsim.project.values.run_state import RunState
from annsim.rules.base import Rule

ZERO_LEVEL = -400.0  # stands for the logarithm of 0, so that the curve drops off the axis
MOST_SEGMENTS = 240
DECADES_OF_DIVERGENCE = 1  # how far a diverging run may stretch the axis

Curve = tuple[
    np.ndarray, np.ndarray
]  # epochs or seconds, and log10 of the error or a count of mistakes


@dataclass(frozen=True, eq=False)
class Line:
    """The curve of one run among several."""

    curve: Curve
    colour: str
    is_picked: bool = False


def thinned(epochs: np.ndarray, values: np.ndarray, most: int = MOST_SEGMENTS) -> Curve:
    """A curve with about `most` points and the same outline.

    It keeps the two ends, and the lowest and the highest point of each short stretch.
    """
    width = math.ceil(2 * values.size / max(most, 2))
    if width <= 2:
        return epochs, values
    stretches = np.pad(values, (0, -values.size % width), mode="edge").reshape(-1, width)
    starts = np.arange(0, values.size, width)
    extremes = [starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1)]
    kept = np.unique(np.concatenate([[0, values.size - 1], *extremes]))
    return epochs[kept], values[kept]


def error_curve(run: RunState, series: str, per_mistake: float | None = None) -> Curve:
    """One series of a run's history, thinned for drawing.

    It is the log10 of the error or, given the error `per_mistake`, the number of mistakes.
    """
    if not run.history.has(series):
        return np.zeros(0), np.zeros(0)
    epochs, values = run.history.curve(series)
    if per_mistake is None:
        return _log_of(epochs, values)
    known = np.isfinite(values)
    return thinned(epochs[known], np.rint(values[known] / per_mistake))


def recorded_curves(errors: Mapping[str, np.ndarray]) -> dict[Subset, Curve]:
    """The curves of MATLAB's training record, from its errors by the name of each subset."""
    given = {subset: errors[subset.name] for subset in Subset if subset.name in errors}
    return {subset: _log_of(np.arange(own.size), own) for subset, own in given.items()}


def _log_of(epochs: np.ndarray, values: np.ndarray) -> Curve:
    epochs, values = epochs[np.isfinite(values)], values[np.isfinite(values)]
    return thinned(epochs, np.log10(values, out=np.full(values.size, ZERO_LEVEL), where=values > 0))


def count_caption(network: Network) -> str:
    """What a count of mistakes is a count of."""
    return _("misclassified samples") if network.n_outputs == 1 else _("wrong outputs")


def measure_caption(rule: Rule, data: Dataset | None) -> str:
    """The name of the rule's error measure, with a note if it is in scaled units."""
    is_scaled = data is not None and data.scales_targets
    caption = _("{measure}, in scaled units") if is_scaled else "{measure}"
    # Textbooks minimise ½Σe², so the caption says that this is the whole sum.
    return caption.format(measure="SSE = Σe²" if rule.measure.name == "sse" else rule.measure.title)


class ErrorPlot(Plot):
    """A plot of errors on a logarithmic axis, or of counts of mistakes, with a line at the goal."""

    def __init__(self) -> None:
        super().__init__()
        self.left.in_decades = self.bottom.in_whole_numbers = True
        self.name_axes(_("epoch"))
        self.lines: Sequence[Line] = ()
        self._items: list[Any] = []
        self._goal = self.add_marker(0, theme.current().alarm, _("goal"), 0.02)

    def add_marker(
        self, angle: int, colour: str, text: str, position: float
    ) -> pyqtgraph.InfiniteLine:
        """Add a dashed, labelled line, hidden at first. `angle` is 0 or 90 degrees."""
        pen = plot_pen(colour, dashed=True)
        # The label hangs from its top or stands by its left edge, so that none of it is cut off.
        anchors = [(0, 0), (1, 0)] if angle else [(0, 0), (0, 1)]
        options = {"color": colour, "position": position, "anchors": anchors}
        line = pyqtgraph.InfiniteLine(angle=angle, pen=pen, label=text, labelOpts=options)
        line.label.setFont(theme.font(theme.current().small))
        line.hide()
        self.addItem(line)
        return line

    def show_lines(self, lines: Sequence[Line], width: float) -> None:
        """Draw other runs, behind any curves that have been added."""
        if lines is self.lines:
            return
        self.lines = lines
        while len(self._items) < len(lines):
            self._items.append(self.add_curve(theme.current().faint))
        for item in self._items[len(lines) :]:
            item.clear()
        for item, line in zip(self._items, lines, strict=False):
            pen = plot_pen(line.colour, width + 1.5 if line.is_picked else width)
            item.setData(*line.curve, pen=pen)
            item.setZValue(line.is_picked - 2)

    def show_all(
        self,
        own: Sequence[Curve],
        goal: float,
        least_width: float = 10,
        per_mistake: float | None = None,
    ) -> None:
        """Set the axes to show the goal, the other runs' lines and the curves in `own`.

        Give `per_mistake` if the curves are counts, as for `error_curve`.
        """
        own = [curve for curve in own if curve[0].size]
        others = [line.curve for line in self.lines if line.curve[0].size]
        self.left.in_decades, self.left.in_whole_numbers = per_mistake is None, True
        goals = [] if goal <= 0 else [goal / per_mistake if per_mistake else math.log10(goal)]
        self._goal.setVisible(bool(goals))
        self._goal.setValue(goals[0] if goals else 0)
        # The axes grow in round steps, so they hold still for most frames.
        reach = max((across[-1] for across, _values in (*own, *others)), default=0)
        if per_mistake is None:
            self.show_range(epoch_range(reach, least_width), _decades(own, others, goals), 0.01)
        else:
            most = max((counts.max() for _across, counts in (*own, *others)), default=0)
            self.show_range(epoch_range(reach, least_width), epoch_range(most, 4), 0.02)


def _decades(own: Sequence[Curve], others: Sequence[Curve], goals: list[float]) -> tuple[int, int]:
    """The range of a logarithmic axis that holds these curves and goals."""
    levels = [values.max() for _across, values in own] + goals
    levels += [min(values.max(), values[0] + DECADES_OF_DIVERGENCE) for _x, values in others]
    levels += [
        values.min(where=values > ZERO_LEVEL, initial=np.inf) for _x, values in (*own, *others)
    ]
    levels = [level for level in levels if ZERO_LEVEL + DECADES_OF_DIVERGENCE < level < np.inf]
    low, high = math.floor(min(levels, default=-3)), math.ceil(max(levels, default=0))
    return low, max(high, low + 1)
