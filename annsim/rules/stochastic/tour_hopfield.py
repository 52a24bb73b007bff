"""A continuous Hopfield network that finds a tour: neuron (x, i) says that city x is at position i.

Its n⁴ weights all follow from the distances, so they are never stored. A step is one Euler step.
"""

import math
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from annsim.engine.jit.compiler import Matrix, Vector, inline_kernel, kernel, native, view_kernel
from annsim.engine.learning.assess import set_error
from annsim.engine.learning.run import Assess, Outcome, RuleKernels, Run
from annsim.engine.maths.algebra import copy, dot, fill, total
from annsim.engine.maths.exp_log import tanh
from annsim.engine.maths.products import add_product
from annsim.engine.maths.random_numbers import uniform
from annsim.i18n import N_, _
from annsim.limits import MAX_CITIES_FOR_HOPFIELD
from annsim.rules.problems import Problem
from annsim.rules.settings import ADVANCED, RESTARTS
from annsim.rules.step_table import StepTable, TakenStep, lines_where
from annsim.rules.stochastic.metropolis import no_step_left
from annsim.rules.stochastic.salesman import (
    BEGUN,
    COUNTS,
    ENDED,
    RUN_STEP,
    VALID,
    SalesmanRule,
    TourProblem,
    end_run,
    own_state,
    run_count,
)
from annsim.value import slider

TERMS = ("rows", "columns", "length", "binary")  # of the energy, which is their sum
N_TERMS = len(TERMS)
# Among so few cities most roads are nearly the longest, and it would pay to skip a city.
SHRINKING = {3: 4, 4: 2, 5: 2}  # what the distances are further divided by
TRACED = 200  # moments of the run under way at which the terms are kept
TRACE_SIZE = (TRACED + 1) * N_TERMS


def _weight(default: float, title: str, description: str) -> Any:
    marks = slider(0.05, 20)
    return Field(
        default, ge=0, le=1e6, title=title, description=description, json_schema_extra=marks
    )


class HopfieldTourProblem(TourProblem):
    """The salesman's problem, with the distances of very few cities scaled as `SHRINKING` says."""

    @classmethod
    def unit_length(cls, distances: Matrix) -> float:
        return super().unit_length(distances) * SHRINKING.get(len(distances), 1)


class HopfieldTour(SalesmanRule):
    """The Hopfield–Tank network for the travelling salesman's problem, with a simpler energy.

    Hopfield and Tank (1985), Biological Cybernetics 52, 141-152.
    """

    name: Literal["tsp_hopfield"] = "tsp_hopfield"
    A: float = _weight(
        2,
        N_("Constraint penalty"),
        N_("The penalty on a city or a position that is not used exactly once."),
    )
    D: float = _weight(
        1,
        N_("Length penalty"),
        N_("The weight of the length. More gives shorter but fewer valid tours."),
    )
    C: float = _weight(
        0.5, N_("Binary penalty"), N_("Drives each output to 0 or 1. Without it no tour forms.")
    )
    runs: int = run_count(100)
    steps: int = Field(
        2000,
        ge=1,
        le=1_000_000,
        title=N_("Steps per run"),
        description=N_("How many Euler steps are taken before the tour is read."),
        json_schema_extra=ADVANCED | RESTARTS,
    )
    dt: float = Field(
        0.002,
        gt=0,
        le=1,
        title=N_("Time step"),
        description=N_("The length of an Euler step. With too long a step the energy can rise."),
        json_schema_extra=ADVANCED,
    )
    u0: float = Field(
        0.02,
        ge=1e-6,
        le=1e3,
        title=N_("Softness"),
        description=N_("The output is V = ½(1 + tanh(U/u0)), so a smaller u0 is steeper."),
        json_schema_extra=ADVANCED,
    )

    title: ClassVar = N_("Tour by Hopfield")
    order_in_list: ClassVar = 550
    summary: ClassVar = N_("A neuron for each city and position; the energy falls to a short tour.")
    formula: ClassVar = r"\dot U = -\mathit{A} (r + c) - D L - C (\tfrac{1}{2} - V)"
    symbols: ClassVar = {
        "U": N_("potential"),
        "V": N_("output"),
        r"\mathit{A}": N_("penalty on a broken tour"),
        "r": N_("row sum minus 1"),
        "c": N_("column sum minus 1"),
        "D": N_("penalty on length"),
        "L": N_("distance to the cities before and after"),
        "C": N_("push towards 0 or 1"),
    }
    template: ClassVar = "salesman"
    most_cities: ClassVar = MAX_CITIES_FOR_HOPFIELD
    problem: ClassVar = HopfieldTourProblem

    def kernels(self, problem: Problem) -> RuleKernels:
        n = problem.rows.size
        return RuleKernels(
            assess,
            step,
            settings=(self.A, self.D, self.C, self.u0, self.dt, self.steps, self.runs),
            numbers=dict.fromkeys(TERMS, 0.0) | COUNTS,
            table=(1, n + self.runs + TRACE_SIZE + 2 * n * n),
            scratch=3 * n * n + 3 * n,
        )

    def potentials(self, table: np.ndarray) -> Matrix:
        """U[x, i]: the potential of the neuron for city x at position i, in the present run."""
        n = math.isqrt((table.size - self.runs - TRACE_SIZE) // 2)  # from 2n² + n
        return table[0, n + self.runs + TRACE_SIZE :][: n * n].reshape(n, n)

    def outputs(self, table: np.ndarray) -> Matrix:
        return (1 + np.tanh(self.potentials(table) / self.u0)) / 2

    def explain(self, step: TakenStep) -> StepTable:
        """For each neuron, the terms of dU/dt and the potential that the Euler step leads to."""
        before, after, n = step.before, step.after, step.before.rows.size
        if after.numbers[RUN_STEP] != before.numbers[RUN_STEP] + 1:
            return no_step_left(step)
        V, L, r, c = _scratch_arrays.py_func(before)  # type: ignore[attr-defined]
        U, next_U = (self.potentials(run.table).ravel() for run in (before, after))
        columns = {"U": U, "V": V, "r": np.repeat(r, n), "c": np.tile(c, n), "L": L}
        if after.numbers[ENDED] < self.runs:  # otherwise the best run's U has been put back
            columns |= {"dU/dt": (next_U - U) / self.dt, _("next U"): next_U}
        caption = _("The next step, of length dt = {dt:g}. The neurons that are on are lit.")
        name = _("city {city}, position {position}")
        return StepTable(
            caption.format(dt=self.dt),
            _("Neuron"),
            lambda k: name.format(city=k // n + 1, position=k % n + 1),
            columns,
            lines_where(V > 0.5),
        )

    def trace(self, table: np.ndarray, tick: int) -> tuple[np.ndarray, Matrix]:
        """Some steps of the run under way, and a row of the energy's terms at each."""
        start = len(self.potentials(table)) + self.runs
        terms = table[0, start : start + TRACE_SIZE].reshape(-1, N_TERMS)
        ticks = np.minimum(np.arange(TRACED + 1) * self.steps // TRACED, tick)
        ticks, slots = np.unique(ticks, return_index=True)
        return ticks, terms[slots]


@view_kernel
def _state(run: Run) -> tuple[Vector, Vector, Vector]:
    """The trace of the terms, U, and the U that the best run ended with."""
    own, size = own_state(run, int(run.settings[-1])), run.rows.size**2
    return own[:TRACE_SIZE], own[TRACE_SIZE : TRACE_SIZE + size], own[TRACE_SIZE + size :]


@view_kernel
def _scratch_arrays(run: Run) -> tuple[Vector, Vector, Vector, Vector]:
    """The arrays V, L, r and c, as `assess` leaves them in the scratch.

    V is the outputs. L[x, i] is the distance from city x to the cities at positions i ± 1, weighted
    by their outputs. r and c are the sums of V's rows and columns, less 1.
    """
    n, size, scratch = run.rows.size, run.rows.size**2, run.scratch
    sums = scratch[3 * size :]
    return scratch[:size], scratch[size : 2 * size], sums[:n], sums[n : 2 * n]


@kernel
def _begin_run(run: Run) -> None:
    """Start a new run with every output near 1/n, so that each row and column sums to about 1."""
    u0, (_trace, U, _best) = run.settings[3], _state(run)
    for k in range(U.size):
        noise = 0.1 * (2 * uniform(run.progress[0]) - 1)
        U[k] = u0 * (noise - math.log(run.rows.size - 1) / 2)
    run.numbers[BEGUN] += 1
    run.numbers[RUN_STEP] = 0


@inline_kernel
def _neighbours(into: Vector, V: Vector, n: int) -> None:
    """Fill `into` with V[y, i + 1] + V[y, i − 1], with the positions in a ring."""
    before, after, inner = V[:-2], V[2:], into[1:-1]
    for k in range(inner.size):
        inner[k] = before[k] + after[k]
    for first in range(0, n * n, n):
        last = first + n - 1
        into[first], into[last] = V[last] + V[first + 1], V[last - 1] + V[first]


@kernel
def assess(run: Run) -> None:
    """Compute the outputs V and the four terms of the energy, and trace the terms."""
    A, D, C, u0, _dt, steps, _runs = run.settings
    if run.numbers[BEGUN] == 0:
        _begin_run(run)
    n, (trace, U, _best), (V, L, r, c) = run.rows.size, _state(run), _scratch_arrays(run)
    for k in range(U.size):
        V[k] = 0.5 * (1 + tanh(U[k] / u0))
    fill(c, -1.0)
    for x in range(n):
        row = V[x * n : (x + 1) * n]
        r[x] = total(row) - 1
        for i in range(n):
            c[i] += row[i]
    beside = run.scratch[2 * n * n : 3 * n * n]
    _neighbours(beside, V, n)
    fill(L, 0.0)
    into, neighbours = native.matrix_at(L, 0, n, n), native.matrix_at(beside, 0, n, n)
    add_product(into, run.samples.inputs, neighbours, run.plan.products)

    terms = run.numbers[:N_TERMS]
    terms[0], terms[1] = A / 2 * dot(r, r), A / 2 * dot(c, c)
    terms[2], terms[3] = D / 2 * dot(V, L), C / 2 * (total(V) - dot(V, V))
    set_error(run, total(terms))
    # Slot s ends up with the terms at step ⌊s·steps/TRACED⌋.
    slot = min(max(math.ceil(run.numbers[RUN_STEP] * TRACED / steps), 0), TRACED)
    copy(trace[slot * N_TERMS : (slot + 1) * N_TERMS], terms)


@kernel
def _read_tour(U: Vector, tour: Vector) -> bool:
    """Read the tour from U. Return False unless each row and column has exactly one V > ½."""
    n = tour.size
    fill(tour, -1.0)
    for x in range(n):
        n_on = 0
        for i in range(n):
            if U[x * n + i] > 0:
                if tour[i] >= 0:
                    return False
                tour[i], n_on = x, n_on + 1
        if n_on != 1:
            return False
    return True


@kernel
def step(run: Run, _assess: Assess) -> int:
    """Take one Euler step, and read the tour after a run's last step; or begin the next run."""
    A, D, C, _u0, dt, steps, runs = run.settings
    numbers, n = run.numbers, run.rows.size
    (_trace, U, best), (V, L, r, c) = _state(run), _scratch_arrays(run)
    if not 0 <= numbers[ENDED] < runs:
        return Outcome.FINISHED.value
    if numbers[ENDED] == numbers[BEGUN]:
        _begin_run(run)
        return Outcome.EPOCH.value

    for x in range(n):
        U_x, V_x, L_x = U[x * n :], V[x * n :], L[x * n :]
        for i in range(n):
            U_x[i] += dt * (-A * (r[x] + c[i]) - D * L_x[i] - C * (0.5 - V_x[i]))
    numbers[RUN_STEP] += 1
    if numbers[RUN_STEP] >= steps:
        tour = run.scratch[-n:]
        if end_run(run, int(runs), tour, _read_tour(U, tour)):
            copy(best, U)
        if numbers[ENDED] == runs and numbers[VALID] > 0:
            copy(U, best)
    return Outcome.EPOCH.value
