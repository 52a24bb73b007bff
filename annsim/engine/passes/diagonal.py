"""The sensitivities of a diagonal recurrent layer, in which a neuron feeds back only to itself.

So each weight into the layer acts on one neuron, and needs one sensitivity: p for a self-weight,
and q for the others. They are kept in one vector that is laid out like w.
"""

from annsim.engine.jit.compiler import Record, Vector, inline_kernel
from annsim.engine.maths.algebra import fill
from annsim.engine.passes.activate import through_derivative
from annsim.engine.passes.forward_backward import block, link_matrix
from annsim.engine.passes.plan import NO_BIAS, Plan

LARGEST_SELF_WEIGHT = 0.99  # below 1, a neuron forgets, and its sensitivities stay bounded


@inline_kernel
def loop_of(plan: Plan, hidden: Record) -> Record:
    """The hidden layer's delayed link, which is the link that comes from context units."""
    index = hidden.links_from
    while plan.links[index].unit < plan.is_on.size:
        index += 1
    return plan.links[index]


@inline_kernel
def update_sensitivities(plan: Plan, weights: Vector, hidden: Record, sensitivity: Vector) -> None:
    """Advance the sensitivities by one time step: p = f′·(h(k−1) + d·p) and q = f′·(x + d·q)."""
    loop, slope = loop_of(plan, hidden), block(plan.delta, hidden, 1)
    fill(slope, 1.0)
    through_derivative(hidden, block(plan.n, hidden, 1), block(plan.a, hidden, 1), slope, 1)
    for j in range(hidden.size):
        own = loop.weight + j * loop.size + j
        d, f = weights[own], slope[j] * plan.is_on[hidden.unit + j]
        sensitivity[own] = f * (plan.a[loop.unit + j] + d * sensitivity[own])
        for link in plan.links[hidden.links_from : hidden.links_to]:
            if link.unit != loop.unit:
                q, x = link_matrix(sensitivity, hidden, link)[j], block(plan.a, link, 1)
                for i in range(x.size):
                    q[i] = f * (x[i] + d * q[i])
        if hidden.bias != NO_BIAS:
            sensitivity[hidden.bias + j] = f * (1.0 + d * sensitivity[hidden.bias + j])


@inline_kernel
def bound_self_weights(plan: Plan, weights: Vector, hidden: Record) -> None:
    """Bring each self-weight that may change back within ±`LARGEST_SELF_WEIGHT`."""
    loop = loop_of(plan, hidden)
    for j in range(hidden.size):
        own = loop.weight + j * loop.size + j
        if plan.trainable[own]:
            weights[own] = min(max(weights[own], -LARGEST_SELF_WEIGHT), LARGEST_SELF_WEIGHT)
