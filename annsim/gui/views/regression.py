"""Predicted against actual. A perfect model puts every point on the diagonal."""

import numpy as np

from annsim.analysis.metrics import Comparison, compare
from annsim.data.coding import NumberCoding
from annsim.data.dataset import Subset
from annsim.gui import theme
from annsim.gui.document import Document
from annsim.gui.views.base import predicts
from annsim.gui.views.plot import PlotView, some_rows
from annsim.gui.views.target_choice import TargetChoice
from annsim.i18n import N_, _
from annsim.project.project import Project


class Regression(PlotView):
    name = "regression"
    title = N_("Regression")
    order = 30
    shows_fit = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        colours = theme.current()
        self._diagonal = self.plot.add_curve(colours.muted, 1, dashed=True)
        self.points = [self.plot.add_points(colour) for colour in colours.subsets]
        self._target = TargetChoice(self, NumberCoding)
        self.top_row.insertWidget(1, self._target)

    @classmethod
    def applies(cls, project: Project) -> bool:
        return predicts(project, NumberCoding)

    def work_out(self, project: Project) -> tuple[Comparison, int]:
        weights, epoch = project.shown_model
        return self._target.pick(compare(project, weights)), epoch

    def draw(self, picture: tuple[Comparison, int]) -> None:
        comparison, epoch = picture
        rows = some_rows(comparison.actual.size)
        for subset, points in zip(Subset, self.points, strict=True):
            chosen = rows[comparison.subsets[rows] == subset]
            points.place(comparison.actual[chosen], comparison.predicted[chosen])
        low, high = comparison.actual.min(), comparison.actual.max()
        margin = 0.08 * (high - low) or 1.0
        ends = np.array([low - margin, high + margin])
        self._diagonal.setData(ends, ends)
        self.plot.show_range(ends, ends)
        self.plot.name_axes(_("actual {name}").format(name=comparison.coding.name), _("predicted"))
        self.caption.setText(_("Fit at epoch {epoch:,}").format(epoch=epoch))
        self.show_subsets(np.unique(comparison.subsets))
