"""The identifier: an RBF or DRNN part that learns the plant online, and gives its slope J.

It maps (û(k−d), m(k−1), (m(k−1) − m(k−2))/s₀) to an estimate of (m(k) − m(k−1))/s₀.
"""

import numpy as np

from annsim.engine.jit.compiler import Record, Vector, inline_kernel, kernel
from annsim.engine.maths.algebra import add_scaled, copy, dot, fill
from annsim.engine.passes.diagonal import bound_self_weights, loop_of, update_sensitivities
from annsim.engine.passes.forward_backward import block, link_matrix
from annsim.engine.passes.parts import PART, backward_part, forward_part, part_gradient, part_of
from annsim.engine.passes.plan import Plan, make_plan
from annsim.rules.control.networks import IDENTIFIER
from annsim.rules.control.problem import ClosedLoop

RATE = 0.1  # the share of its error that a step removes
FLATTEST = 1e-6  # added to ‖∇o‖², so that a flat spot gives no huge step
NARROWEST_WIDTH = 0.1
PRACTICE_PASSES = 5

Scales = tuple[float, float, float]  # s₀, s₁ and s₂ of the test record
Inputs = tuple[float, float, float]


@kernel
def output_and_gradient(
    plan: Plan,
    weights: Vector,
    part: Record,
    inputs: Inputs,
    state: Vector,
    sensitivity: Vector,
    gradient: Vector,
) -> float:
    """Take a part's next time step, and return its output o.

    It leaves ∇o in `gradient`, and ∂o/∂(each input) as the inputs' δ. For a diagonal part, `state`
    has the units' outputs of the step before and `sensitivity` has p and q, and both move on.
    """
    hidden, output = plan.layers[part.hidden], plan.layers[part.output]
    for i in range(3):
        plan.a[part.unit + i] = inputs[i]
    if not hidden.is_distance:
        copy(block(plan.a, loop_of(plan, hidden), 1), block(state, hidden, 1))
    forward_part(plan, weights, part)
    if not hidden.is_distance:
        copy(block(state, hidden, 1), block(plan.a, hidden, 1))
        update_sensitivities(plan, weights, hidden, sensitivity)
    plan.delta[output.unit] = 1.0
    backward_part(plan, weights, part)
    part_gradient(plan, weights, part, gradient)
    if not hidden.is_distance:  # a weight also acts through the neuron's past: ∂o/∂w = v·(p or q)
        v = link_matrix(weights, output, plan.links[output.links_from])[0]
        for j in range(hidden.size):
            for link in plan.links[hidden.links_from : hidden.links_to]:
                for at in range(link.weight + j * link.size, link.weight + (j + 1) * link.size):
                    gradient[at] = v[j] * sensitivity[at]
            gradient[hidden.bias + j] = v[j] * sensitivity[hidden.bias + j]
    for i in range(gradient.size):
        gradient[i] *= plan.trainable[i]
    return plan.a[output.unit]


@inline_kernel
def identify(
    plan: Plan,
    weights: Vector,
    part: Record,
    scales: Scales,
    u: float,
    m: Vector,
    state: Vector,
    sensitivity: Vector,
    gradient: Vector,
) -> float:
    """Return the slope J, and then learn from u(k−d) and m = (m(k−2), m(k−1), m(k))."""
    largest_move, middle, half = scales
    inputs = (u - middle) / half, m[1], (m[1] - m[0]) / largest_move
    estimate = output_and_gradient(plan, weights, part, inputs, state, sensitivity, gradient)
    error = (m[2] - m[1]) / largest_move - estimate
    add_scaled(weights, RATE * error / (FLATTEST + dot(gradient, gradient)), gradient)
    hidden = plan.layers[part.hidden]
    if hidden.is_distance:
        for at in range(hidden.width, hidden.width + hidden.size):
            weights[at] = max(weights[at], NARROWEST_WIDTH)
    else:
        bound_self_weights(plan, weights, hidden)
    return largest_move / half * plan.delta[part.unit]


@kernel
def _pass_over(
    plan: Plan,
    weights: Vector,
    parts: np.ndarray,
    scales: Scales,
    u: Vector,
    m: Vector,
    delay: int,
    work: np.ndarray,
) -> float:
    """Learn from each step of a record in turn, and return the mean slope."""
    state, sensitivity, gradient = work[0], work[1, : weights.size], work[2, : weights.size]
    fill(state, 0.0)
    fill(sensitivity, 0.0)
    first, total = max(delay, 2), 0.0
    for k in range(first, u.size):
        recent = m[k - 2 : k + 1]
        total += identify(
            plan, weights, parts[0], scales, u[k - delay], recent, state, sensitivity, gradient
        )
    return total / (u.size - first)


def practise_identifier(problem: ClosedLoop, weights: np.ndarray) -> dict[str, float]:
    """Train the identifier in `weights` on the test record. Returns J̄, its usual slope."""
    network, record = problem.network, problem.record
    plan, parts = make_plan(network, 1), np.array([part_of(network, *IDENTIFIER)], PART)
    work = np.zeros((3, max(network.n_units, network.n_weights)))
    signals = record.scales, record.u.copy(), record.m.copy(), problem.bench.delay
    for _pass in range(PRACTICE_PASSES):
        usual_slope = _pass_over(plan, weights, parts, *signals, work)
    return {"usual_slope": usual_slope}
