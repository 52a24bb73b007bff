"""What the lessons on backpropagation claim."""

import numpy as np
import pytest

from tests.support import errors


def test_bp_curve(lesson):
    to_the_goal = lesson.press(0)
    assert (to_the_goal.epoch, to_the_goal.run.stopped_by) == (454, "goal")
    paused = lesson.press(1)
    assert paused.stage.stop.pause_every == 100
    assert errors(paused)[[100, 200, 300, 400]] == pytest.approx([1.48, 0.43, 0.12, 0.035], 0.01)
    looser = lesson.press(2)
    assert looser.epoch < 454
    assert np.array_equal(errors(looser), errors(to_the_goal)[: looser.epoch + 1])
