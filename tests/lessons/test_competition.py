"""What the lessons on competition and self-organisation claim."""

import numpy as np

from annsim.analysis.scores.clustering import neighbour_distances
from annsim.analysis.scores.metrics import metrics
from annsim.network.lattice import lattice_of
from tests.rules.clustering import prototypes


def clusters(project):
    return project.predict(project.data.table).astype(int)


def by_heap(project):
    """The example's rows come from its four heaps in turn."""
    return [set(heap) for heap in clusters(project).reshape(-1, 4).T.tolist()]


def scores(project):
    (by_subset,) = metrics(project).values()
    return by_subset["training"]


def test_competitive_learning(lesson):
    usual, unlucky = lesson.press(0), lesson.press(1)
    assert sorted(map(sorted, by_heap(usual))) == [[1], [2], [3], [4]]
    assert sorted(map(len, by_heap(unlucky))) == [1, 1, 1, 2]
    assert round(unlucky.run.error / usual.run.error) == 3
    assert scores(lesson.press(2))["clusters"] == 12 - 5


def test_lvq(lesson):
    two, one, four = (scores(lesson.press(button))["accuracy"] for button in range(3))
    assert one < 0.9 < two < 0.98 < four


def test_sofm(lesson):
    square, line, batch, iris = map(lesson.press, range(4))
    assert scores(square)["topographic_error"] < 0.1 < scores(line)["topographic_error"]
    assert batch.run.stopped_by == "stable" and batch.epoch <= 70
    assert batch.run.error < square.run.error
    assert scores(iris)["purity"] > 0.9
    lattice, won_by = lattice_of(iris.network.order[1]), clusters(iris) - 1
    ridge = neighbour_distances(lattice, prototypes(iris)).argmax()
    for rows in (won_by[:50], won_by[50:]):  # setosa, and the rest
        assert np.linalg.norm(lattice.places[rows] - lattice.places[ridge], axis=1).min() < 2.1


def test_art1(lesson):
    found = dict(zip("TLOIECXFUYPH", clusters(lesson.press(0)), strict=True))
    assert len(set(found.values())) == 10 and (found["O"], found["F"]) == (found["C"], found["P"])
    lax = lesson.press(1)
    assert lax.run.memory.numbers["categories"] == 4
    assert prototypes(lax)[:4].sum(axis=1).min() == 3
    assert len(set(clusters(lesson.press(2)))) == 12


def test_fuzzy_art(lesson):
    usual = lesson.press(0)
    assert (usual.epoch, usual.run.stopped_by) == (1, "stable")
    assert by_heap(usual) == [{1}, {2}, {3}, {4}]
    assert lesson.press(1).run.memory.numbers["categories"] == 25
    first, second, *_others = by_heap(lesson.press(2))
    assert first & second
