"""Reinforcement: a neuron that acts at random, and is only told whether it was right."""

from typing import ClassVar, Literal

from pydantic import Field

from annsim.data.dataset import Dataset
from annsim.engine.jit.compiler import inline_kernel, kernel
from annsim.engine.learning.run import Assess, RuleKernels, Run
from annsim.engine.learning.single_layer import OWN, NeuronActivity, along_input, present_samples
from annsim.engine.maths.random_numbers import uniform
from annsim.i18n import N_
from annsim.rules.elementary import FAMILY
from annsim.rules.local import CorrectingRule, unless_yes_or_no
from annsim.rules.order import Order, presentation_order
from annsim.rules.problems import Problem
from annsim.rules.refusal import Refusal
from annsim.rules.settings import slider


class RewardPenalty(CorrectingRule):
    """Barto and Anandan (1985), IEEE Transactions on Systems, Man, and Cybernetics 15, 360-375."""

    name: Literal["reward_penalty"] = "reward_penalty"
    order: Order = presentation_order("trainr")
    rho: float = Field(
        0.5,
        gt=0,
        title=N_("Learning rate"),
        description=N_("How strongly a rewarded action is made more likely."),
        json_schema_extra=slider(0.01, 2),
    )
    lam: float = Field(
        0.05,
        ge=0,
        le=1,
        title=N_("Penalty share"),
        description=N_("How much a penalty teaches, beside a reward; 0 learns from rewards alone."),
    )

    title: ClassVar = N_("Reward-penalty")
    order_in_list: ClassVar = 90
    family: ClassVar = FAMILY
    summary: ClassVar = N_(
        "The neuron acts (y = 1) with probability a, and is told only right or wrong."
    )
    formula: ClassVar = (
        r"\Delta w = \begin{cases} \rho \, (y - a) \, x & \checkmark \\"
        r" \lambda \rho \, (1 - y - a) \, x & \times \end{cases}"
    )
    template: ClassVar = "reward_penalty"
    stop_defaults: ClassVar = {"epochs": 500}
    activation: ClassVar = "logsig"

    def check_data(self, data: Dataset) -> Refusal | None:
        return unless_yes_or_no(self.name, data.coding)

    def kernels(self, problem: Problem) -> RuleKernels:
        return self.presenting(problem, reward_penalty_step, self.rho, self.lam)


@inline_kernel
def reinforcement(action: float, chance: float, is_right: bool, lam: float) -> float:
    """All that the neuron learns from. It moves towards a right action and away from a wrong."""
    return action - chance if is_right else lam * (1.0 - action - chance)


@inline_kernel
def trial(run: Run, neuron: NeuronActivity) -> float:
    action = 1.0 if uniform(run.progress[0]) < neuron.a else 0.0
    is_right = (action > 0.5) == (neuron.t > 0.5)  # the critic alone knows the target
    return reinforcement(action, neuron.a, is_right, run.settings[OWN])


@kernel
def reward_penalty_step(run: Run, assess: Assess) -> int:
    return present_samples(run, trial, along_input)
