"""Matrix products for kernels: by plain loops when they are small or thin, and else by BLAS."""

from typing import NamedTuple

from annsim.engine.jit.compiler import (
    Matrix,
    Vector,
    inline_kernel,
    native,
    optional_kernel,
    summing_kernel,
    view_kernel,
)
from annsim.engine.jit.optional import Feature
from annsim.engine.maths.algebra import add_scaled, dot
from annsim.engine.maths.blas import add_large_product

SMALL_PRODUCT = 1500  # multiplications below which calling BLAS costs more than it saves
LONG_ROW = 32  # the length from which one row fills the vector registers by itself
# Beside a BLAS that copies its operands first, loops are quicker for a W of up to these sizes.
FEW_WEIGHTS, FEW_ROWS = 4096, 24
# With AVX-512, OpenBLAS makes left · rightᵀ without copying if the result is no larger than this.
MOST_UNCOPIED = 1200


class ProductOptions(NamedTuple):
    """What decides how a product is made, apart from its size."""

    may_cut: bool  # whether a large product may be cut into pieces for the cores
    loops_if_thin: bool  # whether a thin product is left to loops, and not to BLAS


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


# The next two functions work on two rows and four columns of W at a time, so that each number that
# is loaded serves several multiplications.


@inline_kernel
def _add_four_terms(into: Matrix, left: Matrix, right: Matrix, i: int, j: int) -> None:
    """into[i : i + 2] += left[i : i + 2, j : j + 4] · right[j : j + 4]"""
    upper, lower = into[i], into[i + 1]
    u0, u1, u2, u3 = left[i, j], left[i, j + 1], left[i, j + 2], left[i, j + 3]
    v0, v1, v2, v3 = left[i + 1, j], left[i + 1, j + 1], left[i + 1, j + 2], left[i + 1, j + 3]
    for q in range(upper.size):
        x0, x1, x2, x3 = right[j, q], right[j + 1, q], right[j + 2, q], right[j + 3, q]
        upper[q] = upper[q] + u0 * x0 + u1 * x1 + u2 * x2 + u3 * x3
        lower[q] = lower[q] + v0 * x0 + v1 * x1 + v2 * x2 + v3 * x3


@summing_kernel
def _add_eight_dots(into: Matrix, left: Matrix, right: Matrix, i: int, j: int) -> None:
    """into[i : i + 2, j : j + 4] += left[i : i + 2] · right[j : j + 4]ᵀ"""
    u0 = u1 = u2 = u3 = v0 = v1 = v2 = v3 = 0.0
    for q in range(left.shape[1]):
        upper, lower = left[i, q], left[i + 1, q]
        x0, x1, x2, x3 = right[j, q], right[j + 1, q], right[j + 2, q], right[j + 3, q]
        u0, u1, u2, u3 = u0 + upper * x0, u1 + upper * x1, u2 + upper * x2, u3 + upper * x3
        v0, v1, v2, v3 = v0 + lower * x0, v1 + lower * x1, v2 + lower * x2, v3 + lower * x3
    for k, (upper, lower) in enumerate(((u0, v0), (u1, v1), (u2, v2), (u3, v3))):
        into[i, j + k] += upper
        into[i + 1, j + k] += lower


@optional_kernel(Feature.THIN_PRODUCTS)
def _add_thin_product(into: Matrix, left: Matrix, right: Matrix) -> None:
    """into += left · right"""
    rows, inner = left.shape
    rows_in_twos, inner_in_fours = rows - rows % 2, inner - inner % 4
    for i in range(0, rows_in_twos, 2):
        for j in range(0, inner_in_fours, 4):
            _add_four_terms(into, left, right, i, j)
    for i in range(rows):
        for j in range(inner_in_fours if i < rows_in_twos else 0, inner):
            add_scaled(into[i], left[i, j], right[j])


@optional_kernel(Feature.THIN_PRODUCTS)
def _add_thin_product_transposed(into: Matrix, left: Matrix, right: Matrix) -> None:
    """into += left · rightᵀ"""
    rows, columns = into.shape
    rows_in_twos, columns_in_fours = rows - rows % 2, columns - columns % 4
    for i in range(0, rows_in_twos, 2):
        for j in range(0, columns_in_fours, 4):
            _add_eight_dots(into, left, right, i, j)
    for i in range(rows):
        for j in range(columns_in_fours if i < rows_in_twos else 0, columns):
            into[i, j] += dot(left[i], right[j])


@inline_kernel
def _is_thin(n_weights: int, n_samples: int) -> bool:
    """Whether a product is of a small matrix W and a long tile."""
    return n_weights <= FEW_WEIGHTS and n_samples >= LONG_ROW


@inline_kernel
def add_product(into: Matrix, left: Matrix, right: Matrix, options: ProductOptions) -> None:
    """into += left · right"""
    rows, inner = left.shape
    columns = right.shape[1]
    if columns == 1:
        _add_matrix_times_vector(_as_vector(into), left, _as_vector(right))
    elif rows * inner * columns <= SMALL_PRODUCT:
        for i in range(rows):
            for j in range(inner):
                add_scaled(into[i], left[i, j], right[j])
    elif options.loops_if_thin and rows <= FEW_ROWS and _is_thin(left.size, columns):
        _add_thin_product(into, left, right)
    else:
        add_large_product(into, left, right, (False, False), options.may_cut)


@inline_kernel
def add_transposed_product(
    into: Matrix, left: Matrix, right: Matrix, options: ProductOptions
) -> None:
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
    elif options.loops_if_thin and rows <= FEW_ROWS and _is_thin(left.size, columns):
        _add_thin_product(into, left.T, right)
    else:
        add_large_product(into, left, right, (True, False), options.may_cut)


@inline_kernel
def add_product_transposed(
    into: Matrix, left: Matrix, right: Matrix, options: ProductOptions
) -> None:
    """into += left · rightᵀ"""
    rows, inner = left.shape
    columns = right.shape[0]
    if inner == 1:
        _add_outer_product(into, _as_vector(left), _as_vector(right))
    elif rows * inner * columns <= SMALL_PRODUCT:
        for i in range(rows):
            for j in range(columns):
                into[i, j] += dot(left[i], right[j])
    elif options.loops_if_thin and _is_thin(into.size, inner):
        _add_thin_product_transposed(into, left, right)
    else:
        band = max(MOST_UNCOPIED // columns, 1) if _is_thin(into.size, inner) else rows
        for first in range(0, rows, band):
            own = slice(first, first + band)
            add_large_product(into[own], left[own], right, (False, True), options.may_cut)
