"""For two inputs: the samples, on a map of the class that the network gives each point."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from annsim.analysis.response import Grid, class_confidence, free_axes, input_grid
from annsim.data.coding import ClassCoding
from annsim.data.dataset import Dataset, Subset
from annsim.gui import theme
from annsim.gui.document import Document
from annsim.gui.views.base import predicts
from annsim.gui.views.plot import PlotView, Points, some_rows
from annsim.i18n import N_, _
from annsim.project.project import Project

RESOLUTION = 72
TINT = 0.5  # of a class's colour where the network is sure of it


@dataclass(frozen=True)
class Map:
    data: Dataset
    grid: Grid
    pixels: np.ndarray
    epoch: int


class Regions(PlotView):
    name = "regions"
    title = N_("Regions")
    order = 20
    shows_fit = True

    def __init__(self, document: Document) -> None:
        super().__init__(document, grid=False)
        self.plot.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.image = pyqtgraph.ImageItem(levels=None)
        self.plot.addItem(self.image)
        self._points: list[Points] = []
        self._data: Dataset | None = None

    @classmethod
    def applies(cls, project: Project) -> bool:
        data = project.data
        return data is not None and free_axes(data) == 2 and predicts(project, ClassCoding)

    def work_out(self, project: Project) -> Map:
        assert project.data is not None
        grid, (weights, epoch) = input_grid(project.data, RESOLUTION), project.shown_model
        classes, confidence = class_confidence(project, weights, grid.coded)
        colours = np.array([theme.rgb(colour) for colour in theme.current().classes])
        paper = theme.rgb(theme.current().surface)
        pixels = (
            paper + (TINT * (colours - paper))[classes % len(colours)] * confidence[:, None] ** 0.7
        )
        return Map(project.data, grid, pixels.astype(np.uint8).reshape(RESOLUTION, -1, 3), epoch)

    def draw(self, picture: Map) -> None:
        self.image.setImage(picture.pixels, autoLevels=False)
        self.caption.setText(_("Epoch {epoch:,}").format(epoch=picture.epoch))
        if picture.data is not self._data:
            self._data = picture.data
            across, up = (axis[[0, -1]] for axis in picture.grid.axes)
            self.image.setRect(QRectF(across[0], up[0], np.ptp(across), np.ptp(up)))
            self.plot.show_range(across, up)
            self._show_samples(picture.data)

    def _show_samples(self, data: Dataset) -> None:
        """Held-out rows have a dark outline."""
        colours = theme.current()
        for points in self._points:
            self.plot.removeItem(points)
        coding, column = next(
            pair
            for pair in zip(data.coding.targets, data.table.targets, strict=True)
            if pair[1].is_text
        )
        assert isinstance(coding, ClassCoding)
        x, y = data.table.inputs
        rows = some_rows(data.table.n_rows)
        classes, is_held_out = (
            coding.class_numbers(column)[rows],
            data.subsets[rows] != Subset.training,
        )
        self._points = []
        for number, colour in enumerate(colours.classes[: len(coding.classes)]):
            in_class = (classes >= 0) & (classes % len(colours.classes) == number)
            for chosen, outline in ((~is_held_out, colours.surface), (is_held_out, colours.text)):
                shown = rows[in_class & chosen]
                self._points.append(self.plot.add_points(colour, 8, outline))
                self._points[-1].place(x.values[shown], y.values[shown])
        self.plot.name_axes(x.name, y.name)
        self.key.show_entries(list(zip(colours.classes, coding.classes, strict=False)))
