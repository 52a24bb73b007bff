"""What the lessons on faster and better training claim."""

import numpy as np
import pytest

from tests.lessons.student import distance_from_sine, ending
from tests.support import errors


def test_bp_adaptive_rate(lesson):
    epochs, reason = ending(lesson.press(0))
    assert 100 <= epochs <= 130 and reason == "goal"
    assert ending(lesson.press(1))[1] == "goal"
    plain, momentum, *adaptive = (each["epochs"] for each in lesson.press(2))
    assert plain == 454 and max(adaptive) < min(plain, momentum)


def test_bp_own_rates(lesson):
    assert ending(lesson.press(0)) == (331, "goal")
    assert ending(lesson.press(1))[1] == "diverged"
    assert [ending(lesson.press(number)) for number in (2, 3)] == [(130, "goal"), (198, "goal")]


def test_bp_robust_error(lesson):
    squared, robust = lesson.press(0), lesson.press(1)
    assert [squared.weights[0], robust.weights[0]] == pytest.approx([3.30, 2.02], abs=0.005)
    assert errors(robust)[-1] > errors(squared)[-1]
    assert ending(lesson.press(2)) == (265, "goal")


def test_second_order(lesson):
    assert ending(lesson.press(0)) == (4, "goal")
    for each in [*lesson.press(1), *lesson.press(2)]:
        assert each["epochs"] < 100 and each["error"] <= 0.02


def test_bp_shrink_back(lesson):
    (plain,), (shifted,) = lesson.press(0), lesson.press(1)
    assert min(plain["reached_goal"], shifted["reached_goal"]) >= 0.85
    assert shifted["median_epochs"] == pytest.approx(plain["median_epochs"], rel=1 / 3)


def test_overfitting(lesson):
    free, *cured = (lesson.press(number) for number in range(4))
    for each in cured:
        assert errors(free)[-1] < errors(each)[-1]
        assert distance_from_sine(each) < distance_from_sine(free)
    assert max(map(distance_from_sine, cured[1:])) < 0.12  # the noise is 0.2


def test_ga_bp(lesson):
    for number in (0, 1):
        best = errors(lesson.press(number))[1:]
        assert (np.diff(best) <= 0).all() and best[-1] > 0.2
    assert errors(lesson.press(2))[-1] <= 0.02
