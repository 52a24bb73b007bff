"""Over the regions of a single layer: each neuron's line, and its weights at right angles to it."""

import numpy as np

from annsim.analysis.families.single_layer import Boundary, boundaries
from annsim.analysis.model.response import InputGrid
from annsim.data.coding import ClassCoding
from annsim.gui.plots.arrows import Arrow, Arrows, vector_name
from annsim.gui.plots.plot import Plot
from annsim.gui.system import theme
from annsim.gui.views.base import predicts
from annsim.gui.views.plane import Overlay
from annsim.network.single_layer import is_single_layer
from annsim.project.project import Project


class NeuronLines(Overlay):
    """An overlay of each output neuron's decision boundary and weight vector."""

    def __init__(self, plot: Plot) -> None:
        self.lines, self.arrows = plot.add_segments(theme.current().text, 1.8), plot.add(Arrows())

    @classmethod
    def applies(cls, project: Project) -> bool:
        return is_single_layer(project.network) and predicts(project, ClassCoding)

    def compute(
        self, project: Project, weights: np.ndarray, grid: InputGrid
    ) -> tuple[list[Boundary], int]:
        return boundaries(project, weights, *grid.axes), project.network.n_outputs

    def draw(self, picture: tuple[list[Boundary], int] | None) -> None:
        found, n_outputs = picture or ([], 0)
        colours = theme.current()
        self.lines.place(np.array([line.ends for line in found]).reshape(-1, 2, 2))
        arrows = []
        for line in found:
            colour = colours.text if n_outputs == 1 else colours.classes[line.output]
            name = vector_name(line.output, n_outputs)
            arrows.append(Arrow(line.ends.mean(axis=0), line.normal, colour, name, is_normal=True))
        self.arrows.place(arrows)
