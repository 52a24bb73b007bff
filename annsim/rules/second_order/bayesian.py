"""Bayesian regularisation: Levenberg–Marquardt, with a weight penalty that the data decides."""

import math
from typing import ClassVar, Literal

from annsim.engine.jit.compiler import kernel, native
from annsim.engine.learning.run import Assess, Outcome, RuleKernels, Run
from annsim.engine.maths.algebra import copy, dot, fill, total
from annsim.engine.maths.blas import LOWER, NOT_UNIT_DIAGONAL, solve_positive_definite
from annsim.i18n import N_
from annsim.network.layout import Layout
from annsim.rules.problems import Problem
from annsim.rules.second_order.damping import (
    DampedRule,
    assess_curvature,
    damping,
    squared_length,
    take_damped_step,
    workspace,
    workspace_size,
)
from annsim.rules.second_order.matrix_rule import share_of_sse

# Estimated from random weights, α can be so large that it shrinks the network to nothing.
EPOCHS_WITHOUT_PENALTY = 5
SMALLEST_PENALTY = 1e-8


class BayesianRegularisation(DampedRule):
    """Levenberg–Marquardt on F = β·sse + α·‖w‖², with α and β estimated from the data.

    MacKay (1992), Neural Computation 4, 415-447; Foresee and Hagan (1997), ICNN.
    """

    name: Literal["trainbr"] = "trainbr"
    mu: float = damping(0.005)
    decay: ClassVar[float] = 0  # type: ignore[misc]  # no setting, as α does that job

    title: ClassVar = N_("Bayesian regularisation")
    order_in_list: ClassVar = 290
    summary: ClassVar = N_("Finds how smooth the fit should be. Suits small, noisy tables.")
    formula: ClassVar = r"F = \beta \sum e^2 + \alpha \, \| w \|^2"
    symbols: ClassVar = {
        "F": N_("what is minimised"),
        "β": N_("importance of the errors"),
        "α": N_("penalty on the weights"),
    }
    stop_defaults: ClassVar = {"max_fail": 0, "min_grad": 1e-7}

    def kernels(self, problem: Problem) -> RuleKernels:
        n_free = int(Layout(problem.network).trainable().sum())
        return RuleKernels(
            assess_regularised,
            bayesian_step,
            settings=self.schedule,
            numbers={"mu": self.mu, "alpha": 0.0, "beta": 1.0, "gamma": n_free},
            scratch=workspace_size(problem),
        )


@kernel
def regularised_slope(run: Run) -> float:
    """The length of the gradient of F, on the scale of the run's measure."""
    _mu, alpha, beta, _gamma = run.numbers
    if alpha == 0:
        return math.nan  # the run must not stop on a small gradient before α has been estimated
    pull, summed = 2.0 * share_of_sse(run) * alpha / beta, 0.0
    for i in range(run.weights.size):
        summed += (run.gradient[i] + pull * run.weights[i] * run.plan.trainable[i]) ** 2
    return math.sqrt(summed)


@kernel
def assess_regularised(run: Run) -> None:
    """Compute the error, the gradient and JᵀJ, and report the slope of F."""
    assess_curvature(run)
    run.progress[0].slope = regularised_slope(run)


@kernel
def effective_weights(run: Run, penalty: float) -> float:
    """The effective number of weights, γ = Σ λ/(λ + penalty) over the eigenvalues of JᵀJ.

    That equals N − penalty·trace((JᵀJ + penalty·I)⁻¹). With the matrix factorised as L·Lᵀ, the
    trace is the sum of the squares in L⁻¹, which costs far less than the eigenvalues.
    """
    jtj, factor, unused, _old_weights, _room = workspace(run)
    size = unused.size
    while 0.0 < penalty < math.inf:
        for i in range(size):
            copy(factor[i, i:], jtj[i, i:])
            factor[i, i] += penalty
        fill(unused, 0.0)
        if solve_positive_definite(factor, unused):  # leaves L in `factor`
            native.trtri((LOWER, NOT_UNIT_DIAGONAL, size, factor, size, 0))
            trace = 0.0
            for i in range(size):
                trace += dot(factor[i, i:], factor[i, i:])
            return min(max(size - penalty * trace, 0.0), total(run.plan.trainable))
        penalty *= 10.0  # the penalty was lost in the rounding of JᵀJ, so try a larger one
    return math.nan


@kernel
def reestimate(run: Run) -> None:
    """Update α and β towards the values that make the data most probable (the evidence)."""
    _mu, alpha, beta, _gamma = run.numbers
    gamma = effective_weights(run, max(alpha / beta, SMALLEST_PENALTY))
    sse = run.progress[0].error / share_of_sse(run)
    alpha = gamma / (2.0 * squared_length(run))
    beta = max(run.rows.size * run.plan.output_units.size - gamma, 1.0) / (2.0 * sse)
    if math.isfinite(alpha + beta):  # an exact fit, or w = 0, says nothing about them
        run.numbers[1], run.numbers[2], run.numbers[3] = alpha, beta, gamma
        run.progress[0].slope = regularised_slope(run)


@kernel
def bayesian_step(run: Run, assess: Assess) -> int:
    """Take a damped step on F and, after the first few epochs, estimate α and β again."""
    _mu, alpha, beta, _gamma = run.numbers
    epoch = run.progress[0].steps + 1
    if take_damped_step(run, alpha, beta):
        assess(run)
    elif epoch > EPOCHS_WITHOUT_PENALTY:  # before that, adding the penalty may allow a step
        return Outcome.MU_MAX.value
    if epoch >= EPOCHS_WITHOUT_PENALTY:
        reestimate(run)
    return Outcome.EPOCH_ASSESSED.value
