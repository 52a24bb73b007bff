"""Whole runs of batch gradient descent against JAX's jit and scan, in float64, on one core.

JAX compiles again for every new shape, so it is timed both with that and without. annsim compiles
once, for all shapes. Its time includes setting the run up.
"""

import os

import jax
import numpy as np

from tests.benchmarks.bench_epoch import LR, as_matrices, described, problem, with_annsim
from tests.benchmarks.timing import repeated, side_by_side

WORKLOADS = [((1, 5, 1), 21, 10_000), ((8, 20, 1), 1000, 1000), ((64, 64, 10), 1797, 100)]


def jitted(epochs):
    """A new function, which JAX has yet to compile."""

    def mse(parameters, x, t):
        w1, b1, w2, b2 = parameters
        return ((jax.numpy.tanh(x @ w1.T + b1) @ w2.T + b2 - t) ** 2).mean()

    def train(parameters, x, t):
        def epoch(parameters, _nothing):
            gradient = jax.grad(mse)(parameters, x, t)
            return jax.tree.map(lambda w, g: w - LR / 2 * g, parameters, gradient), None

        return mse(jax.lax.scan(epoch, parameters, length=epochs)[0], x, t)

    return jax.jit(train)


def compare(sizes, n_rows, epochs):
    inputs, targets, weights = given = problem(sizes, n_rows)
    arguments = jax.device_put((as_matrices(sizes, weights), inputs, targets))
    ours, compiled = with_annsim(sizes, *given), jitted(epochs)
    jobs = {
        "annsim": lambda: ours(epochs),
        "JAX, already compiled": lambda: float(compiled(*arguments)),
        "JAX, with compiling": lambda: float(jitted(epochs)(*arguments)),
    }
    for job in jobs.values():
        np.testing.assert_allclose(job(), ours(epochs), 1e-9)
    title = f"{epochs:,} batch epochs, {described(sizes, n_rows)}"
    side_by_side(title, {name: repeated(job) for name, job in jobs.items()})


def main():
    if hasattr(os, "sched_setaffinity"):  # JAX has no setting for its number of threads
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    jax.config.update("jax_enable_x64", True)
    for workload in WORKLOADS:
        compare(*workload)
