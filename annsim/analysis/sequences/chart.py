"""`SequenceChart`: curves over time or over some other axis, with any inputs under them."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field

from annsim.analysis.sequences.time_scale import Ticks, TimeScale
from annsim.data.cells import Cell
from annsim.data.column import Column
from annsim.data.sequences.timeline import Timeline
from annsim.i18n import _
from annsim.value import Integers, Numbers, Value

MOST_DOTTED = 30  # points of a curve that are each marked

# What a curve stands for, which gives it the same colour in every chart.
TraceLook = Literal[
    "measured",
    "model",
    "linear",
    "mean",
    "last_value",
    "last_season",
    "training",
    "validation",
    "test",
    "other",
]


class ChartTrace(Value):
    """One curve, whose x ascends. Its line is broken at a missing y, and between its `parts`."""

    name: str = ""  # in the legend
    column: str = ""  # the name of the input that it draws, if it draws one
    look: TraceLook = "model"
    x: Numbers
    y: Numbers
    parts: Integers | None = None  # for each point, the number of its stretch or its run
    low: Numbers | None = None  # this and the next are the edges of a band
    high: Numbers | None = None
    has_dots: bool = False
    is_limit: bool = False  # a thin dashed line, which is no part of the chart's data
    is_held: bool = False  # whether each value lasts until the next, as an input's does
    sets_range: bool = True  # if not, a wild value is drawn at the edge of the plot


class SequenceChart(Value):
    """Some curves on one pair of axes."""

    title: str
    remark: str = ""  # a few words on how to read it
    x_title: str
    y_title: str
    traces: tuple[ChartTrace, ...] = Field(min_length=1)
    inputs: tuple[ChartTrace, ...] = ()  # the first few are drawn under those, each in a strip
    scale: TimeScale | None = None  # if x is time
    x_labels: tuple[str, ...] = ()  # if x is 0, 1, … and each has a name
    x_range: tuple[float, float] | None = None  # what is in sight at first, if not everything
    starts_at_zero: bool = False  # whether the y axis does

    def ticks(self, low: float, high: float, most: int) -> Ticks:
        """At most about `most` labelled positions in a range, or [] where numbers will do."""
        if self.scale is not None:
            return self.scale.ticks(low, high, most)
        named = [(float(at), label) for at, label in enumerate(self.x_labels)]
        return named[:: math.ceil(len(named) / most) or 1]

    def rows(self) -> Iterator[list[Cell]]:
        """The named curves as a table under its headings, with a row for each x."""
        traces = [each for each in (*self.traces, *self.inputs) if not each.is_limit]
        x = np.unique(np.concatenate([each.x for each in traces]))
        numbers = np.full((x.size, len(traces)), np.nan)
        for place, trace in enumerate(traces):
            numbers[np.searchsorted(x, trace.x), place] = trace.y
        yield [self.x_title or self.title, *(each.name or self.y_title for each in traces)]
        for at, values in zip(x.tolist(), numbers.tolist(), strict=True):
            yield [self._label(at), *(value if np.isfinite(value) else None for value in values)]

    def _label(self, x: float) -> Cell:
        if self.x_labels:
            return self.x_labels[int(x)]
        if self.scale is None or self.scale.clock is None:
            return x
        return self.scale.clock.text_at(int(np.searchsorted(self.scale.x, x)))


def along(timeline: Timeline, by_slot: np.ndarray, name: str, look: TraceLook) -> ChartTrace:
    """A curve with a value for each slot. Only measured values set the range of its axis."""
    x, is_measured = TimeScale.of(timeline).x, look == "measured"
    return ChartTrace(
        name=name, look=look, x=x, y=by_slot, parts=timeline.stretches, sets_range=is_measured
    )


def over_time(
    title: str,
    timeline: Timeline,
    target: Column,
    estimates: list[ChartTrace],
    inputs: list[Column],
) -> SequenceChart:
    """The chart of a measured target and some estimates of it, over its numeric inputs."""
    scale, numeric = TimeScale.of(timeline), [each for each in inputs if not each.is_text]
    strips = [
        along(timeline, timeline.by_slot(each.values), each.title, "measured").but(
            column=each.name, is_held=True
        )
        for each in numeric
    ]
    return SequenceChart(
        title=title,
        x_title=scale.title,
        y_title=target.title,
        traces=(
            along(timeline, timeline.by_slot(target.values), _("measured"), "measured"),
            *estimates,
        ),
        inputs=tuple(strips),
        scale=scale,
    )
