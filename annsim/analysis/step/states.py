"""The numbers of the next step of a rule that has states. The real step is taken on a copy."""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.step.ready import take_step
from annsim.engine.passes.plan import first_units
from annsim.network.layout import Layout
from annsim.network.model import Network
from annsim.project.project import Project
from annsim.rules.step_table import NetInputTerms


@dataclass(frozen=True)
class StateLink:
    """A weight matrix that carries the states of some units to others."""

    targets: slice
    sources: slice
    matrix: np.ndarray
    exists: np.ndarray
    states: np.ndarray  # the source units' states that the step uses


@dataclass(frozen=True)
class StateStep:
    """One step of a rule that has states: each unit's state before and after, and its inputs."""

    project: Project  # as it stands before the step
    is_taken: bool  # otherwise the rule has no step left to take
    before: np.ndarray  # each unit's state
    after: np.ndarray
    factors: dict[str, np.ndarray]  # whatever else the rule keeps for each unit, before the step
    measure: tuple[float, float]  # such as the energy, before and after
    feeds: list[StateLink]
    biases: np.ndarray  # NaN where a unit has none

    def net_inputs(self) -> np.ndarray:
        """Each unit's net input, or NaN for a unit that has no weighted sum."""
        network, sums = self.project.network, np.nan_to_num(self.biases)
        for feed in self.feeds:
            sums[feed.targets] += feed.matrix @ feed.states
        for name, units in _units(network).items():
            if network.layer(name).kind != "sum":
                sums[units] = np.nan
        return sums

    def terms_of(self, unit: int) -> NetInputTerms:
        """The sources, weights, states and bias that make up one unit's net input."""
        parts = [np.zeros((3, 0))]
        for feed in self.feeds:
            if feed.targets.start <= unit < feed.targets.stop:
                row, sources = unit - feed.targets.start, np.r_[feed.sources]
                parts.append(
                    np.array([sources, feed.matrix[row], feed.states])[:, feed.exists[row]]
                )
        sources, weights, states = np.hstack(parts)
        bias = None if np.isnan(self.biases[unit]) else float(self.biases[unit])
        return NetInputTerms(sources.astype(int), weights, states, bias)


def next_state_step(project: Project) -> StateStep:
    """The step that the Step button would take next, worked out on a copy of the project."""
    start, step = take_step(project)
    rule, network, runs = start.stage.rule, start.network, (step.before, step.after)
    before, after = (
        np.concatenate([states[layer.name] for layer in network.order])
        for states in (rule.states(network, run.table) for run in runs)
    )
    layout, units, biases = Layout(network), _units(network), np.full(before.size, np.nan)
    for name, block in layout.biases.items():
        biases[units[name]] = block.of(start.weights)
    feeds, existing = [], layout.existing()
    for link in network.links:
        matrix, exists = (layout.links[link.ends].of(it) for it in (start.weights, existing))
        targets, sources = units[link.target], units[link.source]
        # A one-way link with no delay carries its source's new state.
        carried = before if link.delay or link.symmetric else after
        feeds.append(StateLink(targets, sources, matrix, exists, carried[sources]))
        if link.symmetric and not link.is_self_symmetric:
            feeds.append(StateLink(sources, targets, matrix.T, exists.T, before[targets]))
    was, now = (run.progress[0] for run in runs)
    factors, measures = rule.factors(network, step.before.table), (was.error, now.error)
    return StateStep(start, now.steps > was.steps, before, after, factors, measures, feeds, biases)


def _units(network: Network) -> dict[str, slice]:
    first = first_units(network)
    return {name: slice(at, at + network.layer(name).size) for name, at in first.items()}
