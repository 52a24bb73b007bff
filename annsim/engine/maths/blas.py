"""Large matrix products and Cholesky's method, by BLAS and LAPACK, in pieces for the cores.

BLAS stores a matrix column by column, so it sees each of ours transposed. That is why the
operands below reach it in reverse order, as (AB)ᵀ = BᵀAᵀ, and why our upper triangle is its lower.
It takes a block of a matrix as the block's first number and the length of the matrix's rows.
"""

import math

from annsim.engine.cores.pieces import ALIGNMENT, Piece, count_pieces, in_pieces, span
from annsim.engine.jit.compiler import Matrix, Vector, inline_kernel, kernel, large_kernel, native

AS_IS, TRANSPOSED, LOWER, RIGHT, NOT_UNIT_DIAGONAL = map(ord, "NTLRN")
# BLAS packs the other operand again for each piece, which only a piece of this size repays.
PRODUCT_PIECE_ROWS, PRODUCT_PIECE_WORK = 64, 1_000_000
LARGE_TRIANGLE = 512  # rows, from which a symmetric matrix is worked on in bands
BAND_ROWS = 256
PANEL_ROWS = 128  # that Cholesky's method eliminates at a time


@inline_kernel
def _letter(is_transposed: bool) -> int:
    return TRANSPOSED if is_transposed else AS_IS


@kernel
def _add_product_rows(
    piece: Piece, into: Matrix, left: Matrix, right: Matrix, transposed: tuple[bool, bool]
) -> None:
    """Add one piece of a matrix product to its rows of `into`."""
    first, end = span(piece, len(into))
    columns = into.shape[1]
    own, inner = (left[0, first:], len(left)) if transposed[0] else (left[first], left.shape[1])
    native.gemm(
        (_letter(transposed[1]), _letter(transposed[0]), columns, end - first, inner,
         1.0, right, right.shape[1], own, left.shape[1], 1.0, into[first], columns)
    )  # fmt: skip


@large_kernel
def add_large_product(
    into: Matrix, left: Matrix, right: Matrix, transposed: tuple[bool, bool], may_cut: bool
) -> None:
    """into += left · right, after transposing the operands for which `transposed` is true."""
    most = min(len(into) // PRODUCT_PIECE_ROWS, left.size * into.shape[1] // PRODUCT_PIECE_WORK)
    total = count_pieces(most) if may_cut else 1
    in_pieces(_add_product_rows, total, (into, left, right, transposed))


@inline_kernel
def _band_start(number: int, total: int, size: int) -> int:
    """The first row of one of the bands that cut an upper triangle into equal areas."""
    rows_left = int(size * math.sqrt(1 - number / total))
    return size - rows_left // ALIGNMENT * ALIGNMENT if number else 0


@kernel
def _add_gram_band(
    piece: Piece, into: Matrix, corner: int, sign: float, source: Matrix, by_rows: bool
) -> None:
    """Add a band of ±S·Sᵀ, or of ±Sᵀ·S unless `by_rows`, to the triangle from `corner` on."""
    size, step = len(into), source.shape[1]
    first = corner + _band_start(piece.number, piece.total, size - corner)
    end = corner + _band_start(piece.number + 1, piece.total, size - corner)
    numbers = native.matrix_at(source[0], 0, 1, source.size)[0]
    inner, between = (step, step) if by_rows else (len(source), 1)
    band, rest = numbers[first * between :], numbers[end * between :]
    native.syrk(
        (LOWER, _letter(by_rows), end - first, inner, sign, band, step,
         1.0, into[first, first:], size)
    )  # fmt: skip
    if end < size:
        native.gemm(
            (_letter(by_rows), _letter(not by_rows), size - end, end - first, inner,
             sign, rest, step, band, step, 1.0, into[first, end:], size)
        )  # fmt: skip


@large_kernel
def add_gram(into: Matrix, rows: Matrix) -> None:
    """into += rows · rowsᵀ, on and above the diagonal only."""
    total = count_pieces(len(into) // BAND_ROWS)
    in_pieces(_add_gram_band, total, (into, 0, 1.0, rows, True))


@kernel
def _solve_panel(piece: Piece, panel: Matrix, corner: int) -> None:
    """Turn A₁₂ into U₁₂ = U₁₁⁻ᵀ·A₁₂, in a panel of rows whose U₁₁ starts at column `corner`."""
    rows, size = panel.shape
    first, end = span(piece, size - corner - rows)
    native.trsm(
        (RIGHT, LOWER, TRANSPOSED, NOT_UNIT_DIAGONAL, end - first, rows, 1.0,
         panel[0, corner:], size, panel[0, corner + rows + first :], size)
    )  # fmt: skip


@large_kernel
def solve_positive_definite(matrix: Matrix, vector: Vector) -> bool:
    """Overwrite `vector` with matrix⁻¹·vector, by Cholesky. False if the matrix is singular.

    Only the upper triangle is read, and it is replaced by U, where matrix = UᵀU. A large matrix is
    factorised a panel at a time, each of which leaves A₂₂ − U₁₂ᵀU₁₂ to be factorised next.
    """
    size, corner = vector.size, 0
    while corner < size:
        rows = PANEL_ROWS if size - corner >= LARGE_TRIANGLE else size - corner
        if native.potrf((LOWER, rows, matrix[corner, corner:], size, 0)) != 0:
            return False
        panel, after = matrix[corner : corner + rows], corner + rows
        if after < size:
            total = count_pieces((size - corner) // BAND_ROWS)
            in_pieces(_solve_panel, total, (panel, corner))
            in_pieces(_add_gram_band, total, (matrix, after, -1.0, panel, False))
        corner = after
    native.potrs((LOWER, size, 1, matrix, size, vector, size, 0))
    return True
