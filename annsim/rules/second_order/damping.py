"""The damped Gauss–Newton step that trainlm and trainbr both take."""

import math
from typing import Any, ClassVar, Literal

from pydantic import Field

from annsim.engine.jit.compiler import Matrix, Vector, inline_kernel, kernel, native
from annsim.engine.learning.assess import add_decay, measure_rows
from annsim.engine.learning.run import Run
from annsim.engine.maths.algebra import add_scaled, copy, dot
from annsim.engine.maths.blas import solve_positive_definite
from annsim.engine.passes.jacobian import jacobian_room, normal_equations
from annsim.i18n import N_
from annsim.network.model import Network
from annsim.rules.problems import Problem
from annsim.rules.second_order import FAMILY
from annsim.rules.second_order.matrix_rule import MatrixRule, share_of_sse, squared_error_measure
from annsim.rules.settings import ADVANCED
from annsim.value import slider

SMALLEST_MU = 1e-20


def damping(
    default: float,
    description: str = N_("Large gives short, safe gradient steps; small gives bold Newton steps."),
) -> Any:
    """The field for `mu`, the first damping factor."""
    return Field(
        default,
        gt=0,
        title=N_("Damping"),
        description=description,
        json_schema_extra=slider(1e-6, 100),
    )


class DampedRule(MatrixRule):
    """Base class of the rules that take Gauss–Newton steps, damped by adding mu·I to JᵀJ."""

    perf: Literal["mse", "sse"] = squared_error_measure()
    mu: float = damping(0.001)
    mu_dec: float = Field(
        0.1,
        gt=0,
        lt=1,
        title=N_("Damping cut"),
        description=N_("Multiplies mu after a step that lowered the error."),
        json_schema_extra=ADVANCED,
    )
    mu_inc: float = Field(
        10,
        ge=1.1,
        title=N_("Damping growth"),
        description=N_("Multiplies mu before trying again, when a step did not lower the error."),
        json_schema_extra=ADVANCED,
    )
    mu_max: float = Field(
        1e10,
        gt=0,
        title=N_("Largest damping"),
        description=N_("Training stops once mu passes this, as no step helps any more."),
        json_schema_extra=ADVANCED,
    )

    family: ClassVar = FAMILY

    def passes_per_epoch(self, network: Network) -> float:
        """The work of an epoch, in forward passes over the rows.

        For each output, JᵀJ takes the products of weights/2 passes, which BLAS does twice as fast.
        """
        return 1 + network.n_outputs * (2 + network.n_weights / 4)

    @property
    def schedule(self) -> tuple[float, float, float]:
        """The settings, as `take_damped_step` reads them."""
        return self.mu_dec, self.mu_inc, self.mu_max


def workspace_size(problem: Problem) -> int:
    """The length of the scratch vector that `workspace` needs."""
    size = problem.network.n_weights
    return 2 * size * (size + 1) + jacobian_room(size, problem.rows.size)


@inline_kernel
def workspace(run: Run) -> tuple[Matrix, Matrix, Vector, Vector, Vector]:
    """The scratch vector, cut into JᵀJ, a copy to factorise, two vectors, and room for J."""
    size = run.weights.size
    rows = native.matrix_at(run.scratch, 0, 2 * size + 2, size)
    return rows[:size], rows[size:-2], rows[-2], rows[-1], run.scratch[rows.size :]


@kernel
def assess_curvature(run: Run) -> None:
    """Compute the error and its gradient, and leave JᵀJ in the workspace for the next step."""
    jtj, _damped, _step, _old_weights, room = workspace(run)
    progress, gradient = run.progress[0], run.gradient
    sse = normal_equations(run.plan, run.weights, run.samples, run.rows, jtj, gradient, room)
    share = share_of_sse(run)
    for i in range(gradient.size):
        gradient[i] *= -2.0 * share  # ∂sse/∂w = −2·Jᵀe
    progress.error = sse * share
    progress.criterion = progress.error + add_decay(run, gradient)
    progress.slope = math.sqrt(dot(gradient, gradient))


@kernel
def squared_length(run: Run) -> float:
    """‖w‖², of the weights that may change."""
    summed = 0.0
    for i in range(run.weights.size):
        summed += run.plan.trainable[i] * run.weights[i] ** 2
    return summed


@kernel
def take_damped_step(run: Run, alpha: float, beta: float) -> bool:
    """Take a step that lowers β·sse + α·‖w‖². Return False if mu passes mu_max first.

    It solves (β·JᵀJ + (mu + α)·I)·Δw = β·Jᵀe − α·w, with both sides divided by β. After each step
    that fails, it raises mu (the rule's first named number) and tries again.
    """
    mu_dec, mu_inc, mu_max = run.settings
    mu = max(run.numbers[0], SMALLEST_MU)  # from 0 or below, it would never pass mu_max
    penalty, share = alpha / beta, share_of_sse(run)
    jtj, damped, step, old_weights, _room = workspace(run)
    copy(old_weights, run.weights)
    to_beat = run.progress[0].criterion + share * penalty * squared_length(run)

    while mu <= mu_max:
        for i in range(step.size):
            copy(damped[i, i:], jtj[i, i:])
            damped[i, i] += mu / beta + penalty + (run.decay[i] / share if run.decay.size else 0.0)
            step[i] = run.gradient[i] / (-2.0 * share)  # Jᵀe
            step[i] -= penalty * run.weights[i] * run.plan.trainable[i]
        if solve_positive_definite(damped, step):
            add_scaled(run.weights, 1.0, step)
            _error, criterion = measure_rows(run, run.rows, step[:0])
            if criterion + share * penalty * squared_length(run) < to_beat:
                run.numbers[0] = max(mu * mu_dec, SMALLEST_MU)
                return True
            copy(run.weights, old_weights)
        mu *= mu_inc
    return False
