"""The intermediate values of a forward and a backward pass, for the views that explain them."""

from dataclasses import dataclass

import numpy as np

from annsim.engine.blas_threads import blas_threads
from annsim.engine.passes.activate import activate, through_derivative
from annsim.engine.passes.error import ErrorFunction, compare
from annsim.engine.passes.forward_backward import backward, forward
from annsim.engine.passes.plan import TILE, Plan, Samples, as_kernel_array, first_units, make_plan
from annsim.network.activations import ActivationForm
from annsim.network.model import Layer, Network


@dataclass(frozen=True)
class PassBuffers:
    """The net inputs n, outputs a, slopes, errors e and deltas of some units.

    Each array has a row for each unit that was asked for, and a column for each sample.
    """

    n: np.ndarray
    a: np.ndarray
    slope: np.ndarray  # f′(n); 0 where a unit has none of its own, as in a softmax
    e: np.ndarray  # t − a at the outputs, and NaN elsewhere or without targets
    delta: np.ndarray  # NaN without targets


def trace_passes(
    network: Network,
    weights: np.ndarray,
    inputs: np.ndarray,
    targets: np.ndarray | None = None,
    measure: int = ErrorFunction.mse,
    units: np.ndarray | None = None,
    past: np.ndarray | None = None,
) -> PassBuffers:
    """Pass some rows forward, and backward too if they have targets, and return every value.

    `units` selects the units to report, which are numbered from the first input on. For delayed
    links, `past` has every unit's output at the time step before each row. δ is then that of the
    row's own error alone.
    """
    plan = make_plan(network, 0 if past is None else len(inputs))
    if past is not None:
        plan.tape.past[:-1] = past
    weights = as_kernel_array(weights, (network.n_weights,))
    inputs = as_kernel_array(inputs, (None, network.n_inputs))
    if targets is not None:
        targets = as_kernel_array(targets, (len(inputs), network.n_outputs))
    units = np.arange(plan.is_on.size) if units is None else units
    n, a, slope, e, delta = np.full((5, units.size, len(inputs)), np.nan)
    with blas_threads():
        for first in range(0, len(inputs), TILE):
            rows = np.arange(first, min(first + TILE, len(inputs)), dtype=np.int64)
            tile_n, tile_a, tile_delta = (
                buffer[: plan.is_on.size * rows.size].reshape(-1, rows.size)
                for buffer in (plan.n, plan.a, plan.delta)
            )
            forward(plan, weights, inputs, rows)
            n[:, rows], a[:, rows] = tile_n[units], tile_a[units]
            slope[:, rows] = _slopes(plan, tile_n, tile_a)[units]
            if targets is not None:
                compare(plan, Samples(inputs, targets), rows, int(measure))
                e[:, rows] = tile_delta[units]
                backward(plan, weights, rows.size, bool(measure == ErrorFunction.crossentropy))
                delta[:, rows] = tile_delta[units]
    e[~np.isin(units, plan.output_units)] = np.nan
    is_input = units < plan.n_inputs
    n[is_input] = slope[is_input] = delta[is_input] = np.nan
    return PassBuffers(n, a, slope, e, delta)


def _slopes(plan: Plan, n: np.ndarray, a: np.ndarray) -> np.ndarray:
    """f′(n) for every unit and sample of a tile."""
    slopes = np.ones_like(a)
    for layer in plan.layers:
        own = slice(layer["unit"], layer["unit"] + layer["size"])
        through_derivative(layer, n[own].ravel(), a[own].ravel(), slopes[own].ravel(), a.shape[1])
    return slopes


def unit_curve(
    network: Network, layer: Layer, across: np.ndarray, rivals: np.ndarray
) -> np.ndarray:
    """A unit's output for each net input in `across`.

    `rivals` has the net inputs of the layer's other units, which stay fixed. They matter only where
    units compete, as in a softmax.
    """
    records = make_plan(network).layers
    (record,) = records[records["unit"] == first_units(network)[layer.name]]
    rivals = (
        rivals
        if layer.function.form in (ActivationForm.WINNER, ActivationForm.SOFTMAX)
        else rivals[:0]
    )
    n = np.vstack([across, np.repeat(rivals[:, None], across.size, axis=1)])
    a = np.empty_like(n)
    activate(record, n.ravel(), a.ravel(), across.size)
    return a[0]
