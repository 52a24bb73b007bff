"""What every registered rule must do. A new rule is enrolled here by being defined."""

import numpy as np
import pytest

from annsim.network.layout import Layout
from annsim.project import wiring
from annsim.project.file import load
from annsim.project.training import Trainer
from annsim.rules.registry import RULES
from tests.support import errors, timeless, wavy_project

pytestmark = pytest.mark.parametrize("rule", RULES)


def test_default_settings_learn(rule):
    trained = wavy_project(rule).train()
    assert trained.run.stopped_by != "diverged"
    assert trained.run.error < errors(trained)[0] / 4


def test_the_same_seed_gives_the_same_run(rule):
    first, second = (wavy_project(rule, epochs=10).train() for _ in range(2))
    assert timeless(first) == timeless(second)


def test_a_run_that_is_paused_saved_and_resumed_equals_an_unbroken_one(rule, tmp_path):
    project = wavy_project(rule, epochs=25, max_fail=0)
    unbroken, path = project.train(), tmp_path / "paused.annsim"
    for steps in (0, 1, 4, 7):
        trainer = Trainer(project)
        trainer.advance(steps)
        trainer.snapshot().save(path)
        project = load(path)
    assert timeless(project.train()) == timeless(unbroken)


def test_masked_and_frozen_weights_stay_put(rule):
    project = wavy_project(rule, epochs=3, max_fail=0).train()  # so that the rule has momentum
    project = wiring.change_link(project, ("Input", "Hidden 1"), pattern="random")
    project = wiring.change_link(project, ("Hidden 1", "Output"), frozen=True)
    layout, trained = Layout(project.network), project.train(epochs=10)
    fixed = ~layout.trainable()
    assert (~layout.existing()).any() and (trained.weights[~layout.existing()] == 0).all()
    assert np.array_equal(trained.weights[fixed], project.weights[fixed])
    assert not np.array_equal(trained.weights, project.weights)


def test_every_setting_has_a_title_and_help(rule):
    fields = [RULES[rule].model_fields[name] for name in RULES[rule].setting_names()]
    assert all(field.title and field.description for field in fields)
