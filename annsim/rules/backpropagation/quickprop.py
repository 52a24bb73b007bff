"""Quickprop: each weight jumps to the bottom of a parabola through its last two slopes."""

from typing import ClassVar, Literal

from pydantic import Field

from annsim.engine.jit.compiler import kernel, native
from annsim.engine.learning.assess import assess_gradient
from annsim.engine.learning.run import Assess, Outcome, RuleKernels, Run
from annsim.i18n import N_
from annsim.rules.backpropagation import FAMILY
from annsim.rules.gradient import GradientRule, learning_rate
from annsim.rules.problems import Problem


class Quickprop(GradientRule):
    """Quickprop, which models the error as a separate parabola along each weight.

    Fahlman (1988), An Empirical Study of Learning Speed in Back-Propagation Networks.
    """

    name: Literal["quickprop"] = "quickprop"
    lr: float = learning_rate(0.1)
    mu: float = Field(
        1.75,
        gt=0,
        le=10,
        title=N_("Largest growth"),
        description=N_("No jump is longer than this many times the step before it."),
    )

    title: ClassVar = N_("Quickprop")
    order_in_list: ClassVar = 230
    family: ClassVar = FAMILY
    summary: ClassVar = N_("Each weight jumps to where its last two slopes say the bottom is.")
    formula: ClassVar = r"\Delta w \leftarrow \frac{g_k}{g_{k-1} - g_k} \, \Delta w"

    def kernels(self, problem: Problem) -> RuleKernels:
        return RuleKernels(
            assess_gradient,
            quickprop_step,
            settings=(self.lr, self.mu),
            vectors={"step": 0.0, "last_gradient": 0.0},
            decay=self.decay,
        )


@kernel
def quickprop_step(run: Run, assess: Assess) -> int:
    """Move each weight towards its parabola's minimum, by at most mu times its last step."""
    lr, mu = run.settings
    step, last_gradient = native.first_rows(run.vectors, 2)
    for i in range(run.weights.size):
        g, last = run.gradient[i], last_gradient[i]
        has_overshot = g * step[i] > 0  # so the bottom lies behind it
        # Where the slope has hardly eased, the bottom is far away, or the parabola has none.
        is_far = not has_overshot and abs(g) >= mu / (1 + mu) * abs(last)
        growth = mu if is_far or g == last else g / (last - g)
        # A little plain descent gets a weight going, and keeps it going until it overshoots.
        step[i] = growth * step[i] - (0.0 if has_overshot else lr * g)
        run.weights[i] += step[i]
        last_gradient[i] = g
    return Outcome.EPOCH.value
