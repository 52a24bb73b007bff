"""A card that holds one chart of a sequence."""

from functools import partial

from annsim.analysis.sequences.chart import SequenceChart
from annsim.gui.files.figures import FigureCommands
from annsim.gui.pages.results.card import Commands, ResultCard, figure_commands
from annsim.gui.plots.sequence_plot import SequencePlot
from annsim.i18n import _


class ChartCard(ResultCard):
    """A chart under its title and remark, which can be copied or saved."""

    def __init__(self, title: str, figures: FigureCommands) -> None:
        self.plots, self._figures = SequencePlot(), figures
        super().__init__(title, "", self.plots, self._menu_commands)
        self.show_chart(None)

    def show_chart(self, chart: SequenceChart | None) -> None:
        if chart is not None:
            self.title.setText(chart.title.upper())
        self.remark.setText(chart.remark if chart else "")
        self.more.setEnabled(chart is not None)
        self.plots.show_chart(chart)

    def _menu_commands(self) -> Commands:
        chart = self.plots.chart
        assert chart is not None
        save = partial(self._figures.save_rows, chart.title, chart.rows)
        return {**figure_commands(self._figures, self.plots.figure()), _("Save data as CSV…"): save}
