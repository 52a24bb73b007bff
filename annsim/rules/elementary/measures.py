"""The measures of progress for single-layer rules that have no targets."""

import math

from annsim.engine.jit.compiler import Record, Vector, inline_kernel, kernel
from annsim.engine.learning.assess import set_error
from annsim.engine.learning.run import Run
from annsim.engine.maths.algebra import dot
from annsim.engine.passes.forward_backward import forward, link_matrix
from annsim.engine.passes.plan import TILE

LONGEST_WEIGHT_VECTOR = 1e12


@inline_kernel
def _take_input(run: Run, sample: int, count: int, into: Vector) -> float:
    """After a forward pass: copy one sample from the input units, and return ‖x‖²."""
    for unit in range(into.size):
        into[unit] = run.plan.a[unit * count + sample]
    return dot(into, into)


@inline_kernel
def _subtract_weights(run: Run, layer: Record, place: int, factor: float, rest: Vector) -> None:
    """Subtract `factor` times one neuron's weight vector from `rest`."""
    for link in run.plan.links[layer.links_from : layer.links_to]:
        w, part = link_matrix(run.weights, layer, link)[place], rest[link.unit :]
        for i in range(w.size):
            part[i] -= factor * w[i]


@kernel
def assess_length(run: Run) -> None:
    """Measure ‖w‖. Past the limit it counts as infinite, which ends the run as diverged."""
    length = math.sqrt(dot(run.weights, run.weights))
    set_error(run, length if length <= LONGEST_WEIGHT_VECTOR else math.inf)


@kernel
def assess_distance(run: Run) -> None:
    """Measure the mean of ‖x − w‖² over neurons and samples, weighted by the neuron's output."""
    plan, rest = run.plan, run.scratch[: run.plan.n_inputs]
    distances = firing = lengths = 0.0
    for first in range(0, run.rows.size, TILE):
        tile = run.rows[first : first + TILE]
        forward(plan, run.weights, run.samples.inputs, tile)
        for sample in range(tile.size):
            lengths += _take_input(run, sample, tile.size, rest)
            for layer in plan.layers:
                for place in range(layer.size):
                    a = plan.a[(layer.unit + place) * tile.size + sample]
                    _take_input(run, sample, tile.size, rest)
                    _subtract_weights(run, layer, place, 1.0, rest)
                    distances += a * dot(rest, rest)
                    firing += a
    # If no neuron fires, no sample is represented, so the error is the mean of ‖x‖².
    set_error(run, distances / firing if firing > 0 else lengths / run.rows.size)


@inline_kernel
def _unexplained(run: Run, together: bool) -> float:
    """The share of Σ‖x‖² that is lost when each x is rebuilt from net inputs, as n·w."""
    plan, rest = run.plan, run.scratch[: run.plan.n_inputs]
    lost = whole = 0.0
    for first in range(0, run.rows.size, TILE):
        tile = run.rows[first : first + TILE]
        forward(plan, run.weights, run.samples.inputs, tile)
        for sample in range(tile.size):
            square = _take_input(run, sample, tile.size, rest)
            for layer in plan.layers:
                for place in range(layer.size):
                    unit = layer.unit + place
                    if not plan.is_on[unit]:
                        continue
                    _subtract_weights(run, layer, place, plan.n[unit * tile.size + sample], rest)
                    if not together:
                        lost, whole = lost + dot(rest, rest), whole + square
                        _take_input(run, sample, tile.size, rest)
            if together:
                lost, whole = lost + dot(rest, rest), whole + square
    return lost / whole if whole > 0 else 1.0


@kernel
def assess_each_axis(run: Run) -> None:
    """Measure the share of the inputs that each neuron alone leaves unexplained, on average."""
    set_error(run, _unexplained(run, False))


@kernel
def assess_all_axes(run: Run) -> None:
    """Measure the share of the inputs that all the neurons together leave unexplained."""
    set_error(run, _unexplained(run, True))
