"""Linear least squares for a layer, some of whose weights may not change."""

import numpy as np

from annsim.engine.jit.compiler import Matrix, Vector, kernel, native

WORK_PER_COLUMN = 80  # numbers; LAPACK wants two more than its block size, which is at most 64


@kernel
def _solve_in_place(
    columns: Matrix, sides: Matrix, rounding: float, pivots: np.ndarray, work: Vector
) -> None:
    """LAPACK's gelsy. scipy's wrapper holds the GIL, so the runs of a study would take turns."""
    (n_columns, n_rows), (n_sides, length) = columns.shape, sides.shape
    native.gelsy(
        (n_rows, n_columns, n_sides, columns, n_rows, sides, length, pivots, rounding, 0,
         work, work.size, 0)
    )  # fmt: skip


def shortest_solution(inputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The shortest X among those that minimise ‖inputs·X − targets‖, by QR with pivoting."""
    (n_rows, n_columns), n_targets = inputs.shape, targets.shape[1]
    columns = np.array(np.asarray_chkfinite(inputs).T, float, order="C")
    sides = np.zeros((n_targets, max(n_rows, n_columns)))
    sides[:, :n_rows] = np.asarray_chkfinite(targets).T
    if inputs.size:
        rounding = np.finfo(float).eps * max(inputs.shape)  # smaller singular values count as 0
        work = np.empty(WORK_PER_COLUMN * (n_columns + n_targets))
        _solve_in_place(columns, sides, rounding, np.zeros(n_columns, np.int32), work)
    return sides[:, :n_columns].T


class PivotedCholesky:
    """A positive semi-definite matrix A, decomposed for least squares in a fraction of QR's work.

    Cholesky's method with pivoting (Higham, 1990) picks columns until no pivot is above
    `least_pivot`, and takes the rest to depend on them. With the picked ones first, A = B·L·Lᵀ·Bᵀ,
    where B is I on top of a matrix M, and so A⁺ = B⁺ᵀ·(L·Lᵀ)⁻¹·B⁺.
    """

    def __init__(self, matrix: np.ndarray, least_pivot: float) -> None:
        from scipy.linalg.lapack import dpstrf

        self._factor, order, rank, _info = dpstrf(matrix.T, least_pivot, lower=True)
        self._order, self._pivots = order - 1, self._factor.diagonal()[:rank] ** 2

    def largest_miss(self, targets: np.ndarray, least_pivot: float) -> float:
        """The most by which a fit through the picked rows misses the rest. It is quick to find."""
        from scipy.linalg import solve_triangular

        picked, rest, lower, below = self._parts(least_pivot)
        amounts = solve_triangular(lower, targets[picked], lower=True, check_finite=False)
        return abs(below @ amounts - targets[rest]).max(initial=0)

    def shortest_solution(self, targets: np.ndarray, least_pivot: float) -> np.ndarray:
        """A⁺·targets. A larger `least_pivot` than the decomposition's own picks fewer columns."""
        from scipy.linalg import cho_factor, cho_solve, solve_triangular

        picked, rest, lower, below = self._parts(least_pivot)
        m = solve_triangular(lower, below.T, "T", lower=True, check_finite=False).T
        is_tall = rest.size > picked.size
        gram = m.T @ m if is_tall else m @ m.T
        gram_factor = cho_factor(gram + np.eye(len(gram)))

        def divided(columns: np.ndarray) -> np.ndarray:
            """(I + MᵀM)⁻¹·columns, by Woodbury's identity if MMᵀ is the smaller matrix."""
            if is_tall:
                return cho_solve(gram_factor, columns)
            return columns - m.T @ cho_solve(gram_factor, m @ columns)

        fitted = divided(targets[picked] + m.T @ targets[rest])
        solution = np.empty(targets.shape)
        solution[picked] = divided(cho_solve((lower, True), fitted, check_finite=False))
        solution[rest] = m @ solution[picked]
        return solution

    def _parts(self, least_pivot: float) -> tuple[np.ndarray, ...]:
        """The numbers of the picked rows and of the rest, and then L and M·L."""
        rank = np.count_nonzero(self._pivots > least_pivot)
        lower = np.asfortranarray(self._factor[:rank, :rank])  # or LAPACK copies it at each call
        return self._order[:rank], self._order[rank:], lower, self._factor[rank:, :rank]


def best_matrix(
    inputs: np.ndarray, targets: np.ndarray, matrix: np.ndarray, is_free: np.ndarray
) -> np.ndarray:
    """A copy of `matrix` whose free entries minimise ‖inputs·matrixᵀ − targets‖.

    The matrix has a row for each output. Entries that are not `is_free` keep their values.
    """
    best = np.where(is_free, 0.0, matrix)
    wanted = targets - inputs @ best.T
    # Outputs that may change the same inputs' weights share one decomposition.
    for columns in {row.tobytes(): row for row in is_free}.values():
        if columns.any():
            outputs = (is_free == columns).all(axis=1)
            solution = shortest_solution(inputs[:, columns], wanted[:, outputs])
            best[np.ix_(outputs, columns)] = solution.T
    return best
