"""A feature map against MiniSom, and fuzzy ART against artlib's C++, with the same results."""

import numpy as np
from artlib.optimized.backends.cpp.FuzzyART import FuzzyART
from minisom import MiniSom
from scipy.spatial.distance import cdist

from annsim.network.lattice import lattice_of
from annsim.project.edits import wiring
from annsim.project.runs.trainer import Trainer
from tests.benchmarks.timing import repeated, side_by_side
from tests.rules.clustering import clusterer, prototypes

PASSES = 5


def heaps(n_rows, n_inputs):
    """Twenty heaps, with each input stretched to 0 … 1."""
    random = np.random.default_rng(0)
    rows = random.uniform(0, 1, (20, n_inputs))[random.integers(0, 20, n_rows)]
    rows += random.normal(0, 0.08, rows.shape)
    return (rows - rows.min(axis=0)) / np.ptp(rows, axis=0)


def compare_maps(side, n_rows, n_inputs):
    """annsim's time includes setting up the run, and scoring the map after every pass."""
    rows, steps = heaps(n_rows, n_inputs), PASSES * n_rows
    settings = {"neighbourhood": "gaussian", "order": "trainc", "steps": steps}
    project = clusterer("learnsom", rows, [side, side], **settings)
    project = wiring.change_layer(project, "Map", start="samples")
    lattice = lattice_of(project.network.order[1])
    squares = cdist(lattice.places, lattice.places, "cityblock").reshape([side] * 4) ** 2

    def with_minisom():
        som = MiniSom(side, side, n_inputs, lattice.diameter / 2, 0.5)
        som._weights = prototypes(project).reshape(side, side, n_inputs).copy()
        # The same schedule and D. From a table, this h is quicker than MiniSom's own.
        som._learning_rate_decay_function = lambda lr, k, last: lr * 0.02 ** (k / last)
        som._sigma_decay_function = lambda sigma, k, last: sigma * (0.5 / sigma) ** (k / last)
        som.neighborhood = lambda winner, sigma: np.exp(squares[winner] * (-0.5 / sigma**2))
        som.train(rows, steps)
        return som.get_weights().ravel()

    contenders = {"annsim": lambda: project.train().weights, "MiniSom": with_minisom}
    np.testing.assert_allclose(contenders["annsim"](), with_minisom(), atol=1e-9)
    title = f"SOFM, {side} × {side}, {n_inputs} inputs, {PASSES} passes over {n_rows:,} rows"
    side_by_side(title, {name: repeated(job) for name, job in contenders.items()}, goal=10)


def compare_fuzzy_art(rho, n_rows, n_inputs):
    """One pass. annsim's time includes setting up the run, and scoring before and after."""
    rows = heaps(n_rows, n_inputs)
    project, coded = clusterer("fuzzy_art", rows, rho=rho, epochs=1), np.hstack([rows, 1 - rows])

    def with_annsim():
        trainer = Trainer(project)
        trainer.advance()
        return trainer.snapshot()

    def with_artlib():
        return np.array(FuzzyART(rho=rho, alpha=0.001, beta=1.0).fit(coded).W)

    trained, expected = with_annsim(), with_artlib()
    count = int(trained.run.memory.numbers["categories"])
    np.testing.assert_allclose(prototypes(trained)[:count], expected, atol=1e-12)
    title = f"Fuzzy ART, {n_inputs} inputs, {n_rows:,} rows, ρ = {rho}: {count} categories"
    contenders = {"annsim": repeated(with_annsim), "artlib, C++": repeated(with_artlib)}
    side_by_side(title, contenders, goal=5)


def main():
    for size in ((10, 1000, 4), (20, 2000, 16), (30, 1000, 64)):
        compare_maps(*size)
    for size in ((0.9, 10_000, 2), (0.75, 5000, 8), (0.6, 5000, 32)):
        compare_fuzzy_art(*size)
