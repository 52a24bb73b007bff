"""One epoch of batch gradient descent, in float64, from the same weights at the same rate."""

import warnings

import numpy as np
import torch
from sklearn.neural_network import MLPRegressor

from annsim.project.edits import setup
from tests.benchmarks.fann import BATCH, Fann
from tests.benchmarks.timing import side_by_side
from tests.support import dataset, project_for

LR = 1 / 128  # exact in the single precision that FANN keeps it in
WORKLOADS = [((1, 5, 1), 21), ((3, 9, 1), 150), ((8, 20, 1), 1000), ((13, 33, 1), 5000)]


def problem(sizes, n_rows):
    random = np.random.default_rng(0)
    inputs = random.uniform(-1, 1, (n_rows, sizes[0]))
    targets = np.sin(3 * inputs @ random.normal(size=(sizes[0], sizes[2])) / np.sqrt(sizes[0]))
    n_weights = (sizes[0] + 1) * sizes[1] + (sizes[1] + 1) * sizes[2]
    return inputs, targets, random.uniform(-0.4, 0.4, n_weights)


def described(sizes, n_rows):
    return f"{'-'.join(map(str, sizes))}, {n_rows:,} rows"


def as_matrices(sizes, weights):
    n_in, n_hidden, n_out = sizes
    w1, b1, w2, b2 = np.split(
        weights.copy(), np.cumsum([n_hidden * n_in, n_hidden, n_out * n_hidden])
    )
    return w1.reshape(n_hidden, n_in), b1, w2.reshape(n_out, n_hidden), b2


# Each of these trains for some epochs on ½·mse, and returns the mse that it reached.


def with_annsim(sizes, inputs, targets, weights):
    settings = {"lr": LR, "grad_scale": 0.5, "min_grad": 0}
    project = project_for(dataset(inputs, targets), [sizes[1]], "traingd", **settings)
    project = setup.with_weights(project, weights)
    return lambda epochs: project.train(epochs=epochs).run.error


def with_fann(sizes, inputs, targets, weights):
    fann = Fann(sizes, weights, inputs, targets, LR, BATCH)

    def train(epochs):
        fann.train(epochs)
        return fann.mse()

    return train


def with_scikit_learn(sizes, inputs, targets, weights):
    plain = {
        "solver": "sgd",
        "momentum": 0,
        "alpha": 0,
        "shuffle": False,
        "batch_size": len(inputs),
    }
    endless = {"n_iter_no_change": 10**9, "warm_start": True, "max_iter": 1}
    model = MLPRegressor(
        hidden_layer_sizes=[sizes[1]], activation="tanh", learning_rate_init=LR, **plain, **endless
    )
    model.fit(inputs, targets[:, 0])
    w1, b1, w2, b2 = as_matrices(sizes, weights)
    model.coefs_, model.intercepts_ = [w1.T.copy(), w2.T.copy()], [b1, b2]

    def train(epochs):
        model.set_params(max_iter=epochs).fit(inputs, targets[:, 0])
        return np.mean((model.predict(inputs) - targets[:, 0]) ** 2)

    return train


def with_torch(sizes, inputs, targets, weights):
    w1, b1, w2, b2 = parameters = [
        torch.tensor(part, requires_grad=True) for part in as_matrices(sizes, weights)
    ]
    x, t, linear = torch.tensor(inputs), torch.tensor(targets), torch.nn.functional.linear
    optimiser = torch.optim.SGD(parameters, lr=LR / 2)

    def mse():
        return torch.nn.functional.mse_loss(linear(torch.tanh(linear(x, w1, b1)), w2, b2), t)

    def train(epochs, measured=True):
        for _ in range(epochs):
            optimiser.zero_grad()
            mse().backward()
            optimiser.step()
        return mse().item() if measured else None

    return train


def main():
    warnings.filterwarnings("ignore", module="sklearn")
    torch.set_num_threads(1)
    makers = {
        "annsim": with_annsim,
        "FANN": with_fann,
        "scikit-learn": with_scikit_learn,
        "torch": with_torch,
    }
    for sizes, n_rows in WORKLOADS:
        contenders = {name: make(sizes, *problem(sizes, n_rows)) for name, make in makers.items()}
        reached = {name: train(50) for name, train in contenders.items()}
        for name, mse in reached.items():  # FANN reports its error in single precision
            np.testing.assert_allclose(
                mse, reached["annsim"], 1e-5 if name == "FANN" else 1e-10, err_msg=name
            )
        side_by_side(f"Batch epoch, {described(sizes, n_rows)}", contenders, goal=3)
