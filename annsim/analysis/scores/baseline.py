"""The linear baseline: a linear model of the same rows, to compare a network with."""

from threading import Lock

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.project.project import Project
from annsim.project.runs.trainer import train
from annsim.project.templates.backpropagation import multilayer
from annsim.project.values.recipe import Stage
from annsim.rules.building import output_activation
from annsim.rules.least_squares import shortest_solution

LOGISTIC_RULE, LOGISTIC_EPOCHS = "lbfgs", 200
LOGISTIC_PENALTY = 0.5  # times ‖W‖², on the summed cross-entropy: a standard normal prior
MOST_WORK = 2e10  # multiplications, which take a few seconds

_latest: dict[str, Project] = {}  # the latest model, cached because views ask at every frame
_lock = Lock()


def is_logistic(data: Dataset) -> bool:
    """Whether the baseline is a logistic regression, as for classes, and not least squares."""
    return output_activation(data.coding) != "purelin"


def is_affordable(data: Dataset) -> bool:
    """Whether the baseline can be fitted within a few seconds."""
    n_rows, coding = data.rows(Subset.training).size, data.coding
    if is_logistic(data):
        return LOGISTIC_EPOCHS * n_rows * (coding.n_inputs + 30) * coding.n_outputs <= MOST_WORK
    return n_rows * coding.n_inputs * min(n_rows, coding.n_inputs) <= MOST_WORK


def linear_model(data: Dataset) -> Project:
    """A linear model fitted to the standardised training rows.

    If the table has lags, past values are among its inputs, which makes it an autoregressive model
    with external inputs (ARX).
    """
    with _lock:
        if data.fingerprint not in _latest:
            _latest.clear()
            _latest[data.fingerprint] = _fitted(data.standardised())
        return _latest[data.fingerprint]


def _fitted(data: Dataset) -> Project:
    network, rows = multilayer(data.coding, []), data.rows(Subset.training)
    if not is_logistic(data):
        inputs = np.column_stack([data.inputs[rows], np.ones(rows.size)])
        solution = shortest_solution(inputs, data.targets(network.output_ranges())[rows])
        weights = np.append(solution[:-1].T, solution[-1])
        return Project(data=data, network=network, weights=weights)
    settings = {"perf": "crossentropy", "epochs": LOGISTIC_EPOCHS, "max_fail": 0}
    stage = Stage.of(LOGISTIC_RULE, decay=LOGISTIC_PENALTY / rows.size, **settings)
    model = Project(data=data, network=network, weights=np.zeros(network.n_weights))
    # Dropping the run keeps the final weights, not the best on the validation rows.
    return train(model.but(recipe=(stage,))).but(run=None)
