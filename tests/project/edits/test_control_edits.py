"""Edits to a control project, and what the general commands make of one."""

import pytest

import annsim
from annsim.analysis.diagnosis.checks import diagnose
from annsim.analysis.diagnosis.run_status import stop_summary
from annsim.analysis.scores.metrics import metrics
from annsim.errors import InputError
from annsim.export.formats import export
from annsim.project.edits import control, setup
from annsim.project.faults import find_faults
from annsim.project.runs.preparing import is_prepared
from annsim.project.runs.trainer import Trainer
from tests.rules.control.benches import DELAYED, HEATER, ready


@pytest.fixture(scope="module")
def done():
    return ready(HEATER, "bp_pid").train()


def test_editing_the_bench_resets_the_run_and_the_tuning(done):
    edited = control.with_change(done, "gain", 30, 2)
    assert edited.run is edited.preparation is None and edited.stage == done.stage
    assert control.without_change(edited, "gain", 30).bench == HEATER
    assert control.with_bench(done, HEATER) is done


def test_another_controller_size_or_start_gain_keeps_the_tuning(done):
    for edited in (
        control.with_controller(done, "predictive"),
        control.with_hidden(done, 2),
        control.with_start_gains(done, kd=0),
    ):
        assert edited.run is None and not is_prepared(edited)
        assert edited.preparation.tuning is done.preparation.tuning
        assert edited.train().epoch == 1


def test_a_plant_of_another_kind_replaces_the_old_and_a_shorter_trial_drops_changes():
    edited = control.change_bench(
        control.control_project(DELAYED), equation="y(k) = u(k-1)", steps=100
    )
    assert edited.bench.kind == "equation"
    assert (edited.bench.gain, edited.bench.load) == ((), HEATER.load)


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("pid", {"hidden": 3}, "no hidden layer"),
        ("bp_pid", {"hidden": 0}, "from 1 to"),
        ("bp_pid", {"kp": "much"}, "kp must be a number"),
        ("predictive", {"horizon": 2.5}, "whole number"),
        ("fuzzy", {}, "no controller fuzzy"),
    ],
)
def test_a_bad_setting_gets_a_sentence(name, settings, cause):
    with pytest.raises(InputError, match=cause):
        control.with_control_settings(control.control_project(HEATER, name), settings)


@pytest.mark.parametrize(
    "ask",
    [
        annsim.checks,
        lambda project: project.predict([[1]]),
        lambda project: project.forecast(3),
        lambda project: annsim.study(project, "sweep"),
        lambda project: annsim.study(project, "crossval"),
        lambda project: annsim.study(project, "importance"),
    ],
)
def test_what_needs_a_table_declines_plainly(done, ask):
    with pytest.raises(InputError, match="has a bench instead"):
        ask(done)


def test_a_run_is_summed_up_in_its_own_words(done):
    assert stop_summary(done) == "Finished 1 trial." and diagnose(done) is None
    assert metrics(done)["y"]["trial"]["cost"] == pytest.approx(done.run.error)
    assert metrics(setup.reset(done)) == {}


def test_training_with_another_controller_brings_its_own_network(done):
    assert done.train("rbf_pid").run.error == ready(HEATER, "rbf_pid").train().run.error


def test_a_rule_for_tables_is_refused_on_a_bench_and_its_fix_leaves_the_bench(done):
    other = setup.with_rule(done, "trainlm")
    (fault,) = find_faults(other)
    fixed = fault.fix.edit(other)
    assert "control bench" in fault.sentence and fixed.bench is None and not find_faults(fixed)


def test_a_trial_that_was_cut_short_does_not_count_as_tried(tmp_path):
    trainer = Trainer(ready(HEATER, "pid"))
    trainer.advance(5)
    (warning,) = export(trainer.snapshot(), tmp_path / "pid.c")
    assert "before the end" in warning
