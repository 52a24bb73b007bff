"""Control by a diagonal recurrent network, with no PID in the loop."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from annsim.bench.bench import Bench
from annsim.bench.preparation import Preparation
from annsim.engine.jit.compiler import kernel, native
from annsim.engine.learning.row_by_row import count_presented, next_rows
from annsim.engine.learning.run import Assess, RuleKernels, Run
from annsim.engine.maths.algebra import add_scaled, dot, fill
from annsim.engine.passes.diagonal import bound_self_weights
from annsim.i18n import N_, _
from annsim.job_control import JobControl
from annsim.network.model import Network
from annsim.rules.control.adaptive import adaptation_rate
from annsim.rules.control.arithmetic import Lines, LoopStep, drnn_lines
from annsim.rules.control.base import Controller
from annsim.rules.control.identifier import (
    FLATTEST,
    identify,
    output_and_gradient,
    practise_identifier,
)
from annsim.rules.control.networks import CONTROLLER, IDENTIFIER, diagonal_part, side_by_side
from annsim.rules.control.problem import ClosedLoop
from annsim.rules.control.signals import (
    OWN,
    REFERENCE,
    SLOPE,
    M,
    U,
    act,
    column_of,
    diverged_at,
    loop_of_run,
    sense,
)
from annsim.rules.refusal import Refusal

PROMPT_SHARE = 0.5  # a plant is slow if its first response is under this share of its peak


class DrnnControl(Controller):
    """Model-reference control by one DRNN, which learns through the slope of another.

    After Ku and Lee (1995), IEEE Transactions on Neural Networks 6, 144-156.
    """

    name: Literal["drnn_control"] = "drnn_control"
    lr: float = adaptation_rate(0.5)
    pole: float = Field(
        0,
        ge=0,
        lt=1,
        title=N_("Reference pole"),
        description=N_(
            "How gently the output should approach a new reference. At 0 it aims to arrive in "
            "one step."
        ),
    )

    title: ClassVar = N_("DRNN controller")
    order_in_list: ClassVar = 2050
    summary: ClassVar = N_(
        "A diagonal recurrent network gives u itself, and learns over many trials. It suits only "
        "a plant that answers within one step."
    )
    formula: ClassVar = (
        r"\Delta w = \frac{\mathit{lr} \cdot (q - y) \cdot Q}{1 + Q^2} \cdot \frac{\nabla "
        r"a}{\|\nabla a\|^2}"
    )
    symbols: ClassVar = {
        "q": N_("output of the reference model"),
        "Q": N_("how the plant answers the network's output"),
        "∇": N_("gradient over the weights"),
    }
    stop_defaults: ClassVar = Controller.stop_defaults | {"epochs": 100}
    main_part: ClassVar = CONTROLLER
    usual_hidden: ClassVar = 7
    has_slope: ClassVar = True

    @classmethod
    def network(cls, hidden: int) -> Network:
        return side_by_side(diagonal_part(CONTROLLER, hidden), diagonal_part(IDENTIFIER, hidden))

    def check_bench(self, bench: Bench) -> Refusal | None:
        if bench.delay == 1:
            return None
        sentence = _(
            "drnn_control needs a plant that answers in the next step, and this one takes "
            "{delay}; use predictive or an adaptive PID."
        )
        return Refusal(sentence.format(delay=bench.delay))

    @classmethod
    def warnings(cls, preparation: Preparation) -> list[str]:
        response = preparation.tests.response if preparation.tests else None
        if response is None:
            return []
        sentences = []
        if abs(response.h[0]) < PROMPT_SHARE * np.abs(response.h).max():
            sentences.append(
                _(
                    "This plant answers slowly, and drnn_control looks only one step ahead. "
                    "Expect it to cost several times as much as a PID, or to diverge."
                )
            )
        if response.has_unstable_inverse:
            sentences.append(
                _(
                    "This plant has an unstable zero, so the inverse that drnn_control learns is "
                    "unstable too. Use predictive or an adaptive PID."
                )
            )
        return sentences

    def practise(
        self, problem: ClosedLoop, weights: np.ndarray, control: JobControl
    ) -> dict[str, float]:
        return practise_identifier(problem, weights)

    def loop_kernels(self, problem: ClosedLoop) -> RuleKernels:
        return self._around(
            drnn_control_step,
            problem,
            n_own=problem.network.n_units,
            settings=(self.lr, self.pole, *problem.record.scales),
            vectors={"p, q": 0.0, "∇o": 0.0},
        )

    def arithmetic(self, taken: LoopStep) -> Lines:
        return drnn_lines(taken)


@kernel
def drnn_control_step(run: Run, assess: Assess) -> int:
    """Run the next time steps. Each corrects the u of the step before, and then gives its own."""
    loop, steps, plan, weights = loop_of_run(run), next_rows(run, False), run.plan, run.weights
    lr, pole, largest_move, middle, half = run.settings
    signals, scales, state = loop.signals, (largest_move, middle, half), loop.own
    controller, identifier = run.apparatus[1][0], run.apparatus[1][1]
    sensitivity, kept_gradient = native.first_rows(run.vectors, 2)
    for k in steps:
        if not sense(loop, k):
            return diverged_at(run, k)
        now = column_of(loop, k)
        last_u, m = signals[U, now - 1], signals[M][now - 2 : now + 1]
        if k == 0:
            fill(sensitivity, 0.0)
            fill(kept_gradient, 0.0)
            signals[OWN, now] = m[1]
        else:
            signals[OWN, now] = (
                pole * signals[OWN, now - 1] + (1 - pole) * loop.trial[k - 1, REFERENCE]
            )
        slope = signals[SLOPE, now] = identify(
            plan, weights, identifier, scales, last_u, m, state, sensitivity, run.gradient
        )

        effect = half * slope  # Q = ∂m/∂o
        steepness = (1 + effect**2) * (FLATTEST + dot(kept_gradient, kept_gradient))
        factor = lr * (signals[OWN, now] - m[2]) * effect / steepness
        if not (abs(last_u) >= 1 and factor * last_u > 0):
            add_scaled(weights, factor, kept_gradient)
        bound_self_weights(plan, weights, plan.layers[controller.hidden])

        inputs = loop.trial[k, REFERENCE], m[2], (last_u - middle) / half
        o = output_and_gradient(
            plan, weights, controller, inputs, state, sensitivity, kept_gradient
        )
        if not act(loop, k, middle + half * o):
            return diverged_at(run, k)
    return count_presented(run, steps.size)
