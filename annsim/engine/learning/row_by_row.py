"""Presents the training rows one at a time, for rules that learn from each in turn.

Such a rule's step reads:

    rows = next_rows(run, is_shuffled)
    for i in range(rows.size):
        ...  # learn from rows[i : i + 1]
    return presented(run, rows.size)
"""

from annsim.engine.jit.compiler import Indices, inline_kernel, view_kernel
from annsim.engine.learning.run import Outcome, Run
from annsim.engine.maths.random_numbers import shuffle_into


@view_kernel
def next_rows(run: Run, is_shuffled: bool) -> Indices:
    """The rows that come next: as many as the epoch has left and the step limit allows."""
    progress = run.progress[0]
    if progress.cursor == 0:
        if is_shuffled:
            shuffle_into(run.order, run.rows, progress)
        else:
            for i in range(run.rows.size):
                run.order[i] = run.rows[i]
    count = min(run.rows.size - progress.cursor, progress.step_limit - progress.steps)
    return run.order[progress.cursor : progress.cursor + count]


@inline_kernel
def count_presented(run: Run, count: int) -> int:
    """Count some rows as presented, one step each, and return the `Outcome` of the step."""
    progress = run.progress[0]
    progress.cursor += count
    progress.steps += count - 1  # the loop counts the last one
    return Outcome.EPOCH.value if progress.cursor == run.rows.size else Outcome.MID_EPOCH.value
