"""Levenberg–Marquardt: Gauss–Newton, damped towards gradient descent."""

from typing import ClassVar, Literal

from annsim.engine.jit.compiler import kernel
from annsim.engine.learning.run import Assess, Outcome, RuleKernels, Run
from annsim.i18n import N_
from annsim.rules.problems import Problem
from annsim.rules.second_order.damping import (
    DampedRule,
    assess_curvature,
    damping,
    take_damped_step,
    workspace_size,
)


class LevenbergMarquardt(DampedRule):
    """The Levenberg–Marquardt method, which solves (JᵀJ + mu·I)·Δw = Jᵀe at each epoch.

    Hagan and Menhaj (1994), IEEE Transactions on Neural Networks 5, 989-993.
    """

    name: Literal["trainlm"] = "trainlm"
    mu: float = damping(
        0.001,
        N_(
            "Large gives short, safe gradient steps; small gives bold Newton steps. The rule's own "
            "default is MATLAB's 0.001. A new project starts at the safer 1, and so does a BP "
            "template where there are validation rows."
        ),
    )

    title: ClassVar = N_("Levenberg–Marquardt")
    order_in_list: ClassVar = 280
    summary: ClassVar = N_("Solves for the best step. The fastest rule for small networks.")
    formula: ClassVar = r"(J^T J + \mu I) \, \Delta w = J^T e"
    symbols: ClassVar = {"μ": N_("damping")}
    stop_defaults: ClassVar = {"max_fail": 6, "min_grad": 1e-7}

    def kernels(self, problem: Problem) -> RuleKernels:
        return RuleKernels(
            assess_curvature,
            marquardt_step,
            settings=self.schedule,
            numbers={"mu": self.mu},
            scratch=workspace_size(problem),
            decay=self.decay,
        )


@kernel
def marquardt_step(run: Run, assess: Assess) -> int:
    """Take one damped Gauss–Newton step, or report that no damping lowers the error."""
    alpha, beta = 0.0, 1.0  # nothing but the error counts
    return Outcome.EPOCH.value if take_damped_step(run, alpha, beta) else Outcome.MU_MAX.value
