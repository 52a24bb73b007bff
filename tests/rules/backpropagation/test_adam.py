import numpy as np
import pytest

from annsim.project.runs.trainer import Trainer
from tests.support import dataset, project_for

RANDOM = np.random.default_rng(0)
INPUTS, TARGETS = RANDOM.normal(size=(50, 3)), RANDOM.normal(size=(50, 1))


def test_adam_follows_the_published_algorithm_on_shuffled_batches():
    project = project_for(dataset(INPUTS, TARGETS), [], "adam", batch_size=16)
    trainer, x = Trainer(project), np.column_stack([INPUTS, np.ones(50)])
    w, m, v, k, orders = project.weights.copy(), 0, 0, 0, []
    for epoch in (1, 2, 3):
        trainer.advance(until_epoch=epoch)
        orders.append(trainer.run.order.tolist())
        for batch in np.split(trainer.run.order, [16, 32, 48]):
            g = -2 * x[batch].T @ (TARGETS[batch, 0] - x[batch] @ w) / len(batch)
            m, v, k = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2, k + 1
            w -= 0.01 * (m / (1 - 0.9**k)) / (np.sqrt(v / (1 - 0.999**k)) + 1e-8)
    assert trainer.run.weights == pytest.approx(w, rel=1e-10)
    assert all(sorted(order) == list(range(50)) for order in orders)
    assert len(set(map(tuple, orders))) == 3


@pytest.mark.parametrize("rule", ["trainlm", "traingdm", "trainrp"])
def test_weight_decay_on_a_linear_network_is_ridge_regression(rule):
    trained = project_for(dataset(INPUTS, TARGETS), [], rule, decay=7 / 50).train()
    x = np.column_stack([INPUTS, np.ones(50)])
    ridge = np.linalg.solve(x.T @ x + np.diag([7, 7, 7, 0]), x.T @ TARGETS[:, 0])
    assert trained.weights == pytest.approx(ridge, abs=1e-4)
    assert trained.run.error == pytest.approx(((TARGETS[:, 0] - x @ trained.weights) ** 2).mean())
