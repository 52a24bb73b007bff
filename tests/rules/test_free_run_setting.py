"""Every rule that has the setting `free_run` trains on that error, or says why it cannot."""

import numpy as np
import pytest

import annsim
from annsim import cli
from annsim.analysis.step.weights import next_step
from annsim.data.split import Subset
from annsim.network.layout import Layout
from annsim.project.edits import setup
from annsim.project.faults import find_faults
from annsim.project.model import Model
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.runs.trainer import Trainer, train
from annsim.rules.gradient import GradientRule
from annsim.rules.registry import RULES
from annsim.studies.fitting.fit import build
from tests.engine.test_free_run import log
from tests.support import errors

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
REFUSING = ["gebp", "gauss_newton", "rls"]
ABLE = [n for n, rule in RULES.items() if issubclass(rule, GradientRule) and n not in REFUSING]
ROWS = {name: values for name, values in log(80, noise=0.2).items() if name != "z"}


def lagged(rule, **options):
    options = {"hidden": 5, "split": "100", "free_run": True, "epochs": 6} | options
    return build(ROWS, "y", lags={"u": [1], "y": 2}, rule=rule, **options)


def free_errors(project, weights, subset=Subset.training):
    """The coded errors of a forecast through all the rows of a subset."""
    data = project.dataset
    rows, model = data.rows(subset), Model.of(project, weights)
    run = SequenceRecord.of(data).run_free(model, rows[:1], np.array([rows.size]))
    return (data.table.column("y").values[rows] - run.ravel()) / data.coding.targets[0].line()[1]


def free_mse(*arguments):
    return np.mean(free_errors(*arguments) ** 2)


@pytest.mark.parametrize("rule", ABLE)
def test_a_batch_rule_lowers_the_free_run_error_and_goes_on_alike_after_saving(rule, tmp_path):
    start = lagged(rule, perf="mse", **({"members": 2} if rule == "committee" else {"epochs": 16}))
    trained = train(start)
    assert errors(trained)[-1] == pytest.approx(free_mse(trained, trained.weights))
    assert errors(trained)[-1] < errors(trained)[0]
    stage = start.stage.with_settings({"free_run": False})
    assert not np.allclose(train(start.but(recipe=(stage,))).weights, trained.weights)

    trainer = Trainer(start)
    trainer.advance(3)
    trainer.snapshot().save(tmp_path / "paused.annsim")
    assert np.array_equal(train(annsim.load(tmp_path / "paused.annsim")).weights, trained.weights)


@pytest.mark.parametrize(
    ("rule", "settings"), [*((rule, {}) for rule in REFUSING), ("traingdm", {"order": "trains"})]
)
def test_another_rule_refuses_with_a_fix_that_keeps_the_free_run(rule, settings):
    project = lagged(rule, **settings)
    (fault,) = find_faults(project)
    fixed = fault.fix.edit(project)
    assert "free run" in fault.sentence
    assert fixed.stage.rule.runs_free
    assert find_faults(fixed) == []


def test_a_table_without_past_targets_has_no_free_run():
    project = build(ROWS, "y", lags={"u": 2}, rule="trainlm", free_run=True)
    (fault,) = find_faults(project)
    assert find_faults(fault.fix.edit(project)) == []


def test_validation_stops_on_the_free_run_error_too():
    project = train(lagged("trainlm", split="60/40/0", epochs=200, hidden=12))
    assert len(errors(project)) < 200
    kept = free_mse(project, project.kept_weights, Subset.validation)
    assert kept == pytest.approx(errors(project, "validation").min())


@pytest.mark.parametrize("by_hand", [False, True])
def test_the_best_one_step_error_is_no_rival_to_those_of_the_free_run(by_hand):
    """It is nearly always the smaller, so validation would keep the one-step weights."""
    rows = {name: values for name, values in log(600, noise=0.05).items() if name != "z"}
    rows["y"] = rows["y"] + 0.02 * np.random.default_rng(3).normal(size=600).cumsum()
    options = {"lags": {"u": [1], "y": 1}, "hidden": 0, "split": "60/40/0"}
    if by_hand:
        one_step = train(build(rows, "y", rule="trainlm", **options))
        project = train(setup.with_settings(one_step, {"free_run": True}))
    else:
        project = train(build(rows, "y", rule="trainlm+trainlm", free_run=True, **options))
    kept = free_mse(project, project.kept_weights, Subset.validation)
    assert project.run.best.error == pytest.approx(kept)


def test_a_network_that_is_to_run_free_starts_with_weak_feedback():
    project = lagged("trainlm", hidden=10)
    usual = setup.with_settings(project, {"free_run": False})
    (block, *_others) = Layout(project.network).links.values()
    ratios = block.of(project.weights) / block.of(usual.weights)
    assert ratios == pytest.approx(np.tile([1, 0.05, 0.05], (10, 1)))
    assert np.array_equal(setup.reset(project).weights, project.weights)


@pytest.mark.parametrize("first", ["trainlm", "newrb"])
def test_the_step_s_arithmetic_is_that_of_the_free_run(first):
    start = train(build(ROWS, "y", lags={"u": [1], "y": 2}, rule=first, hidden=3, split="100"))
    project = start.but(recipe=lagged("traingd").recipe, run=None)
    step, w = next_step(project), project.weights
    slopes = [free_mse(project, w + h) - free_mse(project, w - h) for h in 1e-7 * np.eye(w.size)]
    trainable = Trainer(project).run.plan.trainable
    assert step.gradient == pytest.approx(trainable * slopes / 2e-7, rel=1e-3, abs=1e-6)
    assert step.passes(step.rows).e[-1] == pytest.approx(free_errors(project, w))
    assert not step.has_deltas


def test_the_command_line_takes_the_setting(tmp_path):
    table, saved = tmp_path / "log.csv", tmp_path / "plant.annsim"
    np.savetxt(table, np.transpose([*ROWS.values()]), delimiter=",", header="u,y", comments="")
    options = ["--lags", "2", "--rule", "trainlm", "--set", "free_run=true", "-o", str(saved)]
    assert not cli.run(["fit", str(table), *options])
    assert annsim.load(saved).stage.rule.runs_free
