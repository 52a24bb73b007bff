"""`AutomaticRule`: a rule that designs a whole model from the data, with nothing to set."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from annsim.data.coding import Scaling
from annsim.data.dataset import Dataset
from annsim.data.folds import usual_folds
from annsim.engine.learning.assess import assess_error
from annsim.engine.learning.run import Assess, Outcome, RuleKernels, Run
from annsim.job_control import JobControl
from annsim.network.model import Network
from annsim.rules.automatic import FAMILY
from annsim.rules.base import Effect, Rule
from annsim.rules.local import reported_error
from annsim.rules.problems import Problem

# A piece of work that can be pickled. It ends early, by `control.check()`, if it is cancelled.
Task = Callable[[JobControl], Any]
# Does some tasks, perhaps side by side, and returns their results in order.
DoTasks = Callable[[Iterable[Task]], list[Any]]


def one_by_one(tasks: Iterable[Task]) -> list[Any]:
    """Do some tasks on the calling thread."""
    control = JobControl()
    return [task(control) for task in tasks]


class FittedNetwork(NamedTuple):
    """A network with its weights. It takes a data set's coded inputs, and gives coded outputs."""

    network: Network
    weights: np.ndarray


@dataclass(frozen=True)
class Design:
    """What an automatic rule makes: a model of all the training rows, and one for each fold."""

    whole: FittedNetwork
    # Each has not learned from its fold's rows, and no choice for it was made on them.
    by_fold: Sequence[FittedNetwork] = ()
    # How it was made, as sentences for a paper's methods, with whatever it chose.
    method: Sequence[str] = ()
    choices: Mapping[str, float | str] = field(
        default_factory=dict
    )  # such as "penalty", for --json
    n_coefficients: int = 0  # the numbers that were fitted, if the network has more weights


class Teacher(NamedTuple):
    """The mix's design for the same rows, folds and seed, with the data as it was coded for it."""

    design: Design
    data: Dataset


@dataclass(frozen=True)
class DesignRequest:
    """What a design is made from."""

    data: Dataset  # coded as the rule's `scaling_for` asks; it learns from the training rows
    # The rows that each fold holds out: see `data/folds.py`. They may include validation rows.
    folds: Sequence[np.ndarray]
    seed: int
    do_tasks: DoTasks = one_by_one
    # The network to fill in, when a project is trained again. None lets the rule choose.
    network: Network | None = None
    teacher: Teacher | None = None  # for a rule that imitates the mix, to save designing it again


class AutomaticRule(Rule):
    """Base class of the rules that the automatic fit compares. Each trains in one step.

    The automatic fit calls `design` itself, to use every core and to keep the folds' models.
    """

    perf: Literal["mse", "sse"] = reported_error()

    family: ClassVar = FAMILY
    effect: ClassVar = Effect.DESIGNS
    stop_defaults: ClassVar = {"max_fail": 0}

    @classmethod
    def scaling_for(cls, data: Dataset) -> Scaling:
        """How the rule would have the data coded. A free run needs a sequence's coding straight."""
        return "mapstd" if data.is_sequence else "held"

    @classmethod
    def suits(cls, data: Dataset) -> bool:
        """Whether the rule can afford this data. If not, a table of models leaves it out."""
        return True

    @classmethod
    def network_for(cls, data: Dataset) -> Network:
        """An untrained network that the rule can fill in."""
        raise NotImplementedError

    def design(self, request: DesignRequest) -> Design:
        """Make the models. The result does not depend on how the tasks are shared among cores."""
        raise NotImplementedError

    def kernels(self, problem: Problem) -> RuleKernels:
        def designed(run: Run) -> np.ndarray:
            assert problem.data is not None
            folds, seed = usual_folds(problem.data), int(run.progress[0].random)
            request = DesignRequest(problem.data, folds, seed, network=problem.network)
            return self.design(request).whole.weights

        return one_step_kernels(designed)


def one_step_kernels(weights_for: Callable[[Run], np.ndarray]) -> RuleKernels:
    """The kernels of a rule that sets every weight in its first step, and has then finished."""

    def step(run: Run, _assess: Assess) -> int:
        if run.progress[0].steps > 0:
            return Outcome.FINISHED
        np.copyto(run.weights, weights_for(run), where=run.plan.trainable > 0)
        return Outcome.EPOCH

    # A step in plain Python needs an `assess` in plain Python too.
    return RuleKernels(lambda run: assess_error(run), step)
