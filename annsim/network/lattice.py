"""Where the units of a map lie, and which of them are neighbours."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annsim.network.model import Layer

HEXAGON_ROW = math.sqrt(3) / 2  # the distance between two rows of hexagons
NEIGHBOUR_DISTANCE = 1.001  # neighbours are drawn 1 apart


@dataclass(frozen=True)
class Lattice:
    """The arrangement of a map's units: a line, a ring, or a square or hexagonal grid.

    Units fill it row by row. On a hexagonal grid, every second row is shifted by half a unit.
    """

    topology: str
    size: int
    columns: int

    @cached_property
    def places(self) -> np.ndarray:
        """Where to draw each unit, as (across, down)."""
        rows, columns = np.divmod(np.arange(self.size), self.columns)
        if self.topology == "ring" and self.size > 1:
            angles, radius = 2 * np.pi * columns / self.size, 0.5 / math.sin(math.pi / self.size)
            return radius * np.column_stack([np.sin(angles), -np.cos(angles)])
        if self.topology == "hexagonal":
            return np.column_stack([columns + rows % 2 / 2, rows * HEXAGON_ROW])
        return np.column_stack([columns, rows]).astype(float)

    @cached_property
    def neighbours(self) -> np.ndarray:
        """The pairs of neighbouring units, with a row for each pair."""
        from scipy.spatial import KDTree

        return KDTree(self.places).query_pairs(NEIGHBOUR_DISTANCE, output_type="ndarray")

    def are_neighbours(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return (
            np.linalg.norm(self.places[first] - self.places[second], axis=1) <= NEIGHBOUR_DISTANCE
        )

    @cached_property
    def axes(self) -> np.ndarray:
        """Three coordinates for each unit, as three rows, from which to find the link distance D.

        D counts the links between two units, and is the sum of the absolute differences of their
        coordinates. On a ring, the other way round may be shorter.
        """
        rows, columns = np.divmod(np.arange(self.size), self.columns)
        if self.topology == "hexagonal":  # a link changes two of these by a half each
            slanted = columns - rows // 2
            return np.array([slanted, rows, slanted + rows]) / 2
        return np.array([columns, rows, 0 * rows], float)

    @property
    def way_round(self) -> float:
        """The number of links round a ring, or infinity for any other lattice."""
        return self.size if self.topology == "ring" else math.inf

    @property
    def diameter(self) -> int:
        """The largest link distance between two units, which lies along one of the diagonals."""
        diagonals = np.array([[1, 1, 1], [1, 1, -1], [1, -1, 1], [1, -1, -1]]) @ self.axes
        return int(min(np.ptp(diagonals, axis=1).max(), self.way_round / 2))


def lattice_of(layer: Layer) -> Lattice | None:
    """A layer's lattice, or None unless the layer is a map.

    A map that has no grid is made as nearly square as possible.
    """
    if layer.topology == "none":
        return None
    if layer.topology in ("line", "ring"):
        return Lattice(layer.topology, layer.size, layer.size)
    columns = layer.grid.columns if layer.grid else math.ceil(math.sqrt(layer.size))
    return Lattice(layer.topology, layer.size, columns)
