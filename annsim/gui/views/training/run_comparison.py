"""Runs compared: their curves on one axis, by epoch or by time, over a table of results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from annsim.analysis.scores.mistakes import error_per_mistake
from annsim.analysis.scores.run_comparison import RunSummary, headings, run_summaries, seconds_at
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.formatting import short_number
from annsim.gui.jobs.jobs import Queue
from annsim.gui.plots.chart import figure_of_chart
from annsim.gui.plots.error_plot import (
    Curve,
    ErrorPlot,
    Line,
    count_caption,
    error_curve,
    measure_caption,
)
from annsim.gui.plots.figure import copy_figure
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.training.run_table import RunTable, name_style, run_colour
from annsim.gui.widgets.basic import ComboBox, ShortLabel, button, column, row
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _
from annsim.project.project import Project
from annsim.project.runs import past_runs
from annsim.project.runs.goal import goal_in_run_units
from annsim.project.values.run_state import PastRun
from annsim.project.values.study import Chart
from annsim.studies.response import line

SERIES = ("training", "validation")
MOST_ROWS_IN_SIGHT = 7


@dataclass(frozen=True)
class RunCurves:
    """A run's summary and curves, as a comparison shows them."""

    summary: RunSummary
    colour: str
    reason: str  # why its errors cannot be compared with the others'
    curves: dict[tuple[str, str], Curve]  # by series, and by "epoch" or "time"
    per_mistake: float | None  # the training error of one mistake, if the curves are counts


def curves_of_runs(
    runs: Sequence[Project | PastRun],
    colours: Sequence[str],
    reasons: Sequence[str],
    data: Dataset | None,
) -> list[RunCurves]:
    """The summary and curves of each run. This touches no widget, so it can run in a job.

    `reasons` says of each run why its errors cannot be compared, or is "" if they can. The
    curves are counts of mistakes if those of all the comparable runs can be.
    """
    comparable = [each for each, reason in zip(runs, reasons, strict=True) if not reason]
    is_counted = all(error_per_mistake(each, data) for each in comparable)
    found = []
    for each, summary, colour, reason in zip(
        runs, run_summaries(runs), colours, reasons, strict=True
    ):
        curves = {}
        if each.run is not None and not reason:
            for series in SERIES:
                unit = error_per_mistake(each, data, Subset[series]) if is_counted else None
                curves[series, "epoch"] = epochs, levels = error_curve(each.run, series, unit)
                curves[series, "time"] = seconds_at(each.run, epochs), levels
        if reason:
            summary = replace(summary, error=None, validation=None, free_run=None)
        per_mistake = error_per_mistake(each, data) if is_counted and not reason else None
        found.append(RunCurves(summary, colour, reason, curves, per_mistake))
    return found


def restore(document: Document, past: PastRun) -> None:
    """Make a past run the present run, and say so if its weights could not be restored."""
    document.training.pause()
    is_whole = past_runs.has_same_data(document.project, past)
    if document.edit(_("Restore a run"), partial(past_runs.restore, past=past)) and not is_whole:
        document.told.emit(
            _("That run had other data, so its network and settings are back but not its weights.")
        )


class RunComparison(QWidget):
    """A plot of several runs' errors, above a table of their results."""

    picked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.runs: Sequence[RunCurves] = ()
        self._goal = 0.0
        self._per_mistake: float | None = None
        self.plot, self.table, self._caption = ErrorPlot(), RunTable(), ShortLabel(look="caption")
        self.series, self.axis = ComboBox(_("Which error")), ComboBox(_("Compare by"))
        self.series.addItem(_("training rows"), "training")
        self.series.addItem(_("validation rows"), "validation")
        self.axis.addItem(_("by epoch"), "epoch")
        self.axis.addItem(_("by time"), "time")
        for choice in (self.series, self.axis):
            choice.setSizeAdjustPolicy(ComboBox.SizeAdjustPolicy.AdjustToContents)
            choice.currentIndexChanged.connect(self._draw)
        self.table.picked.connect(self._draw)
        self.table.picked.connect(self.picked)
        self.copier = button(_("Copy picture"), self._copy, "small")
        self.copier.setEnabled(False)  # until there is a curve
        self.table_copier = button(_("Copy table"), self.table.copy_all, "small")
        controls = self.series, self.axis, self.copier, self.table_copier
        layout = column(row(self._caption, None, *controls))
        layout.addWidget(self.plot, 1)
        layout.addWidget(self.table)
        self.setLayout(layout)

    def show_runs(self, shown: Sequence[RunCurves], project: Project) -> None:
        """Show the runs. `project` gives the error measure and the goal."""
        stage = project.recipe[-1]
        self.runs, measure = shown, stage.rule.measure.title
        goal = goal_in_run_units(project, stage) if stage.goal_series == "training" else None
        self._goal = goal or 0
        self._per_mistake = next((each.per_mistake for each in shown if each.per_mistake), None)
        self._caption.setText(
            count_caption(project.network)
            if self._per_mistake
            else measure_caption(stage.rule, project.data)
        )
        is_validated = any(entrant.summary.validation is not None for entrant in shown)
        self.series.setVisible(is_validated)
        texts, styles = [], []
        for entrant in shown:
            result = entrant.summary
            errors = entrant.reason or short_number(result.error), short_number(result.validation)
            effort = (
                f"{result.epochs:,}",
                f"{result.seconds:.{3 if result.seconds >= 0.01 else 5}f}",
            )
            cells = [result.name, *effort, *errors, result.stop_title]
            cells.append(short_number(result.free_run))
            if not (entrant.curves or entrant.reason):  # it has yet to start
                cells[1:] = "–" * len(cells[1:])
            texts.append(cells)
            styles.append(name_style(None if entrant.reason else entrant.colour, result.name))
        has_free_runs = any(entrant.summary.free_run is not None for entrant in shown)
        self.table.show_runs(headings(measure)[: None if has_free_runs else -1], texts, styles)
        self.table.setColumnHidden(4, not is_validated)
        self.table.setFixedHeight(self.table.height_for(MOST_ROWS_IN_SIGHT) + 6)
        self._draw()

    def _key(self) -> tuple[str, str]:
        """The chosen series and axis, which is a key of `RunCurves.curves`."""
        series = self.series.currentData() if not self.series.isHidden() else SERIES[0]
        return series, self.axis.currentData()

    def _copy(self) -> None:
        """Copy the plot as a figure, with a legend in place of the table."""
        key, is_log = self._key(), self._per_mistake is None
        curves = [(r.summary.name, *r.curves[key]) for r in self.runs if key in r.curves]
        chart = Chart(
            kind="curves",
            title=self.window().windowTitle(),
            x_title=_("epoch") if key[1] == "epoch" else _("seconds of training"),
            y_title=self._caption.text(),
            log_y=is_log,
            series=tuple(
                line(name, x, 10**levels if is_log else levels) for name, x, levels in curves
            ),
        )
        copy_figure(figure_of_chart(chart))

    def _draw(self) -> None:
        key, picked = self._key(), self.table.picked_rows()
        lines = [
            Line(entrant.curves[key], entrant.colour, place in picked)
            for place, entrant in enumerate(self.runs)
            if key in entrant.curves
        ]
        self.copier.setEnabled(bool(lines))
        is_by_epoch = key[1] == "epoch"
        self.plot.bottom.in_whole_numbers = is_by_epoch
        self.plot.name_axes(_("epoch") if is_by_epoch else _("seconds of training"))
        self.plot.show_lines(lines, width=2)
        goal = self._goal if key[0] == "training" else 0
        self.plot.show_all([], goal, 10 if is_by_epoch else 0.001, self._per_mistake)


class ComparingDialog(QDialog):
    """A dialog around a `RunComparison`, from which a run can be restored."""

    def __init__(self, parent: QWidget, document: Document, title: str) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.document, self.comparison = document, RunComparison()
        self.restorer = button(_("Restore this run"), self._restore)
        self.closer = button(_("Close"), self.reject)
        self.restorer.setEnabled(False)
        self.comparison.picked.connect(self.follow_choice)
        self.comparison.table.doubleClicked.connect(self._restore)
        data = document.project.data
        n_digits = 162 if data and data.is_sequence else 146  # with the column of free runs
        wanted = QSize(digits_width(n_digits), 50 * theme.current().normal)
        self.resize(parent.size().boundedTo(wanted) * 0.95)

    def run_in(self, place: int) -> PastRun | None:
        """The run that a row of the table stands for, if it can be restored."""
        raise NotImplementedError

    def _chosen(self) -> PastRun | None:
        picked = self.comparison.table.picked_rows()
        return self.run_in(picked[0]) if picked else None

    def follow_choice(self) -> None:
        """Enable Restore if the selected run can be restored."""
        self.restorer.setEnabled(self._chosen() is not None)

    def _restore(self) -> None:
        if (past := self._chosen()) is not None:
            self.accept()
            restore(self.document, past)


class CompareDialog(ComparingDialog):
    """Compares the present run with the past runs."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, document, _("Compare runs"))
        document.training.pause()
        project = document.full_project
        own, past = [project] if project.run else [], project.past_runs[::-1]
        self._runs: list[Project | PastRun] = [*own, *past]
        colours = [theme.current().accent for _run in own] + [run_colour(p.number) for p in past]

        def compute() -> list[RunCurves]:
            reasons = [past_runs.why_not_comparable(project, each) for each in past]
            return curves_of_runs(self._runs, colours, [""] * len(own) + reasons, project.data)

        show = partial(self.comparison.show_runs, project=project)
        document.jobs.start(compute, show, queue=Queue.PICTURES, owner=self)
        self.setLayout(column(self.comparison, 4, row(None, self.restorer, self.closer), margin=16))

    def run_in(self, place: int) -> PastRun | None:
        run = self._runs[place]
        return run if isinstance(run, PastRun) else None
