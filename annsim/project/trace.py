"""What the engine's passes leave in their buffers, for every unit and a few samples."""

from dataclasses import dataclass

import numpy as np

from annsim.engine.activate import through_derivative
from annsim.engine.algebra import one_blas_thread
from annsim.engine.error import Measure, compare
from annsim.engine.passes import backward, forward
from annsim.engine.plan import Plan, Samples, as_kernel_array, make_plan
from annsim.network.model import Network


@dataclass(frozen=True)
class Flow:
    """A forward pass. Each array has a row for each unit, inputs first, and a column per sample."""

    n: np.ndarray
    a: np.ndarray
    slope: np.ndarray  # f′(n); 0 where a unit has none of its own, as in a softmax


def flow(network: Network, weights: np.ndarray, inputs: np.ndarray) -> Flow:
    """Run a network on at most a tile of rows."""
    plan, count = _after_forward(network, weights, inputs), len(inputs)
    n, a = _filled(plan, plan.n, count), _filled(plan, plan.a, count)
    slope = np.ones_like(a)
    for layer in plan.layers:
        units = slice(layer["unit"], layer["unit"] + layer["size"])
        through_derivative(layer, n[units].ravel(), a[units].ravel(), slope[units].ravel(), count)
    return Flow(n, a, slope)


def errors_and_deltas(
    network: Network, weights: np.ndarray, inputs: np.ndarray, targets: np.ndarray, measure: int
) -> tuple[np.ndarray, np.ndarray]:
    """e = t − a, which is 0 except at the outputs, and δ. They are laid out as in a `Flow`."""
    plan, count = _after_forward(network, weights, inputs), len(inputs)
    samples = Samples(
        as_kernel_array(inputs, inputs.shape), as_kernel_array(targets, (count, network.n_outputs))
    )
    with one_blas_thread():
        compare(plan, samples, np.arange(count, dtype=np.int64), int(measure))
        errors = _filled(plan, plan.delta, count)
        weights = as_kernel_array(weights, (network.n_weights,))
        backward(plan, weights, count, measure == Measure.crossentropy)
    return errors, _filled(plan, plan.delta, count)


def _after_forward(network: Network, weights: np.ndarray, inputs: np.ndarray) -> Plan:
    plan = make_plan(network)
    if len(inputs) * plan.is_on.size > plan.a.size:
        raise ValueError("the buffers hold only one tile of rows")
    weights = as_kernel_array(weights, (network.n_weights,))
    inputs = as_kernel_array(inputs, (None, network.n_inputs))
    with one_blas_thread():
        forward(plan, weights, inputs, np.arange(len(inputs), dtype=np.int64))
    return plan


def _filled(plan: Plan, buffer: np.ndarray, count: int) -> np.ndarray:
    return buffer[: plan.is_on.size * count].reshape(-1, count).copy()
