"""The charts of a series: its forecast and its seasons."""

import numpy as np

from annsim.analysis.sequences.chart import MOST_DOTTED, ChartTrace, SequenceChart
from annsim.analysis.sequences.time_scale import TimeScale
from annsim.data.sequences.spacing import Spacing
from annsim.data.sequences.timeline import Timeline
from annsim.data.table import Table
from annsim.i18n import _
from annsim.project.prediction.forecast import SeriesForecast

FEWEST_PAST, PAST_PER_STEP = 60, 5  # steps of history in sight, and for each step ahead


def forecast_chart(part: SeriesForecast, place: int, table: Table) -> SequenceChart:
    """One target's history and forecast. `table` is the model's own, for its spacing."""
    past, n_steps = part.history.targets[place], len(part.values)
    times = np.append(-part.ages, np.arange(1, n_steps + 1))
    stretches = np.cumsum(np.diff(times, prepend=times[0]) > 1)
    spacing = table.timeline.spacing
    timeline = Timeline(
        np.arange(times.size), np.zeros_like(times), stretches, times + _last_time(part, spacing)
    )
    scale = TimeScale.along(timeline, part.clock).but(spacing=spacing if part.clock else None)
    n_known = past.values.size

    def continued(values: np.ndarray) -> np.ndarray:
        return np.append(past.values[-1], values[:, place])

    has_band = np.isfinite(part.low[:, place]).any()
    measured = ChartTrace(
        name=_("measured"),
        look="measured",
        x=scale.x[:n_known],
        y=past.values,
        parts=stretches[:n_known],
    )
    ahead = ChartTrace(
        name=_("forecast"),
        x=scale.x[n_known - 1 :],
        y=continued(part.values),
        low=continued(part.low) if has_band else None,
        high=continued(part.high) if has_band else None,
        has_dots=n_steps <= MOST_DOTTED,
    )
    inputs = [
        ChartTrace(
            name=planned.title,
            look="measured",
            x=scale.x,
            y=np.append(part.history.column(planned.name).values, planned.values),
            parts=stretches,
            is_held=True,
        )
        for planned in part.inputs
        if not planned.is_text
    ]
    first = scale.x[max(n_known - max(FEWEST_PAST, PAST_PER_STEP * n_steps), 0)]
    return SequenceChart(
        title=_("Forecast"),
        x_title=scale.title,
        y_title=past.title,
        traces=(measured, ahead),
        inputs=tuple(inputs[:2]),
        scale=scale,
        x_range=(first, scale.x[-1] + 0.01 * (scale.x[-1] - first)),
    )


def _last_time(part: SeriesForecast, spacing: Spacing | None) -> int:
    """The time of the last measured step, counted as a timeline counts it."""
    if part.clock is None:
        return 0
    return int(Timeline.of([part.clock.but(role="ignored")], spacing).times[-1]) - len(part.values)
