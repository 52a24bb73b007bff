"""Histograms of the weights, and their paths and speed during a run."""

import math

import numpy as np

from annsim.project.project import Project

LARGEST_DRAWN = 1e100  # diverging weights are clipped to this, so that sums and squares stay finite
PACE_POINTS = 256


def paths(project: Project, places: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to about `most` epochs of the run, and the weights at `places` in each, up to now."""
    epochs, rows = np.array([project.epoch]), project.weights[places][None]
    if project.run is not None:
        history = project.run.trail
        # A power of two, so that the same epochs are drawn from one frame to the next.
        stride = 2 ** math.ceil(math.log2(max(history.epochs.size / most, 1)))
        epochs = np.append(history.epochs[::stride], epochs)
        rows = np.vstack([history.weights[::stride][:, places], rows])
    return epochs, np.clip(rows, -LARGEST_DRAWN, LARGEST_DRAWN)


def weight_speed(project: Project) -> tuple[np.ndarray, np.ndarray]:
    """The recorded epochs, and the distance per epoch that w moved since the previous record."""
    epochs, rows = paths(project, np.arange(project.weights.size), PACE_POINTS)
    spans = np.diff(epochs)
    moved = np.linalg.norm(np.diff(rows, axis=0), axis=1)
    return epochs[1:][spans > 0], moved[spans > 0] / spans[spans > 0]


def round_up(size: float) -> float:
    """A size rounded up to 1, 2 or 5 times a power of ten, for a scale that seldom changes."""
    size = min(size, LARGEST_DRAWN) if size > 1 / LARGEST_DRAWN else 1.0
    power = 10.0 ** math.floor(math.log10(size))
    return next(step * power for step in (1, 2, 5, 10, 20) if step * power >= size)


def histograms(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bin edges either side of 0, and each row's counts in those bins."""
    reach = round_up(np.abs(rows).max(initial=0))
    n_bins = 20 if rows.shape[1] < 400 else 50
    counts = [np.histogram(row, n_bins, (-reach, reach))[0] for row in rows]
    return np.linspace(-reach, reach, n_bins + 1), np.array(counts)
