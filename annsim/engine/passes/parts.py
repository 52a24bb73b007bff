"""The passes of one sample through one part of a network, such as a controller or its identifier.

A part is an input layer, a hidden layer and an output layer that no link joins to the rest. The
caller puts the inputs, and any context, in `plan.a`, and reads the outputs there.
"""

import numpy as np

from annsim.engine.jit.compiler import Record, Vector, large_kernel
from annsim.engine.maths.algebra import fill
from annsim.engine.passes.forward_backward import (
    add_layer_increments,
    backward_layer,
    block,
    forward_layer,
)
from annsim.engine.passes.plan import Plan, first_units
from annsim.network.model import Network

ABSENT = -1
PART = np.dtype(
    [
        ("unit", np.int64),  # the number of its first input unit
        ("size", np.int64),  # how many inputs it has
        ("hidden", np.int64),  # the places of its layers in `plan.layers`, or ABSENT
        ("output", np.int64),
    ]
)


def part_of(network: Network, inputs: str, hidden: str, output: str) -> tuple[int, ...]:
    """The PART record for the layers with these names, any of which the network may lack."""
    places = {layer.name: i for i, layer in enumerate(network.order[len(network.inputs) :])}
    first = first_units(network)
    units = (first[inputs], network.layer(inputs).size) if inputs in first else (0, 0)
    return *units, places.get(hidden, ABSENT), places.get(output, ABSENT)


@large_kernel
def forward_part(plan: Plan, weights: Vector, part: Record) -> None:
    """Fill n and a for a part's layers."""
    for place in (part.hidden, part.output):
        if place != ABSENT:
            forward_layer(plan, weights, plan.layers[place], 1)


@large_kernel
def backward_part(plan: Plan, weights: Vector, part: Record) -> None:
    """Spread the errors at a part's outputs back to its inputs, and leave each unit's δ.

    So an error of 1 at an output leaves its derivative by each input, with any context held fixed.
    """
    fill(block(plan.delta, part, 1), 0.0)
    if part.hidden != ABSENT:
        fill(block(plan.delta, plan.layers[part.hidden], 1), 0.0)
    for place in (part.output, part.hidden):
        if place != ABSENT:
            backward_layer(plan, weights, plan.layers[place], 1, False, True)


@large_kernel
def part_gradient(plan: Plan, weights: Vector, part: Record, gradient: Vector) -> None:
    """After `backward_part`: fill `gradient` with δ·∂n/∂w, which is 0 outside the part."""
    fill(gradient, 0.0)
    for place in (part.hidden, part.output):
        if place != ABSENT:
            add_layer_increments(plan, weights, plan.layers[place], 1, gradient)
