"""`Controller`, the base class of the rules that run on a bench."""

from typing import Any, ClassVar

import numpy as np

from annsim.bench.bench import Bench
from annsim.bench.preparation import Practice, Preparation
from annsim.engine.learning.run import RuleKernels, Step
from annsim.engine.passes.parts import PART, part_of
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.network.model import Network
from annsim.rules.base import Rule
from annsim.rules.control import FAMILY
from annsim.rules.control.arithmetic import Lines, LoopStep
from annsim.rules.control.loop_tests import loop_tests
from annsim.rules.control.networks import (
    IDENTIFIER,
    MOST_HIDDEN,
    TUNER,
    PartNames,
    drawn_weights,
    places_of,
    shape_of,
)
from annsim.rules.control.plant import plant_tables
from annsim.rules.control.problem import COST, TRIALS, ClosedLoop
from annsim.rules.control.signals import assess_cost, memory_size
from annsim.rules.control.tuning import tune_pids
from annsim.rules.measures import Measure
from annsim.rules.problems import Problem, ProblemSource
from annsim.rules.refusal import Refusal
from annsim.rules.step_table import StepTable, TakenStep


class Controller(Rule):
    """A rule that chooses a plant's input at each time step, and may learn as it does so."""

    family: ClassVar = FAMILY
    problem: ClassVar = ClosedLoop
    clock: ClassVar = TRIALS
    template: ClassVar = "control"
    stop_defaults: ClassVar[dict[str, float]] = {"epochs": 1, "max_fail": 0}

    main_part: ClassVar[PartNames]  # the part that its kernel runs, beside any identifier
    usual_hidden: ClassVar[int | None] = None  # None if it has no hidden layer to size
    fewest_hidden: ClassVar[int] = 1
    has_gains: ClassVar[bool] = False  # whether it follows the PID law
    has_slope: ClassVar[bool] = False  # whether it has an identifier, which gives J

    @property
    def measure(self) -> Measure:
        return COST

    @classmethod
    def network(cls, hidden: int) -> Network:
        """The rule's network, with this many neurons in each hidden layer."""
        raise NotImplementedError

    @classmethod
    def hidden_size(cls, network: Network) -> int:
        """The size of a controller's hidden layers, or 0 if it has none."""
        hidden = {link.source for link in network.links} & {link.target for link in network.links}
        return max((network.layer(name).size for name in hidden), default=0)

    def check_network(self, network: Network, n_rows: int) -> Refusal | None:
        hidden = min(max(self.hidden_size(network), self.fewest_hidden), MOST_HIDDEN)
        if shape_of(network) == shape_of(self.network(hidden)):
            return None
        sentence = _("{rule} runs only its own network, in which just the hidden size is free.")
        return Refusal(sentence.format(rule=self.name), rebuild=True)

    def check_source(self, source: ProblemSource) -> Refusal | None:
        if source.bench is None:
            sentence = _("{rule} is a controller, so it needs a control bench with a plant.")
            return Refusal(sentence.format(rule=self.name), rebuild=True)
        return self.check_bench(source.bench)

    def check_bench(self, bench: Bench) -> Refusal | None:
        """Why the rule cannot control this plant, or None if it can."""
        return None

    @classmethod
    def warnings(cls, preparation: Preparation) -> list[str]:
        """Sentences on why the rule is likely to do badly on a prepared bench."""
        return []

    def practice_key(self, network: Network) -> str:
        """A text that changes with anything in the rule that `practise` depends on."""
        return f"{self.name} {network.sizes}"

    def is_prepared(self, source: ProblemSource) -> bool:
        done = source.preparation
        if done is None or done.seed != source.seed or source.start_weights is None:
            return False
        key = self.practice_key(source.network)
        return done.tests is not None and done.practice is not None and done.practice.key == key

    def prepare(self, source: ProblemSource, control: JobControl) -> dict[str, Any]:
        bench, done, seed = source.bench, source.preparation, source.seed
        assert bench is not None
        if done is None or done.seed != seed:
            done = Preparation(seed=seed, tuning=tune_pids(bench, seed, control))
        done = done.but(tests=done.tests or loop_tests(bench, done.tuning, seed), practice=None)
        problem = ClosedLoop.on(bench, done, source.network)
        weights = drawn_weights(source.network, seed)
        numbers = self.practise(problem, weights, control)
        practice = Practice(key=self.practice_key(source.network), numbers=numbers)
        return {"preparation": done.but(practice=practice), "start_weights": weights}

    def practise(
        self, problem: ClosedLoop, weights: np.ndarray, control: JobControl
    ) -> dict[str, float]:
        """Turn the drawn weights into the start weights, in place. Returns what else it found."""
        raise NotImplementedError

    def kernels(self, problem: Problem) -> RuleKernels:
        assert isinstance(problem, ClosedLoop)
        return self.loop_kernels(problem)

    def loop_kernels(self, problem: ClosedLoop) -> RuleKernels:
        """`kernels`, for the one kind of problem that a controller has."""
        raise NotImplementedError

    def explain(self, step: TakenStep) -> StepTable:
        taken = LoopStep(step)
        return taken.table({} if taken.has_diverged else self.arithmetic(taken))

    def arithmetic(self, taken: LoopStep) -> Lines:
        """The numbers by which the rule came to its u, and to its new weights."""
        raise NotImplementedError

    def _around(
        self,
        step: Step,
        problem: ClosedLoop,
        n_own: int = 0,
        response: np.ndarray | None = None,
        **more: Any,
    ) -> RuleKernels:
        """The kernels of a step that keeps `n_own` numbers besides the loop's memory.

        Its apparatus is the plant, the main part and the identifier, the places of the tuner's
        weights in w, and the loop response. Every controller's has the same types.
        """
        plant, network = plant_tables(problem.bench), problem.network
        parts = np.array([part_of(network, *self.main_part), part_of(network, *IDENTIFIER)], PART)
        tuner = places_of(network, TUNER.hidden, TUNER.output)
        return RuleKernels(
            assess_cost,
            step,
            table=(1, memory_size(plant, problem.bench.steps) + n_own),
            apparatus=(
                tuple(plant),
                parts,
                tuner,
                np.zeros((2, 0)) if response is None else response,
            ),
            **more,
        )
