"""Levenberg–Marquardt: Gauss–Newton, damped towards gradient descent."""

import math
from typing import ClassVar, Literal

from pydantic import Field

from annsim.engine.algebra import add_scaled, copy, dot, solve_positive_definite
from annsim.engine.assess import add_decay, measure_rows
from annsim.engine.compiler import Matrix, Vector, inline_kernel, kernel, native
from annsim.engine.error import averaging
from annsim.engine.jacobian import jacobian_room, normal_equations
from annsim.engine.run import Assess, Method, Outcome, Run
from annsim.i18n import N_, _
from annsim.limits import MAX_WEIGHTS_FOR_MATRIX_RULES
from annsim.network.model import Network
from annsim.rules.base import ADVANCED, Problem, Refusal, slider
from annsim.rules.gradient import GradientRule, error_measure
from annsim.rules.second_order import FAMILY

SMALLEST_MU = 1e-20


class LevenbergMarquardt(GradientRule):
    """Hagan and Menhaj (1994), IEEE Transactions on Neural Networks 5, 989-993."""

    name: Literal["trainlm"] = "trainlm"
    perf: Literal["mse", "sse"] = error_measure()
    mu: float = Field(
        0.001,
        gt=0,
        title=N_("Damping"),
        description=N_("Large gives short, safe gradient steps; small gives bold Newton steps."),
        json_schema_extra=slider(1e-6, 100),
    )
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

    title: ClassVar = N_("Levenberg–Marquardt")
    section: ClassVar = 8.11
    family: ClassVar = FAMILY
    summary: ClassVar = N_("Solves for the best step. The fastest rule for small networks.")
    formula: ClassVar = r"(J^T J + \mu I) \, \Delta w = J^T e"
    stop_defaults: ClassVar = {"max_fail": 6, "min_grad": 1e-7}

    def refusal(self, network: Network, n_rows: int) -> Refusal | None:
        if network.n_weights > MAX_WEIGHTS_FOR_MATRIX_RULES:
            sentence = _(
                "{rule} keeps a weights × weights matrix, so it takes at most {limit:,} weights, "
                "not {count:,}; adam has no such limit."
            ).format(rule=self.name, limit=MAX_WEIGHTS_FOR_MATRIX_RULES, count=network.n_weights)
            return Refusal(sentence, other_rule="adam")
        return super().refusal(network, n_rows)

    def method(self, problem: Problem) -> Method:
        n_weights = problem.network.n_weights
        return Method(
            assess_curvature,
            damped_step,
            settings=(self.mu_dec, self.mu_inc, self.mu_max),
            numbers={"mu": self.mu},
            scratch=2 * n_weights * (n_weights + 1) + jacobian_room(n_weights),
            decay=self.decay,
        )


@inline_kernel
def _workspace(run: Run) -> tuple[Matrix, Matrix, Vector, Vector, Vector]:
    """The scratch vector, cut into JᵀJ, a copy to factorise, two vectors, and room for J."""
    size = run.weights.size
    rows = native.matrix_at(run.scratch, 0, 2 * size + 2, size)
    return rows[:size], rows[size:-2], rows[-2], rows[-1], run.scratch[rows.size :]


@kernel
def assess_curvature(run: Run) -> None:
    """The error and its gradient, leaving JᵀJ in the workspace for the next step."""
    jtj, _damped, _step, _old_weights, room = _workspace(run)
    progress, gradient = run.progress[0], run.gradient
    sse = normal_equations(run.plan, run.weights, run.samples, run.rows, jtj, gradient, room)
    share = averaging(progress.measure, run.rows.size, run.plan.output_units.size)
    for i in range(gradient.size):
        gradient[i] *= -2.0 * share  # ∂sse/∂w = −2·Jᵀe
    progress.error = sse * share
    progress.criterion = progress.error + add_decay(run, gradient)
    progress.slope = math.sqrt(dot(gradient, gradient))


@kernel
def damped_step(run: Run, assess: Assess) -> int:
    mu_dec, mu_inc, mu_max = run.settings
    (mu,) = run.numbers
    jtj, damped, step, old_weights, _room = _workspace(run)
    progress = run.progress[0]
    share = averaging(progress.measure, run.rows.size, run.plan.output_units.size)
    copy(old_weights, run.weights)

    while mu <= mu_max:
        # The equations are those of sse, whichever measure is reported.
        for i in range(step.size):
            copy(damped[i], jtj[i])
            damped[i, i] += mu + (run.decay[i] / share if run.decay.size else 0.0)
            step[i] = run.gradient[i] / (-2.0 * share)  # Jᵀe
        if solve_positive_definite(damped, step):
            add_scaled(run.weights, 1.0, step)
            _error, criterion = measure_rows(run, run.rows, step[:0])
            if criterion < progress.criterion:
                run.numbers[0] = max(mu * mu_dec, SMALLEST_MU)
                return Outcome.EPOCH.value
            copy(run.weights, old_weights)
        mu *= mu_inc
    return Outcome.MU_MAX.value
