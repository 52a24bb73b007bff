import numpy as np
import pytest

from annsim.data.split import Split
from annsim.project import file
from annsim.project.edits import rows, setup
from annsim.project.runs import past_runs, rewind
from annsim.project.runs.trainer import train
from tests.support import timeless, wavy_project


def left(project):
    return past_runs.keep(setup.reset(project), project)


@pytest.fixture
def trained():
    return train(wavy_project("adam", batch_size=16, epochs=20))


def test_a_restored_run_trains_on_and_rewinds_as_if_never_left(trained, tmp_path):
    setup.with_rule(left(trained), "traingd").save(tmp_path / "runs.annsim")
    opened = file.load(tmp_path / "runs.annsim")
    restored = past_runs.restore(opened, opened.past_runs[0])
    assert timeless(restored) == timeless(trained)
    assert timeless(restored.train(epochs=30)) == timeless(trained.train(epochs=30))
    assert timeless(rewind.replay(restored, (7, 0))) == timeless(rewind.replay(trained, (7, 0)))


@pytest.mark.parametrize(
    "change",
    [
        lambda p: setup.with_data(p, p.data.with_split(Split(seed=2))),
        lambda p: rows.change_row(p, 0, {"x1": 0.5}),
    ],
)
def test_a_run_on_other_data_gives_back_its_settings_but_no_weights(trained, change):
    project = setup.with_rule(change(left(trained)), "traingd")
    assert past_runs.why_not_comparable(project, project.past_runs[0]) == "other data"
    restored = past_runs.restore(project, project.past_runs[0])
    assert restored.recipe == trained.recipe
    assert restored.data.table is project.data.table
    assert restored.run is None and not restored.trained
    assert np.array_equal(restored.weights, setup.seeded_weights(project, project.network))


def test_a_past_run_has_the_rule_and_data_that_it_was_trained_with(trained):
    edited = rows.change_row(setup.with_rule(trained, "traingd"), 0, {"x1": 0.5})
    project = left(edited)
    (past,) = project.past_runs
    assert past.recipe == trained.recipe
    assert past_runs.why_not_comparable(project, past) == "other data"


def test_only_runs_in_the_same_measure_are_comparable(trained):
    project = left(trained)
    assert past_runs.why_not_comparable(project, project.past_runs[0]) == ""
    in_sse = setup.with_settings(project, {"perf": "sse"})
    assert past_runs.why_not_comparable(in_sse, project.past_runs[0]) == "in MSE"


def test_a_run_that_another_includes_is_not_kept_twice(trained):
    part = rewind.replay(trained, (5, 0))
    project = past_runs.keep(past_runs.keep(left(part), trained), part)
    assert [past.run.epoch for past in past_runs.keep(project, trained).past_runs] == [20]


@pytest.mark.parametrize(("limit", "value"), [("MOST", 3), ("BUDGET_BYTES", 25_000)])
def test_the_oldest_make_room(monkeypatch, trained, limit, value):
    monkeypatch.setattr(past_runs, limit, value)
    project = trained
    for seed in range(2, 7):
        project = left(train(setup.with_seed(project, seed)))
    assert [past.seed for past in project.past_runs] == [4, 5, 6]


def test_names_say_what_sets_runs_apart(trained):
    runs = [trained, setup.with_settings(trained, {"lr": 0.5}), setup.with_rule(trained, "traingd")]
    lr = trained.stage.rule.lr
    assert past_runs.names_of(runs) == [f"Adam, lr {lr}", "Adam, lr 0.5", "Adam → Gradient descent"]


def test_a_model_is_saved_without_past_runs(trained, tmp_path):
    left(trained).save(tmp_path / "model.annsim", model_only=True)
    assert file.load(tmp_path / "model.annsim").past_runs == ()
