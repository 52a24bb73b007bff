"""Stopping by count, by accuracy, by both, and in stages."""

import numpy as np
import pytest

from annsim.data.split import Split, Subset
from annsim.project.templates.registry import example_for
from annsim.project.values.recipe import Stage
from tests.support import dataset, errors, project_for, timeless, wavy_project

X = np.random.default_rng(0).uniform(-1, 1, (300, 2))
T = np.column_stack([X[:, 0] * X[:, 1], np.sin(2 * X[:, 0])])
MEASURES = {
    "mae": lambda e: np.abs(e).mean(),
    "sae": lambda e: np.abs(e).sum(),
    "sum_norm": lambda e: np.linalg.norm(e, axis=1).sum(),
}


@pytest.mark.parametrize("rule", ["traingd", "trainlm", "adam"])
@pytest.mark.parametrize("name", MEASURES)
def test_a_goal_can_be_on_another_measure_of_the_training_rows(rule, name):
    project = project_for(dataset(X, T, Split(validation=0)), [4], rule)
    rows = project.data.rows(Subset.training)

    def measured(each):
        return MEASURES[name]((T - each.predict(X))[rows])

    goal = measured(project) / 5
    trained = project.train(goal_on=name, goal=goal)
    one_before = project.train(epochs=trained.epoch - 1)
    assert trained.run.stopped_by == "goal"
    assert measured(trained) <= goal < measured(one_before)
    assert errors(trained, name)[-1] == pytest.approx(measured(trained))
    assert np.array_equal(errors(trained)[:-1], errors(one_before))


def test_a_perceptron_can_stop_on_its_count_of_mistakes():
    trained = example_for("learnp").train(goal_on="sae", goal=0)
    assert (trained.run.stopped_by, errors(trained, "sae")[-1]) == ("goal", 0)
    assert errors(trained, "sae")[0] >= 1


def test_a_rule_without_targets_keeps_its_own_measure():
    project = example_for("oja")
    assert project.train(goal_on="sae", goal=1e-9, epochs=3).run.history.series == (
        project.train(epochs=3).run.history.series
    )


def test_the_count_ends_a_task_that_accuracy_alone_never_would():
    run = project_for(dataset(X, T), [], "adam", goal_on="sae", goal=1, epochs=50).train().run
    assert (run.stopped_by, run.epoch) == ("epochs", 50)


def test_a_new_goal_measure_applies_at_once_to_a_run_in_progress():
    reached = wavy_project("traingd", goal=0.05).train()
    assert reached.train(goal_on="sae", epochs=reached.epoch + 3).run.stopped_by == "epochs"


@pytest.mark.parametrize("order", ["trainb", "trainr"])
def test_in_python_pauses_give_snapshots_and_change_nothing(order):
    project, seen = wavy_project("traingdm", order=order, lr=0.01, epochs=25), []
    staged = project.train(pause_every=10, on_progress=seen.append)
    snapshots = [each for each in seen if each.is_at_pause]
    assert [each.epoch for each in snapshots] == [10, 20]
    assert np.array_equal(snapshots[1].weights, project.train(epochs=20).weights)
    assert timeless(staged).run == timeless(project.train()).run


def test_each_stage_of_a_recipe_counts_its_own_pauses():
    recipe = Stage.of("traingd", epochs=7), Stage.of("traingdm", epochs=12, pause_every=5)
    seen = []
    wavy_project().but(recipe=recipe).train(on_progress=seen.append)
    assert [each.epoch for each in seen if each.is_at_pause] == [12, 17]
