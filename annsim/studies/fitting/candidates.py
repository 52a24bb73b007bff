"""The candidate models of the automatic fit: their networks, rules, costs and neighbours."""

import math
from dataclasses import dataclass
from typing import Self

from annsim.analysis.auto_fit_summary import USUAL_SIZE
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.network.model import Link, Network
from annsim.project.templates.backpropagation import multilayer
from annsim.project.values.auto_fit import Candidate
from annsim.project.values.recipe import Stage
from annsim.rules.building import output_activation

PENALTIES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)  # for networks
LINEAR_PENALTIES = (0.01, 0.1, 1, 10, 100, 1000)
BAYESIAN_SIZES = (2, 6, 16)
LARGEST_SIZE = 128
SMALL_SIZE = 4  # for classes with a simple boundary
FEWEST_MEMBERS, MOST_MEMBERS = 2, 10
MOST_WEIGHTS = 100_000  # of a committee, unless that leaves fewer than the fewest members


@dataclass(frozen=True)
class ProblemSize:
    """The size and kind of a data set, which decide the candidates and what they cost.

    Work is counted, roughly, in multiplications. It is never timed, since the same model must be
    chosen on any computer.
    """

    n_rows: int
    n_inputs: int
    n_outputs: int
    is_classes: bool

    @classmethod
    def of(cls, data: Dataset) -> Self:
        coding = data.coding
        is_classes = output_activation(coding) != "purelin"
        return cls(data.rows(Subset.training).size, coding.n_inputs, coding.n_outputs, is_classes)

    @property
    def budget(self) -> float:
        """The work that the search may do: about five seconds of one core for up to 1,000 rows."""
        return 3e10 * max(self.n_rows / 1000, 1) ** 0.75

    def epochs(self, candidate: Candidate) -> int:
        if candidate.rule == "trainbr":
            return 80
        return 200 if self.is_classes and candidate.hidden else 500

    def n_weights(self, candidate: Candidate) -> int:
        return candidate.hidden * (self.n_inputs + 1 + self.n_outputs) + self.n_outputs

    def work(self, candidate: Candidate) -> float:
        """The work of training one network. A linear model's is too little to count."""
        if not candidate.hidden:
            return 0.0
        n_weights = self.n_weights(candidate)
        each_row = n_weights + 27 * (candidate.hidden + self.n_outputs)  # with the activations
        each_epoch = self.n_rows * each_row + 150 * n_weights
        if candidate.rule == "trainbr":  # forming and solving JᵀJ
            each_epoch += (self.n_rows * self.n_outputs + n_weights) * n_weights**2 // 3
        return float(self.epochs(candidate) * each_epoch)

    def n_members(self, candidate: Candidate) -> int:
        """How many networks the candidate's committee has, if it wins."""
        if not candidate.hidden:
            return 1
        affordable = min(
            0.4 * self.budget / self.work(candidate), MOST_WEIGHTS / self.n_weights(candidate)
        )
        return min(max(math.floor(affordable), FEWEST_MEMBERS), MOST_MEMBERS)

    def first_candidates(self) -> list[Candidate]:
        """The first round: linear models, and networks from the least flexible to the most."""
        linear = [Candidate(rule="lbfgs", penalty=penalty) for penalty in LINEAR_PENALTIES]
        usual = Candidate(rule="lbfgs", hidden=USUAL_SIZE, activation="poslin")
        if self.is_classes:
            sizes = usual.but(hidden=SMALL_SIZE, activation="tansig"), usual
            return [*linear, *(size.but(penalty=p) for size in sizes for p in (1, 0.1, 0.01))]
        bayesian = [Candidate(rule="trainbr", hidden=size) for size in BAYESIAN_SIZES]
        return [
            Candidate(rule="newlind"),
            *linear,
            *(each for each in bayesian if self.work(each) <= 2 * self.work(usual)),
            *(usual.but(penalty=penalty) for penalty in (3, 0.3, 0.03)),
        ]


def neighbours(candidate: Candidate) -> list[Candidate]:
    """The candidates to try next to a good lbfgs network, the most promising first."""
    place = PENALTIES.index(candidate.penalty)
    near = [candidate.but(penalty=p) for p in PENALTIES[max(place - 1, 0) : place + 2]]
    other = "tansig" if candidate.activation == "poslin" else "poslin"
    wider = min(2 * candidate.hidden, LARGEST_SIZE)
    return [*near, candidate.but(activation=other), candidate.but(hidden=wider)]


def network_for(
    candidate: Candidate, data: Dataset, n_members: int = 1, *, long_tail: bool = False
) -> Network:
    """A candidate's network, with the hidden neurons of `n_members` members in one layer.

    With `long_tail`, poslin networks also get a direct link from the inputs to the outputs, which
    carries the trend on beyond the training rows.
    """
    network = multilayer(data.coding, [candidate.hidden * n_members] if candidate.hidden else [])
    first, second, *rest = network.layers
    if candidate.hidden:
        second = second.but(activation=candidate.activation)
    else:  # there is one minimum, and inputs that the rows say nothing about should stay at 0
        second = second.but(start="zeros")
    links = network.links
    if long_tail and candidate.activation == "poslin":
        links = (*links, Link(source=first.name, target=network.layers[-1].name))
    return network.but(layers=(first, second, *rest), links=links)


def stage_for(candidate: Candidate, data: Dataset, n_members: int = 1) -> Stage:
    """The rule and the stop settings that train a candidate, alone or as a committee."""
    if candidate.rule == "newlind":
        return Stage.of("newlind")
    task = ProblemSize.of(data)
    settings: dict[str, object] = {"perf": "crossentropy" if task.is_classes else "mse"}
    settings |= {"epochs": task.epochs(candidate), "max_fail": 0, "min_grad": 1e-7}
    if candidate.penalty:  # a rule's decay is added to the mean error, and not to the sum
        n_terms = task.n_rows * (1 if task.is_classes else task.n_outputs)
        settings["decay"] = float(f"{candidate.penalty / n_terms:.3g}")
    if n_members == 1:
        return Stage.of(candidate.rule, **settings)
    return Stage.of("committee", members=n_members, trainer=candidate.rule, **settings)
