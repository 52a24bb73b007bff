"""The Back-tests tab of a series: some of its back-test runs over the data, and its seasons."""

import numpy as np
from PySide6.QtWidgets import QWidget

from annsim.analysis.sequences.season_charts import season_charts
from annsim.analysis.sequences.time_scale import series_titles
from annsim.gui.files.figures import FigureCommands
from annsim.gui.pages.results.card import GAP
from annsim.gui.pages.results.findings import FindingsFollower
from annsim.gui.pages.results.sequences.chart_card import ChartCard
from annsim.gui.widgets.basic import boxed, column, row
from annsim.gui.widgets.controls import SmallChoice
from annsim.i18n import _

MOST_SEASONS = 3
MOST_RUNS_IN_SIGHT = 15


class BackTestsTab(QWidget):
    """Shows one series at a time."""

    def __init__(self, figures: FigureCommands, findings: FindingsFollower) -> None:
        super().__init__()
        self._findings, self.runs = findings, ChartCard(_("Back-tests"), figures)
        self.series = SmallChoice(_("Series"), 10)
        self.series.activated.connect(self._follow)
        self.runs.add_controls(self.series)
        self.seasons = [ChartCard(_("Season"), figures) for _place in range(MOST_SEASONS)]
        self._below = boxed(row(*self.seasons, spacing=GAP))
        layout = column(self.runs, self._below, spacing=GAP)
        layout.setStretch(0, 3)
        layout.setStretch(1, 2)
        self.setLayout(layout)
        findings.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        found, results = self._findings.found, self._findings.free_runs
        if found is None or results is None or (scale := results.runs.scale) is None:
            self.runs.show_chart(None)
            self.runs.remark.setText(_("There is no model to score yet"))
            self._below.hide()
            return
        self.series.offer(series_titles(scale.names))
        self.series.setVisible(self.series.count() > 1)
        series = self.series.currentIndex()
        x = scale.x[np.flatnonzero(scale.series == series)]
        x = x[-max(MOST_RUNS_IN_SIGHT * results.scores.horizon, 200) :]
        self.runs.plots.zoom = None
        self.runs.show_chart(results.runs.but(x_range=(x[0], x[-1]) if x.size > 1 else None))
        charts = season_charts(found.project.dataset.table, results.scores.target, series)
        self._below.setVisible(bool(charts))
        for place, card in enumerate(self.seasons):
            card.setVisible(place < len(charts))
            card.show_chart(charts[place] if place < len(charts) else None)
