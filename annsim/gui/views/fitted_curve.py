"""For one input: the samples, and the network's curve through them."""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.response import free_axes, input_grid
from annsim.data.coding import NumberCoding
from annsim.data.dataset import Dataset, Subset
from annsim.gui import theme
from annsim.gui.document import Document
from annsim.gui.views.base import predicts
from annsim.gui.views.plot import PlotView, some_rows
from annsim.i18n import N_, _
from annsim.project.prediction import decoded_outputs
from annsim.project.project import Project


@dataclass(frozen=True)
class Fit:
    data: Dataset
    target: int
    x: np.ndarray
    y: np.ndarray
    epoch: int


class FittedCurve(PlotView):
    name = "curve"
    title = N_("Fitted curve")
    order = 20
    shows_fit = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        colours = theme.current()
        self._points = [self.plot.add_points(colour) for colour in colours.subsets]
        self.curve = self.plot.add_curve(colours.negative, 2.5)
        self._data: Dataset | None = None

    @classmethod
    def applies(cls, project: Project) -> bool:
        data = project.data
        return data is not None and free_axes(data) == 1 and predicts(project, NumberCoding)

    def work_out(self, project: Project) -> Fit:
        assert project.data is not None
        target = [column.is_text for column in project.data.table.targets].index(False)
        grid, (weights, epoch) = input_grid(project.data, 200), project.shown_model
        y = decoded_outputs(project, weights, grid.coded)[target]
        return Fit(project.data, target, grid.axes[0], y, epoch)

    def draw(self, picture: Fit) -> None:
        data = picture.data
        x, y = data.table.inputs[0], data.table.targets[picture.target]
        low, high = np.nanmin(y.values), np.nanmax(y.values)
        margin = 0.12 * (high - low) or 1.0
        if data is not self._data:
            self._data = data
            for subset, points in zip(Subset, self._points, strict=True):
                rows = data.rows(subset)
                rows = rows[some_rows(rows.size)]
                points.place(x.values[rows], y.values[rows])
            self.plot.name_axes(x.name, y.name)
            self.plot.show_range(picture.x[[0, -1]], (low - margin, high + margin))
            self.show_subsets(subset for subset in Subset if data.rows(subset).size)
        self.curve.setData(
            picture.x, np.clip(np.nan_to_num(picture.y), low - 9 * margin, high + 9 * margin)
        )
        self.caption.setText(_("Fit at epoch {epoch:,}").format(epoch=picture.epoch))
