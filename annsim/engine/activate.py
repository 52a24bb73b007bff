"""The activation functions and their derivatives, on one layer's block of a tile.

A block is flat: unit i's value for sample q is at i·count + q.
"""

from annsim.engine.compiler import Record, Vector, inline_kernel, kernel
from annsim.engine.elementary import exp, logistic, tanh
from annsim.network.activations import Form


@inline_kernel
def winner(n: Vector, sample: int, count: int) -> int:
    """Where in the block a sample's largest net input is. A tie goes to the first unit."""
    best = sample
    for i in range(sample + count, n.size, count):
        if n[i] > n[best]:
            best = i
    return best


@kernel
def activate(layer: Record, n: Vector, a: Vector, count: int) -> None:
    """a = f(n)"""
    if layer.form == Form.TANH:
        for i in range(n.size):
            a[i] = tanh(n[i])
    elif layer.form == Form.LINE:
        slope, offset = layer.first, layer.second
        for i in range(n.size):
            a[i] = slope * n[i] + offset
    elif layer.form == Form.SIGMOID:
        floor, height, steepness = layer.first, layer.second, layer.third
        for i in range(n.size):
            a[i] = floor + height * logistic(steepness * n[i])
    elif layer.form == Form.CLIPPED_LINE:
        slope, low, high = layer.first, layer.second, layer.third
        for i in range(n.size):
            line = slope * n[i]
            a[i] = low if line < low else high if line > high else line
    elif layer.form == Form.STEP:
        threshold, off, on = layer.first, layer.second, layer.third
        for i in range(n.size):
            a[i] = on if n[i] >= threshold else off
    elif layer.form == Form.GAUSSIAN:
        for i in range(n.size):
            a[i] = exp(-n[i] * n[i])
    elif layer.form == Form.EXPONENTIAL:
        for i in range(n.size):
            a[i] = exp(n[i])
    elif layer.form == Form.WINNER:
        for sample in range(count):
            best = winner(n, sample, count)
            for i in range(sample, n.size, count):
                a[i] = 1.0 if i == best else 0.0
    else:
        _softmax(n, a, count)


@inline_kernel
def _softmax(n: Vector, a: Vector, count: int) -> None:
    for sample in range(count):
        largest = n[winner(n, sample, count)]  # subtracted so that exp cannot overflow
        for i in range(sample, n.size, count):
            a[i] = n[i] - largest
    for i in range(n.size):
        a[i] = exp(a[i])
    for sample in range(count):
        total = 0.0
        for i in range(sample, n.size, count):
            total += a[i]
        for i in range(sample, n.size, count):
            a[i] /= total


@kernel
def through_derivative(layer: Record, n: Vector, a: Vector, delta: Vector, count: int) -> None:
    """Turn the error that reaches a layer's outputs into its δ: multiply by f′(n)."""
    if layer.form == Form.TANH:
        for i in range(n.size):
            delta[i] *= 1.0 - a[i] * a[i]
    elif layer.form == Form.LINE:
        slope = layer.first
        for i in range(n.size):
            delta[i] *= slope
    elif layer.form == Form.SIGMOID:
        floor, height, gain = layer.first, layer.second, layer.third / layer.second
        for i in range(n.size):
            delta[i] *= gain * (a[i] - floor) * (floor + height - a[i])
    elif layer.form == Form.CLIPPED_LINE:
        slope, low, high = layer.first, layer.second, layer.third
        for i in range(n.size):
            delta[i] *= slope if (a[i] > low) & (a[i] < high) else 0.0
    elif layer.form == Form.GAUSSIAN:
        for i in range(n.size):
            delta[i] *= -2.0 * n[i] * a[i]
    elif layer.form == Form.EXPONENTIAL:
        for i in range(n.size):
            delta[i] *= a[i]
    elif layer.form == Form.SOFTMAX:
        # Every output depends on every net input: ∂a_j/∂n_i = a_j·([i = j] − a_i).
        for sample in range(count):
            mean = 0.0
            for i in range(sample, n.size, count):
                mean += delta[i] * a[i]
            for i in range(sample, n.size, count):
                delta[i] = a[i] * (delta[i] - mean)
    else:  # a step is flat wherever it has a slope at all
        for i in range(n.size):
            delta[i] = 0.0
