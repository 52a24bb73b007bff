"""Simulated annealing of the ±1 states of a Hopfield network, to find its lowest energy.

The net inputs (the "fields") are kept, so a proposal costs one product, and only a flip costs a row
of W.
"""

import math
from collections.abc import Mapping
from typing import ClassVar, Literal

from pydantic import Field

from annsim.data.dataset import Dataset
from annsim.data.patterns import training_signs
from annsim.engine.jit.compiler import Vector, kernel, view_kernel
from annsim.engine.learning.assess import set_error
from annsim.engine.learning.energy import energy_at, fill_fields, own_matrix
from annsim.engine.learning.run import Assess, Outcome, RuleKernels, Run
from annsim.engine.maths.algebra import add_scaled, copy, dot
from annsim.engine.passes.plan import PER_CACHE_LINE
from annsim.i18n import N_, _
from annsim.network.model import Network
from annsim.rules import measures
from annsim.rules.base import Effect
from annsim.rules.feedback.cued_recall import pattern_refusal
from annsim.rules.feedback.hopfield import shape_refusal
from annsim.rules.problems import Problem, Settling, patterns_refusal
from annsim.rules.refusal import Refusal
from annsim.rules.settings import ADVANCED, RESTARTS
from annsim.rules.stochastic.metropolis import (
    ACCEPTED,
    ENDLESS,
    ENERGY,
    LOG_SIZE,
    LOGGED,
    LOWEST,
    Annealing,
    T,
    draw_allowances,
    log_proposal,
    proposal_count,
    scaled_rise,
)

STATES, FIELDS, BEST = range(3)  # the rows of the table
DRAWN_AT_ONCE = 1024
# Places in the scratch, which is cleared whenever a run is resumed.
IS_CHECKED = LOG_SIZE
ALLOWANCES = (IS_CHECKED // PER_CACHE_LINE + 1) * PER_CACHE_LINE
SPARE = ALLOWANCES + DRAWN_AT_ONCE


class AnnealedStates(Annealing):
    """Simulated annealing of a Hopfield network's states, where a proposal flips one unit."""

    name: Literal["anneal_states"] = "anneal_states"
    proposals: int = proposal_count()
    pattern: int = Field(
        1,
        ge=1,
        title=N_("Start from pattern"),
        description=N_("The training row that the units start from."),
        json_schema_extra=RESTARTS | ADVANCED,
    )

    title: ClassVar = N_("Annealing of states")
    order_in_list: ClassVar = 560
    summary: ClassVar = N_("Flips each unit in turn, and while hot accepts a higher energy too.")
    template: ClassVar = "annealed-states"
    problem: ClassVar = Settling
    measure: ClassVar = measures.ENERGY
    effect: ClassVar = Effect.NONE
    stop_defaults: ClassVar = {"epochs": ENDLESS}

    def check_network(self, network: Network, n_rows: int) -> Refusal | None:
        return pattern_refusal(self.pattern, n_rows) or shape_refusal(
            network, "hardlims", self.name
        )

    def check_data(self, data: Dataset) -> Refusal | None:
        return patterns_refusal(data)

    def kernels(self, problem: Problem) -> RuleKernels:
        size = problem.network.layers[0].size
        return RuleKernels(
            assess,
            step,
            settings=(self.cooling, self.t_end, self.proposals),
            numbers=self.first_numbers(),
            table=(3, size),
            scratch=SPARE + size,
        )

    def begin(self, problem: Problem, run: Run) -> None:
        data = problem.dataset
        start = training_signs(data)[self.pattern - 1]
        run.table[STATES] = run.table[BEST] = start * run.plan.is_on

    def remarks(self, network: Network, numbers: Mapping[str, float]) -> list[str]:
        return [_("The lowest energy it found is {energy:.6g}.").format(energy=numbers["lowest"])]

    def name_proposal(self, first: int, second: float) -> str:
        sentence = _("turn unit {number:,} off") if second > 0 else _("turn unit {number:,} on")
        return sentence.format(number=first + 1)


@view_kernel
def _spare(run: Run) -> Vector:
    """Room for the fields that starts on a cache line, where adding to them is fastest."""
    return run.scratch[SPARE:]


@kernel
def _follow_edits(run: Run) -> None:
    """Recompute the kept net inputs and the lowest energy, if the weights have been edited.

    Otherwise the kept values stay, with their rounding, so that a resumed run goes on exactly.
    """
    states, fields, fresh = run.table[STATES], run.table[FIELDS], _spare(run)
    fill_fields(run, states, fresh)
    is_stale, allowed = False, 1e-9 * math.sqrt(dot(fresh, fresh))
    for i in range(states.size):
        is_stale |= abs(fresh[i] - fields[i]) > allowed
    if is_stale:
        copy(fields, fresh)
        fill_fields(run, run.table[BEST], fresh)
        run.numbers[LOWEST] = energy_at(run, run.table[BEST], fresh)
    run.scratch[IS_CHECKED] = 1


@kernel
def assess(run: Run) -> None:
    """Compute the energy of the present state."""
    if not run.scratch[IS_CHECKED]:
        _follow_edits(run)
    set_error(run, energy_at(run, run.table[STATES], run.table[FIELDS]))
    run.numbers[ENERGY] = run.progress[0].error


@kernel
def step(run: Run, _assess: Assess) -> int:
    """Propose flips of the units in turn, then cool. The last epoch ends on the best state."""
    cooling, t_end, proposals = run.settings
    progress, numbers, matrix = run.progress[0], run.numbers, own_matrix(run)
    states, fields, best = run.table[STATES], _spare(run), run.table[BEST]
    if progress.steps > 0 and numbers[T] <= t_end:
        return Outcome.FINISHED.value

    copy(fields, run.table[FIELDS])
    energy, lowest, temperature, accepted = progress.error, numbers[LOWEST], numbers[T], 0
    unit = progress.steps % states.size * int(proposals) % states.size
    for first in range(0, int(proposals), DRAWN_AT_ONCE):
        allowances = run.scratch[ALLOWANCES:SPARE][: int(proposals) - first]
        draw_allowances(allowances, progress)
        for index in range(allowances.size):
            state = states[unit]  # 0 if it is switched off
            rise = 2 * state * fields[unit]
            x = scaled_rise(rise, temperature)
            is_accepted = x < allowances[index]
            if first + index < LOGGED:
                drawn = math.exp(-allowances[index])
                log_proposal(run.scratch, index, unit, state, rise, x, drawn, is_accepted)
            if is_accepted and state != 0:
                states[unit] = -state
                add_scaled(fields, -2 * state, matrix[unit])  # W is symmetric
                energy, accepted = energy + rise, accepted + 1
                if energy < lowest - 1e-12 * abs(lowest):
                    lowest = energy
                    copy(best, states)
            unit = unit + 1 if unit + 1 < states.size else 0
    numbers[T] *= cooling
    numbers[LOWEST], numbers[ACCEPTED] = lowest, accepted / proposals
    if numbers[T] <= t_end:
        copy(states, best)
        fill_fields(run, states, fields)
    copy(run.table[FIELDS], fields)
    return Outcome.EPOCH.value
