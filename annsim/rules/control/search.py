"""The compass search, which tunes a controller's few settings without a gradient."""

from collections.abc import Callable, Sequence

import numpy as np

LEAST_GAIN = 1e-4  # the share of the cost that a move must save

# The costs of some points, given as rows. A cost above the bound may be given as infinite.
Costs = Callable[[np.ndarray, float], np.ndarray]


def compass_search(
    costs: Costs, start: np.ndarray, strides: Sequence[float], box: np.ndarray
) -> tuple[float, np.ndarray]:
    """The lowest cost that moves along the axes reach from `start`, and the point that has it.

    It takes the best move while that gains, and then goes on to the next stride. `box` has the
    lowest point in its first row and the highest in its second.
    """
    point, cost = start, float(costs(start[None], np.inf)[0])
    directions = np.vstack([np.eye(start.size), -np.eye(start.size)])
    for stride in strides:
        while True:
            moves = np.clip(point + stride * directions, box[0], box[1])
            found = costs(moves, cost)
            if not found.min() < cost * (1 - LEAST_GAIN):
                break
            point, cost = moves[found.argmin()], float(found.min())
    return cost, point
