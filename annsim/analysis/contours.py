"""Contour lines on a grid, by marching squares."""

import numpy as np

# A cell's corners in order round it, as steps across and up, and then the first again.
_ACROSS, _UP = np.array([0, 1, 1, 0, 0]), np.array([0, 0, 1, 1, 0])


def contour(across: np.ndarray, up: np.ndarray, heights: np.ndarray, level: float) -> np.ndarray:
    """The contour of `heights[row, column]`, as (segments, 2 ends, 2 coordinates).

    It ends where a height is NaN.
    """
    above = heights >= level
    first = above[:-1, :-1]
    is_mixed = (first != above[:-1, 1:]) | (first != above[1:, 1:]) | (first != above[1:, :-1])
    rows, columns = np.nonzero(is_mixed)
    rows, columns = rows[:, None] + _UP, columns[:, None] + _ACROSS
    corners = np.stack([across[columns], up[rows], heights[rows, columns]], axis=-1)
    # Two or four edges of each such cell are crossed, so in order they pair up into segments.
    is_crossed = above[rows, columns][:, :-1] != above[rows, columns][:, 1:]
    start, end = corners[:, :-1][is_crossed], corners[:, 1:][is_crossed]
    share = (level - start[:, 2:]) / (end[:, 2:] - start[:, 2:])
    segments = (start + share * (end - start))[:, :2].reshape(-1, 2, 2)
    return segments[~np.isnan(segments).any(axis=(1, 2))]


def heights_at(heights: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Bilinear interpolation, at rows of (across, up) in a square grid that spans −1 to 1."""
    knots = np.linspace(-1, 1, len(heights))
    nearness = 1 - np.abs(points.T[..., None].clip(-1, 1) - knots) / (knots[1] - knots[0])
    across, up = nearness.clip(0)
    return ((up @ heights) * across).sum(axis=1)
