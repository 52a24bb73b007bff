"""What the lessons on feedback and memory claim."""

import numpy as np
import pytest

from annsim.analysis.diagnosis.run_status import stop_summary
from annsim.analysis.families.hopfield_states import state_diagram
from annsim.analysis.step.ready import unit_states
from annsim.project.lessons.catalogue import open_lesson
from tests.support import errors


def units(project):
    return unit_states(project)["Units"]


def numbers(project):
    return project.run.memory.numbers


def recalled(project):
    return None if numbers(project)["wrong"] else numbers(project)["nearest"]


def test_connection_patterns(lesson):
    held = lesson.press(0)
    assert held.run.stopped_by == "stable" and (units(held) > 0.3).all()
    assert units(lesson.press(1)) == pytest.approx(0, abs=1e-8)
    assert "cycle of period 3" in stop_summary(lesson.press(2))
    assert "without bound" in stop_summary(lesson.press(3))


def test_hopfield_states(lesson):
    top = state_diagram(lesson.press(0))
    assert top.energies[top.path].tolist() == [1, 0, -1]
    assert sorted(top.patterns[top.is_attractor]) == [-2, -1, 1, 2]
    swinging = lesson.press(1)
    assert "cycle of period 2" in stop_summary(swinging)
    assert (
        np.diff(state_diagram(swinging).states[state_diagram(swinging).path], axis=0) != 0
    ).all()
    mixed = lesson.press(2)
    assert recalled(mixed) is None and mixed.run.stopped_by == "stable"
    assert np.array_equal(units(mixed), np.sign(mixed.data.inputs.sum(axis=0)))


def test_maxnet(lesson):
    clear, close = lesson.press(0), lesson.press(1)
    assert units(clear) == pytest.approx([0, 0, 0, 0.421], abs=5e-4)
    assert np.flatnonzero(units(close)).tolist() == [1] and close.epoch > clear.epoch
    assert units(lesson.press(2)) == pytest.approx(0, abs=1e-8)
    silenced = lesson.press(3)
    assert not units(silenced).any() and silenced.epoch == 2


def test_mexican_hat(lesson):
    one = units(lesson.press(0))
    assert one[[0, 5, 10]].tolist() == [0, 1, 0] and one == pytest.approx(one[::-1])
    assert units(lesson.press(1))[[2, 5, 8]] == pytest.approx([1, 0, 1])
    assert units(lesson.press(2)) == pytest.approx(0, abs=1e-7)


def test_linear_associator(lesson):
    assert lesson.press(0).run.error < 1e-20
    assert lesson.press(1).run.error > 0.5
    assert lesson.press(2).run.error < 1e-20


def test_bam(lesson):
    forward = lesson.press(0)
    assert (forward.epoch, recalled(forward)) == (2, 1)
    assert [recalled(lesson.press(button)) for button in (1, 2)] == [2, 4]


def test_hopfield_memory(lesson):
    cleaned = lesson.press(0)
    assert (cleaned.epoch, recalled(cleaned)) == (20, 1) and (np.diff(errors(cleaned)) < 0).all()
    assert [recalled(lesson.press(button)) for button in (1, 2)] == [4, -1]
    assert "cycle of period 2" in stop_summary(lesson.press(3))


def test_hopfield_damage(lesson):
    assert recalled(lesson.press(0)) == 1
    ruined = numbers(lesson.press(1))
    assert ruined["nearest"] == 1 and 0 < ruined["wrong"] < 25
    crowded, projected = lesson.press(2), lesson.press(3)
    assert numbers(crowded)["held"] < 12 and recalled(crowded) is None
    assert numbers(projected)["held"] == 25 and recalled(projected) == 1


def test_hopfield_continuous(lesson):
    first = units(lesson.press(0))
    assert first[0] > 0.9 and first[1] < 0.1
    assert units(lesson.press(1)) == pytest.approx(first[::-1], abs=1e-4)
    assert units(lesson.press(2)) == pytest.approx([1, 0], abs=1e-6)
    assert units(lesson.press(3)) == pytest.approx([0.5, 0.5], abs=1e-4)


@pytest.mark.parametrize("name", ["hopfield-memory", "hopfield-damage", "hopfield-states", "bam"])
def test_a_memory_opens_with_the_weights_that_its_run_will_store(name):
    opened = open_lesson(name)
    assert opened.weights.any() and opened.weights == pytest.approx(opened.train().weights)
