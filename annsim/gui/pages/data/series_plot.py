"""A sequence over time, under the table: as it was measured, and as its steps leave it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QWidget

from annsim.analysis.sequences.chart import SequenceChart, along, over_time
from annsim.analysis.sequences.time_scale import series_titles
from annsim.data.column import Column
from annsim.data.steps.transforms import TRANSFORMS
from annsim.data.table import Table
from annsim.gui.plots.sequence_plot import SequencePlot
from annsim.gui.widgets.basic import button, column, row, tip
from annsim.gui.widgets.controls import SmallChoice, Switch
from annsim.i18n import N_, _

STAGES = {"measured": N_("As measured"), "season": N_("Season"), "learned": N_("As learned")}
MOST_INPUTS, MOST_SERIES_LISTED = 2, 200


def series_targets(table: Table) -> list[Column]:
    """The targets that can be drawn over time."""
    is_drawn = table.is_sequence and table.n_rows > 1
    return [each for each in table.targets if is_drawn and not each.is_text]


def stage_chart(table: Table, target: Column, stage: str) -> SequenceChart:
    """The chart of a target at one of the `STAGES` on its way to the network."""
    timeline, (_column, steps, values) = table.timeline, table.signals[target.name]
    inputs = [each for each in table.columns if each.role == "input" and not each.is_text]
    target = target.but(values=values[timeline.slots])
    chart = over_time(_("Over time"), timeline, target, [], inputs[:MOST_INPUTS])
    if stage == "season":
        factors, offsets = steps.season_at(timeline)
        if all(season.is_multiplicative for season in steps.seasons):
            title, values = _("seasonal factor"), factors
        else:
            title, values = _("seasonal offset"), offsets
    elif stage == "learned":
        steps = replace(steps, transform=target.transform)
        levels = steps.levels(values, timeline) if steps else _transformed(target, values)
        title, values = steps.notation(target.name), steps.learned(levels, timeline)
    else:
        return chart
    trace = along(timeline, values, "", "model").but(sets_range=True)
    return chart.but(y_title=title, traces=(trace,), inputs=())


def _transformed(target: Column, values: np.ndarray) -> np.ndarray:
    return TRANSFORMS[target.transform].forward(values) if target.transform else values


class SeriesPlot(QWidget):
    """Draws one target of a sequence, of all its series or of one."""

    def __init__(self, ask_for_steps: Callable[[], object], close: Callable[[], object]) -> None:
        super().__init__()
        self._table: Table | None = None
        self.target, self.series = SmallChoice(_("Target"), 12), SmallChoice(_("Series"), 12)
        self.stage, self.plot = Switch({}), SequencePlot(has_legend=False)
        self.steps_link = button(_("Season, scale and horizon…"), ask_for_steps, "link")
        self.steps_link.setProperty("small", True)
        self.closer = button("×", close, "icon")
        self.closer.setAccessibleName(_("Close"))
        self.closer.setToolTip(tip(_("Close")))
        top = row(self.target, self.series, self.stage, None, self.steps_link, self.closer)
        layout = column(top, spacing=2, margin=8)
        layout.addWidget(self.plot, 1)
        self.setLayout(layout)
        for signal in self.target.activated, self.series.activated, self.stage.switched:
            signal.connect(self._redraw)

    def show_table(self, table: Table) -> None:
        """Draw a table that has `series_targets`."""
        self._table, names = table, series_titles(table.timeline.names)[:MOST_SERIES_LISTED]
        self.target.offer([each.name for each in series_targets(table)])
        self.target.setVisible(self.target.count() > 1)
        self.series.offer([_("All series"), *names])
        self.series.setVisible(len(names) > 1)
        self._redraw()

    def _redraw(self) -> None:
        assert self._table is not None
        table, target = self._table, series_targets(self._table)[self.target.currentIndex()]
        steps = table.series_steps(target)
        has_stage = {"season": steps.seasons, "learned": steps or target.transform}
        self.stage.offer({name: _(text) for name, text in STAGES.items() if has_stage.get(name, 1)})
        self.stage.setVisible(len(self.stage.buttons) > 1)
        chart = stage_chart(table, target, self.stage.chosen)
        if self.series.currentIndex() > 0:
            x = chart.traces[0].x[table.timeline.series == self.series.currentIndex() - 1]
            chart = chart.but(x_range=(float(x[0]), float(max(x[-1], x[0] + 1))))
        self.plot.zoom = None
        self.plot.show_chart(chart)
