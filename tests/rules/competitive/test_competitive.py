"""Competitive learning, LVQ and the feature map, against their definitions."""

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from annsim.data.examples.generators import Clusters
from annsim.network.lattice import Lattice, lattice_of
from annsim.project.edits import setup, wiring
from annsim.project.runs.trainer import Trainer
from annsim.studies.fitting.fit import build
from tests.rules.clustering import clusterer, prototypes, stepped

CLOUD = np.random.default_rng(0).uniform(0, 1, (60, 3))


def test_only_the_winner_moves_and_by_its_share_of_the_way():
    project = clusterer("learnk", CLOUD, [5], order="trainc")
    for row in CLOUD[:20]:
        following = stepped(project, 1)
        expected = prototypes(project).copy()
        winner = cdist([row], expected).argmin()
        expected[winner] += 0.05 * (row - expected[winner])
        assert prototypes(following) == pytest.approx(expected, abs=1e-15)
        assert (prototypes(following) != prototypes(project)).any(axis=1).sum() <= 1
        project = following


def test_at_one_over_its_wins_each_prototype_is_the_mean_of_what_it_has_won():
    project = clusterer("learnk", CLOUD, [4], lr=0, order="trainc")
    won_by = []
    for row in CLOUD:
        won_by.append(cdist([row], prototypes(project)).argmin())
        project = stepped(project, 1)
    means = [CLOUD[np.equal(won_by, unit)].mean(axis=0) for unit in range(4)]
    assert prototypes(project) == pytest.approx(np.array(means), abs=1e-14)


@pytest.mark.parametrize("cut", [0, 0.3])
@pytest.mark.parametrize("rule", ["learnk", "learnsom", "learnsomb"])
def test_a_rule_measures_distance_as_the_network_does_with_many_inputs(rule, cut):
    random = np.random.default_rng(2)
    rows, exists = random.uniform(0, 1, (60, 11)), random.random((9, 11)) >= cut
    project = clusterer(rule, rows, [9], epochs=3)
    ends = project.network.links[0].ends
    trained = wiring.change_link(project, ends, pattern="custom", mask=exists).train()
    distances = np.linalg.norm(exists * (rows[:, None] - prototypes(trained)), axis=2)
    assert trained.run.error == pytest.approx(distances.min(axis=1).mean())
    assert np.array_equal(trained.predict(rows), distances.argmin(axis=1) + 1)


@pytest.mark.parametrize("start", ["samples", "spread"])
def test_prototypes_start_on_distinct_rows_even_when_rows_repeat(start):
    rows = np.repeat(CLOUD[:4], [50, 1, 1, 1], axis=0)
    project = wiring.change_layer(clusterer("learnk", rows, [4]), "Prototypes", start=start)
    assert sorted(prototypes(project).tolist()) == sorted(CLOUD[:4].tolist())


def test_every_clear_heap_gets_a_prototype_whatever_the_seed():
    table = Clusters(rows=180, clusters=6, noise=0.08).generate().table
    for seed in range(20):
        found = build(table, rule="learnk", hidden=6, seed=seed, epochs=10).train().predict(table)
        assert len(set(found[:6])) == 6 and np.array_equal(found, np.tile(found[:6], 30))


def test_an_lvq_step_multiplies_the_winner_s_distance_by_one_minus_or_plus_lr():
    project = build(CLOUD, np.array(list("ab") * 30), rule="learnlv1", order="trainc", lr=0.1)
    data, factors = project.data, set()
    classes = data.coding.targets[0].class_numbers(data.table.targets[0])
    for row in data.rows(0):
        following = stepped(project, 1)
        before, after = (cdist([data.inputs[row]], prototypes(p))[0] for p in (project, following))
        winner = before.argmin()
        factors.add(factor := 0.9 if winner % 2 == classes[row] else 1.1)
        before[winner] *= factor
        assert after == pytest.approx(before, rel=1e-12)
        project = following
    assert factors == {0.9, 1.1}


def test_lvq_starts_with_two_samples_of_each_class():
    classes = np.array(list("abc") * 20)
    project = build(CLOUD, classes, rule="learnlv1")
    rows = cdist(prototypes(project), project.data.inputs).argmin(axis=1)
    assert np.array_equal(prototypes(project), project.data.inputs[rows])
    assert "".join(classes[rows]) == "".join(project.predict(CLOUD[rows])) == "abcabc"


def links_between(lattice):
    """D, by walking the links."""
    joined = np.zeros((lattice.size, lattice.size))
    joined[tuple(lattice.neighbours.T)] = 1
    return shortest_path(joined, directed=False)


@pytest.mark.parametrize(
    ("topology", "columns", "most"),
    [("line", 20, 2), ("ring", 20, 2), ("square", 5, 4), ("hexagonal", 5, 6), ("hexagonal", 3, 6)],
)
def test_a_lattice_has_its_neighbours_and_its_diameter(topology, columns, most):
    lattice = Lattice(topology, 20, columns)
    assert np.bincount(lattice.neighbours.ravel()).max() == most
    assert lattice.diameter == links_between(lattice).max()


def textbook_pulls(k, away, diameter, neighbourhood):
    """lr·h at step k, for units that are so many links from the winner."""
    if neighbourhood == "gaussian":
        sigma = diameter / 2 * (1 / diameter) ** (k / 3000)
        return 0.5 * 0.02 ** (k / 3000) * np.exp(-(away**2) / (2 * sigma**2))
    q = 1 - k / 1000
    lr, nd = (0.02 + 0.88 * q, 1 + (diameter - 1) * q) if k < 1000 else (20 / k, 1)
    return lr * np.where(away == 0, 1, 0.5 * (away <= nd + 1e-9))


@pytest.mark.parametrize("neighbourhood", ["step", "gaussian"])
@pytest.mark.parametrize("topology", ["line", "ring", "square", "hexagonal"])
def test_a_map_learns_as_the_textbook_says_and_stays_among_the_data(topology, neighbourhood):
    settings = {"order": "trainc", "neighbourhood": neighbourhood}
    trainer = Trainer(clusterer("learnsom", CLOUD, [3, 4], topology, **settings))
    links = links_between(lattice_of(trainer.snapshot().network.order[1]))
    w = trainer.run.weights.reshape(12, 3)
    for k, x in enumerate(np.tile(CLOUD, (50, 1))):
        before = w.copy()
        trainer.advance(1)
        # Units that have never won can come so close that rounding decides between them.
        winner, distances = trainer.run.table[0].argmax(), cdist([x], before)[0]
        pulls = textbook_pulls(k, links[winner], links.max(), neighbourhood)
        assert distances[winner] <= distances.min() + 1e-12
        assert abs(w - before - pulls[:, None] * (x - before)).max() < 1e-12
        assert (w >= CLOUD.min(axis=0)).all() and (w <= CLOUD.max(axis=0)).all()

    run, distances = trainer.snapshot().train().run, cdist(CLOUD, w)
    first, second = distances.argsort(axis=1).T[:2]
    assert (run.stopped_by, run.memory.steps) == ("finished", 3000)
    assert run.error == pytest.approx(distances.min(axis=1).mean())
    assert run.memory.numbers["topographic error"] == np.mean(links[first, second] > 1)


@pytest.mark.parametrize("neighbourhood", ["step", "gaussian"])
@pytest.mark.parametrize("start", ["knot", "initnw"])
def test_a_line_of_ten_on_even_data_ends_in_order(neighbourhood, start):
    rows = np.random.default_rng(1).uniform(0, 1, (200, 1))
    project = clusterer("learnsom", rows, [10], neighbourhood=neighbourhood, steps=3000)
    project = wiring.change_layer(project, "Map", start=start)
    for seed in range(20):
        steps = np.diff(prototypes(setup.with_seed(project, seed).train())[:, 0])
        assert (steps > 0).all() or (steps < 0).all()


def test_a_batch_epoch_is_the_weighted_mean_of_the_rows():
    project = clusterer("learnsomb", CLOUD, [3, 4], "hexagonal")
    links = links_between(lattice_of(project.network.order[1]))
    away = links[:, cdist(CLOUD, prototypes(project)).argmin(axis=1)]
    h = np.exp(-(away**2) / (2 * (links.max() / 2) ** 2))
    assert prototypes(stepped(project, 1)) == pytest.approx(h @ CLOUD / h.sum(axis=1)[:, None])


def test_with_no_width_a_batch_epoch_is_a_k_means_step_and_an_idle_unit_stays_put():
    project = stepped(clusterer("learnsomb", CLOUD, [2, 3], sigma=1e-3, shrink_epochs=1), 1)
    start = np.vstack([CLOUD[:5], [9, 9, 9]])
    project = setup.with_weights(project, start.ravel())
    won_by = cdist(CLOUD, start).argmin(axis=1)
    means = [CLOUD[won_by == unit].mean(axis=0) for unit in range(5)]
    assert prototypes(stepped(project, 1)) == pytest.approx(np.vstack([*means, start[5]]))
