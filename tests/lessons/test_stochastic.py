"""What the lessons on the salesman, annealing and the Boltzmann machine claim."""

import numpy as np
import pytest

from annsim.analysis.families.boltzmann import pattern_probabilities, sampled_copy
from annsim.analysis.families.salesman import search_of
from annsim.data.cities import distances
from annsim.project.edits import setup
from tests.rules.stochastic.test_salesman import shortest_length
from tests.support import errors


def test_hopfield_salesman(lesson):
    usual = search_of(lesson.press(0))
    optimum = shortest_length(distances(lesson.project.data.table))
    assert usual.valid_runs == 100
    assert usual.best.length == pytest.approx(optimum) == pytest.approx(3.555, abs=5e-4)
    careless = search_of(lesson.press(1))
    assert careless.valid_runs == 100 and careless.best.length > 4
    greedy = search_of(lesson.press(2))
    assert greedy.valid_runs == 0 and not (greedy.outputs > 0.5).any(axis=1).all()
    assert search_of(lesson.press(3)).valid_runs == 0


def test_simulated_annealing(lesson):
    slow = search_of(lesson.press(0)).lengths
    assert slow.size == 10 and slow.min() == pytest.approx(4.12, abs=0.005)
    assert slow.max() < 1.01 * slow.min()
    assert search_of(lesson.press(1)).lengths.max() > 1.15 * slow.min()
    states = lesson.press(2)
    assert round(states.run.error) == -138
    assert round(setup.reset(states).train(t_start=0).run.error) == -127
    weights = lesson.press(3)
    assert weights.predict([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() == [0, 1, 1, 0]


def test_boltzmann_machine(lesson):
    bare = lesson.press(0)
    assert len(bare.network.layers) == 1 and bare.run.error == pytest.approx(np.log(2))
    assert pattern_probabilities(sampled_copy(bare, "")).exact == pytest.approx(np.full(8, 1 / 8))
    learned = lesson.press(1)
    assert errors(learned)[300] > 0.65 and learned.run.error < 0.03
    exact = pattern_probabilities(sampled_copy(learned, "")).exact
    assert exact[[0b000, 0b011, 0b101, 0b110]] == pytest.approx(np.full(4, 0.25), abs=0.01)
    assert pattern_probabilities(lesson.press(2)).sampled[0b101] > 0.9
    hot = pattern_probabilities(lesson.press(3))
    assert hot.sampled.min() > 0.05 and hot.total_variation < 0.02
