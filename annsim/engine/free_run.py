"""A free run: a network is fed its own earlier outputs in place of the measured ones."""

import numpy as np

from annsim.engine.blas_threads import blas_threads
from annsim.engine.jit.compiler import Matrix, Vector, kernel
from annsim.engine.passes.plan import Plan, as_kernel_array, make_plan
from annsim.engine.passes.through_time import step_forward
from annsim.network.model import Network

# One feedback path: input `unit` takes scale·a + offset, where a is `output` of `lag` steps before.
FEED = np.dtype(
    [
        ("unit", np.int64),
        ("output", np.int64),
        ("lag", np.int64),
        ("scale", np.float64),
        ("offset", np.float64),
    ]
)


@kernel
def _run(
    plan: Plan, weights: Vector, inputs: Matrix, feeds: np.ndarray, first: int, record: Matrix
) -> None:
    # Delayed links need every earlier step for their state.
    for time in range(0 if plan.tape.past.size else first, inputs.shape[0]):
        for feed in feeds:
            if time - feed.lag >= first:
                earlier = record[time - feed.lag, feed.output]
                inputs[time, feed.unit] = feed.scale * earlier + feed.offset
        step_forward(plan, weights, inputs, time)
        for output in range(plan.output_units.size):
            record[time, output] = plan.a[plan.output_units[output]]


def free_outputs(
    network: Network, weights: np.ndarray, inputs: np.ndarray, feeds: np.ndarray, first: int
) -> np.ndarray:
    """The outputs of a free run that starts at row `first`.

    From that row on, the inputs listed in `feeds` take the network's own earlier outputs.
    """
    weights = as_kernel_array(weights, (network.n_weights,))
    inputs = as_kernel_array(inputs.copy(), (None, network.n_inputs))
    is_inside = (feeds["unit"] < network.n_inputs) & (feeds["output"] < network.n_outputs)
    if not (is_inside.all() and first >= 0):
        raise ValueError("the feeds are not those of this network")
    record = np.zeros((len(inputs), network.n_outputs))
    with blas_threads():
        _run(make_plan(network, len(inputs)), weights, inputs, feeds, first, record)
    return record[first:]
