import numpy as np
import pytest

from annsim.analysis.diagnosis.run_status import stop_summary
from annsim.project.edits import setup
from annsim.project.runs.trainer import Trainer
from annsim.studies.fitting.fit import build
from tests.support import errors, wavy_project

P = np.array([-1.0, 0, 1])  # with the bias, λmax = 3, so a batch diverges above lr = 2/3


def line(lr):
    return build({"p": P, "y": 0.3 * P + 0.5}, "y", rule="learnwh", lr=lr, epochs=20_000)


def with_offset(project):
    return setup.with_weights(project, [0.0, 0.4])


def test_an_error_that_grows_by_a_hundredth_an_epoch_ends_the_run_long_before_its_limit():
    ended = with_offset(line(2.005 / 3)).train()
    assert ended.run.stopped_by == "diverged" and ended.epoch < 1000 and ended.run.error < 1e6
    assert "the error grew" in stop_summary(ended)


def test_a_rate_just_inside_the_limit_runs_on():
    assert with_offset(line(1.995 / 3)).train().run.error < 1e-20


@pytest.mark.parametrize("steps", [1, 7, 64])
def test_the_run_ends_at_the_same_epoch_however_it_is_sliced(steps):
    project = with_offset(line(2.02 / 3))
    trainer = Trainer(project)
    while not trainer.is_finished:
        trainer.advance(steps)
    assert trainer.epoch == project.train().epoch < 1000


def test_a_run_that_is_resumed_ends_at_the_same_epoch():
    project = with_offset(line(2.02 / 3))
    trainer = Trainer(project)
    trainer.advance(70)
    assert trainer.snapshot().train().epoch == project.train().epoch < 1000


def test_an_error_that_weight_decay_raises_is_not_running_away():
    fitted = wavy_project("trainlm", max_fail=0).train()
    decayed = setup.with_rule(fitted.but(run=None), "traingd").train(decay=0.01, lr=0.01)
    assert decayed.run.error > 10 * errors(decayed)[0] and decayed.run.stopped_by == "epochs"
