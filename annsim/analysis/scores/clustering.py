"""Scores of a clustering, and statistics of the units of a map."""

import numpy as np

from annsim.data.coding import ClassCoding, unit_lines, unit_names
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.data.unit_transforms import raw_values, unit_transforms
from annsim.engine.passes.art_choice import NOBODY
from annsim.network.competition import prototype_layer
from annsim.network.lattice import Lattice, lattice_of
from annsim.network.model import Layer
from annsim.project.prediction.clusters import two_nearest, winners
from annsim.project.project import Project


def known_classes(data: Dataset) -> tuple[tuple[str, ...], np.ndarray] | None:
    """The class names of the first target that has classes, and each row's class index, or None."""
    for coding, column in zip(data.coding.targets, data.table.targets, strict=True):
        if isinstance(coding, ClassCoding):
            return coding.classes, coding.class_numbers(column)
    return None


def commonest_classes(won_by: np.ndarray, classes: np.ndarray, n_units: int) -> np.ndarray:
    """For each unit, the class that most of its rows have, or NOBODY if it has won none."""
    pairs = np.column_stack([won_by, classes])[(won_by != NOBODY) & (classes >= 0)]
    pairs, counts = np.unique(pairs, axis=0, return_counts=True)
    ranked = pairs[np.argsort(-counts, kind="stable")]
    units, first = np.unique(ranked[:, 0], return_index=True)
    labels = np.full(n_units, NOBODY)
    labels[units] = ranked[first, 1]
    return labels


def hits(won_by: np.ndarray, n_units: int) -> np.ndarray:
    """The number of rows that each unit has won."""
    return np.bincount(won_by[won_by != NOBODY], minlength=n_units)


def neighbour_distances(lattice: Lattice, prototypes: np.ndarray) -> np.ndarray:
    """The U-matrix: each unit's mean distance from its neighbours on the map."""
    pairs = lattice.neighbours
    gaps = np.linalg.norm(prototypes[pairs[:, 0]] - prototypes[pairs[:, 1]], axis=1)
    totals = np.bincount(pairs.ravel(), np.repeat(gaps, 2), lattice.size)
    return totals / np.maximum(np.bincount(pairs.ravel(), minlength=lattice.size), 1)


def components(data: Dataset, coded: np.ndarray) -> dict[str, np.ndarray]:
    """Coded points converted to the data's units, as a column for each input's name."""
    centres, spreads = unit_lines(data.coding.inputs)
    raw = raw_values(centres + spreads * coded, unit_transforms(data.coding.inputs))
    return dict(zip(unit_names(data.coding.inputs), raw.T, strict=True))


def cluster_scores(project: Project, layer: Layer) -> dict[str, dict[str, float | None]]:
    """The scores of a clustering, by subset.

    Purity is the share of rows whose class is the commonest training class of their cluster.
    """
    network, weights, data = project.network, project.kept_weights, project.dataset
    by_row: dict[str, np.ndarray] = {}
    if layer == prototype_layer(network):
        (won_by, second), distances = two_nearest(network, weights, data.inputs, layer)
        by_row["quantisation_error"] = distances[0]
        if lattice := lattice_of(layer):
            by_row["topographic_error"] = ~lattice.are_neighbours(won_by, second)
    else:
        won_by = winners(network, weights, data.inputs, layer)
        by_row["unmatched"] = won_by == NOBODY
    if known := known_classes(data):
        classes, training = known[1], data.rows(Subset.training)
        labels = commonest_classes(won_by[training], classes[training], layer.size)
        by_row["purity"] = (won_by != NOBODY) & (labels[won_by] == classes)
    return {
        subset.name: {
            "rows": rows.size,
            "clusters": int(np.count_nonzero(hits(won_by[rows], layer.size))),
            **{name: float(values[rows].mean()) for name, values in by_row.items()},
        }
        for subset in Subset
        if (rows := data.rows(subset)).size
    }
