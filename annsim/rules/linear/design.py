"""The best linear layer, found in one step."""

from typing import ClassVar, Literal

import numpy as np

from annsim.engine.learning.assess import assess_error
from annsim.engine.learning.run import Assess, Outcome, RuleKernels, Run
from annsim.i18n import N_
from annsim.network.layout import Layout
from annsim.network.single_layer import acting_matrix, as_matrix
from annsim.rules.base import Effect
from annsim.rules.least_squares import best_matrix
from annsim.rules.linear import FAMILY
from annsim.rules.local import SingleLayerRule, reported_error
from annsim.rules.problems import Problem


class LinearDesign(SingleLayerRule):
    """The least-squares weights of a linear layer, solved in one step.

    Where many solutions fit equally well, it gives the shortest weight vector.
    """

    name: Literal["newlind"] = "newlind"
    perf: Literal["mse", "sse"] = reported_error()

    title: ClassVar = N_("Least-squares design")
    order_in_list: ClassVar = 130
    family: ClassVar = FAMILY
    summary: ClassVar = N_("Solves for the weights with the least squared error, in one step.")
    formula: ClassVar = r"[W \;\; b] = T \, \tilde{P}^{+}"
    effect: ClassVar = Effect.DESIGNS
    template: ClassVar = "adaline"
    activation: ClassVar = "purelin"

    def solution(self, problem: Problem, weights: np.ndarray) -> np.ndarray:
        """The weights that the design gives. Those that are not trainable keep their values."""
        return least_squares(problem, weights)

    def kernels(self, problem: Problem) -> RuleKernels:
        solutions: list[np.ndarray] = []

        def design(run: Run, assess: Assess) -> int:
            """Set the weights to the solution, or finish if they already equal it."""
            if not solutions:
                solutions.append(self.solution(problem, run.weights))
            if np.array_equal(run.weights, solutions[0]):
                return Outcome.FINISHED
            run.weights[:] = solutions[0]
            return Outcome.EPOCH

        # A step in plain Python needs an `assess` in plain Python too.
        return RuleKernels(lambda run: assess_error(run), design)


def least_squares(problem: Problem, weights: np.ndarray) -> np.ndarray:
    """A copy of the weights with the least-squares values for the trainable entries."""
    network, rows = problem.network, problem.rows
    inputs = np.column_stack([problem.samples.inputs[rows], np.ones(rows.size)])
    is_free = as_matrix(network, Layout(network).trainable())
    matrix = acting_matrix(network, weights)
    best = best_matrix(inputs, problem.samples.targets[rows], matrix, is_free)
    solution = weights.copy()
    solution[as_matrix(network, np.arange(weights.size))[is_free]] = best[is_free]
    return solution
