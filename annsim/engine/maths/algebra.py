"""Vector arithmetic for kernels."""

from annsim.engine.jit.compiler import (
    Vector,
    inline_kernel,
    long_summing_kernel,
    summing_kernel,
)

LONG_SUM = 128  # the length from which a sum is quicker in several parts side by side


@inline_kernel
def fill(vector: Vector, number: float) -> None:
    for i in range(vector.size):
        vector[i] = number


@inline_kernel
def copy(into: Vector, source: Vector) -> None:
    for i in range(into.size):
        into[i] = source[i]


@inline_kernel
def add_scaled(into: Vector, factor: float, source: Vector) -> None:
    """into += factor · source"""
    for i in range(into.size):
        into[i] += factor * source[i]


@long_summing_kernel
def _long_dot(first: Vector, second: Vector) -> float:
    result = 0.0
    for i in range(first.size):
        result += first[i] * second[i]
    return result


@summing_kernel
def dot(first: Vector, second: Vector) -> float:
    if first.size >= LONG_SUM:  # the same loop, compiled in another way
        return _long_dot(first, second)
    result = 0.0
    for i in range(first.size):
        result += first[i] * second[i]
    return result


@summing_kernel
def total(vector: Vector) -> float:
    result = 0.0
    for i in range(vector.size):
        result += vector[i]
    return result
