"""The summary of a series' model: its forecast, over the errors that say how far to trust it."""

from typing import TYPE_CHECKING

from annsim.gui.pages.results.card import GAP
from annsim.gui.pages.results.findings import FindingsFollower
from annsim.gui.pages.results.sequences.chart_card import ChartCard
from annsim.gui.pages.results.sequences.forecast_cards import CHART_SHARE, ForecastCards
from annsim.gui.pages.results.sequences.summary import SequenceSummary
from annsim.gui.widgets.basic import column, row
from annsim.gui.widgets.controls import small_button
from annsim.i18n import _, ngettext

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow


class SeriesSummary(SequenceSummary):
    """The forecast and its numbers, over the scores, the models and the error by step ahead."""

    def __init__(self, window: "MainWindow", findings: FindingsFollower) -> None:
        super().__init__(window, findings, n_models=5)
        self.forecast = ForecastCards(window, findings)
        self.by_step = ChartCard(_("Error by step ahead"), window.figures)
        purpose = _("Choose and score the models on forecasts of this length")
        self.refitter = small_button("", purpose)
        self.refitter.clicked.connect(self._fit_for_steps)
        self.models.add_controls(self.refitter)
        for card in self.scores:
            card.setFixedHeight((self.compared.minimumHeight() - GAP) // 2)
        scores = row(column(*self.scores, spacing=GAP), self.compared, spacing=GAP)
        scores.setStretch(0, 2)
        scores.setStretch(1, 5)
        below = row(scores, self.by_step, spacing=GAP)
        below.setStretch(0, CHART_SHARE)
        below.setStretch(1, 1)
        layout = column(self.headline, self.forecast, below, spacing=GAP)
        layout.setStretchFactor(self.forecast, 1)
        self.setLayout(layout)
        findings.changed.connect(self._follow)
        self.forecast.drawn.connect(self._offer_refit)
        self._follow()

    def _follow(self) -> None:
        if (results := self._findings.free_runs) is not None:
            self.show_headline(results)
            self.show_scores(results.main_scores)
            self.show_models(results)
            self.by_step.show_chart(results.by_step)
        self._offer_refit()

    def _offer_refit(self) -> None:
        """Offer back-tests as long as the forecast, if the scores are of another length."""
        found, steps = self._findings.found, self.forecast.steps.value()
        table = found.project.model_table if found and self.forecast.found else None
        text = ngettext("Fit for {count:,} step", "Fit for {count:,} steps", steps)
        self.refitter.setText(text.format(count=steps))
        self.refitter.setVisible(table is not None and steps != table.horizon)

    def _fit_for_steps(self) -> None:
        self._window.fitting.fit(False, horizon=self.forecast.steps.value())
