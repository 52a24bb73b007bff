"""Cutting a kernel's work into pieces, which any free core may take.

The cuts depend on the size of the work and never on the number of cores. Each piece writes to
memory of its own, so it does not matter which thread takes it, or when.

The *workers* are the *leader*, which is the thread that has a job to do, and the helper threads.
Each waits on a *bell* of its own: an event that is watched for a moment, and then slept on.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from annsim.engine.cores.board import (
    BELLS,
    HAS_FAILED,
    IS_TAKEN,
    JOB,
    MOST_PIECES,
    N_HELPERS,
    UNCLAIMED,
    UNFINISHED,
)
from annsim.engine.jit.compiler import Vector, inline_kernel, kernel, large_kernel, native

LEADER = 0  # the worker whose job it is
QUIET, RUNG, ASLEEP = 0, 1, 2  # the states of a bell
LOOKS_BEFORE_SLEEP = 30_000  # about 0.1 ms. Waking a thread takes longer than a small piece does.
PIECE_LENGTH = 32_768  # the fewest numbers in a piece of a vector
ALIGNMENT = 8  # pieces start at multiples of this, so that they fill whole vectors


class Piece(NamedTuple):
    """One of `total` pieces of a job, and the worker that has taken it."""

    number: int
    total: int
    worker: int  # no two threads have the same at once, so it can pick their working memory


@inline_kernel
def count_pieces(most: int) -> int:
    """The largest power of 2 within `most` and the limit, as that suits 2, 4 or 8 cores."""
    count = 1
    while 2 * count <= min(most, MOST_PIECES):
        count *= 2
    return count


@inline_kernel
def vector_pieces(vector: Vector) -> int:
    """The number of pieces for a loop over a vector."""
    return count_pieces(vector.size // PIECE_LENGTH)


@inline_kernel
def span(piece: Piece, length: int) -> tuple[int, int]:
    """Where a piece's equal share of `length` things begins and ends."""
    each = -(-length // (piece.total * ALIGNMENT)) * ALIGNMENT
    return min(piece.number * each, length), min((piece.number + 1) * each, length)


@inline_kernel
def in_pieces(work: Callable[..., None], total: int, arguments: tuple[Any, ...]) -> None:
    """Call the kernel `work(piece, *arguments)` for each of `total` pieces, on all free cores."""
    whole = Piece(0, 1, LEADER)
    if total == 1:
        work(whole, *arguments)
    else:
        function, given = native.as_job(work, whole, arguments)
        if not _lead(function, given, total):
            raise RuntimeError("a piece of the work has failed")


@large_kernel
def _lead(function: int, arguments: int, total: int) -> bool:
    """Put a job on the board, ring for the helpers, and work beside them until it is done.

    It never waits for a helper to come, but only for a piece that one has begun. It returns
    whether every piece succeeded.
    """
    board = native.board()
    n_helpers = min(board[N_HELPERS, 0], total - 1)
    if n_helpers == 0 or native.swap(board[IS_TAKEN], 1):
        for number in range(total):
            if not native.call_job(function, Piece(number, total, LEADER), arguments):
                return False
        return True
    board[JOB, 0], board[JOB, 1], board[JOB, 2] = function, arguments, total
    native.swap(board[UNFINISHED], total)
    native.swap(board[UNCLAIMED], total)
    for helper in range(1, n_helpers + 1):
        _ring(helper)
    _take_pieces(LEADER)
    _wait_for_bell(LEADER)
    has_failed = native.swap(board[HAS_FAILED], 0)
    native.swap(board[IS_TAKEN], 0)
    return not has_failed


@kernel
def help_for_ever(worker: int) -> None:
    """A helper thread's loop: wait for a job, and take its pieces. The leader returns at once."""
    while worker != LEADER:
        _wait_for_bell(worker)
        _take_pieces(worker)


@inline_kernel
def _take_pieces(worker: int) -> None:
    """Claim and do pieces until none is left. Whoever finishes the job rings for its leader."""
    board = native.board()
    while True:
        left = native.count_down(board[UNCLAIMED])
        if left < 0:
            return
        function, arguments, total = board[JOB, 0], board[JOB, 1], board[JOB, 2]
        if not native.call_job(function, Piece(total - 1 - left, total, worker), arguments):
            native.swap(board[HAS_FAILED], 1)
        if native.count_down(board[UNFINISHED]) == 0:
            _ring(LEADER)


@inline_kernel
def _ring(worker: int) -> None:
    """Ring a worker's bell, and wake the worker if it is asleep."""
    bell = native.board()[BELLS + worker]
    if native.swap(bell, RUNG) == ASLEEP:
        native.release_lock(bell[1])


@inline_kernel
def _wait_for_bell(worker: int) -> None:
    """Watch a worker's bell for a moment, and then sleep until it is rung."""
    bell = native.board()[BELLS + worker]
    for _look in range(LOOKS_BEFORE_SLEEP):
        if native.swap(bell, QUIET) == RUNG:
            return
    if native.swap(bell, ASLEEP) != RUNG:
        native.acquire_lock(bell[1], True)  # and wait for it
    native.swap(bell, QUIET)
