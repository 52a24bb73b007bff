"""One epoch of gradient descent through time on an Elman network, in float64, from one start."""

import numpy as np
import torch

from annsim.data.dataset import Dataset
from annsim.data.examples.generators import Plant
from annsim.network.layout import Layout
from annsim.project.edits import setup
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from tests.benchmarks.timing import side_by_side
from tests.support import UNSPLIT

LR = 0.01


def in_torch(project, lr):
    network, data, layout = project.network, project.data, Layout(project.network)
    inputs, hidden, output = network.order
    rnn = torch.nn.RNN(inputs.size, hidden.size).double()
    readout = torch.nn.Linear(hidden.size, output.size).double()
    blocks = {
        rnn.weight_ih_l0: layout.links[inputs.name, hidden.name],
        rnn.weight_hh_l0: layout.links[hidden.name, hidden.name],
        rnn.bias_ih_l0: layout.biases[hidden.name],
        readout.weight: layout.links[hidden.name, output.name],
        readout.bias: layout.biases[output.name],
    }
    rnn.bias_hh_l0.requires_grad_(False).zero_()
    for parameter, block in blocks.items():
        parameter.data = torch.tensor(block.of(project.weights))
    x, t = torch.tensor(data.inputs), torch.tensor(data.targets(network.output_ranges()))
    descent = torch.optim.SGD(list(blocks), lr)

    def train(epochs):
        for _epoch in range(epochs):
            descent.zero_grad()
            error = torch.nn.functional.mse_loss(readout(rnn(x)[0]), t)
            error.backward()
            descent.step()
        return error.item()

    return train


def main():
    torch.set_num_threads(1)
    table = Plant(rows=1000, signal="steps").generate().table.but(lags={})
    for neurons in (7, 50, 200):
        project = TEMPLATES["elman"].build(
            Project(), Dataset.prepare(table, UNSPLIT), "traingd", [neurons]
        )
        project = setup.with_settings(project, {"lr": LR / neurons, "min_grad": 0})
        peer = in_torch(project, LR / neurons)
        np.testing.assert_allclose(peer(4), project.train(epochs=3).run.error, 1e-8)
        contenders = {"annsim": lambda n, p=project: p.train(epochs=n), "PyTorch RNN": peer}
        side_by_side(f"Elman epoch, {project.network.sizes}, 1,000 time steps", contenders)
