"""The error surface: a network's error as two of its weights vary over a grid."""

import numpy as np

from annsim.engine.blas_threads import blas_threads
from annsim.engine.jit.compiler import Indices, Matrix, Vector, kernel
from annsim.engine.passes.error import error_on
from annsim.engine.passes.plan import Plan, Samples, as_kernel_array, make_plan
from annsim.network.model import Network


@kernel
def _sweep(
    plan: Plan,
    weights: Vector,
    samples: Samples,
    rows: Indices,
    measure: int,
    places: Indices,
    axes: Matrix,
    errors: Matrix,
) -> None:
    for row in range(axes.shape[1]):
        for column in range(axes.shape[1]):
            weights[places[0]], weights[places[1]] = axes[0, column], axes[1, row]
            errors[row, column] = error_on(plan, weights, samples, rows, measure)


def sweep(
    network: Network,
    weights: np.ndarray,
    samples: Samples,
    measure: int,
    places: tuple[int, int],
    axes: np.ndarray,
) -> np.ndarray:
    """The error at each point of a grid of values for the two weights at `places`.

    errors[row, column] is for w[places[0]] = axes[0, column] and w[places[1]] = axes[1, row].
    """
    if not all(0 <= place < network.n_weights for place in places):
        raise ValueError("the network has no such weight")
    weights = as_kernel_array(weights.copy(), (network.n_weights,))
    inputs = as_kernel_array(samples.inputs, (None, network.n_inputs))
    samples = Samples(inputs, as_kernel_array(samples.targets, (len(inputs), network.n_outputs)))
    rows, axes = np.arange(len(inputs), dtype=np.int64), as_kernel_array(axes, (2, None))
    plan, pair = make_plan(network), np.array(places, np.int64)
    errors = np.empty((axes.shape[1], axes.shape[1]))
    with blas_threads():
        _sweep(plan, weights, samples, rows, int(measure), pair, axes, errors)
    return errors
