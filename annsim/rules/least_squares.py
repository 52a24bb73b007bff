"""Linear least squares for a layer, some of whose weights may not change."""

import numpy as np


def shortest_solution(inputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The shortest X among those that minimise ‖inputs·X − targets‖, by QR with pivoting."""
    from scipy.linalg import lstsq

    rounding = np.finfo(float).eps * max(inputs.shape)  # smaller singular values count as 0
    return lstsq(inputs, targets, cond=rounding, lapack_driver="gelsy")[0]


def best_matrix(
    inputs: np.ndarray, targets: np.ndarray, matrix: np.ndarray, is_free: np.ndarray
) -> np.ndarray:
    """A copy of `matrix` whose free entries minimise ‖inputs·matrixᵀ − targets‖.

    The matrix has a row for each output. Entries that are not `is_free` keep their values.
    """
    best = np.where(is_free, 0.0, matrix)
    wanted = targets - inputs @ best.T
    # Outputs that may change the same inputs' weights share one decomposition.
    patterns, pattern_of = np.unique(is_free, axis=0, return_inverse=True)
    for number, columns in enumerate(patterns):
        if columns.any():
            outputs = pattern_of == number
            solution = shortest_solution(inputs[:, columns], wanted[:, outputs])
            best[np.ix_(outputs, columns)] = solution.T
    return best
