import numpy as np

from annsim.project import file
from annsim.project.runs.trainer import Trainer, train
from annsim.project.values import weight_history
from tests.support import wavy_project


def long_project(epochs):
    return wavy_project("traingd", rows=60, epochs=epochs, max_fail=0, min_grad=0)


def test_the_weight_history_holds_the_weights_of_evenly_spaced_epochs():
    project = long_project(1300)
    found = train(project).run.trail
    assert found.epochs.tolist() == list(range(0, 1301, 4))
    trainer = Trainer(project)
    for row in (0, 1, 128, 256, 325):
        trainer.advance(until_epoch=int(found.epochs[row]))
        assert np.array_equal(found.weights[row], trainer.run.weights)


def test_the_weight_history_is_the_same_however_the_run_is_sliced_or_resumed(tmp_path):
    project = long_project(1100)
    expected = train(project).run.trail
    for pause in (1, 511, 512, 513, 1024, 1100):
        trainer = Trainer(project)
        trainer.advance(steps=pause - project.epoch)
        assert trainer.epoch == pause
        trainer.snapshot().save(tmp_path / "paused.annsim")
        project = file.load(tmp_path / "paused.annsim")
    assert project.run.trail == expected


def test_snapshots_share_their_rows_and_are_never_changed():
    trainer = Trainer(long_project(2000))
    trainer.advance(100)
    first = trainer.snapshot().run.trail
    before = first.weights.copy()
    trainer.advance(100)
    assert np.shares_memory(first.weights, trainer.snapshot().run.trail.weights)
    trainer.advance()
    assert np.array_equal(first.weights, before)


def test_the_weight_history_stays_within_its_budget(monkeypatch):
    monkeypatch.setattr(weight_history, "BUDGET_BYTES", 2000)
    found = train(long_project(1000)).run.trail
    assert found.weights.base.nbytes <= 2000
    assert found.epochs.tolist() == list(range(0, 1000, 128))  # there is room for ten rows
