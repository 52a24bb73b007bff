"""Gradient descent after each time step, on any network with delayed links.

This is real-time recurrent learning: Williams and Zipser (1989), Neural Computation 1, 270-280.
"""

from annsim.engine.jit.compiler import Matrix, kernel, native
from annsim.engine.learning.assess import add_decay, assess_error, penalty_share
from annsim.engine.learning.row_by_row import count_presented, next_rows
from annsim.engine.learning.run import Assess, RuleKernels, Run
from annsim.engine.maths.algebra import copy, fill
from annsim.engine.passes.error import ErrorFunction, compare, gradient_factor
from annsim.engine.passes.plan import watched_units
from annsim.engine.passes.through_time import (
    add_through_past,
    carry_sensitivities,
    present_row,
    step_backward,
    step_forward,
)
from annsim.i18n import _
from annsim.limits import MAX_CELLS
from annsim.network.model import Network
from annsim.rules.order import Order
from annsim.rules.problems import Problem
from annsim.rules.recurrent.online import note_estimate, remember, resume, table_shape
from annsim.rules.refusal import Refusal


def order_refusal(network: Network, order: Order) -> Refusal | None:
    """Why a network with delayed links cannot be trained in this order, or None if it can."""
    if not network.is_recurrent or order == "trainb":
        return None
    if order == "trainr":
        sentence = _("A delayed link needs the rows in time order, and trainr shuffles them.")
        return Refusal(sentence, settings={"order": "trains"})
    if watched_units(network).size * network.n_weights > MAX_CELLS:
        sentence = _("This network is too large to learn after each time step; train it in batch.")
        return Refusal(sentence, settings={"order": "trainb"})
    return None


def real_time(problem: Problem, lr: float, mc: float, decay: float) -> RuleKernels:
    """The kernels for real-time recurrent learning, with momentum unless `mc` is 0."""
    n_sensitivities = watched_units(problem.network).size * problem.network.n_weights
    return RuleKernels(
        assess_error,
        real_time_step,
        settings=(lr, mc),
        vectors={"step": 0.0},
        table=table_shape(problem, n_sensitivities),
        scratch=n_sensitivities,
        decay=decay,
    )


@kernel
def real_time_step(run: Run, assess: Assess) -> int:
    """Run the next time steps, updating the sensitivities and learning from each training row."""
    plan, weights, progress = run.plan, run.weights, run.progress[0]
    carried = run.table[0][2 * plan.is_on.size :][: run.scratch.size]
    earlier = native.matrix_at(carried, 0, plan.tape.watched.size, weights.size)
    now = native.matrix_at(run.scratch, 0, plan.tape.watched.size, weights.size)
    rows, time = next_rows(run, False), resume(run)
    if time == 0:
        fill(carried, 0.0)
    for place in range(rows.size):
        # The rows in between are not learned from, but time passes in them.
        for step in range(min(time, rows[place]), rows[place] + 1):
            step_forward(plan, weights, run.samples.inputs, step)
            carry_sensitivities(plan, weights, earlier, now)
            if step == rows[place]:
                note_estimate(run, step)
                _descend(run, earlier, progress.steps + place == 0)
            copy(carried, run.scratch)
        time = rows[place] + 1
    remember(run, time - 1)
    return count_presented(run, rows.size)


@kernel
def _descend(run: Run, earlier: Matrix, is_first: bool) -> None:
    """Step against the gradient of this time step's own error."""
    lr, momentum = run.settings
    step = run.vectors[0]
    plan, gradient, measure = run.plan, run.gradient, run.progress[0].measure
    fill(gradient, 0.0)
    compare(plan, run.samples, present_row(plan), measure)
    step_backward(plan, run.weights, measure == ErrorFunction.crossentropy, gradient)
    add_through_past(plan, earlier, gradient)
    factor = gradient_factor(measure, 1, plan.output_units.size)
    for i in range(gradient.size):
        gradient[i] *= factor * plan.trainable[i]
    add_decay(run, gradient, penalty_share(run, 1))
    mc = 0.0 if is_first else momentum  # the first update has no last step to keep
    for i in range(gradient.size):
        step[i] = mc * step[i] - (1 - mc) * lr * gradient[i]
        run.weights[i] += step[i]
