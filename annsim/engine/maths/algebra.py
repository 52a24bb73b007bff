"""Vector and matrix arithmetic for kernels: plain loops when small, BLAS when large.

A product with `may_cut` is shared among the cores if it is large enough.
"""

from annsim.engine.jit.compiler import (
    Matrix,
    Vector,
    inline_kernel,
    long_summing_kernel,
    native,
    summing_kernel,
    view_kernel,
)
from annsim.engine.maths.blas import add_large_product

SMALL_PRODUCT = 1500  # multiplications below which calling BLAS costs more than it saves
LONG_ROW = 32  # the length from which one row fills the vector registers by itself
LONG_SUM = 128  # the length from which a sum is quicker in several parts side by side


@inline_kernel
def fill(vector: Vector, number: float) -> None:
    for i in range(vector.size):
        vector[i] = number


@inline_kernel
def copy(into: Vector, source: Vector) -> None:
    for i in range(into.size):
        into[i] = source[i]


@inline_kernel
def add_scaled(into: Vector, factor: float, source: Vector) -> None:
    """into += factor · source"""
    for i in range(into.size):
        into[i] += factor * source[i]


@long_summing_kernel
def _long_dot(first: Vector, second: Vector) -> float:
    result = 0.0
    for i in range(first.size):
        result += first[i] * second[i]
    return result


@summing_kernel
def dot(first: Vector, second: Vector) -> float:
    if first.size >= LONG_SUM:  # the same loop, compiled in another way
        return _long_dot(first, second)
    result = 0.0
    for i in range(first.size):
        result += first[i] * second[i]
    return result


@summing_kernel
def total(vector: Vector) -> float:
    result = 0.0
    for i in range(vector.size):
        result += vector[i]
    return result


@view_kernel
def _as_vector(column: Matrix) -> Vector:
    """A matrix of one column, which holds one sample's values, as a vector.

    With a single sample, a product loops along the units instead of along the samples.
    """
    return native.matrix_at(column[0], 0, 1, column.size)[0]


# Starting a loop costs as much as working through a short row, so the next two functions take
# four numbers at a time.


@inline_kernel
def _add_matrix_times_vector(into: Vector, matrix: Matrix, vector: Vector) -> None:
    """into += matrix · vector"""
    is_short = vector.size < LONG_ROW
    row_fours, column_fours = into.size // 4 if is_short else 0, vector.size // 4
    for four in range(column_fours):
        for rows in range(row_fours):
            native.add_four_by_four(into, matrix, vector, 4 * rows, 4 * four)
    for j in range(4 * column_fours, vector.size):
        for i in range(4 * row_fours):
            into[i] += matrix[i, j] * vector[j]
    for i in range(4 * row_fours, into.size):
        into[i] += dot(matrix[i], vector)


@inline_kernel
def _add_outer_product(into: Matrix, column: Vector, row: Vector) -> None:
    """into += column · rowᵀ"""
    if row.size >= LONG_ROW:
        for i in range(column.size):
            add_scaled(into[i], column[i], row)
        return
    fours = row.size // 4
    for four in range(fours):
        for i in range(column.size):
            native.add_scaled_four(into[i], column[i], row, 4 * four)
    for j in range(4 * fours, row.size):
        for i in range(column.size):
            into[i, j] += column[i] * row[j]


@inline_kernel
def add_product(into: Matrix, left: Matrix, right: Matrix, may_cut: bool) -> None:
    """into += left · right"""
    rows, inner = left.shape
    columns = right.shape[1]
    if columns == 1:
        _add_matrix_times_vector(_as_vector(into), left, _as_vector(right))
    elif rows * inner * columns <= SMALL_PRODUCT:
        for i in range(rows):
            for j in range(inner):
                add_scaled(into[i], left[i, j], right[j])
    else:
        add_large_product(into, left, right, (False, False), may_cut)


@inline_kernel
def add_transposed_product(into: Matrix, left: Matrix, right: Matrix, may_cut: bool) -> None:
    """into += leftᵀ · right"""
    inner, rows = left.shape
    columns = right.shape[1]
    if columns == 1:
        for j in range(inner):
            add_scaled(_as_vector(into), right[j, 0], left[j])
    elif rows * inner * columns <= SMALL_PRODUCT:
        for j in range(inner):
            for i in range(rows):
                add_scaled(into[i], left[j, i], right[j])
    else:
        add_large_product(into, left, right, (True, False), may_cut)


@inline_kernel
def add_product_transposed(into: Matrix, left: Matrix, right: Matrix, may_cut: bool) -> None:
    """into += left · rightᵀ"""
    rows, inner = left.shape
    columns = right.shape[0]
    if inner == 1:
        _add_outer_product(into, _as_vector(left), _as_vector(right))
    elif rows * inner * columns <= SMALL_PRODUCT:
        for i in range(rows):
            for j in range(columns):
                into[i, j] += dot(left[i], right[j])
    else:
        add_large_product(into, left, right, (False, True), may_cut)
