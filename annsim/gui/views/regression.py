"""Predicted against actual. A perfect model puts every point on the diagonal."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from annsim.analysis.metrics import Comparison, compare, regression_scores
from annsim.data.cells import Cell
from annsim.data.coding import NumberCoding
from annsim.data.dataset import SUBSET_TITLES, Subset
from annsim.gui import theme
from annsim.gui.document import Document
from annsim.gui.views.base import predicts
from annsim.gui.views.controls import small_button
from annsim.gui.views.plot import Plot, some_rows
from annsim.gui.views.square import SquareView
from annsim.gui.views.target_choice import SubsetChoice, TargetChoice, title_of
from annsim.gui.widgets import figure, label
from annsim.i18n import N_, _
from annsim.project.project import Project


@dataclass(frozen=True)
class Agreement:
    comparison: Comparison
    names: tuple[str, str]  # of the axes
    ends: np.ndarray  # of both
    correlations: dict[Subset, float | None]
    lines: dict[Subset, np.ndarray]  # each panel's slope and intercept; empty without panels
    epoch: int


def _best_line(part: Comparison) -> np.ndarray:
    actual, predicted = part.actual, part.predicted
    with np.errstate(all="ignore"):  # NaN, and so no line, if the actual values are all alike
        slope = np.mean((actual - actual.mean()) * (predicted - predicted.mean())) / actual.var()
        return np.array([slope, predicted.mean() - slope * actual.mean()])


class Panel(Plot):
    """One subset by itself."""

    def __init__(self, subset: Subset) -> None:
        super().__init__()
        colours, self._subset = theme.current(), subset
        self._diagonal = self.add_curve(colours.muted, 1, dashed=True)
        self.points = self.add_points(colours.subsets[subset])
        self.line = self.add_curve(colours.text, 1)
        self.setMinimumWidth(90)

    def show_agreement(self, picture: Agreement) -> None:
        whole, ends = picture.comparison, picture.ends
        rows = np.flatnonzero(whole.subsets == self._subset)
        rows = rows[some_rows(rows.size)]
        self.points.place(whole.actual[rows], np.clip(whole.predicted[rows], *ends))
        self._diagonal.setData(ends, ends)
        self.line.setData(ends, np.polyval(picture.lines[self._subset], ends), connect="finite")
        self.name_axes(*picture.names)
        self.show_range(ends, ends)


class Regression(SquareView):
    name = "regression"
    title = N_("Regression")
    help = N_(
        "Each row's prediction against its actual value; a perfect model puts every point on the "
        "diagonal. R is their correlation. Panels gives each subset a plot of its own, with the "
        "straight line that fits its points best."
    )
    order = 30
    shows_fit = True

    def __init__(self, document: Document) -> None:
        super().__init__(document, side_width=8)
        colours = theme.current()
        self._diagonal = self.plot.add_curve(colours.muted, 1, dashed=True)
        self.points = [self.plot.add_points(colour) for colour in colours.subsets]
        self._target, self.subset = TargetChoice(self, NumberCoding), SubsetChoice(self)
        self._scores = [label(look="caption") for _subset in Subset]
        for score, colour in zip(self._scores, colours.subsets, strict=True):
            score.setStyleSheet(f"color: {colour}")
        self.in_panels = small_button(_("Panels"), _("Give each subset a plot"), checkable=True)
        self.in_panels.toggled.connect(self._switch_panels)
        self.panels: dict[Subset, Panel] = {}  # made when they are first wanted
        self._has_panels = False  # a copy that can be read off the window's thread
        for part in (self._target, self.subset, *self._scores, self.in_panels):
            self.side.addWidget(part)
        self.may_stack = False  # its scores would not go on one strip
        self.side.setSpacing(2)
        self.side.addStretch(1)

    @classmethod
    def applies(cls, project: Project) -> bool:
        return predicts(project, NumberCoding)

    def _switch_panels(self, is_on: bool) -> None:
        self._has_panels = is_on
        for subset in Subset if not self.panels else ():
            panel = self.panels[subset] = Panel(subset)
            self.across.insertWidget(1 + subset, panel, 1000)
        self.feed.refresh()

    def keep_in_proportion(self) -> None:
        shown = [panel for panel in self.panels.values() if not panel.isHidden()]
        room = self.width() - self.side.geometry().width() - 12
        for panel in shown:
            panel.keep_in_proportion(room / len(shown), self.height())
        super().keep_in_proportion()

    def work_out(self, project: Project) -> Agreement:
        weights, epoch = project.shown_model
        whole = self._target.pick(compare(project, weights))
        low, high = whole.actual.min(), whole.actual.max()
        if project.run is not None and project.run.is_finished:
            # A result shows its points where they are. During a run the axes hold still instead.
            near = whole.predicted[abs(whole.predicted - (low + high) / 2) <= high - low]
            low, high = near.min(initial=low), near.max(initial=high)
        margin = 0.08 * (high - low) or 1.0
        part, _title = self.subset.pick(whole)
        correlations = {
            subset: regression_scores(part.actual[rows], part.predicted[rows])["r"]
            for subset in Subset
            if (rows := part.subsets == subset).any()
        }
        lines = {
            s: _best_line(part.only(part.subsets == s)) for s in correlations if self._has_panels
        }
        names = _("actual {name}").format(name=title_of(project, part)), _("predicted")
        ends = np.array([low - margin, high + margin])
        return Agreement(part, names, ends, correlations, lines, epoch)

    def draw(self, picture: Agreement) -> None:
        comparison, ends = picture.comparison, picture.ends
        rows = some_rows(comparison.actual.size)
        for subset, points, score in zip(Subset, self.points, self._scores, strict=True):
            chosen = rows[comparison.subsets[rows] == subset]
            # A wild prediction is held at the edge, so that it is not hidden.
            points.place(comparison.actual[chosen], np.clip(comparison.predicted[chosen], *ends))
            r = picture.correlations.get(subset)
            r_text = figure(r) if r is None else f"{r:.4f}"
            score.setText(f"● {_(SUBSET_TITLES[subset.name])}\n    R = {r_text}")
            score.setVisible(subset in picture.correlations)
        for subset, panel in self.panels.items():
            panel.setVisible(subset in picture.lines)
            if subset in picture.lines:
                panel.show_agreement(picture)
        self.plot.setVisible(not picture.lines)
        self._diagonal.setData(ends, ends)
        self.plot.name_axes(*picture.names)
        self.plot.show_range(ends, ends)
        self.keep_in_proportion()
        self.caption.setText(_("Epoch {epoch:,}").format(epoch=picture.epoch))

    def rows(self, picture: Agreement) -> Iterable[Sequence[Cell]]:
        comparison, titles = picture.comparison, [_(each) for each in SUBSET_TITLES.values()]
        yield [_("actual {name}").format(name=comparison.coding.name), _("predicted"), _("subset")]
        subsets = [titles[subset] for subset in comparison.subsets.tolist()]
        yield from zip(
            comparison.actual.tolist(), comparison.predicted.tolist(), subsets, strict=True
        )
