"""The charts of a series: its forecast and its seasons."""

import numpy as np

from annsim.analysis.sequences.chart import SequenceChart, Trace
from annsim.analysis.sequences.time_scale import TimeScale
from annsim.data.sequences.series_steps import pattern_at
from annsim.data.sequences.spacing import Spacing
from annsim.data.sequences.timeline import Timeline
from annsim.data.steps.kinds import Season
from annsim.data.table import Table
from annsim.data.unit_transforms import transformed_name
from annsim.i18n import _
from annsim.project.prediction.forecast import SeriesForecast

FEWEST_PAST, PAST_PER_STEP = 60, 5  # steps of history in sight, and for each step ahead
MOST_DOTTED = 30  # steps ahead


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
    measured = Trace(
        name=_("measured"),
        look="measured",
        x=scale.x[:n_known],
        y=past.values,
        parts=stretches[:n_known],
    )
    ahead = Trace(
        name=_("forecast"),
        x=scale.x[n_known - 1 :],
        y=continued(part.values),
        low=continued(part.low) if has_band else None,
        high=continued(part.high) if has_band else None,
        has_dots=n_steps <= MOST_DOTTED,
    )
    inputs = [
        Trace(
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


def season_charts(table: Table, target: str, series: int = 0) -> list[SequenceChart]:
    """Each season that the model takes out of a target, over the last cycle of one series."""
    column, timeline = table.column(target), table.timeline
    scale, slots = TimeScale.of(timeline), np.flatnonzero(timeline.series == series)
    charts = []
    for season in table.series_steps(column).seasons:
        cycle, pattern = slots[-round(season.period) :], pattern_at(season, timeline)
        is_share = season.is_multiplicative or column.transform == "ln"
        name = column.title if not column.transform else transformed_name(target, column.transform)
        x, y = scale.x[cycle], 100 * np.expm1(pattern[cycle]) if is_share else pattern[cycle]
        level = Trace(look="guide", x=x[[0, -1]], y=np.zeros(2))
        charts.append(
            SequenceChart(
                title=_("Season"),
                remark=_cycle_remark(season),
                x_title=scale.title,
                y_title=_("% above the trend") if is_share else name,
                traces=(Trace(x=x, y=y, has_dots=x.size <= MOST_DOTTED), level),
                scale=scale,
            )
        )
    return charts


def _cycle_remark(season: Season) -> str:
    return _("a cycle of {period:.4g} steps, around the trend").format(period=season.period)
