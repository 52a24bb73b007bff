"""The best linear layer, found in one step."""

from typing import ClassVar, Literal

import numpy as np

from annsim.engine.assess import assess_error
from annsim.engine.run import Assess, Method, Outcome, Run
from annsim.i18n import N_
from annsim.network.layout import Layout
from annsim.network.single_layer import acting_matrix, as_matrix
from annsim.rules.base import Problem
from annsim.rules.linear import FAMILY
from annsim.rules.local import SingleLayerRule, reported_error


class LinearDesign(SingleLayerRule):
    """Least squares by singular value decomposition, which gives the shortest solution."""

    name: Literal["newlind"] = "newlind"
    perf: Literal["mse", "sse"] = reported_error()

    title: ClassVar = N_("Least-squares design")
    section: ClassVar = 6.11
    family: ClassVar = FAMILY
    summary: ClassVar = N_("Solves for the weights with the least squared error, in one step.")
    formula: ClassVar = r"[W \;\; b] = T \, \tilde{P}^{+}"
    template: ClassVar = "adaline"
    activation: ClassVar = "purelin"

    @property
    def measure(self) -> str:
        return self.perf

    def method(self, problem: Problem) -> Method:
        solutions: list[np.ndarray] = []

        def design(run: Run, assess: Assess) -> int:
            if not solutions:
                solutions.append(least_squares(problem, run.weights))
            if np.array_equal(run.weights, solutions[0]):
                return Outcome.FINISHED
            run.weights[:] = solutions[0]
            return Outcome.EPOCH

        return Method(lambda run: assess_error(run), design)


def least_squares(problem: Problem, weights: np.ndarray) -> np.ndarray:
    """w with the best values for its trainable entries, given the others."""
    from scipy.linalg import lstsq

    network, rows = problem.network, problem.rows
    trainable = Layout(network).trainable()
    solution = np.where(trainable, 0.0, weights)
    inputs = np.column_stack([problem.samples.inputs[rows], np.ones(rows.size)])
    wanted = problem.samples.targets[rows] - inputs @ acting_matrix(network, solution).T
    places = as_matrix(network, np.arange(weights.size))

    # Neurons that may change the same inputs' weights share one decomposition.
    patterns, pattern_of = np.unique(as_matrix(network, trainable), axis=0, return_inverse=True)
    for number, is_free in enumerate(patterns):
        if is_free.any():
            neurons = pattern_of == number
            rounding = np.finfo(float).eps * max(inputs.shape)  # smaller singular values are 0
            best, *_rest = lstsq(inputs[:, is_free], wanted[:, neurons], cond=rounding)
            solution[places[neurons][:, is_free]] = best.T
    return solution
