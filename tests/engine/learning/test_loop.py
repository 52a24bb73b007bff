"""The stop rules, validation and history of the run loop."""

import numpy as np
import pytest

from annsim.engine.learning.history import BUCKETS, History, buckets_used, record
from annsim.engine.learning.run import Outcome, RuleKernels
from annsim.project.edits import setup
from annsim.project.runs.trainer import Trainer
from annsim.project.values.recipe import Stage
from annsim.rules.backpropagation.descent import GradientDescent
from tests.support import dataset, errors, project_for, timeless, wavy_project


def line_project(rule="traingd", **settings):
    x = np.linspace(-1, 1, 11)[:, None]
    return project_for(dataset(x, 2 * x + 1), [], rule, **settings)


def test_a_goal_that_already_holds_stops_at_epoch_zero():
    run = line_project(goal=100).train().run
    assert (run.epoch, run.stopped_by) == (0, "goal")


def test_the_goal_is_tested_before_the_epoch_limit():
    reached_at = line_project(goal=1e-3).train().epoch
    assert line_project(goal=1e-3, epochs=reached_at).train().run.stopped_by == "goal"
    assert line_project(goal=1e-3, epochs=reached_at - 1).train().run.stopped_by == "epochs"


def test_a_vanishing_gradient_stops_at_the_first_epoch_below_the_limit():
    trained = line_project(min_grad=1e-3).train()
    slopes = errors(trained, "slope")
    assert trained.run.stopped_by == "min_grad"
    assert slopes[-1] <= 1e-3 < slopes[-2]


def test_the_time_limit_stops_an_endless_run():
    trained = wavy_project("traingd", epochs=10**12, max_fail=0, min_grad=0, time=0.05).train()
    assert trained.run.stopped_by == "time"
    assert trained.run.seconds >= 0.05


def test_levenberg_marquardt_stops_when_no_step_helps():
    x = np.linspace(-1, 1, 11)[:, None]
    assert project_for(dataset(x, x**2), [], min_grad=0).train().run.stopped_by == "mu_max"


def test_validation_keeps_the_best_epoch_and_stops_after_max_fail_worse_ones():
    trained = wavy_project().train()
    validation = errors(trained, "validation")
    assert trained.run.stopped_by == "validation"
    assert trained.kept_epoch == validation.argmin() == trained.epoch - 6
    stopped_there = wavy_project(epochs=trained.kept_epoch).train()
    assert np.array_equal(trained.kept_weights, stopped_there.weights)


def test_test_rows_guide_nothing():
    project = wavy_project()
    target = project.data.table.targets[0]
    spoiled = target.but(values=np.where(project.data.subsets == 2, 99.0, target.values))
    other = setup.with_data(
        project, project.data.with_table(project.data.table.with_columns([spoiled]))
    )
    assert np.array_equal(other.train().kept_weights, project.train().kept_weights)


@pytest.mark.parametrize("rule", ["traingd", "traingdm", "adam"])
def test_divergence_keeps_the_last_finite_weights(rule):
    lr = 1e300 if rule == "adam" else 50
    trained = wavy_project(rule, lr=lr, max_fail=0).train()
    assert trained.run.stopped_by == "diverged"
    stopped_in_time = wavy_project(rule, lr=lr, max_fail=0, epochs=trained.epoch).train()
    assert stopped_in_time.run.stopped_by == "epochs"
    assert np.array_equal(trained.weights, stopped_in_time.weights)
    assert trained.run.error == stopped_in_time.run.error


def test_stages_follow_one_another_on_one_curve():
    first, second = Stage.of("traingdx", epochs=20), Stage.of("trainlm", epochs=3)
    staged = wavy_project().but(recipe=(first, second)).train()
    by_hand = setup.with_stage(wavy_project().but(recipe=(first,)).train(), second).train(epochs=23)
    assert staged.epoch == 23
    assert np.array_equal(staged.weights, by_hand.weights)
    assert np.array_equal(errors(staged), errors(by_hand))


def test_a_rule_in_plain_python_is_driven_by_the_same_loop(monkeypatch):
    compiled = wavy_project("traingd", epochs=30).train()
    kernels = GradientDescent().kernels(None)

    def step(run, assess):
        return Outcome(kernels.step.py_func(run, assess))

    plain = RuleKernels(lambda run: kernels.assess(run), step, kernels.settings)
    monkeypatch.setattr(GradientDescent, "kernels", lambda self, problem: plain)
    interpreted = wavy_project("traingd", epochs=30).train()
    assert errors(interpreted, "validation") == pytest.approx(errors(compiled, "validation"))


def test_a_snapshot_is_not_changed_by_further_training():
    trainer = Trainer(wavy_project("adam"))
    trainer.advance(5)
    early = trainer.snapshot()
    trainer.advance(50)
    fresh = Trainer(wavy_project("adam"))
    fresh.advance(5)
    assert timeless(early) == timeless(fresh.snapshot())


@pytest.mark.parametrize("last_epoch", [BUCKETS - 1, BUCKETS, 5000, 8192])
def test_thinned_history_keeps_each_stretch_s_lowest_and_highest(last_epoch):
    values = np.random.default_rng(0).normal(size=last_epoch + 1)
    lows, highs = np.full((2, BUCKETS, 1), np.nan)
    for epoch, value in enumerate(values):
        record(lows, highs, epoch, np.array([value]))
    used = buckets_used(last_epoch)
    width = int(2 ** np.ceil(np.log2((last_epoch + 1) / BUCKETS)))
    stretches = [values[start : start + width] for start in range(0, len(values), width)]
    assert lows[:used, 0].tolist() == [stretch.min() for stretch in stretches]
    assert highs[:used, 0].tolist() == [stretch.max() for stretch in stretches]
    history = History(epoch=last_epoch, series=("x",), lows=lows[:used], highs=highs[:used])
    epochs, curve = history.curve("x")
    assert (epochs[-1], curve.min(), curve.max()) == (last_epoch, values.min(), values.max())
