"""Tuning the fixed PID on awkward benches, and what is said when it cannot be done."""

import pytest

from annsim.analysis.families.control import start_gains_of, tuned_gains
from annsim.bench.bench import Bench
from annsim.errors import InputError
from annsim.job_control import JobControl
from annsim.project.edits.control import control_project
from annsim.project.runs.preparing import prepared
from tests.rules.control.benches import DELAYED, ready, scores_of

TRIAL = {"steps": 300, "reference": (1, -0.5, 0.5), "limits": (-3, 3)}
LAG = Bench(numerator=(1,), denominator=(5, 1), dead_time=2, **TRIAL)


@pytest.mark.parametrize("equation", ["y(k) = 2*y(k-1) + u(k-5)", "y(k) = 1.04*y(k-1) + u(k-60)"])
def test_a_plant_that_no_pid_can_hold_asks_for_gains_and_then_runs_with_them(equation):
    bench = Bench(equation=equation, **TRIAL)
    with pytest.raises(InputError, match=r"No PID .* type the start gains"):
        ready(bench, "neuron_pid")
    assert scores_of(ready(bench, "pid", kp=1, ki=0.1)).status == "diverged"


@pytest.mark.parametrize("limit", [1e3, 1e5, 1e8])
@pytest.mark.parametrize("name", ["pid", "neuron_pid"])
def test_huge_limits_that_stand_for_none_control_as_well_as_fitting_ones(limit, name):
    wide, usual = (scores_of(ready(b, name)) for b in (LAG.but(limits=(-limit, limit)), LAG))
    assert wide.holds and wide.iae < 1.1 * usual.iae


def test_a_plant_that_acts_in_reverse_gets_the_same_gains_with_the_other_sign():
    usual, reverse = (tuned_gains(ready(b, "pid")) for b in (LAG, LAG.but(numerator=(-1,))))
    assert reverse == pytest.approx({name: -gain for name, gain in usual.items()})


def test_the_tuning_does_not_foresee_a_change_of_gain():
    assert tuned_gains(ready(LAG.but(gain=((100, 3),)), "pid")) == tuned_gains(ready(LAG, "pid"))


def test_typed_gains_are_in_the_plant_s_units_and_the_rest_are_tuned():
    project = ready(DELAYED, "pid", ki=0.01)
    assert start_gains_of(project) == pytest.approx(tuned_gains(project) | {"ki": 0.01})
    with pytest.raises(InputError, match="differ in sign"):
        ready(DELAYED, "pid", ki=-0.01)


def test_a_learner_is_refused_if_u_never_shows_in_y():
    with pytest.raises(InputError, match="never shows in y"):
        ready(Bench(equation="y(k) = 0.5*y(k-1) + 0*u(k-1)", **TRIAL), "bp_pid")


def test_the_tuning_can_be_cancelled():
    control = JobControl()
    control.set()
    with pytest.raises(InterruptedError):
        prepared(control_project(LAG), control)
