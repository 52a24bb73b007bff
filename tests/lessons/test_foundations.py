"""What the lessons on neurons and on the kinds of learning claim."""

import numpy as np
import pytest

from annsim.engine.evaluate import outputs
from tests.lessons.student import accuracy, answers, ending
from tests.support import errors


def test_history(lesson):
    assert accuracy(lesson.press(0)) == pytest.approx(6 / 7, abs=0.03)
    assert accuracy(lesson.press(1)) > 0.97


def test_neuron(lesson):
    nets = np.array([1, -0.75, 3.25, -2.75, 1.25])
    assert answers(lesson.press(0)).tolist() == (nets > 0).tolist()
    assert answers(lesson.press(1)) == pytest.approx(nets)
    assert answers(lesson.press(2)) == pytest.approx(nets.clip(-1, 1))
    assert answers(lesson.press(3))[0] == pytest.approx(0.731, abs=5e-4)


def test_logic_gates(lesson):
    for number, table in enumerate([[0, 0, 0, 1], [0, 1, 1, 1], [1, 0, 1, 0]]):
        gate = lesson.press(number)
        assert answers(gate).tolist() == table and accuracy(gate) == 1


def test_delta_rule(lesson):
    assert lesson.press(0).weights.all()
    by_sample, batch = lesson.press(1), lesson.press(2)
    best = np.polyfit(*(column.values for column in batch.data.table.columns), 1)
    assert batch.weights == pytest.approx(best, abs=1e-5)
    assert 1e-5 < np.abs(by_sample.weights - best).max() < 0.02


def test_instar_outstar(lesson):
    instars = lesson.press(0)
    centres = instars.data.inputs.reshape(-1, 3, 2).mean(axis=0)
    distances = np.linalg.norm(centres[:, None] - instars.weights.reshape(3, 2), axis=2)
    assert distances.min(axis=1).max() < 0.15
    squared_gaps = errors(lesson.press(1))
    assert squared_gaps[1:] / squared_gaps[:-1] == pytest.approx(0.9**2)


def axes_of(project):
    """The principal axes as rows, the greatest first."""
    return np.linalg.svd(project.data.inputs, full_matrices=False).Vh


def test_hebb_rule(lesson):
    grown = lesson.press(0)
    assert ending(grown)[1] == "diverged"
    assert abs(axes_of(grown)[0] @ grown.weights) > 0.98 * np.linalg.norm(grown.weights)
    assert np.linalg.norm(lesson.press(1).weights) < 1e-6


def test_oja_pca(lesson):
    for number, components in enumerate([1, 2, 1]):
        trained = lesson.press(number)
        cosines = trained.weights.reshape(-1, 2) @ axes_of(trained)[:components].T
        assert np.abs(cosines) == pytest.approx(np.eye(components), abs=0.01)


def test_fuzzy_network(lesson):
    assert errors(lesson.press(0))[-1] == pytest.approx(0.159, abs=5e-4)
    assert errors(lesson.press(1))[50] == pytest.approx(0.016, abs=5e-4)


def test_reward_penalty(lesson):
    for number, table in enumerate([[0, 0, 0, 1], [0, 1, 1, 1]]):
        trained = lesson.press(number)
        chances = outputs(trained.network, trained.weights, trained.data.inputs).ravel()
        assert trained.epoch * 4 == 2000 and chances == pytest.approx(table, abs=0.05)
