"""Annealing a dense network of ±1 units: the same weights, temperatures and number of sweeps."""

import numpy as np
from dwave.samplers import SimulatedAnnealingSampler

from annsim.data.patterns import pattern_data
from annsim.project.edits import setup
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.registry import TEMPLATES
from tests.benchmarks.timing import side_by_side

TEMPERATURES, SWEEPS_AT_EACH, COMPARED_RUNS = 100, 50, 20


def spin_glass(side):
    """It cools from well above the temperature at which it freezes, √n, to well below."""
    data = pattern_data("", ["start"], np.ones((1, side, side)))
    project = TEMPLATES["annealed-states"].build(Project(), data, None)
    upper = np.triu(np.random.default_rng(0).normal(size=(side**2, side**2)), 1)
    project = setup.with_weights(project, (upper + upper.T).ravel())
    temperatures = 2 * side * 0.96 ** np.arange(TEMPERATURES)
    settings = {"t_start": temperatures[0], "cooling": 0.96, "t_end": 0.98 * temperatures[-1]}
    settings["proposals"] = SWEEPS_AT_EACH * side**2
    return setup.with_settings(project, settings), upper, temperatures


# Each of these makes some whole runs, set-up included, and returns the energies that they reached.


def with_annsim(project):
    def run(seed):
        trainer = Trainer(project.but(seed=seed))
        trainer.advance()
        assert trainer.epoch == TEMPERATURES
        return trainer.snapshot().run.error

    return lambda runs: [run(seed) for seed in range(runs)]


def with_dwave(upper, temperatures):
    import dimod

    model, sampler = dimod.BinaryQuadraticModel(-upper, "SPIN"), SimulatedAnnealingSampler()
    schedule = {"beta_schedule_type": "custom", "beta_schedule": 1 / temperatures}
    schedule["num_sweeps_per_beta"] = SWEEPS_AT_EACH
    return lambda runs: sampler.sample(model, num_reads=runs, seed=1, **schedule).record.energy


def main():
    for side in (8, 16, 32):
        project, upper, temperatures = spin_glass(side)
        contenders = {
            "annsim": with_annsim(project),
            "dwave-samplers": with_dwave(upper, temperatures),
        }
        ours, theirs = (np.mean(work(COMPARED_RUNS)) for work in contenders.values())
        np.testing.assert_allclose(ours, theirs, rtol=0.02)  # each is a mean of 20 chance results
        title = f"Annealing {side**2:,} dense units, {TEMPERATURES * SWEEPS_AT_EACH:,} sweeps"
        side_by_side(
            f"{title}; mean energy {ours:.1f}, and theirs {theirs:.1f}", contenders, goal=2
        )
