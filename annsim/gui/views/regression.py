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
from annsim.gui.views.plot import some_rows
from annsim.gui.views.square import SquareView
from annsim.gui.views.target_choice import SubsetChoice, TargetChoice
from annsim.gui.widgets import figure, label
from annsim.i18n import N_, _
from annsim.project.project import Project


@dataclass(frozen=True)
class Agreement:
    comparison: Comparison
    ends: np.ndarray  # of both axes
    correlations: dict[Subset, float | None]
    epoch: int


class Regression(SquareView):
    name = "regression"
    title = N_("Regression")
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
        for part in (self._target, self.subset, *self._scores):
            self.side.addWidget(part)
        self.side.setSpacing(2)
        self.side.addStretch(1)

    @classmethod
    def applies(cls, project: Project) -> bool:
        return predicts(project, NumberCoding)

    def work_out(self, project: Project) -> Agreement:
        weights, epoch = project.shown_model
        whole = self._target.pick(compare(project, weights))
        low, high = whole.actual.min(), whole.actual.max()
        margin = 0.08 * (high - low) or 1.0
        part, _title = self.subset.pick(whole)
        correlations = {
            subset: regression_scores(part.actual[rows], part.predicted[rows])["r"]
            for subset in Subset
            if (rows := part.subsets == subset).any()
        }
        return Agreement(part, np.array([low - margin, high + margin]), correlations, epoch)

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
        self._diagonal.setData(ends, ends)
        self.plot.name_axes(_("actual {name}").format(name=comparison.coding.name), _("predicted"))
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
