"""What the two searches for a travelling salesman's tour have in common.

Neither has a stored network. Their samples are the distances, a row for each city, divided by the
largest. They make several runs from random starts, and keep the best. The rule's table is one row:
the best tour, the length of each run's tour, and then whatever the rule itself keeps.
"""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from annsim.data import cities
from annsim.data.dataset import Dataset
from annsim.engine.jit.compiler import Matrix, Vector, kernel, view_kernel
from annsim.engine.learning.run import Run
from annsim.engine.maths.algebra import copy
from annsim.engine.passes.plan import as_kernel_array
from annsim.i18n import N_, _, ngettext
from annsim.limits import MAX_CITIES
from annsim.network.model import Network
from annsim.rules import measures
from annsim.rules.base import Effect, Rule
from annsim.rules.clocks import Steps
from annsim.rules.problems import Settling
from annsim.rules.refusal import Refusal
from annsim.rules.settings import RESTARTS
from annsim.rules.stochastic import FAMILY
from annsim.rules.stochastic.metropolis import ENDLESS

INVALID = -1.0  # stands for the length when a run ends with no valid tour
SEARCHED = N_("The search is over.")
# The last of the named numbers: runs begun, ended and valid, and steps taken in this one.
COUNTS = {"begun": 0.0, "ended": 0.0, "valid": 0.0, "tick": 0.0}
BEGUN, ENDED, VALID, RUN_STEP = range(-len(COUNTS), 0)


def run_count(default: int) -> Any:
    """The field for the number of runs from random starts."""
    return Field(
        default,
        ge=1,
        le=10_000,
        title=N_("Tries"),
        description=N_("Number of random starts. The best tour is kept."),
        json_schema_extra=RESTARTS,
    )


class TourProblem(Settling):
    """The travelling salesman's problem: find the shortest round trip through the cities."""

    has_network = False

    @classmethod
    def prepare(cls, data: Dataset) -> Dataset:
        return cities.as_cities(data.table)

    @classmethod
    def check_data(cls, data: Dataset) -> Refusal | None:
        reason = cities.fault_of(data.table)
        return Refusal(reason, rebuild=not data.table.distance) if reason else None

    @classmethod
    def sample_inputs(cls, network: Network, data: Dataset) -> np.ndarray:
        """For each city, its scaled distance from every city."""
        distances = cities.distances(data.table)
        return as_kernel_array(distances / cls.unit_length(distances), (data.table.n_rows, None))

    @classmethod
    def unit_length(cls, distances: Matrix) -> float:
        """The length that the distances are divided by."""
        return float(distances.max()) or 1.0


class SalesmanRule(Rule):
    """Base class of the rules that search for a short tour, in several runs from random starts."""

    runs: int

    family: ClassVar = FAMILY
    problem: ClassVar[type[TourProblem]] = TourProblem
    clock: ClassVar = Steps(SEARCHED)
    measure: ClassVar = measures.ENERGY
    effect: ClassVar = Effect.NONE
    stop_defaults: ClassVar = {"epochs": ENDLESS}
    most_cities: ClassVar[int] = MAX_CITIES

    def check_network(self, network: Network, n_rows: int) -> Refusal | None:
        if network.layers:
            sentence = _(
                "{rule} works from the distances between cities, and not on a drawn network."
            )
            return Refusal(sentence.format(rule=self.name), rebuild=True)
        if n_rows > MAX_CITIES:
            sentence = _("There are {count:,} cities, and the limit is {limit:,}; keep fewer.")
            return Refusal(sentence.format(count=n_rows, limit=MAX_CITIES))
        if n_rows > self.most_cities:
            sentence = _("{rule} takes at most {limit:,} cities, not {count:,}; anneal the tour.")
            sentence = sentence.format(rule=self.name, limit=self.most_cities, count=n_rows)
            return Refusal(sentence, other_rule="tsp_annealing")
        return None

    def remarks(self, network: Network, numbers: Mapping[str, float]) -> list[str]:
        ended, valid = int(numbers["ended"]), int(numbers["valid"])
        if ended and not valid:
            return [_("No run ended in a valid tour, and none was repaired.")]
        sentence = ngettext(
            "{valid:,} of {count:,} run ended in a valid tour.",
            "{valid:,} of {count:,} runs ended in a valid tour.",
            ended,
        )
        return [sentence.format(valid=valid, count=ended)]

    def best_tour(self, table: np.ndarray, n_cities: int) -> Vector:
        """The cities of the best tour so far, in the order of visiting."""
        return table[0, :n_cities]

    def lengths(self, table: np.ndarray, distances: Matrix, n_runs: int) -> Vector:
        """The length of each of the first runs' tours, in the data's units; NaN for no tour."""
        scaled = table[0, len(distances) :][:n_runs]
        return np.where(scaled == INVALID, np.nan, scaled * self.problem.unit_length(distances))

    def outputs(self, table: np.ndarray) -> Matrix:
        """V[x, i]: how far city x is at position i, from 0 to 1, in the run under way."""
        raise NotImplementedError


@view_kernel
def own_state(run: Run, runs: int) -> Vector:
    """The part of the rule's array `run.table` that each search lays out for itself.

    Before it come the best tour so far, and a length for each of the `runs` random starts.
    """
    return run.table[0, run.rows.size + runs :]


@kernel
def tour_length(distances: Matrix, tour: Vector) -> float:
    """The length of the round trip, or infinity if the tour names a city that does not exist."""
    length = 0.0
    for city in tour:
        if not 0 <= city < tour.size:  # from a damaged file; the run loop then goes no further
            return math.inf
    for i in range(tour.size):
        length += distances[int(tour[i - 1]), int(tour[i])]
    return length


@kernel
def end_run(run: Run, runs: int, tour: Vector, is_valid: bool) -> bool:
    """Record the tour that a run ended with. Return True if it is the best so far."""
    numbers, n = run.numbers, run.rows.size
    best, lengths = run.table[0, :n], run.table[0, n : n + runs]
    length = tour_length(run.samples.inputs, tour) if is_valid else INVALID
    is_best = is_valid and (numbers[VALID] == 0 or length < tour_length(run.samples.inputs, best))
    if is_best:
        copy(best, tour)
    lengths[int(numbers[ENDED])] = length
    numbers[ENDED] += 1
    numbers[VALID] += is_valid
    return is_best
