"""Running a network from Python: its outputs, or those of any of its units."""

import numpy as np

from annsim.engine.blas_threads import blas_threads
from annsim.engine.jit.compiler import Indices, Matrix, Vector, kernel
from annsim.engine.passes.forward_backward import forward, unit_row
from annsim.engine.passes.plan import TILE, Plan, as_kernel_array, make_plan, units_of
from annsim.engine.passes.through_time import unroll
from annsim.network.model import Layer, Link, Network


@kernel
def _record_units(
    plan: Plan, weights: Vector, inputs: Matrix, rows: Indices, units: Indices, record: Matrix
) -> None:
    """Write the outputs of `units` to `record`, with a row for each of `rows`."""
    for first in range(0, rows.size, TILE):
        tile = rows[first : first + TILE]
        forward(plan, weights, inputs, tile)
        for column in range(units.size):
            a = unit_row(plan.a, units[column], tile.size)
            for sample in range(tile.size):
                record[first + sample, column] = a[sample]


def activity(
    network: Network, weights: np.ndarray, inputs: np.ndarray, layers: tuple[Layer, ...]
) -> np.ndarray:
    """The outputs of the units of `layers`, side by side, with a row for each row of `inputs`.

    For a network with delayed links, the rows are one sequence from its start.
    """
    weights = as_kernel_array(weights, (network.n_weights,))
    inputs = as_kernel_array(inputs, (None, network.n_inputs))
    units = units_of(network, layers)
    record = np.empty((len(inputs), units.size))
    rows = np.arange(len(inputs), dtype=np.int64)
    plan = make_plan(network, len(inputs))
    with blas_threads():
        if network.is_recurrent:
            unroll(plan, weights, inputs, rows)
            return plan.tape.past[1:, units]
        _record_units(plan, weights, inputs, rows, units, record)
    return record


def outputs(network: Network, weights: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """The network's outputs, with a row for each row of `inputs`."""
    return activity(network, weights, inputs, network.outputs)


def outputs_at(
    network: Network, weights: np.ndarray, inputs: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """The network's outputs for some rows of `inputs`.

    With delayed links these depend on all the earlier rows, so those are run too.
    """
    if network.is_recurrent:
        return outputs(network, weights, inputs[: rows.max(initial=0) + 1])[rows]
    return outputs(network, weights, inputs[rows])


def activation_curve(layer: Layer, net_inputs: np.ndarray) -> np.ndarray:
    """f(n) for one unit of a layer, at each of `net_inputs`.

    Where units compete, as in a softmax, the unit competes with one other whose net input is 0.
    """
    pair = Layer(name="f", size=2, activation=layer.activation, parameters=layer.parameters)
    network = Network(
        layers=(Layer(name="n", kind="input"), pair), links=(Link(source="n", target="f"),)
    )
    return outputs(network, np.array([1.0, 0, 0, 0]), net_inputs[:, None])[:, 0]
