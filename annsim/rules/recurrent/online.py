"""The rule state that is shared by the rules that learn after each time step.

Their table begins with every unit's output at the last two time steps, the earlier first. It
ends with the estimate that each row got just before it was learned from. An epoch is one pass
through the sequence, from a state of zeros, and a step leaves its gradient in the run.
"""

from annsim.engine.jit.compiler import inline_kernel, native
from annsim.engine.learning.run import Run
from annsim.engine.maths.algebra import copy
from annsim.rules.problems import Problem


def table_shape(problem: Problem, n_between: int = 0) -> tuple[int, int]:
    """The shape of the table, with `n_between` numbers of the rule's own in the middle."""
    n_units = problem.network.n_units
    return 1, 2 * n_units + n_between + problem.samples.targets.size


@inline_kernel
def note_estimate(run: Run, row: int) -> None:
    """Record the network's present outputs as its estimate for this row."""
    units = run.plan.output_units
    first = run.table.size - run.samples.targets.size + row * units.size
    for output in range(units.size):
        run.table[0, first + output] = run.plan.a[units[output]]


@inline_kernel
def resume(run: Run) -> int:
    """Put the saved unit outputs back on the tape, and return the next time step."""
    cursor = run.progress[0].cursor
    if cursor == 0:
        return 0
    time = run.order[cursor - 1] + 1
    copy(run.plan.tape.past[time], run.table[0, run.plan.is_on.size :])
    return time


@inline_kernel
def remember(run: Run, time: int) -> None:
    """Save the units' outputs before and after a time step in the table. The tape is not saved."""
    before, after = native.matrix_at(run.table[0], 0, 2, run.plan.is_on.size)
    copy(before, run.plan.tape.past[time])
    copy(after, run.plan.tape.past[time + 1])
