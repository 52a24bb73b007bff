"""Symmetric links, whose weights act both ways.

Within a layer, W equals its transpose, so an edit to W[i, j] is an edit to W[j, i] too.
Between two layers, W carries activity forward and Wᵀ carries it back.
"""

import numpy as np

from annsim.network.layout import Layout
from annsim.network.model import Network


def symmetrised(
    layout: Layout, weights: np.ndarray, before: np.ndarray | None = None
) -> np.ndarray:
    """A copy of w in which W[i, j] = W[j, i], for each symmetric link within a layer.

    If only one of the pair has changed since `before`, both take its value. Otherwise both take
    their mean.
    """
    weights = weights.copy()
    for link in layout.network.links:
        if not link.is_self_symmetric:
            continue
        block = layout.links[link.ends]
        matrix = block.of(weights)
        if before is not None:
            has_changed = matrix != block.of(before)
            matrix[:] = np.where(has_changed.T & ~has_changed, matrix.T, matrix)
        matrix[:] = np.where(matrix == matrix.T, matrix, matrix / 2 + matrix.T / 2)
    return weights


def coupling(network: Network, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One matrix W over all the network's units, and their biases b, in `network.order`."""
    layout, first, units = Layout(network), 0, {}
    for layer in network.order:
        units[layer.name] = slice(first, first := first + layer.size)
    matrix, biases = np.zeros((first, first)), np.zeros(first)
    for link in network.links:
        own = layout.links[link.ends].of(weights)
        matrix[units[link.target], units[link.source]] += own
        if link.symmetric and not link.is_self_symmetric:
            matrix[units[link.source], units[link.target]] += own.T
    for name, block in layout.biases.items():
        biases[units[name]] = block.of(weights)
    return matrix, biases
