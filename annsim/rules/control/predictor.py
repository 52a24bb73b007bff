"""Fitting the model F of predictive control to the test record."""

import numpy as np

from annsim.engine.passes.jacobian import jacobian_room, normal_equations
from annsim.engine.passes.plan import Samples, make_plan
from annsim.network.layout import Layout
from annsim.rules.control.networks import PREDICTOR, places_of
from annsim.rules.control.problem import ClosedLoop

EPOCHS = 30
PENALTY = 0.001  # on the hidden layer's squared weights, as a share of the linear model's SSE
FIRST_MU, MU_FACTOR, LARGEST_MU = 0.001, 10, 1e10


def _samples(problem: ClosedLoop) -> Samples:
    """(m(k−1), m(k−2), m(k−3), û(k−d), û(k−d−1), û(k−d−2)) and m(k), for the record's steps."""
    record, delay = problem.record, problem.bench.delay
    _largest_move, middle, half = record.scales
    k, u = np.arange(delay + 2, record.m.size), (record.u - middle) / half
    past = [record.m[k - lag] for lag in (1, 2, 3)] + [u[k - delay - lag] for lag in (0, 1, 2)]
    return Samples(np.column_stack(past), record.m[k, None])


def fit_predictor(problem: ClosedLoop, weights: np.ndarray) -> None:
    """Train F in `weights`: its linear part by least squares, and then all by Levenberg–Marquardt.

    The penalty keeps the hidden layer silent unless it explains what a linear model cannot.
    """
    network, samples = problem.network, _samples(problem)
    layout, rows = Layout(network), np.arange(len(samples.inputs))
    direct, bias = layout.links[PREDICTOR.inputs, PREDICTOR.output], layout.biases[PREDICTOR.output]
    design = np.column_stack([samples.inputs, np.ones(rows.size)])
    solution = np.linalg.lstsq(design, samples.targets[:, 0])[0]
    direct.of(weights)[:], bias.of(weights)[:] = solution[:-1], solution[-1]
    if not places_of(network, PREDICTOR.hidden).size:
        return

    decay = np.full(
        weights.size, PENALTY * np.sum((samples.targets[:, 0] - design @ solution) ** 2)
    )
    direct.of(decay)[:] = bias.of(decay)[:] = 0
    plan, room = make_plan(network), np.zeros(jacobian_room(weights.size))

    def assessed(w: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The penalised SSE, with JᵀJ and Jᵀe for it."""
        jtj, jte = np.zeros((w.size, w.size)), np.zeros(w.size)
        sse = normal_equations(plan, w, samples, rows, jtj, jte, room)
        return (
            sse + decay @ w**2,
            np.triu(jtj, 1).T + np.triu(jtj) + np.diag(decay),
            jte - decay * w,
        )

    (lowest, curvature, pull), mu, epoch = assessed(weights), FIRST_MU, 0
    while epoch < EPOCHS and mu <= LARGEST_MU:
        tried = weights + np.linalg.lstsq(curvature + mu * np.eye(weights.size), pull)[0]
        found = assessed(tried)
        if found[0] < lowest:
            weights[:], (lowest, curvature, pull) = tried, found
            mu, epoch = mu / MU_FACTOR, epoch + 1
        else:
            mu *= MU_FACTOR
