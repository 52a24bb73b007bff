"""The training error over two weights, with all the others held as they are."""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.model.weight_statistics import LARGEST_DRAWN, paths
from annsim.analysis.sampling import even_sample
from annsim.data.split import Subset
from annsim.engine.error_grid import sweep
from annsim.engine.passes.error import ErrorFunction
from annsim.engine.passes.plan import Samples
from annsim.project.project import Project

Pair = tuple[int, int]  # the indices in w of the horizontal and the vertical weight

BUDGET = 8e7  # multiplications for one surface, which take a few hundredths of a second
COST_OF_A_UNIT = 12  # the cost of its activation, in multiplications
POINTS = (61, 41, 21)  # the grid sizes to try, in points along a side
FEWEST_ROWS = 32
MOST_WEIGHTS = 300_000
MOST_WEIGHTS_SEARCHED = 6  # in a larger network, the lowest point of a slice means little
PATH_POINTS = 256


@dataclass(frozen=True)
class Window:
    """A square in the plane of the two weights."""

    across: float
    up: float
    reach: float  # from its centre to each side

    def axes(self, points: int) -> np.ndarray:
        """The grid's horizontal and vertical coordinates, as two rows."""
        return np.array([[self.across], [self.up]]) + np.linspace(-1, 1, points) * self.reach

    def holds(self, point: np.ndarray) -> bool:
        """Whether a point lies within the square."""
        return bool(np.abs(point - (self.across, self.up)).max() <= self.reach)

    def zoomed(self, factor: float, about: tuple[float, float]) -> "Window":
        """The window widened by a factor, with the point `about` staying where it is drawn."""
        factor = float(np.clip(self.reach * factor, 1e-3, 1e6)) / self.reach
        x, y = about
        return Window(
            x + (self.across - x) * factor, y + (self.up - y) * factor, self.reach * factor
        )


@dataclass(frozen=True, eq=False)
class Surface:
    """The training error on a grid of values of two weights."""

    project: Project
    pair: Pair
    window: Window
    errors: np.ndarray  # [up, across], in the rule's measure
    n_rows: int  # the number of training rows used, which may be only a sample

    @property
    def axes(self) -> np.ndarray:
        return self.window.axes(len(self.errors))

    @property
    def lowest(self) -> np.ndarray:
        """The two weights at the lowest point of the grid."""
        row, column = np.unravel_index(self.errors.argmin(), self.errors.shape)
        return np.array([self.axes[0, column], self.axes[1, row]])

    def still_holds(self, project: Project, pair: Pair) -> bool:
        """Whether the surface is still valid: at most its own two weights have changed."""
        old = self.project
        if pair != self.pair or old.network is not project.network or old.data is not project.data:
            return False
        changed = np.flatnonzero(old.weights != project.weights)
        return measure_of(old) == measure_of(project) and bool(np.isin(changed, pair).all())


def measure_of(project: Project) -> ErrorFunction:
    """The error function of the project's rule, or MSE if the rule measures something else."""
    return ErrorFunction.__members__.get(project.stage.rule.measure.name, ErrorFunction.mse)


def path_of(project: Project, pair: Pair) -> np.ndarray:
    """The two weights through the run, as rows, ending at the present ones."""
    return paths(project, np.array(pair), PATH_POINTS)[1]


def error_surface(project: Project, pair: Pair, window: Window, finest: int = POINTS[0]) -> Surface:
    """The error over a window, on as fine a grid as the budget allows.

    If even the coarsest grid costs too much, a sample of the rows is used.
    """
    network, data = project.network, project.dataset
    every_row = data.rows(Subset.training)
    units = sum(layer.size for layer in network.layers if not layer.is_input)
    passes = BUDGET / (network.n_weights + COST_OF_A_UNIT * units)
    points = min(finest, next((n for n in POINTS if n * n * every_row.size <= passes), POINTS[-1]))
    rows = every_row[even_sample(every_row.size, max(int(passes / points**2), FEWEST_ROWS))]
    columns = [column.but(values=column.values[rows]) for column in data.table.outputs]
    samples = Samples(
        data.inputs[rows], data.coding.encode_targets(columns, network.output_ranges())
    )
    measure = measure_of(project)
    errors = sweep(network, project.weights, samples, measure, pair, window.axes(points))
    errors = np.fmin(errors, LARGEST_DRAWN)
    if measure == ErrorFunction.sse:  # a sum over a sample is scaled up to all the rows
        errors *= every_row.size / rows.size
    return Surface(project, pair, window, errors, rows.size)


def fitting_window(project: Project, pair: Pair) -> Window:
    """A window round the weights' path so far, widened to include a minimum if one is near."""
    path = path_of(project, pair)
    # leave out diverged points
    path = path[np.abs(path).max(axis=1) < 32 * max(np.abs(path[0]).max(), 1)]
    reach = 2.0 ** np.ceil(np.log2(max(0.8 * np.ptp(path, axis=0).max(), 1)))
    middle = (path.min(axis=0) + path.max(axis=0)) / 2
    across, up = (np.round(middle / reach * 4) * reach / 4).tolist()
    if project.network.n_weights <= MOST_WEIGHTS_SEARCHED:
        for factor in (1, 2, 4, 8, 16):
            window = Window(across, up, factor * reach)
            lowest = error_surface(project, pair, window, finest=11).lowest
            if Window(across, up, 0.9 * window.reach).holds(lowest):
                return window
    return Window(across, up, 2 * reach)
