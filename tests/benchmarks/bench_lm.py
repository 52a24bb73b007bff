"""Levenberg–Marquardt steps, in float64, from the same weights. Each run's set-up is included.

No peer has Bayesian regularisation. So trainbr, which works out α and β on top of every step from
its fifth, is timed against their plain steps. Up to then it must reach the same error.
"""

import contextlib
import io
from functools import partial

import numpy as np
import pyrenn
import torch
import torch_levenberg_marquardt as tlm
from scipy.optimize import approx_fprime, least_squares

from annsim.project.edits import setup
from annsim.project.runs.trainer import Trainer
from tests.benchmarks.bench_epoch import as_matrices, described, problem
from tests.benchmarks.timing import repeated, side_by_side
from tests.support import dataset, project_for

MU = 0.001
WORKLOADS = [  # rule, sizes, rows, steps, goal
    ("trainlm", (1, 5, 1), 21, 200, 3),
    ("trainlm", (8, 20, 1), 1000, 10, 3),
    ("trainlm", (20, 50, 1), 3000, 6, 2),
    ("trainbr", (1, 5, 1), 21, 100, 3),
    ("trainbr", (8, 20, 1), 1000, 30, 3),
    ("trainbr", (20, 50, 1), 3000, 15, 2),
]
MOST_WEIGHTS_FOR_SLOW_PEERS = 500  # beyond which they would take minutes


def residuals(sizes, inputs, targets, weights):
    w1, b1, w2, b2 = as_matrices(sizes, weights)
    return (np.tanh(inputs @ w1.T + b1) @ w2.T + b2 - targets).ravel()


def jacobian(sizes, inputs, weights):
    w1, b1, w2, _b2 = as_matrices(sizes, weights)
    hidden = np.tanh(inputs @ w1.T + b1)
    delta = w2 * (1 - hidden**2)
    by_input_weight = (delta[:, :, None] * inputs[:, None, :]).reshape(len(inputs), -1)
    return np.column_stack([by_input_weight, delta, hidden, np.ones(len(inputs))])


def check_jacobian(sizes, inputs, targets, weights):
    by_differences = approx_fprime(weights, partial(residuals, sizes, inputs, targets))
    np.testing.assert_allclose(jacobian(sizes, inputs, weights), by_differences, atol=1e-6)


# Each of these takes some steps from the start, and returns the sse that it reached.


def with_annsim(rule, sizes, inputs, targets, weights):
    settings = {"perf": "sse", "mu": MU, "min_grad": 0}
    project = project_for(dataset(inputs, targets), [sizes[1]], rule, **settings)
    project = setup.with_weights(project, weights)

    def train(steps):
        trainer = Trainer(project)
        trainer.advance(steps)
        assert trainer.epoch == steps
        return trainer.snapshot().run.error

    return train


def with_scipy(method, sizes, inputs, targets, weights):
    errors = partial(residuals, sizes, inputs, targets)

    def train(steps):
        visited = []

        def counted_jacobian(w):  # asked for at the start and after each accepted step
            if not visited or not np.array_equal(w, visited[-1]):
                visited.append(w.copy())
            if len(visited) > steps:
                raise StopIteration
            return jacobian(sizes, inputs, w)

        with contextlib.suppress(StopIteration):
            tolerances = {"ftol": 1e-15, "xtol": 1e-15, "gtol": 1e-15}
            least_squares(errors, weights, counted_jacobian, method=method, x_scale=1, **tolerances)
        assert len(visited) == steps + 1
        return np.sum(errors(visited[-1]) ** 2)

    return train


def with_pyrenn(sizes, inputs, targets, weights):
    net = pyrenn.CreateNN(list(sizes))
    start = np.concatenate([part.ravel("F") for part in as_matrices(sizes, weights)])

    def train(steps):
        net["w"] = start.copy()
        with contextlib.redirect_stdout(io.StringIO()):
            pyrenn.train_LM(inputs.T, targets.T, net, k_max=steps, E_stop=0, dampfac=MU)
        return np.sum((pyrenn.NNOut(inputs.T, net) - targets[:, 0]) ** 2)

    return train


def with_torch(sizes, inputs, targets, weights):
    layers = torch.nn.Linear(*sizes[:2]), torch.nn.Tanh(), torch.nn.Linear(*sizes[1:])
    model = torch.nn.Sequential(*layers).double()
    x, t = torch.tensor(inputs), torch.tensor(targets)

    def train(steps):
        torch.nn.utils.vector_to_parameters(torch.tensor(weights), model.parameters())
        # It divides JᵀJ by the number of rows, and its fastest solver is Cholesky's.
        damping = tlm.damping.StandardDampingStrategy(MU / len(x), min_value=1e-20)
        module = tlm.training.LevenbergMarquardtModule(
            model, damping_strategy=damping, solve_method="cholesky"
        )
        for _ in range(steps):
            module.training_step(x, t)
        return (model(x) - t).square().sum().item()

    return train


def main():
    torch.set_num_threads(1)
    slow_peers = {
        "scipy, lm": partial(with_scipy, "lm"),
        "scipy, trf": partial(with_scipy, "trf"),
        "pyrenn": with_pyrenn,
    }
    for rule, sizes, n_rows, steps, goal in WORKLOADS:
        makers = {"annsim": partial(with_annsim, rule), "torch-levenberg-marquardt": with_torch}
        given = problem(sizes, n_rows)
        if given[-1].size <= MOST_WEIGHTS_FOR_SLOW_PEERS:
            check_jacobian(sizes, *given)
            makers |= slow_peers
        contenders = {name: make(sizes, *given) for name, make in makers.items()}
        start, after_five = contenders["annsim"](0), contenders["annsim"](5)
        for name, train in contenders.items():
            if name.startswith("scipy"):  # it chooses its damping by a trust region
                np.testing.assert_allclose(train(0), start, 1e-10, err_msg=name)
                assert train(5) < train(4) < start, name
            else:
                np.testing.assert_allclose(train(5), after_five, 1e-5, err_msg=name)
        side_by_side(
            f"{steps} steps of {rule}, {described(sizes, n_rows)}",
            {name: repeated(train, steps) for name, train in contenders.items()},
            goal=goal,
        )
