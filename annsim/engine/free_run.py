"""A free run: a network is fed its own earlier outputs in place of the measured ones."""

import numpy as np

from annsim.engine.blas_threads import blas_threads
from annsim.engine.evaluate import activity
from annsim.engine.jit.compiler import Indices, Matrix, Vector, kernel
from annsim.engine.maths.algebra import copy
from annsim.engine.passes.forward_backward import fed_value
from annsim.engine.passes.plan import Plan, as_kernel_array, check_feeds, make_plan
from annsim.engine.passes.through_time import step_forward
from annsim.network.model import Network


@kernel
def _run(
    plan: Plan,
    weights: Vector,
    inputs: Matrix,
    feeds: np.ndarray,
    starts: Indices,
    lengths: Indices,
    contexts: Matrix,
    given: Matrix,
    record: np.ndarray,
) -> None:
    """Add each run's outputs to `record`, which holds the shocks. `given` is working space."""
    for run in range(starts.size):
        if plan.tape.past.size:
            copy(plan.tape.past[0], contexts[run])
        for step in range(lengths[run]):
            copy(given[step], inputs[starts[run] + step])
            for feed in feeds:
                if feed.lag <= step:
                    earlier = record[run, step - feed.lag, feed.output]
                    given[step, feed.unit] = fed_value(feed, earlier)
            step_forward(plan, weights, given, step)
            for output in range(plan.output_units.size):
                record[run, step, output] += plan.a[plan.output_units[output]]


def free_outputs(
    network: Network,
    weights: np.ndarray,
    inputs: np.ndarray,
    feeds: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    shocks: np.ndarray | None = None,
) -> np.ndarray:
    """The outputs of some free runs, as [run, step, output], with NaN after the end of a run.

    `inputs` has a row for each time step. A run takes as many of them as its length, from its
    start on, and the inputs listed in `feeds` take its own outputs as soon as it has them. `shocks`
    are added to the outputs before they are fed back. Delayed links begin each run with the state
    that the measured rows before it leave.
    """
    weights = as_kernel_array(weights, (network.n_weights,))
    inputs = as_kernel_array(inputs, (None, network.n_inputs))
    starts, lengths = np.array(starts, np.int64), np.array(lengths, np.int64)
    check_feeds(network, feeds)
    if starts.shape != lengths.shape or ((starts < 0) | (starts + lengths > len(inputs))).any():
        raise ValueError("a run leaves the rows")
    n_steps = int(lengths.max(initial=0))
    record = np.zeros((starts.size, n_steps, network.n_outputs))
    record += 0 if shocks is None else shocks
    contexts, given = _contexts(network, weights, inputs, starts), inputs[:n_steps].copy()
    with blas_threads():
        plan = make_plan(network, n_steps)
        _run(plan, weights, inputs, feeds, starts, lengths, contexts, given, record)
    record[np.arange(n_steps) >= lengths[:, None]] = np.nan
    return record


def _contexts(
    network: Network, weights: np.ndarray, inputs: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """Every unit's output at the step before each start. It is empty without delayed links."""
    if not network.is_recurrent:
        return np.zeros((0, 0))
    states = activity(network, weights, inputs[: starts.max(initial=0)], network.order)
    return np.vstack([np.zeros(network.n_units), states])[starts]
