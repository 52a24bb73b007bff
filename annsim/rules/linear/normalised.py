"""Rules that size each step so as to leave the sample with a chosen error.

A step Δw = c·θ(x̃) lowers the sample's error by c·x̃ᵀθ(x̃), so c = (e − F)/x̃ᵀθ(x̃) leaves F.
"""

from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field, field_validator

from annsim.engine.jit.compiler import inline_kernel, kernel
from annsim.engine.learning.run import Assess, RuleKernels, Run
from annsim.engine.learning.single_layer import (
    OWN,
    Connection,
    NeuronActivity,
    bias_learns,
    input_sums,
    present_samples,
)
from annsim.i18n import N_
from annsim.rules.linear import FAMILY
from annsim.rules.local import CorrectingRule
from annsim.rules.problems import Problem
from annsim.rules.settings import ADVANCED, slider

USES_SIGN, ALPHA, CONVERGENCE, IS_GUARDED = range(OWN, OWN + 4)


class NormalisedRule(CorrectingRule):
    alpha: float = Field(
        0.5,
        gt=0,
        lt=2,
        title=N_("Share corrected"),
        description=N_("The share of a sample's error that its step removes; 0.1 to 1 is usual."),
        json_schema_extra=slider(0.01, 1.9),
    )

    family: ClassVar = FAMILY
    template: ClassVar = "adaline"
    stop_defaults: ClassVar = {"epochs": 100}
    activation: ClassVar = "purelin"


class NormalisedLms(NormalisedRule):
    """Widrow and Lehr (1990), Proceedings of the IEEE 78, 1415-1442, where it is α-LMS."""

    name: Literal["nlms"] = "nlms"

    title: ClassVar = N_("Normalised LMS")
    order_in_list: ClassVar = 150
    summary: ClassVar = N_("Removes a set share of each sample's error, however long its input.")
    formula: ClassVar = r"\Delta w = \alpha \cdot e \cdot x \,/\, \|x\|^2"

    def kernels(self, problem: Problem) -> RuleKernels:
        return self.presenting(problem, share_step, 1, False, self.alpha)


class DirectedRule(NormalisedRule):
    theta: Literal["sign", "identity"] = Field(
        "sign",
        title=N_("Direction"),
        description=N_("A step follows the signs of the inputs, or the inputs themselves."),
        json_schema_extra={"titles": {"sign": N_("sign of x"), "identity": N_("x itself")}},
    )

    is_reconstructed: ClassVar = True


class FreeDirection(DirectedRule):
    """The course's first improved rule."""

    name: Literal["lms_direction"] = "lms_direction"

    title: ClassVar = N_("LMS, free direction")
    order_in_list: ClassVar = 160
    summary: ClassVar = N_("Removes a set share of each sample's error, along a chosen direction.")
    formula: ClassVar = r"\Delta w = \alpha \, e \cdot \theta(x) \,/\, x^T \theta(x)"

    def kernels(self, problem: Problem) -> RuleKernels:
        return self.presenting(problem, share_step, 1, self.theta == "sign", self.alpha)


class HigherOrder(DirectedRule):
    """The course's second improved rule."""

    name: Literal["lms_order"] = "lms_order"
    convergence: Literal["1.618", "2", "3"] = Field(
        "2",
        title=N_("Order"),
        description=N_(
            "The error F that a step leaves: this error times the sample's last (1.618), its "
            "square or its cube. The order holds for one repeated sample, not for a data set."
        ),
    )
    guard: bool = Field(
        True,
        title=N_("Guard large errors"),
        description=N_(
            "Powers of an error of 1 or more only grow, so remove the share alpha of those instead."
        ),
        json_schema_extra=ADVANCED,
    )

    title: ClassVar = N_("LMS, higher order")
    order_in_list: ClassVar = 170
    summary: ClassVar = N_("Each step leaves its sample with an error F, a power of what it had.")
    formula: ClassVar = r"\Delta w = (e - F) \cdot \theta(x) \,/\, x^T \theta(x)"

    @field_validator("convergence", mode="before")
    @classmethod
    def _accept_a_number(cls, given: Any) -> Any:
        return f"{given:g}" if isinstance(given, int | float) else given

    def kernels(self, problem: Problem) -> RuleKernels:
        own = self.theta == "sign", self.alpha, float(self.convergence), self.guard
        n_rows, n_outputs = problem.samples.targets.shape
        # For each row and output: whether it has been presented, and its error at that time.
        return self.presenting(problem, power_step, 1, *own, table=(n_rows, 2 * n_outputs))


@inline_kernel
def removing(run: Run, neuron: NeuronActivity, amount: float) -> float:
    """The factor of θ(x̃) that takes `amount` off the error. A zero vector is skipped."""
    magnitudes, squares = input_sums(run, neuron)
    reach = (magnitudes if run.settings[USES_SIGN] else squares) + bias_learns(run, neuron)
    return amount / reach if reach > 0 else 0.0


@inline_kernel
def along_direction(run: Run, c: Connection) -> float:
    return c.delta * (np.sign(c.x) if run.settings[USES_SIGN] else c.x)


@inline_kernel
def share_of_error(run: Run, neuron: NeuronActivity) -> float:
    return removing(run, neuron, run.settings[ALPHA] * neuron.e)


@kernel
def share_step(run: Run, assess: Assess) -> int:
    return present_samples(run, share_of_error, along_direction)


@inline_kernel
def all_but_a_power(run: Run, neuron: NeuronActivity) -> float:
    e, order, memory = neuron.e, run.settings[CONVERGENCE], run.table[neuron.row]
    seen, last = 2 * neuron.output, 2 * neuron.output + 1
    other = memory[last] if order < 2 and memory[seen] else e
    memory[seen], memory[last] = 1.0, e
    if run.settings[IS_GUARDED] and max(abs(e), abs(other)) >= 1:
        return share_of_error(run, neuron)
    left = e * e * e if order > 2 else e * other  # F
    return removing(run, neuron, e - left)


@kernel
def power_step(run: Run, assess: Assess) -> int:
    return present_samples(run, all_but_a_power, along_direction)
