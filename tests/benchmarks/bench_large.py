"""Large networks against torch, in float64, from the same weights: whole batches, and Adam.

Both are timed on one thread, and then both on two. An epoch of Adam ends with the error of the
whole set, which annsim always plots. torch is timed with that same work, and without it.
"""

import time
from functools import partial

import numpy as np
import torch
from scipy.linalg.blas import dgemm
from threadpoolctl import threadpool_limits

from annsim.project.edits import setup
from annsim.project.runs.trainer import Trainer
from tests.benchmarks import bench_epoch
from tests.benchmarks.bench_epoch import as_matrices, described, problem
from tests.benchmarks.timing import side_by_side
from tests.support import dataset, project_for

DIGITS, PICTURES = ((64, 64, 10), 1797), ((784, 128, 10), 10_000)
ADAM_LR, BATCH_SIZE = 0.001, 64


def dgemm_rate(threads, size=1500):
    """The operations a second that BLAS reaches on a large product."""
    matrix, times = np.ones((size, size), order="F"), []
    with threadpool_limits(threads):
        for _ in range(7):
            started = time.perf_counter()
            dgemm(1.0, matrix, matrix)
            times.append(time.perf_counter() - started)
    return 2 * size**3 / min(times)


def running_on(project):
    """One run that goes on from call to call, as torch's does."""
    trainer = Trainer(setup.with_settings(project, {"epochs": 10**9, "min_grad": 0}))

    def train(epochs):
        wanted = trainer.epoch + epochs
        trainer.advance(until_epoch=wanted)
        assert trainer.epoch == wanted
        return trainer.run

    return train


def against_torch(title, ours, theirs, goal):
    contenders = {"annsim": ours, "torch": theirs}
    one = side_by_side(f"{title}, on one thread", contenders, goal=goal)
    torch.set_num_threads(2)
    two = side_by_side(f"{title}, on two", contenders, goal=goal, threads=2)
    torch.set_num_threads(1)
    return {1: one["annsim"], 2: two["annsim"]}


def compare_batches(sizes, n_rows, goal):
    inputs, targets, weights = given = problem(sizes, n_rows)
    settings = {"lr": bench_epoch.LR, "grad_scale": 0.5}
    project = project_for(dataset(inputs, targets), [sizes[1]], "traingd", **settings)
    ours = running_on(setup.with_weights(project, weights))
    theirs = bench_epoch.with_torch(sizes, *given)
    np.testing.assert_allclose(ours(3).progress[0].error, theirs(3), 1e-10)
    theirs = partial(theirs, measured=False)  # which would cost it a pass that annsim has made
    seconds = against_torch(f"Batch epoch, {described(sizes, n_rows)}", ours, theirs, goal)

    # Each link has a product forward and one for its gradient. The second has one backward too.
    operations = 2 * n_rows * sizes[1] * (2 * sizes[0] + 3 * sizes[2])
    for threads, taken in seconds.items():
        rate, best = operations / taken / 1e9, dgemm_rate(threads) / 1e9
        print(f"  On {threads}: {rate:.0f} GFLOP/s, {rate / best:.0%} of dgemm's {best:.0f}")


def adam_with_torch(sizes, inputs, targets, weights):
    w1, b1, w2, b2 = parameters = [
        torch.tensor(part, requires_grad=True) for part in as_matrices(sizes, weights)
    ]
    x, t, linear = torch.tensor(inputs), torch.tensor(targets), torch.nn.functional.linear
    optimiser = torch.optim.Adam(parameters, lr=ADAM_LR, fused=True)

    def mse(rows):
        outputs = linear(torch.tanh(linear(x[rows], w1, b1)), w2, b2)
        return torch.nn.functional.mse_loss(outputs, t[rows])

    def train(epochs, order=None, measured=False):
        for _ in range(epochs):
            for batch in (torch.randperm(len(x)) if order is None else order).split(BATCH_SIZE):
                optimiser.zero_grad()
                mse(batch).backward()
                optimiser.step()
            if measured:
                with torch.no_grad():
                    mse(slice(None))
        return torch.nn.utils.parameters_to_vector(parameters).detach().numpy()

    return train


def compare_adam(sizes, n_rows, goal):
    inputs, targets, weights = given = problem(sizes, n_rows)
    settings = {"lr": ADAM_LR, "batch_size": BATCH_SIZE}
    project = project_for(dataset(inputs, targets), [sizes[1]], "adam", **settings)
    ours, theirs = running_on(setup.with_weights(project, weights)), adam_with_torch(sizes, *given)
    run = ours(1)
    np.testing.assert_allclose(run.weights, theirs(1, torch.tensor(run.order)), atol=1e-9)
    title = f"Adam epoch, {described(sizes, n_rows)} in batches of {BATCH_SIZE}"
    against_torch(title, ours, partial(theirs, measured=True), goal)
    against_torch(f"{title}, with torch measuring no error", ours, theirs, goal)


def main():
    torch.set_num_threads(1)
    compare_batches(*DIGITS, goal=2)
    compare_adam(*DIGITS, goal=1.5)
    compare_adam(*PICTURES, goal=1.5)
    compare_batches(*PICTURES, goal=2)
