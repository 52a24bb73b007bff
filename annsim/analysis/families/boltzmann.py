"""How often a Boltzmann machine shows each visible pattern: in its data, exactly and sampled."""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.step.ready import under_way
from annsim.data.patterns import training_signs
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.project.values.recipe import Stage
from annsim.rules.stochastic import boltzmann_base
from annsim.rules.stochastic.gibbs import Gibbs

MOST_UNITS_FOR_EXACT = 18
MOST_SWEEPS, FEWEST_SWEEPS, WEIGHTS_MET = 50_000, 500, 10**7  # for a sample that is made aside


@dataclass(frozen=True)
class Chances:
    """The last three go by a pattern's code, and are empty where there would be too many."""

    temperature: float
    clamp: np.ndarray  # 1 on, −1 off, 0 free
    counted: int
    share_on: np.ndarray  # of each visible unit, among the counted sweeps
    data: np.ndarray  # among the rows that fit the clamp
    exact: np.ndarray
    sampled: np.ndarray

    @property
    def total_variation(self) -> float | None:
        if not (self.exact.size and self.counted):
            return None
        return float(np.abs(self.exact - self.sampled).sum() / 2)

    def pattern(self, code: int) -> str:
        return "".join(map(str, boltzmann_base.bits_of(np.int64(code), self.clamp.size)))


def sampled_aside(project: Project, clamp: str) -> Project:
    """A copy of a machine that is learning, run for a moment with its present weights."""
    sweeps = WEIGHTS_MET // project.network.n_units**2
    stage = Stage.of("gibbs", clamp=clamp, epochs=min(max(sweeps, FEWEST_SWEEPS), MOST_SWEEPS))
    trainer = Trainer(project.but(recipe=(stage,), run=None))
    trainer.advance()
    return trainer.snapshot()


def chances_of(project: Project) -> Chances | None:
    """For a project whose rule is `gibbs`. None if it cannot run."""
    rule, network, begun = project.stage.rule, project.network, under_way(project)
    memory = begun.run.memory if begun and begun.run else None
    if memory is None or memory.table is None:
        return None
    assert isinstance(rule, Gibbs) and project.data is not None
    clamp, counted = rule.signs(network), int(memory.numbers["counted"])
    times_on, counts = rule.counts(network, memory.table)
    data = exact = np.zeros(0)
    if counts.size:
        bits = training_signs(project.data) > 0
        codes = bits[boltzmann_base.fits_clamp(bits, clamp)] @ (1 << np.arange(clamp.size))
        data = np.bincount(codes, minlength=counts.size) / max(codes.size, 1)
    if counts.size and network.n_units <= MOST_UNITS_FOR_EXACT:
        matrix = boltzmann_base.matrix_of(network, project.weights)
        exact = boltzmann_base.exact_chances(matrix, clamp, rule.temperature)
    share_on, sampled = times_on / max(counted, 1), counts / max(counted, 1)
    return Chances(rule.temperature, clamp, counted, share_on, data, exact, sampled)
