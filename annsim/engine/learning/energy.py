"""The net inputs, or "fields", and the energy of a network that is one layer linked to itself."""

from annsim.engine.jit.compiler import Matrix, Vector, inline_kernel, kernel, native, view_kernel
from annsim.engine.learning.run import Run
from annsim.engine.maths.algebra import dot
from annsim.engine.passes.plan import NO_BIAS


@view_kernel
def own_matrix(run: Run) -> Matrix:
    """The matrix W that links the layer to itself, as a view of the run's weights."""
    size = run.plan.is_on.size
    return native.matrix_at(run.weights, 0, size, size)


@inline_kernel
def bias_of(run: Run, unit: int) -> float:
    """A unit's bias, or 0 if the layer has no biases."""
    first = run.plan.layers[0].bias
    return 0.0 if first == NO_BIAS else run.weights[first + unit]


@kernel
def fill_fields(run: Run, states: Vector, fields: Vector) -> None:
    """Write each unit's net input, n = Ws + b, to `fields`."""
    matrix = own_matrix(run)
    for i in range(states.size):
        fields[i] = dot(matrix[i], states) + bias_of(run, i)


@inline_kernel
def energy_at(run: Run, states: Vector, fields: Vector) -> float:
    """The energy E = −½·sᵀWs − bᵀs, computed from the net inputs n = Ws + b as −½·sᵀ(n + b)."""
    first = run.plan.layers[0].bias
    biased = 0.0 if first == NO_BIAS else dot(states, run.weights[first:])
    return 0.0 - 0.5 * (dot(states, fields) + biased)  # never −0
