"""What the lessons on radial basis networks claim."""

import numpy as np
import pytest

from tests.lessons.student import accuracy, answers, distance_from_sine
from tests.support import errors


def test_rbf_design(lesson):
    grown = lesson.press(0)
    assert grown.epoch == 7 and errors(grown)[-1] == pytest.approx(0.0022, abs=5e-5)
    assert errors(lesson.press(1))[-1] < 1e-18
    assert lesson.press(2).epoch > 14


def test_rbf_hybrid(lesson):
    eight, four, tuned = (errors(lesson.press(number))[-1] for number in range(3))
    assert eight < 0.06 and four > 0.5 and tuned < four / 2


def test_grnn_pnn(lesson):
    assert distance_from_sine(lesson.press(0)) < 0.12  # the noise is 0.2
    narrow = lesson.press(1)
    targets = narrow.data.table.targets[0].values
    assert answers(narrow) == pytest.approx(targets)
    assert np.abs(answers(lesson.press(2)) - targets.mean()).max() < 0.02
    assert accuracy(lesson.press(3), "validation") >= 0.9
