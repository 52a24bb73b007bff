"""Every state of a small discrete Hopfield network, with its energy and its updates."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from annsim.analysis.step.ready import with_rule_state
from annsim.network.single_layer import is_on
from annsim.network.symmetry import coupling
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.rules.base import Effect
from annsim.rules.feedback.cued_recall import PATTERNS, STATES, TIE
from annsim.rules.feedback.hopfield import DiscreteHopfieldRule

MOST_UNITS = 5
ENERGY_DECIMALS = 10  # so that energies which differ only by rounding are one level


@dataclass(frozen=True)
class StateDiagram:
    """The 2ⁿ states of a Hopfield network, which the other fields refer to by index."""

    states: np.ndarray  # rows of ±1; a unit that is switched off is 0
    net_inputs: np.ndarray  # n = Ws + b, for each state
    energies: np.ndarray
    moves: np.ndarray  # rows of (from, to), one for each update that changes a state
    patterns: np.ndarray  # k where the state is pattern k, −k for its negative, and else 0
    path: list[int]  # the run so far, ending at the present; without states that have unknown units
    stores_patterns: bool

    @property
    def is_attractor(self) -> np.ndarray:
        """Whether each state is stable: no update leaves it."""
        return ~np.isin(np.arange(len(self.states)), self.moves[:, 0])


def state_diagram(project: Project) -> StateDiagram | None:
    """The diagram under the weights that the next step will use, or None if it cannot run."""
    begun, rule = with_rule_state(project), project.stage.rule
    kept = begun.run.memory if begun and begun.run else None
    if begun is None or kept is None or kept.table is None:
        return None
    assert isinstance(rule, DiscreteHopfieldRule)
    (matrix, biases), on = coupling(begun.network, begun.weights), is_on(begun.network.layers)
    states = np.array(list(product(*([-1.0, 1.0] if each else [0.0] for each in on))))
    index_of = {tuple(state): index for index, state in enumerate(states.tolist())}
    net_inputs = states @ matrix.T + biases
    energies = -0.5 * (states * (net_inputs + biases)).sum(axis=1)

    moves = []
    for index, would_flip in enumerate(states * net_inputs < -TIE):
        one_by_one = np.diag(would_flip)[would_flip]
        for flips in would_flip[None] if rule.order == "together" else one_by_one:
            if flips.any():
                moves.append((index, index_of[tuple(np.where(flips, -1, 1) * states[index])]))

    stores_patterns, patterns = rule.effect is Effect.STORES, np.zeros(len(states), int)
    stored = kept.table[PATTERNS:] * on if stores_patterns else ()
    for sign in (1, -1):  # a state that is both counts as the stored pattern
        for number, pattern in enumerate(stored, 1):
            if (index := index_of.get(tuple(sign * pattern), -1)) >= 0:  # or the file is damaged
                patterns[index] = patterns[index] or sign * number
    visited = map(tuple, _states_of_run(project, kept.table[STATES]))
    return StateDiagram(
        states,
        net_inputs,
        energies.round(ENERGY_DECIMALS) + 0.0,
        np.array(moves, int).reshape(-1, 2),
        patterns,
        path=[index_of[state] for state in visited if state in index_of],
        stores_patterns=stores_patterns,
    )


def _states_of_run(project: Project, present: np.ndarray) -> list[np.ndarray]:
    """The states that the run has been in, found by running it again.

    If an edit during the run has sent it another way, only the present state is known.
    """
    trainer = Trainer(project.but(recipe=(project.stage,), run=None))
    visited = [trainer.run.table[STATES].copy()]
    while trainer.epoch < project.epoch and not trainer.is_finished:
        trainer.advance(until_epoch=trainer.epoch + 1)
        visited.append(trainer.run.table[STATES].copy())
    return visited if np.array_equal(visited[-1], present) else [present]


def columns_for(diagram: StateDiagram, gaps: np.ndarray, n_wanted: int) -> tuple[np.ndarray, int]:
    """A column for each state in a drawing by energy, and the number of columns.

    A state needs its column free down to `gaps` below its energy. There are `n_wanted` columns, or
    as many more as that takes. The attractors are spread out, and each other state is put as near
    as may be to those that it leads to.
    """
    from scipy.optimize import linear_sum_assignment

    energies, is_attractor = diagram.energies, diagram.is_attractor
    drops = energies[:, None] - energies
    is_in_way = (drops >= 0) & (drops < gaps[:, None])
    count = max(int(is_in_way.sum(axis=1).max()), n_wanted)
    columns = np.full(energies.size, -1)
    for level in np.unique(energies):
        own = np.flatnonzero(energies == level)
        own = np.array(sorted(own.tolist(), key=lambda state: _first_of_cycle(diagram, state)))
        evenly = (np.arange(own.size) + 0.5) / own.size
        among_attractors = (np.cumsum(is_attractor)[own] - 0.5) / max(is_attractor.sum(), 1)
        wanted = np.where(is_attractor[own], among_attractors, evenly) * count - 0.5
        for place, state in enumerate(own):
            below = columns[diagram.moves[diagram.moves[:, 0] == state, 1]]
            wanted[place] = below[below >= 0].mean() if (below >= 0).any() else wanted[place]
        if own.size > 1 and not is_attractor[own].any():  # halfway to an even spread, for air
            wanted = (wanted + evenly[wanted.argsort(kind="stable").argsort()] * count - 0.5) / 2
        costs = (wanted[:, None] - np.arange(count)) ** 2
        for place, state in enumerate(own):
            costs[place, columns[is_in_way[state] & (columns >= 0)]] = np.inf
        columns[own] = linear_sum_assignment(costs)[1]
    return columns, count


def _first_of_cycle(diagram: StateDiagram, state: int) -> int:
    """The state itself, or else the earlier state that it leads to and that leads back to it."""
    sources, targets = diagram.moves.T
    partners = np.intersect1d(targets[sources == state], sources[targets == state])
    return int(partners.min(initial=state))
