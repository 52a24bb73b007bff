"""The error at each epoch, on a logarithmic axis, over that of the past runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from annsim.data.cells import Cell
from annsim.data.dataset import SUBSET_TITLES, Subset
from annsim.gui import theme
from annsim.gui.document import Document
from annsim.gui.panels.run_list import Listing, RunList, listing_of
from annsim.gui.views.base import View
from annsim.gui.views.error_plot import SMALLEST_DRAWN as SMALLEST_DRAWN
from annsim.gui.views.error_plot import Curve, ErrorPlot, log_curve
from annsim.gui.views.error_plot import thinned as thinned
from annsim.gui.views.plot import Key
from annsim.gui.widgets import ShortLabel, column, row
from annsim.i18n import N_, _
from annsim.project.project import Project
from annsim.rules.base import GOAL_TITLES


@dataclass(frozen=True)
class Curves:
    by_subset: dict[Subset, Curve]
    project: Project  # with its whole run
    rewound_to: int | None
    listing: Listing
    accuracy: Curve | None  # what the goal is compared with, where that is not the error


class ErrorCurve(View):
    name = "error"
    title = N_("Error")
    order = 10

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        colours = theme.current()
        self.plot, self.caption, self.key = ErrorPlot(), ShortLabel(look="caption"), Key()
        self.curves = {s: self.plot.add_curve(colours.subsets[s]) for s in reversed(Subset)}
        self.accuracy = self.plot.add_curve(colours.alarm, width=1.5)
        self._kept = self.plot.add_marker(90, colours.validation, _("kept"), 0.94)
        self.cursor_line = self.plot.add_marker(90, colours.text, _("rewound"), 0.8)
        self.runs = RunList(document)
        self.runs.lines_changed.connect(self.feed.refresh)
        document.state_changed.connect(self.feed.refresh)  # a branch may show the same project
        self.key.setMinimumWidth(1)
        top_row = row(self.caption, None, self.key)
        top_row.setContentsMargins(6, 0, 14, 0)
        layout = row(spacing=0)
        layout.addLayout(column(top_row, self.plot, spacing=0), 3)
        layout.addWidget(self.runs, 2)
        self.setLayout(layout)

    @classmethod
    def applies(cls, project: Project) -> bool:
        return project.stage.rule.measure != "energy"  # which can be negative, and has its own view

    def work_out(self, project: Project) -> Curves:
        whole = self.document.whole if self.document.is_rewound else project
        is_rewound = project.position != whole.position
        run = whole.run
        curves = {s: log_curve(run, s.name) for s in Subset if run and run.history.has(s.name)}
        listing = listing_of(whole, self.runs.listing)
        series = whole.stage.goal_series
        accuracy = log_curve(run, series) if run and series != "training" else None
        return Curves(curves, whole, project.epoch if is_rewound else None, listing, accuracy)

    def draw(self, picture: Curves) -> None:
        project = picture.project
        for subset, curve in self.curves.items():
            curve.setData(*picture.by_subset.get(subset, ([], [])))
        self.runs.show_runs(picture.listing, project)
        self.plot.show_lines(self.runs.lines, width=1.5)
        accuracy = [picture.accuracy] if picture.accuracy else []
        self.accuracy.setData(*picture.accuracy or ([], []))
        self.plot.show_all([*picture.by_subset.values(), *accuracy], project.stage.stop.goal)
        self._kept.setVisible(project.kept_epoch != project.epoch)
        self._kept.setValue(project.kept_epoch)
        self.cursor_line.setVisible(picture.rewound_to is not None)
        self.cursor_line.setValue(picture.rewound_to or 0)
        is_empty = project.run is None and not self.runs.lines
        self.plot.show_hint(_("The error appears here once you press Train.") if is_empty else "")
        colours = theme.current().subsets
        entries = [(colours[s], _(SUBSET_TITLES[s.name])) for s in picture.by_subset]
        if accuracy:
            entries.append((theme.current().alarm, _(GOAL_TITLES[project.stage.goal_series])))
        self.key.show_entries(entries)
        measure = project.stage.rule.measure_title
        is_scaled = project.data is not None and project.data.scales_targets
        self.caption.setText(
            _("{measure}, in scaled units").format(measure=measure) if is_scaled else measure
        )

    def rows(self, picture: Curves) -> Iterator[Sequence[Cell]]:
        listing, run = picture.listing, picture.project.run
        yield [_("Run"), _("Rows"), _("Epoch"), picture.project.stage.rule.measure_title]
        runs = [(listing.own_name, run)] if run else []
        runs += [(entry.name, entry.past.run) for entry in listing.entries if not entry.obstacle]
        for name, each in runs:
            for series in filter(each.history.has, SUBSET_TITLES):
                epochs, errors = each.history.curve(series)
                for epoch, error in zip(epochs.tolist(), errors.tolist(), strict=True):
                    yield [name, _(SUBSET_TITLES[series]), epoch, error]
