"""One epoch of per-sample backpropagation, in float64, from the same weights at the same rate.

annsim's epoch includes the error of the whole set at its end. FANN's does not.
"""

import numpy as np

from annsim.project.edits import setup
from tests.benchmarks.bench_epoch import LR, problem
from tests.benchmarks.fann import INCREMENTAL, Fann
from tests.benchmarks.timing import side_by_side
from tests.support import dataset, project_for

SIZES, N_ROWS = (8, 20, 1), 1000


def main():
    inputs, targets, weights = problem(SIZES, N_ROWS)
    settings = {"lr": LR, "grad_scale": 0.5, "order": "trainc"}
    project = project_for(dataset(inputs, targets), [SIZES[1]], "traingd", **settings)
    project = setup.with_weights(project, weights)
    fann = Fann(SIZES, weights, inputs, targets, LR, INCREMENTAL)

    # FANN takes tanh's slope as if |a| were at most 0.98, so the two part once a neuron saturates.
    fann.train(2)
    np.testing.assert_allclose(fann.mse(), project.train(epochs=2).run.error, 1e-5)

    contenders = {"annsim": lambda epochs: project.train(epochs=epochs), "FANN": fann.train}
    side_by_side(
        f"Per-sample epoch, {'-'.join(map(str, SIZES))}, {N_ROWS:,} rows", contenders, goal=2
    )
