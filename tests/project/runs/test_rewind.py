import numpy as np
import pytest

from annsim.data.split import Subset
from annsim.project import file
from annsim.project.edits import rows, setup, wiring
from annsim.project.runs import checkpoints, rewind
from annsim.project.runs import trainer as training
from annsim.project.runs.trainer import Trainer, train
from annsim.project.templates.registry import example_for
from annsim.project.values.recipe import Stage
from annsim.rules.registry import RULES
from tests.support import timeless, wavy_project

ENDLESS = {"epochs": 10**6, "max_fail": 0, "min_grad": 0}


def trained_to(project, epoch):
    trainer = Trainer(project)
    trainer.advance(until_epoch=epoch)
    return trainer.snapshot()


def stepped(project, steps):
    trainer = Trainer(project)
    trainer.advance(steps)
    return trainer.snapshot()


def reopened(project, folder):
    project.save(folder / "run.annsim")
    return file.load(folder / "run.annsim")


def assert_rewinds_to(whole, expected):
    assert timeless(rewind.replay(whole, expected.position)) == timeless(expected)


@pytest.mark.parametrize(
    ("rule", "settings", "last"),
    [("trainlm", {}, 30), ("traingd", {}, 3000), ("adam", {"batch_size": 16}, 40)],
)
def test_a_rewound_state_equals_a_fresh_run_to_that_epoch(rule, settings, last, tmp_path):
    start = wavy_project(rule, **ENDLESS, **settings)
    whole = trained_to(start, last)
    for project in (whole, reopened(whole, tmp_path)):
        for epoch in (0, 1, last // 2 + 1, last - 1):
            assert_rewinds_to(project, trained_to(start, epoch))
    assert rewind.replay(whole, (last + 5, 0)) is whole


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_rewinds_to_each_of_its_first_steps(rule, tmp_path):
    trainer, seen = Trainer(example_for(rule)), {}
    for steps in (0, 1, 1, 1, 30, 1):
        trainer.advance(steps)
        seen[trainer.position] = trainer.snapshot()
    *earlier, whole = seen.values()
    whole = reopened(whole, tmp_path)
    for expected in earlier:
        assert_rewinds_to(whole, expected)


def test_a_rewound_run_trains_on_to_the_same_end():
    whole = train(wavy_project("adam", batch_size=16, epochs=30))
    assert timeless(train(rewind.replay(whole, (11, 0)))) == timeless(whole)


@pytest.mark.parametrize("first_stop", [{"epochs": 20}, {**ENDLESS, "time": 0.002}])
def test_a_staged_run_rewinds_into_either_stage(first_stop):
    recipe = (Stage.of("traingd", **first_stop), Stage.of("adam", batch_size=16, **ENDLESS))
    trainer, seen = Trainer(wavy_project().but(recipe=recipe)), []
    while len(seen) < 6 or seen[-6].stage_index == 0:
        trainer.advance(until_epoch=trainer.epoch + 1)
        # Time runs out between two epochs, so that the second stage begins at an epoch seen before.
        seen = [*(each for each in seen if each.epoch < trainer.epoch), trainer.snapshot()]
    for expected in (seen[0], *seen[-7:-1]):
        assert_rewinds_to(seen[-1], expected)


def test_every_kind_of_edit_on_the_way_is_replayed(tmp_path):
    changes = [
        lambda p: setup.with_settings(p, {"lr": 0.05}),
        lambda p: setup.with_weights(p, p.weights * 0.9),
        lambda p: rows.change_row(p, int(p.data.rows(Subset.training)[0]), {"x1": 0.5}),
        lambda p: rows.remove_row(p, 3),
        lambda p: wiring.change_layer(p, "Hidden 1", off=(2,)),
        lambda p: setup.with_rule(setup.with_rule(p, "traingd"), "adam"),  # which forgets m and v
        lambda p: setup.with_rule(p, "traingd"),
    ]
    project, seen = wavy_project("adam", batch_size=16, **ENDLESS), []
    for change in [*changes, lambda p: p]:
        seen.append(trained_to(project, project.epoch + 2))
        project = change(stepped(seen[-1], 13))  # which is inside an epoch, for adam
    for expected in seen:
        assert_rewinds_to(project, expected)
    for expected in seen[4:]:  # a file has no checkpoint from before a row was removed
        assert_rewinds_to(reopened(project, tmp_path), expected)


@pytest.mark.parametrize("trains_on", [False, True])
def test_a_saved_file_holds_no_row_that_was_deleted_during_the_run(trains_on, tmp_path):
    start = rows.change_row(wavy_project("traingd", **ENDLESS), 3, {"x1": 0.123456789})
    project = trained_to(start, 5)
    for secret_is_there in (True, False):
        opened = reopened(trained_to(project, 10) if trains_on else project, tmp_path)
        assert ("0.123456789" in (tmp_path / "run.annsim").read_text()) == secret_is_there
        assert trained_to(opened, 20).epoch == 20
        project = rows.remove_row(project, 3)


def test_a_saved_run_is_rewound_to_before_a_row_was_added(tmp_path):
    before = trained_to(wavy_project("traingd", **ENDLESS), 3)
    added = rows.add_row(trained_to(before, 5), {c.name: 0.5 for c in before.data.table.columns})
    assert_rewinds_to(reopened(trained_to(added, 10), tmp_path), before)


def test_pausing_or_moving_a_layer_adds_no_checkpoint_and_the_layer_stays_put():
    project = trained_to(wavy_project("traingd", **ENDLESS), 5)
    project = trained_to(wiring.move_layers(project, {"Output": (7.0, 7.0)}), 10)
    assert len(project.run.checkpoints) == 1
    assert rewind.replay(project, (2, 0)).network is project.network


@pytest.mark.parametrize("batch", [1, 32])
def test_stepping_back_retraces_each_sample_or_batch(batch):
    seen = [stepped(wavy_project("adam", rows=60, batch_size=batch, **ENDLESS), 0)]
    while seen[-1].position < (1, 2):
        seen.append(stepped(seen[-1], 1))
    whole = project = seen.pop()
    for expected in reversed(seen):
        project = rewind.replay(whole, rewind.step_before(whole, project.position, by_sample=True))
        assert timeless(project) == timeless(expected)


def test_a_long_run_is_replayed_from_a_late_checkpoint(monkeypatch):
    monkeypatch.setattr(training, "SECONDS_PER_CHECKPOINT", 0)
    start = wavy_project("traingd", **ENDLESS)
    trainer = Trainer(start)
    for epoch in range(1, 301):
        trainer.advance_for(1, epoch)
    whole, passed = trainer.snapshot(), []
    assert 3 < len(whole.run.checkpoints) <= checkpoints.MOST_SHORTCUTS + 2
    wanted = whole.run.checkpoints[-2].state.epoch - 1
    found = rewind.replay(whole, (wanted, 0), lambda epoch: not passed.append(epoch))
    assert 0 not in passed
    assert timeless(found) == timeless(trained_to(start, wanted))


def test_where_a_checkpoint_was_dropped_the_nearest_exact_epoch_is_given(monkeypatch, tmp_path):
    monkeypatch.setattr(checkpoints, "MOST", 4)
    project, seen = wavy_project("traingd", **ENDLESS), {}
    for turn, length in enumerate([10, 2, 3, 2, 20, 10]):
        project = setup.with_settings(project, {"lr": 0.01 + turn / 100})
        for _ in range(length):
            seen[project.epoch] = project.weights
            project = stepped(project, 1)
    project = reopened(project, tmp_path)
    assert len(project.run.checkpoints) == 4
    landed = [rewind.replay(project, (epoch, 0)) for epoch in range(project.epoch)]
    assert all(np.array_equal(each.weights, seen[each.epoch]) for each in landed)
    assert [each.epoch for each in landed[9:19]] == [9, 10, 10, 12, 13, 14, 15, 15, 17, 18]


def test_checkpoints_stay_within_their_budget(monkeypatch):
    monkeypatch.setattr(checkpoints, "BUDGET_BYTES", 10_000)
    project = wavy_project("traingd", **ENDLESS)
    for turn in range(20):
        project = stepped(setup.with_settings(project, {"lr": 0.01 + turn / 1000}), 1)
    assert 2 < len(project.run.checkpoints) < 10


def test_a_file_holds_the_data_once(tmp_path):
    project = wavy_project("traingd", **ENDLESS)
    for turn in range(3):
        project = stepped(setup.with_settings(project, {"lr": 0.01 + turn / 1000}), 1)
    assert reopened(project, tmp_path) == project
    assert (tmp_path / "run.annsim").read_text().count('"subsets"') == 1


def test_a_glimpse_shows_the_nearest_stored_weights():
    start = wavy_project("traingd", **ENDLESS)
    preview_epoch = rewind.preview_epoch(trained_to(start, 3000), 1001)
    assert preview_epoch.epoch == 1000
    assert np.array_equal(preview_epoch.weights, trained_to(start, 1000).weights)
