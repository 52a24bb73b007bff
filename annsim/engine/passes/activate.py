"""The activation functions and their derivatives, on one layer's block of a tile.

A block is flat: unit i's value for sample q is at i·count + q.
"""

import math

from annsim.engine.jit.compiler import (
    Matrix,
    Record,
    Vector,
    inline_kernel,
    large_kernel,
    native,
    optional_kernel,
)
from annsim.engine.jit.optional import Feature
from annsim.engine.maths.algebra import add_scaled, copy, fill
from annsim.engine.maths.exp_log import exp, logistic, tanh
from annsim.network.activations import ActivationForm


@inline_kernel
def winner(n: Vector, sample: int, count: int) -> int:
    """The index in the block of a sample's largest net input. A tie goes to the first unit."""
    best = sample
    for i in range(sample + count, n.size, count):
        if n[i] > n[best]:
            best = i
    return best


@large_kernel
def activate(layer: Record, n: Vector, a: Vector, count: int) -> None:
    """a = f(n)"""
    if layer.form == ActivationForm.TANH:
        for i in range(n.size):
            a[i] = tanh(n[i])
    elif layer.form == ActivationForm.LINE:
        slope, offset = layer.first, layer.second
        for i in range(n.size):
            a[i] = slope * n[i] + offset
    elif layer.form == ActivationForm.SIGMOID:
        floor, height, steepness = layer.first, layer.second, layer.third
        for i in range(n.size):
            a[i] = floor + height * logistic(steepness * n[i])
    elif layer.form == ActivationForm.CLIPPED_LINE:
        slope, low, high = layer.first, layer.second, layer.third
        for i in range(n.size):
            line = slope * n[i]
            a[i] = low if line < low else high if line > high else line
    elif layer.form == ActivationForm.STEP:
        threshold, off, on = layer.first, layer.second, layer.third
        for i in range(n.size):
            a[i] = on if n[i] >= threshold else off
    elif layer.form == ActivationForm.GAUSSIAN:
        for i in range(n.size):
            a[i] = exp(-n[i] * n[i])
    elif layer.form == ActivationForm.EXPONENTIAL:
        for i in range(n.size):
            a[i] = exp(n[i])
    elif layer.form == ActivationForm.SQUARE:
        for i in range(n.size):
            a[i] = n[i] * n[i]
    elif layer.form == ActivationForm.NEGATIVE_DISTANCE:
        for i in range(n.size):
            a[i] = -math.sqrt(2.0 * abs(n[i]))
    elif layer.form == ActivationForm.WINNER:
        for sample in range(count):
            best = winner(n, sample, count)
            for i in range(sample, n.size, count):
                a[i] = 1.0 if i == best else 0.0
    else:
        _softmax(
            native.matrix_at(n, 0, layer.size, count), native.matrix_at(a, 0, layer.size, count)
        )


@optional_kernel(Feature.SOFTMAX)
def _softmax(n: Matrix, a: Matrix) -> None:
    """a = softmax(n), for each sample's column.

    It works unit by unit, as going down each column would thrash the cache in a large layer. Until
    the end, the first two rows of `a` hold each sample's largest n and its total.
    """
    size, count = n.shape
    if size == 1:
        fill(a[0], 1.0)
        return
    largest, total = a[0], a[1]  # the largest is subtracted so that exp cannot overflow
    copy(largest, n[0])
    for i in range(1, size):
        for q in range(count):
            largest[q] = n[i, q] if n[i, q] > largest[q] else largest[q]
    for q in range(count):
        total[q] = exp(n[0, q] - largest[q]) + exp(n[1, q] - largest[q])
    for i in range(2, size):
        for q in range(count):
            a[i, q] = exp(n[i, q] - largest[q])
        add_scaled(total, 1.0, a[i])
    for i in range(2, size):
        for q in range(count):
            a[i, q] /= total[q]
    for q in range(count):
        first, second = exp(n[0, q] - largest[q]), exp(n[1, q] - largest[q])
        a[0, q], a[1, q] = first / total[q], second / total[q]


@large_kernel
def through_derivative(layer: Record, n: Vector, a: Vector, delta: Vector, count: int) -> None:
    """Turn the error that reaches a layer's outputs into its δ: multiply by f′(n)."""
    if layer.form == ActivationForm.TANH:
        for i in range(n.size):
            delta[i] *= 1.0 - a[i] * a[i]
    elif layer.form == ActivationForm.LINE:
        slope = layer.first
        for i in range(n.size):
            delta[i] *= slope
    elif layer.form == ActivationForm.SIGMOID:
        floor, height, gain = layer.first, layer.second, layer.third / layer.second
        for i in range(n.size):
            delta[i] *= gain * (a[i] - floor) * (floor + height - a[i])
    elif layer.form == ActivationForm.CLIPPED_LINE:
        slope, low, high = layer.first, layer.second, layer.third
        for i in range(n.size):
            delta[i] *= slope if (a[i] > low) & (a[i] < high) else 0.0
    elif layer.form == ActivationForm.GAUSSIAN:
        for i in range(n.size):
            delta[i] *= -2.0 * n[i] * a[i]
    elif layer.form == ActivationForm.EXPONENTIAL:
        for i in range(n.size):
            delta[i] *= a[i]
    elif layer.form == ActivationForm.SQUARE:
        for i in range(n.size):
            delta[i] *= 2.0 * n[i]
    elif layer.form == ActivationForm.SOFTMAX:
        # Every output depends on every net input: ∂a_j/∂n_i = a_j·([i = j] − a_i).
        for sample in range(count):
            mean = 0.0
            for i in range(sample, n.size, count):
                mean += delta[i] * a[i]
            for i in range(sample, n.size, count):
                delta[i] = a[i] * (delta[i] - mean)
    else:  # a step function's derivative is 0 wherever it exists
        for i in range(n.size):
            delta[i] = 0.0
