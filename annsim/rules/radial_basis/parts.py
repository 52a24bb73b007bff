"""The parts of a radial network, and how a rule reads and writes them within w."""

import math

import numpy as np

from annsim.engine.evaluate import activity
from annsim.network.activations import NARROWEST
from annsim.network.layout import Layout
from annsim.network.model import Network
from annsim.rules.least_squares import best_matrix

SPREAD_PER_WIDTH = math.sqrt(2 * math.log(2))  # a Gaussian is ½ this many σ from its centre


def is_radial(network: Network) -> bool:
    """Whether the network is a chain of inputs, a distance layer with widths, and weighted sums."""
    if [layer.kind for layer in network.order] != ["input", "distance", "sum"]:
        return False
    first, hidden, last = network.order
    ends = {link.ends for link in network.links}
    return ends == {(first.name, hidden.name), (hidden.name, last.name)} and hidden.widths != "none"


def squared_distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The squared distances, with a row for each point and a column for each centre."""
    from scipy.spatial.distance import cdist

    return cdist(points, centres, "sqeuclidean")


def gaussians(squares: np.ndarray, spread: float) -> np.ndarray:
    """φ = exp(−ln 2·d²/spread²), which is ½ at the distance `spread`."""
    exponents = squares * (-math.log(2) / spread**2)
    # Products of numbers much smaller than e⁻¹⁰⁰ would be subnormal, and those are very slow.
    return np.exp(np.maximum(exponents, -100, out=exponents), out=exponents)


class RadialParts:
    """Reads and writes a radial network's centres, widths and output layer within w.

    Every write leaves the weights that are frozen or cut as they were.
    """

    def __init__(self, network: Network) -> None:
        self.network, self.layout = network, Layout(network)
        first, self.hidden, self.last = network.order
        self.centres = self.layout.links[first.name, self.hidden.name]
        self.widths = self.layout.widths[self.hidden.name]
        self._free = self.layout.trainable()
        # Where in w the output layer is: a row for each output, and any bias as the last column.
        places = np.arange(self.layout.size)
        self._output = self.layout.links[self.hidden.name, self.last.name].of(places)
        if self.last.has_bias:
            bias = self.layout.biases[self.last.name].of(places)
            self._output = np.column_stack([self._output, bias])

    def placed(self, weights: np.ndarray) -> np.ndarray:
        """For each radial unit, whether it has been placed or is still vacant."""
        return self.layout.placed(self.hidden.name, weights)

    def vacant_units(self, weights: np.ndarray) -> np.ndarray:
        """The numbers of the vacant units that may be placed."""
        return np.flatnonzero(~self.placed(weights) & self.widths.of(self._free)[:, 0])

    def clear(self, weights: np.ndarray) -> None:
        """Make every unit vacant, and the output 0."""
        for block in (self.centres, self.widths):
            block.of(weights)[block.of(self._free)] = 0
        self.set_output(weights, np.zeros(self._output.shape))

    def move(self, weights: np.ndarray, units: np.ndarray, centres: np.ndarray) -> None:
        """Set the centres of the given units."""
        now = self.centres.of(weights)
        now[units] = np.where(self.centres.of(self._free)[units], centres, now[units])

    def set_widths(
        self, weights: np.ndarray, units: np.ndarray, widths: np.ndarray | float
    ) -> None:
        """Set the widths of the given units. `widths` is one number, or has a row for each."""
        now, wanted = self.widths.of(weights), np.maximum(widths, NARROWEST)
        now[units] = np.where(self.widths.of(self._free)[units], wanted, now[units])

    def set_output(self, weights: np.ndarray, matrix: np.ndarray) -> None:
        """Set the output weights from a matrix with a row for each output, and any bias last."""
        at = self._output
        weights[at] = np.where(self._free[at], matrix, weights[at])

    def responses(self, weights: np.ndarray, inputs: np.ndarray) -> np.ndarray:
        """φ, with a row for each row of `inputs` and a column for each unit."""
        return activity(self.network, weights, inputs, (self.hidden,))

    def solve_output(
        self, weights: np.ndarray, inputs: np.ndarray, targets: np.ndarray, ridge: float = 0
    ) -> None:
        """Give the output layer the least squared error that the hidden units allow."""
        used = np.append(self.placed(weights), np.ones(int(self.last.has_bias), bool))
        phi = self.responses(weights, inputs)[:, self.placed(weights)]
        if self.last.has_bias:
            phi = np.column_stack([phi, np.ones(len(inputs))])
        if ridge > 0:  # one more equation for each weight, which asks it to be the mean target
            pull = math.sqrt(ridge) * np.eye(phi.shape[1])
            means = pull.sum(axis=1, keepdims=True) * targets.mean(axis=0)
            phi, targets = np.vstack([phi, pull]), np.vstack([targets, means])
        at = self._output[:, used]
        weights[at] = best_matrix(phi, targets, weights[at], self._free[at])
