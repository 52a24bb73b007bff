"""How often a Boltzmann machine shows each visible pattern: in its data, exactly and sampled."""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.step.ready import with_rule_state
from annsim.data.patterns import training_signs
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.project.values.recipe import Stage
from annsim.rules.stochastic import boltzmann_base
from annsim.rules.stochastic.gibbs import Gibbs

MOST_UNITS_FOR_EXACT = 18
MOST_SWEEPS, FEWEST_SWEEPS, SAMPLING_WORK = 50_000, 500, 10**7  # limits on `sampled_copy`


@dataclass(frozen=True)
class PatternProbabilities:
    """The probabilities of a Boltzmann machine's visible patterns: data, exact and sampled.

    `data`, `exact` and `sampled` are indexed by a pattern's binary code. They are empty if there
    would be too many patterns.
    """

    temperature: float
    clamp: np.ndarray  # 1 on, −1 off, 0 free
    counted: int  # the number of sweeps that were counted
    share_on: np.ndarray  # of each visible unit, among the counted sweeps
    data: np.ndarray  # among the rows that fit the clamp
    exact: np.ndarray
    sampled: np.ndarray

    @property
    def total_variation(self) -> float | None:
        """The total variation distance between the exact and sampled distributions, if known."""
        if not (self.exact.size and self.counted):
            return None
        return float(np.abs(self.exact - self.sampled).sum() / 2)

    def pattern(self, code: int) -> str:
        """The pattern with this code, as a string of bits."""
        return "".join(map(str, boltzmann_base.bits_of(np.int64(code), self.clamp.size)))


def sampled_copy(project: Project, clamp: str) -> Project:
    """A copy of the project after a short run of Gibbs sampling with its current weights."""
    sweeps = SAMPLING_WORK // project.network.n_units**2
    stage = Stage.of("gibbs", clamp=clamp, epochs=min(max(sweeps, FEWEST_SWEEPS), MOST_SWEEPS))
    trainer = Trainer(project.but(recipe=(stage,), run=None))
    trainer.advance()
    return trainer.snapshot()


def pattern_probabilities(project: Project) -> PatternProbabilities | None:
    """The pattern probabilities of a project whose rule is `gibbs`, or None if it cannot run."""
    rule, network, begun = project.stage.rule, project.network, with_rule_state(project)
    rule_state = begun.run.memory if begun and begun.run else None
    if rule_state is None or rule_state.table is None:
        return None
    assert isinstance(rule, Gibbs) and project.data is not None
    clamp, counted = rule.signs(network), int(rule_state.numbers["counted"])
    times_on, counts = rule.counts(network, rule_state.table)
    data = exact = np.zeros(0)
    if counts.size:
        bits = training_signs(project.data) > 0
        codes = bits[boltzmann_base.fits_clamp(bits, clamp)] @ (1 << np.arange(clamp.size))
        data = np.bincount(codes, minlength=counts.size) / max(codes.size, 1)
    if counts.size and network.n_units <= MOST_UNITS_FOR_EXACT:
        matrix = boltzmann_base.matrix_of(network, project.weights)
        exact = boltzmann_base.exact_probabilities(matrix, clamp, rule.temperature)
    share_on, sampled = times_on / max(counted, 1), counts / max(counted, 1)
    return PatternProbabilities(rule.temperature, clamp, counted, share_on, data, exact, sampled)
