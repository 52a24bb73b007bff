"""A linear model on the same rows, which shows how much a network has added."""

from threading import Lock

import numpy as np

from annsim.analysis.metrics import Scores, metrics
from annsim.data.dataset import Dataset, Subset
from annsim.errors import InputError
from annsim.project.faults import learned_targets
from annsim.project.project import Project
from annsim.project.recipe import Stage
from annsim.project.templates.base import chain, input_layer, output_activation, output_layer
from annsim.project.training import train

ByTarget = dict[str, dict[str, Scores]]

LOGISTIC_EPOCHS = 200
LOGISTIC_PENALTY = 0.5  # times ‖W‖², on the summed cross-entropy: a standard normal prior
MOST_WORK = 2e10  # multiplications, which take a few seconds

_latest: dict[str, ByTarget] = {}  # a view asks again at every frame of a run
_lock = Lock()


def baseline_rule(data: Dataset) -> str:
    """Least squares for quantities, and logistic regression for classes."""
    return "newlind" if output_activation(data.coding) == "purelin" else "lbfgs"


def baseline_metrics(project: Project) -> ByTarget:
    """As `metrics` gives them. Empty without targets, or for a table so large that it is slow."""
    data = project.data
    if data is None or not learned_targets(project) or _work(data) > MOST_WORK:
        return {}
    with _lock:
        if data.fingerprint not in _latest:
            _latest.clear()
            try:
                _latest[data.fingerprint] = metrics(_linear_model(data))
            except InputError:  # as when there are no training rows
                return {}
        return _latest[data.fingerprint]


def _work(data: Dataset) -> int:
    n_rows, coding = data.rows(Subset.training).size, data.coding
    if baseline_rule(data) == "newlind":
        return n_rows * coding.n_inputs * min(n_rows, coding.n_inputs)
    return LOGISTIC_EPOCHS * n_rows * (coding.n_inputs + 30) * coding.n_outputs


def _linear_model(data: Dataset) -> Project:
    stage = Stage.of(baseline_rule(data))
    if "decay" in stage.settings():
        decay = LOGISTIC_PENALTY / max(data.rows(Subset.training).size, 1)
        settings = {"perf": "crossentropy", "epochs": LOGISTIC_EPOCHS, "max_fail": 0}
        stage = stage.with_settings(settings | {"decay": decay})
    network = chain([input_layer(data.coding), output_layer(data.coding)])
    start = np.zeros(network.n_weights)
    model = Project(data=data.standardised(), network=network, weights=start, recipe=(stage,))
    return train(model).but(run=None)  # the minimum itself, and not the best epoch on validation
