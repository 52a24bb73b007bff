"""The charts of the seasons that a model takes out of a series."""

import numpy as np

from annsim.analysis.sequences.chart import MOST_DOTTED, ChartTrace, SequenceChart
from annsim.analysis.sequences.time_scale import TimeScale
from annsim.data.column import Column
from annsim.data.sequences.series_steps import pattern_at
from annsim.data.sequences.spacing import DAY, FIRST_WEEKDAY, HOUR, Spacing
from annsim.data.sequences.timeline import Timeline
from annsim.data.steps.kinds import Season
from annsim.data.table import Table
from annsim.data.unit_transforms import transformed_name
from annsim.i18n import _


def season_charts(table: Table, target: str, series: int = 0) -> list[SequenceChart]:
    """Each season of a target, over the last cycle of one series."""
    column = table.column(target)
    seasons = table.series_steps(column).seasons
    return [_season_chart(each, column, table.timeline, series) for each in seasons]


def _season_chart(season: Season, column: Column, timeline: Timeline, series: int) -> SequenceChart:
    cycle = np.flatnonzero(timeline.series == series)[-round(season.period) :]
    y, y_title = pattern_at(season, timeline)[cycle], column.title
    if season.is_multiplicative or column.transform == "log":
        y, y_title = 100 * np.expm1(y), _("% above the trend")
    elif column.transform:
        y_title = transformed_name(column.name, column.transform)
    scale = TimeScale.of(timeline)
    x, x_title = scale.x[cycle], scale.title
    names, first = _names_in_cycle(timeline.spacing, season.period)
    if names:
        x, order = np.unique((timeline.times[cycle] + first) % len(names), return_index=True)
        y, x_title = y[order], ""
    trend = ChartTrace(look="measured", x=x[[0, -1]], y=np.zeros(2), is_limit=True)
    return SequenceChart(
        title=_("Season"),
        remark=_("a cycle of {period:.4g} steps, around the trend").format(period=season.period),
        x_title=x_title,
        y_title=y_title,
        traces=(ChartTrace(x=x, y=y, has_dots=x.size <= MOST_DOTTED), trend),
        scale=None if names else scale,
        x_labels=tuple(names),
    )


def _names_in_cycle(spacing: Spacing | None, period: float) -> tuple[list[str], int]:
    """The name of each step of a cycle, if the calendar has them, and which of them is time 0."""
    cycle = (spacing.unit, spacing.size, period) if spacing else None
    if cycle == ("month", 1, 12):
        return _("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec").split(), 0
    if cycle == ("month", 3, 4):
        return _("Q1 Q2 Q3 Q4").split(), 0
    if spacing and cycle == ("second", DAY, 7):
        return spacing.day_names, FIRST_WEEKDAY
    if spacing and cycle == ("weekday", 1, len(spacing.day_names)):
        return spacing.day_names, spacing.weekdays[:FIRST_WEEKDAY].count("1") % round(period)
    if cycle == ("second", HOUR, 24):
        return [f"{hour}:00" for hour in range(24)], 0
    return [], 0
