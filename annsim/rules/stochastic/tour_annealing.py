"""Simulated annealing of a tour. Its energy is its length, and a proposal reverses a stretch."""

import math
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from annsim.engine.jit.compiler import Matrix, Vector, inline_kernel, kernel, view_kernel
from annsim.engine.learning.assess import set_error
from annsim.engine.learning.run import Assess, Outcome, RuleKernels, Run
from annsim.engine.maths.algebra import copy
from annsim.engine.maths.random_numbers import shuffle_into, uniform
from annsim.i18n import N_, _
from annsim.rules.clocks import CoolingSteps
from annsim.rules.problems import Problem
from annsim.rules.settings import ADVANCED
from annsim.rules.stochastic.metropolis import (
    ACCEPTED,
    ENERGY,
    LOG_SIZE,
    LOWEST,
    Annealing,
    T,
    accepts,
)
from annsim.rules.stochastic.salesman import (
    BEGUN,
    COUNTS,
    ENDED,
    RUN_STEP,
    SEARCHED,
    SalesmanRule,
    end_run,
    own_state,
    run_count,
    tour_length,
)


class AnnealedTour(SalesmanRule, Annealing):
    """Simulated annealing of a tour, where a proposal reverses a stretch of it (a 2-opt move)."""

    name: Literal["tsp_annealing"] = "tsp_annealing"
    runs: int = run_count(10)
    effort: float = Field(
        1,
        gt=0,
        le=100,
        title=N_("Proposals per n²"),
        description=N_("For n cities, this many times n² changes are tried at each temperature."),
        json_schema_extra=ADVANCED,
    )

    title: ClassVar = N_("Tour by annealing")
    order_in_list: ClassVar = 570
    summary: ClassVar = N_("Reverses stretches of a tour, and while hot accepts longer tours too.")
    template: ClassVar = "salesman-annealing"
    clock: ClassVar = CoolingSteps(SEARCHED)

    def kernels(self, problem: Problem) -> RuleKernels:
        n = problem.rows.size
        proposals = math.ceil(self.effort * n * n)
        return RuleKernels(
            assess,
            step,
            settings=(self.t_start, self.cooling, self.t_end, proposals, self.runs),
            numbers=self.first_numbers() | COUNTS,
            table=(1, 3 * n + self.runs),
            scratch=LOG_SIZE,
        )

    def outputs(self, table: np.ndarray) -> Matrix:
        n = (table.size - self.runs) // 3
        return (np.arange(n)[:, None] == table[0, n + self.runs :][:n]).astype(float)

    def name_proposal(self, first: int, second: float) -> str:
        return _("reverse positions {first} to {last}").format(
            first=first + 1, last=int(second) + 1
        )


@view_kernel
def _state(run: Run) -> tuple[Vector, Vector]:
    """The present tour, and the shortest of this run."""
    own, n = own_state(run, int(run.settings[-1])), run.rows.size
    return own[:n], own[n:]


@kernel
def _begin_run(run: Run) -> None:
    """Start a new run from a random tour, at the first temperature."""
    tour, shortest = _state(run)
    shuffle_into(run.order, run.rows, run.progress[0])
    for i in range(tour.size):
        tour[i] = shortest[i] = run.order[i]
    numbers = run.numbers
    numbers[BEGUN] += 1
    numbers[RUN_STEP], numbers[T], numbers[ACCEPTED] = 0, run.settings[0], 0


@kernel
def assess(run: Run) -> None:
    """Compute the lengths of the present tour and of this run's shortest."""
    if run.numbers[BEGUN] == 0:
        _begin_run(run)
    tour, shortest = _state(run)
    set_error(run, tour_length(run.samples.inputs, tour))
    run.numbers[ENERGY] = run.progress[0].error
    run.numbers[LOWEST] = tour_length(run.samples.inputs, shortest)


@inline_kernel
def _reverse(tour: Vector, first: int, last: int) -> None:
    while first < last:
        tour[first], tour[last] = tour[last], tour[first]
        first, last = first + 1, last - 1


@kernel
def step(run: Run, _assess: Assess) -> int:
    """Try the proposals of one temperature and then cool, or begin the next run."""
    _t_start, cooling, t_end, proposals, runs = run.settings
    progress, numbers, d = run.progress[0], run.numbers, run.samples.inputs
    (tour, shortest), n = _state(run), run.rows.size
    if not 0 <= numbers[ENDED] < runs:
        return Outcome.FINISHED.value
    if numbers[ENDED] == numbers[BEGUN]:
        _begin_run(run)
        return Outcome.EPOCH.value

    length, lowest, accepted = progress.error, numbers[LOWEST], 0
    for index in range(int(proposals)):
        # Two different positions. The first city stays: reversing the rest of a ring is the same.
        one, other = 1 + int(uniform(progress) * (n - 1)), 1 + int(uniform(progress) * (n - 2))
        other += other >= one
        first, last = min(one, other), max(one, other)
        a, b = int(tour[first - 1]), int(tour[first])
        c, e = int(tour[last]), int(tour[last + 1 - n])
        rise = (d[a, c] + d[b, e]) - (d[a, b] + d[c, e])  # only these two roads change
        if accepts(progress, rise, numbers[T], run.scratch, index, first, last):
            _reverse(tour, first, last)
            length, accepted = length + rise, accepted + 1
            if length < lowest - 1e-9:
                copy(shortest, tour)
                lowest = length
    numbers[ACCEPTED] = accepted / proposals
    numbers[T] *= cooling
    numbers[RUN_STEP] += 1
    if numbers[T] <= t_end:
        end_run(run, int(runs), shortest, True)
        if numbers[ENDED] == runs:
            copy(shortest, run.table[0, :n])
        copy(tour, shortest)
    return Outcome.EPOCH.value
