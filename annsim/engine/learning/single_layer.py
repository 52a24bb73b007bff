"""Learning in a single layer, where a weight's change depends only on local values.

A rule is two small functions, and `present_samples` does the rest:

    signal(run, neuron)      the neuron's learning signal δ for this sample
    change(run, connection)  Δw for one weight. A bias is a weight whose source is always 1.
"""

from collections.abc import Callable
from typing import NamedTuple

from annsim.engine.jit.compiler import Record, Vector, inline_kernel, kernel, view_kernel
from annsim.engine.learning.row_by_row import count_presented, next_rows
from annsim.engine.learning.run import Assess, Outcome, Run
from annsim.engine.maths.algebra import add_scaled, dot, fill
from annsim.engine.passes.activate import activate
from annsim.engine.passes.forward_backward import block, link_matrix
from annsim.engine.passes.plan import NO_BIAS

# Where things are in `run.settings`. The rule's own settings follow, from OWN on.
IS_BATCH, IS_SHUFFLED, RATE, SLOWING, OWN = range(5)
CONSTANT = -1  # the source of a bias


class NeuronActivity(NamedTuple):
    """One neuron's net input n, output a, target t and error e, for one sample."""

    layer: Record
    place: int  # within its layer
    output: int  # among all the outputs
    row: int  # of the sample
    n: float
    a: float
    t: float
    e: float


class Connection(NamedTuple):
    """The local values that one weight's change may depend on."""

    lr: float
    delta: float
    neuron: NeuronActivity
    source: int  # the number of its input, or CONSTANT
    x: float
    w: float


Signal = Callable[[Run, NeuronActivity], float]
Change = Callable[[Run, Connection], float]


@view_kernel
def present_samples(run: Run, signal: Signal, change: Change) -> int:
    """Take a rule's step: learn from the next samples one by one, or from all as one batch."""
    is_batch = run.settings[IS_BATCH] > 0
    rows = run.rows if is_batch else next_rows(run, run.settings[IS_SHUFFLED] > 0)
    # A batch sums its changes in the scratch vector, so that every sample meets the same weights.
    changed = run.scratch[: run.weights.size] if is_batch else run.weights
    if is_batch:
        fill(changed, 0.0)

    updates = run.progress[0].steps
    for row in rows:
        lr, output = _rate(run, updates), 0
        _set_inputs(run, row)
        for layer in run.plan.layers:
            _forward_layer(run, layer)
            for place in range(layer.size):
                n, a = run.plan.n[layer.unit + place], run.plan.a[layer.unit + place]
                t = run.samples.targets[row, output]
                neuron = NeuronActivity(layer, place, output, row, n, a, t, t - a)
                delta = run.plan.delta[layer.unit + place] = signal(run, neuron)
                _adjust(run, neuron, lr, delta, change, changed)
                output += 1
        updates += 0 if is_batch else 1

    if run.numbers.size:  # a rule whose learning rate varies records it as its first number
        run.numbers[0] = _rate(run, updates + is_batch)
    if is_batch:
        add_scaled(run.weights, 1.0, changed)
        return Outcome.EPOCH.value
    return count_presented(run, rows.size)


@inline_kernel
def _rate(run: Run, updates: int) -> float:
    """The learning rate after some updates: lr / (1 + updates·slowing)."""
    return run.settings[RATE] / (1.0 + updates * run.settings[SLOWING])


@inline_kernel
def _set_inputs(run: Run, row: int) -> None:
    """Put a sample on the input units."""
    plan, sample = run.plan, run.samples.inputs[row]
    for unit in range(plan.n_inputs):
        plan.a[unit] = sample[unit] * plan.is_on[unit]


@inline_kernel
def _forward_layer(run: Run, layer: Record) -> None:
    """Compute n = W·x + b and a = f(n) for one layer and one sample.

    With one sample, a dot product is quicker than the forward pass over a tile.
    """
    plan = run.plan
    n, a = block(plan.n, layer, 1), block(plan.a, layer, 1)
    for place in range(layer.size):
        net = 0.0 if layer.bias == NO_BIAS else run.weights[layer.bias + place]
        for link in plan.links[layer.links_from : layer.links_to]:
            net += dot(link_matrix(run.weights, layer, link)[place], block(plan.a, link, 1))
        n[place] = net
    activate(layer, n, a, 1)
    for place in range(layer.size):
        a[place] *= plan.is_on[layer.unit + place]


@view_kernel
def _adjust(
    run: Run, neuron: NeuronActivity, lr: float, delta: float, change: Change, changed: Vector
) -> None:
    """Add the change of each of a neuron's trainable weights to `changed`."""
    plan, layer, place = run.plan, neuron.layer, neuron.place
    for link in plan.links[layer.links_from : layer.links_to]:
        x, w = block(plan.a, link, 1), link_matrix(run.weights, layer, link)[place]
        is_free = link_matrix(plan.trainable, layer, link)[place]
        into, first = link_matrix(changed, layer, link)[place], link.unit
        for i in range(x.size):
            connection = Connection(lr, delta, neuron, first + i, x[i], w[i])
            into[i] += is_free[i] * change(run, connection)
    if bias_learns(run, neuron):
        bias = layer.bias + place
        connection = Connection(lr, delta, neuron, CONSTANT, 1.0, run.weights[bias])
        changed[bias] += change(run, connection)


@inline_kernel
def bias_learns(run: Run, neuron: NeuronActivity) -> bool:
    """Whether a neuron has a bias that training may change."""
    bias = neuron.layer.bias
    return bias != NO_BIAS and run.plan.trainable[bias + neuron.place] > 0


@inline_kernel
def input_sums(run: Run, neuron: NeuronActivity) -> tuple[float, float]:
    """Σ|x| and Σx², over the inputs that reach a neuron through weights that can change."""
    plan, layer = run.plan, neuron.layer
    magnitudes = squares = 0.0
    for link in plan.links[layer.links_from : layer.links_to]:
        x, is_free = block(plan.a, link, 1), link_matrix(plan.trainable, layer, link)[neuron.place]
        for i in range(x.size):
            magnitudes += is_free[i] * abs(x[i])
            squares += is_free[i] * x[i] * x[i]
    return magnitudes, squares


# The signals and the change that most rules share.


@inline_kernel
def error_signal(run: Run, neuron: NeuronActivity) -> float:
    return neuron.e


@inline_kernel
def output_signal(run: Run, neuron: NeuronActivity) -> float:
    return neuron.a


@inline_kernel
def along_input(run: Run, c: Connection) -> float:
    """Δw = lr·δ·x"""
    return c.lr * c.delta * c.x


@kernel
def error_correction_step(run: Run, assess: Assess) -> int:
    """The step Δw = lr·e·x.

    The delta, perceptron and Widrow–Hoff rules all use it, and differ only in their neurons.
    """
    return present_samples(run, error_signal, along_input)
